"""The paper's agglomerative clustering, with its choice of representatives (section 3.3)."""

import numpy as np

from spinegui.kernels import kernel
from spinegui.matching.metric_tree import POINTS
from spinegui.records import Array


def agglomerate(vectors: Array) -> Array:
    """Clusters n vectors. Gives (n - 1, 3) merges: two clusters, and the representative of the new one.

    Merge i makes cluster n + i.
    """
    merges = np.empty((len(vectors) - 1, 3), np.int64)
    distances = np.empty((len(vectors), len(vectors)), np.float32)
    _fill_distances(np.ascontiguousarray(vectors.T), distances)
    _merge_nearest(distances, merges)
    return merges


@kernel(fastmath={"contract"})
def _fill_distances(columns: Array, distances: Array) -> None:
    """Measure all pairs, in float32: these only shape the tree. BLAS would start threads of its own."""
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
