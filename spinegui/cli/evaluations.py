"""The commands `evaluate` and `agreement`."""

from pathlib import Path
from typing import Any

import click

from spinegui.cli import options
from spinegui.cli.exports import CommandReport
from spinegui.cli.terminal import say, show_table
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
        from spinegui.reports.evaluation_export import export_evaluation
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


@click.command("agreement", short_help="Measure how far raters agree, or list what they dispute.")
@options.collection
@click.option(
    "--label", metavar="ATTRIBUTE", help="One graded attribute; type or severity pools both corners."
)
@click.option("--rater", "raters", multiple=True, metavar="NAME", help="Compare only these. Repeatable.")
@click.option("--disputed", is_flag=True, help="List the grades that need a deciding read instead.")
@click.option("--output", "-o", type=options.PATH, metavar="FILE", help="A table (.csv .tsv .xlsx .json).")
@options.coded
def agreement_(
    path: Path, label: str | None, raters: tuple[str, ...], disputed: bool, output: Path | None, **coding: Any
) -> None:
    """Show, for each graded attribute and pair of raters, the table of their grades and Cohen's kappa."""
    if disputed and raters:
        raise click.UsageError("A dispute is among all raters, so --rater does not go with --disputed.")
    with options.opened(path) as (study, _):
        from spinegui.formats.tables.writer import ENDINGS, write_table
        from spinegui.reports import raters as reports
        from spinegui.reports.privacy.disclosure import Disclosure
        from spinegui.reports.targets import check_target

        disclosure = Disclosure(study, **coding)
        if disputed:
            table = reports.dispute_table(reports.shown_disputes(reports.disputes(study, label), disclosure))
        elif pairs := reports.shown_pairs(reports.agreement(study, label, raters), disclosure):
            table = reports.agreement_table(pairs)
        else:
            raise QueryError("No two raters have graded the same shape. Take in a colleague's with `grades`.")
        if output:
            check_target(study, output, ENDINGS)
            write_table(output, *table)
        report = CommandReport([], disclosure.notice, [output] if output else [])
    if not disputed:
        say("\n\n".join(pair.text() for pair in pairs))
    elif not output:
        show_table(*table, on_terminal=table[0][:-1])
    report.show()


COMMANDS = (evaluate, agreement_)
