"""The edits of a review: keeping detections, and accepting, numbering or excluding shapes."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from spinegui.editing.detections import save_detection
from spinegui.editing.history import History, Scope
from spinegui.editing.kept_work import keeping_work
from spinegui.editing.numbering import levels_by_place
from spinegui.errors import FacingError, InputError
from spinegui.formats.levels import normalise_level
from spinegui.records import LEVELS, Detection, Facing, Shape, counted
from spinegui.store.rows import (
    film_row,
    name_digest,
    no_such_shape,
    read_shape,
    read_shapes,
)
from spinegui.store.store import IN_LIST, Store, listed, update
from spinegui.store.upright import renew_landmarks


class ReviewEdits:
    """The part of `Editor` that changes no outline, and the steps of undo that all edits use."""

    def __init__(self, store: Store, history: History) -> None:
        self._store = store
        self._history = history

    def renumber(self, shape_id: str, level: str) -> None:
        """Give one body its level, and the film's others theirs by their places above and below it.

        That accepts no outline.
        """
        if (named := normalise_level(level)) not in LEVELS:
            raise InputError(f"Counting starts from a level such as C3, T12 or L4, not from {level!r}.")
        film = read_shape(self._store, shape_id).film
        with self._changing("Renumber levels", film.id) as db:
            shapes = read_shapes(self._store, "film", [film.id])
            shapes.sort(key=lambda shape: shape.id != shape_id)
            outlines = [shape.outline for shape in shapes]
            # What may be no vertebra must not take a number from one that is.
            sure = [n for n, shape in enumerate(shapes) if n == 0 or shape.review != "doubtful"]
            levels = levels_by_place(film, [outlines[n] for n in sure], {0: str(named)})
            lost = [
                shapes[n].label for n, each in zip(sure, levels, strict=True) if shapes[n].level and not each
            ]
            if lost and not {LEVELS[0], LEVELS[-1]}.isdisjoint(levels):
                raise InputError(
                    f"Counting from {named} leaves no level for {lost[0]}, so nothing was changed."
                )
            known = {n: each for n, each in zip(sure, levels, strict=True) if each}
            self._number(db, dict(zip(shapes, levels_by_place(film, outlines, known), strict=True)))

    def exclude(self, shape_ids: str | Iterable[str], reason: str | None) -> None:
        """Leave one shape or many out of every search; with None, let them in again."""
        if reason is not None and not reason.strip():
            raise InputError("Give a reason for excluding the shape.")
        shapes = self._existing(shape_ids)
        label = f"{'Exclude' if reason else 'Include'} shape{'s' if len(shapes) > 1 else ''}"
        with self._changing_shapes(label, shapes) as db:
            for shape in shapes:
                update(db, "shapes", shape.id, excluded=reason and reason.strip())

    def add_detected(self, film_id: str, detection: Detection) -> list[str]:
        """Keep what the networks found, in place of their earlier, untouched shapes. Returns the ids.

        A body that a person has outlined, worked on or deleted is left as it is.
        """
        with self._changing("Outline film", film_id) as db:
            return save_detection(self._store, db, film_id, detection)

    def accept(self, shape_ids: str | Iterable[str]) -> None:
        """Mark shapes as checked, which lets doubtful ones into searches."""
        shapes = self._existing(shape_ids)
        for shape in shapes:
            require_facing(shape.film.id, shape.film.facing)
        with self._changing_shapes(f"Accept shape{'s' if len(shapes) > 1 else ''}", shapes) as db:
            self._accept(db, [shape.id for shape in shapes])

    def accept_film(self, film_id: str) -> None:
        """Accept all its shapes that are not excluded, and take it off the list to review."""
        with self._changing("Accept film", film_id) as db:
            rows = self._store.select("SELECT id FROM shapes WHERE film = ? AND excluded IS NULL", (film_id,))
            if rows:
                require_facing(film_id, film_row(self._store, film_id)["facing"])
            self._accept(db, [row[0] for row in rows])
            update(db, "films", film_id, reason=None)

    def _number(self, db: sqlite3.Connection, levels: Mapping[Shape, str | None]) -> None:
        """Give shapes of one film their levels, as a person's word that outlining the film again keeps."""
        changed = [shape for shape, level in levels.items() if level != shape.level]
        for shape in changed:
            update(db, "shapes", shape.id, level=levels[shape] or "")
        if changed:
            update(db, "films", changed[0].film.id, numbered=True)
            renew_landmarks(self._store, [changed[0].film.id])

    def _shape_ids(self, film_id: str) -> list[str]:
        return [row[0] for row in self._store.select("SELECT id FROM shapes WHERE film = ?", (film_id,))]

    def _accept(self, db: sqlite3.Connection, shape_ids: Sequence[str]) -> None:
        """Mark shapes as checked, unless their film has no facing."""
        db.execute(
            f"UPDATE shapes SET review = 'checked', reason = NULL, doubt = NULL WHERE id {IN_LIST}"
            " AND review != 'checked' AND (SELECT facing FROM films WHERE films.id = film) NOT NULL",
            listed(shape_ids),
        )

    def _existing(self, shape_ids: str | Iterable[str]) -> list[Shape]:
        ids = [shape_ids] if isinstance(shape_ids, str) else list(shape_ids)
        shapes = read_shapes(self._store, "id", ids)
        for shape_id in set(ids) - {shape.id for shape in shapes}:
            raise no_such_shape(self._store, shape_id)
        return shapes

    @contextmanager
    def _changing_shapes(self, label: str, shapes: Sequence[Shape]) -> Iterator[sqlite3.Connection]:
        with self._history.editing(label) as edit:
            films = {shape.film.id for shape in shapes}
            edit.film = min(films) if len(films) == 1 else None
            edit.watch({("shapes", "id"): [shape.id for shape in shapes]})
            yield edit.db

    @contextmanager
    def _changing(self, label: str, film_id: str, with_picture: bool = False) -> Iterator[sqlite3.Connection]:
        """Open a step of undo on one film, through which grades and levels' values follow their bones."""
        with self._history.editing(label) as edit:
            edit.film, name = film_id, film_row(self._store, film_id)["name"]
            edit.watch(film_scope(film_id, name, self._shape_ids(film_id), with_picture))
            with keeping_work(self._store, edit.db, [film_id]) as set_aside:
                yield edit.db
            if set_aside:
                edit.label += f", which set aside {counted(len(set_aside), 'grade')}"


def require_facing(film_id: str, facing: Facing | None) -> None:
    if facing is None:
        raise FacingError(f"Say on which side of {film_id} the patient's front lies first.")


def film_scope(film_id: str, name: str, shape_ids: list[str], with_picture: bool) -> Scope:
    """Name the rows that an edit of one film may touch. Its picture is large, so it is named only if need be."""
    return {
        ("films", "id"): [film_id],
        ("pictures", "film"): [film_id] if with_picture else [],
        ("shapes", "film"): [film_id],
        ("deleted_places", "film"): [film_id],
        ("grades", "shape"): shape_ids,
        ("deleted", "id"): [*map(name_digest, [name, *shape_ids])],
    }
