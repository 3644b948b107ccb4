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


def encode(items: Iterable[Hashable], codes: dict[Any, int]) -> Array:
    """Each item's number in `codes`, to which new ones are added; -1 for None."""
    return np.array([-1 if item is None else codes.setdefault(item, len(codes)) for item in items], np.int32)


def pack_values(values: Iterable[Value]) -> Array:
    return np.frombuffer(json.dumps(list(values)).encode(), np.uint8)


def unpack_values(packed: Array) -> list[Any]:
    return json.loads(packed.tobytes())


def as_number(value: Value) -> float:
    """NaN for text that is no number."""
    try:
        number = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (ValueError, OverflowError):
        return math.nan
    return number if math.isfinite(number) else math.nan


class CodedColumn:
    """Text or numbers as (n,) codes into a list of the distinct values; -1 is missing."""

    def __init__(self, codes: Array, values: Sequence[Value]) -> None:
        self.codes = codes
        self.values = values

    @cached_property
    def missing(self) -> Array:
        return self.codes < 0

    @cached_property
    def numbers(self) -> Array:
        return np.array([*map(as_number, self.values), math.nan])[self.codes]

    def at(self, rows: Array) -> list[Value | None]:
        return [None if code < 0 else self.values[code] for code in self.codes[rows].tolist()]

    def among(self, texts: Sequence[str]) -> Array:
        words = {text.casefold() for text in texts}
        # A code such as 007 is not the number 7.
        numbers = {as_number(text) for text in texts if not re.match(r"0\d", text)}
        wanted = [v.casefold() in words if isinstance(v, str) else v in numbers for v in self.values]
        return np.array([*wanted, False])[self.codes]

    def counts(self, present: Array) -> dict[Value, int]:
        counts = np.bincount(self.codes[present & ~self.missing], minlength=len(self.values))
        return {self.values[code]: int(counts[code]) for code in np.flatnonzero(counts).tolist()}

    def mapped(self, function: Callable[[Any], Value | None]) -> "CodedColumn":
        codes: dict[Value, int] = {}
        table = encode([*map(function, self.values), None], codes)
        return CodedColumn(table[self.codes], list(codes))

    def joined(self, other: "CodedColumn") -> "CodedColumn":
        """This column's rows and then the other's."""
        new = [value for value in other.values if value not in self._code_of]
        code_of = ChainMap({value: len(self.values) + n for n, value in enumerate(new)}, self._code_of)
        table = np.array([*(code_of[value] for value in other.values), -1], np.int32)
        values = [*self.values, *new] if new else self.values
        return CodedColumn(np.concatenate([self.codes, table[other.codes]]), values)

    @cached_property
    def _code_of(self) -> dict[Value, int]:
        return {value: code for code, value in enumerate(self.values)}


class NumberColumn:
    """A measurement: (n,) numbers, NaN where there is none."""

    def __init__(self, numbers: Array) -> None:
        # Filters see the very numbers that tables show.
        self.numbers = numbers.astype(np.float64).round(3)
        self.missing = np.isnan(numbers)

    def at(self, rows: Array) -> list[Value | None]:
        return [None if math.isnan(number) else number for number in self.numbers[rows].tolist()]

    def among(self, texts: Sequence[str]) -> Array:
        return np.isin(self.numbers, [as_number(text) for text in texts])


Column = CodedColumn | NumberColumn
