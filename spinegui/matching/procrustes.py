"""Procrustes distance, winding and size: the terms of the score that see a span's overall form.

Points are complex numbers. For centred vectors of unit length, d = sqrt(1 - |<z, w>|^2), which ignores
position, size and rotation but not reflection.
"""

import math
from collections.abc import Callable

import numpy as np

from spinegui.kernels import kernel
from spinegui.matching.blocks import point_at
from spinegui.matching.simd import everywhere, store
from spinegui.records import Array

TINY = 1e-30
"""Added to divisors, so that a stretch with no length gives a number."""

SCREEN_MARGIN = 1e-5
"""More than the rounding error of a squared Procrustes distance, or a contrast, in float32."""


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
    """Gives the winding and size of (k,) points: their squared steps over their squared radii, and those steps.

    Winding grows as the points double back. Size is relative to the body, whose samples are normalised.
    """
    steps, centred = np.diff(points), points - points.mean()
    size = np.vdot(steps, steps).real
    return float(size / (np.vdot(centred, centred).real + TINY)), float(size)


@kernel()
def form_costs(
    blocks: Array,
    pairs: Array,
    query: Array,
    measures: tuple[float, float],
    weights: tuple[float, float, float],
    margin: float,
    costs: Array,
) -> None:
    """Fill (blocks, LANES) `costs` with the Procrustes distance and contrasts in winding and size, weighted.

    `pairs` are the `neighbours_of` the stops, `query` is the (k, 2) standardised query there, and `measures`
    is its `winding_and_size`. The sums have the precision of `query` and `costs`. The squared distance and
    both contrasts are lessened by `margin`.
    """
    winding, size = measures[0], 4 * measures[1]  # `point_at` doubles the points.
    zero = everywhere(query.dtype.type(0))
    for block in range(len(blocks)):
        first_x, first_y = point_at(blocks, block, pairs, 0)
        # Measured from the span's own first point, the sums lose little when the mean is taken out.
        origin_x, origin_y = zero + first_x, zero + first_y
        last_x = last_y = sum_x = sum_y = squares = steps = real = imaginary = zero
        for i in range(1, len(pairs)):
            next_x, next_y = point_at(blocks, block, pairs, i)
            x, y = next_x - origin_x, next_y - origin_y
            step_x, step_y = x - last_x, y - last_y
            steps = steps + step_x * step_x + step_y * step_y
            squares = squares + x * x + y * y
            real = real + x * query[i, 0] + y * query[i, 1]
            imaginary = imaginary + y * query[i, 0] - x * query[i, 1]
            last_x, last_y, sum_x, sum_y = x, y, sum_x + x, sum_y + y
        spread = squares - (sum_x * sum_x + sum_y * sum_y) / len(pairs)
        unlike = 1.0 - margin - (real * real + imaginary * imaginary) / (spread + TINY)
        in_winding = abs(steps - winding * spread) / (steps + winding * spread + TINY) - margin
        in_size = abs(steps - size) / (steps + size + TINY) - margin
        distance = math.sqrt(max(unlike, zero))
        store(costs, (block,), weights[0] * distance + weights[1] * in_winding + weights[2] * in_size)
