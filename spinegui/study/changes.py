"""Each vertebra from one visit to the next."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from spinegui.errors import QueryError
from spinegui.records import Array, Value, as_list, counted
from spinegui.store.attribute_names import MEASURED
from spinegui.study.findings import Findings
from spinegui.study.limits import LIMITS
from spinegui.study.outcomes import measured_outcome, measurement_of
from spinegui.study.pairing import pair_vertebrae
from spinegui.study.visits import visit_times
from spinegui.table.filters import select
from spinegui.table.shape_table import ShapeTable

_MOST_NAMED = 20


@dataclass(frozen=True, eq=False)
class Pairing:
    """The vertebrae that two visits show, and the later value minus the earlier of each measurement."""

    table: ShapeTable
    order: str
    """The attribute that orders the visits."""
    times: Array
    """(rows,) numbers that rise with it, and NaN for a shape that takes no part."""
    earlier: Array
    later: Array
    """Both are (k,) rows of the table, film by film from the top down."""
    differences: Mapping[str, Array]
    """By the measurement's column: (k,) numbers, NaN where either film lacks it."""

    @classmethod
    def of(cls, table: ShapeTable, order: str, among: Array | None = None) -> Pairing:
        """`among` is a (rows,) mask of the shapes that take part."""
        name, times = visit_times(table, order)
        times = np.where(table.present if among is None else among, times, np.nan)
        earlier, later = pair_vertebrae(table, table.included & ~np.isnan(times), times)
        if not len(later):
            raise QueryError(
                f"No vertebra is on two films of one subject that differ in {name}. "
                f"Give each film its subject and its {name} in a metadata table."
            )
        earlier_of = np.full(len(times), -1)
        earlier_of[later] = earlier
        later = table.sort(
            later[np.lexsort((table.centres[later], table.films[later], times[later]))], "subject"
        )
        return cls(
            table, name, times, earlier_of[later], later, _differences(table, earlier_of[later], later)
        )

    def beyond(self, name: str) -> Array:
        """(k,) whether a measurement has moved further than it does on a film that is only turned and rescaled."""
        measurement, unit = MEASURED[name]
        limit = LIMITS[measurement] * (self.table.measured("depth")[self.earlier] if unit else 1)
        return abs(self.differences[name]) > limit

    def with_changes(self) -> ShapeTable:
        """The table, with the `NAME_change` columns on the later shapes."""
        columns = {f"{name}_change": np.full(len(self.times), np.nan) for name in self.differences}
        for column, differences in zip(columns.values(), self.differences.values(), strict=True):
            column[self.later] = differences
        return self.table.with_columns(columns)

    def relabelled(self) -> Array:
        """(k,) whether both visits give the vertebra a level, but not the same."""
        old, new = self.table.coded("level").codes[[self.earlier, self.later]]
        return (old != new) & (old >= 0) & (new >= 0)


@dataclass(frozen=True, eq=False, repr=False)
class Changes(Findings):
    """A row for each vertebra and visit after its first. docs/study.md says what its columns hold."""

    pairing: Pairing


def find_changes(table: ShapeTable, order: str, where: str | Iterable[str] = ()) -> Changes:
    """Pairs the shapes that pass `where` from visit to visit. `order` is `NAME`, or `NAME:FIRST,SECOND`."""
    selection = select(table, as_list(where))
    return changes_of(Pairing.of(table, order, selection.passing), selection.passing, selection.remarks)


def changes_of(pairing: Pairing, among: Array, remarks: Sequence[str] = ()) -> Changes:
    """Lays the pairing out as a table. `among` is the mask that it was made with."""
    table, earlier, later, order = pairing.table, pairing.earlier, pairing.later, pairing.order
    old_levels, new_levels = table.values("level", earlier), table.values("level", later)
    columns: dict[str, Array | Sequence[Value | None]] = {
        "subject": table.values("subject", later),
        "level": [new or old for old, new in zip(old_levels, new_levels, strict=True)],
        "earlier_id": table.keys(earlier),
        "shape_id": table.keys(later),
        f"earlier_{order}": table.values(order, earlier),
        order: table.values(order, later),
        **{f"{name}_change": differences for name, differences in pairing.differences.items()},
        "earlier_level": old_levels,
        "changed": _changed(pairing),
    }
    return Changes(pairing.with_changes(), columns, (*remarks, *pairing_remarks(pairing, among)), pairing)


def pairing_remarks(pairing: Pairing, among: Array) -> list[str]:
    """What was paired, what was not, and where the levels disagree."""
    table, later, times = pairing.table, pairing.later, pairing.times
    timed, people = np.flatnonzero(~np.isnan(times)), table.subjects
    first = np.full(people.max() + 1, np.inf)
    np.minimum.at(first, people[timed], times[timed])
    unpaired = (times > first[people]) & table.coded("excluded").missing
    unpaired[later] = False
    simulated = table.simulated(later)
    remarks = [
        f"Paired with an earlier visit: {counted(len(later), 'shape')} of "
        f"{counted(len(np.unique(people[later])), 'subject')}{f' ({simulated})' if simulated else ''}."
    ]
    unchecked = table.coded("review").among(["unchecked"])
    shapes = {
        "Paired, but outlined automatically and unchecked at either visit: {}.": (
            unchecked[pairing.earlier] | unchecked[later]
        ),
        "Not found at an earlier visit: {}.": unpaired & table.included,
        "Not paired, since the outline is doubtful: {}.": unpaired & ~table.included,
        "Left out, since their film has no place in the order: {}.": among & np.isnan(times),
    }
    remarks += [text.format(counted(int(mask.sum()), "shape")) for text, mask in shapes.items() if mask.any()]
    return remarks + _level_remarks(pairing)


def _level_remarks(pairing: Pairing) -> list[str]:
    """One sentence for each two films."""
    table, relabelled = pairing.table, pairing.relabelled()
    earlier, later = pairing.earlier[relabelled], pairing.later[relabelled]
    examples = np.sort(np.unique(table.films[later], return_index=True)[1])
    facts = [table.values(name, rows[examples]) for rows in (earlier, later) for name in ("level", "film")]
    remarks = [
        f"The levels disagree: {old} on {old_film} is {new} on {new_film}."
        for old, old_film, new, new_film in zip(*facts, strict=True)
    ]
    if (more := len(remarks) - _MOST_NAMED) > 0:
        remarks[_MOST_NAMED:] = [f"So they do on {more:,} more films: compare earlier_level with level."]
    return remarks


def _differences(table: ShapeTable, earlier: Array, later: Array) -> dict[str, Array]:
    """Lengths compare only in one unit, and never in pixels."""
    differences = {}
    for name in table.measurement_names:
        if (measurement := measurement_of(name)) and MEASURED[name][1] != "px":
            values = measured_outcome(table, name).values
            difference = (values[later] - values[earlier]).round(3) + 0.0
            if measurement.unit != "length" or not np.isnan(difference).all():
                differences[name] = difference
    return differences


def _changed(pairing: Pairing) -> list[str | None]:
    """For each pair, the names of the measurements that have moved beyond their limits."""
    names = list(pairing.differences)
    flags = sum(pairing.beyond(name).astype(np.int64) << bit for bit, name in enumerate(names))
    sets, places = np.unique(flags, return_inverse=True)
    texts = [" ".join(name for bit, name in enumerate(names) if each >> bit & 1) for each in sets.tolist()]
    return [texts[place] or None for place in places.tolist()]
