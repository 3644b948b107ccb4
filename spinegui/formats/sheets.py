"""The cells of a delimited text file, a workbook or a SAS transport file, before a header is chosen."""

from __future__ import annotations

import csv
import datetime
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

import polars as pl

from spinegui.errors import InputError
from spinegui.formats.cells import FORMULA_START
from spinegui.formats.text import open_bytes, open_text, read_start
from spinegui.records import Progress

HEAD_ROWS = 50
_HEAD_CHARACTERS = 1 << 15
_BLOCK_CHARACTERS = 1 << 23
_BLOCK_ROWS = 50_000
_END = "\uffff"


@dataclass(frozen=True, slots=True)
class Sheet:
    """A grid of cells. A text file gives one for each delimiter that it may have."""

    name: str | None
    """In a workbook of several sheets."""
    delimiter: str | None
    head: list[list[str]]
    """The first rows."""
    blocks: Callable[[int, int, Progress], Iterator[pl.DataFrame]]
    """From (rows to skip, width): frames of `width` columns, and one that is filled if a row has more."""


def open_sheets(path: Path) -> list[Sheet]:
    """Empty if the file is no kind of table."""
    with open_bytes(path) as (content, _):
        start = content.read(32)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook_sheets(path)
    if start.startswith(b"HEADER RECORD*******LIB"):
        return [_transport_sheet(path)]
    text = read_start(path, _HEAD_CHARACTERS)
    return [
        Sheet(
            None,
            delimiter,
            list(
                islice(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), HEAD_ROWS)
            ),
            partial(_delimited_blocks, path, delimiter),
        )
        for delimiter in "\t;,|"
        if delimiter in text or delimiter == ","
    ]


def _schema(width: int) -> dict[str, type[pl.String]]:
    return {str(column): pl.String for column in range(width + 1)}


def _frame(rows: Sequence[list[str]], width: int) -> pl.DataFrame:
    padded = [[*row[:width], *[""] * (width - len(row)), "".join(row[width:])] for row in rows]
    return pl.DataFrame(padded, schema=_schema(width), orient="row")


def _delimited_blocks(
    path: Path, delimiter: str, skip: int, width: int, progress: Progress
) -> Iterator[pl.DataFrame]:
    with open_text(path) as (stream, file):
        size = path.stat().st_size
        for _ in islice(csv.reader(stream, delimiter=delimiter, skipinitialspace=True), skip):
            pass
        while text := stream.read(_BLOCK_CHARACTERS):
            text += stream.readline(_BLOCK_CHARACTERS)
            progress(f"Reading {path.name}", file.tell() >> 10, size >> 10)
            block = _regular_block(text, delimiter, width)
            if block is None:
                block = _irregular_block(text, stream, delimiter, width)
            if "'" in text:
                block = block.select(pl.all().str.replace(f"^'({FORMULA_START})", "${1}"))
            yield block


def _line_count(text: str) -> int:
    return text.count("\n") + (not text.endswith("\n"))


def _regular_block(text: str, delimiter: str, width: int) -> pl.DataFrame | None:
    """The quick way, for a row a line with tidy quotes and no surplus cells. None for any other text."""
    if '"' in text and (f'{delimiter} "' in text or text.count('"') % 2):
        return None
    # A full first line tells polars the width, however short the rows below it are.
    content = (delimiter * width + "\n" + text).encode()
    with suppress(pl.exceptions.PolarsError):
        block = pl.read_csv(content, has_header=False, separator=delimiter, schema=_schema(width))[1:]
        if len(block) == _line_count(text):
            return block.fill_null("")
    return None


def _irregular_block(text: str, rest: IO[str], delimiter: str, width: int) -> pl.DataFrame:
    """A quoted cell that runs past the end of `text` is completed from `rest`."""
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
    return _frame(rows, width)


def _workbook_sheets(path: Path) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with open_bytes(path) as (content, _), CalamineWorkbook.from_filelike(content) as book:
            names = [
                sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
            ]
            grids = [book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names]
    except CalamineError as error:
        if path.suffix.lower() not in (".xlsx", ".xlsm", ".xls", ".ods"):
            return []
        raise InputError(f"The workbook cannot be read ({error}). Save it again, with no password.") from None
    return [
        Sheet(
            name if len(names) > 1 else None,
            None,
            _texts(grid[:HEAD_ROWS]),
            partial(_workbook_blocks, path, grid),
        )
        for name, grid in zip(names, grids, strict=True)
    ]


def _workbook_blocks(
    path: Path, grid: Sequence[Sequence[object]], skip: int, width: int, progress: Progress
) -> Iterator[pl.DataFrame]:
    for start in range(skip, len(grid), _BLOCK_ROWS):
        progress(f"Reading {path.name}", start, len(grid))
        yield _frame(_texts(grid[start : start + _BLOCK_ROWS]), width)


def _texts(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [[_text(cell) for cell in row] for row in rows]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)


def _transport_sheet(path: Path) -> Sheet:
    """Numeric columns stay numeric: an NHANES table has over half a million numbers."""
    import pyreadstat

    with open_bytes(path) as (content, _):
        data = content.read()
    try:
        columns, _ = pyreadstat.read_xport(
            io.BytesIO(data), output_format="dict", encoding="latin1", disable_datetime_conversion=True
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"The SAS transport file is damaged ({error}). Download it again.") from None
    # The format counts no rows, but it is written in whole records of 80 bytes.
    if len(data) % 80:
        raise InputError("The SAS transport file is cut short. Download it again.")
    frame = pl.DataFrame({str(index): cells for index, cells in enumerate(columns.values())})
    frame = frame.with_columns(pl.lit("").alias(str(len(columns))))
    return Sheet(None, None, [list(columns)], lambda skip, width, progress: iter([frame]))
