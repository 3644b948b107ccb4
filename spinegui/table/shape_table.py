"""`ShapeTable`: the shapes of one or more collections at one moment, a row each."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from spinegui.errors import QueryError
from spinegui.records import Array, Disc, Progress, Query, Span, SpanLike, no_progress
from spinegui.table.columns import Column, NumberColumn
from spinegui.table.data_frames import Cells, pandas_frame, polars_frame, table_columns
from spinegui.table.filters import select
from spinegui.table.keys import Rows, as_rows
from spinegui.table.modes import Modes, TooFewShapes, find_modes
from spinegui.table.overlap import portable, same_subjects
from spinegui.table.row_order import sort_rows
from spinegui.table.shape_columns import ShapeColumns

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


class ShapeTable(ShapeColumns):
    """Every shape of some collections, with its attributes, measurements, neighbours and picture.

    It never changes, so any thread may read it; `Collection.table` gives a new one after an edit. Rows are
    numbers that hold for this table alone, and `where` lists those that are shapes.
    """

    def __repr__(self) -> str:
        return f"<ShapeTable of {', '.join(self.collection_names)}: {self.count:,} shapes>"

    def with_columns(self, columns: Mapping[str, Array]) -> ShapeTable:
        """The same rows with more numbers, such as `Modes.columns()`, to filter on, sort by and export."""
        if taken := set(columns) & set(self.names) - set(self._added):
            raise QueryError(f"There is a column {min(taken)} already.")
        return ShapeTable(self.collections, self.members, {**self._added, **columns})

    @cached_property
    def subjects(self) -> Array:
        """A number for each row that is equal for one person's shapes, also across collections."""
        return same_subjects(self)

    def crops(
        self, rows: Rows, disc: Disc | None = None, cut: bool = True, progress: Progress = no_progress
    ) -> list[Array | None]:
        """The square of X-ray round each body, or round its disc: uint8, upright, with anterior on the right.

        None where there is no image to be had; without `cut`, also where the film would have to be decoded.
        """
        from spinegui.table.crops import table_crops

        return table_crops(self, as_rows(rows), disc, cut, progress)

    def where(self, filters: str | Iterable[str] = ()) -> Array:
        """The rows that pass filters such as `age>=60`, excluded and doubtful shapes among them."""
        return np.flatnonzero(select(self, [filters] if isinstance(filters, str) else filters).passing)

    def standings(self, rows: Rows) -> dict[str, int]:
        """How many of these rows are searchable, and how many are kept out of searches for each cause."""
        rest = as_rows(rows)
        counts = {}
        for name, mask in (
            ("searchable", self.outlined),
            ("only four corners", self.included),
            ("excluded", ~self.categories("excluded").missing),
            ("doubtful", self.categories("review").among(["doubtful"])),
            ("unusable", self.unusable),
        ):
            counts[name] = int(np.count_nonzero(caught := mask[rest]))
            rest = rest[~caught]
        return counts

    def remarks(self, filters: Iterable[str]) -> tuple[str, ...]:
        """What a user should know of these filters, such as the values that they cannot judge."""
        return select(self, filters).remarks

    def sort(self, rows: Rows, by: str, descending: bool = False) -> Array:
        """Order rows by any column, `shape_id` or `unusual`. Missing values come last, and ties keep their order."""
        return sort_rows(self, as_rows(rows), by, descending)

    def modes(self, part: SpanLike | Sequence[Span], rows: Rows | None = None) -> Modes:
        """The main ways in which a part varies among the searchable shapes, or among those of `rows`."""
        given: Any = part
        several = isinstance(given, tuple | list) and any(isinstance(each, Span) for each in given)
        spans = Query.of("", spans=given if several else [given]).spans
        if rows is not None:
            return find_modes(self, spans, as_rows(rows))
        return self.remember(("modes", spans), lambda: find_modes(self, spans))

    def unusual(self, part: SpanLike = "whole") -> Array:
        """For each row, how far its outline is from the usual ones: about 1 for most. NaN if it has none."""
        with suppress(TooFewShapes):
            return self.modes(part).unusual
        return np.full(len(self.present), np.nan)

    def portable(self, query: Query) -> Query:
        """The query for saving or export: with a sketch, if its shape is in no collection that it names."""
        return portable(self, query)

    def to_polars(self, rows: Rows | None = None) -> pl.DataFrame:
        """One row a shape, with `shape_id`, every one of `names`, and `excluded`."""
        return polars_frame(self._cells(rows))

    def to_pandas(self, rows: Rows | None = None) -> pd.DataFrame:
        """As `to_polars`. It needs pandas to be installed."""
        return pandas_frame(self._cells(rows))

    def _cells(self, rows: Rows | None) -> dict[str, Cells]:
        return table_columns(self, self.sort(self.where(), "film") if rows is None else as_rows(rows))

    def _make_column(self, name: str) -> Column:
        if name == "unusual" and not any(name in member.column_names for member in self.members):
            return NumberColumn(self.unusual())
        return super()._make_column(name)
