"""Rows of a table as pandas and polars frames. Neither library is imported until it is asked for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from spinegui.errors import ExportError
from spinegui.records import Array
from spinegui.table.columns import CategoryColumn, Column
from spinegui.table.shape_columns import ShapeColumns

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Cells = Array | Sequence[str | None]
"""Numbers, with NaN where one is missing; or texts."""


def table_columns(table: ShapeColumns, rows: Array) -> dict[str, Cells]:
    """Give every column of a table for some rows, with `shape_id` first."""
    cells = {name: column_cells(table.column(name), rows) for name in [*table.names, "excluded"]}
    return {"shape_id": table.ids(rows), **cells}


def column_cells(column: Column, rows: Array) -> Cells:
    """Give a column's cells for some rows. If any is text they all are, as both libraries want one type."""
    if not isinstance(column, CategoryColumn):
        return column.numbers[rows]
    used = [column.values[code] for code in np.unique(column.codes[rows]).tolist() if code >= 0]
    if any(isinstance(value, str) for value in used or column.values or [""]):
        return [None if value is None else str(value) for value in column.at(rows)]
    whole = all(isinstance(value, int) for value in used) and not column.missing[rows].any()
    return column.numbers[rows].astype(np.int64 if whole else np.float64)


def polars_frame(columns: Mapping[str, Cells]) -> pl.DataFrame:
    import polars as pl

    return pl.DataFrame(
        pl.Series(name, cells, pl.String if isinstance(cells, list) else None, nan_to_null=True)
        for name, cells in columns.items()
    )


def pandas_frame(columns: Mapping[str, Cells]) -> pd.DataFrame:
    try:
        import pandas as pd
    except ImportError:
        raise ExportError("to_pandas needs pandas: run `pip install pandas`, or use to_polars.") from None
    return pd.DataFrame(columns)
