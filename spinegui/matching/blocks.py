"""The memory layout that lets one instruction work on several shapes.

*Blocks* are a read-only float32 array (blocks, SAMPLES, 2, LANES): shape r is lane r % LANES of block
r // LANES. A kernel scores a whole block at once, and reads only the samples of the span.
"""

import math

import numpy as np

from spinegui.kernels import kernel
from spinegui.matching.sampling import SAMPLES
from spinegui.matching.simd import LANES, Lanes, load, prefetch
from spinegui.records import Array, Progress, no_progress

BATCH = 512 * LANES
"""How many shapes are worked on between two reports of progress."""

_AHEAD = 2
"""How many blocks ahead a scan asks for its samples: the processor cannot guess its strides."""


def frozen(array: Array) -> Array:
    """Makes an array contiguous and read-only, as a mapped one is. numba would compile again for any other kind."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def empty_blocks(shapes: int, samples: int = SAMPLES) -> Array:
    """Room for so many shapes, starting on a cache line. Spare lanes hold zeros."""
    size = (-(-shapes // LANES), samples, 2, LANES)
    memory = np.empty(math.prod(size) + LANES, np.float32)
    blocks = np.ndarray(size, np.float32, memory, -memory.ctypes.data % (4 * LANES))
    blocks[-1:] = 0
    return blocks


def pack(samples: Array, progress: Progress = no_progress) -> Array:
    """Arranges (n, SAMPLES, 2) samples in blocks."""
    full, rest = divmod(len(samples), LANES)
    blocks = empty_blocks(len(samples))
    by_shape = blocks.transpose(0, 3, 1, 2)
    for first in range(0, full * LANES, BATCH):
        progress("Arranging the samples", first, len(samples))
        stop = min(first + BATCH, full * LANES)
        by_shape[first // LANES : stop // LANES] = samples[first:stop].reshape(-1, LANES, SAMPLES, 2)
    by_shape[full:, :rest] = samples[full * LANES :]
    return frozen(blocks)


def unpack(blocks: Array, rows: Array) -> Array:
    """(k, SAMPLES, 2) samples of some rows."""
    return blocks[rows // LANES, :, :, rows % LANES]


def gather(blocks: Array, rows: Array, shifts: Array, wanted: Array) -> Array:
    """New blocks of some rows, whose sample i is the row's sample `wanted[i] + shift`."""
    gathered = empty_blocks(len(rows), len(wanted))
    _copy_lanes(blocks, rows, shifts, wanted, gathered)
    return frozen(gathered)


@kernel(forceinline=True)
def point_at(blocks: Array, block: int, pairs: Array, stop: int) -> tuple[Lanes, Lanes]:
    """Twice x and y at one of the stops whose `neighbours_of` are `pairs`: the sum of the two samples."""
    a, b = pairs[np.uint64(stop), 0], pairs[np.uint64(stop), 1]
    prefetch(blocks, (block + _AHEAD, b, 0))
    prefetch(blocks, (block + _AHEAD, b, 1))
    return (
        load(blocks, (block, a, 0)) + load(blocks, (block, b, 0)),
        load(blocks, (block, a, 1)) + load(blocks, (block, b, 1)),
    )


@kernel()
def _copy_lanes(blocks: Array, rows: Array, shifts: Array, wanted: Array, gathered: Array) -> None:
    """Does the copying for `gather`. Flat, unsigned indices spare it multiplications and tests of sign."""
    source, target, stride = blocks.reshape(blocks.size), gathered.reshape(gathered.size), 2 * LANES
    for item in range(len(rows)):
        origin = rows[item] // LANES * SAMPLES * stride + rows[item] % LANES
        goal = item // LANES * len(wanted) * stride + item % LANES
        shift, coming = shifts[item], rows[min(item + 2 * _AHEAD, len(rows) - 1)] // LANES
        for i in range(len(wanted)):
            sample = (wanted[i] + shift) % SAMPLES
            for axis in range(2):
                prefetch(blocks, (coming, sample, axis))
                value = source[np.uint64(origin + sample * stride + axis * LANES)]
                target[np.uint64(goal + i * stride + axis * LANES)] = value
