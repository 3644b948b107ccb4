"""The square that a thumbnail shows, in the window and in figures alike.

Everything here is upright: superior up and anterior on the right. Whoever draws it mirrors it when the
query faces left.
"""

from typing import NamedTuple

import numpy as np

from spinegui.geometry.contour import Contour
from spinegui.records import Array, Span

_ROOM = 1.34
"""The side of the square, in extents of the outline: enough to see the discs and the neighbours' corners."""


class Square(NamedTuple):
    """A square in a film's upright frame."""

    corner: Array
    side: float

    def holding(self, contour: Contour) -> Contour:
        """A contour in the coordinates of this square, which run from 0 to 1."""
        return Contour(
            (contour.ring - self.corner) / self.side, (contour.landmarks - self.corner) / self.side
        )


def body_square(contour: Contour) -> Square:
    """The square round one body."""
    return _around(contour.ring)


def disc_square(upper: Contour, lower: Contour) -> Square:
    """The square round a disc's two endplates, with their spurs."""
    span = Span.parse("disc-below")
    return _around(np.vstack([upper.path(span), lower.path(span.opposite)]))


def framed(contour: Contour, around: Contour | None = None) -> Contour:
    """A contour in the unit square that frames it, or that frames `around`."""
    return body_square(around or contour).holding(contour)


def _around(points: Array) -> Square:
    low, high = points.min(0), points.max(0)
    side = _ROOM * float((high - low).max())
    return Square((low + high - side) / 2, side)
