"""Saying in words how good a match is, against how near a part's neighbours usually are in the collection.

Distances are first divided by the query's distance to an ordinary shape. A large spur is far from everything,
its own kind too, and a plain corner near to most, so the distance alone would grade them the wrong way round.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

import numpy as np

from spinegui.records import Array, Query
from spinegui.search.candidates import candidates_of
from spinegui.search.scorers import BodyScorer, Scorer, make_scorer
from spinegui.table.shape_table import ShapeTable

Closeness = Literal["close", "fair", "distant"]

CLOSE, DISTANT = 1.2, 1.6
"""Of the top 20 of an NHANES shape, about 8 in 10 lie within the first, and 96 in 100 or more within the second."""
_QUERIES, _NEIGHBOURS, _ORDINARY = 24, 20, 300
_COPY = 0.01


def grade_matches(table: ShapeTable, query: Query, form: Array, rows: Array) -> list[Closeness]:
    """Call each row `close`, `fair` or `distant`, by its `remoteness`."""
    ratios = remoteness(table, query, form, rows).tolist() if len(rows) else []
    return ["close" if ratio <= CLOSE else "fair" if ratio <= DISTANT else "distant" for ratio in ratios]


def remoteness(table: ShapeTable, query: Query, form: Array, rows: Array) -> Array:
    """For each row, 1 if it is as near as a shape's nearest neighbours usually are; more if it is further.

    Marks do not count, since they change no shape. Nor do filters: the best of a few need not be close.
    """
    plain = Query("", query.spans, method=query.method, corners_only=query.corners_only, within=query.within)
    ordinary, usual = table.remember(("usual", plain), lambda: _usual_nearness(table, plain))
    in_place = make_scorer(table, plain, form)
    scorer = make_scorer(table, replace(plain, anywhere=True), form) if query.anywhere else in_place
    return _relative(scorer.score(rows), in_place, ordinary) / usual


def _usual_nearness(table: ShapeTable, plain: Query) -> tuple[Array, float]:
    """The rows of some ordinary shapes, and the median relative distance of a shape's nearest neighbours."""
    eligible = candidates_of(table, plain).passing
    ordinary, queries = table.sample_of(eligible, _ORDINARY), table.sample_of(eligible, _QUERIES)
    # In a small collection the twentieth nearest shape is any shape.
    plain = replace(plain, top=int(np.clip(np.count_nonzero(eligible) // 20, 1, _NEIGHBOURS)))
    found: list[float] = []
    for row, form in zip(queries, table.forms(queries, plain.disc), strict=True):
        scorer, others = make_scorer(table, plain, form), eligible.copy()
        others[row] = False
        found += _relative(scorer.rank(plain, others, None).distances[: plain.top], scorer, ordinary).tolist()
    # Copies of a shape are no neighbours of it.
    return ordinary, float(np.median([each for each in found if each > _COPY] or [1.0]))


def _relative(distances: Array, scorer: Scorer, ordinary: Array) -> Array:
    typical = _median_distance(scorer, ordinary)
    if isinstance(scorer, BodyScorer) and scorer.probe.compares_spurs:
        # With all of its factor, a spur is so far from a plain corner that any other spur would seem close.
        curves = replace(scorer, probe=scorer.probe.without_spurs())
        typical = float(np.sqrt(typical * _median_distance(curves, ordinary)))
    return distances / typical


def _median_distance(scorer: Scorer, rows: Array) -> float:
    return max(float(np.median(scorer.score(rows))) if len(rows) else 0, 1e-9)
