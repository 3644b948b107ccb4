"""What a search returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from spinegui import matching
from spinegui.collection.catalogue import Catalogue
from spinegui.records import Array, Mode, Query, Span, Value

_BACKGROUND_SAMPLE = 2000


@dataclass(frozen=True)
class Scorer:
    """A prepared query with the catalogue that it was put to."""

    catalogue: Catalogue
    probe: matching.Probe

    def score(self, rows: Array) -> Array:
        return matching.score(self.catalogue.index, self.probe, rows)


@dataclass(frozen=True)
class Match:
    rank: int | None
    """From 1. None for a shape that was scored on request and is not among the ranked."""
    shape_id: str
    distance: float
    row: int = field(repr=False, compare=False)
    scorer: Scorer = field(repr=False, compare=False)

    @cached_property
    def spans(self) -> tuple[Span, ...]:
        """Where on this shape each span of the query was matched."""
        return matching.place(self.scorer.catalogue.index, self.scorer.probe, np.array([self.row]))[0]

    @property
    def span(self) -> Span:
        return self.spans[0]

    @cached_property
    def alignments(self) -> tuple[matching.Alignment, ...]:
        """For each span of the query: the paired points and the terms of the distance."""
        return matching.align(self.scorer.probe, self.scorer.catalogue.index.samples(np.array([self.row]))[0])

    @property
    def correspondences(self) -> Array:
        """(k, 2): a position on the query, and the position on this shape that it was paired with."""
        return np.concatenate([alignment.pairs for alignment in self.alignments])


@dataclass(frozen=True, eq=False)
class Result(Sequence[Match]):
    """The matches by rank, and the circumstances of the search."""

    query: Query
    matches: tuple[Match, ...]
    collection: str
    mode: Mode
    """The mode that was used, which is `exact` where the trees cannot serve the span."""
    missing: int
    """How many shapes a filter left out only because they lack its attribute."""
    remarks: tuple[str, ...]
    seconds: float
    scorer: Scorer = field(repr=False)
    allowed: Array = field(repr=False)

    def __len__(self) -> int:
        return len(self.matches)

    def __getitem__(self, index: Any) -> Any:
        return self.matches[index]

    def __iter__(self) -> Iterator[Match]:
        return iter(self.matches)

    @property
    def total(self) -> int:
        """Shapes in the collection."""
        return self.scorer.catalogue.count

    @cached_property
    def searched(self) -> int:
        """Shapes that could have been matches."""
        return int(np.count_nonzero(self.allowed))

    @cached_property
    def simulated(self) -> bool:
        """Whether the query or any shape that it was compared with is simulated."""
        catalogue = self.scorer.catalogue
        simulated = catalogue.coded("source").among(["simulated"])
        own = catalogue.row(self.query.shape_id)
        return bool((simulated & self.allowed).any() or (own is not None and simulated[own]))

    def values(self, name: str, matches: Sequence[Match] | None = None) -> list[Value | None]:
        """An attribute or measurement of each match."""
        rows = np.array([match.row for match in (self if matches is None else matches)], np.int64)
        return self.scorer.catalogue.column(self.scorer.catalogue.resolve(name)).at(rows)

    def unranked(self, shape_ids: Sequence[str]) -> list[Match]:
        """Those of the given shapes that exist and are not among the matches, by distance."""
        ids = sorted(set(shape_ids) - {match.shape_id for match in self})
        found = {i: row for i in ids if (row := self.scorer.catalogue.row(i)) is not None}
        distances = self.scorer.score(np.array(list(found.values()), np.int64)).tolist() if found else []
        scored = (Match(None, i, d, found[i], self.scorer) for i, d in zip(found, distances, strict=True))
        return sorted(scored, key=lambda match: match.distance)

    def background(self) -> Array:
        """The distances of the searched shapes, or of a fixed random sample of them if they are many."""
        rows = np.flatnonzero(self.allowed)
        if len(rows) > _BACKGROUND_SAMPLE:
            rows = np.sort(np.random.default_rng(0).choice(rows, _BACKGROUND_SAMPLE, replace=False))
        return self.scorer.score(rows) if len(rows) else np.empty(0)
