"""What a summary is broken down by: the values of an attribute, or bands of a number such as `age:40,60`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spinegui.errors import QueryError
from spinegui.records import Array, Value
from spinegui.table.columns import CategoryColumn, Column, as_number
from spinegui.table.shape_table import ShapeTable


@dataclass(frozen=True, eq=False)
class Grouping:
    """The table's rows sorted into the groups of one attribute."""

    name: str
    labels: Sequence[Value | None]
    """In their order. The last is None, for rows whose group is not known."""
    numbers: Array
    """(rows,) places in `labels`."""
    banded: bool


def label_text(label: Value | None) -> str:
    """Words a group's label."""
    return "unknown" if label is None else str(label)


def split_name(table: ShapeTable, text: str) -> tuple[str, list[str] | None]:
    """Splits `NAME:A,B` into the table's name and the list, if there is one. A name may itself hold a colon."""
    name, colon, listed = text.strip().rpartition(":")
    if not colon or text.strip().casefold() in map(str.casefold, table.names):
        return table.resolve(text.strip()), None
    return table.resolve(name.strip()), [each.strip() for each in listed.split(",")]


def grouping_of(table: ShapeTable, text: str) -> Grouping:
    """Reads `NAME` or `NAME:BANDS`."""
    name, bands = split_name(table, text)
    column = table.column(name)
    if bands is not None:
        return _by_bands(name, column, _edges(text, bands))
    if not isinstance(column, CategoryColumn):
        raise QueryError(f"{name} is a measurement, so give the start of each band, as in {name}:0.1,0.2.")
    return _by_values(table, name, column)


def _by_values(table: ShapeTable, name: str, column: CategoryColumn) -> Grouping:
    """Makes a group for each value. Those that differ only in capitals are one, as they are to a filter."""
    rows = np.flatnonzero(table.present & ~column.missing)
    examples = table.sort(rows[np.unique(column.codes[rows], return_index=True)[1]], name)
    places: dict[Value, int] = {}
    labels: list[Value | None] = []
    numbers = np.full(len(column.values) + 1, -1)
    for code in column.codes[examples].tolist():
        value = column.values[code]
        if (key := value.casefold() if isinstance(value, str) else value) not in places:
            places[key] = len(labels)
            labels.append(value)
        numbers[code] = places[key]
    numbers[numbers < 0] = len(labels)
    return Grouping(name, [*labels, None], numbers[column.codes], banded=False)


def _edges(text: str, bands: list[str]) -> list[float]:
    edges = [as_number(band) for band in bands]
    for band, edge in zip(bands, edges, strict=True):
        if math.isnan(edge):
            raise QueryError(
                f"In {text!r}, the band {band!r} is no number. Give where each starts: age:40,60."
            )
    for lower, upper in pairwise(edges):
        if upper <= lower:
            raise QueryError(f"In {text!r}, the bands must rise, but {upper:g} follows {lower:g}.")
    return edges


def _by_bands(name: str, column: Column, edges: list[float]) -> Grouping:
    """Makes a group for each band. A value that is a range, such as `90+`, is in a band only if all of it is."""
    known = column.numbers[~np.isnan(column.numbers)]
    if not len(known) and not column.missing.all():
        raise QueryError(f"{name} holds no numbers, so it has no bands. Write just {name}.")
    low, high = (np.searchsorted(edges, end, side="right") for end in column.bounds)
    numbers = np.where((low == high) & ~np.isnan(column.numbers), low, len(edges) + 1)
    ends = np.concatenate([edges, *column.bounds])
    whole = isinstance(column, CategoryColumn) and not (ends[np.isfinite(ends)] % 1).any()
    between = [_band_label(start, end, whole) for start, end in pairwise(edges)]
    labels = [f"under {edges[0]:.10g}", *between, f"{edges[-1]:.10g} and over", None]
    return Grouping(name, labels, numbers, banded=True)


def _band_label(start: float, end: float, whole: bool) -> str:
    if not whole:
        return f"{start:.10g} to under {end:.10g}"
    return f"{start:.10g}" if end == start + 1 else f"{start:.10g} to {end - 1:.10g}"


def combine(numbers: Sequence[Array], size: int) -> Array:
    """Gives each combination that occurs in some (size,) arrays a number, in order. All numbers start from 0."""
    combined = np.zeros(size, np.int64)
    for each in numbers:
        combined = np.unique(combined * (each.max(initial=0) + 1) + each, return_inverse=True)[1]
    return combined
