"""CSV and its kin, in blocks of rows."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import IO

import polars as pl

from spinegui.errors import InputError
from spinegui.formats.cells import FORMULA_START
from spinegui.formats.tables.sheets import HEAD_ROWS, Sheet, as_block, block_schema
from spinegui.formats.text import TextFile
from spinegui.records import Progress

_HEAD_CHARACTERS = 1 << 15
_BLOCK_CHARACTERS = 1 << 23
_END = "\uffff"


def delimited_sheets(source: TextFile) -> list[Sheet]:
    text = source.start(_HEAD_CHARACTERS)
    return [
        Sheet(
            None,
            delimiter,
            list(
                islice(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), HEAD_ROWS)
            ),
            partial(_delimited_blocks, source, delimiter),
        )
        for delimiter in "\t;,|"
        if delimiter in text or delimiter == ","
    ]


def _delimited_blocks(
    source: TextFile, delimiter: str, skip: int, width: int, progress: Progress
) -> Iterator[pl.DataFrame]:
    with source.open() as (stream, file):
        size = source.path.stat().st_size
        for _ in islice(csv.reader(stream, delimiter=delimiter, skipinitialspace=True), skip):
            pass
        while text := stream.read(_BLOCK_CHARACTERS):
            text += stream.readline(_BLOCK_CHARACTERS)
            progress(f"Reading {source.path.name}", file.tell() >> 10, size >> 10)
            block = _regular_block(text, delimiter, width)
            if block is None:
                block = _irregular_block(text, stream, delimiter, width)
            if "'" in text:
                block = block.select(pl.all().str.replace(f"^'({FORMULA_START})", "${1}"))
            yield block


def _line_count(text: str) -> int:
    return text.count("\n") + (not text.endswith("\n"))


def _regular_block(text: str, delimiter: str, width: int) -> pl.DataFrame | None:
    """Parse lines quickly, if each is a row with tidy quotes and no surplus cells. None for any other text."""
    if '"' in text and (f'{delimiter} "' in text or text.count('"') % 2):
        return None
    # A full first line tells polars the width, however short the rows below it are.
    content = (delimiter * width + "\n" + text).encode()
    with suppress(pl.exceptions.PolarsError):
        block = pl.read_csv(content, has_header=False, separator=delimiter, schema=block_schema(width))[1:]
        if len(block) == _line_count(text):
            return block.fill_null("")
    return None


def _irregular_block(text: str, rest: IO[str], delimiter: str, width: int) -> pl.DataFrame:
    """Parse any lines, slowly. A quoted cell that runs past the end of `text` is completed from `rest`."""
    unclosed = InputError('A quotation mark (") opens a cell and is never closed. Remove or close it.')
    reader = csv.reader(chain(io.StringIO(text), rest, [_END]), delimiter=delimiter, skipinitialspace=True)
    lines, rows = _line_count(text), []
    try:
        while reader.line_num < lines:
            rows.append(next(reader))
    except csv.Error:
        raise unclosed from None
    if rows[-1] and rows[-1][-1].endswith(_END):
        raise unclosed
    return as_block(rows, width)
