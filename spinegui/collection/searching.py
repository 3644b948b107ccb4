"""From a query to its result: which shapes may match, and in what order they come."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from spinegui.collection.filters import select
from spinegui.collection.overlap import same_body
from spinegui.collection.results import Result, make_matches
from spinegui.collection.scorers import REMEDY, form_of, make_scorer
from spinegui.records import Array, Query

if TYPE_CHECKING:
    from spinegui.collection.table import ShapeTable


class Subset(NamedTuple):
    """What does not depend on the query's shape."""

    searched: tuple[int, ...]
    """The places of the searched collections in the table."""
    passing: Array
    missing: int
    remarks: tuple[str, ...]


def run_query(table: ShapeTable, query: Query) -> Result:
    started = time.perf_counter()
    form, own = form_of(table, query), table.row(query.shape_id)
    scorer, subset = make_scorer(table, query, form), subset_of(table, query)
    allowed = _allowed(table, query, own, subset.passing)
    subjects = table.subjects if query.one_per_subject else None
    ranking = scorer.rank(query, allowed, subjects)
    ranked = sorted(
        zip(ranking.distances.tolist(), table.ids(ranking.rows), ranking.rows.tolist(), strict=True)
    )
    if subjects is not None:
        ranked = sorted({subjects[entry[2]]: entry for entry in reversed(ranked)}.values())
    remarks = subset.remarks
    if ranking.mode != query.mode:
        remarks += (
            "The trees index the anterior corners and cannot serve this query, so it was searched exactly.",
        )
    return Result(
        query=query,
        matches=tuple(make_matches(scorer, ranked[: query.top], ranked=True)),
        collections=tuple(table.collection_names[number] for number in subset.searched),
        mode=ranking.mode,
        missing=subset.missing,
        remarks=remarks,
        seconds=time.perf_counter() - started,
        form=form,
        query_row=own,
        scorer=scorer,
        allowed=allowed,
    )


def subset_of(table: ShapeTable, query: Query) -> Subset:
    key = ("subset", query.within, query.where, query.corners_only, query.disc)
    return table.remember(key, lambda: _filtered(table, query))


def _filtered(table: ShapeTable, query: Query) -> Subset:
    searched = table.searched(query.within)
    among = table.present & np.isin(table.member_numbers, searched)
    selection = select(table, query.where, among)
    included, eligible = table.included, table.included if query.corners_only else table.outlined
    if query.disc:
        across = table.neighbours(query.disc)
        included, eligible = included & (across >= 0), eligible & np.append(eligible, False)[across]
    remarks = selection.remarks
    if missing := int(np.count_nonzero(selection.unknown & eligible)):
        remarks += (f"Left out because a filter's attribute is missing: {missing:,}.",)
    if bare := np.count_nonzero(selection.passing & included & ~eligible):
        remarks += (f"Left out because they are only four corners: {bare:,}.",)
    waiting = table.coded("review").among(["doubtful"]) & table.coded("excluded").missing
    if doubtful := np.count_nonzero(selection.passing & waiting):
        remarks += (f"Left out because they are doubtful, until someone accepts them: {doubtful:,}.",)
    if len(unusable := np.flatnonzero(table.unusable & among)):
        names = ", ".join(table.keys(unusable[:5]))
        remarks += (f"Left out because they cannot be used: {len(unusable):,}, such as {names}. {REMEDY}",)
    return Subset(tuple(searched), selection.passing & eligible, missing, remarks)


def _allowed(table: ShapeTable, query: Query, own: int | None, subset: Array) -> Array:
    rows = [row for row in map(table.row, (*query.irrelevant, *query.skip)) if row is not None]
    if own is not None:
        rows += [own, *table.remember(("same body", own), lambda: same_body(table, own))]
    if query.other_subjects and own is not None:
        allowed = subset & (table.subjects != table.subjects[own])
    else:
        allowed = subset.copy()
    allowed[rows] = False
    return allowed
