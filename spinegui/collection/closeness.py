"""Saying in words how good a match is, against how near a part's neighbours usually are in the collection."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from spinegui.collection.keys import as_rows
from spinegui.collection.scorers import make_scorer
from spinegui.records import Query

if TYPE_CHECKING:
    from spinegui.collection.matches import Match
    from spinegui.collection.results import Result
    from spinegui.collection.table import ShapeTable

Closeness = Literal["close", "fair", "distant"]

CLOSE, DISTANT = 1.25, 2.0
"""In usual distances."""
_QUERIES, _NEIGHBOURS = 24, 20


def grade_matches(result: Result, matches: Sequence[Match]) -> list[Closeness]:
    """By the distance to the query as it was put: marks move the ranking, but not what a shape looks like."""
    if not matches:
        return []
    table, query = result.table, result.query
    distances = [match.distance for match in matches]
    if query.relevant or query.irrelevant:
        unmarked = make_scorer(table, replace(query, relevant=(), irrelevant=()), result.form)
        distances = unmarked.score(as_rows([match.row for match in matches])).tolist()
    usual = usual_distance(table, query)
    return [
        "close" if d <= CLOSE * usual else "fair" if d <= DISTANT * usual else "distant" for d in distances
    ]


def usual_distance(table: ShapeTable, query: Query) -> float:
    """The median distance from a shape to its nearest neighbours, by this query's spans and method.

    Filters do not count: the best of a few shapes need not be close.
    """
    plain = Query("", query.spans, method=query.method, corners_only=query.corners_only, within=query.within)
    return table.remember(("usual distance", plain), lambda: _measure(table, plain))


def _measure(table: ShapeTable, plain: Query) -> float:
    from spinegui.collection.searching import subset_of

    eligible = subset_of(table, plain).passing
    # In a small collection the twentieth nearest shape is any shape.
    plain = replace(plain, top=int(np.clip(np.count_nonzero(eligible) // 20, 1, _NEIGHBOURS)))
    rows, distances = table.sample_of(eligible, _QUERIES), []
    for row, form in zip(rows, table.forms(rows, plain.disc), strict=True):
        others = eligible.copy()
        others[row] = False
        distances += make_scorer(table, plain, form).rank(plain, others, None).distances[: plain.top].tolist()
    return float(np.median(distances)) if distances else 0.0
