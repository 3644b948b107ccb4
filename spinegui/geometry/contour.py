"""Positions on an outline: 0 at landmark 1, 1 at 8, 2 at 9, 3 at 4, and by arc length between."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from spinegui.geometry.arcs import Arcs
from spinegui.geometry.measurements import depths
from spinegui.geometry.outlines import Outlines, as_complex, as_floats, as_points
from spinegui.records import Array, Span

CORNER_ROWS = np.array([0, 7, 8, 3])
"""The rows of landmarks 1, 8, 9 and 4, which lie at positions 0, 1, 2 and 3."""

_WHOLE_POSITIONS = np.arange(5.0)


def sample(rings: Outlines, landmarks: Array, positions: ArrayLike) -> Array:
    """(n, m, 2) points at the same (m,) positions on cleaned rings with (n, 9, 2) landmarks."""
    arcs = Arcs(rings)
    knots = _knots(arcs.nearest(as_complex(landmarks)[:, CORNER_ROWS]))
    whole, share = np.divmod(as_floats(positions), 1)
    side = whole.astype(int) % 4
    return as_points(arcs.points_at(knots[:, side] + np.diff(knots)[:, side] * share))


def _knots(corners: Array) -> Array:
    """(n, 5) rising arcs of positions 0 to 4, from the (n, 4) arcs of the corners.

    Corners that are out of order are taken as the ring meets them, so that it is walked just once.
    """
    knots = np.ones((len(corners), 5))
    knots[:, :4] = (corners - corners[:, :1]) % 1
    knots.sort()
    return knots + corners[:, :1]


class Contour:
    """One cleaned ring (k, 2) with its landmarks (9, 2). A corner off the ring counts at its foot."""

    def __init__(self, ring: ArrayLike, landmarks: ArrayLike) -> None:
        self.ring = as_floats(ring)
        self.landmarks = as_floats(landmarks)
        self._arcs = Arcs(Outlines(self.ring, np.array([0, len(self.ring)])))
        self._corners = self._arcs.nearest(as_complex(self.landmarks)[None, CORNER_ROWS])
        self._knots = _knots(self._corners)[0]

    @property
    def in_order(self) -> bool:
        """Whether landmarks 1, 8, 9 and 4 are apart and follow each other clockwise."""
        steps = (np.roll(self._corners, -1) - self._corners) % 1
        return bool(steps.min() > 1e-6 and steps.sum() < 1.5)

    @cached_property
    def depth(self) -> float:
        """Measures from the posterior wall to the anterior, without spurs."""
        return float(depths(self.landmarks))

    def points_at(self, positions: ArrayLike) -> Array:
        """(..., 2) points at (...) positions."""
        return as_points(self._arcs.points_at(self._arcs_at(positions)[None]))[0]

    def nearest(self, point: ArrayLike) -> tuple[float, float]:
        """The position nearest to a point, and how far the point is from it."""
        target = as_complex(point).reshape(1, 1)
        arc = self._arcs.nearest(target)
        start = self._knots[0]
        position = np.interp(start + (arc.item() - start) % 1, self._knots, _WHOLE_POSITIONS)
        return float(position) % 4, abs(self._arcs.points_at(arc).item() - target.item())

    def path(self, span: Span) -> Array:
        """(k, 2) the span's two ends with every vertex between them."""
        start, end = self._arcs_at([span.start, span.end]).tolist()
        turns = (span.end < span.start) + (span.end == 4) - (span.start == 4)
        return self._arcs.stretch(start, end - start + turns)

    def _arcs_at(self, positions: ArrayLike) -> Array:
        return np.asarray(np.interp(np.mod(positions, 4), _WHOLE_POSITIONS, self._knots))
