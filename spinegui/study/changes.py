"""Each vertebra from one visit to the next, as a table."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from spinegui.records import AnyPath, Progress, as_list, counted, no_progress
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.store.attribute_names import CHANGE
from spinegui.study.findings import Columns, Findings
from spinegui.study.pairing import Pairing
from spinegui.table.filters import select
from spinegui.table.shape_table import ShapeTable

_MOST_NAMED = 20


@dataclass(frozen=True, eq=False, repr=False)
class Changes(Findings):
    """A row for each vertebra and visit after its first. docs/exporting.md says what its columns hold."""

    pairing: Pairing

    def save(
        self,
        path: AnyPath,
        progress: Progress = no_progress,
        *,
        coded: bool = False,
        keep: Iterable[str] = (),
    ) -> None:
        """Writes the table. A `coded` one has codes for ids, and the visits' values only if `keep` names them."""
        columns = _columns(self.pairing, Disclosure(self.table, coded, keep)) if coded else self.columns
        Findings.save(replace(self, columns=columns), path, progress)


def find_changes(table: ShapeTable, order: str, where: str | Iterable[str] = ()) -> Changes:
    """Pairs the shapes that pass `where` from visit to visit. `order` is `NAME`, or `NAME:FIRST,SECOND`."""
    selection = select(table, as_list(where))
    pairing = Pairing.of(table, order, selection.passing)
    return changes_of(pairing, (*selection.remarks, *pairing_remarks(pairing)))


def changes_of(pairing: Pairing, remarks: tuple[str, ...] = ()) -> Changes:
    """Makes the table of changes of vertebrae that have been paired."""
    return Changes(pairing.table, _columns(pairing, Disclosure(pairing.table)), remarks, pairing)


def _columns(pairing: Pairing, disclosure: Disclosure) -> Columns:
    earlier, later, order = pairing.earlier, pairing.later, pairing.order
    old_levels, new_levels = disclosure.cells("level", earlier), disclosure.cells("level", later)
    return {
        "subject": disclosure.cells("subject", later),
        "level": [new or old for old, new in zip(old_levels, new_levels, strict=True)],
        "earlier_id": disclosure.cells("shape_id", earlier),
        "shape_id": disclosure.cells("shape_id", later),
        f"earlier_{order}": disclosure.cells(order, earlier),
        order: disclosure.cells(order, later),
        **{name + CHANGE: differences for name, differences in pairing.differences.items()},
        "earlier_level": old_levels,
        "changed": _changed(pairing),
    }


def pairing_remarks(pairing: Pairing) -> list[str]:
    """What was paired, what was not, and where the levels disagree."""
    table, later, times = pairing.table, pairing.later, pairing.times
    timed, people = np.flatnonzero(~np.isnan(times)), table.subjects
    first = np.full(people.max() + 1, np.inf)
    np.minimum.at(first, people[timed], times[timed])
    unpaired = (times > first[people]) & table.categories("excluded").missing
    unpaired[later] = False
    simulated = table.simulated(later)
    remarks = [
        f"Paired with an earlier visit: {counted(len(later), 'shape')} of "
        f"{counted(len(np.unique(people[later])), 'subject')}{f' ({simulated})' if simulated else ''}."
    ]
    unchecked = table.categories("review").among(["unchecked"])
    shapes = {
        "Paired, but outlined automatically and unchecked at either visit: {}.": (
            unchecked[pairing.earlier] | unchecked[later]
        ),
        "Not found at an earlier visit: {}.": unpaired & table.included,
        "Not paired, since the outline is doubtful: {}.": unpaired & ~table.included,
        "Left out, since their film has no place in the order: {}.": pairing.among & np.isnan(times),
    }
    remarks += [text.format(counted(int(mask.sum()), "shape")) for text, mask in shapes.items() if mask.any()]
    return remarks + _level_remarks(pairing)


def _level_remarks(pairing: Pairing) -> list[str]:
    """Says where the levels disagree, in one sentence for each two films."""
    table, relabelled = pairing.table, pairing.relabelled
    earlier, later = pairing.earlier[relabelled], pairing.later[relabelled]
    examples = np.sort(np.unique(table.films[later], return_index=True)[1])
    facts = [table.values(name, rows[examples]) for rows in (earlier, later) for name in ("level", "film")]
    remarks = [
        f"The levels disagree: {old} on {old_film} is {new} on {new_film}."
        for old, old_film, new, new_film in zip(*facts, strict=True)
    ]
    if (more := len(remarks) - _MOST_NAMED) > 0:
        remarks[_MOST_NAMED:] = [
            f"More films on which they disagree: {more:,}. Compare earlier_level with level."
        ]
    return remarks


def _changed(pairing: Pairing) -> list[str | None]:
    """For each pair, the names of the measurements that have moved beyond their limits."""
    names = list(pairing.differences)
    flags = sum(pairing.changed[name].astype(np.int64) << bit for bit, name in enumerate(names))
    sets, places = np.unique(flags, return_inverse=True)
    texts = [" ".join(name for bit, name in enumerate(names) if each >> bit & 1) for each in sets.tolist()]
    return [texts[place] or None for place in places.tolist()]
