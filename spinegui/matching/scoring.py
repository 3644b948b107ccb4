"""Distances from a probe to shapes: to chosen rows in full, and to all rows as lower bounds."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from spinegui.matching.blocks import LANES, gather
from spinegui.matching.index import ShapeIndex
from spinegui.matching.probe import Probe
from spinegui.matching.sampling import SAMPLES
from spinegui.matching.stretch import Stretch
from spinegui.records import Array
from spinegui.workers import in_parallel

CHUNK = 8192
"""Shapes that are scored together, so that they stay in the cache from one placement to the next."""

THREADED_WORK = 5_000_000
"""A scan that reads fewer points is over before threads would pay."""


def score(index: ShapeIndex, probe: Probe, rows: Array) -> Array:
    """The distance to each row: the very numbers that `search` gives."""
    rows = np.asarray(rows, np.int64)
    distances = np.zeros(len(rows))
    for first in range(0, len(rows), CHUNK):
        for blocks, chosen, local in index.locate(rows[first : first + CHUNK]):
            distances[first + chosen] = sum(
                best_placements(blocks, local, probe, stretch)[0] for stretch in probe.stretches
            )
    return distances


def best_placements(blocks: Array, rows: Array, probe: Probe, stretch: Stretch) -> tuple[Array, Array]:
    """For each row, the least cost of one stretch over its placements, and the shift that gives it."""
    unmoved = np.zeros(len(rows), np.int64)
    if probe.method == "dp":
        return _path_costs(blocks, rows, unmoved, stretch).astype(np.float64), unmoved
    whole = gather(blocks, rows, unmoved, np.arange(SAMPLES))
    costs = np.stack([stretch.form(whole, shift)[: len(rows)] for shift in probe.shifts], axis=1)
    items = np.arange(len(rows))
    if probe.method == "combined":
        likeliest = costs.argmin(axis=1)
        costs[items, likeliest] += _path_costs(whole, items, likeliest, stretch)
        rivals, shifts = np.divmod(np.flatnonzero(costs < costs[items, likeliest, None]), len(probe.shifts))
        if len(rivals):
            first_try = costs[items, likeliest]
            costs[costs >= first_try[:, None]] = np.inf  # These had no DP, and cannot win.
            costs[items, likeliest] = first_try
            costs[rivals, shifts] += _path_costs(whole, rivals, shifts, stretch)
    best = costs.argmin(axis=1)
    return costs[items, best], best


def _path_costs(blocks: Array, rows: Array, shifts: Array, stretch: Stretch) -> Array:
    first, last = stretch.columns[0] // 2, (stretch.columns[-1] + 1) // 2
    wanted = np.arange(first, min(last + 1, first + SAMPLES))
    pairs = (stretch.column_pairs - first) % SAMPLES
    return stretch.path(gather(blocks, rows, shifts, wanted), pairs)[: len(rows)]


def lower_bounds(index: ShapeIndex, probe: Probe) -> Array:
    """Every row's distance without its DP term, which is never negative. For `procrustes` it is all."""

    def bound(blocks: Array) -> Array:
        least = (
            reduce(np.minimum, (stretch.form(blocks, shift) for shift in probe.shifts))
            for stretch in probe.stretches
        )
        return reduce(np.add, least)

    return _scan(index, bound, len(probe.shifts) * sum(len(stretch.stops) for stretch in probe.stretches))


def dp_distances(index: ShapeIndex, probe: Probe, limit: float) -> Array:
    """Every row's distance by `dp`. One above `limit` may come back as any number above it."""

    def distances(blocks: Array) -> Array:
        costs = (stretch.path(blocks, stretch.column_pairs, limit) for stretch in probe.stretches)
        return reduce(np.add, (cost.astype(np.float64) for cost in costs))

    return _scan(index, distances, 8 * sum(len(stretch.columns) for stretch in probe.stretches))


def _scan(index: ShapeIndex, measure: Callable[[Array], Array], points_a_shape: int) -> Array:
    """`measure` of every row, a chunk of blocks at a time."""
    values = np.empty(len(index))
    size = CHUNK * (4 if points_a_shape < 100 else 1)

    def fill(piece: tuple[Array, Array]) -> None:
        blocks, part = piece
        part[:] = measure(blocks)[: len(part)]

    pieces = [
        (segment.blocks[first // LANES : (first + size) // LANES], values[start:stop][first : first + size])
        for segment, start, stop in index.extents()
        for first in range(0, stop - start, size)
    ]
    threaded = len(index) * points_a_shape >= THREADED_WORK
    list(in_parallel(fill, pieces) if threaded else map(fill, pieces))
    return values
