"""Building a metric tree by the paper's agglomerative clustering (section 3.3).

The paper clusters on the full distance matrix, which is 29 GB at 85,000 shapes. Here its algorithm runs
within groups of nearby shapes, and then over the groups' representatives.
"""

from collections.abc import Iterator

import numpy as np

from spinegui.kernels import kernel
from spinegui.matching.blocks import frozen
from spinegui.matching.metric_tree import FIRST, POINTS, STOP, MetricTree, distance, unit_length
from spinegui.records import Array, Progress
from spinegui.workers import in_parallel

GROUP = 1024
"""The most shapes that are clustered together."""

LEAF = 32
"""A cluster of no more shapes is scanned, not split."""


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

    roots = []
    for group, local in in_parallel(cluster, _nearby_groups(vectors)):
        roots.append(record(local, group, group))
        done += len(group)
        progress(stage, done, count)
    chosen = np.array([root if root < count else merges[root - count, 2] for root in roots])
    record(agglomerate(vectors[chosen]), np.array(roots), chosen)

    rows, nodes = np.empty(count, np.int32), np.zeros((2 * count, 5), np.int32)
    nodes = nodes[: _lay_out(merges, LEAF, rows, nodes)]
    ordered, representatives = frozen(vectors[rows]), vectors[nodes[:, 4]]
    nodes = np.ascontiguousarray(nodes[:, :4])
    radii = np.empty(len(nodes))

    def measure(part: Array) -> None:
        _measure_radii(ordered, nodes, part, unit_length(representatives[part]), radii)

    work = np.cumsum(nodes[:, STOP] - nodes[:, FIRST]) // 2_000_000
    for _ in in_parallel(measure, np.split(np.arange(len(nodes)), np.flatnonzero(np.diff(work)) + 1)):
        progress(stage, count, count)
    return MetricTree.of(ordered, rows, nodes, representatives, radii)


def _nearby_groups(vectors: Array) -> Iterator[Array]:
    """Rows in groups of at most GROUP, by halving again and again along the direction of most spread."""
    waiting = [np.arange(len(vectors))]
    while waiting:
        rows = waiting.pop()
        if len(rows) <= GROUP:
            yield rows
            continue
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


def agglomerate(vectors: Array) -> Array:
    """(n - 1, 3) merges: the two clusters, and the new one's representative. Merge i makes cluster n + i."""
    merges = np.empty((len(vectors) - 1, 3), np.int64)
    distances = np.empty((len(vectors), len(vectors)), np.float32)
    _fill_distances(np.ascontiguousarray(vectors.T), distances)
    _merge_nearest(distances, merges)
    return merges


@kernel(fastmath={"contract"})
def _fill_distances(columns: Array, distances: Array) -> None:
    """All pairs, in float32: these only shape the tree. BLAS would start threads of its own."""
    one, zero = np.float32(1), np.float32(0)
    for i in range(len(distances)):
        for j in range(len(distances)):
            real = imaginary = zero
            for p in range(POINTS):
                real += columns[p, i] * columns[p, j] + columns[POINTS + p, i] * columns[POINTS + p, j]
                imaginary += columns[p, i] * columns[POINTS + p, j] - columns[POINTS + p, i] * columns[p, j]
            unlike = one - real * real - imaginary * imaginary
            distances[i, j] = np.sqrt(unlike if unlike > zero else zero)


@kernel()
def _merge_nearest(distances: Array, merges: Array) -> None:
    """Merge the two clusters whose representatives are nearest, until one is left.

    A cluster goes by its representative. Its members are a ring linked through `following`.
    """
    count = len(distances)
    live, name = np.empty(count, np.int64), np.empty(count, np.int64)
    following, nearest = np.empty(count, np.int64), np.empty(count, np.int64)
    gap, spread = np.empty(count), np.empty(count)  # To the nearest cluster; to all fellow members.
    for i in range(count):
        live[i] = name[i] = following[i] = nearest[i] = i
        gap[i], spread[i] = -1.0, 0.0
    left = count
    while left > 1:
        a = live[0]
        for i in range(left):
            if gap[live[i]] < gap[a]:
                a = live[i]
        b = nearest[a]
        if gap[a] < 0 or name[b] < 0:  # Looked up only when it matters: a stale gap is never too large.
            gap[a] = np.inf
            for i in range(left):
                if live[i] != a and distances[a, live[i]] < gap[a]:
                    gap[a], nearest[a] = distances[a, live[i]], live[i]
            continue
        two_shapes = following[a] == a and following[b] == b
        x = a
        while True:
            y = b
            while True:
                spread[x] += distances[x, y]
                spread[y] += distances[x, y]
                y = following[y]
                if y == b:
                    break
            x = following[x]
            if x == a:
                break
        following[a], following[b] = following[b], following[a]
        kept, lead = 0, 0.0
        for i in range(left):
            if live[i] != a and live[i] != b:
                lead += distances[a, live[i]] - distances[b, live[i]]
                live[kept] = live[i]
                kept += 1
        if two_shapes:  # The one farther from all other clusters.
            chosen = a if lead >= 0 else b
        else:  # The one nearest to all its fellows.
            chosen, x = a, following[a]
            while x != a:
                if spread[x] < spread[chosen]:
                    chosen = x
                x = following[x]
        made = count - left
        merges[made, 0], merges[made, 1], merges[made, 2] = name[a], name[b], chosen
        name[a] = name[b] = -1
        name[chosen], live[kept], gap[chosen] = count + made, chosen, np.inf
        left -= 1
        for i in range(kept):
            other = live[i]
            if distances[chosen, other] < gap[chosen]:
                gap[chosen], nearest[chosen] = distances[chosen, other], other
            if distances[chosen, other] < gap[other]:
                gap[other], nearest[other] = distances[chosen, other], chosen


@kernel()
def _lay_out(merges: Array, leaf: int, rows: Array, nodes: Array) -> int:
    """Order the rows so that every cluster is a range, and list the nodes, each with its representative."""
    count = len(rows)
    sizes, firsts = np.empty(2 * count - 1, np.int64), np.empty(2 * count - 1, np.int64)
    numbers = np.empty(2 * count - 1, np.int64)
    for cluster in range(2 * count - 1):
        merge = cluster - count
        sizes[cluster] = 1 if merge < 0 else sizes[merges[merge, 0]] + sizes[merges[merge, 1]]
    firsts[-1], numbers[-1], listed = 0, 0, 1
    for cluster in range(2 * count - 2, -1, -1):
        merge, node, first = cluster - count, numbers[cluster], firsts[cluster]
        if node >= 0:
            nodes[node, 0], nodes[node, 1] = first, first + sizes[cluster]
            nodes[node, 4] = cluster if merge < 0 else merges[merge, 2]
        if merge < 0:
            rows[first] = cluster
            continue
        left, right = merges[merge, 0], merges[merge, 1]
        firsts[left], firsts[right] = first, first + sizes[left]
        numbers[left] = numbers[right] = -1
        if sizes[cluster] > leaf:
            nodes[node, 2] = numbers[left] = listed
            nodes[node, 3] = numbers[right] = listed + 1
            listed += 2
    return listed


@kernel()
def _measure_radii(vectors: Array, nodes: Array, part: Array, representatives: Array, radii: Array) -> None:
    for i in range(len(part)):
        radius, representative = 0.0, representatives[i]
        for item in range(nodes[part[i], FIRST], nodes[part[i], STOP]):
            radius = max(radius, distance(representative, vectors, item))
        radii[part[i]] = radius
