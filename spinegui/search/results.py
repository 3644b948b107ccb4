"""What a search returns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

import numpy as np

from spinegui.errors import QueryError
from spinegui.records import Array, Mode, Query, Value
from spinegui.search.closeness import Closeness, grade_matches
from spinegui.search.matches import Evidence, Match
from spinegui.search.scorers import Scorer
from spinegui.table.keys import as_rows
from spinegui.table.shape_table import ShapeTable

_BACKGROUND_SAMPLE = 2000


def make_matches(scorer: Scorer, found: Sequence[tuple[float, str, int]], ranked: bool) -> Iterator[Match]:
    """Make a match of each distance, id and row."""
    table, rows = scorer.table, as_rows([row for _, _, row in found])
    forms, numbers = table.forms(rows, scorer.disc), table.member_numbers[rows].tolist()
    for rank, ((distance, shape_id, row), form, number) in enumerate(
        zip(found, forms, numbers, strict=True), 1
    ):
        added = None if scorer.added is None else float(scorer.added[row])
        evidence = Evidence(table.key_in(number, shape_id), row, scorer.probe, form, added)
        yield Match(rank if ranked else None, shape_id, distance, table.collection_names[number], evidence)


@dataclass(frozen=True, eq=False, repr=False)
class SearchResult(Sequence[Match]):
    """The matches by rank, and the circumstances of the search."""

    query: Query
    matches: tuple[Match, ...]
    collections: tuple[str, ...]
    """The names of those that were searched."""
    mode: Mode
    """The mode that was used, which is `exact` where the trees cannot serve the span."""
    missing: int
    """How many shapes a filter left out only because they lack its attribute."""
    unclear: int
    """How many were left out only because a corner in the span is unclear."""
    remarks: tuple[str, ...]
    seconds: float
    form: Array
    """The query's own samples, or the form of its disc."""
    query_row: int | None
    """None for a sketch of no stored shape."""
    scorer: Scorer
    allowed: Array
    """Which of the table's rows could have been matches."""

    def __len__(self) -> int:
        return len(self.matches)

    @overload
    def __getitem__(self, index: int) -> Match: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Match, ...]: ...
    def __getitem__(self, index: Any) -> Any:
        return self.matches[index]

    def __iter__(self) -> Iterator[Match]:
        return iter(self.matches)

    def __getstate__(self) -> dict[str, Any]:
        """The table stays behind, since it is an open file."""
        facts = {name: getattr(self, name) for name in ("total", "searched", "simulated")}
        return {
            name: value for name, value in vars(self).items() if name not in ("scorer", "allowed")
        } | facts

    def __repr__(self) -> str:
        parts = " and ".join(span.part or str(span) for span in self.query.spans)
        head = f"{len(self):,} of {self.searched:,} shapes in {self.collection} like {parts} of {self.query.shape_id}"
        lines = [f"{match.rank:4}  {match.distance:.4f}  {match.key}" for match in self[:5]]
        if len(self) > 5:
            lines.append("   ...")
        return "\n".join([f"<Result: {head}", *lines]) + ">"

    @property
    def table(self) -> ShapeTable:
        """The shapes as they were when they were searched."""
        if "scorer" not in vars(self):
            raise QueryError("A pickled result has only its matches. Run its query again for the rest.")
        return self.scorer.table

    @property
    def collection(self) -> str:
        """The names of the searched collections, as one text."""
        return " and ".join(self.collections)

    @property
    def rows(self) -> Array:
        """The matches' rows in `table`."""
        return as_rows([match.row for match in self])

    @cached_property
    def total(self) -> int:
        """How many shapes the searched collections hold."""
        members = (self.table.members[number] for number in self.table.searched(self.query.within))
        return sum(int(np.count_nonzero(member.present)) for member in members)

    @cached_property
    def searched(self) -> int:
        """How many shapes could have been matches."""
        return int(np.count_nonzero(self.allowed))

    @cached_property
    def simulated(self) -> bool:
        """Whether the query or any shape that it was compared with is simulated."""
        return self.query_is_simulated or bool(self.table.simulated(self.allowed))

    @property
    def query_is_simulated(self) -> bool:
        return self.query_row is not None and bool(self.table.simulated(as_rows([self.query_row])))

    @property
    def query_is_outside(self) -> bool:
        """Whether the query's shape is in no collection that it names, as on a film that has only been opened."""
        named = (0, *self.table.searched(self.query.within))
        return self.query_row is not None and self.table.member_numbers[self.query_row] not in named

    def values(self, name: str, matches: Sequence[Match] | None = None) -> list[Value | None]:
        """An attribute or measurement of each match."""
        return self.table.values(name, [match.row for match in (self if matches is None else matches)])

    def closeness(self, matches: Sequence[Match] | None = None) -> list[Closeness]:
        """`close`, `fair` or `distant` for each match, against how near this part's neighbours usually are."""
        chosen = self if matches is None else matches
        return grade_matches(self.table, self.query, self.form, as_rows([match.row for match in chosen]))

    def unranked(self, keys: Sequence[str]) -> list[Match]:
        """Those of the given shapes that exist, have the query's part and are not among the matches, by distance."""
        table, disc = self.table, self.query.disc
        rows = sorted(row for row in set(map(table.row, keys)) - set(self.rows.tolist()) if row is not None)
        rows = [row for row in rows if not disc or table.neighbours(disc)[row] >= 0]
        distances = self.scorer.score(as_rows(rows)).tolist() if rows else []
        found = sorted(zip(distances, table.ids(rows), rows, strict=True))
        return list(make_matches(self.scorer, found, ranked=False))

    def background(self) -> Array:
        """The distances of the searched shapes, or of a fixed sample of them if they are many."""
        rows = self.table.sample_of(self.allowed, _BACKGROUND_SAMPLE)
        return self.scorer.score(rows) if len(rows) else np.empty(0)
