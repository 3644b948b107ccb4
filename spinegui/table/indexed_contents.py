"""A collection's contents with their tables of shapes, and the other collections that it has opened for them."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from spinegui.editing.contents import Contents
from spinegui.errors import Cancelled, SpineError
from spinegui.records import AnyPath, Progress, no_progress
from spinegui.store.store import Store
from spinegui.table.index.index_file import remove_indexes
from spinegui.table.index.member_cache import MemberCache
from spinegui.table.shape_table import ShapeTable

if TYPE_CHECKING:
    from spinegui.table.crops import Crops

_TABLES_KEPT = 4


class IndexedContents(Contents):
    """`Contents` with their index, tables and crops: all that importing, outlining and the reports need.

    A table is handed out again, with all that it has worked out, for as long as none of its collections changes.
    """

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._member_cache = MemberCache(store)
        self._tables: list[ShapeTable] = []
        self._others: dict[Path, Self] = {}
        self._opening = threading.Lock()

    def close(self) -> None:
        if self.history.has_edited:
            with suppress(SpineError):
                self._member_cache.crop_file.remove_deleted_films()
        has_deleted = self._store.has_deleted
        super().close()
        self._tables = []
        while self._others:
            self._others.popitem()[1].close()
        self._member_cache.close()
        if has_deleted:  # The saved index still has the film's name, and no longer fits the collection's log.
            remove_indexes(self.path)

    def table(self, others: Iterable[IndexedContents] = (), progress: Progress = no_progress) -> ShapeTable:
        """Its shapes as they are now, then those of any `others`. Builds the index if there is no sound one."""
        distinct = {each.path: each for each in others if each.path != self.path}
        collections = (self, *distinct.values())
        members = tuple(collection._member_cache.current(progress) for collection in collections)
        kept = [table for table in self._tables if table.members[0] is members[0]]
        table = next((table for table in kept if table.members == members), None)
        if table is None:
            table = ShapeTable(collections, members)
        kept = [each for each in kept if each.collections != collections]
        self._tables = [table, *kept][:_TABLES_KEPT]
        self._member_cache.tidy()
        return table

    def table_for(self, within: Iterable[str], progress: Progress = no_progress) -> ShapeTable:
        """The table that holds the collections of a `Query.within`."""
        return self.table([self.other(self.path_of(path), progress) for path in within], progress)

    def other(self, path: AnyPath, progress: Progress = no_progress) -> Self:
        """Another collection, to search from this one. Nothing is written to it, and it closes with this one."""
        path = Path(path).resolve()
        with self._opening:
            if path != self.path and path not in self._others:
                self._others[path] = self.open(path, read_only=True, progress=progress)
            return self._others.get(path, self)

    def has_opened(self, other: Contents) -> bool:
        """Whether this is one that `other` has opened."""
        return self._others.get(other.path) is other

    def prepare_index(self, progress: Progress = no_progress) -> None:
        """Spare the next search the wait. Stopping this loses nothing: that search then builds the index."""
        with suppress(Cancelled):
            self.table(progress=progress)

    @cached_property
    def crops(self) -> Crops:
        from spinegui.table.crops import Crops

        return Crops(self._store, self.images, self._member_cache.crop_file)

    def prepare_crops(self, progress: Progress = no_progress) -> None:
        """Cut every crop that is missing, so that no thumbnail waits for its film to be decoded."""
        if not self._store.read_only:
            self.crops.prepare(self.table(progress=progress), progress)


def table_of(source: IndexedContents | ShapeTable, progress: Progress = no_progress) -> ShapeTable:
    """Give a collection's present table. A table is given back as it is."""
    return source if isinstance(source, ShapeTable) else source.table(progress=progress)
