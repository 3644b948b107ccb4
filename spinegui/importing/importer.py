"""The two steps of an import."""

import os
from collections.abc import Sequence
from functools import partial
from itertools import islice

from spinegui.errors import CollectionError, FacingError
from spinegui.formats.found import Found, Metadata
from spinegui.identity.patients import Headers, save_headers, unite_subjects, unread_headers
from spinegui.importing.facing import in_pieces
from spinegui.importing.identity import plan_films
from spinegui.importing.metadata_joins import join_metadata
from spinegui.importing.plan import ImportReport, Plan
from spinegui.importing.preparation import finish
from spinegui.importing.saver import Saver
from spinegui.importing.shape_changes import (
    NO_FACING,
    Options,
    drop_repeats,
    sort_out,
    storable,
)
from spinegui.importing.spelling import respell
from spinegui.importing.updater import Updater
from spinegui.progress import watched
from spinegui.records import Progress, counted
from spinegui.store.attribute_names import Spellings
from spinegui.store.source_files import is_known, marks_of, note_sources
from spinegui.store.store import IN_LIST, Store, listed
from spinegui.workers import in_parallel

_ROWS_AT_ONCE = 2000


def make_plan(store: Store, found: Found, tables: Sequence[Metadata], progress: Progress) -> Plan:
    """Changes nothing in the store."""
    store.refuse_if_demo()
    found, spellings = storable(found), Spellings(store)
    tables = respell(spellings, found.shapes, [*found.metadata, *tables], progress)
    joined = {os.path.normpath(table.origin.absolute()) for table in tables}
    # What a table's note says of it as a source no longer holds once it is joined.
    joined_spares = joined.intersection(map(str, found.spare_tables))
    notes = [
        note
        for note in found.notes
        if note.subject not in (joined if note.kind == "passed over" else joined_spares)
    ]
    files = [*found.files, *(table.origin for table in tables)]
    films, remarks = plan_films(store, found, progress)
    notes += [*(note for table in tables for note in table.notes), *remarks]
    plan = Plan(films, notes, files, spellings=spellings)
    plan.spare_tables = [path for path in found.spare_tables if str(path) not in joined]
    guesses = {table.origin: table.guessed_encoding for table in tables if table.guessed_encoding}
    plan.guessed_encodings = found.guessed_encodings | guesses
    plan.notes += drop_repeats(plan.films, progress)
    join_metadata(store, plan, tables, progress)
    return plan


def run_import(store: Store, plan: Plan, options: Options, progress: Progress) -> ImportReport:
    """All of it, or on an error or Cancel none of it."""
    total = sum(len(film.shapes) for film in plan.films)
    pieces = in_pieces(plan.films, 1) if options.trace else in_pieces(plan.films)
    prepared, done = [], 0
    progress(stage := "Tracing outlines" if options.trace else "Finding landmarks", done, total)
    for piece in in_parallel(
        partial(finish, options=options), (sort_out(store, films, options) for films in pieces)
    ):
        done += len(piece.new) + len(piece.known)
        progress(stage, done, total)
        prepared.append(piece)
    unfaced = [note.subject for piece in prepared for note in piece.notes if note.cause == NO_FACING]
    if unfaced and not any(piece.new or piece.known for piece in prepared):
        raise FacingError(
            f"Nothing says on which side the patient's front lies on {counted(len(unfaced), 'film')} "
            f"({', '.join(unfaced[:3])}{', …' if len(unfaced) > 3 else ''}), and a wrong facing spoils every "
            "result. Give --facing left, right or auto, or a --metadata table with a facing column."
        )
    report = ImportReport(joins=plan.joins, notes=list(plan.notes))
    marks = [marks_of(path) for path in watched(plan.files, "Noting the sources", progress)]
    pictured = [film.id for film in plan.films if film.found.info and film.found.info.patient]
    unread = unread_headers(store, progress) if pictured else {}
    with store.writing() as db:
        new_films = listed(film.id for film in plan.films if not film.stored)
        if store.select(f"SELECT 1 FROM films WHERE id {IN_LIST} LIMIT 1", new_films):
            raise CollectionError("Another import has just added films of the same names. Import again.")
        unchanged = db.total_changes
        saver, done = Saver(store, db, report, options.replace, Headers(store, plan.spellings)), 0
        for piece in prepared:
            progress("Saving", done, total)
            saver.save(piece)
            done += len(piece.new) + len(piece.known)
        updater, rows = Updater(store, db, report, options.replace), iter(plan.stored_shapes.items())
        for done in range(0, len(plan.stored_shapes), _ROWS_AT_ONCE):
            progress("Saving metadata", done, len(plan.stored_shapes))
            updater.shapes(dict(islice(rows, _ROWS_AT_ONCE)))
        for film_id in watched(plan.stored_films, "Saving metadata", progress):
            updater.film(film_id, plan.stored_films[film_id])
        # A file that gave nothing new may be an export of ours, which must stay replaceable.
        is_changed = db.total_changes != unchanged
        note_sources(
            db, (mark for own in marks if is_changed or _has_new_content(store, own) for mark in own)
        )
        if plan.spellings:
            plan.spellings.save(store, db)
        save_headers(store, db, unread)
        unite_subjects(store, db, [*pictured, *plan.stored_films])
    return report


def _has_new_content(store: Store, marks: Sequence[str]) -> bool:
    path, *content = marks[:2]
    return is_known(store, [path]) and not is_known(store, content)
