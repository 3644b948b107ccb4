"""The cells of a table file, before a header is chosen."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from spinegui.records import Progress

HEAD_ROWS = 50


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


def block_schema(width: int) -> dict[str, type[pl.String]]:
    return {str(column): pl.String for column in range(width + 1)}


def as_block(rows: Sequence[list[str]], width: int) -> pl.DataFrame:
    padded = [[*row[:width], *[""] * (width - len(row)), "".join(row[width:])] for row in rows]
    return pl.DataFrame(padded, schema=block_schema(width), orient="row")
