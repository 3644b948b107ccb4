"""The one reader of tables: finds the header, names the columns and reads numbers as they were meant."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from spinegui.errors import InputError
from spinegui.formats.cells import (
    NUMBER_PATTERNS,
    TWO_WAY_NUMBER,
    clean_text,
    column_key,
    parse_number,
    plain_number,
)
from spinegui.formats.tables.delimited import delimited_sheets
from spinegui.formats.tables.sheets import Sheet
from spinegui.formats.tables.statistics import statistics_sheet
from spinegui.formats.tables.workbook import workbook_sheets
from spinegui.formats.text import TextFile, first_bytes
from spinegui.formats.unreadable import unreadable_by_bytes
from spinegui.records import Array, Progress, no_progress

ROW = "#row"
SURPLUS = "#surplus"
SURPLUS_CAUSE = "it has more cells than the header. Put quotes round a cell that holds the delimiter."
_DECISIVE = {"shape_id", "film", "image", "subject", "seqn", "level", "facing", "x", "y"}
_EVIDENCE_ROWS = 2000


class Table:
    """The rows below a header. Rows are numbered as a spreadsheet shows them."""

    def __init__(self, path: Path, sheet: Sheet, header: Sequence[str], skip: int) -> None:
        self.path = path
        self.names: dict[str, str] = {}
        """The columns' own spellings, by their keys. Columns without a name are not read."""
        self._sheet, self._skip, self._width = sheet, skip, len(header)
        self._places: dict[str, str] = {}
        self._sample = pl.DataFrame()
        self._decimals: dict[tuple[str, ...], str | None] = {}
        for place, cell in enumerate(header):
            key, name = column_key(cell), clean_text(cell)
            if key in self.names and key in _DECISIVE:
                raise InputError(f"Two columns are named {name}. Remove or rename one.")
            if key in self.names:
                key, name = f"{key}#{place}", f"{name}_{place + 1}" if name in self.names.values() else name
            if key:
                self.names[key], self._places[key] = name, str(place)

    def where(self, row: int) -> str:
        return f"sheet {self._sheet.name}, row {row}" if self._sheet.name else f"row {row}"

    def blocks(
        self, progress: Progress = no_progress, numeric: Collection[str] = ()
    ) -> Iterator[pl.DataFrame]:
        """Give the rows in frames of raw text by column key, with `ROW` and the flag `SURPLUS`, and without blank ones.

        The columns in `numeric` are only for `numbers`: they may not be text.
        """
        first_row = self._skip + 1
        for cells in self._sheet.blocks(self._skip, self._width, progress):
            types = cells.schema
            block = cells.select(
                *(
                    _as_text(pl.col(place), types[place], key in numeric).alias(key)
                    for key, place in self._places.items()
                ),
                (pl.col(str(self._width)).str.strip_chars() != "").alias(SURPLUS),
            ).with_row_index(ROW, first_row)
            first_row += len(cells)
            block = self._without_padding(block)
            if self._sample.is_empty():
                self._sample = block.head(_EVIDENCE_ROWS)
            if len(block):
                yield block

    def _without_padding(self, block: pl.DataFrame) -> pl.DataFrame:
        """Drop blank rows, and the header where files were joined end to end."""

        def is_padding(key: str) -> pl.Expr:
            text = pl.col(key).cast(pl.String).fill_null("").str.strip_chars().str.strip_chars("\ufeff\x1a")
            return (text == "") | (text == self.names[key])

        suspects = block.filter(is_padding(next(iter(self.names))))
        if suspects.is_empty():
            return block
        padding = suspects.filter(*map(is_padding, self.names))[ROW]
        return block.filter(~pl.col(ROW).is_in(padding.implode()))

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Yield each row's number and its cleaned cells by column key."""
        for block in self.blocks():
            for row, *cells, surplus in block.iter_rows():
                if surplus:
                    raise InputError(f"In {self.where(row)}, {SURPLUS_CAUSE}")
                yield row, dict(zip(self.names, map(clean_text, cells), strict=True))

    def decimal(self, *keys: str) -> str | None:
        """Give the decimal mark of these columns, judged by the first rows read; None if they leave it open."""
        if keys not in self._decimals:
            self._decimals[keys] = self._judge_decimal(keys)
        return self._decimals[keys]

    def _judge_decimal(self, keys: Sequence[str]) -> str | None:
        cells = self._sampled(keys)
        if own := _proven_mark(cells):
            return own
        delimiter, others = self._sheet.delimiter, self._table_mark
        if not (cells.str.contains(TWO_WAY_NUMBER) & cells.str.contains(",")).any():
            return None if others == "," and delimiter != "," else "."
        if others == "." and delimiter == ",":
            return "."
        return "," if others == "," or (others is None and delimiter == ";") else None

    @cached_property
    def _table_mark(self) -> str | None:
        return _proven_mark(self._sampled(list(self.names)))

    def _sampled(self, keys: Sequence[str]) -> pl.Series:
        rows = self._sample.head(max(100, 4 * _EVIDENCE_ROWS // len(keys)))
        cells = pl.concat([rows[key].cast(pl.String) for key in keys]).drop_nulls().unique()
        return pl.Series([plain_number(cell) for cell in cells], dtype=pl.String)

    def numbers(self, block: pl.DataFrame, keys: Sequence[str]) -> Array:
        """Read columns as (rows, len(keys)) float64, with NaN for whatever is no finite number."""
        columns = [block[key] for key in keys]
        if any(column.dtype == pl.String for column in columns):
            texts = pl.concat([column.cast(pl.String) for column in columns]).fill_null("")
            cells = self._parse(texts, self.decimal(*keys))
        else:
            cells = pl.concat([column.cast(pl.Float64) for column in columns])
        values = cells.to_numpy().reshape(len(keys), -1).T.copy()
        values[np.isinf(values)] = np.nan
        return values

    @staticmethod
    def _parse(cells: pl.Series, decimal: str | None) -> pl.Series:
        plain = cells
        if decimal != ".":
            # Cells that need thought are spoilt for the quick cast, which leaves them to `parse_number`.
            plain = cells.str.replace(".", "?", literal=True)
            plain = plain.str.replace(",", ".", literal=True) if decimal else plain
        values = plain.cast(pl.Float64, strict=False)
        if values.null_count():
            odd = values.is_null().arg_true()
            meanings = {text: parse_number(text, decimal) for text in cells[odd].unique(maintain_order=True)}
            values = values.scatter(odd, cells[odd].replace_strict(meanings, return_dtype=pl.Float64))
        return values


def _as_text(column: pl.Expr, dtype: pl.DataType, numeric: bool) -> pl.Expr:
    if numeric or dtype == pl.String:
        return column
    return column.cast(pl.String).str.strip_suffix(".0").fill_null("")


def _proven_mark(cells: pl.Series) -> str | None:
    """Find the decimal mark of most of the numbers that can be read in only one way."""
    point, comma = (cells.str.contains(NUMBER_PATTERNS[mark]) for mark in ".,")
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    return None if points == commas else "." if points > commas else ","


def open_sheets(file: Path | TextFile) -> list[Sheet]:
    """Open a table file of any kind. The list is empty for a zip archive that is no workbook."""
    source = file if isinstance(file, TextFile) else TextFile(file)
    path, start = source.path, first_bytes(source.path, 32)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return workbook_sheets(path)
    if sheet := statistics_sheet(path):
        return [sheet]
    if cause := unreadable_by_bytes(first_bytes(path, 512)):
        raise InputError(cause)
    return delimited_sheets(source)


def find_tables(path: Path, sheets: Sequence[Sheet], is_header: Callable[[set[str]], bool]) -> list[Table]:
    """Find the table of each sheet that has a row whose column keys satisfy `is_header`."""
    best: dict[str | None, tuple[int, Sheet, int]] = {}
    for sheet in sheets:
        for index, row in enumerate(sheet.head):
            # The widest wins, because a line of details above the table may start with a column's name.
            width = max((place + 1 for place, cell in enumerate(row) if cell.strip()), default=0)
            if width > best.get(sheet.name, (0,))[0] and is_header(set(map(column_key, row)) - {""}):
                best[sheet.name] = width, sheet, index
    return [Table(path, sheet, sheet.head[index], index + 1) for _, sheet, index in best.values()]


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path.name}: {error}") from None


def read_rows(path: Path, required: set[str]) -> list[tuple[int, dict[str, str]]]:
    """Read a small table that has the `required` columns, as (row number, cells by normalised column name)."""
    with naming(path):
        tables = find_tables(path, open_sheets(path), lambda keys: bool(keys) and required <= keys)
        if not tables:
            raise InputError(f"It is not a table with the columns {', '.join(sorted(required))}.")
        return [row for table in tables for row in table.rows()]
