"""What a summary counts or averages in each shape, with what cannot be told kept apart from a no."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spinegui.errors import QueryError
from spinegui.geometry.measurements import MEASUREMENTS, Measurement
from spinegui.records import CORNER_COLUMNS, Array
from spinegui.store.attribute_names import MEASURED
from spinegui.store.grades import DISPUTED, GRADED_CORNERS
from spinegui.table.columns import CategoryColumn
from spinegui.table.filters import Filter, select
from spinegui.table.shape_table import ShapeTable

_NO_ANSWERS = (DISPUTED, "unreadable", "unclear")


@dataclass(frozen=True, eq=False)
class Outcome:
    """The answer to a summary's question, for each of a table's rows."""

    values: Array
    """(rows,) a measure's numbers, or 1 for yes and 0 for no. NaN where it cannot be told."""
    applies: Array
    """(rows,) False where there is nothing to ask: the shape is doubtful, or has no disc for a disc's filter."""
    names: tuple[str, ...]
    """The columns that it was read from."""
    remarks: tuple[str, ...] = ()


def measurement_of(name: str) -> Measurement | None:
    """The measurement that a column holds, if it holds one."""
    return MEASUREMENTS[MEASURED[name][0]] if name in MEASURED else None


def counted_outcome(table: ShapeTable, filters: Sequence[str]) -> Outcome:
    """Answers yes where every filter passes, and no where any is known to fail."""
    yes, no, applies = table.included.copy(), np.zeros_like(table.included), table.included.copy()
    names, remarks = [], list[str]()
    for text in filters:
        rule, selection = Filter.parse(text, table.names), select(table, [text])
        names.append(name := table.resolve(rule.name))
        unknown = selection.unknown | _unmeasured(table, name) | _unanswered(table, name, rule)
        plain = _without_spur(table, name)
        passing = np.where(plain, _passes_without_spur(rule), selection.passing & ~unknown)
        yes &= passing
        no |= ~passing & (plain | ~unknown)
        applies &= _has_part(table, name)
        remarks += selection.remarks
    values = np.where(yes, 1, np.where(no & table.included, 0, np.nan))
    return Outcome(values, applies, tuple(names), tuple(remarks))


def measured_outcome(table: ShapeTable, typed: str) -> Outcome:
    """Takes a column's numbers as the answers. A range such as `90+` is none."""
    column = table.column(name := table.resolve(typed))
    if np.isnan(column.numbers).all() and not column.missing.all():
        raise QueryError(f"{name} holds no numbers, so it has no mean. Count it instead, as in {name}=a,b.")
    low, high = column.bounds
    known = table.included & (low == high) & ~_unmeasured(table, name)
    return Outcome(np.where(known, low, np.nan), table.included & _has_part(table, name), (name,))


def _unmeasured(table: ShapeTable, name: str) -> Array:
    """Marks the rows that a spur's measurement misses: four corners show none, whether there is one or not."""
    measurement = measurement_of(name)
    return ~table.outlined if measurement and measurement.corner else np.zeros_like(table.present)


def _unanswered(table: ShapeTable, name: str, rule: Filter) -> Array:
    """Marks the rows with a grade such as `disputed`, which answers no filter but one that names it."""
    column, named = table.column(name), {value.casefold() for value in rule.values}
    if not isinstance(column, CategoryColumn) or name in CORNER_COLUMNS:
        return np.zeros_like(table.present)
    return column.among([word for word in _NO_ANSWERS if word not in named])


def _without_spur(table: ShapeTable, name: str) -> Array:
    """Marks the rows whose severity or spur's angle is missing only because the corner has no spur."""
    for corner in GRADED_CORNERS:
        kind = name.replace("_severity", "_type", 1)
        if name.partition("@")[0] == f"{corner}_severity" and kind in table.names:
            return table.column(name).missing & table.column(kind).among(["none"])
        if name == f"{corner}_spur_angle_deg":
            return table.column(name).missing & ~table.column(f"{corner}_spur_ratio").missing & table.outlined
    return np.zeros_like(table.present)


def _passes_without_spur(rule: Filter) -> bool:
    is_named = any(value.casefold() in ("", "none") for value in rule.values)
    return rule.sign == ("=" if is_named else "!=")


def _has_part(table: ShapeTable, name: str) -> Array:
    measurement = measurement_of(name)
    return table.below >= 0 if measurement and measurement.of_disc else table.present
