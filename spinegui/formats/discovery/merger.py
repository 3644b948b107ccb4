"""Making one film of an image and all the annotations that belong to it."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from spinegui.errors import InputError
from spinegui.formats.discovery.own_exports import is_code
from spinegui.formats.film_fields import fill_in_from
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.formats.vertices import give_landmarks
from spinegui.records import Note


class Merger:
    """Gathers what the files of an import hold into one `Found`, without what they repeat."""

    def __init__(self) -> None:
        self.found = Found()
        self.images: dict[Path, FoundFilm] = {}
        self._imageless: dict[Hashable, dict[str, FoundFilm]] = {}
        self._shared: set[FoundFilm] = set()
        self._masked: dict[Path, Any] = {}

    def add(self, part: Found, scope: Hashable = None) -> None:
        """Add what one file holds.

        Films without an image are one film if they have the same name and the same `scope`, if any.
        """
        moved: dict[FoundFilm, FoundFilm | None] = {}
        named = {} if scope is None else self._imageless.setdefault(scope, {})
        for film in part.films:
            first, film.scope = film, None if scope is None else str(scope)
            if film.image:
                first = self.images.setdefault(film.image, film)
            elif scope is not None:
                first = named.setdefault(film.name, film)
                # a/IM0001 and b/IM0001 are two films even when neither image is found.
                first = film if first.image_name and first.origin == film.origin else first
            if first is not film:
                moved[film] = self._joined(first, film, part.notes)
        _move(part, moved)
        self.found.extend(part)

    def add_mask(self, path: Path, part: Found) -> None:
        """Add a mask's bodies, but for those that another mask of the same image has given."""
        self.found.files.append(path)
        if part.shapes and (image := part.films[0].image):
            import shapely

            polygons = [shapely.Polygon(shape.outline).buffer(0) for shape in part.shapes]
            earlier = self._masked.get(image, shapely.Polygon())
            new = [polygon.intersection(earlier).area < polygon.area / 2 for polygon in polygons]
            self._masked[image] = shapely.union_all([earlier, *compress(polygons, new)])
            if not all(new):
                cause = f"Another mask of {image.name} has the same bodies: {new.count(False)}."
                part.notes.append(Note("passed over", str(part.films[0].origin), cause))
                part.shapes = list(compress(part.shapes, new))
        self.add(part)

    def join_namesakes(self) -> None:
        """Join a film that has ids but no image to a film of its name that has one of its outlines.

        An export names no folders, so this is how it is known beside the files that it was made from.
        """
        names = Counter(film.name for film in self.found.films)
        shapes = [shape for shape in self.found.shapes if names[shape.film.name] > 1]
        originals: dict[tuple[str, bytes], FoundShape] = {}
        moved: dict[FoundFilm, FoundFilm | None] = {}
        for shape in sorted(shapes, key=lambda shape: (shape.film.info is None, shape.id is not None)):
            original = originals.setdefault((shape.film.name, shape.outline.tobytes()), shape)
            first, film = original.film, shape.film
            exported = film.info is None and shape.id and original.id in (None, shape.id)
            if exported and first.origin != film.origin and moved.keys().isdisjoint((first, film)):
                moved[film] = self._joined(first, film, self.found.notes)
        _move(self.found, moved)

    def _joined(self, first: FoundFilm, film: FoundFilm, notes: list[Note]) -> FoundFilm | None:
        try:
            fill_in_from(first, film)
        except InputError as error:
            notes.append(Note("refused", str(film.origin), f"It disagrees with {first.origin.name}: {error}"))
            return None
        self._shared.add(first)
        return first

    def leave_out(self, unwanted: Mapping[FoundFilm, str]) -> None:
        """Drop films and their shapes, and report each with the cause that `unwanted` gives."""
        if unwanted:
            found = self.found
            found.notes += [
                Note("left out", str(film.image or film.origin), cause) for film, cause in unwanted.items()
            ]
            found.films = [film for film in found.films if film not in unwanted]
            found.shapes = [shape for shape in found.shapes if shape.film not in unwanted]

    def drop_copies(self) -> None:
        """Pass over outlines that another file has given, as when a table is there in two formats."""
        seen: dict[tuple[FoundFilm, str | None, str | None], FoundShape] = {}
        copies: dict[FoundShape, None] = {}
        shapes = [shape for shape in self.found.shapes if shape.film in self._shared]
        with_id = {(shape.film, shape.outline.tobytes()): shape for shape in shapes if shape.id}
        for shape in shapes:
            if not shape.id and (first := with_id.get((shape.film, shape.outline.tobytes()))):
                first.level = first.level or shape.level
                first.given = shape.given if first.given is None else first.given
                first.attributes = {**shape.attributes, **first.attributes}
                copies[shape] = None
                continue
            first = seen.setdefault((shape.film, shape.id, shape.level), shape)
            same = first is not shape and first.attributes == shape.attributes
            if same and np.array_equal(first.outline, shape.outline):
                copies[shape] = None
        self._pass_over(copies, "Another file has the same outline.")

    def drop_copied_files(self) -> None:
        """Pass over a file such as `a - Copy.json`, if the image that would tie it to `a.json` is missing."""
        named = Counter(film.image_name for film in self.found.films if film.image_name and not film.info)
        bodies: dict[FoundFilm, list[tuple[str | None, str | None, bytes]]] = {}
        for shape in self.found.shapes:
            if named[shape.film.image_name or ""] > 1 and not shape.film.info:
                bodies.setdefault(shape.film, []).append((shape.id, shape.level, shape.outline.tobytes()))
        firsts: dict[Hashable, FoundFilm] = {}
        copies: dict[FoundFilm, FoundFilm | None] = {}
        for film, own in bodies.items():
            first = firsts.setdefault((film.origin.parent, film.image_name, film.name, *own), film)
            if first.origin != film.origin:
                cause = f"It has the same outlines of {film.name} as {first.origin.name}."
                self.found.notes.append(Note("passed over", str(film.origin), cause))
                copies[film] = None
        _move(self.found, copies)

    def drop_coded_twins(self) -> None:
        """Pass over the films of a coded export that lies among the files it was made from."""
        found = self.found
        if coded := [shape for shape in found.shapes if is_code(shape.id)]:
            known = {hash(shape.outline.tobytes()) for shape in found.shapes if not is_code(shape.id)}
            twins = dict.fromkeys(shape.film for shape in coded if hash(shape.outline.tobytes()) in known)
            cause = "It is a coded export of films that other files of this import hold"
            for origin, count in Counter(film.origin for film in twins).items():
                found.notes.append(Note("passed over", str(origin), f"{cause}: {count:,}."))
            _move(found, dict.fromkeys(twins))

    def prefer_outlines(self) -> None:
        """Pass over the corners of a vertebra whose whole outline is in another file, and take its six points."""
        shapes = [shape for shape in self.found.shapes if shape.film in self._shared and shape.level]
        outlined = {(shape.film, shape.level) for shape in shapes if shape.source != "corners only"}
        corners = (shape for shape in shapes if shape.source == "corners only" and not shape.id)
        spare = dict.fromkeys(shape for shape in corners if (shape.film, shape.level) in outlined)
        self._pass_over(spare, "Another file has the whole outline of these four corners.")
        whole = {(shape.film, shape.level): shape for shape in shapes if len(shape.outline) > 6}
        sixes = (shape for shape in shapes if not shape.id and (shape.film, shape.level) in whole)
        taken = {shape for shape in sixes if give_landmarks(whole[shape.film, shape.level], shape.outline)}
        if taken:
            self.found.shapes = [shape for shape in self.found.shapes if shape not in taken]

    def _pass_over(self, shapes: Collection[FoundShape], cause: str) -> None:
        if shapes:
            names = (shape.id or f"{shape.film.name} {shape.level or ''}".strip() for shape in shapes)
            self.found.notes += [Note("passed over", name, cause) for name in names]
            self.found.shapes = [shape for shape in self.found.shapes if shape not in shapes]


def _move(found: Found, moved: Mapping[FoundFilm, FoundFilm | None]) -> None:
    """Give the shapes of each film to the film that it has joined, or drop them if that is None."""
    if moved:
        found.films = [film for film in found.films if film not in moved]
        found.shapes = [shape for shape in found.shapes if moved.get(shape.film, shape.film)]
        for shape in found.shapes:
            shape.film = moved.get(shape.film) or shape.film
