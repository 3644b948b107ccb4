"""Users' files as text, in whatever encoding, and compressed or not."""

import bz2
import gzip
import io
import json
import lzma
import platform
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from spinegui.errors import InputError, LimitError
from spinegui.records import MAX_JSON_BYTES, Note

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_SEARCHED_BYTES = 1 << 26
"""How much of an uncompressed file is searched for letters that are not ASCII."""
_SAMPLE_BYTES = 1 << 18
_CODECS = {"Big5": "cp950", "EUC-KR": "cp949", "GBK": "gb18030", "Shift_JIS": "cp932", "windows-874": "cp874"}
"""chardetng names encodings as browsers do. To Python these names mean fewer characters, or nothing."""


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"It cannot be read: {getattr(error, 'strerror', None) or error}.") from None


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[Any, IO[bytes]]]:
    """Open a file: its decompressed content, and the file under that, whose position tells how far reading has come."""
    with _reading(), path.open("rb") as file:
        start = file.peek(8)
        opener = next((how for magic, how in _DECOMPRESSORS.items() if start.startswith(magic)), None)
        yield (opener(file) if opener else file), file


def first_bytes(path: Path, count: int) -> bytes:
    with open_bytes(path) as (content, _):
        return content.read(count)


def check_encoding(name: str | None) -> None:
    try:
        "".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"There is no text encoding {name!r}. Common ones are cp1252, cp1251, gbk and shift_jis."
        ) from None


def _guess_encoding(sample: bytes) -> str:
    """Ask chardetng. No one binding of it has wheels both for Intel Macs and for Python 3.14."""
    if sys.platform == "darwin" and platform.machine() == "x86_64":
        from chardetng_py import detect

        name = detect(sample, allow_utf8=True)
    else:
        from rs_chardet import detect_rs_enc_name

        name = detect_rs_enc_name(sample)
    return _CODECS.get(name, name.lower())


class TextFile:
    """A user's text file. One that is not Unicode is read in `encoding`, or else in a guessed one."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        check_encoding(encoding)
        self.path, self._given = path, encoding
        self._was_read = False

    @cached_property
    def encoding(self) -> str:
        marked = json.detect_encoding(first_bytes(self.path, 4))  # chardetng leaves byte-order marks to us.
        if marked != "utf-8":
            return marked
        sample = self._sample()
        guess = _guess_encoding(sample)
        if sample and guess == "utf-8":
            return guess
        return self._given or guess

    def _sample(self) -> bytes:
        """Read whole lines from the parts of the file that are not plain ASCII, which alone tell encodings apart."""
        sample = b""
        with open_bytes(self.path) as (content, file):
            searched = _SEARCHED_BYTES if content is file else _SAMPLE_BYTES
            while len(sample) < _SAMPLE_BYTES and content.tell() < searched:
                block = content.read(_SAMPLE_BYTES) + content.readline(searched)
                if not block:
                    break
                if not block.isascii():
                    sample += block
        return sample

    @property
    def is_guessed(self) -> bool:
        """Whether the file has been read in an encoding that was only a guess."""
        return self._was_read and not self._given and not self.encoding.startswith("utf")

    @property
    def notes(self) -> list[Note]:
        """What the report says of a guessed encoding."""
        if not self.is_guessed:
            return []
        cause = (
            f"It is not Unicode, and was read as {self.encoding}. If its letters are wrong, name its "
            "encoding (--encoding), or save it as UTF-8."
        )
        return [Note("remark", str(self.path), cause)]

    @contextmanager
    def open(self) -> Iterator[tuple[IO[str], IO[bytes]]]:
        """Open the file as `open_bytes` does, but as text, with every kind of line end made one."""
        encoding, self._was_read = self.encoding, True
        try:
            with open_bytes(self.path) as (content, file):
                yield io.TextIOWrapper(content, encoding), file
        except UnicodeError:
            cause = f"It is not {encoding} text throughout. If it is text, save it again as UTF-8."
            raise InputError(cause) from None

    def start(self, size: int) -> str:
        """Read the first `size` characters or fewer, for telling what a file is."""
        with self.open() as (text, _):
            return text.read(size).lstrip("\ufeff")

    def read(self) -> str:
        """Read the whole of an annotation file, unless it is over the limit."""
        too_large = LimitError(f"It is over the limit of {MAX_JSON_BYTES / 1e9:g} GB for an annotation file.")
        with open_bytes(self.path) as (content, file):
            if self.path.stat().st_size > MAX_JSON_BYTES:
                raise too_large
            # Measured without being kept, so that a compressed file is refused before memory is spent.
            if content is not file and content.seek(MAX_JSON_BYTES + 1) > MAX_JSON_BYTES:
                raise too_large
        with self.open() as (text, _):
            return text.read().lstrip("\ufeff")

    def json(self) -> Any:
        return parse_json(self.read())


def parse_json(text: str) -> Any:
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
