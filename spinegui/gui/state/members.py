"""The collections that the window's table of shapes is made of."""

from dataclasses import dataclass

from spinegui.collection import Collection, ShapeTable
from spinegui.records import Progress


@dataclass(frozen=True)
class Members:
    collection: Collection
    within: tuple[str, ...]
    """Those that are searched, as `Query.within` names them."""
    loose: Collection | None
    """The films that are open without having been added. They can be searched from, and are never matches."""

    def table(self, progress: Progress, also: Collection | None = None) -> ShapeTable:
        """For a worker thread. `also` is one that may not be searched, such as the query's own."""
        first = self.collection
        ticked = [first.other(first.path_of(path), progress) for path in self.within]
        return first.table([*ticked, *(each for each in (self.loose, also) if each is not None)], progress)
