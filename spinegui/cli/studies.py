"""The commands `summary` and `changes`."""

from pathlib import Path
from typing import Any

import click

from spinegui.cli import options
from spinegui.cli.terminal import say, show_table


class _SummaryCommand(click.Command):
    """Lets `--count` and `--by` take every word that follows them, as in `--by level sex`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt = options.repeat_options(
            args, ["--count", "--by"], lambda word: not options.names_collection(word)
        )
        return super().parse_args(ctx, spelt)


@click.command(cls=_SummaryCommand, short_help="Count or average by level, attributes and bands.")
@options.collection
@click.option(
    "--count",
    metavar="FILTER...",
    multiple=True,
    help="Count the shapes that pass all of these: 'genant>=1'.",
)
@click.option("--measure", metavar="NAME", help="Give this number's mean, spread and median instead.")
@click.option(
    "--by",
    metavar="NAME[:BANDS]...",
    multiple=True,
    help="Attributes, or bands of a number: level age:40,60.",
)
@click.option(
    "--per",
    type=click.Choice(("shape", "subject"), case_sensitive=False),
    default="shape",
    show_default=True,
    help="A subject counts if any of their shapes does.",
)
@options.where
@click.option(
    *("--output", "-o", "outputs"),
    type=options.PATH,
    multiple=True,
    metavar="FILE",
    help="A table (.csv .tsv .xlsx .json) or a figure (.png .tif .pdf .svg). Repeatable.",
)
@options.figure_size
@options.figure_title
def summary(
    path: Path,
    outputs: tuple[Path, ...],
    width_mm: float,
    dpi: int,
    title: str | None,
    no_title: bool,
    **question: Any,
) -> None:
    """Say how common something is, or how large, with 95% intervals that allow for one person's several
    vertebrae. What cannot be told is counted as missing, and a vertebra that is on several films counts once."""
    if bool(question["count"]) == bool(question["measure"]):
        raise click.UsageError("Give either --count FILTER or --measure NAME.")
    heading = options.title_setting(title, no_title)
    with options.opened(path) as (study, progress):
        found = study.summary(**question, progress=progress)
        for output in outputs:
            found.save(output, progress, width_mm=width_mm, dpi=dpi, title=heading)
    say(found.title, aside=True)
    if not outputs:
        show_table(list(found.columns), found.rows(), on_terminal=list(found.columns))
    for text in (*found.remarks, *(f"Wrote {output}." for output in outputs)):
        say(text, aside=True)


@click.command(short_help="Compare each vertebra from one visit to the next.")
@options.collection
@click.argument("output", type=options.PATH)
@click.option(
    "--order",
    required=True,
    metavar="ATTRIBUTE",
    help="What puts a subject's films in order: a number, a date, or a list such as phase:before,after.",
)
@options.where
@options.coded
def changes(path: Path, output: Path, order: str, where: tuple[str, ...], **coding: Any) -> None:
    """Pair the same vertebra on a subject's films, by its shape and its place in the column, and write how
    each measurement has moved to the table OUTPUT (.csv .tsv .xlsx .json)."""
    with options.opened(path) as (study, progress):
        found = study.changes(order, where=where, progress=progress)
        found.save(output, progress, **coding)
    for text in (*found.remarks, f"Wrote {output}."):
        say(text, aside=True)


COMMANDS = (summary, changes)
