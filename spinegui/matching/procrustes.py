"""Procrustes distance, winding and size: the terms of the score that see a span's overall form.

Points are complex numbers. For centred vectors of unit length, d = sqrt(1 - |<z, w>|^2), which ignores
position, size and rotation but not reflection.
"""

from collections.abc import Callable

import numpy as np

from spinegui.kernels import kernel
from spinegui.matching.blocks import LANES
from spinegui.records import Array

TINY = 1e-30
"""Added to divisors, so that a stretch with no length gives a number."""


def standardise(points: Array) -> Array:
    """(..., k) complex points, centred and of unit length."""
    centred = points - points.mean(axis=-1, keepdims=True)
    return centred / np.sqrt((centred.real**2 + centred.imag**2).sum(axis=-1, keepdims=True) + TINY)


def superimpose(moving: Array, fixed: Array) -> Callable[[Array], Array]:
    """The move, turn and scaling that best lays (k, 2) `moving` on `fixed`, as a function of any points."""
    source, target = np.asarray(moving) @ [1, 1j], np.asarray(fixed) @ [1, 1j]
    centred = source - source.mean()
    factor = np.vdot(centred, target) / (np.vdot(centred, centred).real + TINY)

    def apply(points: Array) -> Array:
        moved = (np.asarray(points) @ [1, 1j] - source.mean()) * factor + target.mean()
        return np.stack([moved.real, moved.imag], axis=-1)

    return apply


def winding_and_size(points: Array) -> tuple[float, float]:
    """Of (k,) complex points: their squared steps over their squared radii, and their squared steps.

    Winding grows as the points double back. Size is relative to the body, whose samples are normalised.
    """
    steps, centred = np.diff(points), points - points.mean()
    size = np.vdot(steps, steps).real
    return float(size / (np.vdot(centred, centred).real + TINY)), float(size)


@kernel(fastmath={"contract"})
def form_costs(
    blocks: Array,
    pairs: Array,
    query: Array,
    measures: tuple[float, float],
    weights: tuple[float, float, float],
    costs: Array,
) -> None:
    """Fill `costs` with each lane's Procrustes distance and contrasts in winding and size, weighted.

    `pairs` are the `neighbours_of` the stops; `query` is the standardised query there and `measures` its
    `winding_and_size`. The sums are float64, because float32 cannot tell two endplates apart.
    """
    winding, size = measures[0], 4 * measures[1]  # A point here is the sum of its pair, not the mean.
    sums = np.empty(10 * LANES)  # One array, so that the compiler sees that its parts do not overlap.
    x0, y0, last_x, last_y, sum_x = 0, LANES, 2 * LANES, 3 * LANES, 4 * LANES
    sum_y, squares, steps, real, imaginary = 5 * LANES, 6 * LANES, 7 * LANES, 8 * LANES, 9 * LANES
    for block in range(len(blocks)):
        a, b = pairs[0, 0], pairs[0, 1]
        for lane in range(LANES):
            sums[x0 + lane] = blocks[block, a, 0, lane] + blocks[block, b, 0, lane]
            sums[y0 + lane] = blocks[block, a, 1, lane] + blocks[block, b, 1, lane]
        for slot in range(last_x, 10 * LANES):
            sums[slot] = 0.0
        for i in range(1, len(pairs)):
            a, b, query_x, query_y = pairs[i, 0], pairs[i, 1], query[i].real, query[i].imag
            for lane in range(LANES):
                x = (blocks[block, a, 0, lane] + blocks[block, b, 0, lane]) - sums[x0 + lane]
                y = (blocks[block, a, 1, lane] + blocks[block, b, 1, lane]) - sums[y0 + lane]
                sums[steps + lane] += (x - sums[last_x + lane]) ** 2 + (y - sums[last_y + lane]) ** 2
                sums[last_x + lane], sums[last_y + lane] = x, y
                sums[sum_x + lane] += x
                sums[sum_y + lane] += y
                sums[squares + lane] += x * x + y * y
                sums[real + lane] += x * query_x + y * query_y
                sums[imaginary + lane] += y * query_x - x * query_y
        for lane in range(LANES):
            spread = sums[squares + lane] - (sums[sum_x + lane] ** 2 + sums[sum_y + lane] ** 2) / len(pairs)
            unlike = 1 - (sums[real + lane] ** 2 + sums[imaginary + lane] ** 2) / (spread + TINY)
            own = sums[steps + lane]
            costs[block * LANES + lane] = (
                weights[0] * np.sqrt(unlike if unlike > 0 else 0.0)
                + weights[1] * abs(own - winding * spread) / (own + winding * spread + TINY)
                + weights[2] * abs(own - size) / (own + size + TINY)
            )
