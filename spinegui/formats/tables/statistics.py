"""The data files of SAS, SPSS and Stata. NHANES is published as SAS transport files."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from spinegui.errors import InputError
from spinegui.formats.tables.sheets import Sheet
from spinegui.formats.text import first_bytes, open_bytes

_TRANSPORT = "SAS transport"
_KINDS = {
    rb"HEADER RECORD\*{7}LIB": (_TRANSPORT, "read_xport"),
    rb"\0{12}\xc2\xea\x81\x60": ("SAS", "read_sas7bdat"),
    rb"\$FL[23]": ("SPSS", "read_sav"),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": ("Stata", "read_dta"),
}
"""By how a file begins: what it is called, and pyreadstat's function for it."""


def statistics_sheet(path: Path) -> Sheet | None:
    """Read a statistics program's file as one sheet. None for any other file."""
    start = first_bytes(path, 32)
    known = [kind for magic, kind in _KINDS.items() if re.match(magic, start)]
    if not known:
        return None
    import pyreadstat

    kind, function = known[0]
    with open_bytes(path) as (content, _):
        data = content.read()
    # A transport file states no encoding.
    options = {"encoding": "latin1", "disable_datetime_conversion": True} if kind == _TRANSPORT else {}
    try:
        columns, about = getattr(pyreadstat, function)(io.BytesIO(data), output_format="dict", **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(f"The {kind} file is damaged ({error}). Download or save it again.") from None
    # That format counts no rows, but it is written in whole records of 80 bytes.
    if kind == _TRANSPORT and len(data) % 80:
        raise InputError("The SAS transport file is cut short. Download it again.")
    labels = about.variable_value_labels
    frame = pl.DataFrame(
        {
            str(place): _column(cells, labels.get(name, {}))
            for place, (name, cells) in enumerate(columns.items())
        }
    )
    frame = frame.with_columns(pl.lit("").alias(str(len(columns))))
    return Sheet(None, None, [list(columns)], lambda skip, width, progress: iter([frame]))


def _column(cells: list[Any], labels: Mapping[Any, str]) -> pl.Series:
    """Give a column's value labels if every value has one, and otherwise its values.

    Numbers stay numbers, not text: an NHANES table has over half a million.
    """
    if labels and all(cell in labels for cell in cells if cell is not None):
        cells = [labels.get(cell) for cell in cells]
    column = pl.Series(cells)
    if column.dtype.is_numeric():
        return column
    return pl.Series(
        ["" if cell is None else str(cell).removesuffix(" 00:00:00") for cell in cells], dtype=pl.String
    )
