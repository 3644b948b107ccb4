"""The commands that look after a collection: `info`, `locate` and `demo`."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from spinegui.cli import options
from spinegui.cli.terminal import progress_bar, say
from spinegui.errors import InputError

_MOST_LISTED = 40


@click.command(short_help="Say what a collection holds.")
@options.collection
@click.option("--json", "as_json", is_flag=True, help='As JSON, with the counts "films" and "shapes".')
def info(path: Path, as_json: bool) -> None:
    """Show a collection's counts, levels, sources, attributes and saved queries."""
    with options.opened(path) as (study, progress):
        from spinegui.collection.overview import overview_of

        summary = overview_of(study, progress)
    say(json.dumps(summary, indent=1) if as_json else "\n".join(_summary_lines(summary)))


def _summary_lines(summary: Mapping[str, Any]) -> Iterator[str]:
    for name, value in summary.items():
        if value is None:
            continue
        if isinstance(value, dict):
            value = [f"{key} ({count:,})" for key, count in value.items()]
        if isinstance(value, list):
            unlisted = len(value) - _MOST_LISTED
            value = ", ".join(value[:_MOST_LISTED]) or "none"
            if unlisted > 0:
                value += f" and {unlisted:,} more (see --json)"
        yield f"{name.replace('_', ' ').capitalize()}: {f'{value:,}' if isinstance(value, int) else value}"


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
@click.option("--reset", is_flag=True, help="Make it again, without the edits that were made to it.")
def demo(folder: Path, reset: bool) -> None:
    """Write simulated films into FOLDER, and the collection FOLDER/demo.spine."""
    with progress_bar() as progress:
        from spinegui.demo import FIRST_QUERY, write_demo

        path = write_demo(folder, progress, reset=reset)
    say(f"The simulated demo is {path}. Try:")
    say(f'  spinegui search "{path}" {FIRST_QUERY.shape_id} --part {FIRST_QUERY.spans[0].part}')


COMMANDS = (info, locate, demo)
