"""What the annotation tools have in common: labelled polygons, points and other marks on films."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from spinegui.errors import InputError
from spinegui.formats.annotations.keypoints import find_keypoint_bodies, may_be_bodies
from spinegui.formats.cells import column_key, parse_value
from spinegui.formats.film_fields import apply_film_fields
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.json_values import tally, text_of
from spinegui.formats.labels import names_something_else
from spinegui.formats.levels import is_level, normalise_level, split_level
from spinegui.formats.names import file_name, film_name
from spinegui.formats.vertices import area, give_landmarks, settle_order
from spinegui.records import Array, Facing, Note, Value

Attributes = Mapping[str, Value]
_Point = tuple[str, Array, Attributes]

_IN_PIECES = "It is the largest of several pieces of like size that were drawn for one body."


class Collector:
    """Collects the marks of one annotation file. A `group` ties marks of one film together."""

    def __init__(self, path: Path) -> None:
        self.found = Found()
        self._path = path
        self._others: Counter[str] = Counter()
        self._troubles: Counter[tuple[bool, str]] = Counter()
        self._points: dict[tuple[FoundFilm, str | None], dict[Hashable, list[_Point]]] = defaultdict(dict)
        self._group_labels: dict[tuple[FoundFilm, Hashable], str] = {}
        self._pieces: dict[tuple[FoundFilm, Hashable, str | None], list[FoundShape]] = defaultdict(list)
        self._from_points: list[FoundShape] = []
        self._facings: dict[FoundFilm, set[Facing]] = defaultdict(set)

    def film(self, reference: str, images: ImageFinder, size: tuple[int, int] | None = None) -> FoundFilm:
        """Add a film, for the image that the file calls `reference`."""
        film = FoundFilm(film_name(reference), self._path, image_name=file_name(reference) or None)
        self.found.notes += images.attach(
            film, images.by_reference(self._path, reference) if reference else None, size
        )
        self.found.films.append(film)
        return film

    @contextmanager
    def refusing(self, name: str) -> Iterator[None]:
        """Turn an InputError in the block into the refusal of that one mark."""
        try:
            yield
        except InputError as error:
            self.found.notes.append(Note("refused", str(self._path), f"{name}: {error}"))

    def outline(
        self, film: FoundFilm, label: str, outline: Array, attributes: Attributes, group: Hashable = None
    ) -> FoundShape:
        shape = settle_order(FoundShape(film, outline, level=normalise_level(label), attributes=attributes))
        self.found.shapes.append(shape)
        if group is not None:
            self._pieces[film, group, shape.level].append(shape)
            self._group_labels[film, group] = label
        return shape

    def point(
        self, film: FoundFilm, label: str, point: Array, attributes: Attributes, group: Hashable = None
    ) -> None:
        """Add a point that its label or its group may tie to others."""
        self._points[film, split_level(label)[0]].setdefault(group, []).append((label, point, attributes))

    def keypoints(
        self, film: FoundFilm, label: str, points: Array, names: Sequence[str], attributes: Attributes
    ) -> None:
        """Add all the points of one body, or of one spine, as `find_keypoint_bodies` takes them."""
        self._add_bodies(film, label, points, names, [attributes] * len(points))

    def _add_bodies(
        self,
        film: FoundFilm,
        label: str,
        points: Array,
        names: Sequence[str],
        attributes: Sequence[Attributes],
    ) -> None:
        """Add the bodies among some points, each with the `attributes` on which all of its points agree."""
        if names_something_else(label):
            self._others[label] += 1
            return
        for body in find_keypoint_bodies(label, points, names):
            if body.outline is None:
                self._troubles[body.is_fault, body.trouble] += 1
                continue
            first, *rest = (attributes[index] for index in body.members)
            shared = {
                name: first[name] for name in first if all(each.get(name) == first[name] for each in rest)
            }
            self._from_points.append(self.outline(film, body.level or "", body.outline, shared))
            if body.facing:
                self._facings[film].add(body.facing)

    def other(
        self, kind: str, film: FoundFilm | None = None, label: str = "", group: Hashable = None
    ) -> None:
        """Count a mark that is no outline, such as a box. Its label names the points of its group."""
        self._others[kind] += 1
        if film and group is not None:
            self._group_labels.setdefault((film, group), label)

    def finish(self) -> Found:
        self._join_points()
        self._drop_spare_shapes()
        for film, facings in self._facings.items():
            if len(facings) == 1 and not film.facing and not (film.info and film.info.turns):
                film.facing = facings.pop()
        for (is_fault, cause), count in self._troubles.items():
            cause = cause if count == 1 else f"{cause[:-1]} ({count:,} times)."
            self.found.notes.append(Note("refused" if is_fault else "passed over", str(self._path), cause))
        if self._others:
            cause = f"Marks that are not outlines: {tally(self._others)}."
            self.found.notes.append(Note("passed over", str(self._path), cause))
        self.found.drop_empty_films()
        if not (self.found.films or self.found.notes):
            cause = "It has no outlines, and no image of it was found."
            self.found.notes.append(Note("passed over", str(self._path), cause))
        return self.found

    def _join_points(self) -> None:
        for (film, level), groups in self._points.items():
            if level and min(map(len, groups.values())) < 4:
                groups = {None: [point for points in groups.values() for point in points]}
            for group, members in groups.items():
                names, points, attributes = zip(*members, strict=True)
                label = level or self._group_labels.get((film, group), "")
                label = label or (names[0] if group is not None and len(set(names)) == 1 else "")
                if len(points) == 1 or not (label or group is not None or may_be_bodies(len(points))):
                    self._others["point"] += len(points)
                    continue
                self._add_bodies(film, label, np.array(points), names, attributes)

    def _drop_spare_shapes(self) -> None:
        """Drop the lesser pieces of a body, and keypoints beside its whole outline."""
        spare: set[FoundShape] = set()
        for (_, _, level), pieces in self._pieces.items():
            largest, *rest = sorted(pieces, key=lambda shape: -area(shape.outline))
            small = [shape for shape in rest if area(shape.outline) < 0.5 * area(largest.outline)]
            if len(small) < len(rest) and is_level(level or ""):
                largest.doubt, small = _IN_PIECES, rest
            spare.update(small)
        if spare:
            self._others["lesser piece of a body"] += len(spare)
        spare.update(
            self._points_beside_outlines([shape for shape in self.found.shapes if shape not in spare])
        )
        self.found.shapes = [shape for shape in self.found.shapes if shape not in spare]

    def _points_beside_outlines(self, shapes: list[FoundShape]) -> Iterator[FoundShape]:
        """Find the keypoints of bodies that are also outlined. Six of them become the outline's landmarks."""
        from_points = set(self._from_points)
        drawn: dict[FoundFilm, list[FoundShape]] = defaultdict(list)
        for shape in shapes if from_points else ():
            if shape not in from_points:
                drawn[shape.film].append(shape)
        for points in self._from_points:
            if outlined := next((each for each in drawn[points.film] if _is_same_body(each, points)), None):
                if not give_landmarks(outlined, points.outline):
                    self._others["set of points beside its outline"] += 1
                yield points


