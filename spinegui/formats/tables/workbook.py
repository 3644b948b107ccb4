"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import datetime
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce
from pathlib import Path
from typing import Any

import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from spinegui.errors import InputError, LimitError
from spinegui.formats.cells import NUMBER_PATTERNS, TWO_WAY_NUMBER, plain_number
from spinegui.formats.tables.sheets import HEAD_ROWS, Sheet, as_block
from spinegui.formats.text import open_bytes
from spinegui.records import Progress

MAX_CELLS = 50_000_000
_FEW_CELLS = 2_000_000
_XML_BLOCK = 1 << 22
_BLOCK_ROWS = 20_000


def workbook_sheets(path: Path) -> list[Sheet]:
    _check_extent(path)
    try:
        with open_bytes(path) as (content, _), CalamineWorkbook.from_filelike(content) as book:
            names = [
                sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
            ]
            merges = path.suffix.lower() != ".ods"
            grids = [_grid(book, name, merges) for name in names]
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


def _grid(book: CalamineWorkbook, name: str, merges: bool) -> list[list[Any]]:
    """Read a sheet's cells.

    A cell that is merged over several rows holds for each of them. calamine cannot tell those of ODS.
    """
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    grid = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in (sheet.merged_cell_ranges or ()) if merges else ():
        for row in grid[top + 1 : bottom + 1]:
            row[column : column + 1] = grid[top][column : column + 1]
    return grid


def _check_extent(path: Path) -> None:
    """Raise LimitError if a sheet reaches too far.

    calamine takes memory for every cell up to the last one used, and aborts if there is too little.
    """
    # Damage is left for calamine to report.
    with suppress(zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError):
        archive = zipfile.ZipFile(path)
        with archive:
            for part in archive.infolist():
                if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part.filename):
                    _check_sheet(archive, part)


def _check_sheet(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> None:
    """Raise LimitError if this sheet has too many cells, or is large and nearly empty.

    A filled cell takes some 30 bytes of XML, so a sheet with more cells than bytes is nearly empty.
    """
    allowed = min(MAX_CELLS, _FEW_CELLS + part.file_size)
    with archive.open(part) as xml:
        text = xml.read(_XML_BLOCK)
        stated = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', text)
        if len(text) == _XML_BLOCK and stated and _cells(stated[1], int(stated[2])) <= allowed:
            return
        # The stated extent may be missing, or count cells that are only formatted.
        column, row = b"A", 1
        while text:
            filled = re.findall(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/)', text)
            column = max([column, *{letters for letters, _ in filled}], key=lambda each: (len(each), each))
            row = max([row, *(int(digits) for _, digits in filled)])
            text = text[-200:] + more if (more := xml.read(_XML_BLOCK)) else b""
    if _cells(column, row) > allowed:
        why = (
            f"past the limit of {MAX_CELLS:,} cells"
            if _cells(column, row) > MAX_CELLS
            else "far past its table"
        )
        raise LimitError(
            f"A sheet reaches to column {column.decode()} and row {row}, {why}. Delete stray cells, or copy "
            "the table to a new workbook."
        )


def _cells(column: bytes, row: int) -> int:
    return row * reduce(lambda number, letter: 26 * number + letter - 64, column, 0)


def _workbook_blocks(
    path: Path, grid: Sequence[Sequence[object]], skip: int, width: int, progress: Progress
) -> Iterator[pl.DataFrame]:
    typed = (cell for row in grid[skip : skip + _BLOCK_ROWS] for cell in row if isinstance(cell, str))
    commas = any("," in cell and re.match(NUMBER_PATTERNS[","], plain_number(cell)) for cell in typed)
    for start in range(skip, len(grid), _BLOCK_ROWS):
        progress(f"Reading {path.name}", start, len(grid))
        yield as_block(_texts(grid[start : start + _BLOCK_ROWS], commas), width)


def _texts(rows: Sequence[Sequence[object]], commas: bool = False) -> list[list[str]]:
    """Turn cells into text.

    `commas`: some text cells have decimal commas, among which a real 1.234 could pass for 1234.
    """
    return [[_text(cell, commas) for cell in row] for row in rows]


def _text(cell: object, commas: bool) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return f"{text}0" if commas and re.match(TWO_WAY_NUMBER, text) else text
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)
