"""Writing rows as CSV, TSV, XLSX or JSON, with text that stays text in a spreadsheet."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from spinegui.errors import ExportError
from spinegui.formats.atomic import Stage, replacing_together
from spinegui.formats.cells import FORMULA_START
from spinegui.progress import watched
from spinegui.records import Progress, Value, no_progress

Row = Sequence[Value | None]

DELIMITERS = {".csv": ",", ".tsv": "\t"}
ENDINGS = (*DELIMITERS, ".xlsx", ".json")
_FORMULA = re.compile(FORMULA_START)


def write_table(
    path: Path, columns: Sequence[str], rows: Iterable[Row], progress: Progress = no_progress
) -> None:
    """Write a table. The ending of `path` picks the format. None and NaN are written as missing."""
    with replacing_together() as stage:
        stage_table(stage, path, columns, rows, progress)


def stage_table(
    stage: Stage, path: Path, columns: Sequence[str], rows: Iterable[Row], progress: Progress = no_progress
) -> None:
    """Write a table as `write_table` does, to be replaced together with other files."""
    ending = path.suffix.lower()
    if ending not in ENDINGS:
        raise ExportError(f"The name {path.name} must end in one of {', '.join(ENDINGS)}.")
    rows = watched(rows, f"Writing {path.name}", progress, every=1000)
    if ending == ".xlsx":
        _write_workbook(stage(path), columns, rows)
        return
    with _open_text(stage(path)) as file:
        if ending == ".json":
            _write_json(file, columns, rows)
        else:
            _write_delimited(file, chain([columns], rows), DELIMITERS[ending])


def _open_text(path: Path) -> IO[str]:
    """Open a file for UTF-8 without a byte-order mark, which R and Python would take for part of a column's name."""
    return path.open("w", encoding="utf-8", errors="replace", newline="")


def table_line(row: Row, delimiter: str) -> str:
    """Format one row of a CSV or TSV file, with its line end."""
    text = io.StringIO()
    _write_delimited(text, [row], delimiter)
    return text.getvalue()


def table_text(columns: Sequence[str], rows: Iterable[Row], delimiter: str) -> str:
    """Give what `write_table` puts in a CSV or TSV file, for the clipboard or a terminal."""
    text = io.StringIO()
    _write_delimited(text, chain([columns], rows), delimiter)
    return text.getvalue()


def _plain(cell: Value | None) -> Value | None:
    """Convert a cell to one of Python's own types, and a number that is not finite to None."""
    if cell is None or isinstance(cell, str):
        return cell
    if hasattr(cell, "__index__"):
        return int(cell)
    return float(cell) if math.isfinite(cell) else None


def _guarded(cell: Value | None) -> Value | None:
    if type(cell) is float:
        return cell if math.isfinite(cell) else None
    return _guarded_text(cell) if isinstance(cell, str) else _plain(cell)


@lru_cache(maxsize=4096)
def _guarded_text(cell: str) -> str:
    # The csv module quotes only the line end that it writes, so a bare return would split the row.
    text = cell.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if _FORMULA.match(text) else text


def _write_delimited(file: IO[str], rows: Iterable[Row], delimiter: str) -> None:
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(_guarded, row) for row in rows)


def _write_json(file: IO[str], columns: Sequence[str], rows: Iterable[Row]) -> None:
    file.write("[")
    for index, row in enumerate(rows):
        record = dict(zip(columns, map(_plain, row), strict=True))
        file.write(("," if index else "") + "\n  " + json.dumps(record, ensure_ascii=False))
    file.write("\n]\n")


class _ExactFloat(float):
    """A float that is formatted with all its digits.

    XlsxWriter formats a number with 16 digits, and a float can need 17.
    """

    __slots__ = ()

    def __format__(self, specification: str) -> str:
        return repr(self)


def _write_workbook(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import XlsxFileError

    try:
        with (
            TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
            Workbook(path, {"constant_memory": True, "tmpdir": scratch}) as book,
        ):
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            for column, name in enumerate(columns):
                sheet.set_column(column, column, max(12, len(name) + 2))
            _write_cells(sheet, 0, columns, book.add_format({"bold": True}))
            for number, row in enumerate(rows, 1):
                _write_cells(sheet, number, row)
    except XlsxFileError as error:
        raise OSError(str(error)) from None
    except UnicodeError:
        raise ExportError("A name holds a character that no workbook can. Export the table as CSV.") from None


def _write_cells(sheet: Any, number: int, row: Row, style: Any = None) -> None:
    for column, cell in enumerate(row):
        if cell is None:
            continue
        if not isinstance(cell, str):
            exact = cell if type(cell) is int else _ExactFloat(cell)
            failed = math.isfinite(exact) and sheet.write_number(number, column, exact)
        elif cell.startswith("<r>"):
            # XlsxWriter would copy this into the file as markup; in pieces, it is escaped.
            failed = sheet.write_rich_string(
                number, column, cell[0], cell[1], cell[2:], *filter(None, [style])
            )
        else:
            failed = sheet.write_string(number, column, cell, style)
        if failed:
            raise ExportError(
                "A worksheet holds 1,048,576 rows, 16,384 columns and 32,767 characters a cell, "
                "and this table is larger. Export it as CSV."
            )
