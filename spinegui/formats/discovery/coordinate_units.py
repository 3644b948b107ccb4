"""Coordinates that are given as fractions of the image's size."""

from collections import defaultdict
from functools import partial

import numpy as np

from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.records import Note

_NO_IMAGE = (
    "are fractions of its image's size, and that image was not found, so their proportions are unknown. "
    "Put the image beside the file, or give the coordinates in pixels."
)
_PERCENT = (
    "Its film's coordinates all lie below 100 on a large image, so they may be per cent or millimetres."
)


def doubt_percentages(found: Found) -> None:
    """Doubt several bodies that lie within the first 100 pixels of a large image, which they cannot."""
    shapes: dict[FoundFilm, list[FoundShape]] = defaultdict(list)
    for shape in found.shapes:
        if (info := shape.film.info) and max(info.width, info.height) >= 1000:
            shapes[shape.film].append(shape)
    for members in shapes.values():
        if len(members) > 1 and all(shape.outline.max() <= 100 and not shape.review for shape in members):
            for shape in members:
                shape.doubt = shape.doubt or _PERCENT


def scale_fractions(found: Found) -> None:
    """Turn into pixels the outlines of each film that lie wholly between 0 and 1, or refuse them."""
    suspects = {shape.film for shape in found.shapes if abs(shape.outline[0, 0]) <= 1.05 and not shape.review}
    shapes: dict[FoundFilm, list[FoundShape]] = defaultdict(list)
    for shape in found.shapes if suspects else ():
        if shape.film in suspects:
            shapes[shape.film].append(shape)
    refused = {}
    for film, members in shapes.items():
        points = np.concatenate([shape.outline for shape in members])
        if (abs(points - 0.5) > 0.55).any():
            continue
        if film.info:
            for shape in members:
                shape.to_pixels(partial(np.multiply, (film.info.width, film.info.height)))
        # A lone outline that fills the unit square was scaled by its own size, and keeps its proportions.
        elif not film.spacing and (film.image_name or len(members) > 1 or np.ptp(points, axis=0).max() < 0.7):
            refused[film] = Note("refused", str(film.origin), f"The coordinates on {film.name} {_NO_IMAGE}")
    if refused:
        found.notes += refused.values()
        found.shapes = [shape for shape in found.shapes if shape.film not in refused]
        found.drop_empty_films()
