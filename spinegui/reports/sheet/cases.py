"""The cases of a reading sheet: each body upright in a square, with the pixels round it."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from spinegui.editing.contents import Contents
from spinegui.records import Array, Note, Shape
from spinegui.reports.privacy.pixels import NO_BODY, Sendable, read_sendable, surroundings
from spinegui.store.upright import contour_of
from spinegui.table.crop_square import Square, body_square
from spinegui.table.crops import upright_crop

_ENLARGEMENT = 1.3
"""Of a thumbnail's square, to take in all that may be sent: both discs, and the neighbours' corners."""
_LEAST_SIDE, _MOST_SIDE = 200, 640
"""In pixels. Between them, a picture has as many as the film has there."""
_MOST_BYTES = 34_000
"""Of a picture. As text it takes a third more, and 200 cases stay under the 10 MB that any mail server passes."""
_OUTLINE_POSITIONS = np.arange(128) / 32


@dataclass(frozen=True, eq=False)
class Case:
    """One body for a colleague to grade."""

    shape: Shape
    bone_code: str
    """Tells `import_grades` which bone was read, and where its corners lay, whatever they are called by then."""
    outline: Array
    """(n, 2) upright in the unit square, with anterior on the right."""
    corners: Array
    """(2, 2) the roots of the upper and the lower anterior corner, likewise."""
    picture: bytes | None
    """The square as JPEG. None for a film that has no image."""
    burnt_in: bool
    """Its image's header warns of lettering."""


def cases_on_film(collection: Contents, ids: Sequence[str], with_burnt_in: bool) -> list[Case | Note]:
    """Makes a case of each of some shapes of one film, or a note on why it is left out.

    A shape whose picture is withheld is left out, since its outline alone would be another kind of reading.
    """
    shapes = list(collection.shapes(ids))
    fingerprints = collection.grades.fingerprints(ids)
    if not (shapes and shapes[0].film.has_image):
        return [_case(shape, str(fingerprints[shape.id]), Sendable(shapes)) for shape in shapes]
    film = read_sendable(collection, shapes[0].film.id, with_burnt_in)
    bodies = {body.id for body in film.bodies}
    return [
        _case(shape, str(fingerprints[shape.id]), film)
        if shape.id in bodies
        else Note("left out", shape.id, film.withheld or NO_BODY)
        for shape in shapes
    ]


def _case(shape: Shape, bone_code: str, film: Sendable) -> Case:
    contour = contour_of(shape)
    tight = body_square(contour)
    square = Square(tight.corner - (_ENLARGEMENT - 1) / 2 * tight.side, _ENLARGEMENT * tight.side)
    outline = (contour.points_at(_OUTLINE_POSITIONS) - square.corner) / square.side
    corners = (contour.landmarks[[2, 5]] - square.corner) / square.side
    if film.radiograph is None:
        return Case(shape, bone_code, outline, corners, None, False)
    side = int(np.clip(square.side / min(shape.film.spacing), _LEAST_SIDE, _MOST_SIDE))
    greys = upright_crop(film.radiograph, shape.film, square, side)
    greys[~np.asarray(surroundings([outline * side], side, side))] = 0
    return Case(shape, bone_code, outline, corners, _jpeg(greys), film.radiograph.info.burned_in)


def _jpeg(greys: Array) -> bytes:
    """Compresses a picture to `_MOST_BYTES`: by its quality down to 70, and past that by its size."""
    picture = whole = Image.fromarray(greys)
    while True:
        for quality in (92, 85, 78, 70):
            picture.save(data := io.BytesIO(), "JPEG", quality=quality, optimize=True)
            if data.tell() <= _MOST_BYTES:
                return data.getvalue()
        picture = whole.resize((round(0.85 * picture.width),) * 2, Image.Resampling.LANCZOS)
