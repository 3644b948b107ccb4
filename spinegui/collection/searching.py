"""From a query to its result: which shapes may match, and in what order they come."""

import time
from collections.abc import Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from spinegui import matching
from spinegui.collection.catalogue import Catalogue
from spinegui.collection.filters import select
from spinegui.collection.results import Match, Result, Scorer
from spinegui.collection.rows import no_such_shape
from spinegui.collection.store import Store
from spinegui.collection.upright import sketched_contour
from spinegui.errors import QueryError
from spinegui.geometry.outlines import Outlines
from spinegui.records import Array, Query, Sketch

_REMEDY = "Reset the landmarks, or draw the outline again."
_Subset = tuple[Array, int, tuple[str, ...]]
_last_subset: WeakKeyDictionary[Catalogue, tuple[object, _Subset]] = WeakKeyDictionary()


def run_query(store: Store, catalogue: Catalogue, query: Query) -> Result:
    started = time.perf_counter()
    index = catalogue.index

    def samples_of(ids: Sequence[str]) -> Array | None:
        rows = [catalogue.row(shape_id) for shape_id in ids]
        if None in rows:
            raise no_such_shape(store, ids[rows.index(None)])
        for shape_id, row in zip(ids, rows, strict=True):
            if catalogue.unusable[row]:
                raise QueryError(f"The outline or landmarks of {shape_id} cannot be used. {_REMEDY}")
        return index.samples(np.array(rows, np.int64)) if rows else None

    samples = _sketch_samples(query.sketch) if query.sketch else samples_of([query.shape_id])
    assert samples is not None
    probe = matching.Probe.make(
        samples[0],
        query.spans,
        query.method,
        query.anywhere,
        samples_of(sorted(set(query.relevant))),
        samples_of(sorted(set(query.irrelevant))),
    )
    subset, missing, remarks = _subset(catalogue, query)
    allowed = _allowed(catalogue, query, subset)
    subjects = catalogue.coded("subject").codes if query.one_per_subject else None
    ranking = matching.search(index, probe, query.top, query.mode, allowed, subjects, query.max_distance)
    ranked = sorted(
        zip(ranking.distances.tolist(), catalogue.ids(ranking.rows), ranking.rows.tolist(), strict=True)
    )
    if subjects is not None:
        ranked = sorted({subjects[entry[2]]: entry for entry in reversed(ranked)}.values())
    if ranking.mode != query.mode:
        remarks += (
            "The trees index the anterior corners and cannot serve this query, so it was searched exactly.",
        )
    scorer = Scorer(catalogue, probe)
    matches = tuple(
        Match(rank, shape_id, distance, row, scorer)
        for rank, (distance, shape_id, row) in enumerate(ranked[: query.top], 1)
    )
    seconds = time.perf_counter() - started
    return Result(query, matches, store.path.name, ranking.mode, missing, remarks, seconds, scorer, allowed)


@lru_cache(maxsize=1)
def _sketch_samples(sketch: Sketch) -> Array:
    contour = sketched_contour(sketch)
    return matching.describe(Outlines.of([contour.ring]), contour.landmarks[None])


def _subset(catalogue: Catalogue, query: Query) -> _Subset:
    """The rows that pass the filters. Kept, because a drag or a batch asks for the same ones each time."""
    key = (query.where, query.corners_only)
    last_key, subset = _last_subset.get(catalogue, (None, None))
    if subset is None or last_key != key:
        subset = _filtered(catalogue, query)
        _last_subset[catalogue] = (key, subset)
    return subset


def _filtered(catalogue: Catalogue, query: Query) -> _Subset:
    selection = select(catalogue, query.where)
    eligible = catalogue.included if query.corners_only else catalogue.outlined
    remarks = selection.remarks
    if missing := int(np.count_nonzero(selection.unknown & eligible)):
        remarks += (f"Left out because a filter's attribute is missing: {missing:,}.",)
    if bare := np.count_nonzero(selection.passing & catalogue.included & ~eligible):
        remarks += (f"Left out because they are only four corners: {bare:,}.",)
    if len(unusable := np.flatnonzero(catalogue.unusable)):
        names = ", ".join(catalogue.ids(unusable[:5]))
        remarks += (f"Left out because they cannot be used: {len(unusable):,}, such as {names}. {_REMEDY}",)
    return selection.passing & eligible, missing, remarks


def _allowed(catalogue: Catalogue, query: Query, subset: Array) -> Array:
    own = catalogue.row(query.shape_id)
    if query.other_subjects and own is not None:
        subjects = catalogue.coded("subject").codes
        allowed = subset & (subjects != subjects[own])
    else:
        allowed = subset.copy()
    rows = [own, *map(catalogue.row, (*query.irrelevant, *query.skip))]
    allowed[[row for row in rows if row is not None]] = False
    return allowed
