"""Automatic outlining of a collection's films: `collection.outlining`."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from spinegui.editing.images import bone_bright
from spinegui.errors import InputError
from spinegui.formats.atomic import replacing
from spinegui.imaging.radiograph import Radiograph
from spinegui.outlining import checks, clicks
from spinegui.outlining.detection import detect
from spinegui.outlining.model import Model
from spinegui.outlining.picture import Picture
from spinegui.records import (
    AnyPath,
    Array,
    DetectedBody,
    Detection,
    Film,
    Note,
    Progress,
    as_list,
    counted,
    no_progress,
)
from spinegui.workers import in_parallel

if TYPE_CHECKING:
    from spinegui.detecting.teaching import TeachingReport
    from spinegui.table.indexed_contents import IndexedContents


@dataclass(slots=True)
class OutliningReport:
    """What a run of the networks made, and on which films it made nothing."""

    films: int = 0
    """Those that gave a searchable shape."""
    shapes: int = 0
    """Searchable ones."""
    doubtful: int = 0
    notes: list[Note] = field(default_factory=list)
    """Each film that gave nothing searchable is `left out`, and each that could not be read is `refused`.

    Whatever else the networks have noticed is a `remark`.
    """

    @property
    def summary(self) -> str:
        if not self.films and not self.notes:
            return "No film was waiting to be outlined."
        text = f"Outlined {counted(self.films, 'film')}: {counted(self.shapes, 'searchable shape')}"
        text += f", and {self.doubtful:,} doubtful." if self.doubtful else "."
        if without := sum(note.kind in ("left out", "refused") for note in self.notes):
            text += f" Nothing searchable came of {counted(without, 'film')}."
        return text


class Outlining:
    """Outlines the bodies on a collection's films with the networks.

    Points and outlines are in image pixels. A `radiograph` that the caller has at hand saves reading it.
    """

    def __init__(self, collection: IndexedContents, teacher: IndexedContents | None = None) -> None:
        self._collection = collection
        self._teacher = collection if teacher is None else teacher

    def using(self, teacher: IndexedContents) -> Outlining:
        """Make an `Outlining` of the same films that uses the model of another collection."""
        return Outlining(self._collection, teacher)

    def model(self, path: AnyPath | None = None) -> Model:
        """Load the model in this file, else the one taught on the collection, else the one that spinegui ships."""
        if path is not None:
            return Model.load(Path(path))
        return _taught_model(data) if (data := self._teacher.model_data()) else Model.shipped()

    def waiting(self, film_ids: Iterable[str]) -> list[str]:
        """List those of these films that have an image and no shapes, and have not been outlined."""
        return sorted(set(film_ids).intersection(self._collection.films_to_outline()))

    def run(
        self,
        film_ids: Iterable[str] | None = None,
        model: AnyPath | Model | None = None,
        progress: Progress = no_progress,
    ) -> OutliningReport:
        """Outline these films, or all that wait for it. Each is saved as it is done, so Cancel loses nothing."""
        collection, report = self._collection, OutliningReport()
        ids = collection.films_to_outline() if film_ids is None else as_list(film_ids)
        progress("Outlining films", 0, len(ids))
        networks = model if isinstance(model, Model) else self.model(model)

        def work(film: Film) -> tuple[str, Radiograph, Detection] | Note:
            try:
                radiograph = self._radiograph(film, None)
            except InputError as error:
                return Note("refused", film.id, str(error))
            return film.id, radiograph, self._detect(networks, film, radiograph)

        for done, outcome in enumerate(in_parallel(work, map(collection.film, ids)), 1):
            if isinstance(outcome, Note):
                report.notes.append(outcome)
            else:
                self._save(*outcome, report)
            progress("Outlining films", done, len(ids))
        return report

    def detect(self, film_id: str, radiograph: Radiograph | None = None) -> Detection:
        """Run the networks on a film. Nothing is stored: `edit.add_detected` does that."""
        return self._detect(self.model(), self._collection.film(film_id), radiograph)

    def body_at(self, film_id: str, point: ArrayLike, radiograph: Radiograph | None = None) -> DetectedBody:
        """Outline the body that holds this point, for `edit.add_body`. Raises InputError if there is none."""
        film = self._collection.film(film_id)
        others = [shape.outline for shape in self._collection.shapes_on(film_id)]
        return clicks.body_at(
            self.model(),
            self._cached_picture(film, radiograph),
            np.asarray(point, float),
            film.facing,
            others,
        )

    def trace(
        self,
        film_id: str,
        corners: ArrayLike,
        pins: ArrayLike | None = None,
        radiograph: Radiograph | None = None,
    ) -> Array:
        """Trace the outline of the body with these four corners, through every pin."""
        film = self._collection.film(film_id)
        return clicks.trace_body(self.model(), self._cached_picture(film, radiograph), film, corners, pins)

    def warnings(
        self,
        film_id: str,
        outline: ArrayLike,
        replacing: str | None = None,
        radiograph: Radiograph | None = None,
    ) -> list[str]:
        """List what speaks against an outline that a person made, in place of the shape `replacing` if one is given."""
        film, ring = self._collection.film(film_id), np.asarray(outline, float)
        shapes = [shape for shape in self._collection.shapes_on(film_id) if shape.id != replacing]
        found = checks.clashes(ring, {shape.label: shape.outline for shape in shapes})
        if radiograph or film.has_image:
            found += checks.misgivings(
                self.model(), self._cached_picture(film, radiograph), ring, film.facing
            )
        return found

    def teach(
        self,
        output: AnyPath | None = None,
        progress: Progress = no_progress,
        *,
        minutes: float = 4.5,
        steps: int | None = None,
    ) -> TeachingReport:
        """Tune the networks on the checked shapes, and keep the result if it does better on subjects set aside.

        `output` gets the better of the two models. With `steps`, each network takes so many, however long that is.
        """
        from spinegui.detecting.teaching import teach

        return teach(
            self._collection,
            self.picture,
            self.model(),
            None if output is None else Path(output),
            minutes,
            steps,
            progress,
        )

    def reset_model(self) -> str:
        """Go back to the model that comes with spinegui. Returns a sentence on where the taught one was saved."""
        collection = self._collection
        if (data := collection.model_data()) is None:
            raise InputError(f"{collection.path.name} already uses the model that comes with spinegui.")
        path = collection.path.with_name(f"{collection.path.stem}-{_short_name(data)}.model")
        with replacing(path) as draft:
            draft.write_bytes(data)
        collection.set_model_data(None)
        return f"The model that comes with spinegui is in use again. The taught one was saved as {path}."

    @property
    def model_name(self) -> str:
        """Which model the collection uses, in words."""
        data = self._teacher.model_data()
        return (
            f"taught on this collection ({_short_name(data)})" if data else "the one that comes with spinegui"
        )

    def picture(self, film: Film, radiograph: Radiograph | None = None) -> Picture:
        return Picture(self._radiograph(film, radiograph).pixels, film.spacing, film.turns)

    def _cached_picture(self, film: Film, radiograph: Radiograph | None) -> Picture:
        """Give a film's picture, and keep the last one, since a person points at one film many times over."""
        return _kept_picture(self._radiograph(film, radiograph), film.spacing, film.turns)

    def _radiograph(self, film: Film, given: Radiograph | None) -> Radiograph:
        if (radiograph := given or self._collection.images.read(film.id)) is None:
            raise InputError(f"{film.id} has no image to outline.")
        return bone_bright(radiograph, film.negative)

    def _detect(self, model: Model, film: Film, radiograph: Radiograph | None) -> Detection:
        checked = [
            shape.outline for shape in self._collection.shapes_on(film.id) if shape.review == "checked"
        ]
        return detect(model, self.picture(film, radiograph), film.facing, checked)

    def _save(
        self, film_id: str, radiograph: Radiograph, detection: Detection, report: OutliningReport
    ) -> None:
        made = list(self._collection.shapes(self._collection.edit.add_detected(film_id, detection)))
        doubtful = sum(shape.review == "doubtful" for shape in made)
        self._collection.crops.keep(film_id, radiograph)
        report.films += len(made) > doubtful
        report.shapes += len(made) - doubtful
        report.doubtful += doubtful
        if reason := self._collection.film(film_id).reason:
            report.notes.append(Note("left out", film_id, reason))
        report.notes += [Note("remark", film_id, str(note)) for note in detection.notes]


def warm_up() -> None:
    """Load the networks and their kernel now, so that the first film need not wait for them."""
    detect(Model.shipped(), Picture(np.zeros((32, 256), np.uint8)))


@lru_cache(maxsize=1)
def _kept_picture(radiograph: Radiograph, spacing: tuple[float, float], turns: int) -> Picture:
    return Picture(radiograph.pixels, spacing, turns)


def _short_name(data: bytes) -> str:
    """Give a few characters that tell a model from any other, even one that cannot be loaded."""
    return hashlib.sha256(data).hexdigest()[:8]


@lru_cache(maxsize=1)
def _taught_model(data: bytes) -> Model:
    return Model.from_bytes(data)
