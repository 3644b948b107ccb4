"""Bending an outline into the shape that someone has in mind, to search by it."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from spinegui.geometry.clean_up import clean_outline
from spinegui.geometry.contour import CORNER_ROWS, Contour
from spinegui.geometry.outline_edits import densify, lone_landmarks, soft_drag
from spinegui.geometry.outlines import as_points

SOFT_VERTICES = 64
"""An outline with fewer vertices would bend in visible kinks."""

_CORNERS = np.array([-50 - 38j, 50 - 37j, 50 + 37j, -50 + 38j])
_HOLLOWS = np.array([0.035, 0.07, 0.04, 0.045])
"""How far each side curves in, as a share of its length, clockwise from the upper endplate."""


def average_vertebra() -> Contour:
    """Makes a plain lumbar body to sketch from, without spurs, about 100 deep and centred on the origin."""
    along = np.arange(32) / 32
    sides = (np.roll(_CORNERS, -1) - _CORNERS)[:, None]
    z = (_CORNERS[:, None] + sides * (along + 1j * _HOLLOWS[:, None] * np.sin(np.pi * along) ** 2)).ravel()
    for _ in range(4):  # Rounds the corners.
        z = (np.roll(z, 1) + 2 * z + np.roll(z, -1)) / 4
    ring = clean_outline(as_points(z))
    return Contour(ring, lone_landmarks(ring))


def bend(
    contour: Contour, position: float, offset: ArrayLike, reach: float = 0.25, keep: Iterable[int] = ()
) -> Contour:
    """Pulls the contour by `offset` at a position. Raises InputError if it then crosses itself.

    The offset is upright (+x anterior, +y inferior). It and the reach of the pull are in body depths.
    Landmarks are found again, so that 8 goes to the tip of a spur that has been pulled out. They are
    carried along instead where a user has placed them (`keep`), or if the corners would be renamed.
    """
    before = densify(contour.ring, SOFT_VERTICES) if len(contour.ring) < 2 * SOFT_VERTICES else contour.ring
    pull = np.asarray(offset, float) * contour.depth
    after = soft_drag(before, contour.points_at([position])[0], pull, reach * contour.depth)
    nearest = np.linalg.norm(before - contour.landmarks[:, None], axis=2).argmin(axis=1)
    carried = Contour(clean_outline(after), contour.landmarks + (after - before)[nearest])
    found = lone_landmarks(carried.ring)
    apart = np.linalg.norm(found[CORNER_ROWS, None] - carried.landmarks[CORNER_ROWS], axis=2)
    if (apart.argmin(axis=1) != np.arange(4)).any():
        return carried
    placed = [number - 1 for number in keep]
    found[placed] = carried.landmarks[placed]
    return Contour(carried.ring, found)
