"""The commands `search` and `batch`, and where their matches go."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spinegui.cli import options
from spinegui.cli.terminal import CommandReport, list_refused
from spinegui.errors import QueryError
from spinegui.records import Note, Progress, Query, Span

if TYPE_CHECKING:
    from spinegui.collection import Collection, Result
    from spinegui.collection.saved_queries import SavedQuery


@dataclass(frozen=True)
class _Output:
    """Where and how the matches are written: the options of `options.result_output`."""

    output: Path | None
    coded: bool
    keep: tuple[str, ...]
    only_marked: bool
    width_mm: float
    dpi: int
    title: str | None
    no_title: bool
    no_scale_bar: bool
    show: str | None
    with_burnt_in: bool

    @classmethod
    def take(cls, given: dict[str, Any]) -> _Output:
        return cls(**{each.name: given.pop(each.name) for each in fields(cls)})

    def check(self, study: Collection) -> None:
        """Refuse a bad output before the search, so that a wrong name costs no wait."""
        from spinegui.formats.tables.writer import ENDINGS
        from spinegui.reports.figure_page import FIGURE_ENDINGS
        from spinegui.reports.sheet.reading_sheet import SHEET_ENDINGS
        from spinegui.reports.targets import check_target

        if self.output:
            check_target(study, self.output, ENDINGS + FIGURE_ENDINGS + SHEET_ENDINGS)

    def write(
        self, study: Collection, result: Result, marks: Mapping[str, bool], progress: Progress
    ) -> CommandReport:
        from spinegui.formats.tables.writer import ENDINGS
        from spinegui.reports.provenance import searched_names, simulated_label
        from spinegui.reports.results import ExportOptions, export_result, listed_matches, result_table
        from spinegui.reports.sheet.reading_sheet import SHEET_ENDINGS, export_sheet

        chosen = ExportOptions(marks, self.only_marked, self.coded, self.keep, self.with_burnt_in)
        target = self.output
        disclosure, label = chosen.disclosure(result.table), simulated_label(result.table)
        asides = [
            f"{len(result):,} of {result.searched:,} {'discs' if result.query.disc else 'shapes'} in "
            f"{searched_names(result, disclosure)}"
            f"{f' ({label} data)' if label else ''}; mode {result.mode}, method {result.query.method}.",
            *disclosure.remarks(result.remarks),
        ]
        if target is None:
            return CommandReport(
                asides, disclosure.notice, table=result_table(study, result, chosen, progress)
            )
        if target.suffix.lower() in ENDINGS:
            return CommandReport(
                asides, disclosure.notice, export_result(study, result, target, chosen, progress)
            )
        if target.suffix.lower() in SHEET_ENDINGS:
            rows = [match.row for match in listed_matches(result, chosen)]
            made = export_sheet(
                result.table, target, rows=rows, with_burnt_in=self.with_burnt_in, progress=progress
            )
            return CommandReport([*asides, *map(str, made.notes), str(made)], "", [target])
        from spinegui.reports.figure import export_figure

        look: dict[str, Any] = {
            "title": options.title_setting(self.title, self.no_title),
            "scale_bar": not self.no_scale_bar,
        }
        export_figure(
            study, result, target, self.width_mm, self.dpi, chosen, self.show, None, progress, **look
        )
        return CommandReport(asides, disclosure.notice, [target])


@click.command(cls=options.SearchingCommand, short_help="Find the shapes most like a part of one shape.")
@options.collection
@click.argument("shape_id")
@options.searching
@options.result_output
@click.option("--save", metavar="NAME", help="Keep the query in the collection, to run again with batch.")
def search(path: Path, shape_id: str, save: str | None, **given: Any) -> None:
    """Find the shapes whose same part is most like that of SHAPE_ID."""
    options.require_spans(given["spans"])
    output = _Output.take(given)
    with options.opened(path) as (study, progress):
        settings = options.in_collection(study, options.typed_settings(given), progress)
        outcome = _search(study, Query.of(shape_id, **settings), output, progress, save=save)
    outcome.show()


def _search(
    study: Collection,
    query: Query,
    output: _Output,
    progress: Progress,
    saved: SavedQuery | None = None,
    save: str | None = None,
) -> CommandReport:
    output.check(study)
    if save is not None:
        _refuse_to_lose_marks(study, save.strip(), query)
    result = study.run(query, progress)
    progress("Searching", 1, 1)  # Compiling a kernel can swallow a Ctrl-C.
    if saved:
        result = replace(result, remarks=(*saved.remarks, *result.remarks))
    outcome = output.write(study, result, saved.marks if saved else {}, progress)
    if save is not None:
        study.queries.save(save, query)
    return outcome


def _refuse_to_lose_marks(study: Collection, name: str, query: Query) -> None:
    """Refuse to replace a saved query whose marks would be lost: the command line has no Undo."""
    from spinegui.geometry.span_names import same_part

    if name not in study.queries.names():
        return
    saved = study.queries.get(name)
    kept = {*query.relevant, *query.irrelevant} if same_part(query.spans, saved.query.spans) else set()
    if set(saved.marks) - kept or any(saved.other_marks.values()):
        raise QueryError(f"The saved query {name!r} has marks, which would be lost. Choose another name.")


@click.command(cls=options.SearchingCommand, short_help="Run a table of queries, or a saved query.")
@options.collection
@click.argument("queries")
@options.searching
@options.result_output
def batch(path: Path, queries: str, **given: Any) -> None:
    """Run QUERIES: a table with one query a row, or the name of a saved query.

    The table has the columns shape_id and part or span. It may have a column for any other setting, such as
    top or where; the options apply where a cell is empty. With a saved query they replace its settings.
    """
    output = _Output.take(given)
    with options.opened(path) as (study, progress):
        settings = options.in_collection(study, options.typed_settings(given), progress)
        if saved := _saved_query(study, queries):
            saved = _with_settings(saved, settings)
            outcome, refused = _search(study, saved.query, output, progress, saved), list[Note]()
        else:
            outcome, refused = _run_table(study, Path(queries), settings, output, progress)
    outcome.show()
    list_refused(refused)


def _run_table(
    study: Collection, table: Path, settings: Mapping[str, Any], output: _Output, progress: Progress
) -> tuple[CommandReport, list[Note]]:
    from spinegui.reports.batch import export_batch, read_queries, run_batch
    from spinegui.reports.targets import check_batch_target

    if output.only_marked:
        raise click.UsageError("--only-marked goes with a saved query, not with a table of queries.")
    if target := output.output:
        check_batch_target(study, target, table)
    entries = read_queries(table, settings)
    done = run_batch(study, entries, progress, output.coded, output.keep)
    written = export_batch(study, done, target, progress) if target and done.ran else []
    asides = [f"Ran {done.ran:,} of {len(entries):,} queries: {len(done.rows):,} rows.", *done.remarks]
    shown = (done.columns, done.rows) if target is None and done.ran else None
    return CommandReport(asides, done.notice, written, shown), done.refused


def _with_settings(saved: SavedQuery, settings: Mapping[str, Any]) -> SavedQuery:
    from spinegui.geometry.span_names import same_part

    typed = Query.of(saved.query.shape_id, **{"spans": saved.query.spans, **settings})
    if not same_part(typed.spans, saved.query.spans):
        saved = _for_other_part(saved, typed.spans)
    return replace(saved, query=replace(saved.query, **{name: getattr(typed, name) for name in settings}))


def _for_other_part(saved: SavedQuery, spans: Sequence[Span]) -> SavedQuery:
    """Adapt a saved query to another part, which has marks of its own or none."""
    query = replace(saved.query, relevant=(), irrelevant=(), skip=())
    remarks = saved.remarks
    if saved.marks or query != saved.query:
        remarks += ("Marks that were made on another part are not used.",)
    return replace(saved, query=query, marks=saved.marks_on(spans), remarks=remarks)


def _saved_query(study: Collection, name: str) -> SavedQuery | None:
    """The saved query of this name, or None if it names a file instead."""
    if name in (names := study.queries.names()):
        return study.queries.get(name)
    if not Path(name).is_file():
        raise QueryError(
            f"{name!r} is neither a file nor a saved query. The saved ones are: {', '.join(names) or 'none'}."
        )
    return None


COMMANDS = (search, batch)
