"""A film as the window holds it: its picture ready to draw, and its outlines cleaned."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from spinegui.collection import Collection
from spinegui.errors import InputError
from spinegui.geometry.contour import Contour
from spinegui.geometry.discs import find_discs
from spinegui.imaging.display import pyramid
from spinegui.imaging.reader import Radiograph
from spinegui.records import LEVELS, Array, Disc, Film, Shape
from spinegui.store.upright import contour_of, to_pixels


@dataclass(frozen=True, eq=False)
class OpenShape:
    """A shape with its upright contour."""

    shape: Shape
    contour: Contour
    collection: Collection | None
    """None for an outline to sketch from, which is stored nowhere."""

    @classmethod
    def of(cls, shape: Shape, collection: Collection) -> "OpenShape":
        return cls(shape, contour_of(shape), collection)

    def same_as(self, other: "OpenShape | None") -> bool:
        """Whether both are one stored shape, though perhaps read at different times."""
        return other is not None and (self.collection, self.id) == (other.collection, other.id)

    @property
    def id(self) -> str:
        return self.shape.id

    @property
    def state(self) -> str:
        """`excluded`, or else how far it is reviewed: `checked`, `unchecked` or `doubtful`."""
        return "excluded" if self.shape.excluded else self.shape.review

    @cached_property
    def polygon(self) -> shapely.Polygon:
        return shapely.Polygon(self.contour.ring)

    @cached_property
    def appearance(self) -> int:
        """A number that changes when the outline is moved or turned, or its picture changes."""
        return hash((self.id, self.contour.ring.tobytes(), _picture_key(self.shape.film)))


@dataclass(frozen=True, eq=False)
class OpenImage:
    """A film's radiograph with its pyramid of smaller copies, ready to draw."""

    radiograph: Radiograph
    levels: list[Array]


@dataclass(frozen=True, eq=False)
class OpenFilm:
    """A film with its bodies, its discs and its image."""

    collection: Collection | None
    film: Film
    bodies: tuple[OpenShape, ...]
    picture: OpenImage | None = None
    trouble: str = ""
    """Why a film that has an image is shown without it."""
    discs: tuple[tuple[OpenShape, OpenShape], ...] = ()
    """The upper and the lower body of each."""

    @property
    def radiograph(self) -> Radiograph | None:
        return self.picture.radiograph if self.picture else None

    def body(self, shape_id: str | None) -> OpenShape | None:
        return next((body for body in self.bodies if body.id == shape_id), None)

    def across(self, body: OpenShape, disc: Disc) -> OpenShape | None:
        """The body on the other side of one of a body's discs."""
        pairs = self.discs if disc == "below" else (pair[::-1] for pair in self.discs)
        return next((other for one, other in pairs if one.id == body.id), None)

    def named(self, text: str) -> OpenShape | None:
        """Find the one body that a text of the find box means: by its present level, or else by its id."""
        if not text or (text := _spaced(text)) in _spaced(self.film.id):
            return None
        for name in ("label", "id"):
            names = [_spaced(getattr(body.shape, name)) for body in self.bodies]
            found = [n for n, each in enumerate(names) if each.endswith(text)]
            if len(found := found or [n for n, each in enumerate(names) if text in each]) == 1:
                return self.bodies[found[0]]
        return None

    def is_film(self, collection: Collection | None, film_id: str) -> bool:
        return self.collection is collection and self.film.id == film_id

    @property
    def simulated(self) -> bool:
        marked = self.picture is not None and self.picture.radiograph.info.simulated
        return marked or any(body.shape.simulated for body in self.bodies)

    def waiting(self, review: str) -> int:
        """How many of the bodies are `unchecked`, or `doubtful`."""
        return sum(body.state == review for body in self.bodies)

    @property
    def waits(self) -> bool:
        """Whether there is something on it for a person to accept."""
        return bool(self.film.reason or self.waiting("unchecked") or self.waiting("doubtful"))

    @cached_property
    def repeated_levels(self) -> list[str]:
        counts = Counter(body.shape.level for body in self.bodies)
        return [level for level, count in counts.items() if level and count > 1]

    def extent(self) -> Array:
        """Points, in image pixels, whose bounds are all there is to see."""
        if self.picture:
            return np.array([(0, 0), self.picture.radiograph.pixels.shape[::-1]], float)
        if not self.bodies:
            return np.array([(0.0, 0.0), (1000.0, 1000.0)])
        points = np.concatenate([to_pixels(body.contour.ring, self.film) for body in self.bodies])
        margin = 0.3 * float(np.ptp(self.bodies[0].shape.outline, axis=0).max())
        return np.array([points.min(0) - margin, points.max(0) + margin])


def load_film(collection: Collection, film_id: str, *at_hand: OpenFilm | None) -> OpenFilm:
    """Read a film for the window. If one `at_hand` has the same image, that is not decoded again."""
    film = collection.film(film_id)
    bodies = tuple(OpenShape.of(shape, collection) for shape in collection.shapes_on(film_id))
    opened = OpenFilm(collection, film, bodies, discs=_discs(bodies))
    for each in at_hand:
        if (
            each
            and each.picture
            and each.is_film(collection, film_id)
            and _picture_key(each.film) == _picture_key(film)
        ):
            return replace(opened, picture=each.picture)
    try:
        radiograph = collection.images.read(film_id)
    except InputError as error:
        return replace(opened, trouble=str(error))
    return replace(opened, picture=OpenImage(radiograph, pyramid(radiograph.pixels)) if radiograph else None)


def _discs(bodies: tuple[OpenShape, ...]) -> tuple[tuple[OpenShape, OpenShape], ...]:
    """Pair the bodies across their discs. Doubtful ones count, so that a drag there is told why it finds nothing."""
    if len(bodies) < 2:
        return ()
    levels = [LEVELS.index(level) if (level := body.shape.level) in LEVELS else np.nan for body in bodies]
    landmarks = np.array([body.contour.landmarks for body in bodies])
    pairs = find_discs(landmarks, np.zeros(len(bodies), np.int64), np.array(levels, float))
    return tuple((bodies[upper], bodies[lower]) for upper, lower in zip(*pairs, strict=True))


def _spaced(text: str) -> str:
    return text.casefold().replace("_", " ")


def _picture_key(film: Film) -> object:
    return film.image, film.embedded, film.fingerprint, film.negative


def unstored_body(name: str, contour: Contour) -> OpenShape:
    """Make a shape from an upright contour, on a film of its own that no collection holds."""
    film = Film(name, subject=name, facing="right")
    return OpenShape(Shape(name, film, None, "drawn", contour.ring, contour.landmarks), contour, None)
