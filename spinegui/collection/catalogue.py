"""The searchable form of a collection at one moment.

It is the saved index (the base) followed by the shapes that have changed since (the tail), whose rows
in the base no longer count. So an edit is searchable at once, and nothing is rebuilt for it.
"""

import difflib
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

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
_MATCHING = "matching/"


@dataclass(frozen=True)
class _Base:
    since: int
    """The number of the state when its building began. Later changes may or may not be in it."""
    state: State
    """When all had been read."""
    segment: Segment
    index: ShapeIndex


class Catalogue:
    """Never changes once made, so any thread may read it."""

    def __init__(self, state: State, base: _Base, changed: Sequence[str], tail: Segment, index: ShapeIndex):
        self.state = state
        self.index = index
        self._base, self._tail = base.segment, tail
        self.present = np.ones(len(index), bool)
        """Which rows are shapes of the collection."""
        self.present[[row for row in map(self._base.row, changed) if row is not None]] = False
        self.count = int(np.count_nonzero(self.present))
        self._columns: dict[str, Column] = {}

    def row(self, shape_id: str) -> int | None:
        if (row := self._tail.row(shape_id)) is not None:
            return len(self._base) + row
        row = self._base.row(shape_id)
        return row if row is not None and self.present[row] else None

    def ids(self, rows: Array) -> list[str]:
        first = len(self._base)
        return [self._base[row] if row < first else self._tail[row - first] for row in rows.tolist()]

    @cached_property
    def attribute_names(self) -> list[str]:
        """Imported attributes and grades that at least one shape has."""
        names = dict.fromkeys([*self._base.attribute_names, *self._tail.attribute_names])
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
        return self.present & np.concatenate([self._base.unusable, self._tail.unusable])

    @cached_property
    def included(self) -> Array:
        """Which rows are usable shapes that no user has excluded."""
        return self.present & self.coded("excluded").missing & ~self.unusable

    @cached_property
    def outlined(self) -> Array:
        """Which of the included shapes are more than four corners."""
        return self.included & ~self.coded("source").among(["corners only"])

    def _make_column(self, name: str) -> Column:
        if name == "region":
            return self.coded("level").mapped(region_of)
        if name not in MEASURED:
            return self._base.column(name).joined(self._tail.column(name))
        measurement, unit = MEASURED[name]
        numbers = np.concatenate([part.measurement(measurement) for part in (self._base, self._tail)])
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
        store = self._store
        if self._base and not store.has_been(self._base.state):  # Another file was copied over ours.
            self._base = None
        for renew in (None, self._load, self._build):
            if renew:
                self._base = renew(progress) or self._base
            if self._base is None:
                continue
            with store.reading():
                state = store.state()
                limit = -1 if renew == self._build else _LONGEST_TAIL + len(self._base.segment) // 200
                changed = store.changed("shape", self._base.since, limit)
            if len(changed) != limit:
                break
        assert self._base is not None
        tail, samples = derive(store, changed, progress)
        index = self._base.index.extended(np.concatenate(samples)) if samples else self._base.index
        return Catalogue(state, self._base, changed, tail, index)

    def _load(self, progress: Progress) -> _Base | None:
        progress("Opening the index", 0, 0)
        if (loaded := load_arrays(self._store, self._base.state.number if self._base else -1)) is None:
            return None
        state, arrays = loaded
        matching = {n.removeprefix(_MATCHING): a for n, a in arrays.items() if n.startswith(_MATCHING)}
        return _Base(int(arrays["since"][0]), state, Segment(arrays), ShapeIndex.from_arrays(matching))

    def _build(self, progress: Progress) -> _Base:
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
