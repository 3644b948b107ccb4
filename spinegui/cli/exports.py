"""The commands `export`, `map`, `sheet` and `grades`, and where the matches of `search` and `batch` go."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spinegui.cli import options
from spinegui.cli.terminal import list_refused, say, show_matches
from spinegui.records import Array, Progress, Span

if TYPE_CHECKING:
    from spinegui.collection import Collection, Result, ShapeTable
    from spinegui.formats.tables.writer import Row


@dataclass(frozen=True)
class CommandReport:
    """What a command has to say once its progress bar is gone."""

    asides: Sequence[str]
    notice: str
    """What the export lacks."""
    written: Sequence[Path] = ()
    table: tuple[Sequence[str], Sequence[Row]] | None = field(default=None, repr=False)

    def show(self) -> None:
        if self.table:
            show_matches(*self.table)
        for text in self.asides:
            say(text, aside=True)
        if self.notice:
            say(self.notice, aside=True)
        if self.notice.startswith("Left out"):
            say("Add --keep NAME for any that names nobody.", aside=True)
        if self.written:
            say(f"Wrote {' and '.join(map(str, self.written))}.", aside=True)


@dataclass(frozen=True)
class Output:
    """The options of `options.result_output`."""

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
    def take(cls, given: dict[str, Any]) -> Output:
        return cls(**{each.name: given.pop(each.name) for each in fields(cls)})

    def check(self, study: Collection) -> None:
        """Refuses a bad output before the search, so that a wrong name costs no wait."""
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

        chosen, target = (
            ExportOptions(marks, self.only_marked, self.coded, self.keep, self.with_burnt_in),
            self.output,
        )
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
            "title": _title(self.title, self.no_title),
            "scale_bar": not self.no_scale_bar,
        }
        export_figure(
            study, result, target, self.width_mm, self.dpi, chosen, self.show, None, progress, **look
        )
        return CommandReport(asides, disclosure.notice, [target])


def _title(text: str | None, no_title: bool) -> bool | str:
    if text and no_title:
        raise click.UsageError("Give --title or --no-title, not both.")
    return text or not no_title


_where = click.option(
    "--where", metavar="EXPR", multiple=True, help="Only the shapes that pass this filter. Repeatable."
)


def _sorting(command: Any) -> Any:
    """Adds the options that `_sorted_rows` takes."""
    for option in (
        click.option(
            "--top", type=click.IntRange(min=1), metavar="N", help="With --sort, only the first N shapes."
        ),
        click.option("--descending", is_flag=True, help="With --sort, the largest first."),
        click.option(
            "--sort", metavar="NAME", help="Order the shapes by an attribute, a measurement or `unusual`."
        ),
    ):
        command = option(command)
    return command


def _sorted_rows(
    table: ShapeTable, rows: Array, sort: str | None, descending: bool, top: int | None
) -> Array | None:
    if (descending or top) and not sort:
        raise click.UsageError("--descending and --top go with --sort.")
    return table.sort(rows, sort, descending)[:top] if sort else None


@click.command(short_help="Write outlines, measurements, attributes or grades.")
@options.collection
@click.argument("output", type=options.PATH)
@click.option(
    *("--as", "kind"),
    type=click.Choice(["outlines", "shapes", "labelme", "grades"], case_sensitive=False),
    help="outlines: one row a vertex. shapes: one row a shape, with landmarks and measurements. "
    "labelme: one file a film. grades: one row a shape, corner and rater.",
)
@_where
@_sorting
@options.coded
@options.with_burnt_in
def export(
    path: Path, output: Path, kind: Any, sort: str | None, descending: bool, top: int | None, **given: Any
) -> None:
    """Write a collection to OUTPUT.

    Without --as, a .csv, .tsv or .xlsx file gets the outline table, which imports again unchanged; a .json
    file gets one record a shape; and a folder gets LabelMe files.
    """
    is_folder = output.is_dir() or not output.suffix
    kind = kind or ("labelme" if is_folder else "shapes" if output.suffix.lower() == ".json" else "outlines")
    with options.opened(path) as (study, progress):
        from spinegui.reports.shapes import export_shapes

        table = study.table(progress=progress)
        rows = _sorted_rows(table, table.where(given["where"]), sort, descending, top)
        remarks = table.remarks(given["where"])
        notice = export_shapes(table, output, kind, progress=progress, rows=rows, **given)
    CommandReport(remarks, notice).show()
    say(f"Wrote {output} ({kind}).", aside=True)


@click.command("map", short_help="Plot the main modes of shape, or write their scores.")
@options.collection
@click.argument("output", type=options.PATH)
@options.parts
@click.option("--colour", metavar="ATTRIBUTE", help="An attribute or measurement to colour the points by.")
@click.option(
    "--modes", nargs=2, type=int, default=(1, 2), metavar="X Y", help="The modes to plot: 1 and 2 by default."
)
@_where
@options.coded
@options.figure_size
@options.figure_title
def map_(path: Path, output: Path, spans: list[Span], where: tuple[str, ...], **given: Any) -> None:
    """Write the map of a part to OUTPUT.

    A .png, .tif, .pdf or .svg file gets the figure; a .csv, .tsv, .xlsx or .json file one row a shape, with its scores.
    """
    options.require_spans(spans)
    title = _title(given.pop("title"), given.pop("no_title"))
    with options.opened(path) as (study, progress):
        from spinegui.reports import ExportOptions, export_map

        table, chosen = (
            study.table(progress=progress),
            ExportOptions(coded=given.pop("coded"), keep=given.pop("keep")),
        )
        rows = table.where(where)
        export_map(
            table,
            spans,
            output,
            rows=rows[table.included[rows]],
            options=chosen,
            progress=progress,
            title=title,
            **given,
        )
        remarks, notice = table.remarks(where), chosen.disclosure(table).notice
    CommandReport(remarks, notice, [output]).show()


@click.command(short_help="Write a blind reading sheet for a colleague's browser.")
@options.collection
@click.argument("output", type=options.PATH)
@_where
@_sorting
@click.option(
    "--scale", metavar="NAME", help="Have this scale of 0 to 9 graded, such as genant, and not the spurs."
)
@click.option(
    "--without", metavar="ID", multiple=True, help="Leave a case out, by its id or its code. Repeatable."
)
@options.with_burnt_in
def sheet(
    path: Path, output: Path, sort: str | None, descending: bool, top: int | None, **given: Any
) -> None:
    """Write OUTPUT.html, in which a colleague grades the shapes offline: shuffled, under codes, and with only the
    pixels round each body.

    The table that it saves comes back with spinegui grades COLLECTION TABLE.
    """
    with options.opened(path) as (study, progress):
        from spinegui.reports import export_sheet

        table = study.table(progress=progress)
        passing = table.where(given["where"])
        rows = _sorted_rows(table, passing[table.included[passing]], sort, descending, top)
        made = export_sheet(table, output, rows=rows, progress=progress, **given)
        remarks = table.remarks(given["where"])
    CommandReport([*remarks, *map(str, made.notes)], "", [output]).show()
    say(str(made))
    if any(case.picture for case in made.cases):
        say("Lettering may be there that no header tells of, so page through it before you send it.")


@click.command(short_help="Take in a colleague's grades.")
@options.collection
@click.argument("source", type=options.PATH)
@options.encoding
def grades(path: Path, source: Path, encoding: str | None) -> None:
    """Import the grades in SOURCE: a colleague's copy of the collection, or a table of grades.

    No rater overwrites another. Of two grades by one rater, the later stands.
    """
    with options.opened(path) as (study, _):
        from spinegui.reports.grades import import_grades

        count, notes = import_grades(study, source, encoding)
    say(f"New or changed grades: {count:,}.")
    for note in notes:
        if note.kind == "remark":
            say(str(note), aside=True)
    list_refused(notes)


COMMANDS = (export, map_, sheet, grades)
