"""Filters such as `level=L1,L2` and `age>=60`."""

from __future__ import annotations

import csv
import io
import math
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from spinegui.errors import QueryError
from spinegui.formats.levels import normalise_level
from spinegui.records import Array
from spinegui.table.columns import CategoryColumn, as_number
from spinegui.table.shape_columns import ShapeColumns

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SPELLINGS = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!=", "=>": ">=", "=<": "<=", "<>": "!="}
_SIGN = re.compile(r"\s*(<=|>=|!=|==|=>|=<|<>|[=<>≤≥≠])\s*")


@dataclass(frozen=True)
class Filter:
    """One condition on a column, such as `age>=60`."""

    name: str
    sign: str
    values: tuple[str, ...]
    """For `=` and `!=` an empty text stands for a missing value."""

    @classmethod
    def parse(cls, text: str, names: Iterable[str] = ()) -> Filter:
        """Read a filter from its text. `names` are tried first, since an attribute's name may itself hold a sign."""
        text = text.strip()
        known = [_SIGN.match(text, len(name)) for name in sorted(names, key=len) if text.startswith(name)]
        sign = next((found for found in reversed(known) if found), _SIGN.search(text, 1))
        if sign is None:
            raise QueryError(f"{text!r} is not a filter. Write one as level=L1,L2 or sex!=male or age>=60.")
        name, symbol, rest = text[: sign.start()], _SPELLINGS.get(sign[1], sign[1]), text[sign.end() :]
        if symbol not in _COMPARISONS:
            cells = next(csv.reader(io.StringIO(rest), skipinitialspace=True), [""])
            return cls(name, symbol, tuple(cell.strip() for cell in cells))
        if math.isnan(as_number(rest)):
            raise QueryError(f"In the filter {text!r}, {symbol} must be followed by one number.")
        if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", rest):
            raise QueryError(
                f"In the filter {text!r}, {rest} can be read two ways. Write it without a comma."
            )
        return cls(name, symbol, (rest,))

    def __str__(self) -> str:
        quoted = [
            '"{}"'.format(v.replace('"', '""')) if re.search('^[=<>]|[,"\n]', v) else v for v in self.values
        ]
        return self.name + self.sign + ",".join(self.values if self.sign in _COMPARISONS else quoted)


@dataclass(frozen=True)
class Filtered:
    """The outcome of some filters, for each row of a table."""

    passing: Array
    """(rows,) bool."""
    unknown: Array
    """(rows,) bool: left out for a value that is missing or does not tell, and for nothing else."""
    remarks: tuple[str, ...]


def select(table: ShapeColumns, where: Iterable[str], among: Array | None = None) -> Filtered:
    """Apply filters to the rows of the mask `among`, which by default holds every shape."""
    among = table.present if among is None else among
    passing, not_failing = among.copy(), among.copy()
    remarks = []
    for text in where:
        typed = Filter.parse(text, table.names)
        rule = Filter(table.resolve(typed.name), typed.sign, typed.values)
        passes, unknown = _compare(table, rule) if rule.sign in _COMPARISONS else _among(table, rule)
        if rule.sign == "=" and not (passes & among).any():
            remarks.append(_nothing_has(table, rule, among))
        remarks += _undecided(table, rule, unknown & among)
        passing &= passes
        not_failing &= passes | unknown
    return Filtered(passing, not_failing & ~passing, tuple(remarks))


def _compare(table: ShapeColumns, rule: Filter) -> tuple[Array, Array]:
    column = table.column(rule.name)
    if np.isnan(column.numbers).all() and not column.missing.all():
        raise QueryError(f"{rule.name} holds no numbers, so {rule.sign} does not apply. Use {rule.name}=a,b.")
    low, high = (_COMPARISONS[rule.sign](end, as_number(rule.values[0])) for end in column.bounds)
    return low & high, (low != high) | np.isnan(column.numbers)


def _undecided(table: ShapeColumns, rule: Filter, unknown: Array) -> list[str]:
    """Names the values, such as `old`, or `90+` for age>=95, of which a comparison cannot be told."""
    column = table.column(rule.name)
    counts = column.counts(unknown) if isinstance(column, CategoryColumn) else {}
    values = ", ".join(sorted(map(str, counts))[:10])
    remark = f"Left out because it cannot be told whether {rule}: {sum(counts.values()):,}, with {values}."
    return [remark] if counts else []


def _among(table: ShapeColumns, rule: Filter) -> tuple[Array, Array]:
    column = table.column(rule.name)
    values = [(rule.name == "level" and normalise_level(value)) or value for value in rule.values if value]
    among = column.among(values)
    about_missing = "" in rule.values
    unknown = column.missing & (not about_missing)
    if rule.sign == "!=":
        return ~among & ~column.missing, unknown
    return among | (column.missing & about_missing), unknown


def _nothing_has(table: ShapeColumns, rule: Filter, among: Array) -> str:
    column = table.column(rule.name)
    values = list(map(str, column.counts(among))) if isinstance(column, CategoryColumn) else []
    hint = f" Its values are {', '.join(sorted(values))}." if 0 < len(values) <= 30 else ""
    return f"No shape has {rule}.{hint}"
