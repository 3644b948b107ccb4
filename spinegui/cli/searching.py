"""The commands `search` and `batch`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spinegui.cli import options
from spinegui.cli.terminal import list_refused, say, show_matches
from spinegui.errors import QueryError
from spinegui.records import Query

if TYPE_CHECKING:
    from spinegui.collection import Collection
    from spinegui.collection.saved_queries import SavedQuery


@dataclass(frozen=True)
class _Output:
    """The options of `options.result_output`."""

    output: Path | None
    coded: bool
    only_marked: bool
    width_mm: float
    dpi: int
    show: str | None

    @classmethod
    def take(cls, given: dict[str, Any]) -> _Output:
        return cls(**{field.name: given.pop(field.name) for field in fields(cls)})


@click.command(short_help="Find the shapes most like a part of one shape.")
@options.collection
@click.argument("shape_id")
@options.searching
@options.result_output
@click.option("--save", metavar="NAME", help="Keep the query in the collection, to run again with batch.")
def search(path: Path, shape_id: str, save: str | None, **given: Any) -> None:
    """Find the shapes whose same part is most like that of SHAPE_ID."""
    options.require_spans(given["spans"])
    output = _Output.take(given)
    _search(path, Query.of(shape_id, **options.typed_settings(given)), output, save=save)


def _search(
    path: Path,
    query: Query,
    output: _Output,
    marks: Mapping[str, bool] | None = None,
    remarks: Sequence[str] = (),
    save: str | None = None,
) -> None:
    with options.opened(path) as (study, progress):
        from spinegui.formats.table_writer import ENDINGS
        from spinegui.reports.drawing import FIGURE_ENDINGS
        from spinegui.reports.privacy import Disclosure
        from spinegui.reports.provenance import simulated_label
        from spinegui.reports.results import ExportOptions, export_result, result_table
        from spinegui.reports.targets import check_target

        if target := output.output:
            check_target(study, target, ENDINGS + FIGURE_ENDINGS)
        if save is not None:
            _check_name(study, save.strip(), query)
        result = study.run(query, progress)
        progress("Searching", 1, 1)  # Compiling a kernel can swallow a Ctrl-C.
        result = replace(result, remarks=(*remarks, *result.remarks))
        chosen = ExportOptions(marks or {}, output.only_marked, output.coded)
        if target is None:
            table, written = result_table(study, result, chosen, progress), []
        elif target.suffix.lower() in ENDINGS:
            written = export_result(study, result, target, chosen, progress)
        else:
            from spinegui.reports.figure import export_figure

            export_figure(
                study, result, target, output.width_mm, output.dpi, chosen, output.show, None, progress
            )
            written = [target]
        if save is not None:
            study.queries.save(save, query)
        shown, label = Disclosure(study, output.coded), simulated_label(result.scorer.catalogue)
        asides = [
            f"{len(result):,} of {result.searched:,} shapes in {shown.collection_name}"
            f"{f' ({label} data)' if label else ''}; mode {result.mode}, method {query.method}.",
            *shown.remarks(result.remarks),
        ]
    if target is None:
        show_matches(*table)
    _conclude(asides, written)


def _check_name(study: Collection, name: str, query: Query) -> None:
    """The window's Undo does not reach here, so the marks of a long sitting would be gone for good."""
    marks = study.queries.get(name).marks if name in study.queries.names() else {}
    if set(marks) - {*query.relevant, *query.irrelevant}:
        raise QueryError(f"The saved query {name!r} has marks, which would be lost. Choose another name.")


def _conclude(asides: Sequence[str], written: Sequence[Path]) -> None:
    for text in asides:
        say(text, aside=True)
    if written:
        say(f"Wrote {' and '.join(map(str, written))}.", aside=True)


@click.command(short_help="Run a table of queries, or a saved query.")
@options.collection
@click.argument("queries")
@options.searching
@options.result_output
def batch(path: Path, queries: str, **given: Any) -> None:
    """Run QUERIES: a table with one query a row, or the name of a saved query.

    The table has the columns shape_id and part or span. It may have a column for any other setting, such as
    top or where; the options apply where a cell is empty. With a saved query they replace its settings.
    """
    output, table = _Output.take(given), Path(queries)
    settings = options.typed_settings(given)
    if saved := _saved_query(path, queries):
        typed = Query.of(saved.query.shape_id, **{"spans": saved.query.spans, **settings})
        query = replace(saved.query, **{name: getattr(typed, name) for name in settings})
        _search(path, query, output, saved.marks, saved.remarks)
        return
    if output.only_marked:
        raise click.UsageError("--only-marked goes with a saved query, not with a table of queries.")
    with options.opened(path) as (study, progress):
        from spinegui.reports.batch import export_batch, read_queries, run_batch
        from spinegui.reports.targets import check_batch_target

        if target := output.output:
            check_batch_target(study, target, table)
        entries = read_queries(table, settings)
        done = run_batch(study, entries, progress, output.coded)
        written = export_batch(study, done, target, progress) if target and done.ran else []
    if target is None and done.ran:
        show_matches(done.columns, done.rows)
    _conclude(
        [f"Ran {done.ran:,} of {len(entries):,} queries: {len(done.rows):,} rows.", *done.remarks], written
    )
    list_refused(done.refused)


def _saved_query(path: Path, name: str) -> SavedQuery | None:
    """None if the name is that of a file and of no saved query."""
    with options.opened(path) as (study, _):
        names = study.queries.names()
        if name in names:
            return study.queries.get(name)
    if not Path(name).is_file():
        raise QueryError(
            f"{name!r} is neither a file nor a saved query. The saved ones are: {', '.join(names) or 'none'}."
        )
    return None


COMMANDS = (search, batch)
