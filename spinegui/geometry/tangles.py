"""Finding where a ring crosses itself, or comes back so close to itself that it only draws a line."""

import math
from dataclasses import dataclass

import numpy as np

from spinegui.geometry.arcs import Arcs
from spinegui.kernels import kernel
from spinegui.records import Array

# A neck is two places on a ring that are less than _NECK of its perimeter apart, and _DETOUR times further
# apart along it. So the tip of a spur has none unless it is sharper than 6 degrees.
_NECK = 0.004
_DETOUR = 20.0
# Past this many comparisons of edges, a ring is a scribble. A crossing counts as many, being slow to mend.
_EFFORT = 20_000_000
_EFFORT_OF_CROSSING = 1000


@dataclass(frozen=True, slots=True)
class Tangles:
    """What is wrong with some rings, with one value for each."""

    crossed: Array
    hopeless: Array
    neck_start: Array
    """The arc at which the longest detour behind a neck begins."""
    neck_detour: Array
    """Its share of the perimeter; 0 without a neck."""


def find_tangles(arcs: Arcs) -> Tangles:
    """Finds each ring's crossings, and its longest neck."""
    found = np.zeros((4, len(arcs.rings)))
    _scan(arcs.rings.points, arcs.rings.offsets, arcs.of_vertices, arcs.perimeters, found)
    return Tangles(found[0] > 0, found[1] > _EFFORT, found[2], found[3])


@kernel()
def _scan(points: Array, offsets: Array, arcs: Array, perimeters: Array, found: Array) -> None:
    """Compare each edge with those that start within half the perimeter after it."""
    for ring in range(len(perimeters)):
        first, count = offsets[ring], offsets[ring + 1] - offsets[ring]
        # Two turns of the ring, scaled to a perimeter of 1, so that no index has to wrap.
        line = np.empty((2 * count + 1, 3))
        for i in range(2 * count + 1 if count else 0):
            row = first + i % count
            line[i, 0] = (points[row, 0] - points[first, 0]) / perimeters[ring]
            line[i, 1] = (points[row, 1] - points[first, 1]) / perimeters[ring]
            line[i, 2] = arcs[row] + i // count

        for i in range(count):
            x, y, arc = line[i, 0], line[i, 1], line[i, 2]
            ux, uy, u = line[i + 1, 0] - x, line[i + 1, 1] - y, line[i + 1, 2] - arc
            j = i + 1
            while j < i + count and line[j, 2] <= arc + u + 0.5 and found[1, ring] <= _EFFORT:
                px, py, ahead = line[j, 0] - x, line[j, 1] - y, line[j, 2] - arc
                # The ring cannot come back from this far in less than `clear`, so whole edges are skipped.
                far = math.sqrt(px * px + py * py) - u
                clear, other = (_DETOUR * far - ahead) / (_DETOUR + 1), far - _NECK
                until = line[j, 2] + (clear if clear > other else other)
                stride = 1
                while j + stride <= i + count and line[j + stride, 2] < until:
                    j += stride
                    stride *= 2
                if stride > 1:
                    continue

                vx, vy, v = (
                    line[j + 1, 0] - line[j, 0],
                    line[j + 1, 1] - line[j, 1],
                    line[j + 1, 2] - line[j, 2],
                )
                found[1, ring] += 1
                turn = ux * vy - uy * vx
                if i + 1 < j < i + count - 1 and turn * turn > 1e-18 * (u * v) ** 2:
                    on_first, on_second = (px * vy - py * vx) / turn, (px * uy - py * ux) / turn
                    if 0 <= on_first <= 1 and 0 <= on_second <= 1:
                        found[0, ring] = 1
                        found[1, ring] += _EFFORT_OF_CROSSING
                for outer in range(2):  # The outer end of each edge, against the other edge.
                    qx, qy, ex, ey = (px + vx, py + vy, ux, uy) if outer else (-px, -py, vx, vy)
                    share = (qx * ex + qy * ey) / (ex * ex + ey * ey)
                    share = 1.0 if share > 1 else share if share > 0 else 0.0
                    qx, qy = qx - share * ex, qy - share * ey
                    gap = math.sqrt(qx * qx + qy * qy)
                    start, end = (share * u, ahead + v) if outer else (0.0, ahead + share * v)
                    detour = end - start
                    # A short detour counts only if it has no width at all: else it is the noise of a pen.
                    least = _DETOUR * gap if detour > 0.01 else 1000 * gap + 1e-6
                    if gap < _NECK and least < detour <= 0.5 + 1e-9 and detour > found[3, ring]:
                        found[2, ring], found[3, ring] = arc + start, detour
                j += 1
