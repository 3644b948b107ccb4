"""The nine landmarks of a vertebral body, from its outline alone."""

from collections.abc import Sequence

import numpy as np

from spinegui.geometry.arcs import Arcs
from spinegui.geometry.corner_names import Bodies
from spinegui.geometry.corners import along_sides, settle_corners, side_lengths
from spinegui.geometry.outlines import Outlines, as_points
from spinegui.geometry.roots import SETBACKS, find_roots
from spinegui.geometry.spur_model import POINTS, estimate_spurs
from spinegui.records import Array

LANDMARKS_VERSION = 7
"""Raised whenever an outline would get other landmarks, so that collections find theirs again."""

_SHARES = np.linspace(0, 1, POINTS // 2 + 1)
"""Twice as many points on a side as the regression reads."""


def find_landmarks(
    rings: Outlines,
    films: Array,
    levels: Sequence[str | None],
    setbacks: tuple[float, float] = SETBACKS,
) -> Array:
    """Finds landmarks 1 to 9, as (n, 9, 2), on cleaned rings; NaN for an empty one.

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
    """Places the (n, 9) landmarks, from the arcs of 1, 8, 9 and 4."""
    points = along_sides(arcs, corners, _SHARES)
    sizes, _ = estimate_spurs(points[..., :-1:2].reshape(-1, POINTS))
    top, front, bottom, _ = points.transpose(1, 0, 2)
    upper = find_roots(top, front, sizes[:, 0], "superior", setbacks[0])
    lower = find_roots(bottom[:, ::-1].conj(), front[:, ::-1].conj(), sizes[:, 1], "inferior", setbacks[1])
    one, eight, nine, four = corners.T
    sides = side_lengths(corners).T
    to_three, to_six = upper * sides[0], lower * sides[2]
    places = [one, one + to_three / 2, one + to_three, four, four - to_six / 2, four - to_six]
    return arcs.points_at(np.stack([*places, eight + sides[1] / 2, eight, nine], 1))
