"""A table of findings with its remarks, as rows, as a data frame and as a file."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from spinegui.formats.tables.writer import ENDINGS, Row, write_table
from spinegui.records import AnyPath, Array, Progress, Value, no_progress
from spinegui.reports.targets import check_target
from spinegui.study.groups import Grouping
from spinegui.table.data_frames import Cells, pandas_frame, polars_frame
from spinegui.table.shape_table import ShapeTable

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Per = Literal["shape", "subject"]
Columns = Mapping[str, Array | Sequence[Value | None]]
"""Each is an array of numbers, with NaN where one is missing, or a list of values."""


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Columns of numbers and labels about a cohort, with the remarks that belong to them."""

    table: ShapeTable
    """The table of shapes that they were worked out from."""
    columns: Columns
    remarks: tuple[str, ...]
    """Sentences that belong with the numbers, such as what was left out."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} rows: {', '.join(self.columns)}>"

    def rows(self) -> list[Row]:
        """The cells row by row, with None for a missing one."""
        return list(zip(*map(_as_values, self.columns.values()), strict=True))

    def to_polars(self) -> pl.DataFrame:
        return polars_frame({name: _as_cells(column) for name, column in self.columns.items()})

    def to_pandas(self) -> pd.DataFrame:
        """As `to_polars`. It needs pandas to be installed."""
        return pandas_frame({name: _as_cells(column) for name, column in self.columns.items()})

    def save(self, path: AnyPath, progress: Progress = no_progress) -> None:
        """Writes the table as CSV, TSV, XLSX or JSON, by the ending of `path`."""
        check_target(self.table.collections, Path(path), ENDINGS)
        write_table(Path(path), list(self.columns), self.rows(), progress)


@dataclass(frozen=True, eq=False, repr=False)
class Estimates(Findings):
    """Shares or means by group: all that a summary's figure shows."""

    by: tuple[Grouping, ...]
    measure: str | None
    per: Per
    title: str
    simulated: str
    """`simulated`, `partly simulated` or empty."""
    examples: Array
    """For each of its rows, one of the table's that is in those groups."""
    figures: Mapping[str, Array]
    """Its columns of numbers."""


def _as_values(column: Array | Sequence[Value | None]) -> Sequence[Value | None]:
    if not isinstance(column, np.ndarray):
        return column
    return [None if math.isnan(number) else number for number in column.tolist()]


def _as_cells(column: Array | Sequence[Value | None]) -> Cells:
    """Converts a column for a data frame. If any value is text they all are, as both libraries want one type."""
    if isinstance(column, np.ndarray):
        return column
    if all(value is None for value in column) or any(isinstance(value, str) for value in column):
        return [None if value is None else str(value) for value in column]
    return np.array([math.nan if value is None else value for value in column])
