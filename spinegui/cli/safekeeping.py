"""The commands that keep a collection safe or send it out: `check`, `backup`, `restore` and `pack`."""

from pathlib import Path
from typing import Any

import click

from spinegui.cli import options
from spinegui.cli.terminal import progress_bar, say

_replace = click.option("--replace", is_flag=True, help="Write over a collection that is at OUTPUT.")


@click.command(short_help="Look for damage in a collection.")
@options.collection
def check(path: Path) -> None:
    """Compare all that COLLECTION holds with its checksums, and name what is damaged. Nothing is changed."""
    from spinegui.collection import Collection

    with progress_bar() as progress, Collection.open(path, read_only=True, progress=progress) as study:
        notes = study.check(progress)
    for note in notes:
        say(str(note))
    say(
        f"{path.name} is damaged. Restore a backup with spinegui restore."
        if notes
        else f"{path.name} is sound."
    )
    if notes:
        raise click.exceptions.Exit(1)


@click.command(short_help="Make a checked copy of a collection.")
@options.collection
@click.argument("output", type=options.PATH)
@_replace
def backup(path: Path, output: Path, replace: bool) -> None:
    """Check COLLECTION and copy it to OUTPUT, also while it is open. Its images are not copied."""
    from spinegui.collection import Collection

    with progress_bar() as progress, Collection.open(path, read_only=True, progress=progress) as study:
        study.back_up(output, progress, replace=replace)
    say(f"Backed up {path.name} to {output}.")


@click.command(short_help="Put a backup in a collection's place.")
@options.collection
@click.argument("source", metavar="BACKUP", type=options.PATH)
def restore(path: Path, source: Path) -> None:
    """Make COLLECTION what BACKUP holds. What it held until now is kept beside it."""
    from spinegui.collection import Collection

    with progress_bar() as progress:
        kept = Collection.restore_file(path, source, progress)
    say(f"Restored {path.name} from {source}." + (f" What it held before is in {kept.name}." if kept else ""))


@click.command(short_help="Write a coded copy to send to a colleague.")
@options.collection
@click.argument("output", type=options.PATH)
@click.option("--keep", multiple=True, metavar="ATTRIBUTE", help="Also hold this attribute. Repeatable.")
@click.option(
    "--without-picture",
    "without_pictures",
    multiple=True,
    metavar="FILM",
    help="Send this film's outlines alone. Give its id or its code. Repeatable.",
)
@options.with_burnt_in
@_replace
def pack(path: Path, output: Path, **given: Any) -> None:
    """Write OUTPUT, a collection with coded ids, safe attributes and only the pixels around the bodies.

    Grades made in it come back with spinegui grades COLLECTION OUTPUT.
    """
    with options.opened(path) as (study, progress):
        report = study.pack(output, progress=progress, **given)
    for line in (report, *report.notes):
        say(str(line))
    if report.pictures:
        say(
            f'Lettering may be there that no header tells of, so look before you send it: spinegui "{output}"'
        )


COMMANDS = (check, backup, restore, pack)
