"""The searchable form of a collection at one moment.

It is the saved index (the base) followed by the shapes that have changed since (the tail), whose rows
in the base no longer count. So an edit is searchable at once, and nothing is rebuilt for it.
"""

import ctypes
import difflib
import sys
import threading
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate

import numpy as np

from spinegui.collection.columns import CodedColumn, Column, NumberColumn
from spinegui.collection.index_file import load_arrays, save_arrays
from spinegui.collection.names import DESCRIPTIVE, MEASURED
from spinegui.collection.segment import UNIT_COLUMN, Segment, derive
from spinegui.collection.store import State, Store
from spinegui.errors import QueryError
from spinegui.geometry.outlines import Outlines
from spinegui.matching import ShapeIndex, describe
from spinegui.records import Array, Progress, no_progress, region_of

_LONGEST_TAIL = 2000
_MOST_PIECES = 20
_MATCHING = "matching/"


@dataclass(frozen=True)
class _Base:
    since: int
    """The number of the state when its building began. Later changes may or may not be in it."""
    state: State
    """When all had been read."""
    segment: Segment
    index: ShapeIndex

    @property
    def longest_tail(self) -> int:
        return _LONGEST_TAIL + len(self.segment) // 200


class Catalogue:
    """Never changes once made, so any thread may read it."""

    def __init__(self, state: State, segments: Sequence[Segment], index: ShapeIndex, present: Array) -> None:
        self.state = state
        self.segments = segments
        """The base, and then the tail in the pieces that it came in."""
        self.index = index
        self.present = present
        """Which rows are shapes of the collection."""
        self.count = int(np.count_nonzero(present))
        self._starts = [0, *accumulate(map(len, segments))]
        self._columns: dict[str, Column] = {}

    def after(self, store: Store, state: State, changed: Sequence[str], progress: Progress) -> "Catalogue":
        """The catalogue of a later state, given the ids of the shapes that have changed."""
        tail, samples = derive(store, changed, progress)
        present = np.concatenate([self.present, np.ones(len(tail), bool)])
        present[[row for row in map(self.row, changed) if row is not None]] = False
        if not samples:
            return Catalogue(state, self.segments, self.index, present)
        return Catalogue(state, [*self.segments, tail], self.index.extended(np.concatenate(samples)), present)

    def row(self, shape_id: str) -> int | None:
        for number in reversed(range(len(self.segments))):
            if (row := self.segments[number].row(shape_id)) is not None:
                row += self._starts[number]
                return row if self.present[row] else None
        return None

    def ids(self, rows: Array) -> list[str]:
        places = ((row, bisect_right(self._starts, row) - 1) for row in rows.tolist())
        return [self.segments[number][row - self._starts[number]] for row, number in places]

    @cached_property
    def attribute_names(self) -> list[str]:
        """Imported attributes and grades that at least one shape has."""
        names = dict.fromkeys(name for segment in self.segments for name in segment.attribute_names)
        ours = {*DESCRIPTIVE, "excluded", UNIT_COLUMN}
        return [
            name for name in names if name not in ours and (self.present & ~self.coded(name).missing).any()
        ]

    @cached_property
    def measurement_names(self) -> list[str]:
        units = {None, *self.coded(UNIT_COLUMN).counts(self.present)}
        return [name for name, (_, unit) in MEASURED.items() if unit in units]

    @property
    def names(self) -> list[str]:
        """All that can be filtered on, shown or exported."""
        return [*DESCRIPTIVE, *self.attribute_names, *self.measurement_names]

    def resolve(self, typed: str) -> str:
        """The name meant by one typed in any case."""
        names = self.names
        if typed in names:
            return typed
        folded = {name.casefold(): name for name in names}
        if typed.casefold() in folded:
            return folded[typed.casefold()]
        close = difflib.get_close_matches(typed.casefold(), folded, n=1)
        guess = f" Did you mean {folded[close[0]]}?" if close else ""
        raise QueryError(f"There is no attribute {typed!r}.{guess} The names are: {', '.join(names)}.")

    def column(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = self._make_column(name)
        return self._columns[name]

    def coded(self, name: str) -> CodedColumn:
        if not isinstance(column := self.column(name), CodedColumn):
            raise QueryError(f"{name} is a measurement, not a label.")
        return column

    @cached_property
    def unusable(self) -> Array:
        """Which rows are shapes whose stored outline or landmarks this version cannot use."""
        return self.present & np.concatenate([segment.unusable for segment in self.segments])

    @cached_property
    def included(self) -> Array:
        """Which rows are usable shapes that are neither excluded nor doubtful."""
        doubtful = self.coded("review").among(["doubtful"])
        return self.present & self.coded("excluded").missing & ~self.unusable & ~doubtful

    @cached_property
    def outlined(self) -> Array:
        """Which of the included shapes are more than four corners."""
        return self.included & ~self.coded("source").among(["corners only"])

    def _make_column(self, name: str) -> Column:
        if name == "region":
            return self.coded("level").mapped(region_of)
        if name not in MEASURED:
            base, *tail = (segment.column(name) for segment in self.segments)
            return base.joined(reduce(CodedColumn.joined, tail)) if tail else base
        measurement, unit = MEASURED[name]
        numbers = np.concatenate([segment.measurement(measurement) for segment in self.segments])
        if unit:
            numbers[~self.coded(UNIT_COLUMN).among([unit])] = np.nan
        return NumberColumn(numbers)


class CatalogueKeeper:
    """Hands out the catalogue of a store's present state, doing no more work than the changes need."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._base: _Base | None = None
        self._catalogue: Catalogue | None = None

    def current(self, progress: Progress = no_progress) -> Catalogue:
        while not self._lock.acquire(timeout=0.2):
            progress("Waiting for the index", 0, 0)
        try:
            if self._catalogue is None or self._catalogue.state != self._store.state():
                self._catalogue = self._catch_up(progress)
            return self._catalogue
        finally:
            self._lock.release()

    def _catch_up(self, progress: Progress) -> Catalogue:
        store, base, last = self._store, self._base, self._catalogue
        if base and not store.has_been(last.state if last else base.state):  # A file was copied over ours.
            self._base = self._catalogue = base = last = None
        if base and last and len(last.segments) <= _MOST_PIECES:
            room = base.longest_tail - (len(last.index) - len(base.index))
            if catalogue := self._extend(last, last.state.number, max(room, 0), progress):
                return catalogue
        for renew in (None, self._load, self._build):
            if renew:
                self._catalogue = None  # It rests on the old base.
                self._base = base = renew(progress) or base
            if base:
                bare = Catalogue(base.state, [base.segment], base.index, np.ones(len(base.index), bool))
                limit = -1 if renew == self._build else base.longest_tail
                if catalogue := self._extend(bare, base.since, limit, progress):
                    break
        assert catalogue is not None
        return catalogue

    def _extend(self, old: Catalogue, since: int, limit: int, progress: Progress) -> Catalogue | None:
        """None if as many as `limit` shapes have changed."""
        with self._store.reading():
            state, changed = self._store.state(), self._store.changed("shape", since, limit)
        return None if len(changed) == limit else old.after(self._store, state, changed, progress)

    def _load(self, progress: Progress) -> _Base | None:
        progress("Opening the index", 0, 0)
        if (loaded := load_arrays(self._store, self._base.state.number if self._base else -1)) is None:
            return None
        state, arrays = loaded
        matching = {n.removeprefix(_MATCHING): a for n, a in arrays.items() if n.startswith(_MATCHING)}
        return _Base(int(arrays["since"][0]), state, Segment(arrays), ShapeIndex.from_arrays(matching))

    def _build(self, progress: Progress) -> _Base:
        _return_freed_memory()
        since = self._store.state().number
        segment, pieces = derive(self._store, None, progress)
        state = self._store.state()
        samples = np.concatenate(pieces) if pieces else describe(Outlines.of([]), np.empty((0, 9, 2)))
        pieces.clear()
        index = ShapeIndex.build(samples, progress)
        if len(segment):
            matching = {_MATCHING + name: array for name, array in index.arrays().items()}
            save_arrays(
                self._store, state, {"since": np.array([since]), **segment.arrays, **matching}, progress
            )
        return _Base(since, state, segment, index)


def _return_freed_memory() -> None:
    """glibc keeps what an import has freed, and cannot use it for the index's large arrays."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
