"""One attribute of every shape, held so that a filter over a million takes a millisecond or two."""

import json
import math
import re
from collections import ChainMap
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from spinegui.records import Array, Value

_NUMBER = r"\s*(\d+(?:[.,]\d+)?)\s*"
_AGE = re.compile(r"(\d{3})([YMWD])|(\d+) ?(?:y|yrs?|years?)", re.IGNORECASE)
_IN_A_YEAR = {"Y": 1, "M": 12, "W": 365.25 / 7, "D": 365.25}
_RANGE = re.compile(f"{_NUMBER}[-–]{_NUMBER}")
_OPEN_RANGE = re.compile(f"(>=|<=|[<>≥≤])?{_NUMBER}(\\+)?")


def encode(items: Iterable[Hashable], codes: dict[Any, int]) -> Array:
    """Give each item its number in `codes`, to which new ones are added; -1 for None."""
    return np.array([-1 if item is None else codes.setdefault(item, len(codes)) for item in items], np.int32)


def pack_values(values: Iterable[Value]) -> Array:
    """Turn a column's distinct values into an array of bytes, which an index can hold."""
    return np.frombuffer(json.dumps(list(values)).encode(), np.uint8)


def unpack_values(packed: Array) -> list[Any]:
    """Read what `pack_values` made."""
    return json.loads(packed.tobytes())


def as_number(value: Value) -> float:
    """The number that a value stands for.

    NaN for text that is no number. An age as DICOM writes it, such as 061Y, is in years.
    """
    if isinstance(value, str) and (age := _AGE.fullmatch(value)):
        return int(age[1]) / _IN_A_YEAR[age[2].upper()] if age[1] else float(age[3])
    try:
        number = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (ValueError, OverflowError):
        return math.nan
    return number if math.isfinite(number) else math.nan


def as_bounds(value: Value, whole: bool) -> tuple[float, float]:
    """The least and the greatest number that a value may stand for: `90+`, `<5` and `60-69` are ranges.

    Among `whole` numbers, such as ages, `>89` starts at 90.
    """
    if not math.isnan(number := as_number(value)):
        return number, number
    if (ends := _RANGE.fullmatch(str(value))) and as_number(ends[1]) < as_number(ends[2]):
        return as_number(ends[1]), as_number(ends[2])
    if not (end := _OPEN_RANGE.fullmatch(str(value))):
        return math.nan, math.nan
    number, far = as_number(end[2]), -math.inf if end[1] in ("<", "<=", "≤") else math.inf
    if end[1] in ("<", ">"):
        number = (
            number + math.copysign(1, far) if whole and number.is_integer() else math.nextafter(number, far)
        )
    return min(number, far), max(number, far)


class CategoryColumn:
    """A column of text or numbers, as (n,) codes into a list of its distinct values; -1 is missing."""

    def __init__(self, codes: Array, values: Sequence[Value]) -> None:
        self.codes = codes
        self.values = values

    @cached_property
    def missing(self) -> Array:
        return self.codes < 0

    @cached_property
    def numbers(self) -> Array:
        """Each row's value as a number, or NaN. A range counts as its middle, or as its only end."""
        low, high = self._value_bounds
        return ((np.where(np.isinf(low), high, low) + np.where(np.isinf(high), low, high)) / 2)[self.codes]

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        low, high = self._value_bounds
        return low[self.codes], high[self.codes]

    @cached_property
    def _value_bounds(self) -> Array:
        whole = not any(isinstance(value, float) for value in self.values)
        return np.array([*(as_bounds(value, whole) for value in self.values), (math.nan, math.nan)]).T

    def at(self, rows: Array) -> list[Value | None]:
        return [None if code < 0 else self.values[code] for code in self.codes[rows].tolist()]

    def among(self, texts: Sequence[str]) -> Array:
        """Mark the rows whose value is one of these typed ones, whatever its capitals or its way to write a number."""
        words = {text.casefold() for text in texts}
        # A code such as 007 is not the number 7, nor is 1.10 the number 1.1 in a column that holds both.
        numbers = {as_number(t) for t in texts if not (re.match(r"0\d", t) or t in self._code_of)}
        numbers.discard(math.nan)
        wanted = [
            v.casefold() in words or (bool(numbers and _AGE.fullmatch(v)) and as_number(v) in numbers)
            if isinstance(v, str)
            else v in numbers
            for v in self.values
        ]
        return np.array([*wanted, False])[self.codes]

    def counts(self, present: Array) -> dict[Value, int]:
        """Count each value among the rows of the mask `present`."""
        counts = np.bincount(self.codes[present & ~self.missing], minlength=len(self.values))
        return {self.values[code]: int(counts[code]) for code in np.flatnonzero(counts).tolist()}

    def mapped(self, function: Callable[[Any], Value | None]) -> "CategoryColumn":
        """Make the column that holds `function` of each value."""
        codes: dict[Value, int] = {}
        table = encode([*map(function, self.values), None], codes)
        return CategoryColumn(table[self.codes], list(codes))

    def joined(self, other: "CategoryColumn") -> "CategoryColumn":
        """This column's rows and then the other's."""
        new = [value for value in other.values if value not in self._code_of]
        code_of = ChainMap({value: len(self.values) + n for n, value in enumerate(new)}, self._code_of)
        table = np.array([*(code_of[value] for value in other.values), -1], np.int32)
        values = [*self.values, *new] if new else self.values
        return CategoryColumn(np.concatenate([self.codes, table[other.codes]]), values)

    @cached_property
    def _code_of(self) -> dict[Value, int]:
        return {value: code for code, value in enumerate(self.values)}


class NumberColumn:
    """A measurement: (n,) numbers, NaN where there is none."""

    def __init__(self, numbers: Array) -> None:
        # Filters see the very numbers that tables show.
        self.numbers = numbers.astype(np.float64).round(3)
        self.missing = np.isnan(numbers)
        self.bounds = self.numbers, self.numbers

    def at(self, rows: Array) -> list[Value | None]:
        return [None if math.isnan(number) else number for number in self.numbers[rows].tolist()]

    def among(self, texts: Sequence[str]) -> Array:
        return np.isin(self.numbers, [as_number(text) for text in texts])


Column = CategoryColumn | NumberColumn
