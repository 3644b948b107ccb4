"""A loose film may be in the collection too. Its vertebra there is the query's own, and so never a match."""

from pathlib import Path

import numpy as np

from spinegui.collection import Collection
from spinegui.collection.catalogue import Catalogue
from spinegui.records import Shape

_SAME_PLACE = 0.25
"""How far apart the centres of two outlines of one vertebra may be, as a share of its size."""


class Twins:
    """Keeps the shapes of the last image, since telling an image by its content is too slow for a drag."""

    def __init__(self) -> None:
        self._of: tuple[Catalogue, Path] | None = None
        self._stored: list[Shape] = []

    def find(self, shape: Shape, collection: Collection, catalogue: Catalogue) -> str | None:
        """The id of the stored shape at the same place on the same image."""
        if (image := shape.film.image) is None:
            return None
        if not (self._of and self._of[0] is catalogue and self._of[1] == image):
            film_id = collection.film_with_image(image)
            self._of, self._stored = (catalogue, image), collection.shapes_on(film_id) if film_id else []
        reach = _SAME_PLACE * np.ptp(shape.outline, axis=0).min()
        centre = shape.landmarks.mean(0)
        return next(
            (s.id for s in self._stored if np.linalg.norm(s.landmarks.mean(0) - centre) < reach), None
        )
