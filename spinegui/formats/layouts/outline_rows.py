"""Gathering an outline table's rows, one a vertex, into shapes, at a cost in Python of one step a shape."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
import polars as pl

from spinegui.formats.cells import clean_text, facing_word, is_missing, is_summary, parse_value
from spinegui.formats.film_fields import VERTEX_NUMBERS
from spinegui.formats.layouts.point_table import point_axes
from spinegui.formats.levels import normalise_level
from spinegui.formats.tables.reader import ROW, SURPLUS, SURPLUS_CAUSE, Table
from spinegui.records import MAX_VERTICES, Array, Progress

_LANDMARKS = 12
"""A row of no more points holds landmarks, none of which may be missing. A longer one may end early."""


@dataclass(slots=True)
class ShapeRows:
    """The rows of one shape, so far."""

    row: int
    cells: tuple[str, ...]
    """For each of `RowGatherer.columns`, the first cell that is not blank."""
    pieces: list[Array]
    """Each (n, 2), or (n, 3) with the vertices' numbers."""
    count: int = 0
    varying: tuple[str, ...] = ()
    """The columns in which its rows disagree."""
    fault: tuple[int, str] | None = None
    """The first bad row, and what is wrong with it."""

    def outline(self) -> Array:
        points = self.pieces[0] if len(self.pieces) == 1 else np.concatenate(self.pieces)
        # Numbers that repeat or are missing say nothing of the order.
        if points.shape[1] == 3 and (np.diff(np.sort(points[:, 2])) > 0).all():
            points = points[np.argsort(points[:, 2])]
        return points if points.shape[1] == 2 else np.ascontiguousarray(points[:, :2])


def id_columns(keys: set[str]) -> list[str]:
    """List the columns that tell one shape from another; empty if there are none."""
    film = [key for key in ("film", "image") if key in keys][:1]
    return ["shape_id"] if "shape_id" in keys else [*film, "level"] if film and "level" in keys else []


