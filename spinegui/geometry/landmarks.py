"""The nine landmarks of a vertebral body, from its outline alone."""

from collections.abc import Sequence

import numpy as np

from spinegui.geometry.arcs import Arcs
from spinegui.geometry.corners import along_sides, settle_corners, side_lengths
from spinegui.geometry.naming import Bodies
from spinegui.geometry.outlines import Outlines, as_points, unit
from spinegui.records import Array

SETBACKS = (0.26, 0.48)
"""By what share of a corner's overhang landmarks 3 and 6 lie further behind it than on a flat wall.
From scripts/fit_landmarks.py, on the NHANES 2013-2014 readers' points."""

_FLAT_SETBACK = 0.04
"""How far they lie behind the corners of a flat wall, in depths."""
_LIP = 0.15
"""An overhang beyond this share of the depth is all spur."""
_STEPS = 24
_SHARES = np.arange(_STEPS + 1) / _STEPS


def find_landmarks(
    rings: Outlines,
    films: Array,
    levels: Sequence[str | None],
    setbacks: tuple[float, float] = SETBACKS,
) -> Array:
    """(n, 9, 2) landmarks 1 to 9, on cleaned rings; NaN for an empty one.

    Rings with the same value in `films` share a film, and help to name each other's corners.
    """
    landmarks = np.full((len(rings), 9, 2), np.nan)
    kept = np.flatnonzero(rings.counts)
    if len(kept):
        arcs = Arcs(rings if len(kept) == len(rings) else rings.take(kept))
        corners, _ = Bodies(arcs, np.asarray(films)[kept], [levels[index] for index in kept.tolist()]).named()
        landmarks[kept] = as_points(_place(arcs, settle_corners(arcs, corners), setbacks))
    return landmarks


def _place(arcs: Arcs, corners: Array, setbacks: tuple[float, float]) -> Array:
    """(n, 9) points, from the arcs of landmarks 1, 8, 9 and 4."""
    top, front, bottom, _ = along_sides(arcs, corners, _SHARES).transpose(1, 0, 2)
    upper = _rim(top, front, bottom[:, -1], setbacks[0])
    lower = _rim(bottom[:, ::-1], front[:, ::-1], top[:, 0], setbacks[1])
    one, eight, nine, four = corners.T
    sides = side_lengths(corners).T
    to_three, to_six = upper * sides[0], lower * sides[2]
    places = [one, one + to_three / 2, one + to_three, four, four - to_six / 2, four - to_six]
    return arcs.points_at(np.stack([*places, eight + sides[1] / 2, eight, nine], 1))


def _rim(plate: Array, wall: Array, other_back: Array, setback: float) -> Array:
    """(n,) the share of an endplate's arc at which the height is measured.

    `plate` runs from the posterior corner to the anterior one, `wall` on from there, and `other_back` is
    the posterior corner of the other endplate.
    """
    back = plate[:, :1]
    heading = unit(plate[:, _STEPS * 2 // 3, None] - back)
    across = unit(other_back[:, None] - back).conj()
    slant = (heading * across).imag
    # How far forward of the posterior wall, measured along the endplate.
    forward = ((wall[:, : _STEPS // 2 + 1] - back) * across).imag / np.copysign(
        np.maximum(abs(slant), 0.2), slant
    )
    tip = forward[:, 0]
    # A wall that merely slopes forward has no overhang: it must be hollow too.
    hollow = abs(((wall - wall[:, :1]) * unit(wall[:, -1:] - wall[:, :1]).conj()).imag).max(1)
    overhang = np.minimum(tip - forward.min(1), 2 * hollow)
    depth = tip - overhang
    lip = np.minimum(overhang, _LIP * depth)
    target = back + heading * (depth * (1 - _FLAT_SETBACK) + lip * (1 - setback))[:, None]

    # The nearest place on the endplate, which under a claw is at its root.
    starts, edges = plate[:, _STEPS // 2 : -1], np.diff(plate[:, _STEPS // 2 :])
    shares = (((target - starts) * unit(edges).conj()).real / (abs(edges) + 1e-300)).clip(0, 1)
    edge = abs(starts + shares * edges - target).argmin(1)
    return (_STEPS // 2 + edge + shares[np.arange(len(edge)), edge]) / _STEPS
