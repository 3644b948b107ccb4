"""Putting a person's films in the order of their visits, by an attribute such as a date or a visit's number."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from spinegui.errors import InputError, QueryError
from spinegui.formats.cells import parse_time, settled_dates
from spinegui.records import Array, Value
from spinegui.study.groups import split_name
from spinegui.table.columns import CategoryColumn, as_number
from spinegui.table.shape_table import ShapeTable

_NUMBERED = re.compile(r"(\D*)(\d+(?:\.\d+)?)(\D*)")


def visit_times(table: ShapeTable, order: str) -> tuple[str, Array]:
    """Reads `NAME` or `NAME:FIRST,SECOND`. Gives the name, and (rows,) numbers that rise with time, or NaN."""
    name, listed = split_name(table, order)
    if not isinstance(column := table.column(name), CategoryColumn):
        raise QueryError(f"{name} is a measurement. Order the visits by an attribute, such as a date.")
    values = list(column.counts(table.present))
    keys = _keys_in_list(name, values, listed) if listed else _keys(name, values)
    ranks = {key: rank for rank, key in enumerate(sorted({key for key in keys if key is not None}))}
    rank_of = {value: ranks.get(key, math.nan) for value, key in zip(values, keys, strict=True)}
    times = np.array([*(rank_of.get(value, math.nan) for value in column.values), math.nan])[column.codes]
    return name, _times_of_films(table, name, times)


def _keys_in_list(name: str, values: list[Value], listed: list[str]) -> Sequence[int | None]:
    """Gives each value its place in the list. One that is not listed is no visit."""
    words, held = [word.casefold() for word in listed], [str(value).casefold() for value in values]
    if absent := [word for word in listed if word.casefold() not in held]:
        raise QueryError(f"No film has the {name} {absent[0]!r}. Its values include {_some(values)}.")
    return [words.index(word) if word in words else None for word in held]


def _keys(name: str, values: list[Value]) -> Sequence[Any]:
    """Reads values as numbers, as texts that differ only in a number, or as dates.

    The alphabet is no order: it would put `post` before `pre`.
    """
    if not any(map(math.isnan, numbers := [as_number(value) for value in values])):
        return numbers
    parts = [found for value in values if (found := _NUMBERED.fullmatch(str(value).casefold()))]
    if len(parts) == len(values) and len({(each[1].strip(), each[3].strip()) for each in parts}) == 1:
        return [float(each[2]) for each in parts]
    try:
        return [parse_time(text).replace(tzinfo=None) for text in settled_dates(list(map(str, values)))]
    except InputError as error:
        raise QueryError(
            f"The order of the visits cannot be told from {name}, whose values include {_some(values)}. {error} "
            f"Or give the values from first to last, as in {name}:before,after."
        ) from None


def _times_of_films(table: ShapeTable, name: str, times: Array) -> Array:
    """Gives each row the time of its film. A shape that was drawn on it later may lack one of its own."""
    known, of_film = np.flatnonzero(table.present & ~np.isnan(times)), np.full(len(times), np.nan)
    films = np.unique(table.films, return_inverse=True)[1]
    of_film[films[known]] = times[known]
    if len(mixed := known[of_film[films[known]] != times[known]]):
        raise QueryError(
            f"{name} differs among the shapes of the film {table.values('film', mixed[:1])[0]}, so it is no order "
            "of visits. Name an attribute of the films, such as a date."
        )
    return of_film[films]


def _some(values: list[Value]) -> str:
    return ", ".join(sorted(map(str, values))[:6])
