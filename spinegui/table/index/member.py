"""What one collection brings to a table of shapes, at one moment.

It is the saved index (the base) followed by the shapes that have changed since (the tail), whose rows
in the base no longer count. So an edit is searchable at once, and nothing is rebuilt for it.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import accumulate

import numpy as np

from spinegui.geometry.stack import MOST_BODIES
from spinegui.matching import ShapeIndex
from spinegui.records import Array, Progress
from spinegui.store.attribute_names import folded
from spinegui.store.store import IN_LIST, State, Store, listed
from spinegui.table.columns import CategoryColumn
from spinegui.table.index.crop_file import CropFile
from spinegui.table.index.pairs import Pairs
from spinegui.table.index.segment import Segment, derive


@dataclass(frozen=True, eq=False)
class Member:
    """The rows of one collection in one state. It never changes, so any thread may read it."""

    store: Store
    crop_file: CropFile
    state: State
    segments: tuple[Segment, ...]
    """The base, and then the tail in the pieces that it came in."""
    index: ShapeIndex
    pairs: Pairs
    present: Array
    """Which rows are shapes of the collection."""

    def after(self, state: State, changed: Sequence[str], progress: Progress) -> Member:
        """The member of the store's present state, given the ids of the shapes that have changed."""
        if not changed:
            return replace(self, state=state)
        tail, bodies = derive(self.store, changed, progress)
        old = self._rows(changed)
        present = np.concatenate([self.present, np.ones(len(tail), bool)])
        present[old[old >= 0]] = False
        later = replace(self, state=state, present=present)
        if len(tail):
            later = replace(later, segments=(*self.segments, tail), index=self.index.extended(bodies.samples))
        new = later._rows(changed)
        pairs = self.pairs.moved(old[old >= 0], new[old >= 0], len(present))
        # A grade or an attribute moves a shape to the tail, but leaves the discs of its film as they are.
        altered = [pair for pair in zip(old, new, strict=True) if len(set(map(later._disc_digest, pair))) > 1]
        if mates := later._film_mates([row for pair in altered for row in pair if row >= 0], len(changed)):
            segment, bodies = derive(self.store, mates, progress)
            rows = later._rows(list(segment))
            bodies.films[rows < 0] = -1  # Added by another program just now: the next state has it.
            pairs = pairs.renewed(rows, Pairs.find(bodies, progress))
        return replace(later, pairs=pairs)

    def row(self, shape_id: str) -> int | None:
        for number in reversed(range(len(self.segments))):
            if (row := self.segments[number].row(shape_id)) is not None:
                row += self._starts[number]
                return row if self.present[row] else None
        return None

    def carried(self, earlier: Member, rows: Array) -> Array:
        """The rows here, or -1, of some shapes of an earlier state. Only those that have changed are looked up."""
        shared = sum(
            len(ours) for ours, theirs in zip(self.segments, earlier.segments, strict=False) if ours is theirs
        )
        unmoved = rows < shared
        unmoved[unmoved] = self.present[rows[unmoved]]
        found, ids = rows.copy(), list(map(earlier.id_at, rows[~unmoved].tolist()))
        found[~unmoved] = self._rows(ids)
        return found

    def id_at(self, row: int) -> str:
        segment, row = self._locate(row)
        return segment[row]

    def column(self, name: str) -> CategoryColumn:
        """An attribute of every row, though another collection may spell its name with other capitals."""
        if name not in self.column_names:
            name = next((own for own in self.column_names if folded(own) == folded(name)), name)
        base, *tail = (segment.column(name) for segment in self.segments)
        return base.joined(reduce(CategoryColumn.joined, tail)) if tail else base

    @cached_property
    def column_names(self) -> list[str]:
        return list(dict.fromkeys(name for segment in self.segments for name in segment.column_names))

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.segments))]

    def _locate(self, row: int) -> tuple[Segment, int]:
        number = bisect_right(self._starts, row) - 1
        return self.segments[number], row - self._starts[number]

    def _rows(self, ids: Sequence[str]) -> Array:
        return np.array([-1 if row is None else row for row in map(self.row, ids)], np.int64)

    def _disc_digest(self, row: int) -> int | None:
        if row < 0:
            return None
        segment, row = self._locate(row)
        return int(segment.arrays["disc digests"][row])

    def _film_mates(self, rows: Sequence[int], changed: int) -> list[str]:
        """The shapes on these rows' films, but for films that were too crowded for discs all along."""
        places = map(self._locate, rows)
        films = {str(segment.column("film").at(np.array([row]))[0]) for segment, row in places}
        roomy = f"SELECT film FROM shapes WHERE film {IN_LIST} GROUP BY film HAVING count(*) <= ?"
        found = self.store.select(
            f"SELECT id FROM shapes WHERE film IN ({roomy})", (*listed(films), MOST_BODIES + changed)
        )
        return [row[0] for row in found]
