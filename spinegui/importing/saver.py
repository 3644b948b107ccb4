"""Writing a prepared import into the store, inside its one transaction."""

import sqlite3
from collections.abc import Mapping, Sequence
from itertools import accumulate, islice
from typing import Any

from spinegui.editing.kept_work import keeping_work
from spinegui.editing.orientation import FACING_DOUBTS
from spinegui.errors import CollectionError
from spinegui.formats.found import FoundShape
from spinegui.identity.namesakes import origin_of
from spinegui.identity.patients import Headers, save_headers, unite_subjects, unread_headers
from spinegui.importing.facing_checks import FacingCheck
from spinegui.importing.plan import ImportReport, Plan, PlannedFilm
from spinegui.importing.shape_changes import NewShape, Prepared, is_guess
from spinegui.importing.updater import Updater
from spinegui.progress import watched
from spinegui.records import CLARITIES, CORNER_COLUMNS, Note, Progress, Value
from spinegui.records.doubts import reason_code
from spinegui.store.attribute_names import own_name
from spinegui.store.corners import UNCLEAR, corner_bits
from spinegui.store.embedded_pictures import without_tags
from spinegui.store.rows import (
    SCALE_COLUMNS,
    attributes_text,
    corrected_bits,
    doubt_columns,
    film_of,
    film_row,
    image_columns,
    pack,
    scale_columns,
)
from spinegui.store.source_files import file_digests, is_known, note_sources
from spinegui.store.store import IN_LIST, Store, listed, put, update
from spinegui.store.upright import renew_landmarks

_INSERT = """INSERT INTO shapes (id, film, level, source, excluded, attributes, imported, corrected, landmarks,
    outline, review, reason, doubt, body_fingerprint, corners, set_aside, given)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""

_ROWS_AT_ONCE = 2000


def save_import(
    store: Store,
    plan: Plan,
    prepared: Sequence[Prepared],
    checks: Sequence[FacingCheck],
    replace: bool,
    progress: Progress,
) -> ImportReport:
    """Save all of an import, or on an error or Cancel none of it."""
    report = ImportReport(joins=list(plan.joins), notes=list(plan.notes))
    digests = [file_digests(path) for path in watched(plan.files, "Noting the sources", progress)]
    of_patients = [film.id for film in plan.films if film.found.info and film.found.info.patient]
    unread = unread_headers(store, progress) if of_patients else {}
    with store.writing() as db:
        new_films = listed(film.id for film in plan.films if not film.stored)
        if store.select(f"SELECT 1 FROM films WHERE id {IN_LIST} LIMIT 1", new_films):
            raise CollectionError("Another import has just added films of the same names. Import again.")
        unchanged = db.total_changes
        saver = _Saver(store, db, report, replace, Headers(store, plan.spellings))
        with keeping_work(store, db, _held_films(store, plan)) as set_aside:
            saver.save_shapes(prepared, progress)
            saver.save_metadata(plan, progress)
        report.notes += set_aside
        saver.doubt_facings(checks)
        # A file that gave nothing new may be an export of ours, which must stay replaceable.
        is_changed = db.total_changes != unchanged
        note_sources(
            db, (each for own in digests if is_changed or _has_new_content(store, own) for each in own)
        )
        if plan.spellings:
            plan.spellings.save(store, db)
        save_headers(store, db, unread)
        unite_subjects(store, db, [*of_patients, *plan.stored_films])
    return report


def _held_films(store: Store, plan: Plan) -> list[str]:
    """List the collection's films that the import may change."""
    of_shapes = store.select(
        f"SELECT DISTINCT film FROM shapes WHERE id {IN_LIST}", listed(plan.stored_shapes)
    )
    return [
        *(film.id for film in plan.films if film.stored),
        *plan.stored_films,
        *(row[0] for row in of_shapes),
    ]


def _has_new_content(store: Store, digests: Sequence[str]) -> bool:
    """Tell whether a file that was imported before has been changed since."""
    path, *content = digests[:2]
    return is_known(store, [path]) and not is_known(store, content)


