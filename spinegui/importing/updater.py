"""Giving an import's attributes, levels, subjects and facings to what the collection holds already.

What is missing is filled in. What differs stays as it is and is reported, unless the import replaces.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from spinegui.editing.orientation import reorient
from spinegui.formats.found import FoundShape
from spinegui.formats.names import copied_film
from spinegui.geometry.given_landmarks import still_given
from spinegui.identity.patients import is_generated_subject
from spinegui.importing.plan import ImportReport
from spinegui.records import Note, Value
from spinegui.store.attribute_names import own_name
from spinegui.store.grades import graded_attributes
from spinegui.store.rows import attributes_of, attributes_text, film_row, own_attributes, pack, unpack
from spinegui.store.store import IN_LIST, Store, listed, update
from spinegui.store.upright import renew_landmarks

_SHAPES = f"""SELECT shapes.id, film, level, shapes.attributes, films.attributes AS of_film, header
    FROM shapes JOIN films ON films.id = film WHERE shapes.id {IN_LIST}"""


class Updater:
    """Merges an import's values into the collection's films and shapes, and counts that in the report."""

    def __init__(self, store: Store, db: sqlite3.Connection, report: ImportReport, replace: bool) -> None:
        self._store, self._db, self._report, self._replace = store, db, report, replace

    def shapes(self, given: Mapping[str, Mapping[str, Value]]) -> None:
        """Give shapes their attributes and perhaps a `level`, by shape id."""
        ids = [shape_id for shape_id in given if given[shape_id]]
        grades = graded_attributes(self._store, ids, by_rater=True)
        relevelled = set()
        for row in self._store.select(_SHAPES, listed(ids)):
            own, graded = attributes_of(row["attributes"], row["id"]), grades.get(row["id"], {})
            # An export carries grades and a header's values as attributes, which must not outlive them.
            carried = attributes_of(row["header"], row["film"]) | graded
            values = {n: v for n, v in _renamed(given[row["id"]], {"level"}).items() if carried.get(n) != v}
            held = attributes_of(row["of_film"], row["film"]) | own | {"level": row["level"]}
            if changes := self._changes(row["id"], values, held):
                if level := changes.pop("level", None):
                    relevelled.add(row["film"])
                attributes = attributes_text(own | changes)
                update(self._db, "shapes", row["id"], level=level or row["level"], attributes=attributes)
                self._report.updated_shapes += 1
        renew_landmarks(self._store, list(relevelled))

    def given_landmarks(self, shapes: Iterable[FoundShape]) -> None:
        """Give shapes the landmarks of their files, if they have none yet. What a user placed or edited stays."""
        found = {str(shape.id): shape for shape in shapes if shape.given is not None}
        select = f"SELECT id, film, outline FROM shapes WHERE id {IN_LIST} AND (given IS NULL OR ?)"
        rows = self._store.select(select, (*listed(found), self._replace)) if found else []
        for shape_id, _, outline in rows:
            shape = found[shape_id]
            assert shape.given is not None
            is_edited = outline != pack(shape.outline)
            given = still_given(shape.given, shape.outline, unpack(outline)) if is_edited else shape.given
            change = "UPDATE shapes SET given = ?1 WHERE id = ?2 AND given IS NOT ?1"
            self._report.given_landmarks += self._db.execute(change, (pack(given), shape_id)).rowcount
        renew_landmarks(self._store, list({row["film"] for row in rows}))

    def film(self, film_id: str, given: Mapping[str, Value]) -> None:
        """Give a film attributes, and perhaps a `subject`, a `facing` and a `level` for its shapes that have none."""
        row, values = film_row(self._store, film_id), _renamed(given, {"subject", "facing", "level"})
        if level := values.pop("level", None):
            bare = self._store.select("SELECT id FROM shapes WHERE film = ? AND level IS NULL", (film_id,))
            self.shapes({each[0]: {"level": level} for each in bare})
        own = attributes_of(row["attributes"], film_id)
        held = own | {"facing": row["facing"], "subject": row["subject"]}
        if row["patient"] and is_generated_subject(str(values.get("subject"))):
            del values["subject"]  # An earlier export's code, which must not part a patient's films again.
        if values.get("subject") != row["subject"] and (
            row["subject"] in (film_id, copied_film(row["name"])) or is_generated_subject(row["subject"])
        ):
            held["subject"] = None
        # A shape's own value would hide its film's, so it counts as the film's.
        shapes = own_attributes(self._store, film_id) if values.keys() - {"subject", "facing"} else {}
        for attributes in shapes.values():
            held |= {name: value for name, value in attributes.items() if values.get(name, value) != value}
        if not (changes := self._changes(film_id, values, held)):
            return
        for shape_id, attributes in shapes.items():
            if attributes != (kept := {n: v for n, v in attributes.items() if changes.get(n, v) == v}):
                update(self._db, "shapes", shape_id, attributes=attributes_text(kept))
        facing, subject = changes.pop("facing", None), changes.pop("subject", row["subject"])
        update(self._db, "films", film_id, subject=subject, attributes=attributes_text(own | changes))
        if facing:
            reorient(self._store, self._db, film_id, facing=facing)
            if row["facing"]:
                self._report.notes.append(Note("remark", film_id, f"it now faces {facing}"))
        self._report.updated_films += 1

    def levels(self, film_id: str, given: Mapping[str, Mapping[str, Value]]) -> None:
        """Keep the rows that were joined by level, for whichever body comes to have that level."""
        rows: dict[str, Any] = attributes_of(film_row(self._store, film_id)["by_level"], film_id)
        for level, values in given.items():
            held, new = rows.get(level, {}), _renamed(values, ())
            rows[level] = held | new if self._replace else new | held
        update(self._db, "films", film_id, by_level=json.dumps(rows, sort_keys=True))

    def _changes(self, key: str, given: Mapping[str, Value], held: Mapping[str, Any]) -> dict[str, Value]:
        """Choose the given values that are to be written, and report those that differ from one that stays."""
        changes = {}
        for name, value in given.items():
            if (old := held.get(name)) is None or (old != value and self._replace):
                changes[name] = value
            elif old != value:
                cause = (
                    f"its {name} stays {old!r}, though the import has {value!r}; replace would overwrite it"
                )
                # A level or facing that differs has most likely been corrected here since.
                self._report.notes.append(
                    Note("remark" if name in ("level", "facing") else "refused", key, cause)
                )
        return changes


def _renamed(given: Mapping[str, Value], fields: Collection[str]) -> dict[str, Value]:
    return {name if name in fields else own_name(name): value for name, value in given.items()}
