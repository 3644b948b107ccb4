"""From outlines as they were given to simple, clockwise rings with a canonical start."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from spinegui.errors import InputError, LimitError
from spinegui.geometry.outlines import Outlines, as_complex
from spinegui.kernels import kernel
from spinegui.records import MAX_VERTICES, Array

_SOUND, _TANGLED, _TOO_LONG, _NOT_FINITE, _FLAT = range(5)
_CAUSES = {
    _TOO_LONG: f"The outline has more than {MAX_VERTICES:,} vertices, which is the limit. Simplify it.",
    _NOT_FINITE: "The outline has a coordinate that is not a finite number.",
    _FLAT: "The outline encloses no area: it needs at least three vertices that are not on one line.",
}


@dataclass(frozen=True, slots=True)
class Cleaned:
    rings: Outlines
    """One for each outline: clockwise on screen, from its leftmost vertex. A refused one is empty."""
    repaired: dict[int, str]
    """What was mended, by index."""
    refused: dict[int, str]
    """The cause, by index."""


def clean_outlines(outlines: Outlines) -> Cleaned:
    """Neither an outline's start vertex nor its direction has any effect on its ring."""
    rings, states = _tidied(outlines)
    refused = {int(i): _CAUSES[states[i]] for i in np.flatnonzero(states > _TANGLED)}
    repaired: dict[int, str] = {}
    tangled = np.flatnonzero(states == _TANGLED)
    if not len(tangled):
        return Cleaned(rings, repaired, refused)

    from spinegui.geometry.repair import repair  # Loads shapely, which most outlines never need.

    mended = []
    for index in tangled.tolist():
        try:
            ring, remark = repair(rings[index])
        except InputError as error:
            ring, remark, refused[index] = np.empty((0, 2)), None, str(error)
        if remark:
            repaired[index] = remark
        mended.append(ring)
    new, _ = _tidied(Outlines.of(mended))
    both = Outlines(
        np.concatenate([rings.points, new.points]),
        np.append(rings.offsets, rings.offsets[-1] + new.offsets[1:]),
    )
    chosen = np.arange(len(rings))
    chosen[tangled] = len(rings) + np.arange(len(new))
    return Cleaned(both.take(chosen), repaired, refused)


def clean_outline(points: ArrayLike) -> Array:
    """The (k, 2) ring of one outline. Raises `InputError` if it has none."""
    cleaned = clean_outlines(Outlines.of([points]))
    if cause := cleaned.refused.get(0):
        raise (LimitError if cause == _CAUSES[_TOO_LONG] else InputError)(cause)
    return cleaned.rings[0]


def is_quadrilateral(ring: Array) -> bool:
    """Whether a cleaned ring is no more than four corners joined by straight lines."""
    z = as_complex(ring)
    edges = np.diff(np.concatenate([z[-1:], z, z[:1]]))
    return bool(np.count_nonzero(abs(np.angle(edges[1:] * edges[:-1].conj())) > 1e-3) <= 4)


def _tidied(outlines: Outlines) -> tuple[Outlines, Array]:
    points, offsets = np.empty_like(outlines.points), np.zeros_like(outlines.offsets)
    states = np.empty(len(outlines), np.int64)
    _tidy(outlines.points, outlines.offsets, points, offsets, states)
    rings = Outlines(points[: offsets[-1]], offsets)
    _mark_tangled(rings.points, rings.offsets, states)
    return rings, states


@kernel()
def _tidy(points: Array, offsets: Array, out: Array, out_offsets: Array, states: Array) -> None:
    """Copy each outline clockwise from its leftmost vertex, without repeated vertices."""
    end = 0
    for ring in range(len(states)):
        first, count = offsets[ring], offsets[ring + 1] - offsets[ring]
        start, area = first, 0.0
        for i in range(first, first + count):
            j = i + 1 if i + 1 < first + count else first
            x, y = points[i, 0], points[i, 1]
            area += (x - points[j, 0]) * (y + points[j, 1] - 2 * points[first, 1])
            if x < points[start, 0] or (x == points[start, 0] and y < points[start, 1]):
                start = i
        states[ring] = _TOO_LONG if count > MAX_VERTICES else _SOUND if math.isfinite(area) else _NOT_FINITE
        if states[ring] == _SOUND:
            step = 1 if area > 0 else count - 1
            for k in range(count):
                i = first + (start - first + k * step) % count
                j = first + (i - first + step) % count
                if k == 0 or points[i, 0] != out[end - 1, 0] or points[i, 1] != out[end - 1, 1]:
                    out[end, 0], out[end, 1] = points[i, 0], points[i, 1]
                    end += 1
            if count and out[end - 1, 0] == points[start, 0] and out[end - 1, 1] == points[start, 1]:
                end -= 1
            if end - out_offsets[ring] < 3:
                states[ring], end = _FLAT, out_offsets[ring]
            elif area == 0:
                states[ring] = _TANGLED
        out_offsets[ring + 1] = end


@kernel()
def _mark_tangled(points: Array, offsets: Array, states: Array) -> None:
    for ring in range(len(states)):
        first, stop = offsets[ring], offsets[ring + 1]
        for i in range(first, stop - 2):
            ax, ay = points[i, 0], points[i, 1]
            ux, uy = points[i + 1, 0] - ax, points[i + 1, 1] - ay
            for j in range(i + 2, stop - (i == first)):
                k = j + 1 if j + 1 < stop else first
                px, py, qx, qy = points[j, 0] - ax, points[j, 1] - ay, points[k, 0] - ax, points[k, 1] - ay
                if (ux * py - uy * px) * (ux * qy - uy * qx) <= 0:
                    side = px * qy - py * qx
                    if side * (side + (qx - px) * uy - (qy - py) * ux) <= 0 and (
                        ux * py != uy * px or ux * qy != uy * qx
                    ):
                        states[ring] = _TANGLED
