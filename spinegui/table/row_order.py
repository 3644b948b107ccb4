"""Putting a table's rows in the order of a column."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from spinegui.records import REGIONS, Array, Value, level_order
from spinegui.table.columns import CategoryColumn, as_number
from spinegui.table.shape_columns import ShapeColumns

_DIGITS = re.compile(r"\d+")
_SCALES = (
    *("none", "slight", "mild", "moderate", "severe"),
    *("checked", "unchecked", "doubtful"),
    *REGIONS.values(),
)
"""Words whose order is not that of the alphabet."""


def sort_rows(table: ShapeColumns, rows: Array, by: str, descending: bool) -> Array:
    """Order rows by a column, as `ShapeTable.sort` describes."""
    name = by if by == "shape_id" else table.resolve(by)
    places = table.remember(("order", name), lambda: _places(table, name))[rows]
    return rows[np.argsort(-places if descending else places, kind="stable")]


def _places(table: ShapeColumns, name: str) -> Array:
    """(rows,) numbers that rise with the column; NaN where it is missing."""
    if name == "shape_id":
        return _ranks(table.ids(np.arange(len(table.present))), str)
    column = table.column(name)
    if name == "doubt":  # A shape that an import found unlikely has a reason and no figure.
        return np.where(
            table.categories("review").among(["doubtful"]), 1 + np.nan_to_num(column.numbers), column.numbers
        )
    if not isinstance(column, CategoryColumn):
        return column.numbers
    key = (lambda level: (level_order(level), level)) if name == "level" else _naturally
    places = np.append(_ranks(list(column.values), key), np.nan)[column.codes]
    if name == "film":
        films = places * len(table.members) + table.member_numbers
        places = films + _down_the_film(table, films)
    return places


def _down_the_film(table: ShapeColumns, films: Array) -> Array:
    """Each row's place down its film, from 0 to a half: by level where every body has one, else by position."""
    levels = _places(table, "level")
    by_place = np.isin(films, films[table.present & np.isnan(levels)])
    down = np.where(by_place, table.centres, np.nan_to_num(levels))
    return 0.25 + down / (4 * np.abs(down).max(initial=1))


def _ranks(values: list[Any], key: Callable[[Any], Any]) -> Array:
    keys, ranks = list(map(key, values)), np.empty(len(values))
    ranks[sorted(range(len(keys)), key=keys.__getitem__)] = np.arange(len(keys))
    return ranks


def _naturally(value: Value) -> tuple[int, float, str]:
    """A sort key: numbers, then the words of a scale, then other text, with `film 2` before `film 10`."""
    if not np.isnan(number := as_number(value)):
        return 0, number, str(value)
    text = str(value).casefold()
    if text in _SCALES:
        return 1, _SCALES.index(text), text
    return 2, 0, _DIGITS.sub(lambda digits: digits[0].zfill(12), text)