class _Saver:
    """Writes an import's new films and shapes, and hands what the collection has already to an `Updater`."""

    def __init__(
        self, store: Store, db: sqlite3.Connection, report: ImportReport, replace: bool, headers: Headers
    ) -> None:
        self._headers = headers
        self._store, self._db, self._report, self._replace = store, db, report, replace
        self._updater = Updater(store, db, report, replace)
        self._texts: dict[tuple[tuple[str, Value], ...], str] = {}

    def save_shapes(self, prepared: Sequence[Prepared], progress: Progress) -> None:
        sizes = [len(piece.new) + len(piece.known) for piece in prepared]
        total = sum(sizes)
        for piece, done in zip(prepared, accumulate(sizes, initial=0), strict=False):
            progress("Saving", done, total)
            self._save_piece(piece)

    def save_metadata(self, plan: Plan, progress: Progress) -> None:
        rows = iter(plan.stored_shapes.items())
        for done in range(0, len(plan.stored_shapes), _ROWS_AT_ONCE):
            progress("Saving metadata", done, len(plan.stored_shapes))
            self._updater.shapes(dict(islice(rows, _ROWS_AT_ONCE)))
        for film_id in watched(plan.stored_films, "Saving metadata", progress):
            self._updater.film(film_id, plan.stored_films[film_id])
        for film_id in watched(plan.by_level, "Saving metadata", progress):
            if self._store.has("films", film_id):
                self._updater.levels(film_id, plan.by_level[film_id])

    def doubt_facings(self, checks: Sequence[FacingCheck]) -> None:
        """Make the shapes doubtful whose picture faces another way than their film now does."""
        for check in checks:
            facing = film_row(self._store, check.film.id)["facing"]
            if facing != check.answer:
                cause = FACING_DOUBTS[facing]
                for shape_id in check.outlines:
                    update(self._db, "shapes", shape_id, **doubt_columns(cause))
                    self._report.notes.append(Note("doubtful", shape_id, cause))
                self._report.doubtful += len(check.outlines)

    def _save_piece(self, prepared: Prepared) -> None:
        report = self._report
        gaining = {shape.film for shape in prepared.new}
        for film in prepared.films:
            if film.stored:
                self._update_film(film)
            elif film in gaining or (film.picture and (not film.shapes or film in prepared.bare)):
                self._add_film(film)
            else:
                continue
            report.film_ids.append(film.id)
        replacing = [shape for shape in prepared.new if shape.replaces]
        self._db.executemany("DELETE FROM shapes WHERE id = ?", [(shape.found.id,) for shape in replacing])
        self._db.executemany(_INSERT, map(self._row, prepared.new))
        placed = {shape.film for shape in prepared.new if shape.found.corrected}
        renew_landmarks(self._store, [film.id for film in gaining if film.stored or film in placed])
        self._updater.given_landmarks(prepared.known)
        self._updater.shapes(
            {
                str(shape.id): _stated(shape)
                for shape in (*prepared.known, *(each.found for each in replacing))
            }
        )
        report.shapes += len(prepared.new) - len(replacing)
        report.replaced += len(replacing)
        report.unchanged += len(prepared.known)
        report.traced += sum(shape.source != shape.found.source == "corners only" for shape in prepared.new)
        report.corners_only += sum(shape.source == "corners only" for shape in prepared.new)
        doubtful = [shape for shape in prepared.new if shape.doubt]
        report.doubtful += len(doubtful)
        report.notes += prepared.notes + [
            Note("doubtful", str(each.found.id), str(each.doubt)) for each in doubtful
        ]

    def _add_film(self, film: PlannedFilm) -> None:
        row = {
            "id": film.id,
            "name": film.found.name,
            "subject": film.subject,
            "facing": film.facing,
            "image_name": film.found.image_name,
            "embedded": False,
            "turns": film.turns,
            "origin": origin_of(film.found),
            "flipped": False,
            "attributes": self._text(film.attributes),
        }
        put(self._db, "films", [row | self._save_picture(film)])
        self._report.films += 1

    def _update_film(self, film: PlannedFilm) -> None:
        """Give a film of the collection the image that it lacks or that has moved, and the import's attributes."""
        stored, found = film.stored, film.found
        assert stored is not None
        changed = found.info is not None and stored["fingerprint"] not in (None, found.info.fingerprint)
        moved = found.image and str(found.image) != stored["image"] and not stored["embedded"]
        if moved and found.name not in (stored["name"], stored["id"]):  # A copy, unless it has been renamed.
            image = film_of(stored, self._store.path.parent).image
            moved = not (image and image.is_file())
        if changed and not self._replace:
            cause = "its image has changed since it was imported; replace would accept the new one"
            self._report.notes.append(Note("remark", film.id, cause))
        elif changed or moved or (film.picture and not stored["fingerprint"]):
            columns = self._save_picture(film)
            if stored["fingerprint"] or stored["unit"] != "px":  # Its scale is settled.
                columns = {name: columns[name] for name in columns if name not in SCALE_COLUMNS}
            update(self._db, "films", film.id, **columns)
            if not stored["fingerprint"]:
                renew_landmarks(self._store, [film.id])
        given = {**film.attributes, "subject": film.subject}
        if film.stated_facing:
            given["facing"] = film.stated_facing
        self._updater.film(film.id, given)

    def _save_picture(self, film: PlannedFilm) -> dict[str, Any]:
        """Store a film's picture if it is embedded, and give the film's columns for its image and its scale."""
        found, geometry = film.found, film.film
        columns = scale_columns(geometry.spacing, geometry.unit)
        if found.info:
            columns |= self._headers.columns(found.info) | {"embedded": False}
        elif found.size:
            columns |= {"width": found.size[0], "height": found.size[1]}
        if found.image:
            columns |= image_columns(self._store, found.image)
        elif found.embedded:
            put(self._db, "pictures", [{"film": film.id, "data": without_tags(found.embedded)}])
            columns["embedded"] = True
        return columns

    def _row(self, shape: NewShape) -> tuple[Any, ...]:
        found, old = shape.found, shape.replaces
        level, excluded, attributes = found.level, found.excluded, self._text(_attributes(found))
        review = "doubtful" if shape.doubt else found.review or "checked"
        if old:
            level = (found.level if is_guess(old) else None) or old["level"]
            excluded, attributes = old["excluded"], old["attributes"]
        corrected = corrected_bits(found.corrected) if found.corrected else 0
        return (
            *(found.id, shape.film.id, level, shape.source, excluded, attributes, shape.imported, corrected),
            *(
                shape.landmarks,
                pack(shape.outline),
                review,
                reason_code(shape.doubt),
                1.0 if shape.doubt else None,
                shape.body_fingerprint,
                _unclear_bits(shape),
                old and old["set_aside"],
                None if found.given is None else pack(found.given),
            ),
        )

    def _text(self, attributes: Mapping[str, Value]) -> str:
        """Write attributes as they are stored. Many shapes have the same, so the texts are kept."""
        key = tuple(attributes.items())
        if (text := self._texts.get(key)) is None:
            if len(self._texts) > 10_000:
                self._texts.clear()
            text = self._texts[key] = attributes_text({own_name(name): value for name, value in key})
        return text


def _stated(shape: FoundShape) -> Mapping[str, Value]:
    """Give a shape's attributes and level, as `Updater.shapes` takes them."""
    attributes = {own_name(name): value for name, value in _attributes(shape).items()}
    return attributes | {"level": shape.level} if shape.level else attributes


def _attributes(shape: FoundShape) -> Mapping[str, Value]:
    """Give a shape's attributes, without the columns in which our own exports say whether its corners are clear."""
    if shape.review is None:
        return shape.attributes
    return {n: v for n, v in shape.attributes.items() if not (n in CORNER_COLUMNS and v in CLARITIES)}


def _unclear_bits(shape: NewShape) -> int:
    if shape.found.review is None:
        return 0
    stated = shape.found.attributes
    unclear = [corner for name, corner in CORNER_COLUMNS.items() if stated.get(name) == "unclear"]
    return corner_bits(shape.film.film, unclear, UNCLEAR) if unclear else 0
