"""Searching and indexing, beside dtaidistance, NumPy and faiss.

python -m benchmarks.search [--sizes 31378 85000 1000000]

dtaidistance runs its C code, on one core as it must, over the same features, computed beforehand and not
timed. The candidates are one long series, cut into pieces that fit the cache, and hold only the stretch
that our search reads. faiss gets vectors turned beforehand, so that its one Euclidean scan stands in for
Procrustes distance. A search's time is the median over the queries of each one's least in three runs.
dtaidistance's does not depend on the query, and is reckoned from its median piece.
"""

import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import faiss
import numpy as np
from dtaidistance import dtw_cc

from benchmarks.collections import collection_path, print_table, sizes_asked
from spinegui import Collection
from spinegui.matching import Probe, ShapeIndex, warm_up
from spinegui.matching.metric_tree import POINTS
from spinegui.matching.simd import LANES
from spinegui.matching.stretch import Stretch
from spinegui.matching.triangles import FEATURES, MARGIN, open_triangles
from spinegui.records import Array, Span

SPANS = ("0.5:1.5", "1.5:2.5", "0.5:2.5", "0.7:1.3", "0:1", "0.3:1.9", "3.4:0.6", "whole")
QUERIES = 9
PEER_PIECE = 128
LARGE = 100_000
"""Past this many shapes, the comparison `anywhere` is left out and the batch is shorter: they take minutes."""

FIRST_SEARCH = """
import sys, psutil
from spinegui import Collection
with Collection.open(sys.argv[1]) as collection:
    collection.search(sys.argv[2], part="anterior-superior")
    print(psutil.Process().memory_info().rss)
"""


def seconds(function: Callable[..., object], queries: Iterable[object]) -> float:
    return float(np.median([min(timeit.repeat(partial(function, q), number=1, repeat=3)) for q in queries]))


