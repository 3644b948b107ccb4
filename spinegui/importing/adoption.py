"""Adding a film that another collection holds, such as one that was only opened, as one step of undo.

It is an import whose source is that collection, so ids, subjects, images, attributes, levels and which of two outlines
stands follow the import's rules. This module adds the work on the film that an import does not merge, since a file may
be older than the collection: its pose and scale, and what a person has accepted, excluded, placed or graded.
"""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, replace
from sqlite3 import Row
from typing import Any

from spinegui.editing.detections import deleted_places
from spinegui.editing.history import Edit, History
from spinegui.editing.kept_work import Fingerprinted, fingerprinted_grades, keeping_work, merge_grades
from spinegui.editing.orientation import reorient
from spinegui.editing.review_edits import film_scope
from spinegui.errors import InputError
from spinegui.formats.found import FoundFilm, FoundShape
from spinegui.identity.films import same_film
from spinegui.identity.patients import Headers, header_of, is_generated_subject
from spinegui.identity.places import Place, is_copy
from spinegui.importing.naming import plan_film
from spinegui.importing.plan import ImportOptions, Plan, PlannedFilm
from spinegui.importing.preparation import prepare_shapes
from spinegui.importing.saver import save_import
from spinegui.importing.shape_changes import sort_shapes
from spinegui.records import no_progress
from spinegui.records.doubts import reason_sentence
from spinegui.store.corners import with_answers_of
from spinegui.store.rows import (
    SCALE_COLUMNS,
    attributes_of,
    corrected_numbers,
    digest,
    doubt_columns,
    film_of,
    film_row,
    given_of,
    pack,
    unpack,
)
from spinegui.store.store import Store, put, update
from spinegui.store.upright import renew_landmarks

_OUTLINE_COLUMNS = ("source", "doubt", "corners")
_BODY_COLUMNS = ("level", "imported", "body_fingerprint", "first_place")
"""What a file cannot state in full, of a shape's outline and of its body."""


@dataclass(frozen=True)
class _OpenedFilm:
    """A film of the other collection, as its rows and as an import takes it."""

    row: Row
    found: FoundFilm
    shapes: dict[FoundShape, Row]
    grades: Fingerprinted
    deleted: list[Place]


def adopt_film(store: Store, history: History, source: Store, film_id: str) -> str:
    """Add a film of `source` to `store`, in full or not at all. Returns its id there."""
    store.refuse_if_demo()
    opened = _read(source, film_id)
    with history.editing("Add film") as edit:
        film = plan_film(store, opened.found, [*opened.shapes], film_id, same_film(store, dict(opened.row)))
        held = {row["id"]: row for row in store.select("SELECT * FROM shapes WHERE film = ?", (film.id,))}
        _watch(store, edit, film, held)
        _take_pose(store, edit.db, film, opened.row, is_outlined=bool(held))

        film.attributes = attributes_of(opened.row["attributes"], film_id)
        by_level: dict[str, Any] = attributes_of(opened.row["by_level"], film_id)
        plan = Plan([film], [], by_level={film.id: by_level} if by_level else {})
        prepared = prepare_shapes(sort_shapes(store, film, ImportOptions()), tracer=None)
        save_import(store, plan, [prepared], [], replace=False, progress=no_progress)

        with keeping_work(store, edit.db, [film.id]):
            _add_film_work(store, edit.db, film, opened)
            for shape, row in opened.shapes.items():
                _add_shape_work(store, edit.db, str(shape.id), row, held.get(str(shape.id)))
            renew_landmarks(store, [film.id])
        ids = {row["id"]: str(shape.id) for shape, row in opened.shapes.items()}
        grades = {replace(grade, shape=ids[grade.shape]): body for grade, body in opened.grades.items()}
        merge_grades(store, edit.db, grades)
    return film.id


def _read(source: Store, film_id: str) -> _OpenedFilm:
    with source.reading():
        row = film_row(source, film_id)
        found = _found_film(source, row)
        rows = source.select("SELECT * FROM shapes WHERE film = ?", (film_id,))
        if not (rows or found.image or found.embedded):
            raise InputError(f"{film_id} has neither an image nor an outline, so there is nothing to add.")
        grades = fingerprinted_grades(source, [each["id"] for each in rows])
        shapes = {_found_shape(found, each): each for each in rows}
        return _OpenedFilm(row, found, shapes, grades, deleted_places(source, film_id))


def _found_film(source: Store, row: Row) -> FoundFilm:
    film = film_of(row, source.path.parent)
    # A patient's code was keyed with the other collection's secret, so the import makes it anew from the header.
    is_stated = film.subject != film.id and not (row["patient"] and is_generated_subject(film.subject))
    pictures = source.select("SELECT data FROM pictures WHERE film = ?", (film.id,))
    return FoundFilm(
        row["name"],
        source.path,
        image=film.image,
        embedded=pictures[0][0] if film.embedded else None,
        info=header_of(row, source.path.parent),
        image_name=row["image_name"],
        subject=film.subject if is_stated else None,
        facing=film.facing,
        spacing=film.spacing,
        unit=film.unit,
        turns=film.turns,
        size=(row["width"], row["height"]) if row["width"] else None,
    )