def _is_same_body(outlined: FoundShape, points: FoundShape) -> bool:
    """Whether they have one level or, where one has none, lie in one place."""
    if is_level(outlined.level or "") and is_level(points.level or ""):
        return outlined.level == points.level
    apart = np.linalg.norm(outlined.outline.mean(axis=0) - points.outline.mean(axis=0))
    return len(points.outline) == 6 and bool(apart < 0.25 * np.sqrt(area(points.outline)))


def _attribute_text(value: Any) -> str:
    if isinstance(value, list):  # Several ticked choices.
        return ", ".join(filter(None, map(text_of, value)))
    return text_of(str(value) if isinstance(value, bool) else value)


def label_and_attributes(film: FoundFilm, label: str, values: Mapping[Any, Any]) -> tuple[str, Attributes]:
    """Give a mark's label and attributes, for tools in which any attribute may hold the level or the facing."""
    texts = {text_of(name): _attribute_text(value) for name, value in values.items()}
    stated = {name: column_key(name) for name in texts if column_key(name) in ("facing", "subject")}
    apply_film_fields(film, {key: texts.pop(name) for name, key in stated.items()})
    levels = sorted((name for name in texts if is_level(texts[name])), key=lambda n: column_key(n) != "level")
    if levels and not is_level(label) and not names_something_else(label):
        label = texts.pop(levels[0])
    elif levels and normalise_level(texts[levels[0]]) == normalise_level(label):
        del texts[levels[0]]
    return label, {
        name: value for name, text in texts.items() if name and (value := parse_value(text)) is not None
    }
