"""The commands `export`, `map` and `sheet`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spinegui.cli import options
from spinegui.cli.terminal import CommandReport, say
from spinegui.records import Array, Span

if TYPE_CHECKING:
    from spinegui.collection import ShapeTable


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
@options.where
@options.sorting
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
@options.where
@options.coded
@options.figure_size
@options.figure_title
def map_(path: Path, output: Path, spans: list[Span], where: tuple[str, ...], **given: Any) -> None:
    """Write the map of a part to OUTPUT.

    A .png, .tif, .pdf or .svg file gets the figure; a .csv, .tsv, .xlsx or .json file one row a shape, with its scores.
    """
    options.require_spans(spans)
    title = options.title_setting(given.pop("title"), given.pop("no_title"))
    with options.opened(path) as (study, progress):
        from spinegui.reports import ExportOptions, export_map

        table = study.table(progress=progress)
        chosen = ExportOptions(coded=given.pop("coded"), keep=given.pop("keep"))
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
@options.where
@options.sorting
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


COMMANDS = (export, map_, sheet)
