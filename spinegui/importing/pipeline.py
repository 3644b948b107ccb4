"""The order of every import: read, plan, save, outline, index.

`plan_import` does the first two and changes nothing, so its plan can be shown first. `run_import` does the rest.
"""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from spinegui.errors import FacingError, InputError
from spinegui.formats.discovery.file_list import expand
from spinegui.formats.found import Found, Metadata
from spinegui.formats.layouts.metadata import read_metadata
from spinegui.formats.sources import read_sources
from spinegui.importing.facing import FacingChoice, fill_facing
from spinegui.importing.facing_checks import check_facings
from spinegui.importing.metadata_joins import join_metadata, respell
from spinegui.importing.naming import drop_repeats, plan_films, without_undecoded_names
from spinegui.importing.plan import ImportOptions, ImportReport, Plan, TableJoin, in_pieces
from spinegui.importing.preparation import prepare_shapes
from spinegui.importing.saver import save_import
from spinegui.importing.shape_changes import NO_FACING, Prepared, sort_out
from spinegui.records import Note, Progress, counted
from spinegui.store.attribute_names import Spellings
from spinegui.store.store import Store
from spinegui.table.indexed_contents import IndexedContents
from spinegui.workers import in_parallel

if TYPE_CHECKING:
    from spinegui.detecting.outlining import Outlining
    from spinegui.outlining.model import Model

_MANY_SHAPES = 50_000


def plan_import(
    store: Store,
    sources: Found | Sequence[Path],
    facing: FacingChoice,
    metadata: Sequence[Path],
    encoding: str | None,
    all_images: bool,
    progress: Progress,
) -> Plan:
    """Read the sources, and work out what importing them would do."""
    with store.watched(progress):
        store.refuse_if_demo()
    tables = [read_metadata(path, progress, encoding) for path in expand(metadata)]
    found = sources if isinstance(sources, Found) else read_sources(sources, progress, encoding, all_images)
    with store.watched(progress):
        plan = _plan(store, without_undecoded_names(found), tables, progress)
    fill_facing(plan, facing, progress)
    return plan


def run_import(
    collection: IndexedContents,
    store: Store,
    plan: Plan,
    options: ImportOptions,
    progress: Progress,
    saved: Callable[[ImportReport], object] | None = None,
) -> ImportReport:
    """Save a plan in full or not at all, outline its bare films if asked to, and build the index.

    The plan has no films once it is saved. `saved` is given the report then, for a caller that must show it even if the
    rest is stopped.
    """
    networks = cache(lambda: _outlining(collection).model(options.model))
    if options.outline or options.trace:
        networks()  # A model that cannot be used stops the import before anything is saved.
    with store.watched(progress):
        report = _save(collection, store, plan, options, networks, progress)
    _release(plan, report)
    if saved:
        saved(report)
    if options.outline:
        outlining = _outlining(collection)
        waiting = outlining.waiting([*report.film_ids, *plan.stored_films])
        report.outlining = outlining.run(waiting, networks(), progress)
        report.notes += report.outlining.notes
        if report.outlining.films:
            _join_the_rest(store, report, options.replace, progress)
    if options.index:
        collection.prepare_index(progress)
    return report


def _release(plan: Plan, report: ImportReport) -> None:
    """Free what has been read and saved, since the index of a large import needs as much memory again."""
    plan.films, plan.stored_shapes = [], {}
    if report.shapes > _MANY_SHAPES:
        gc.collect()  # The readers' caches refer back to all that they have read.


def _join_the_rest(store: Store, report: ImportReport, replace: bool, progress: Progress) -> None:
    """Join the rows that matched nothing once more, now that the bare films have shapes."""
    for number, join in enumerate(report.joins):
        if not join.unmatched:
            continue
        plan = Plan([], [])
        try:
            join_metadata(store, plan, [join.rest], progress)
        except InputError as error:
            report.notes.append(Note("refused", join.name, str(error)))
            continue
        report.notes += save_import(store, plan, [], [], replace, progress).notes
        report.joins[number] = TableJoin(plan.joins[0].rest, join.rows)


def _outlining(collection: IndexedContents) -> Outlining:
    from spinegui.detecting.outlining import Outlining  # Slow to load, and outlines without images need none.

    return Outlining(collection)


def _plan(store: Store, found: Found, tables: Sequence[Metadata], progress: Progress) -> Plan:
    spellings = Spellings(store)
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


def _save(
    collection: IndexedContents,
    store: Store,
    plan: Plan,
    options: ImportOptions,
    networks: Callable[[], Model],
    progress: Progress,
) -> ImportReport:
    prepared, checks = _prepare(store, plan, options, networks, progress), []
    if not options.trust_facing:
        checks = check_facings(store, collection.images, plan, prepared, options.replace, networks, progress)
    return save_import(store, plan, prepared, checks, options.replace, progress)


def _prepare(
    store: Store, plan: Plan, options: ImportOptions, networks: Callable[[], Model], progress: Progress
) -> list[Prepared]:
    """Do the slow work on the outlines, before the store is locked."""
    total = sum(len(film.shapes) for film in plan.films)
    pieces = in_pieces(plan.films, 1) if options.trace else in_pieces(plan.films)
    prepared, done = [], 0
    progress(stage := "Tracing outlines" if options.trace else "Finding landmarks", done, total)
    sorted_out = (sort_out(store, films, options) for films in pieces)
    for piece in in_parallel(
        partial(prepare_shapes, tracer=networks() if options.trace else None), sorted_out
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
    return prepared
