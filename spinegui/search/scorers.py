"""A query prepared for one table: by a stretch of one body's outline, or by the disc between two."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from spinegui import matching
from spinegui.errors import QueryError
from spinegui.geometry.contour import Contour
from spinegui.geometry.outlines import Outlines
from spinegui.matching.discs import DiscProbe, describe_discs
from spinegui.matching.ranking import rank_distances
from spinegui.records import Array, Disc, Query, Sketch
from spinegui.search.height_lesson import height_costs
from spinegui.store.upright import contour_of, sketched_contour
from spinegui.table.shape_table import ShapeTable

REMEDY = "Reset the landmarks, or draw the outline again."


@dataclass(frozen=True)
class BodyScorer:
    """Scores and ranks rows by a stretch of their outline."""

    table: ShapeTable
    probe: matching.Probe
    added: Array | None = None
    """(rows,) costs that the marks add to the distances."""
    disc = None

    def score(self, rows: Array) -> Array:
        return matching.score(self.table.index, self.probe, rows) + (
            0 if self.added is None else self.added[rows]
        )

    def rank(self, query: Query, allowed: Array, groups: Array | None) -> matching.Ranking:
        index = self.table.index
        return matching.search(
            index, self.probe, query.top, query.mode, allowed, groups, query.max_distance, self.added
        )


@dataclass(frozen=True)
class DiscScorer:
    """Scores and ranks rows by the disc on one side of them."""

    table: ShapeTable
    probe: DiscProbe
    disc: Disc
    added = None

    def score(self, rows: Array) -> Array:
        return self.probe.distances([self.table.forms(rows, self.disc)]).astype(np.float64)

    def rank(self, query: Query, allowed: Array, groups: Array | None) -> matching.Ranking:
        distances = self.probe.distances(self.table.pairs.forms)
        by_row = np.append(distances, np.float32(np.inf)).take(self.table.disc_numbers(self.disc))
        return rank_distances(by_row, query.top, allowed, groups, query.max_distance)


Scorer = BodyScorer | DiscScorer


def make_scorer(table: ShapeTable, query: Query, form: Array) -> Scorer:
    """Prepare a query for a table, from its `form_of` and in the light of its marks."""
    right, wrong = (
        _stored_forms(table, sorted(set(keys)), query.disc) if keys else None
        for keys in (query.relevant, query.irrelevant)
    )
    if query.disc:
        return DiscScorer(table, DiscProbe.make(form, query.spans[0], right, wrong), query.disc)
    probe = matching.Probe.make(form, query.spans, query.method, query.anywhere, right, wrong)
    return BodyScorer(table, probe, height_costs(table, query) if query.irrelevant else None)


def form_of(table: ShapeTable, query: Query) -> Array:
    """The query's samples, or the form of its disc."""
    if (sketch := query.sketch) is None:
        return _stored_forms(table, [query.shape_id], query.disc)[0]
    if not query.disc:
        return _sketch_samples(sketch)
    pair = [sketched_contour(sketch), _neighbour(table, query, sketch, query.disc)]
    upper, lower = (
        (_samples(each), each.landmarks[None]) for each in pair[:: 1 if query.disc == "below" else -1]
    )
    return describe_discs(*upper, *lower)[0]


def _stored_forms(table: ShapeTable, keys: list[str], disc: Disc | None) -> Array:
    rows = table.rows(keys)
    for key, row in zip(keys, rows.tolist(), strict=True):
        if table.unusable[row]:
            raise QueryError(f"The outline or landmarks of {key} cannot be used. {REMEDY}")
        if disc and table.neighbours(disc)[row] < 0:
            raise _no_disc(key, disc, kept_out=not table.included[row])
    return table.forms(rows, disc)


def _neighbour(table: ShapeTable, query: Query, sketch: Sketch, disc: Disc) -> Contour:
    if sketch.neighbour:
        return sketched_contour(sketch.neighbour)
    row = table.row(query.shape_id)
    across = -1 if row is None else table.neighbours(disc)[row]
    if across < 0 or (shape := table.shapes([across])[0]) is None:
        raise _no_disc(query.shape_id, disc, kept_out=False)
    return contour_of(shape)


def _no_disc(key: str, disc: Disc, kept_out: bool) -> QueryError:
    if kept_out:
        return QueryError(f"{key} is doubtful or excluded, so it has no discs. Accept or include it first.")
    return QueryError(
        f"There is no disc {disc} {key}: the next body {'down' if disc == 'below' else 'up'} is not outlined, "
        "or is doubtful or excluded."
    )


@lru_cache(maxsize=1)
def _sketch_samples(sketch: Sketch) -> Array:
    return _samples(sketched_contour(sketch))[0]


def _samples(contour: Contour) -> Array:
    return matching.describe(Outlines.of([contour.ring]), contour.landmarks[None])
