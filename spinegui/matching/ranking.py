"""The two modes of search: the paper's pre-retrieval and re-ranking, and the exact one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from spinegui.matching.index import INDEXED_CORNERS, ShapeIndex
from spinegui.matching.probe import Probe
from spinegui.matching.scoring import form_bounds, path_bounds, rough_distances, score
from spinegui.records import Array, Mode

PRE_RETRIEVAL = 5
"""Candidates taken from a tree for each match wanted (paper, section 3.4)."""

FIRST_ROUND = 256
GROWTH = 16
"""Exact search scores the shapes with the least bounds first, in rounds that grow."""

_FAR = 1e30
"""Beyond any distance, and short of the infinity that hides a row."""


@dataclass(frozen=True, slots=True, eq=False)
class Ranking:
    """The matches, nearest first, with every row that ties with the last."""

    rows: Array
    distances: Array
    mode: Mode
    """The mode that was used: a query with neither anterior corner is always searched exactly."""
    scored: int
    """How many shapes needed DP."""


class _Leaders:
    """The best rows so far, and the distance that another must not pass to join them."""

    def __init__(self, top: int, groups: Array | None, max_distance: float | None) -> None:
        self.top, self.groups = top, groups
        self.limit = _FAR if max_distance is None else float(min(max_distance, _FAR))
        self.first_round = max(FIRST_ROUND, 2 * top)
        self.rows, self.distances = np.empty(0, np.int64), np.empty(0)
        self.offered = 0

    def offer(self, rows: Array, distances: Array) -> None:
        self.offered += len(rows)
        within = distances <= self.limit
        rows = np.concatenate([self.rows, rows[within]])
        distances = np.concatenate([self.distances, distances[within]])
        order = np.lexsort((rows, distances))
        rows, distances = rows[order], distances[order]
        counted = distances
        if self.groups is not None:
            counted = distances[np.sort(np.unique(self.groups[rows], return_index=True)[1])]
        if len(counted) >= self.top:
            self.limit = float(counted[self.top - 1])
        kept = np.searchsorted(distances, self.limit, side="right")
        self.rows, self.distances = rows[:kept], distances[:kept]


def search(
    index: ShapeIndex,
    probe: Probe,
    top: int,
    mode: Mode,
    allowed: Array,
    groups: Array | None = None,
    max_distance: float | None = None,
    added: Array | None = None,
) -> Ranking:
    """Finds the `top` nearest of the `allowed` (n,) rows.

    With (n,) `groups`, the ranking runs on until it holds `top` groups; the caller keeps the first of each.
    `added` is (n,) costs, none negative, that are part of the distances.
    """

    def distances(rows: Array) -> Array:
        return score(index, probe, rows) + (0 if added is None else added[rows])

    leaders = _Leaders(top, groups, max_distance)
    corners = [
        (corner, stretch.samples)
        for stretch in probe.stretches
        for corner in INDEXED_CORNERS
        if stretch.span.holds(corner.position)
    ]
    if mode == "indexed" and corners:
        rows = np.unique(
            np.concatenate(
                [_pre_retrieve(index, c.name, shape, top, allowed, groups) for c, shape in corners]
            )
        )
        leaders.offer(rows, distances(rows))
        return Ranking(leaders.rows, leaders.distances, mode, len(rows) * (probe.method != "procrustes"))
    if probe.method == "dp":
        # Any shapes give a limit at which the DP may give up. Those alike in form give a tight one.
        trial = _Leaders(top, groups, max_distance)
        rough = _only_allowed(rough_distances(index, probe), allowed)
        rows = np.flatnonzero(rough <= min(_roughly_least(rough, trial.first_round), _FAR))
        trial.offer(rows, distances(rows))
        bounds = path_bounds(index, probe, trial.limit)
    else:
        bounds = form_bounds(index, probe)
    if added is not None:
        bounds = bounds + added
    _take_in_order(leaders, _only_allowed(bounds, allowed), distances)
    scored = {"combined": leaders.offered, "dp": len(index), "procrustes": 0}[probe.method]
    return Ranking(leaders.rows, leaders.distances, "exact", scored)


def rank_distances(
    distances: Array, top: int, allowed: Array, groups: Array | None, max_distance: float | None
) -> Ranking:
    """Ranks as `search` does, by (n,) known distances. Those that are not allowed become infinite."""
    leaders = _Leaders(top, groups, max_distance)
    _take_in_order(
        leaders, _only_allowed(distances, allowed), lambda rows: distances[rows].astype(np.float64)
    )
    return Ranking(leaders.rows, leaders.distances, "exact", 0)


def _pre_retrieve(
    index: ShapeIndex, corner: str, samples: Array, top: int, allowed: Array, groups: Array | None
) -> Array:
    wanted = PRE_RETRIEVAL * top
    while True:
        rows, _ = index.nearest(corner, samples, wanted, allowed)
        if groups is None or len(rows) < wanted or len(np.unique(groups[rows])) >= top:
            return rows
        wanted *= 2


def _only_allowed(bounds: Array, allowed: Array) -> Array:
    """Make infinite, in place, the bounds of the rows that are not allowed."""
    np.copyto(bounds, np.inf, where=~allowed)
    return bounds


def _take_in_order(leaders: _Leaders, bounds: Array, distances: Callable[[Array], Array]) -> None:
    """Score every row that its lower bound does not rule out, the most promising first."""
    wanted, done = leaders.first_round, -np.inf
    while done < leaders.limit:
        cut = min(leaders.limit, _roughly_least(bounds, wanted))
        rows = np.flatnonzero(bounds <= cut)
        rows = rows[bounds[rows] > done]
        leaders.offer(rows, distances(rows))
        wanted, done = wanted * GROWTH, cut


def _roughly_least(values: Array, count: int) -> float:
    """A value with about `count` others below it, judged from a sample; infinity if there are fewer."""
    stride = 17
    sample, rank = values[::stride], count // stride
    return float(np.partition(sample, rank)[rank]) if rank < len(sample) else np.inf
