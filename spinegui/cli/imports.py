"""The command `import`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spinegui.cli import options
from spinegui.cli.outlining import model_option
from spinegui.cli.terminal import list_refused, progress_bar, say
from spinegui.errors import CollectionError, InputError
from spinegui.records import Note

if TYPE_CHECKING:
    from spinegui.collection import Collection
    from spinegui.importing.plan import ImportReport

_LONG_LIST = 8


@click.command("import", short_help="Add films, outlines or metadata to a collection.")
@options.collection
@click.argument("sources", metavar="[SOURCE]...", nargs=-1, type=options.PATH)
@click.option(
    "--facing",
    type=click.Choice(["left", "right", "auto"], case_sensitive=False),
    help="The side of the image on which the patient's front lies, where the data does not say.",
)
@click.option(
    "--metadata",
    type=options.PATH,
    multiple=True,
    metavar="TABLE",
    help="Attributes that join on shape_id, film, image, subject or SEQN. Repeatable.",
)
@click.option(
    "--outline", is_flag=True, help="Find and outline the bodies on films that come without outlines."
)
@model_option
@click.option("--trace", is_flag=True, help="Trace the bone's edge for shapes that are only four corners.")
@click.option(
    "--replace", is_flag=True, help="Replace the outlines of bodies that the collection has already."
)
@click.option(
    "--all-images",
    is_flag=True,
    help="Also import images whose headers say that they are no lateral of a spine.",
)
@options.encoding
@click.option("--verbose", "-v", is_flag=True, help="List all that was repaired or passed over.")
def import_(
    path: Path,
    sources: tuple[Path, ...],
    facing: Any,
    metadata: tuple[Path, ...],
    outline: bool,
    model: Path | None,
    trace: bool,
    replace: bool,
    all_images: bool,
    encoding: str | None,
    verbose: bool,
) -> None:
    """Import files and folders, recognised by their content. COLLECTION is created if need be."""
    if not sources and not metadata:
        raise click.UsageError("Give a COLLECTION, and then a SOURCE to import or a --metadata table.")
    if model and not outline:
        raise click.UsageError("--model goes with --outline.")
    with _opened_or_created(path, may_create=bool(sources)) as study:
        saved: list[ImportReport] = []
        try:
            with progress_bar() as progress:
                plan = study.plan_import(sources, facing, metadata, progress, encoding, all_images)
                report = study.run_import(
                    plan, trace, replace, progress, outline=outline, model=model, saved=saved.append
                )
        except KeyboardInterrupt:
            if saved:
                with suppress(click.exceptions.Exit):
                    list_refused(saved[0].notes)
                say("The import is saved. The next search will build the index.", aside=True)
            raise
        finally:
            for each in saved:  # An import that is saved is reported, even if what follows was stopped.
                _show(study, each, verbose)
        list_refused(report.notes)
        if sources and not report.film_ids and not report.joins:
            raise InputError("Nothing was imported: no source holds a film or an outline that can be used.")


def _show(study: Collection, report: ImportReport, verbose: bool) -> None:
    for line in _report_lines(report, verbose):
        say(line)
    if waiting := len(study.films_to_outline()):
        say(f'Films that wait to be outlined: {waiting:,}. To outline them: spinegui outline "{study.path}"')


@contextmanager
def _opened_or_created(path: Path, may_create: bool) -> Iterator[Collection]:
    """Open a collection, or create it. A new one that nothing came into is removed again."""
    from spinegui.collection import Collection

    if path.is_dir():
        raise CollectionError(
            f"{path} is a folder. Name the collection first: spinegui import study.spine {path}"
        )
    is_new = may_create and not path.exists()
    with progress_bar() as progress:
        study = Collection.create(path) if is_new else Collection.open(path, progress=progress)
    try:
        yield study
    finally:
        is_unwanted = is_new and not study.film_count()
        study.close()
        if is_unwanted:
            path.unlink()


def _report_lines(report: ImportReport, verbose: bool) -> Iterator[str]:
    yield report.summary
    yield from map(str, report.joins)
    by_kind: dict[str, list[Note]] = defaultdict(list)
    for note in report.notes:
        by_kind[note.kind].append(note)
    for kind, heading in (
        ("repaired", "Repaired"),
        ("passed over", "Passed over"),
        ("left out", "Left out"),
        ("doubtful", "Doubtful"),
        ("remark", "Remarks"),
    ):
        if not (notes := by_kind[kind]):
            continue
        yield f"{heading} ({len(notes):,}):"
        if verbose or len(notes) <= _LONG_LIST or kind in ("left out", "remark"):
            yield from (f"  {note}" for note in notes)
        else:
            yield from _by_cause(notes)
        if kind == "left out" and not set(notes) <= set(report.outlining.notes if report.outlining else ()):
            yield "  If a header is wrong, --all-images brings its image in."


def _by_cause(notes: Sequence[Note]) -> Iterator[str]:
    subjects: dict[str, list[str]] = defaultdict(list)
    for note in notes:
        subjects[note.cause].append(note.subject)
    for cause, names in sorted(subjects.items(), key=lambda item: -len(item[1]))[:_LONG_LIST]:
        more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
        yield f"  {', '.join(names[:3])}{more}: {cause}"
    yield "  --verbose lists them all."


COMMANDS = (import_,)
