"""The commands that look after a collection: `info`, `export`, `grades`, `locate` and `demo`."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from spinegui.cli import options
from spinegui.cli.terminal import list_refused, say, watching
from spinegui.errors import InputError

_MOST_LISTED = 40


@click.command(short_help="Say what a collection holds.")
@options.collection
@click.option("--json", "as_json", is_flag=True, help='As JSON, with the counts "films" and "shapes".')
def info(path: Path, as_json: bool) -> None:
    """Show a collection's counts, levels, sources, attributes and saved queries."""
    with options.opened(path) as (study, progress):
        from spinegui.reports.summary import summarise

        summary = summarise(study, progress)
    say(json.dumps(summary, indent=1) if as_json else "\n".join(_summary_lines(summary)))


def _summary_lines(summary: Mapping[str, Any]) -> Iterator[str]:
    for name, value in summary.items():
        if value is None:
            continue
        if isinstance(value, dict):
            value = [f"{key} ({count:,})" for key, count in value.items()]
        if isinstance(value, list):
            more = f" and {len(value) - _MOST_LISTED:,} more (see --json)" * (len(value) > _MOST_LISTED)
            value = (", ".join(value[:_MOST_LISTED]) or "none") + more
        yield f"{name.replace('_', ' ').capitalize()}: {f'{value:,}' if isinstance(value, int) else value}"


@click.command(short_help="Write outlines, measurements, attributes or grades.")
@options.collection
@click.argument("output", type=options.PATH)
@click.option(
    *("--as", "kind"),
    type=click.Choice(["outlines", "shapes", "labelme", "grades"], case_sensitive=False),
    help="outlines: one row a vertex. shapes: one row a shape, with landmarks and measurements. "
    "labelme: one file a film. grades: one row a shape, corner and rater.",
)
@options.coded
def export(path: Path, output: Path, kind: Any, coded: bool) -> None:
    """Write a collection to OUTPUT.

    Without --as, a .csv, .tsv or .xlsx file gets the outline table, which imports again unchanged; a .json
    file gets one record a shape; and a folder gets LabelMe files.
    """
    is_folder = output.is_dir() or not output.suffix
    kind = kind or ("labelme" if is_folder else "shapes" if output.suffix.lower() == ".json" else "outlines")
    with options.opened(path) as (study, progress):
        from spinegui.reports.shapes import export_shapes

        export_shapes(study, output, kind, coded, progress)
    say(f"Wrote {output} ({kind}).", aside=True)


@click.command(short_help="Take in a colleague's grades.")
@options.collection
@click.argument("source", type=options.PATH)
def grades(path: Path, source: Path) -> None:
    """Import the grades in SOURCE: a colleague's copy of the collection, or a table of grades.

    No rater overwrites another. Of two grades by one rater, the later stands.
    """
    with options.opened(path) as (study, _):
        from spinegui.reports.grades import import_grades

        count, notes = import_grades(study, source)
    say(f"New or changed grades: {count:,}.")
    list_refused(notes)


@click.command(short_help="Find images that have been moved.")
@options.collection
@click.argument("folder", type=options.PATH)
def locate(path: Path, folder: Path) -> None:
    """Look in FOLDER, and below it, for the collection's lost images. They are known by their content."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    with options.opened(path) as (study, progress):
        found, lost = study.images.locate(folder, progress)
    say(f"Images found: {found:,}. Still lost: {lost:,}.")
    if lost:
        raise click.exceptions.Exit(1)


@click.command(short_help="Make the simulated demo collection.")
@click.argument("folder", type=options.PATH)
def demo(folder: Path) -> None:
    """Write simulated films into FOLDER, and the collection FOLDER/demo.spine."""
    with watching() as progress:
        from spinegui.demo import FIRST_QUERY, write_demo

        path = write_demo(folder, progress)
    say(f"The simulated demo is {path}. Try:")
    say(f'  spinegui search "{path}" {FIRST_QUERY.shape_id} --part {FIRST_QUERY.spans[0].part}')


COMMANDS = (info, export, grades, locate, demo)
