"""From outlines as they were given to simple, clockwise rings with a canonical start."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from spinegui.errors import InputError, LimitError
from spinegui.geometry.arcs import Arcs
from spinegui.geometry.outlines import Outlines, as_complex, unit
from spinegui.geometry.tangles import find_tangles
from spinegui.kernels import kernel
from spinegui.records import MAX_VERTICES, Array

_SOUND, _TOO_LONG, _NOT_FINITE, _FLAT = range(4)
_CAUSES = {
    _TOO_LONG: f"The outline has more than {MAX_VERTICES:,} vertices, which is the limit. Simplify it.",
    _NOT_FINITE: "The outline has a coordinate that is not a finite number.",
    _FLAT: "The outline encloses no area: it needs at least three vertices that are not on one line.",
}
_REMARK = "A small loop or stray line was removed from the outline."
_STRAIGHT = 0.001
"""How far, as a share of the perimeter, rounding may take a vertex off a straight side."""


@dataclass(frozen=True, slots=True)
class Cleaned:
    """The rings of some outlines, with what was mended and what was refused."""

    rings: Outlines
    """One for each outline: clockwise on screen, from its leftmost vertex. A refused one is empty."""
    repaired: dict[int, str]
    """What was mended, by index."""
    refused: dict[int, str]
    """The cause, by index."""


def clean_outlines(outlines: Outlines) -> Cleaned:
    """Turns outlines into simple rings, whatever their start vertex and direction, or refuses them."""
    rings, states = _tidied(outlines)
    refused = {int(index): _CAUSES[states[index]] for index in np.flatnonzero(states)}
    tangles = find_tangles(Arcs(rings))
    tangled = np.flatnonzero(tangles.crossed | tangles.hopeless | (tangles.neck_detour > 0)).tolist()
    if not tangled:
        return Cleaned(rings, {}, refused)

    from spinegui.geometry.repair import repair  # Loads shapely, which most outlines never need.

    mended = []
    for index in tangled:
        try:
            mended.append(repair(rings[index]))
        except InputError as error:
            mended.append(np.empty((0, 2)))
            refused[index] = str(error)
    new, states = _tidied(Outlines.of(mended))
    for place in np.flatnonzero(states):
        refused.setdefault(tangled[place], _CAUSES[states[place]])
    repaired = {index: _REMARK for index in tangled if index not in refused}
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
    if len(z) <= 4:
        return True
    edges = np.diff(np.concatenate([z[-1:], z, z[:1]]))
    lengths = abs(edges)
    turns = abs(np.angle(edges[1:] * edges[:-1].conj()))
    order = turns.argsort()
    if turns[order[-5]] > 0.1:
        return False
    # Many slight bends make a curve too, so the vertices must also lie on the four sides.
    corners = np.sort(order[-4:])
    side = corners.searchsorted(np.arange(len(z)), "right") % 4
    start, end = z[corners[side - 1]], z[corners[side]]
    return bool(abs(((z - start) * unit(end - start).conj()).imag).max() < _STRAIGHT * lengths[1:].sum())


def _tidied(outlines: Outlines) -> tuple[Outlines, Array]:
    points, offsets = np.empty_like(outlines.points), np.zeros_like(outlines.offsets)
    states = np.empty(len(outlines), np.int64)
    _tidy(outlines.points, outlines.offsets, points, offsets, states)
    return Outlines(points[: offsets[-1]], offsets), states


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
            i, step = start, 1 if area > 0 else -1
            for k in range(count):
                if k == 0 or points[i, 0] != out[end - 1, 0] or points[i, 1] != out[end - 1, 1]:
                    out[end, 0], out[end, 1] = points[i, 0], points[i, 1]
                    end += 1
                i += step
                i += count if i < first else -count if i == first + count else 0
            if count and out[end - 1, 0] == points[start, 0] and out[end - 1, 1] == points[start, 1]:
                end -= 1
            if end - out_offsets[ring] < 3:
                states[ring], end = _FLAT, out_offsets[ring]
        out_offsets[ring + 1] = end
