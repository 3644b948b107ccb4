"""The paper's metric tree on Procrustes distance, and the search for its k nearest (section 3.4)."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from spinegui.kernels import kernel
from spinegui.matching.blocks import frozen
from spinegui.matching.digests import digests_of, in_blocks, least_squared_distances, principal_axes
from spinegui.matching.procrustes import SCREEN_MARGIN, TINY, standardise
from spinegui.matching.simd import LANES, any_within, store
from spinegui.records import Array

POINTS = 14

FIRST, STOP, LEFT, RIGHT = range(4)
"""The columns of `MetricTree.nodes`."""

SLACK = 1e-6
"""More than rounding can take from the triangle inequality."""


def as_vectors(points: Array) -> Array:
    """(..., 2 * POINTS) float32, the x then the y, of (..., POINTS) complex points, standardised."""
    unit = standardise(points)
    return np.concatenate([unit.real, unit.imag], axis=-1).astype(np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class MetricTree:
    """A binary tree of clusters. Each is a range of `vectors`, all within a radius of a representative."""

    vectors: Array
    """(n, 2 * POINTS) in the order of the leaves."""
    rows: Array
    """(n,) int32 the row of each vector."""
    nodes: Array
    """(nodes, 4) int32 each node's range and children, which are 0 for a leaf. The root comes first."""
    representatives: Array
    """(nodes, 2 * POINTS)"""
    radii: Array
    axes: Array
    digests: Array
    """Of `vectors`, in blocks."""

    def __post_init__(self) -> None:
        for field in fields(self):
            object.__setattr__(self, field.name, frozen(getattr(self, field.name)))

    @classmethod
    def of(
        cls, vectors: Array, rows: Array, nodes: Array, representatives: Array, radii: Array
    ) -> MetricTree:
        axes = principal_axes(_as_complex(vectors[:: len(vectors) // 4096 + 1]))
        parts = np.array_split(vectors, len(vectors) // 8192 + 1)
        digests = np.concatenate([digests_of(_as_complex(part), axes) for part in parts])
        return cls(vectors, rows, nodes, representatives, radii, axes, in_blocks(digests))

    @classmethod
    def flat(cls, vectors: Array) -> MetricTree:
        """One leaf that holds everything."""
        root = np.array([[0, len(vectors), 0, 0]], np.int32)
        rows = np.arange(len(vectors), dtype=np.int32)
        return cls.of(vectors, rows, root, np.zeros((1, 2 * POINTS), np.float32), np.ones(1))

    def nearest(self, query: Array, k: int, allowed: Array) -> tuple[Array, Array]:
        """The k allowed rows nearest to a vector, and their distances, in no order."""
        k = min(k, len(self.rows))
        rows, distances = np.full(k, -1, np.int64), np.full(k, np.inf)
        if k:
            _descend(
                (self.vectors, self.digests, self.rows, self.nodes, self.representatives, self.radii),
                unit_length(query),
                digests_of(_as_complex(query), self.axes),
                frozen(allowed),
                rows,
                distances,
            )
        return rows[rows >= 0], distances[rows >= 0]


def _as_complex(vectors: Array) -> Array:
    unit = unit_length(vectors)
    return unit[..., :POINTS] + 1j * unit[..., POINTS:]


def unit_length(vectors: Array) -> Array:
    """Vectors as float64, with the rounding of their length undone."""
    exact = vectors.astype(np.float64)
    return exact / np.sqrt((exact * exact).sum(axis=-1, keepdims=True) + TINY)


@kernel(fastmath={"contract", "reassoc", "nsz"})
def distance(query: Array, vectors: Array, item: int) -> float:
    """Procrustes distance from a `unit_length` query to one of the vectors."""
    real = imaginary = squares = 0.0
    for i in range(POINTS):
        x, y = np.float64(vectors[item, i]), np.float64(vectors[item, POINTS + i])
        real += x * query[i] + y * query[POINTS + i]
        imaginary += y * query[i] - x * query[POINTS + i]
        squares += x * x + y * y
    unlike = 1 - (real * real + imaginary * imaginary) / (squares + TINY)
    return np.sqrt(unlike if unlike > 0 else 0.0)


@kernel()
def _descend(
    tree: tuple[Array, ...], query: Array, digest: Array, allowed: Array, best_rows: Array, best: Array
) -> None:
    """Search the tree depth first, the nearer child first.

    `best` is a heap whose top, the paper's threshold T, shrinks.
    """
    vectors, digests, rows, nodes, representatives, radii = tree
    waiting, gaps = np.empty(len(nodes), np.int32), np.empty(len(nodes))
    bounds = np.empty((1, LANES), np.float32)
    waiting[0], gaps[0], depth = 0, 0.0, 1
    while depth:
        depth -= 1
        node = waiting[depth]
        if gaps[depth] > best[0] + SLACK:  # The paper's second node test: d < T + R.
            continue
        near, far = nodes[node, LEFT], nodes[node, RIGHT]
        if near:
            to_near, to_far = distance(query, representatives, near), distance(query, representatives, far)
            if to_far < to_near:
                near, far, to_near, to_far = far, near, to_far, to_near
            waiting[depth], gaps[depth] = far, to_far - radii[far]
            waiting[depth + 1], gaps[depth + 1] = near, to_near - radii[near]
            depth += 2
            continue
        first, stop = nodes[node, FIRST], nodes[node, STOP]
        for block in range(first // LANES, (stop + LANES - 1) // LANES):
            least, reach = least_squared_distances(digests, block, digest), best[0] ** 2 + SCREEN_MARGIN
            if not any_within(least, reach):
                continue
            store(bounds, (0,), least)
            for item in range(max(first, block * LANES), min(stop, (block + 1) * LANES)):
                if bounds[0, item % LANES] <= reach and allowed[rows[item]]:
                    _keep_if_nearer(best, best_rows, distance(query, vectors, item), rows[item])


@kernel()
def _keep_if_nearer(best: Array, best_rows: Array, found: float, row: int) -> None:
    """Put a row in the place of the heap's farthest. Of two equally far, the later row is the farther."""
    if found > best[0] or (found == best[0] and row > best_rows[0]):
        return
    hole = 0
    while 2 * hole + 1 < len(best):
        child = 2 * hole + 1
        other = min(child + 1, len(best) - 1)
        if best[other] > best[child] or (best[other] == best[child] and best_rows[other] > best_rows[child]):
            child = other
        if best[child] < found or (best[child] == found and best_rows[child] < row):
            break
        best[hole], best_rows[hole], hole = best[child], best_rows[child], child
    best[hole], best_rows[hole] = found, row