class RowGatherer:
    """Reads a table's rows into `shapes`, and lists those that belong to none."""

    def __init__(self, table: Table) -> None:
        keys = set(table.names)
        self._table = table
        self.is_wide = not {"x", "y"} <= keys
        """One row a shape, with a pair of columns for each point."""
        self._axes = point_axes(table) if self.is_wide else ["x", "y"]
        self._order = [key for key in VERTEX_NUMBERS if key in keys and not self.is_wide][:1]
        self._id_columns = id_columns(keys)
        used = {*self._id_columns, *self._axes, *self._order}
        self.columns = self._id_columns + [key for key in table.names if key not in used]
        self.shapes: dict[str | tuple[str, ...], ShapeRows] = {}
        self.nameless: list[tuple[int, str]] = []
        """The first row of each run of rows that belongs to no shape, and why."""
        self.remarks: list[int] = []
        """Rows of units or totals."""
        # Cached so that the many shapes with one level or film share one string.
        self._clean = lru_cache(maxsize=4096)(clean_text)
        self._last: ShapeRows | None = None
        self._gap: tuple[int, str] | None = None
        self._named_once = False

    def gather(self, progress: Progress) -> None:
        for block in self._table.blocks(progress, numeric={*self._axes, *self._order}):
            points = self._table.numbers(block, self._axes)
            unread = np.isnan(points)
            if len(self._axes) > 2 * _LANDMARKS:
                unread &= ~self._unused(block)
            faults = np.flatnonzero(unread.any(axis=1) | block[SURPLUS].to_numpy())
            if self._order:
                points = np.hstack([points, self._table.numbers(block, self._order)])
            for start, stop, row, cells in self._runs(block):
                if stop - start == 1 and self._is_remark(cells, points[start, : len(self._axes)]):
                    self.remarks.append(row)
                    continue
                gathered = self._shape_of(row, cells, stop - start)
                if gathered is None:
                    continue
                piece = points[start:stop]
                if self.is_wide:
                    piece = piece.reshape(-1, 2)[~np.isnan(piece).ravel()[::2]]
                gathered.count += len(piece)
                if gathered.count <= MAX_VERTICES:
                    gathered.pieces.append(piece)
                if len(faults) and gathered.fault is None:
                    index = np.searchsorted(faults, start)
                    if index < len(faults) and faults[index] < stop:
                        gathered.fault = self._fault(block, int(faults[index]), points)

    def _unused(self, block: pl.DataFrame) -> Array:
        """Mark the empty pairs of cells at the end of each row, as (rows, axes) bool."""
        texts = pl.concat([block[key].cast(pl.String) for key in self._axes]).fill_null("")
        blanks = [
            text for text in texts.filter(~texts.str.contains(r"^\s*-?\d")).unique() if is_missing(text)
        ]
        empty = texts.is_in(blanks).to_numpy()
        empty = np.asarray(empty.reshape(-1, 2, len(block)).all(axis=1))
        return np.logical_and.accumulate(empty[::-1])[::-1].repeat(2, axis=0).T

    def _runs(self, block: pl.DataFrame) -> Iterator[tuple[int, int, int, tuple[str, ...]]]:
        """Give (start, stop, row number, cells) for each run of rows that differ only in their vertices."""
        changed = pl.any_horizontal(pl.col(key).ne_missing(pl.col(key).shift()) for key in self.columns)
        starts = block.select(changed).to_series().arg_true()
        heads = block.select(ROW, *self.columns)[starts].iter_rows()
        for (start, stop), head in zip(pairwise([*starts, len(block)]), heads, strict=True):
            yield start, stop, head[0], tuple(map(self._clean, head[1:]))

    def _is_remark(self, cells: tuple[str, ...], point: Array) -> bool:
        if is_summary(cells[0]):
            return True
        return not cells[0] and not self.shapes and bool(np.isnan(point).all())

    def _shape_of(self, row: int, cells: tuple[str, ...], rows: int) -> ShapeRows | None:
        names, last = cells[: len(self._id_columns)], self._last
        if not all(names):
            # Merged cells, and people typing, name a shape in its first row alone.
            if last and self._named_once and not self.is_wide:
                return self._continued(last, cells)
            self._gap = row, f"{self._id_columns[names.index('')]} is empty."
            self.nameless.append(self._gap)
            return None
        key = names[0] if len(names) == 1 else names
        gathered = self.shapes.get(key)
        self._named_once = gathered is None and rows == 1
        if gathered is None:
            gathered = self.shapes[key] = ShapeRows(row, cells, [])
        elif cells != gathered.cells:
            self._continued(gathered, cells)
        if gathered is last:
            # Nameless rows in the middle of a shape were vertices of it.
            gathered.fault = gathered.fault or self._gap
        self._last, self._gap = gathered, None
        return gathered

    def _continued(self, gathered: ShapeRows, cells: tuple[str, ...]) -> ShapeRows:
        for column, old, new in zip(self.columns, gathered.cells, cells, strict=True):
            if old and new and column not in gathered.varying and not _same(column, old, new):
                gathered.varying += (column,)
        gathered.cells = tuple(old or new for old, new in zip(gathered.cells, cells, strict=True))
        return gathered

    def _fault(self, block: pl.DataFrame, index: int, points: Array) -> tuple[int, str]:
        cells = block.row(index, named=True)
        if cells[SURPLUS]:
            return cells[ROW], SURPLUS_CAUSE
        axis = self._axes[int(np.isnan(points[index]).argmax())]
        cell = str(cells[axis] or "").strip()
        return cells[ROW], f"{axis} is {cell!r}, not a number." if cell else f"{axis} is empty."


def _same(column: str, one: str, other: str) -> bool:
    if one == other or column in ("film", "image", "subject"):
        return one == other
    if column == "level":
        return normalise_level(one) == normalise_level(other)
    if column == "facing":
        return facing_word(one) == facing_word(other)
    return parse_value(one.casefold()) == parse_value(other.casefold())
