"""Which shape of which collection a table's row is.

A shape's *key* is its id in the table's first collection, and `other.spine:ID` in any other.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TypeAlias

import numpy as np

from spinegui.editing.contents import Contents
from spinegui.errors import QueryError
from spinegui.records import Array, Shape
from spinegui.records.queries import FIRST
from spinegui.store.rows import no_such_shape
from spinegui.table.index.member import Member

Rows: TypeAlias = "Sequence[int] | Array"


def as_rows(rows: Rows) -> Array:
    return np.asarray(rows, np.int64)


class Keys:
    """The names of a table's rows. Those of one collection follow those of the one before."""

    def __init__(self, collections: Sequence[Contents], members: Sequence[Member]) -> None:
        self.collections, self.members = tuple(collections), tuple(members)
        files = [collection.path.name for collection in collections]
        self.collection_names = tuple(
            f"{name} ({files[:n].count(name) + 1})" if name in files[:n] else name
            for n, name in enumerate(files)
        )
        """Their files' names, with a number where two are alike."""
        self._starts = [0, *accumulate(len(member.present) for member in members)]

    @cached_property
    def member_numbers(self) -> Array:
        """For each row, the place of its collection in `collections`."""
        return np.repeat(np.arange(len(self.members), dtype=np.int32), np.diff(self._starts))

    def collection_at(self, row: int) -> Contents:
        return self.collections[next(self._places([row]))[0]]

    def key(self, collection: Contents, shape_id: str) -> str:
        return self.key_in(self._number(collection), shape_id)

    def key_in(self, number: int, shape_id: str) -> str:
        return f"{self.collection_names[number]}:{shape_id}" if number else shape_id

    def keys(self, rows: Rows) -> list[str]:
        return [self.key_in(number, self.members[number].id_at(row)) for number, row in self._places(rows)]

    def ids(self, rows: Rows) -> list[str]:
        """Each shape's id in its own collection."""
        return [self.members[number].id_at(row) for number, row in self._places(rows)]

    def split(self, key: str) -> tuple[int, str]:
        """The place of a key's collection in `collections`, and the id there."""
        readings = self._possible_splits(key)
        return next(((n, i) for n, i in readings if self.members[n].row(i) is not None), readings[0])

    def row(self, key: str) -> int | None:
        for number, shape_id in self._possible_splits(key):
            if (row := self.members[number].row(shape_id)) is not None:
                return self._starts[number] + row
        return None

    def rows(self, keys: Iterable[str]) -> Array:
        """The rows of the shapes with these keys. Raises QueryError for a key that no shape has."""
        rows = []
        for key in keys:
            if (row := self.row(key)) is None:
                number, shape_id = self.split(key)
                raise no_such_shape(self.members[number].store, shape_id)
            rows.append(row)
        return as_rows(rows)

    def carried(self, earlier: Keys, rows: Rows) -> Array:
        """This table's rows of the shapes that have these rows in an earlier one; -1 for those that have gone."""
        rows, found = as_rows(rows), np.full(len(rows), -1)
        numbers = {collection.path: number for number, collection in enumerate(self.collections)}
        for old, collection in enumerate(earlier.collections):
            if (new := numbers.get(collection.path)) is not None:
                chosen = (rows >= 0) & (earlier.member_numbers[rows] == old)
                local = self.members[new].carried(earlier.members[old], rows[chosen] - earlier._starts[old])
                found[chosen] = np.where(local < 0, -1, local + self._starts[new])
        return found

    def key_meant(self, typed: str, within: Sequence[str]) -> str:
        """The key that a user means: an id alone names the shape of the searched collection that has it."""
        holders = [n for n in self.searched(within) if self.members[n].row(typed) is not None]
        if len(holders) > 1:
            keys = " or ".join(f"{self.collection_names[number]}:{typed}" for number in holders)
            raise QueryError(f"More than one of the collections has a shape {typed}. Write {keys}.")
        if holders:
            return self.key_in(holders[0], typed)
        return typed if (row := self.row(typed)) is None else self.keys([row])[0]

    def shapes(self, rows: Rows) -> list[Shape | None]:
        """The rows' shapes as they are stored now; None for one that has been deleted since the table was made."""
        wanted = [(number, self.members[number].id_at(row)) for number, row in self._places(rows)]
        found = {
            (number, shape.id): shape
            for number in {number for number, _ in wanted}
            for shape in self.collections[number].shapes(i for n, i in wanted if n == number)
        }
        return list(map(found.get, wanted))

    def within(self, collections: Iterable[Contents]) -> tuple[str, ...]:
        """The `Query.within` that searches these of the table's collections."""
        numbers = sorted(set(map(self._number, collections)))
        if not numbers:
            raise QueryError("Choose at least one collection to search.")
        return tuple(str(self.collections[n].path) if n else FIRST for n in numbers) if any(numbers) else ()

    def searched(self, within: Sequence[str]) -> list[int]:
        """The places in `collections` of those that a `Query.within` names."""
        first = self.collections[0]
        places = {str(collection.path): number for number, collection in enumerate(self.collections)}
        paths = [path if path in places else str(first.path_of(path)) for path in within]
        if absent := [path for path in paths if path not in places]:
            raise QueryError(f"The collection {absent[0]} is not open.")
        return sorted({places[path] for path in paths}) or [0]

    def _number(self, collection: Contents) -> int:
        return [each.path for each in self.collections].index(collection.path)

    def _possible_splits(self, key: str) -> list[tuple[int, str]]:
        named = [(n, f"{name}:") for n, name in enumerate(self.collection_names)]
        return [*((n, key.removeprefix(start)) for n, start in named if key.startswith(start)), (0, key)]

    def _places(self, rows: Rows) -> Iterator[tuple[int, int]]:
        """Each row's collection, and its row there."""
        rows = as_rows(rows)
        numbers = np.searchsorted(self._starts, rows, side="right") - 1
        return zip(numbers.tolist(), (rows - np.take(self._starts, numbers)).tolist(), strict=True)
