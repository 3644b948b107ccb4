"""Users' files as text: UTF-8, UTF-16 with its byte-order mark, or Windows-1252, compressed or not."""

import bz2
import gzip
import io
import json
import logging
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from spinegui.errors import InputError, LimitError
from spinegui.records import MAX_JSON_BYTES

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_WHOLE_SPREADSHEET = 1 << 26

# It warns of every empty file.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise InputError("It is not text in one encoding throughout. Save it again as UTF-8.") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"It cannot be read: {getattr(error, 'strerror', None) or error}.") from None


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[Any, IO[bytes]]]:
    """The decompressed content, and the file under it, whose position tells how far reading has come."""
    with _reading(), path.open("rb") as file:
        start = file.peek(8)
        opener = next((how for magic, how in _DECOMPRESSORS.items() if start.startswith(magic)), None)
        yield (opener(file) if opener else file), file


@contextmanager
def open_text(path: Path, sample_size: int = _WHOLE_SPREADSHEET) -> Iterator[tuple[IO[str], IO[bytes]]]:
    """As `open_bytes`, with every kind of line end read as `\\n`."""
    from bs4.dammit import UnicodeDammit

    with open_bytes(path) as (content, file):
        buffer = io.BufferedReader(content, sample_size)
        sample = buffer.peek()
        if len(sample) == sample_size:
            # Whole lines and whole UTF-16 units, so that no character is cut in two.
            sample = sample[: (sample.rfind(b"\n") + 1) & ~1] or sample
        encoding = UnicodeDammit(sample, user_encodings=["utf-8", "cp1252", "latin-1"]).original_encoding
        yield io.TextIOWrapper(buffer, encoding or "utf-8"), file


def read_start(path: Path, size: int) -> str:
    """The first `size` characters or fewer, for telling what a file is."""
    with open_text(path, 4 * size + 16384) as (text, _):
        return text.read(size).lstrip("\ufeff")


def read_text(path: Path) -> str:
    """All of an annotation file."""
    too_large = LimitError(f"It is over the limit of {MAX_JSON_BYTES / 1e9:g} GB for an annotation file.")
    with _reading():
        if path.stat().st_size > MAX_JSON_BYTES:
            raise too_large
    with open_bytes(path) as (content, file):
        # Measured without being kept, so that a compressed file is refused before memory is spent.
        if content is not file and content.seek(MAX_JSON_BYTES + 1) > MAX_JSON_BYTES:
            raise too_large
    with open_text(path) as (text, _):
        return text.read().lstrip("\ufeff")


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        # The hook changes nothing, but lets other threads, the window's too, run during a long parse.
        return json.loads(text, object_hook=lambda members: members)
    except json.JSONDecodeError as error:
        raise InputError(
            f"It is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}. "
            "Save it again from the program that made it."
        ) from None
    except (RecursionError, ValueError):
        raise InputError("It is JSON that is nested too deeply or holds an endless number.") from None
