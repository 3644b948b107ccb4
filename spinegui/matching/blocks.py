"""The memory layout that lets one instruction work on several shapes.

*Blocks* are a read-only float32 array (blocks, SAMPLES, 2, LANES): shape r is lane r % LANES of block
r // LANES. The innermost loop of every scoring kernel runs over the lanes, and a scan reads only the
samples of the span.
"""

import numpy as np

from spinegui.kernels import kernel
from spinegui.matching.sampling import SAMPLES
from spinegui.records import Array

LANES = 64


def frozen(array: Array) -> Array:
    """A read-only view. Memory-mapped arrays are read-only, and numba would compile for each kind."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


def block_count(shapes: int) -> int:
    return -(-shapes // LANES)


def pack(samples: Array) -> Array:
    """Blocks of (n, SAMPLES, 2) samples. Spare lanes hold zeros."""
    full, rest = divmod(len(samples), LANES)
    blocks = np.zeros((block_count(len(samples)), SAMPLES, 2, LANES), np.float32)
    by_shape = blocks.transpose(0, 3, 1, 2)
    by_shape[:full] = samples[: full * LANES].reshape(full, LANES, SAMPLES, 2)
    by_shape[full:, :rest] = samples[full * LANES :]
    return frozen(blocks)


def unpack(blocks: Array, rows: Array) -> Array:
    """(k, SAMPLES, 2) samples of some rows."""
    return blocks[rows // LANES, :, :, rows % LANES]


def gather(blocks: Array, rows: Array, shifts: Array, wanted: Array) -> Array:
    """New blocks of some rows, whose sample i is the row's sample `wanted[i] + shift`."""
    gathered = np.empty((block_count(len(rows)), len(wanted), 2, LANES), np.float32)
    gathered[-1:] = 0
    _copy_lanes(blocks, rows, shifts, wanted, gathered)
    return frozen(gathered)


@kernel()
def _copy_lanes(blocks: Array, rows: Array, shifts: Array, wanted: Array, gathered: Array) -> None:
    for item in range(len(rows)):
        block, lane = np.uint64(rows[item] // LANES), np.uint64(rows[item] % LANES)
        shift = shifts[item]
        for i in range(len(wanted)):
            sample = (wanted[i] + shift) % SAMPLES
            gathered[item // LANES, i, 0, item % LANES] = blocks[block, sample, 0, lane]
            gathered[item // LANES, i, 1, item % LANES] = blocks[block, sample, 1, lane]
