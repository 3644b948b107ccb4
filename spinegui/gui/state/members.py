"""The collections that the window's table of shapes is made of."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from spinegui.collection import Collection, ShapeTable
from spinegui.records import Array, Progress


@dataclass(frozen=True)
class Members:
    """The open collection, those that are searched from it, and the loose films."""

    collection: Collection
    within: tuple[str, ...]
    """Those that are searched, as `Query.within` names them."""
    loose: Collection | None
    """The films that are open without having been added. They can be searched from, and are never matches."""

    def table(self, progress: Progress, also: Collection | None = None) -> ShapeTable:
        """Make their table of shapes, on a worker thread. `also` is a further collection, such as the query's."""
        first = self.collection
        ticked = [first.other(first.path_of(path), progress) for path in self.within]
        return first.table([*ticked, *(each for each in (self.loose, also) if each is not None)], progress)


def searched(table: ShapeTable, within: tuple[str, ...]) -> Array:
    """Which rows are shapes of the ticked collections."""
    return table.present & np.isin(table.member_numbers, table.searched(within))


def names_of(table: ShapeTable) -> list[str]:
    """List the columns to sort and filter by, other than `unusual`."""
    any_excluded = (table.present & ~table.categories("excluded").missing).any()
    return [*table.names, "excluded"] if any_excluded else table.names


def collection_of(table: ShapeTable, number: int) -> Collection:
    """Give one of the collections of a table that the window has made, by its number."""
    return cast(Collection, table.collections[number])
