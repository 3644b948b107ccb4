"""One shape that a search found, as plain data."""

from dataclasses import InitVar, dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spinegui import matching
from spinegui.matching.discs import DiscProbe
from spinegui.records import Array, Span


class Evidence(NamedTuple):
    """All that is needed to explain a match. It is no field, so that frames made of matches leave it out."""

    key: str
    row: int
    probe: matching.Probe | DiscProbe
    form: Array
    added: float | None = None
    """What the marks add for its `height_loss`."""


@dataclass(frozen=True)
class Match:
    """One shape that a search found; for a disc, the body that has the query's role. It is plain data."""

    rank: int | None
    """From 1. None for a shape that was scored on request and is not among the ranked."""
    shape_id: str
    """Its id in its own collection."""
    distance: float
    collection: str
    """The name of its collection's file."""
    evidence: InitVar[Evidence]

    def __post_init__(self, evidence: Evidence) -> None:
        self._evidence: Evidence
        object.__setattr__(self, "_evidence", evidence)

    @property
    def key(self) -> str:
        """Its name among all the searched collections, as marks and a query's lists hold it."""
        return self._evidence.key

    @property
    def row(self) -> int:
        """Its row in the result's table."""
        return self._evidence.row

    @cached_property
    def spans(self) -> tuple[Span, ...]:
        """Where on this shape each span of the query was matched."""
        if isinstance(probe := self._evidence.probe, DiscProbe):
            return (probe.span,)
        return tuple(each.span for each in (self.alignments if probe.anywhere else probe.stretches))

    @property
    def span(self) -> Span:
        """The first of `spans`."""
        return self.spans[0]

    @cached_property
    def alignments(self) -> tuple[matching.Alignment, ...]:
        """For each span of the query: the paired points and the terms of the distance. A disc has none."""
        probe, form = self._evidence.probe, self._evidence.form
        return () if isinstance(probe, DiscProbe) else matching.align(probe, form)

    @property
    def terms(self) -> dict[str, float]:
        """The parts that the distance is the sum of."""
        if isinstance(probe := self._evidence.probe, DiscProbe):
            return probe.terms(self._evidence.form)
        terms = {name: sum(each.terms[name] for each in self.alignments) for name in self.alignments[0].terms}
        if self._evidence.added is not None:
            terms["marks"] += self._evidence.added
        return terms

    @property
    def correspondences(self) -> Array:
        """(k, 2): a position on the query, and the position on this shape that it was paired with."""
        if isinstance(probe := self._evidence.probe, DiscProbe):
            return probe.pairs
        return np.concatenate([alignment.pairs for alignment in self.alignments])
