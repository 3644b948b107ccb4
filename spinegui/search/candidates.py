"""Which shapes a query's filters and collections let in, and remarks on those that they leave out."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from spinegui.records import Array, Query, Span
from spinegui.search.scorers import REMEDY
from spinegui.table.filters import select
from spinegui.table.shape_table import ShapeTable


class Candidates(NamedTuple):
    """The rows that a query's filters and spans let in, whichever shape it is put from."""

    searched: tuple[int, ...]
    """The places of the searched collections in the table."""
    passing: Array
    missing: int
    remarks: tuple[str, ...]
    unclear: Array | None = None
    """Which rows would pass but for an unclear corner, if any would."""


def candidates_of(table: ShapeTable, query: Query) -> Candidates:
    """Find the rows that a query may match. The table remembers them for the next query like it."""
    # A span that may be matched anywhere may be matched at either corner.
    spans = (Span.parse("whole"),) if query.anywhere else query.spans
    corners = frozenset(corner for span in spans for corner in span.corners)
    key = ("candidates", query.within, query.where, query.corners_only, query.disc)
    filtered = table.remember(key, lambda: _filtered(table, query))
    return table.remember((*key, corners), lambda: _without_unclear(filtered, table.unclear(spans)))


def _without_unclear(candidates: Candidates, unclear: Array) -> Candidates:
    caught = candidates.passing & unclear
    return (
        candidates._replace(passing=candidates.passing & ~unclear, unclear=caught)
        if caught.any()
        else candidates
    )


def _filtered(table: ShapeTable, query: Query) -> Candidates:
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
    waiting = table.categories("review").among(["doubtful"]) & table.categories("excluded").missing
    if doubtful := np.count_nonzero(selection.passing & waiting):
        remarks += (f"Left out because they are doubtful, until someone accepts them: {doubtful:,}.",)
    if len(unusable := np.flatnonzero(table.unusable & among)):
        names = ", ".join(table.keys(unusable[:5]))
        remarks += (f"Left out because they cannot be used: {len(unusable):,}, such as {names}. {REMEDY}",)
    return Candidates(tuple(searched), selection.passing & eligible, missing, remarks)
