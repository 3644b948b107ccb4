"""Many outlines of different lengths in two flat arrays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from spinegui.records import Array


def as_floats(values: ArrayLike) -> Array:
    """Converts to contiguous, writable float64. Any other layout would make a kernel compile once more."""
    array = np.ascontiguousarray(values, np.float64)
    return array if array.flags.writeable else array.copy()


def as_complex(points: ArrayLike) -> Array:
    """Views (..., 2) x, y as (...) x + iy. Multiplying by i turns clockwise on screen."""
    return as_floats(points).view(np.complex128)[..., 0]


def as_points(numbers: Array) -> Array:
    """The inverse of `as_complex`."""
    return np.ascontiguousarray(numbers)[..., None].view(np.float64)


def unit(numbers: Array) -> Array:
    """Complex numbers scaled to length 1; zero stays zero."""
    return numbers * (1 / (abs(numbers) + 1e-300))


@dataclass(frozen=True, slots=True, eq=False)
class Outlines:
    """Many outlines, of which number i is `points[offsets[i]:offsets[i + 1]]`."""

    points: Array
    """(N, 2) float64."""
    offsets: Array
    """(n + 1,) int64, rising from 0 to N."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "points", as_floats(self.points).reshape(-1, 2))
        object.__setattr__(self, "offsets", np.array(self.offsets, np.int64))

    @classmethod
    def of(cls, outlines: Iterable[ArrayLike]) -> Outlines:
        """Joins (k, 2) arrays."""
        arrays = [np.asarray(outline, np.float64).reshape(-1, 2) for outline in outlines]
        return cls(np.concatenate([np.empty((0, 2)), *arrays]), np.array([0, *map(len, arrays)]).cumsum())

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> Array:
        index = range(len(self))[index]
        return self.points[self.offsets[index] : self.offsets[index + 1]]

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

    @property
    def counts(self) -> Array:
        """(n,) vertices of each outline."""
        return self.offsets[1:] - self.offsets[:-1]

    def take(self, indices: ArrayLike) -> Outlines:
        """The outlines at these indices, or where this mask is true."""
        chosen = np.arange(len(self))[np.asarray(indices)] if np.size(indices) else np.empty(0, int)
        counts = self.counts[chosen]
        offsets = np.concatenate([[0], counts.cumsum()])
        rows = np.repeat(self.offsets[chosen] - offsets[:-1], counts) + np.arange(offsets[-1])
        return Outlines(self.points.take(rows, axis=0), offsets)

    def transformed(self, matrices: ArrayLike) -> Outlines:
        """Each outline times its own matrix, of (n, 2, 2)."""
        a, b, c, d = np.repeat(as_floats(matrices).reshape(-1, 4).T, self.counts, axis=1)
        x, y = self.points.T
        with np.errstate(invalid="ignore", over="ignore"):  # Cleaning refuses what is not finite.
            return Outlines(np.stack([a * x + b * y, c * x + d * y], axis=1), self.offsets)
