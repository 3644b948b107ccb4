"""A collection's tables of shapes, and the other collections that it has opened for them."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from spinegui.records import Progress
from spinegui.store.store import Store
from spinegui.table.index.member_cache import MemberCache
from spinegui.table.shape_table import ShapeTable

if TYPE_CHECKING:
    from spinegui.collection.collection import Collection

_KEPT = 4


class TableCache:
    """A table is handed out again for as long as none of its collections changes, with all that it has worked out."""

    def __init__(self, store: Store) -> None:
        self._member_cache = MemberCache(store)
        self._tables: list[ShapeTable] = []
        self._others: dict[Path, Collection] = {}
        self._opening = threading.Lock()

    def of(self, first: Collection, others: Iterable[Collection], progress: Progress) -> ShapeTable:
        distinct = {each.path: each for each in others if each.path != first.path}
        collections = (first, *distinct.values())
        members = tuple(collection.tables._member_cache.current(progress) for collection in collections)
        kept = [table for table in self._tables if table.members[0] is members[0]]
        table = next((table for table in kept if table.members == members), None)
        if table is None:
            table = ShapeTable(collections, members)
        kept = [each for each in kept if each.collections != collections]
        self._tables = [table, *kept][:_KEPT]
        self._member_cache.tidy()
        return table

    def other(self, first: Collection, path: Path, progress: Progress) -> Collection:
        with self._opening:
            if path != first.path and path not in self._others:
                self._others[path] = type(first).open(path, read_only=True, progress=progress)
            return self._others.get(path, first)

    def has_opened(self, other: Collection) -> bool:
        return self._others.get(other.path) is other

    def close(self) -> None:
        self._tables = []
        while self._others:
            self._others.popitem()[1].close()
        self._member_cache.close()
