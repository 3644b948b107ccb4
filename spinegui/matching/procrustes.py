"""Procrustes distance, and the rise of a span above its chord: the terms that see overall form.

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


def fit(moving: Array, fixed: Array) -> Callable[[Array], Array]:
    """The similarity transform, on complex points, that brings `moving` closest to `fixed`."""
    centred = moving - moving.mean()
    factor = np.vdot(centred, fixed) / (np.vdot(centred, centred).real + TINY)
    return lambda points: (points - moving.mean()) * factor + fixed.mean()


def superimpose(moving: Array, fixed: Array) -> Callable[[Array], Array]:
    """The move, turn and scaling that best lays (k, 2) `moving` on `fixed`, as a function of any points."""
    transform = fit(np.asarray(moving) @ [1, 1j], np.asarray(fixed) @ [1, 1j])

    def apply(points: Array) -> Array:
        moved = transform(np.asarray(points) @ [1, 1j])
        return np.stack([moved.real, moved.imag], axis=-1)

    return apply


def rise_of(points: Array) -> float:
    """How far (k,) complex points reach outwards from their chord, in chords."""
    chord = points[-1] - points[0]
    return float(((points - points[0]).conj() * chord).imag.max() / (abs(chord) ** 2 + TINY))


@kernel(fastmath={"contract"})
def form_costs(
    blocks: Array, pairs: Array, query: Array, rise: float, weight: float, rise_weight: float, costs: Array
) -> None:
    """Fill `costs` with weight * Procrustes distance + rise_weight * difference in rise, for every lane.

    `pairs` are the `neighbours_of` the stops and `query` the standardised query there. The sums are
    float64, because float32 cannot tell two endplates apart.
    """
    sums = np.empty(10 * LANES)
    x0, y0, chord_x, chord_y, sum_x = 0, LANES, 2 * LANES, 3 * LANES, 4 * LANES
    sum_y, squares, real, imaginary, height = 5 * LANES, 6 * LANES, 7 * LANES, 8 * LANES, 9 * LANES
    count = len(pairs)
    for block in range(len(blocks)):
        a, b, c, d = pairs[0, 0], pairs[0, 1], pairs[count - 1, 0], pairs[count - 1, 1]
        for lane in range(LANES):
            x = np.float64(blocks[block, a, 0, lane] + blocks[block, b, 0, lane])
            y = np.float64(blocks[block, a, 1, lane] + blocks[block, b, 1, lane])
            sums[x0 + lane] = x
            sums[y0 + lane] = y
            sums[chord_x + lane] = (blocks[block, c, 0, lane] + blocks[block, d, 0, lane]) - x
            sums[chord_y + lane] = (blocks[block, c, 1, lane] + blocks[block, d, 1, lane]) - y
        for lane in range(sum_x, len(sums)):
            sums[lane] = 0.0
        for i in range(1, count):
            a, b, query_x, query_y = pairs[i, 0], pairs[i, 1], query[i].real, query[i].imag
            for lane in range(LANES):
                x = (blocks[block, a, 0, lane] + blocks[block, b, 0, lane]) - sums[x0 + lane]
                y = (blocks[block, a, 1, lane] + blocks[block, b, 1, lane]) - sums[y0 + lane]
                sums[sum_x + lane] += x
                sums[sum_y + lane] += y
                sums[squares + lane] += x * x + y * y
                sums[real + lane] += x * query_x + y * query_y
                sums[imaginary + lane] += y * query_x - x * query_y
                above = x * sums[chord_y + lane] - y * sums[chord_x + lane]
                sums[height + lane] = above if above > sums[height + lane] else sums[height + lane]
        for lane in range(LANES):
            size = sums[squares + lane] - (sums[sum_x + lane] ** 2 + sums[sum_y + lane] ** 2) / count
            unlike = 1 - (sums[real + lane] ** 2 + sums[imaginary + lane] ** 2) / (size + TINY)
            own_rise = sums[height + lane] / (sums[chord_x + lane] ** 2 + sums[chord_y + lane] ** 2 + TINY)
            distance = np.sqrt(unlike if unlike > 0 else 0.0)
            costs[block * LANES + lane] = weight * distance + rise_weight * abs(own_rise - rise)
