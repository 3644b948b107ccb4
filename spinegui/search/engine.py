"""From a query to its result: which shapes may match, and in what order they come."""

from __future__ import annotations

import time

import numpy as np

from spinegui.records import Array, Query
from spinegui.search.candidates import candidates_of
from spinegui.search.results import SearchResult, make_matches
from spinegui.search.scorers import form_of, make_scorer
from spinegui.table.keys import as_rows
from spinegui.table.overlap import Person, person_at, same_body
from spinegui.table.shape_table import ShapeTable

GUESS = "The query's corner is unclear on its film, so its outline there is a guess."
UNSURE = "It cannot be known whether another collection has the query's person under another name."
BY_NAME = (
    "Subjects of different collections count as one person if they share a name, an image or a pack's code."
)


def run_query(table: ShapeTable, query: Query) -> SearchResult:
    """Search a table. The query's shape may be in any of its collections, and matches in those it names."""
    started = time.perf_counter()
    form, own = form_of(table, query), table.row(query.shape_id)
    scorer, candidates = make_scorer(table, query, form), candidates_of(table, query)
    allowed = _allowed(table, query, own, candidates.passing)
    subjects = table.subjects if query.one_per_subject else None
    ranking = scorer.rank(query, allowed, subjects)
    ranked = sorted(
        zip(ranking.distances.tolist(), table.ids(ranking.rows), ranking.rows.tolist(), strict=True)
    )
    if subjects is not None:
        ranked = sorted({subjects[entry[2]]: entry for entry in reversed(ranked)}.values())
    remarks, unclear = candidates.remarks, 0
    if candidates.unclear is not None:
        unclear = int(np.count_nonzero(_allowed(table, query, own, candidates.unclear)))
    if unclear:
        remarks += (f"Left out because a corner in the span is unclear: {unclear:,}.",)
    if query.other_subjects and own is not None and table.members[1:]:
        person = _person(table, own)
        if namesakes := np.count_nonzero(candidates.passing & person.namesakes):
            remarks += (
                f"Left out because their subject has the same name, but may be someone else: {namesakes:,}.",
            )
        if (allowed & person.unsure).any():
            remarks += (UNSURE,)
    if query.one_per_subject and len(candidates.searched) > 1:
        remarks += (BY_NAME,)
    if own is not None and query.sketch is None and table.unclear(query.spans, as_rows([own]))[0]:
        remarks = (GUESS, *remarks)
    if ranking.mode != query.mode:
        remarks += (
            "The trees index the anterior corners and cannot serve this query, so it was searched exactly.",
        )
    return SearchResult(
        query=query,
        matches=tuple(make_matches(scorer, ranked[: query.top], ranked=True)),
        collections=tuple(table.collection_names[number] for number in candidates.searched),
        mode=ranking.mode,
        missing=candidates.missing,
        unclear=unclear,
        remarks=remarks,
        seconds=time.perf_counter() - started,
        form=form,
        query_row=own,
        scorer=scorer,
        allowed=allowed,
    )


def _person(table: ShapeTable, row: int) -> Person:
    return table.remember(("person", row), lambda: person_at(table, row))


def _allowed(table: ShapeTable, query: Query, own: int | None, among: Array) -> Array:
    """The mask without the query's own body, the shapes that it passes over and, if it asks, its subject's."""
    rows = [row for row in map(table.row, (*query.irrelevant, *query.skip)) if row is not None]
    if own is not None:
        rows.append(own)
    if own is not None and table.members[1:]:
        rows += table.remember(("same body", own), lambda: same_body(table, own))
    if query.other_subjects and own is not None:
        allowed = among & (table.subjects != table.subjects[own])
        if table.members[1:]:
            allowed &= ~_person(table, own).known
    else:
        allowed = among.copy()
    allowed[rows] = False
    return allowed
