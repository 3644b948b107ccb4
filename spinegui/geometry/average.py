"""A plain lumbar body to sketch from."""

import numpy as np

from spinegui.geometry.clean_up import clean_outline
from spinegui.geometry.contour import Contour
from spinegui.geometry.landmarks import find_landmarks
from spinegui.geometry.outlines import Outlines, as_points

_CORNERS = np.array([-50 - 38j, 50 - 37j, 50 + 37j, -50 + 38j])
_HOLLOWS = np.array([0.035, 0.07, 0.04, 0.045])
"""How far each side curves in, as a share of its length, clockwise from the upper endplate."""


def average_vertebra() -> Contour:
    """A body without spurs, about 100 deep and centred on the origin."""
    along = np.arange(32) / 32
    sides = (np.roll(_CORNERS, -1) - _CORNERS)[:, None]
    z = (_CORNERS[:, None] + sides * (along + 1j * _HOLLOWS[:, None] * np.sin(np.pi * along) ** 2)).ravel()
    for _ in range(4):  # Rounds the corners.
        z = (np.roll(z, 1) + 2 * z + np.roll(z, -1)) / 4
    ring = clean_outline(as_points(z))
    return Contour(ring, find_landmarks(Outlines.of([ring]), np.zeros(1, int), [None])[0])
