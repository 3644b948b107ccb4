"""All that the command line shows: text, tables, progress and failures."""

from __future__ import annotations

import errno
import io
import logging
import os
import re
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spinegui.errors import Cancelled, SpineError
from spinegui.records import Note, Progress, no_progress

if TYPE_CHECKING:
    from spinegui.formats.tables.writer import Row

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ON_TERMINAL = ("rank", "shape_id", "distance", "query", "level", "span", "mark")


class _Asides(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), aside=True)


_ASIDES = _Asides(logging.WARNING)


def prepare_streams() -> None:
    """Send the package's warnings to standard error, and spell out any letter that the terminal's encoding lacks."""
    logging.getLogger("spinegui").addHandler(_ASIDES)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def say(text: str, aside: bool = False) -> None:
    """Print a line, or with `aside` print it to standard error. Control characters in users' text are spelt out."""
    _write(_printable(text), err=aside)


def _write(message: str | bytes, nl: bool = True, err: bool = False) -> None:
    """Write, or end quietly if the reader has gone, as `head` does. Windows calls that an invalid argument."""
    try:
        click.echo(message, nl=nl, err=err)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise
        # Python would fail again, with status 120, when it flushes the stream at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())
        raise click.exceptions.Exit(1) from None


def _printable(text: str) -> str:
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def show_matches(columns: Sequence[str], rows: Sequence[Row]) -> None:
    show_table(columns, rows, [name for name in _ON_TERMINAL if name != "query" or "query_number" in columns])


def show_table(columns: Sequence[str], rows: Sequence[Row], on_terminal: Sequence[str]) -> None:
    """Print a table: its main columns on a terminal, and all of it as CSV in UTF-8 into a pipe or a file."""
    from spinegui.formats.tables.writer import table_text
    from spinegui.reports.text_table import aligned

    if not sys.stdout.isatty():
        _write(table_text(columns, rows, ",").encode(errors="replace"), nl=False)
        return
    places = [
        place for place in map(columns.index, on_terminal) if any(row[place] is not None for row in rows)
    ]
    cells = [[f"{row[n]:.5f}" if columns[n] == "distance" else row[n] for n in places] for row in rows]
    say(aligned([[columns[place] for place in places], *cells]))


@dataclass(frozen=True)
class CommandReport:
    """What a command has to say once its progress bar is gone."""

    asides: Sequence[str]
    notice: str
    """What the export lacks."""
    written: Sequence[Path] = ()
    table: tuple[Sequence[str], Sequence[Row]] | None = field(default=None, repr=False)

    def show(self) -> None:
        if self.table:
            show_matches(*self.table)
        for text in self.asides:
            say(text, aside=True)
        if self.notice:
            say(self.notice, aside=True)
        if self.notice.startswith("Left out"):
            say("Add --keep NAME for any that names nobody.", aside=True)
        if self.written:
            say(f"Wrote {' and '.join(map(str, self.written))}.", aside=True)


def list_refused(notes: Iterable[Note]) -> None:
    """Print what was refused, and end the command with status 1 if anything was."""
    refused = [note for note in notes if note.kind == "refused"]
    for note in refused:
        say(f"Refused {note}", aside=True)
    if refused:
        raise click.exceptions.Exit(1)


@contextmanager
def failures_as_messages() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, Cancelled):
        say("Cancelled.", aside=True)
        raise click.exceptions.Exit(1) from None
    except SpineError as error:
        raise click.ClickException(_printable(str(error))) from None
    except MemoryError:
        raise click.ClickException(
            "There is not enough memory. Close other programs and try again."
        ) from None
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | bytes) else ""
        raise click.ClickException(_printable(f"{place}{error.strerror or error}.")) from None


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Give a `Progress` that draws a bar if standard error is a terminal, and that stops the work on Ctrl-C."""
    with _noting_interrupts() as interrupted, _bar() as draw:

        def progress(stage: str, done: int, total: int) -> None:
            if interrupted.is_set():
                raise KeyboardInterrupt
            draw(stage, done, total)

        try:
            yield progress
        except Exception:
            if interrupted.is_set():  # A library has wrapped the interrupt in an error of its own.
                raise KeyboardInterrupt from None
            raise


@contextmanager
def _noting_interrupts() -> Iterator[threading.Event]:
    """Note each Ctrl-C, since Python drops a KeyboardInterrupt that lands in a finaliser or a C callback."""
    interrupted = threading.Event()

    def interrupt(*_: object) -> None:
        interrupted.set()
        raise KeyboardInterrupt

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def _bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        *(bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeRemainingColumn()),
    )
    console = Console(stderr=True, markup=False)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:
        tasks: dict[tuple[str, int], bars.TaskID] = {}

        def draw(stage: str, done: int, total: int) -> None:
            if (stage, total) not in tasks:
                while tasks:
                    display.remove_task(tasks.popitem()[1])
                tasks[stage, total] = display.add_task(_printable(stage), total=total or None)
            display.update(tasks[stage, total], completed=done)

        yield draw
