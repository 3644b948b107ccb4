"""What a thumbnail shows, in the window and in figures alike.

Everything here is in the unit square, upright: superior up and anterior on the right. Whoever draws it
mirrors it when the query faces left.
"""

from spinegui.collection import crops
from spinegui.collection.framing import body_square, framed
from spinegui.collection.upright import contour_of
from spinegui.imaging.reading import Radiograph
from spinegui.records import Array, Facing, Shape

__all__ = ["framed", "is_mirrored", "picture"]


def picture(radiograph: Radiograph, shape: Shape, size: int) -> Array:
    """(size, size) uint8: the film under the square that frames a shape."""
    return crops.picture(radiograph, shape.film, body_square(contour_of(shape)), size)


def is_mirrored(shape: Shape, side: Facing) -> bool:
    """Whether a thumbnail whose anterior is on `side` shows the film mirrored."""
    return shape.film.shown_facing != side