def _found_shape(film: FoundFilm, row: Row) -> FoundShape:
    return FoundShape(
        film,
        unpack(row["outline"]),
        id=row["id"],
        level=row["level"] or None,
        source=row["source"],
        attributes=attributes_of(row["attributes"], row["id"]),
        doubt=reason_sentence(row["reason"]),
        review=row["review"],
        given=given_of(row["given"]),
        edited_from=row["imported"],
    )


def _watch(store: Store, edit: Edit, film: PlannedFilm, held: Iterable[str]) -> None:
    """Name the rows that the step may change: the film's own, and the subjects of its patient's other films."""
    scope = film_scope(film.id, film.found.name, [*held, *(str(shape.id) for shape in film.shapes)], True)
    of_patient = Headers(store).films_of([film.found.info] if film.found.info else [])
    edit.film = film.id
    edit.watch({**scope, ("films", "id"): [film.id, *of_patient]})


def _take_pose(
    store: Store, db: sqlite3.Connection, film: PlannedFilm, opened: Row, is_outlined: bool
) -> None:
    """Give the collection's film the opened one's facing and turns, unless it is outlined in its own."""
    held, facing, turns = film.stored, opened["facing"], opened["turns"]
    if held is None or (held["facing"], held["turns"]) == (facing, turns):
        return
    if is_outlined and film.shapes:
        raise InputError(
            f"The collection has this film already, as {film.id}, with another facing or turned another "
            "way. Correct one of the two, and add it again."
        )
    if not is_outlined and (facing or (turns and not held["facing"])):
        reorient(store, db, film.id, facing=facing, turns=turns)
        film.facing, film.turns = facing, turns


def _add_film_work(store: Store, db: sqlite3.Connection, film: PlannedFilm, opened: _OpenedFilm) -> None:
    saved, row = film_row(store, film.id), opened.row
    changes = {name: saved[name] or row[name] for name in ("flipped", "numbered")}
    if not saved["fingerprint"]:  # The import has had no file to read: the image is embedded or out of reach.
        changes |= {"fingerprint": row["fingerprint"], "header": row["header"]}
        changes["patient"] = None if row["patient"] else row["patient"]
    if not film.stored:
        changes |= {name: row[name] for name in ("origin", "outlined", "reason", "negative")}
    if row["outlined"]:
        changes["negative"] = row["negative"]
    if _is_calibrated(film.found):
        changes |= {name: row[name] for name in SCALE_COLUMNS}
    update(db, "films", film.id, **changes)
    put(db, "deleted_places", [{"film": film.id, **place._asdict()} for place in opened.deleted])


def _is_calibrated(film: FoundFilm) -> bool:
    """Tell whether a film's scale is in millimetres, and is not merely what its image file says."""
    info = film.info
    return film.unit == "mm" and not (info and (info.spacing, info.unit) == (film.spacing, film.unit))


def _add_shape_work(
    store: Store, db: sqlite3.Connection, shape_id: str, opened: Row, held: Row | None
) -> None:
    """Add the work on an opened shape to what the import has saved. `held` is the body's row before, if it had one."""
    if not (rows := store.select("SELECT outline, review FROM shapes WHERE id = ?", (shape_id,))):
        raise InputError(f"The outline of {opened['id']} cannot be used. Delete it, and add the film again.")
    outline, review = rows[0]
    is_alike = is_copy(unpack(outline), unpack(opened["outline"]))
    is_checked = opened["review"] == "checked"
    if is_checked and not is_alike and opened["imported"] != digest(opened["outline"]):
        raise InputError(
            f"The collection has this film already, and another outline of the body {shape_id}. "
            "Delete one of the two outlines, and add the film again."
        )
    if held is None:
        changes = {name: opened[name] for name in (*_OUTLINE_COLUMNS, *_BODY_COLUMNS)}
    elif outline != held["outline"]:
        changes = {name: opened[name] for name in _OUTLINE_COLUMNS}
        changes["imported"] = held["imported"] or opened["imported"]
    elif is_alike:
        changes = {"corners": with_answers_of(held["corners"], opened["corners"])}
        if is_checked and review != "checked":
            changes |= doubt_columns(None) | {"level": opened["level"] or held["level"]}
    else:
        changes = {}
    update(db, "shapes", shape_id, **changes, **_joint_work(held or opened, opened))


def _joint_work(held: Row, opened: Row) -> dict[str, object]:
    """Give the exclusion and the placed landmarks of both rows of a body. The opened one's landmarks win."""
    landmarks = unpack(held["landmarks"]).copy()
    placed = [number - 1 for number in corrected_numbers(opened["corrected"])]
    landmarks[placed] = unpack(opened["landmarks"])[placed]
    return {
        "excluded": held["excluded"] or opened["excluded"],
        "corrected": held["corrected"] | opened["corrected"],
        "landmarks": pack(landmarks),
    }
