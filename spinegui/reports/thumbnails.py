"""What a thumbnail shows, in the window and in figures alike.

Everything here is in the unit square, upright: superior up and anterior on the right. Whoever draws it
mirrors it when the query faces left.
"""

import numpy as np
from PIL import Image

from spinegui.collection.upright import contour_of, to_pixels
from spinegui.geometry.contour import Contour
from spinegui.geometry.frames import upright_matrix
from spinegui.imaging.display import crop
from spinegui.imaging.reading import Radiograph
from spinegui.records import Array, Facing, Shape

_ROOM = 1.34
"""The side of the square, in extents of the outline: enough to see the discs and the neighbours' corners."""


def framed(contour: Contour, around: Contour | None = None) -> Contour:
    """An upright contour in the unit square that frames it, or that frames `around`."""
    corner, side = _square(around or contour)
    return Contour((contour.ring - corner) / side, (contour.landmarks - corner) / side)


def picture(radiograph: Radiograph, shape: Shape, size: int) -> Array:
    """(size, size) uint8: the film under the square that frames a shape."""
    corner, side = _square(contour_of(shape))
    ends = to_pixels(np.array([corner, corner + side]), shape.film)
    (x0, y0), (x1, y1) = ends.min(0).tolist(), ends.max(0).tolist()
    grey, _ = crop(radiograph, (x0, y0, x1, y1), size)
    matrix = upright_matrix(shape.film)
    if matrix[0, 0] == 0:
        grey, matrix = grey.T, matrix[:, ::-1]
    grey = grey[:: int(np.sign(matrix[1, 1])), :: int(np.sign(matrix[0, 0]))]
    return np.array(
        Image.fromarray(np.ascontiguousarray(grey)).resize((size, size), Image.Resampling.BICUBIC)
    )


def is_mirrored(shape: Shape, side: Facing) -> bool:
    """Whether a thumbnail whose anterior is on `side` shows the film mirrored."""
    return shape.film.shown_facing != side


def _square(contour: Contour) -> tuple[Array, float]:
    low, high = contour.ring.min(0), contour.ring.max(0)
    side = _ROOM * float((high - low).max())
    return (low + high - side) / 2, side
