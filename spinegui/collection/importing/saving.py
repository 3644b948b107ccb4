"""Writing a prepared import into the store, inside its one transaction."""

import json
import sqlite3
from collections.abc import Mapping
from typing import Any

from spinegui.collection.edits import reorient
from spinegui.collection.images import picture_columns
from spinegui.collection.importing.plan import ImportReport, PlannedFilm
from spinegui.collection.importing.preparing import NewShape, Prepared
from spinegui.collection.names import own_name
from spinegui.collection.rows import attributes_text, film_row, image_columns, pack
from spinegui.collection.store import IN_LIST, Store, listed, put, update
from spinegui.collection.upright import renew_landmarks
from spinegui.records import Note, Value

_INSERT = (
    "INTO shapes (id, film, level, source, excluded, attributes, imported, corrected, landmarks, outline)"
)


class Saver:
    def __init__(self, store: Store, db: sqlite3.Connection, report: ImportReport, replace: bool) -> None:
        self._store, self._db, self._report, self._replace = store, db, report, replace
        self._texts: dict[tuple[tuple[str, Value], ...], str] = {}

    def save(self, prepared: Prepared) -> None:
        report = self._report
        gaining = {shape.film for shape in prepared.new}
        for film in prepared.films:
            if film.stored:
                self._update_film(film)
            elif film in gaining or (film.picture and not film.shapes):
                self._add_film(film)
            else:
                continue
            report.film_ids.append(film.id)
        replacing = [shape for shape in prepared.new if shape.replaces]
        self._db.executemany("DELETE FROM shapes WHERE id = ?", [(shape.found.id,) for shape in replacing])
        self._db.executemany(
            f"INSERT {_INSERT} VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?, ?)", map(self._row, prepared.new)
        )
        renew_landmarks(self._store, [film.id for film in gaining if film.stored])
        self.update_shapes(
            {str(shape.id): shape.attributes for shape in prepared.known}
            | {str(shape.found.id): shape.found.attributes for shape in replacing}
        )
        report.shapes += len(prepared.new) - len(replacing)
        report.replaced += len(replacing)
        report.unchanged += len(prepared.known)
        report.traced += sum(shape.source != shape.found.source == "corners only" for shape in prepared.new)
        report.corners_only += sum(shape.source == "corners only" for shape in prepared.new)
        report.notes += prepared.notes

    def update_shapes(self, given: Mapping[str, Mapping[str, Value]]) -> None:
        """Attributes, and perhaps `level`, for shapes that are stored."""
        statement = f"SELECT id, level, attributes FROM shapes WHERE id {IN_LIST}"
        for row in self._store.select(statement, listed(key for key in given if given[key])):
            self._merge("shapes", row, given[row["id"]], {"level": row["level"]})

    def update_film(self, film_id: str, given: Mapping[str, Value]) -> None:
        """Attributes, and perhaps `subject` and `facing`, for a film that is stored."""
        row = film_row(self._store, film_id)
        unnamed = row["subject"] == film_id or row["subject"].startswith("P-")
        own = {"subject": None if unnamed else row["subject"], "facing": row["facing"]}
        changes = self._merge(
            "films", row, {n: v for n, v in given.items() if row["subject"] != v or n != "subject"}, own
        )
        if "facing" in changes:
            reorient(self._store, self._db, film_id, facing=changes["facing"])

    def _merge(
        self, table: str, row: sqlite3.Row, given: Mapping[str, Value], own: Mapping[str, Value | None]
    ) -> dict[str, Value]:
        """What is missing is filled in. What differs stays as it is, unless the import replaces."""
        attributes = json.loads(row["attributes"])
        changes: dict[str, Value] = {}
        for typed, value in given.items():
            name = typed if typed in own else own_name(typed)
            old = own[name] if name in own else attributes.get(name)
            if old is None or (old != value and self._replace):
                changes[name] = value
            elif old != value:
                cause = (
                    f"its {name} stays {old!r}, though the import has {value!r}; replace would overwrite it"
                )
                # A level or facing that differs has most likely been corrected here since.
                self._report.notes.append(Note("remark" if name in own else "refused", row["id"], cause))
        if changes:
            attributes |= {name: value for name, value in changes.items() if name not in own}
            columns = {name: value for name, value in changes.items() if name in own}
            update(self._db, table, row["id"], attributes=attributes_text(attributes), **columns)
            self._report.updated += 1
        return changes

    def _add_film(self, film: PlannedFilm) -> None:
        row = {
            "id": film.id,
            "name": film.found.name,
            "subject": film.subject,
            "facing": film.facing,
            "image_name": film.found.image_name,
            "embedded": False,
            "turns": film.turns,
            "flipped": False,
            "attributes": self._text(film.attributes),
        }
        put(self._db, "films", [row | self._picture(film)])
        self._report.films += 1

    def _update_film(self, film: PlannedFilm) -> None:
        assert film.stored is not None
        moved = (
            film.found.image and str(film.found.image) != film.stored["image"] and not film.stored["embedded"]
        )
        if moved or (film.picture and not film.stored["fingerprint"]):
            update(self._db, "films", film.id, **self._picture(film))
        given = {**film.attributes, "subject": film.subject}
        self.update_film(film.id, given | ({"facing": film.facing} if film.facing else {}))

    def _picture(self, film: PlannedFilm) -> dict[str, Any]:
        found, geometry = film.found, film.film
        width, height = geometry.spacing
        columns: dict[str, Any] = {"pixel_width": width, "pixel_height": height, "unit": geometry.unit}
        if found.info:
            columns |= picture_columns(found.info)
        if found.image:
            columns |= image_columns(self._store, found.image)
        elif found.embedded:
            put(self._db, "pictures", [{"film": film.id, "data": found.embedded}])
            columns["embedded"] = True
        return columns

    def _row(self, shape: NewShape) -> tuple[Any, ...]:
        found, old = shape.found, shape.replaces
        level, excluded, attributes = found.level, None, self._text(found.attributes)
        if old:
            level = (level or old["level"]) if self._replace else old["level"]
            excluded, attributes = old["excluded"], old["attributes"]
        outline = pack(shape.outline)
        return (
            found.id,
            shape.film.id,
            level,
            shape.source,
            excluded,
            attributes,
            shape.imported,
            shape.landmarks,
            outline,
        )

    def _text(self, attributes: Mapping[str, Value]) -> str:
        key = tuple(attributes.items())
        if (text := self._texts.get(key)) is None:
            if len(self._texts) > 10_000:
                self._texts.clear()
            text = self._texts[key] = attributes_text({own_name(name): value for name, value in key})
        return text
