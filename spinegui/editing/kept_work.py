"""Keeping people's work on what it was about, whatever an edit or an import then calls that.

A grade stays with the corner of the bone that was read. While that is no anterior corner of its shape, the grade is
set aside: kept, and counted nowhere. A value that a table gave to a level goes to whichever body has that level.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, astuple, replace
from typing import Any

from spinegui.errors import DamageError, InputError
from spinegui.identity.fingerprints import BodyFingerprint, body_fingerprints
from spinegui.records import Note
from spinegui.store.grades import GRADED_CORNERS, Grade, on_its_corner, read_grades
from spinegui.store.rows import attributes_of, attributes_text
from spinegui.store.store import IN_LIST, Store, listed, put, to_json, update

Fingerprinted = Mapping[Grade, BodyFingerprint]
"""Grades, each with the body as it was named when the grade had its `corner`."""

_GRADED = f"""SELECT id FROM shapes WHERE film {IN_LIST}
    AND (set_aside NOT NULL OR EXISTS (SELECT 1 FROM grades WHERE shape = shapes.id))"""
_LEVELS = f"""SELECT shapes.id, level, shapes.attributes, by_level FROM films JOIN shapes ON film = films.id
    WHERE by_level NOT NULL AND films.id {IN_LIST}"""


@contextmanager
def keeping_work(store: Store, db: sqlite3.Connection, film_ids: Sequence[str]) -> Iterator[list[Note]]:
    """Let the grades and the levels' values of these films follow whatever is changed inside.

    On leaving, the list is filled with a note for each grade that has been set aside.
    """
    films, notes = listed(film_ids), list[Note]()
    before = body_fingerprints(store, (row[0] for row in store.select(_GRADED, films)))
    levels = {row["id"]: (row["level"], row["by_level"]) for row in store.select(_LEVELS, films)}
    yield notes
    for shape_id, now in body_fingerprints(store, before).items():
        if now != before[shape_id]:
            with suppress(DamageError):  # Drawing an outline again is how a damaged shape is mended.
                held = dict.fromkeys(read_grades(store, [shape_id]), before[shape_id])
                notes += _place_grades(store, db, shape_id, now, held, {})
    for row in store.select(_LEVELS, films):
        level, by_level = levels.get(row["id"], (None, None))
        if level != row["level"]:
            _follow_level(db, row, _values_at(level, by_level, row["id"]))


def _follow_level(db: sqlite3.Connection, row: sqlite3.Row, earlier: Mapping[str, Any]) -> None:
    """Give a shape the values of its present level, in place of the `earlier` level's."""
    held = attributes_of(row["attributes"], row["id"])
    own = {name: value for name, value in held.items() if earlier.get(name) != value}
    if (attributes := _values_at(row["level"], row["by_level"], row["id"]) | own) != held:
        update(db, "shapes", row["id"], attributes=attributes_text(attributes))


def _values_at(level: str | None, by_level: str | None, shape_id: str) -> dict[str, Any]:
    rows: Mapping[str, Any] = attributes_of(by_level, shape_id)
    return rows.get(level or "", {})


def placed(grade: Grade, read: BodyFingerprint, now: BodyFingerprint) -> Grade | None:
    """Give a grade the present name of the corner that was `read`. None if the shape has no such anterior corner."""
    if not now.is_same_body(read):
        return None
    if not (grade := on_its_corner(grade)).corner:
        return grade
    corner = now.corner_name(grade.corner, read)
    return replace(grade, corner=corner) if corner in GRADED_CORNERS else None


