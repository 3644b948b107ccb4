"""A small regression that says how far an anterior corner has grown beyond a plain one, and which way.

No single length or angle of an outline tells a spur from a hollow wall, a sunken endplate or a cervical lip,
so the regression sees the whole body. `scripts/fit_spurs.py` fits it, to simulated outlines alone.
"""

from functools import cache
from pathlib import Path

import numpy as np

from spinegui.geometry.outlines import as_complex, as_points
from spinegui.kernels import kernel
from spinegui.records import Array

POINTS = 64
"""It reads so many points: a quarter of them from each corner to the next, starting at landmark 1."""

WEIGHTS_FILE = Path(__file__).with_name("spurs.model")

_GIVEN, _MEANT = (0.011, 0.023, 0.036, 0.08, 0.17, 0.24, 1), (0, 0.032, 0.052, 0.097, 0.196, 0.254, 1.15)
"""The regression hedges: it gives a plain corner a little, and a spur too little. This undoes that. It is set so
that NHANES corners stay plain and simulated spurs measure their length."""

_CIRCLE = np.exp(2j * np.pi * np.arange(POINTS) / POINTS)


def estimate_spurs(rings: Array) -> tuple[Array, Array]:
    """Gives the (n, 2) sizes and headings of the upper and lower spurs of (n, POINTS) complex rings.

    A size is a share of the endplate's length. A heading is in radians from the endplate towards the disc, and
    means nothing where the size is 0.
    """
    inputs = corner_inputs(rings)
    outputs = np.empty((len(inputs), 2), np.float32)
    _apply_layers(inputs, _layers(), outputs)
    sizes, headings = outputs.reshape(-1, 2, 2).transpose(2, 0, 1)
    return np.interp(sizes, _GIVEN, _MEANT), headings


def corner_inputs(rings: Array) -> Array:
    """Gives (2 n, 2 POINTS + 1) inputs: each ring upright and then upside down, and which of the two it is."""
    inputs = np.empty((2 * len(rings), 2 * POINTS + 1), np.float32)
    _lay_on_circle(as_complex(as_points(np.asarray(rings, complex))), _CIRCLE, inputs)
    return inputs


@cache
def _layers() -> tuple[Array, ...]:
    """Each layer's (inputs + 1, outputs) weights, whose last row is its bias."""
    with np.load(WEIGHTS_FILE) as stored:
        return tuple(np.ascontiguousarray(layer, np.float32) for layer in stored.values())


@kernel()
def _lay_on_circle(rings: Array, circle: Array, inputs: Array) -> None:
    """Moves, turns and scales each ring to lie as near to the unit circle as it can."""
    ring = np.empty(POINTS, np.complex128)
    for row in range(len(inputs)):
        shape, lower = row // 2, row % 2
        centre = radius = 0j
        for i in range(POINTS):
            ring[i] = rings[shape, (POINTS * 3 // 4 - i) % POINTS].conjugate() if lower else rings[shape, i]
            centre += ring[i] * (1 / POINTS)
            radius += ring[i] * circle[i].conjugate() * (1 / POINTS)
        inverse = radius.conjugate() * (1 / (abs(radius) ** 2 + 1e-300))
        for i in range(POINTS):
            laid = (ring[i] - centre) * inverse
            inputs[row, 2 * i], inputs[row, 2 * i + 1] = laid.real, laid.imag
        inputs[row, 2 * POINTS] = lower


@kernel()
def _apply_layers(inputs: Array, layers: tuple[Array, ...], outputs: Array) -> None:
    """Runs the network row by row. A matrix product would round equal shapes differently, by their place in it."""
    given, summed = np.empty(inputs.shape[1], np.float32), np.empty(inputs.shape[1], np.float32)
    for row in range(len(inputs)):
        for i in range(inputs.shape[1]):
            given[i] = inputs[row, i]
        for layer in layers:
            count, width = layer.shape[0] - 1, layer.shape[1]
            for j in range(width):
                summed[j] = layer[count, j]
            for i in range(count):
                value = given[i]
                if value != 0:
                    for j in range(width):
                        summed[j] += value * layer[i, j]
            for j in range(width):
                given[j] = max(summed[j], np.float32(0))
        outputs[row, 0], outputs[row, 1] = summed[0], summed[1]
