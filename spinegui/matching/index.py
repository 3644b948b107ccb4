"""The searchable form of a collection: its samples in blocks, its spurs, and a metric tree for each anterior corner."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields

import numpy as np

from spinegui.matching.blocks import BATCH, frozen, pack, unpack
from spinegui.matching.clustering import build_tree
from spinegui.matching.metric_tree import POINTS, MetricTree, as_vectors
from spinegui.matching.sampling import SAMPLES, STOPS, points_at
from spinegui.matching.spurs import spur_traits
from spinegui.records import Array, Progress, no_progress

INDEX_VERSION = 5
"""Raised whenever the stored arrays change their meaning."""


@dataclass(frozen=True, slots=True)
class Corner:
    """One of the paper's two "indexed shapes" (section 3.2)."""

    name: str
    position: float
    start: float
    """The position at which its POINTS points begin. They are an eighth of a side apart."""

    def vectors(self, samples: Array) -> Array:
        stops = np.round((self.start + np.arange(POINTS) / 8) * STOPS / 4).astype(np.int64)
        return as_vectors(points_at(samples, stops))


INDEXED_CORNERS = (Corner("superior", 1.0, 0.5), Corner("inferior", 2.0, 0.875))
"""Landmarks 2 to 6, and 3 to 5."""


@dataclass(frozen=True, slots=True, eq=False)
class Shard:
    """Consecutive rows, with their own trees."""

    blocks: Array
    spurs: Array
    """(4, n) the `spur_traits`."""
    trees: Mapping[str, MetricTree]

    def __len__(self) -> int:
        return len(self.trees[INDEXED_CORNERS[0].name].rows)


@dataclass(frozen=True, slots=True, eq=False)
class ShapeIndex:
    """The shapes, ready to be searched, in rows that are numbered as they were given.

    It never changes, so any number of threads may search it.
    """

    shards: tuple[Shard, ...]
    """The rows that were built, then any that were appended."""

    @classmethod
    def build(cls, samples: Array, progress: Progress = no_progress) -> ShapeIndex:
        """Builds the index of (n, SAMPLES, 2) samples."""
        samples = np.asarray(samples, np.float32).reshape(-1, SAMPLES, 2)
        return cls.from_blocks(pack(samples, progress), len(samples), progress)

    @classmethod
    def from_blocks(cls, blocks: Array, count: int, progress: Progress = no_progress) -> ShapeIndex:
        """Builds the index of `count` packed shapes, for a caller that frees their samples first."""
        spurs = np.empty((4, count), np.float32)
        vectors = {corner.name: np.empty((count, 2 * POINTS), np.float32) for corner in INDEXED_CORNERS}
        for first in range(0, count, BATCH):
            progress("Describing the corners", first, count)
            samples = unpack(blocks, np.arange(first, min(first + BATCH, count)))
            spurs[:, first : first + BATCH] = spur_traits(samples)
            for corner in INDEXED_CORNERS:
                vectors[corner.name][first : first + BATCH] = corner.vectors(samples)
        # A tree keeps a copy of its vectors, so they are let go as each is built.
        trees = {
            name: build_tree(vectors.pop(name), f"Indexing the {name} corners", progress)
            for name in list(vectors)
        }
        return cls((Shard(blocks, frozen(spurs), trees),))

    def extended(self, samples: Array) -> ShapeIndex:
        """This index with a few more rows, which are scanned in place of being clustered."""
        added = np.asarray(samples, np.float32).reshape(-1, SAMPLES, 2)
        spurs = np.hstack([*(shard.spurs for shard in self.shards[1:]), spur_traits(added)])
        samples = np.concatenate([self.samples(np.arange(len(self.shards[0]), len(self))), added])
        trees = {corner.name: MetricTree.flat(corner.vectors(samples)) for corner in INDEXED_CORNERS}
        return ShapeIndex((self.shards[0], Shard(pack(samples), frozen(spurs), trees)))

    def arrays(self) -> dict[str, Array]:
        """Everything that `from_arrays` needs, as C-contiguous arrays."""
        arrays: dict[str, Array] = {}
        for number, shard in enumerate(self.shards):
            arrays |= {f"blocks_{number}": shard.blocks, f"spurs_{number}": shard.spurs}
            for name, tree in shard.trees.items():
                arrays |= {f"{name}_{f.name}_{number}": getattr(tree, f.name) for f in fields(tree)}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> ShapeIndex:
        """Restores an index without copying, so the arrays may be memory-mapped. Other entries are ignored."""

        def shard(number: int) -> Shard:
            trees = {
                corner.name: MetricTree(
                    *(arrays[f"{corner.name}_{f.name}_{number}"] for f in fields(MetricTree))
                )
                for corner in INDEXED_CORNERS
            }
            return Shard(frozen(arrays[f"blocks_{number}"]), frozen(arrays[f"spurs_{number}"]), trees)

        return cls((shard(0), shard(1)) if "blocks_1" in arrays else (shard(0),))

    def __len__(self) -> int:
        return sum(map(len, self.shards))

    def extents(self) -> Iterator[tuple[Shard, int, int]]:
        """Each shard, with its first row and the row after its last."""
        start = 0
        for shard in self.shards:
            yield shard, start, start + len(shard)
            start += len(shard)

    def locate(self, rows: Array) -> Iterator[tuple[Shard, Array, Array]]:
        """Gives each shard that holds some of `rows`, with which of `rows`, and their rows in it."""
        if len(rows) and not 0 <= rows.min() <= rows.max() < len(self):
            raise IndexError(f"The index has only {len(self)} rows.")  # Kernels do not check.
        for shard, start, stop in self.extents():
            chosen = np.flatnonzero((rows >= start) & (rows < stop))
            if len(chosen):
                yield shard, chosen, rows[chosen] - start

    def samples(self, rows: Array) -> Array:
        """Reads the (k, SAMPLES, 2) float32 samples of some rows."""
        samples = np.empty((len(rows), SAMPLES, 2), np.float32)
        for shard, chosen, local in self.locate(np.asarray(rows, np.int64)):
            samples[chosen] = unpack(shard.blocks, local)
        return samples

    def nearest(self, corner: str, samples: Array, k: int, allowed: Array) -> tuple[Array, Array]:
        """The k allowed rows whose `superior` or `inferior` corner is nearest, and its Procrustes distance.

        Nearest first; ties go by row.
        """
        if len(allowed) != len(self):
            raise IndexError(f"The index has {len(self)} rows, not {len(allowed)}.")
        query = next(c for c in INDEXED_CORNERS if c.name == corner).vectors(np.asarray(samples, np.float32))
        found = [
            (shard.trees[corner].nearest(query, k, allowed[start:stop]), start)
            for shard, start, stop in self.extents()
        ]
        rows = np.concatenate([rows + start for (rows, _), start in found])
        distances = np.concatenate([distances for (_, distances), _ in found])
        order = np.lexsort((rows, distances))[:k]
        return rows[order], distances[order]
