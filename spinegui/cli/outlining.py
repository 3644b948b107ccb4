"""The commands `outline` and `teach`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from spinegui.cli import options
from spinegui.cli.terminal import list_refused, progress_bar, say
from spinegui.records import Note

if TYPE_CHECKING:
    from spinegui.collection import Collection
    from spinegui.outlining.model import Model

model_option = click.option(
    "--model", type=options.PATH, metavar="FILE", help="Outline with a model that `teach --output` wrote."
)


def _outline_films(study: Collection, film_ids: list[str], model: Model) -> list[Note]:
    """Outline the films and say how it went. Returns the notes, of which those refused are still to be listed."""
    try:
        with progress_bar() as progress:
            report = study.outlining.run(film_ids, model, progress)
    except KeyboardInterrupt:
        say(f'The films done so far are saved. To go on: spinegui outline "{study.path}"', aside=True)
        raise
    say(report.summary)
    for kind, heading in (("left out", "Without searchable shapes"), ("remark", "Remarks")):
        if notes := [note for note in report.notes if note.kind == kind]:
            say("\n  ".join([f"{heading} ({len(notes):,}):", *map(str, notes)]))
    return report.notes


@click.command(short_help="Outline the films that have no outlines.")
@options.collection
@model_option
@click.option("--again", is_flag=True, help="Also renew the detected shapes that nobody has worked on.")
def outline(path: Path, model: Path | None, again: bool) -> None:
    """Find and outline the vertebral bodies on a collection's bare films. Stopping keeps what is done."""
    from spinegui.collection import Collection

    with Collection.open(path) as study:
        networks = study.outlining.model(model)
        notes = _outline_films(study, study.films_to_outline(again), networks)
        with progress_bar() as progress:
            study.prepare_index(progress)
    list_refused(notes)


@click.command(short_help="Tune the outlining on a collection's checked shapes.")
@options.collection
@click.option(
    "--output", "-o", type=options.PATH, metavar="FILE", help="Also write the better model to this file."
)
@click.option(
    "--minutes",
    type=click.FloatRange(0, min_open=True),
    default=4.5,
    show_default=True,
    help="How long to learn.",
)
@click.option(
    "--reset", is_flag=True, help="Do not teach, but go back to the model that comes with spinegui."
)
def teach(path: Path, output: Path | None, minutes: float, reset: bool) -> None:
    """Learn from the checked shapes, and keep the new model if it does better on subjects set aside."""
    if reset and output:
        raise click.UsageError("--reset makes no model, so --output does not go with it.")
    with options.opened(path) as (study, progress):
        outlining = study.outlining
        report = outlining.reset_model() if reset else outlining.teach(output, progress, minutes=minutes)
    say(str(report))


COMMANDS = (outline, teach)
