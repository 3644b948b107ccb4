"""The command `evaluate`."""

from pathlib import Path
from typing import Any

import click

from spinegui.cli import options
from spinegui.cli.terminal import CommandReport, say
from spinegui.errors import QueryError
from spinegui.records import Span


def _parse_pools(
    _context: click.Context, _option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, list[str]]:
    from spinegui.reports.classes import parse_pools

    try:
        return parse_pools(texts)
    except QueryError as error:
        raise click.BadParameter(str(error)) from None


@click.command(short_help="Measure how often matches share the query's label.")
@options.collection
@click.option(
    "--label", required=True, metavar="ATTRIBUTE", help="The attribute that holds each shape's class."
)
@options.matching
@click.option(
    "--class", "classes", multiple=True, metavar="NAME", help="Query only from this class. Repeatable."
)
@click.option(
    *("--pool", "pools"),
    multiple=True,
    metavar="NAME=A,B",
    callback=_parse_pools,
    help="Count several values as one class. Repeatable.",
)
@click.option(
    "--max-queries",
    type=click.IntRange(min=1),
    default=2000,
    show_default=True,
    help="Past this many, queries are drawn at random within each class.",
)
@click.option(
    "--labelled-only", is_flag=True, help="Search only labelled shapes. Otherwise the rest count as wrong."
)
@click.option(
    *("--output", "-o", "outputs"),
    type=options.PATH,
    multiple=True,
    metavar="FILE",
    help="A table (.csv .tsv .xlsx .json) or a plot (.png .tif .pdf .svg). Repeatable.",
)
@options.coded
@options.figure_size
def evaluate(
    path: Path,
    label: str,
    spans: list[Span],
    outputs: tuple[Path, ...],
    width_mm: float,
    dpi: int,
    coded: bool,
    keep: tuple[str, ...],
    **settings: Any,
) -> None:
    """Repeat the paper's experiment: search from every labelled shape, among other subjects, and count the
    matches of the same class, with and without pre-indexing and for the whole shape."""
    options.require_spans(spans)
    with options.opened(path) as (study, progress):
        from spinegui.formats.tables.writer import ENDINGS
        from spinegui.reports import evaluation
        from spinegui.reports.evaluation_report import export_evaluation
        from spinegui.reports.figure_page import FIGURE_ENDINGS, check_size
        from spinegui.reports.privacy.disclosure import Disclosure
        from spinegui.reports.targets import check_target

        check_size(width_mm, dpi)
        disclosure = Disclosure(study, coded, keep, progress)
        for output in outputs:
            check_target(study, output, ENDINGS + FIGURE_ENDINGS)
        outcome = evaluation.evaluate(
            study, spans[0], label, more_spans=spans[1:], progress=progress, **settings
        )
        for output in outputs:
            export_evaluation(study, outcome, output, width_mm, dpi, coded, keep)
        report = CommandReport(
            disclosure.remarks(study.table().remarks(settings["where"])), disclosure.notice, outputs
        )
    say(outcome.shown_by(disclosure).text())
    report.show()


COMMANDS = (evaluate,)
