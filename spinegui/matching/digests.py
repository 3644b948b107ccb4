"""Digests: a third of a tree's vector, enough to show that most members of a leaf are too far.

A digest holds a unit vector's components along a few orthonormal axes, and the length of what is left.
By Cauchy-Schwarz, |<z, w>| is at most |<components of z, components of w>| + (rest of z)(rest of w).
"""

import math

import numpy as np

from spinegui.kernels import kernel
from spinegui.matching.simd import LANES, Lanes, everywhere, load, prefetch
from spinegui.records import Array

AXES = 5
DIGEST = 2 * AXES + 1


def principal_axes(unit: Array) -> Array:
    """(points, AXES) the complex axes that hold most of (n, points) complex unit vectors."""
    return np.ascontiguousarray(np.linalg.eigh(unit.T @ unit.conj())[1][:, -AXES:])


def digests_of(unit: Array, axes: Array) -> Array:
    """(..., DIGEST) float32 of (..., points) complex unit vectors."""
    components = unit @ axes.conj()
    rest = np.sqrt(np.maximum(1 - (np.abs(components) ** 2).sum(axis=-1, keepdims=True), 0))
    return np.concatenate([components.real, components.imag, rest], axis=-1).astype(np.float32)


def in_blocks(digests: Array) -> Array:
    """(blocks, DIGEST, LANES) from (n, DIGEST)."""
    padded = np.pad(digests, ((0, -len(digests) % LANES), (0, 0)))
    return np.ascontiguousarray(padded.reshape(-1, LANES, DIGEST).transpose(0, 2, 1))


@kernel(forceinline=True)
def least_squared_distances(digests: Array, block: int, query: Array) -> Lanes:
    """A lower bound, but for float32 rounding, on each squared Procrustes distance to a query's digest."""
    real = imaginary = everywhere(np.float32(0))
    for axis in range(AXES):
        x, y = load(digests, (block, axis)), load(digests, (block, AXES + axis))
        prefetch(digests, (block + 2, axis))
        prefetch(digests, (block + 2, AXES + axis))
        real = real + x * query[axis] + y * query[AXES + axis]
        imaginary = imaginary + y * query[axis] - x * query[AXES + axis]
    most = math.sqrt(real * real + imaginary * imaginary) + load(digests, (block, 2 * AXES)) * query[2 * AXES]
    return 1.0 - most * most