def _place_grades(
    store: Store,
    db: sqlite3.Connection,
    shape_id: str,
    now: BodyFingerprint,
    held: Fingerprinted,
    incoming: Fingerprinted,
) -> list[Note]:
    """Put a shape's grades on their corners, or aside. Of two by one rater on one corner, the later stands.

    `held` are those that count at present. Returns a note for each that is newly set aside.
    """
    waiting = set_aside_grades(store, [shape_id])
    latest: dict[tuple[object, ...], tuple[Grade, BodyFingerprint]] = {}
    for grade, read in (*held.items(), *waiting.items(), *incoming.items()):
        if counted := placed(grade, read, now):
            grade, read = counted, now
        corner = grade.corner and now.corner_name(grade.corner, read)
        key = (None if now.is_same_body(read) else read, corner, grade.rater, grade.name, bool(counted))
        if key not in latest or latest[key][0].time < grade.time:
            latest[key] = grade, read
    counting = {grade for grade, read in latest.values() if read is now}
    aside = {grade: read for grade, read in latest.values() if read is not now}
    if counting != held.keys():
        db.execute("DELETE FROM grades WHERE shape = ?", (shape_id,))
        put(db, "grades", map(asdict, counting))
    if aside != waiting:
        entries = [[*astuple(grade)[1:], str(read)] for grade, read in aside.items()]
        update(db, "shapes", shape_id, set_aside=to_json(entries) if entries else None)
    return set_aside_notes(
        {grade: read for grade, read in aside.items() if grade not in waiting}, {shape_id: now}
    )


def set_aside_grades(store: Store, shape_ids: Iterable[str] | None = None) -> dict[Grade, BodyFingerprint]:
    """Read the grades that are set aside, of these shapes or of all."""
    only, parameters = ("", ()) if shape_ids is None else (f"AND id {IN_LIST}", listed(shape_ids))
    grades = {}
    for shape_id, text in store.select(
        f"SELECT id, set_aside FROM shapes WHERE set_aside NOT NULL {only}", parameters
    ):
        try:
            for *fields, code in json.loads(text):
                if read := BodyFingerprint.parse(code):
                    grades[Grade(shape_id, *fields)] = read
        except (ValueError, TypeError, InputError):
            raise DamageError(
                f"The grades that were set aside on {shape_id} are damaged. Restore a backup."
            ) from None
    return grades


def set_aside_notes(grades: Fingerprinted, bodies: Mapping[str, BodyFingerprint]) -> list[Note]:
    """Say why each of these grades is set aside. A withdrawn one is passed over."""
    notes = []
    for grade, read in grades.items():
        if grade.value is None:
            continue
        if bodies[grade.shape].is_same_body(read):
            cause = "as the film now faces and lies, the corner that was read is a posterior one"
        else:
            cause = "the outline has been moved onto another bone"
        said = f"{grade.rater}'s {grade.attribute}, {grade.value!r}"
        notes.append(Note("remark", grade.shape, f"{said}, is set aside: {cause}"))
    return notes


def fingerprinted_grades(store: Store, shape_ids: Sequence[str] | None) -> dict[Grade, BodyFingerprint]:
    """Read the grades of these shapes or of all, those set aside too."""
    with store.reading():
        grades = read_grades(store, shape_ids)
        bodies = body_fingerprints(store, {grade.shape for grade in grades})
        return {grade: bodies[grade.shape] for grade in grades} | set_aside_grades(store, shape_ids)


def merge_grades(store: Store, db: sqlite3.Connection, grades: Fingerprinted) -> list[Note]:
    """Add grades to those of their shapes. Returns a note for each that is set aside."""
    # A table that does not say where its corners lie must not bring back what has been set aside.
    waiting = set_aside_grades(store, {grade.shape for grade in grades})
    by_shape: dict[str, dict[Grade, BodyFingerprint]] = defaultdict(dict)
    for grade, read in grades.items():
        if grade not in waiting:
            by_shape[grade.shape][grade] = read
    notes = []
    for shape_id, now in body_fingerprints(store, by_shape).items():
        held = dict.fromkeys(read_grades(store, [shape_id]), now)
        notes += _place_grades(store, db, shape_id, now, held, by_shape[shape_id])
    return notes
