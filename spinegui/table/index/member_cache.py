"""Keeping a collection's `Member` up to date with its store, from the saved index and the log of changes."""

import ctypes
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from spinegui.matching import ShapeIndex
from spinegui.matching.blocks import pack
from spinegui.records import Array, Progress, no_progress
from spinegui.store.store import Store
from spinegui.table.index.crop_file import CropFile
from spinegui.table.index.index_file import load_arrays, outdated_files, remove, save_arrays
from spinegui.table.index.member import Member
from spinegui.table.index.pairs import Pairs
from spinegui.table.index.segment import Segment, derive

_LONGEST_TAIL = 2000
_MOST_PIECES = 20
_MATCHING, _PAIRS = "matching/", "pairs/"


@dataclass(frozen=True)
class _Base:
    """An index as it was built or loaded, without a tail."""

    since: int
    """The number of the state when its building began. Later changes may or may not be in it."""
    member: Member
    """Its state is that when all had been read."""

    @property
    def longest_tail(self) -> int:
        return _LONGEST_TAIL + len(self.member.present) // 200


class MemberCache:
    """Hands out the member of a store's present state, doing no more work than the changes need."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.crop_file = CropFile(store)
        self._lock = threading.Lock()
        self._base: _Base | None = None
        self._member: Member | None = None
        self._outdated: list[Path] = []

    def current(self, progress: Progress = no_progress) -> Member:
        while not self._lock.acquire(timeout=0.2):
            progress("Waiting for the index", 0, 0)
        try:
            with self._store.watched(progress):
                if self._member is None or self._member.state != self._store.state():
                    self._member = self._catch_up(progress)
            return self._member
        finally:
            self._lock.release()

    def tidy(self) -> None:
        """Remove earlier indexes. On Windows that succeeds only once no table or result uses them."""
        self._outdated = remove(self._outdated)

    def close(self) -> None:
        self._base = self._member = None
        self.tidy()

    def _catch_up(self, progress: Progress) -> Member:
        """Reach the store's state by the cheapest way: extend the last member, or the base, or load, or build."""
        store, base, last = self._store, self._base, self._member
        if base and not store.has_been((last or base.member).state):  # A file was copied over ours.
            self._base = self._member = base = last = None
        if base and last and len(last.segments) <= _MOST_PIECES:
            room = base.longest_tail - (len(last.present) - len(base.member.present))
            if member := self._extend(last, last.state.number, max(room, 0), progress):
                return member
        for renew in (None, self._load, self._build):
            if renew and (renewed := renew(progress)):
                self._base, self._member = base, last = renewed, None
                self._outdated = outdated_files(store, renewed.member.state)
            if base:
                limit = -1 if renew == self._build else base.longest_tail
                if member := self._extend(base.member, base.since, limit, progress):
                    break
        assert member is not None
        return member

    def _extend(self, old: Member, since: int, limit: int, progress: Progress) -> Member | None:
        """The member with the changes since a state's number, or None if as many as `limit` shapes have changed."""
        with self._store.reading():
            state, changed = self._store.state(), self._store.changed("shape", since, limit)
        return None if len(changed) == limit else old.after(state, changed, progress)

    def _load(self, progress: Progress) -> _Base | None:
        progress("Opening the index", 0, 0)
        if (loaded := load_arrays(self._store, self._base.member.state.number if self._base else -1)) is None:
            return None
        state, arrays = loaded
        index, pairs = (
            ShapeIndex.from_arrays(_under(_MATCHING, arrays)),
            Pairs.from_arrays(_under(_PAIRS, arrays)),
        )
        member = Member(
            self._store, self.crop_file, state, (Segment(arrays),), index, pairs, np.ones(len(index), bool)
        )
        return _Base(int(arrays["since"][0]), member)

    def _build(self, progress: Progress) -> _Base:
        self._member = None
        _return_freed_memory()
        since = self._store.state().number
        segment, bodies = derive(self._store, None, progress)
        state = self._store.state()
        # The samples are the largest array, and the blocks are a copy of them. Little else is held beside the two.
        samples, pairs = bodies.samples, Pairs.find(bodies, progress)
        del bodies
        _return_freed_memory()
        blocks = pack(samples, progress)
        del samples
        index = ShapeIndex.from_blocks(blocks, len(segment), progress)
        if len(segment):
            arrays = {"since": np.array([since]), **segment.arrays}
            arrays |= {_MATCHING + name: array for name, array in index.arrays().items()}
            arrays |= {_PAIRS + name: array for name, array in pairs.arrays().items()}
            save_arrays(self._store, state, arrays, progress)
        return _Base(
            since,
            Member(self._store, self.crop_file, state, (segment,), index, pairs, np.ones(len(index), bool)),
        )


def _under(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def _return_freed_memory() -> None:
    """Give freed memory back to the system.

    glibc keeps what an import has freed, and cannot use it for the index's large arrays.
    """
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
