"""The commands about raters' grades: `grades`, `set-aside` and `agreement`."""

from pathlib import Path
from typing import Any

import click

from spinegui.cli import options
from spinegui.cli.terminal import CommandReport, list_refused, say, show_table
from spinegui.errors import QueryError
from spinegui.records import counted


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


@click.command("set-aside", short_help="List the grades that are set aside.")
@options.collection
def set_aside(path: Path) -> None:
    """List the grades that count nowhere, because a film was turned or given the other facing, or an outline
    was moved onto another bone. Each counts again once its shape has the corner that was read.
    """
    with options.opened(path) as (study, _):
        notes = study.grades.set_aside()
    say("\n  ".join([f"Set aside: {counted(len(notes), 'grade')}.", *map(str, notes)]))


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


COMMANDS = (grades, set_aside, agreement_)
