"""Building a metric tree by the paper's agglomerative clustering (section 3.3).

The paper clusters on the full distance matrix, which is 29 GB at 85,000 shapes. Here its algorithm runs
within groups of nearby shapes, and then over the groups' representatives.
"""

from collections.abc import Callable, Iterator

import numpy as np

from spinegui.kernels import kernel
from spinegui.matching.agglomeration import agglomerate
from spinegui.matching.blocks import frozen
from spinegui.matching.metric_tree import FIRST, LEFT, POINTS, RIGHT, STOP, MetricTree, distance, unit_length
from spinegui.records import Array, Progress
from spinegui.workers import in_parallel

GROUP = 1024
"""The most shapes that are clustered together."""

LEAF = 128
"""A cluster of no more shapes is scanned, not split."""

_SHAPE = 4
"""While nodes are being listed, the column of their representatives."""


def build_tree(vectors: Array, stage: str, progress: Progress) -> MetricTree:
    """The tree of (n, 2 * POINTS) vectors."""
    count = len(vectors)
    if count <= LEAF:
        return MetricTree.flat(vectors)
    # Clusters 0 to count - 1 are the shapes; each merge makes the next. A row is (left, right, representative).
    merges = np.empty((count - 1, 3), np.int64)
    made = done = 0

    def record(local: Array, clusters: Array, representatives: Array) -> int:
        nonlocal made
        names = np.concatenate([clusters, count + made + np.arange(len(local))])
        merges[made : made + len(local)] = np.column_stack(
            [names[local[:, :2]], representatives[local[:, 2]]]
        )
        made += len(local)
        return int(names[-1])

    def cluster(group: Array) -> tuple[Array, Array]:
        return group, agglomerate(vectors[group])

    def report() -> None:
        progress(stage, done, count)

    roots = []
    for group, local in in_parallel(cluster, _nearby_groups(vectors, report)):
        roots.append(record(local, group, group))
        done += len(group)
        report()
    chosen = np.array([root if root < count else merges[root - count, 2] for root in roots])
    record(agglomerate(vectors[chosen]), np.array(roots), chosen)

    rows, nodes = np.empty(count, np.int32), np.zeros((2 * count, _SHAPE + 1), np.int32)
    nodes = nodes[: _lay_out(merges, LEAF, rows, nodes)]
    report()
    representatives = vectors[nodes[:, _SHAPE]]
    vectors = frozen(vectors[rows])  # In the order of the leaves from here on.
    nodes = np.ascontiguousarray(nodes[:, :_SHAPE])
    radii = np.empty(len(nodes))

    def measure(part: Array) -> None:
        _measure_radii(vectors, nodes, part, unit_length(representatives[part]), radii)

    work = np.cumsum(nodes[:, STOP] - nodes[:, FIRST]) // 2_000_000
    for _ in in_parallel(measure, np.split(np.arange(len(nodes)), np.flatnonzero(np.diff(work)) + 1)):
        report()
    return MetricTree.of(vectors, rows, nodes, representatives, radii)


def _nearby_groups(vectors: Array, on_split: Callable[[], None]) -> Iterator[Array]:
    """Rows in groups of at most GROUP, by halving again and again along the direction of most spread."""
    waiting = [np.arange(len(vectors))]
    while waiting:
        rows = waiting.pop()
        if len(rows) <= GROUP:
            yield rows
            continue
        on_split()
        some = _turned_alike(vectors[rows[:: len(rows) // 256]], vectors[rows[0]])
        some -= some.mean(axis=0)
        direction = np.linalg.eigh(some.T @ some)[1][:, -1]
        parts = np.array_split(rows, len(rows) // 65536 + 1)
        along = np.concatenate([_turned_alike(vectors[part], vectors[rows[0]]) @ direction for part in parts])
        order = np.argpartition(along, len(rows) // 2)
        waiting += [np.sort(rows[half]) for half in np.split(order, [len(rows) // 2])]


def _quarter_turned(vectors: Array) -> Array:
    return np.concatenate([-vectors[..., POINTS:], vectors[..., :POINTS]], axis=-1)


def _turned_alike(vectors: Array, model: Array) -> Array:
    """Vectors turned to lie on a model, so that straight-line distance is close to Procrustes distance."""
    angle = np.arctan2(vectors @ _quarter_turned(model), vectors @ model)[:, None]
    return np.cos(angle) * vectors - np.sin(angle) * _quarter_turned(vectors)


@kernel()
def _lay_out(merges: Array, leaf: int, rows: Array, nodes: Array) -> int:
    """Order the rows so that every cluster is a range, and list the nodes, each with its representative.

    Clustering leaves long chains in which a large cluster takes in one stray shape after another. The
    strays of a chain share a leaf, which costs less to scan than the chain's links cost to test.
    """
    count = len(rows)
    sizes, firsts = np.empty(2 * count - 1, np.int64), np.empty(2 * count - 1, np.int64)
    numbers = np.empty(2 * count - 1, np.int64)
    for cluster in range(2 * count - 1):
        sizes[cluster], numbers[cluster], merge = 1, -1, cluster - count
        if merge >= 0:
            if sizes[merges[merge, 0]] < sizes[merges[merge, 1]]:
                merges[merge, 0], merges[merge, 1] = merges[merge, 1], merges[merge, 0]
            sizes[cluster] = sizes[merges[merge, 0]] + sizes[merges[merge, 1]]
    firsts[-1], numbers[-1], listed = 0, 0, 1
    for cluster in range(2 * count - 2, -1, -1):
        merge, node, first, size = cluster - count, numbers[cluster], firsts[cluster], sizes[cluster]
        representative = cluster if merge < 0 else merges[merge, 2]
        if node >= 0:
            nodes[node, FIRST], nodes[node, STOP], nodes[node, _SHAPE] = first, first + size, representative
        if merge < 0:
            rows[first] = cluster
            continue
        large, small = merges[merge, 0], merges[merge, 1]
        firsts[large], firsts[small] = first, first + sizes[large]
        if node < 0 or size <= leaf:
            continue
        core = large
        while core >= count and size - sizes[merges[core - count, 0]] <= leaf // 2:
            core = merges[core - count, 0]
        nodes[node, LEFT], nodes[node, RIGHT], numbers[core] = listed, listed + 1, listed
        if core == large:
            numbers[small] = listed + 1
        else:
            nodes[listed + 1, FIRST], nodes[listed + 1, STOP] = first + sizes[core], first + size
            nodes[listed + 1, _SHAPE] = representative
        listed += 2
    return listed


@kernel()
def _measure_radii(vectors: Array, nodes: Array, part: Array, representatives: Array, radii: Array) -> None:
    for i in range(len(part)):
        radius, representative = 0.0, representatives[i]
        for item in range(nodes[part[i], FIRST], nodes[part[i], STOP]):
            radius = max(radius, distance(representative, vectors, item))
        radii[part[i]] = radius
