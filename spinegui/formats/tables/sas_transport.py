"""SAS transport files (.xpt), in which NHANES is published."""

from __future__ import annotations

import io
from pathlib import Path

import polars as pl

from spinegui.errors import InputError
from spinegui.formats.tables.sheets import Sheet
from spinegui.formats.text import open_bytes


def transport_sheet(path: Path) -> Sheet:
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
