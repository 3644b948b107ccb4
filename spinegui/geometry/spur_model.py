"""A small regression that says how far an anterior corner has grown beyond a plain one, and which way.

No single length or angle of an outline tells a spur from a hollow wall, a sunken endplate or a cervical lip,
so the regression sees the outline round the corner, and the body's other corners. `scripts/fit_spurs.py` fits it
to simulated outlines alone: closely several times, for measuring by their mean, and once smoothly, for matching.
"""

from functools import cache
from pathlib import Path

import numpy as np

from spinegui.geometry.outlines import as_points
from spinegui.kernels import kernel
from spinegui.records import Array

POINTS = 64
"""A ring has so many points: a quarter of them from each corner to the next, starting at landmark 1."""

WEIGHTS_FILE = Path(__file__).with_name("spurs.model")

_GIVEN = (0.014, 0.022, 0.04, 0.085, 0.14, 0.195, 0.25, 1)
_MEANT = (0, 0.03, 0.053, 0.098, 0.16, 0.231, 0.271, 1.15)
"""The regression hedges: it gives a plain corner a little, and a spur too little. This undoes that. It is set so
that NHANES corners stay plain and simulated spurs measure their length."""

_READ = np.r_[0, 16, 9:16, 17:27, 32, 48, -1, 1]
"""An upper endplate's two ends, and then the points that the regression reads. The last two show how sharply this
outline draws a plain corner. Given the whole ring, it would learn what holds for simulated bodies alone."""
_READ_BOTH_WAYS = np.array([_READ, 48 - _READ]) % POINTS


def estimate_spurs(rings: Array, smooth: bool = False) -> tuple[Array, Array]:
    """Gives the (n, 2) sizes and headings of the upper and lower spurs of (n, POINTS) complex rings.

    A size is a share of the endplate's length. A heading is in radians from the endplate towards the disc, and
    means nothing where the size is 0. A `smooth` estimate is less exact on odd forms, but orders like spurs better.
    """
    inputs, fits = corner_inputs(rings), _fits()[-1:] if smooth else _fits()[:-1]
    outputs = np.mean([_apply_layers(inputs, layers) for layers in fits], axis=0)
    sizes, headings = outputs.reshape(-1, 2, 2).transpose(2, 0, 1)
    return np.interp(sizes, _GIVEN, _MEANT), headings


def corner_inputs(rings: Array) -> Array:
    """Gives (2 n, k) inputs: points as seen from the upper or the lower corner, and which of the two it is."""
    points = np.asarray(rings, complex)[:, _READ_BOTH_WAYS]
    points[:, 1] = points[:, 1].conj()
    back, tip, others = np.split(points.reshape(-1, len(_READ)), (1, 2), axis=1)
    seen = as_points((others - tip) / (tip - back + 1e-30)).reshape(-1, 2 * others.shape[1])
    return np.column_stack([seen, np.arange(len(seen)) % 2]).astype(np.float32)


@cache
def _fits() -> list[tuple[Array, ...]]:
    """For each fit, the smooth one last: each layer's (inputs + 1, outputs) weights, whose last row is its bias."""
    with np.load(WEIGHTS_FILE) as stored:
        return [*zip(*(np.ascontiguousarray(layer, np.float32) for layer in stored.values()), strict=True)]


@kernel()
def _apply_layers(inputs: Array, layers: tuple[Array, ...]) -> Array:
    """Runs the network row by row. A matrix product would round equal shapes differently, by their place in it."""
    outputs = np.empty((len(inputs), 2), np.float32)
    widest = max([len(layer) for layer in layers])
    given, summed = np.empty(widest, np.float32), np.empty(widest, np.float32)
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
    return outputs
