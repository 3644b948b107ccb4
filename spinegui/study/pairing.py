"""The vertebrae that two visits show, and how their measurements have moved."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spinegui.errors import QueryError
from spinegui.records import Array
from spinegui.store.attribute_names import CHANGE, MEASURED
from spinegui.study.limits import LIMITS
from spinegui.study.outcomes import measured_outcome, measurement_of
from spinegui.study.same_vertebrae import pair_vertebrae
from spinegui.study.visits import visit_times
from spinegui.table.shape_table import ShapeTable


@dataclass(frozen=True, eq=False)
class Pairing:
    """k vertebrae, each at one visit and at the next."""

    table: ShapeTable
    """The table of shapes, with a column `NAME_change` on the later ones for each of the `differences`."""
    order: str
    """The attribute that orders the visits."""
    among: Array
    """(rows,) which shapes take part."""
    times: Array
    """(rows,) numbers that rise with the order, and NaN for a shape that has no place in it or takes no part."""
    earlier: Array
    later: Array
    """Both are (k,) rows of the table, by subject and visit, and from the top down."""
    differences: Mapping[str, Array]
    """By the measurement's column: (k,) later values minus earlier ones, NaN where either film lacks it."""

    @classmethod
    def of(cls, table: ShapeTable, order: str, among: Array) -> Pairing:
        """Pairs the vertebrae of the mask `among`. `order` is `NAME`, or `NAME:FIRST,SECOND`."""
        name, times = visit_times(table, order)
        times = np.where(among, times, np.nan)
        earlier, later = pair_vertebrae(table, table.included & ~np.isnan(times), times)
        if not len(later):
            raise QueryError(
                f"No vertebra is on two films of one subject that differ in {name}. "
                f"Give each film its subject and its {name} in a metadata table."
            )
        earlier_of = _on_rows(table, later, earlier)
        later = table.sort(
            later[np.lexsort((table.centres[later], table.films[later], times[later]))], "subject"
        )
        earlier = earlier_of[later].astype(np.int64)
        differences = _differences(table, earlier, later)
        columns = {name + CHANGE: _on_rows(table, later, each) for name, each in differences.items()}
        return cls(table.with_columns(columns), name, among, times, earlier, later, differences)

    def narrowed(self, rows: Array) -> Pairing:
        """The pairs of some of the later rows, in their order."""
        kept = _on_rows(self.table, self.later, np.arange(len(self.later)))[rows]
        kept = kept[~np.isnan(kept)].astype(np.int64)
        differences = {name: each[kept] for name, each in self.differences.items()}
        return replace(self, earlier=self.earlier[kept], later=self.later[kept], differences=differences)

    @cached_property
    def changed(self) -> dict[str, Array]:
        """For each of the `differences`, (k,) whether it is beyond the measurement's limit, if that has one."""
        depths, changed = self.table.measured("depth")[self.earlier], {}
        for name, differences in self.differences.items():
            measurement, unit = MEASURED[name]
            changed[name] = abs(differences) > LIMITS.get(measurement, np.inf) * (depths if unit else 1)
        return changed

    @cached_property
    def relabelled(self) -> Array:
        """(k,) whether both visits give the vertebra a level, but not the same."""
        old, new = (self.table.categories("level").codes[rows] for rows in (self.earlier, self.later))
        return (old != new) & (old >= 0) & (new >= 0)


def _on_rows(table: ShapeTable, rows: Array, values: Array) -> Array:
    column = np.full(len(table.present), np.nan)
    column[rows] = values
    return column


def _differences(table: ShapeTable, earlier: Array, later: Array) -> dict[str, Array]:
    """Subtracts the earlier measurements from the later. Lengths compare only in one unit, and never in pixels."""
    differences = {}
    for name in table.measurement_names:
        if (measurement := measurement_of(name)) and MEASURED[name][1] != "px":
            values = measured_outcome(table, name).values
            difference = (values[later] - values[earlier]).round(3)
            if measurement.unit != "length" or not np.isnan(difference).all():
                differences[name] = difference
    return differences
