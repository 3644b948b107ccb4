"""Which of a film's pixels may leave the lab: those round its vertebral bodies, where lettering is least likely."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from spinegui.editing.contents import Contents
from spinegui.errors import InputError
from spinegui.identity.places import place_of
from spinegui.imaging.image_file import probe_image
from spinegui.imaging.info import ImageInfo
from spinegui.imaging.radiograph import Radiograph
from spinegui.records import Array, Film, Shape, region_of

MARGIN = 0.4
"""The pixels that are kept round a body, as a share of its size: enough for its discs and spurs."""
BURNT_IN = "Its header says that the picture itself shows who the patient is."
NO_BODY = "It does not look like one vertebral body, so its surroundings could hold lettering."

_CIRCLE = np.exp(2j * np.pi * np.arange(16) / 16)[:, None].view(np.float64)
_LONGEST_MM = 100
"""A lumbar body with large spurs, magnified at the detector, stays under this."""
_LARGEST_SHARE = 0.4
"""Of the image's longer side. A film shows at least two bodies and their discs."""
_MOST_OBLONG = 3.0
"""Length over breadth, for a shape without a level. A line of text is longer, and so is a whole column."""
_FEWEST_VERTICES = 12
_LIKE_SIZES, _NEAR = 1.6, 2.5
"""A neighbour in a column is within this ratio of a body's length, and within so many lengths of it."""


@dataclass(frozen=True)
class Sendable:
    """What may be shown of one film."""

    shapes: list[Shape]
    """All that are on it."""
    bodies: Sequence[Shape] = ()
    """Those whose surroundings may be shown."""
    radiograph: Radiograph | None = None
    withheld: str | None = None
    """Why there is no radiograph, if the film has an image."""


def read_sendable(collection: Contents, film_id: str, with_burnt_in: bool = False) -> Sendable:
    """Reads a film for sending. One whose header owns up to lettering is withheld, unless `with_burnt_in`."""
    shapes = collection.shapes_on(film_id)
    if not any(map(is_in_use, shapes)) or not shapes[0].film.has_image:
        return Sendable(shapes)
    try:
        radiograph = collection.images.read(film_id)
    except InputError as error:
        return Sendable(shapes, withheld=str(error))
    assert radiograph is not None
    if radiograph.info.burned_in and not with_burnt_in:
        return Sendable(shapes, withheld=BURNT_IN)
    return Sendable(shapes, bodies_among(shapes, radiograph.info), radiograph)


def sendable_ids(collection: Contents, film: Film, with_burnt_in: bool = False) -> set[str]:
    """Lists the shapes of a film whose surroundings may be shown, from its image's header alone."""
    try:
        source = collection.images.embedded(film.id) if film.embedded else film.image
        info = probe_image(source) if source else None
    except InputError:
        return set()
    if info is None or (info.burned_in and not with_burnt_in):
        return set()
    return {shape.id for shape in bodies_among(collection.shapes_on(film.id), info)}


def is_in_use(shape: Shape) -> bool:
    """Tells whether a shape is neither excluded nor doubtful. One that is may be no bone at all."""
    return not shape.excluded and shape.review != "doubtful"


def bodies_among(shapes: Sequence[Shape], image: ImageInfo) -> list[Shape]:
    """Picks the shapes of one film that are vertebral bodies beyond reasonable doubt.

    Being checked proves nothing: a region of interest or a box round a name is imported as checked, and can be
    accepted in passing. So a body must have a body's size. One without a level must also have a body's
    proportions, and either be more than a box or stand in a column.
    """
    sized = []
    for shape in filter(is_in_use, shapes):
        length, breadth = _sides(shape.outline)
        length_mm = 0 if shape.film.unit == "px" else length * min(shape.film.spacing)
        fits = 0 < length <= _LARGEST_SHARE * max(image.width, image.height) and length_mm <= _LONGEST_MM
        if fits and (region_of(shape.level) or length <= _MOST_OBLONG * breadth):
            sized.append((shape, length, shape.outline.mean(0)))

    def has_neighbour(shape: Shape, length: float, centre: Array) -> bool:
        return any(
            other is not shape
            and max(length, size) <= _LIKE_SIZES * min(length, size)
            and np.linalg.norm(centre - place) <= _NEAR * length
            for other, size, place in sized
        )

    return [
        each[0] for each in sized if region_of(each[0].level) or not _is_box(each[0]) or has_neighbour(*each)
    ]


def _is_box(shape: Shape) -> bool:
    """Tells whether a shape is a few clicks round something, or was traced from such."""
    return shape.source in ("corners only", "traced") or len(shape.outline) < _FEWEST_VERTICES


def _sides(outline: Array) -> tuple[float, float]:
    """Measures the smallest rectangle round an outline: its longer side, and its shorter."""
    import shapely

    corners = shapely.get_coordinates(shapely.oriented_envelope(shapely.multipoints(outline)))
    if len(corners) < 5:
        return 0.0, 0.0
    breadth, length = sorted(np.linalg.norm(np.diff(corners[:3], axis=0), axis=1).tolist())
    return length, breadth


def surroundings(outlines: Sequence[Array], width: int, height: int) -> Image.Image:
    """Draws a mask of the pixels that lie within `MARGIN` of the outlines."""
    import shapely

    mask = Image.new("1", (width, height))
    for outline in outlines:
        points = (outline[:, None] + MARGIN * place_of(outline).side * _CIRCLE).reshape(-1, 2)
        hull = shapely.get_coordinates(shapely.convex_hull(shapely.linestrings(points)))
        ImageDraw.Draw(mask).polygon(hull.ravel().tolist(), 1)
    return mask
