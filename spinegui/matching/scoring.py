"""Distances from a probe to shapes: to chosen rows in full, and to all rows as lower bounds."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from spinegui.matching.blocks import gather
from spinegui.matching.index import ShapeIndex, Shard
from spinegui.matching.probe import Probe
from spinegui.matching.procrustes import SCREEN_MARGIN
from spinegui.matching.sampling import SAMPLES
from spinegui.matching.simd import LANES
from spinegui.matching.stretch import Stretch
from spinegui.records import Array
from spinegui.workers import in_parallel

CHUNK = 8192
"""Shapes that are scored together, so that they stay in the cache from one placement to the next."""

THREADED_WORK = 3_000_000
"""Work that reads fewer points is over before threads would pay."""


def score(index: ShapeIndex, probe: Probe, rows: Array) -> Array:
    """The distance to each row: the very numbers that `search` gives."""
    rows = np.asarray(rows, np.int64)
    distances = np.zeros(len(rows))
    size = CHUNK // 2

    def fill(first: int) -> None:
        for shard, chosen, local in index.locate(rows[first : first + size]):
            for stretch in probe.stretches:
                costs, _ = best_placements(shard.blocks, local, probe, stretch)
                if stretch.spur_factor:
                    costs = costs * stretch.spur_factor.of(shard.spurs[:, local])
                distances[first + chosen] += costs

    _run_pieces(fill, range(0, len(rows), size), len(rows) * (_path_work(probe) + _form_work(probe)))
    return distances


def best_placements(blocks: Array, rows: Array, probe: Probe, stretch: Stretch) -> tuple[Array, Array]:
    """Finds each row's least cost for one stretch over its placements, and the shift that gives it."""
    unmoved = np.zeros(len(rows), np.int64)
    if len(probe.shifts) == 1:
        return _placed_costs(blocks, rows, unmoved, probe, stretch), unmoved
    whole, items = gather(blocks, rows, unmoved, np.arange(SAMPLES)), np.arange(len(rows))
    bounds = np.stack(
        [stretch.screen(whole, pairs)[: len(rows)] for pairs in _placed(probe, stretch)], axis=1
    )
    likeliest, costs = bounds.argmin(axis=1), np.full(bounds.shape, np.inf)
    costs[items, likeliest] = _placed_costs(whole, items, likeliest, probe, stretch)
    bounds[items, likeliest] = np.inf
    rivals, shifts = np.divmod(np.flatnonzero(bounds <= costs[items, likeliest, None]), len(probe.shifts))
    costs[rivals, shifts] = _placed_costs(whole, rivals, shifts, probe, stretch)
    return costs.min(axis=1), costs.argmin(axis=1)


def _placed(probe: Probe, stretch: Stretch) -> Array:
    """(shifts, k, 2) the stretch's pairs at each of its placements."""
    return (stretch.pairs + np.array(probe.shifts)[:, None, None]) % SAMPLES


def _placed_costs(blocks: Array, rows: Array, shifts: Array, probe: Probe, stretch: Stretch) -> Array:
    """The stretch's cost on each row, at that row's shift."""
    wanted = np.flatnonzero(np.bincount(stretch.column_pairs.ravel()))
    gathered = gather(blocks, rows, shifts, wanted)
    costs = np.zeros(len(gathered) * LANES)
    if probe.method != "dp":
        costs += stretch.form(gathered, wanted.searchsorted(stretch.pairs))
    if probe.method != "procrustes":
        costs += stretch.path(gathered, wanted.searchsorted(stretch.column_pairs))
    return costs[: len(rows)]


def form_bounds(index: ShapeIndex, probe: Probe) -> Array:
    """Bounds every row's distance from below, by leaving out its DP term, which is never negative."""
    placed = [(stretch, _placed(probe, stretch)) for stretch in probe.stretches]

    def bounds(blocks: Array, shard: Shard, first: int) -> Array:
        parts = []
        for stretch, placements in placed:
            parts.append(reduce(np.minimum, (stretch.screen(blocks, pairs) for pairs in placements)))
            if stretch.spur_factor:
                stretch.spur_factor.multiply(parts[-1], shard.spurs, first)
        return reduce(np.add, parts)

    return _scan(index, bounds, _form_work(probe))


def rough_distances(index: ShapeIndex, probe: Probe) -> Array:
    """A quick guide to which rows `dp` will favour: their Procrustes distances at the spans' own places."""
    stretches = tuple(replace(stretch, form_weights=(1.0, 0.0, 0.0)) for stretch in probe.stretches)
    return form_bounds(index, Probe(stretches, "procrustes", anywhere=False))


def path_bounds(index: ShapeIndex, probe: Probe, limit: float) -> Array:
    """Bounds every row's distance by `dp` from below. A distance above `limit` may get any bound above it."""

    def bounds(blocks: Array, *_: object) -> Array:
        costs = (stretch.path_bound(blocks, limit * (1 + SCREEN_MARGIN)) for stretch in probe.stretches)
        return reduce(np.add, costs) * (1 - SCREEN_MARGIN / 2)

    return _scan(index, bounds, _path_work(probe))


def _scan(index: ShapeIndex, measure: Callable[[Array, Shard, int], Array], points_a_shape: int) -> Array:
    """Gives `measure` of every row. It takes a chunk of blocks, their shard, and their first row in it."""
    values = np.empty(len(index), np.float32)
    size = CHUNK * (4 if points_a_shape < 100 else 1)

    def fill(piece: tuple[Shard, int, Array]) -> None:
        shard, first, part = piece
        part[:] = measure(shard.blocks[first // LANES : (first + size) // LANES], shard, first)[: len(part)]

    pieces = [
        (shard, first, values[start:stop][first : first + size])
        for shard, start, stop in index.extents()
        for first in range(0, stop - start, size)
    ]
    _run_pieces(fill, pieces, len(index) * points_a_shape)
    return values


def _form_work(probe: Probe) -> int:
    return len(probe.shifts) * sum(len(stretch.stops) for stretch in probe.stretches)


def _path_work(probe: Probe) -> int:
    """Counts one shape's DP in the points that `screen` could read in that time."""
    return 10 * sum(len(stretch.columns) for stretch in probe.stretches)


def _run_pieces(job: Callable[[Any], None], pieces: Iterable[Any], work: int) -> None:
    """Do a job on each piece, on threads if there is so much `work` that they pay."""
    list(in_parallel(job, pieces) if work >= THREADED_WORK else map(job, pieces))