def peer_seconds(index: ShapeIndex, stretch: Stretch) -> float:
    """dtaidistance's time to score every shape by subsequence DTW and pick the best 20."""
    length = stretch.starts if stretch.starts > 1 else len(stretch.features)
    pairs, query = stretch.column_pairs[: length + 2 * MARGIN], stretch.features.astype(float)
    blocks, room = index.shards[0].blocks, np.empty((4, len(pairs), LANES), np.float32)
    features = np.empty((PEER_PIECE // LANES, length * FEATURES, LANES), np.float32)
    paths = np.full((len(query) + 1, PEER_PIECE * length + 1), np.inf)
    costs, spent = [], []
    for first in range(0, len(blocks), len(features)):
        for block in range(first, min(first + len(features), len(blocks))):
            open_triangles(blocks, block, pairs, True, room, features[block - first])
        series = np.ascontiguousarray(features.transpose(0, 2, 1), float).reshape(-1, FEATURES)
        started = time.perf_counter()
        free_ends = (0, 0, len(series), len(series))
        dtw_cc.warping_paths_ndim(paths, query, series, False, True, psi=free_ends, penalty=0.1)
        costs.append(paths[-1, 1:].reshape(-1, length).min(axis=1))
        spent.append(time.perf_counter() - started)
    scoring = float(np.median(spent)) * len(index) / PEER_PIECE
    return scoring + timeit.timeit(lambda: np.argpartition(np.concatenate(costs)[: len(index)], 20), number=1)


def beside_dtaidistance(collection: Collection, ids: list[str], method: str, anywhere: bool) -> None:
    index, times = collection.table().index, []
    for span in map(Span.parse, SPANS):
        ours = seconds(partial(collection.search, span=span, method=method, anywhere=anywhere), ids)
        probe = Probe.make(index.samples([0])[0], [span], method, anywhere)
        times.append((ours, peer_seconds(index, probe.stretches[0])))
    print_table(
        f"{len(index):,} shapes: exact search, `{method}`{', anywhere' * anywhere}",
        ["Span", "`Collection.search`, ms", "dtaidistance, ms", "Ratio"],
        [
            (span, f"{1e3 * ours:.1f}", f"{1e3 * peer:,.0f}", f"{peer / ours:.0f}x")
            for span, (ours, peer) in zip((*SPANS, "**mean**"), (*times, np.mean(times, axis=0)), strict=True)
        ],
    )


def beside_flat_scans(index: ShapeIndex, rows: Array) -> None:
    tree, allowed = index.shards[0].trees["superior"], np.ones(len(index), bool)
    vectors = tree.vectors[np.argsort(tree.rows)]
    points = vectors[:, :POINTS] + np.complex64(1j) * vectors[:, POINTS:]
    turned = (points * np.exp(-1j * np.angle(points @ points[0].conj()))[:, None]).view(np.float32)
    flat_index = faiss.IndexFlatL2(2 * POINTS)
    flat_index.add(turned)

    def by_tree(row: int) -> Array:
        return index.nearest("superior", index.samples([row])[0], 100, allowed)[0]

    def by_numpy(row: int, among: Array = points) -> Array:
        return np.argpartition(np.abs(among @ among[row].conj()), -100)[-100:]

    def by_faiss(row: int) -> Array:
        return flat_index.search(turned[row : row + 1], 100)[1][0]

    precise = points.astype(complex)
    precise /= np.linalg.norm(precise, axis=1, keepdims=True)
    truth = {row: set(by_numpy(row, precise)) for row in rows}
    ways = {"Metric tree": by_tree, "NumPy flat scan, float32": by_numpy, "faiss `IndexFlatL2`": by_faiss}
    times = {name: seconds(way, rows) for name, way in ways.items()}
    print_table(
        f"{len(index):,} shapes: the 100 nearest superior corners",
        ["Way", "ms", "Times the tree's", "Neighbours shared with a float64 flat scan"],
        [
            (
                name,
                f"{1e3 * times[name]:.2f}",
                f"{times[name] / times['Metric tree']:.1f}x",
                f"{sum(len(truth[row] & set(way(row))) for row in rows):,} of {100 * len(rows):,}",
            )
            for name, way in ways.items()
        ],
    )


def other_work(path: Path, collection: Collection, ids: list[str]) -> None:
    table, figures = collection.table(), {}
    for name, settings in {
        "`--paper`": {"mode": "indexed", "method": "dp"},
        "Exact, `procrustes`": {"method": "procrustes"},
        "Exact, `dp`": {"method": "dp"},
        "Exact, `combined`, anywhere": {"anywhere": True},
        "Exact, the top 10,000": {"top": 10_000},
    }.items():
        search = partial(collection.search, part="anterior-superior", **settings)
        figures[name] = f"{1e3 * seconds(search, ids[:5]):.1f} ms"

    count = 1000 if len(table.index) <= LARGE else 100
    batch = table.ids(np.arange(count) * len(table.index) // count)
    started = time.perf_counter()
    for number, shape_id in enumerate(batch):
        collection.search(shape_id, span=SPANS[number % len(SPANS)])
    figures[f"{count:,} exact searches over the spans above"] = f"{time.perf_counter() - started:.1f} s"

    started = time.perf_counter()
    memory = int(subprocess.check_output([sys.executable, "-c", FIRST_SEARCH, path, ids[0]]))
    figures["Starting Python, opening, a first search"] = (
        f"{time.perf_counter() - started:.1f} s, {memory / 1e9:.2f} GB"
    )

    samples = table.index.samples(np.arange(len(table.index)))
    reports = [time.perf_counter()]
    ShapeIndex.build(samples, lambda *_: reports.append(time.perf_counter()))
    waits = np.diff([*reports, time.perf_counter()])
    figures["Building the index"] = f"{waits.sum():.1f} s, {1e6 * waits.sum() / len(samples):.0f} µs a shape"
    figures["Longest wait for its progress"] = f"{waits.max():.2f} s"
    print_table(f"{len(samples):,} shapes: other work", ["Work", "Time"], figures.items())


def main() -> None:
    sizes = sizes_asked(__doc__)
    warm_up()
    for size in sizes:
        path = collection_path(size)
        with Collection.open(path) as collection:
            table = collection.table()
            rows = np.random.default_rng(0).choice(len(table.index), 3 * QUERIES, replace=False)
            ids = table.ids(rows[:QUERIES])
            beside_dtaidistance(collection, ids, "combined", anywhere=False)
            if size <= LARGE:
                beside_dtaidistance(collection, ids, "dp", anywhere=True)
            beside_flat_scans(table.index, rows)
            other_work(path, collection, ids)


if __name__ == "__main__":
    main()
