"""Shadows that cross a chosen place of a training picture: gas, ribs, the diaphragm, wires, specks and labels.

A scene has these too, but seldom just on a corner, where they can pass for a spur or hollow a wall.
Pictures are (h, w) float32, places are complex, and `depth` is a body's in pixels.
"""

from __future__ import annotations

from functools import cache

import numpy as np

from spinegui.records import Array
from spinegui.simulation.curves import between
from spinegui.simulation.plate import blurred, random_field


def shadows_across(picture: Array, place: complex, depth: float, rng: np.random.Generator) -> Array:
    """Returns the picture with some shadows, or none, near the place."""
    points = (_pixels(picture.shape) - np.complex64(place)) / np.float32(depth)
    contrast = float(picture[::3, ::3].std())
    for shadow, chance in _CHANCES:
        if rng.random() < chance:
            picture = picture + contrast * shadow(points, depth, rng)
    return picture


def cover(picture: Array, place: complex, depth: float, rng: np.random.Generator) -> Array:
    """Paints, in place, a blank label near the place. Returns the pixels that it hides."""
    turn = np.exp(1j * rng.normal(0, 0.25))
    own = (_pixels(picture.shape) - place) / (depth * turn) - complex(*rng.normal(0, 0.3, 2))
    hidden = (abs(own.real) < between(0.12, 1, rng)) & (abs(own.imag) < between(0.1, 0.7, rng))
    picture[hidden] = rng.choice((0, 1, 1, rng.random()))
    return hidden


def stud(shape: tuple[int, ...], place: complex, depth: float, rng: np.random.Generator) -> Array:
    """Returns the shadow, from 0 to 1, of a screw's end, a clip or a bead near the place."""
    points = (_pixels(shape) - np.complex64(place)) / depth
    own = (points - complex(*rng.normal(0.05, 0.13, 2))) * _heading(rng)
    width = between(0.03, 0.14, rng)
    inside = width - np.hypot((abs(own.real) - between(0.01, 0.5, rng)).clip(0), own.imag)
    return (inside / 0.02 + 0.5).clip(0, 1).astype(np.float32)


def _gas(points: Array, depth: float, rng: np.random.Generator) -> Array:
    points = points - complex(rng.normal(0, 0.11), rng.normal(0.12, 0.22))
    if rng.random() < 0.45:
        waves = [random_field(points.shape, between(0.1, 0.5, rng) * depth, rng) for _ in range(2)]
        points = points + rng.uniform(0, 0.05) * (waves[0] + 1j * waves[1])
    size, spread = between(0.11, 0.38, rng), rng.uniform(0.2, 1.2)
    inside = np.full(points.shape, -9, np.float32)
    for _ in range(rng.integers(1, 5)):
        own = (points - complex(*rng.normal(0, spread * size, 2))) * _heading(rng)
        across, down = (size * rng.lognormal(0, 0.3, 2)).tolist()
        np.maximum(inside, 1 - (own.real / across) ** 2 - (own.imag / down) ** 2, out=inside)
    thickness = inside.clip(0) ** rng.uniform(0.2, 0.8)
    if rng.random() < 0.28:  # Folds or stool within it.
        veins = abs(random_field(points.shape, between(0.04, 0.2, rng) * depth, rng))
        thickness *= 1 - rng.uniform(0.2, 0.9) * np.exp(-3 * veins)
    if rng.random() < 0.22:  # The bowel's own wall.
        thickness -= rng.uniform(0.05, 0.4) * np.exp(-(((inside + 0.25) / 0.25) ** 2))
    return -between(0.8, 4.5, rng) * blurred(thickness, between(0.006, 0.025, rng) * depth)


def _rib(points: Array, depth: float, rng: np.random.Generator) -> Array:
    inside = between(0.06, 0.22, rng) - abs(_curve(points, 0.2, rng).imag)
    cortex = np.exp(-(((inside - 0.01) / between(0.01, 0.04, rng)) ** 2))
    return between(0.15, 1.5, rng) * (inside / 0.03 + 0.5).clip(0, 1) + between(0.05, 1, rng) * cortex


def _edge(points: Array, depth: float, rng: np.random.Generator) -> Array:
    """The diaphragm, a shoulder or the pelvic brim."""
    return between(0.4, 4, rng) / 2 * np.tanh(_curve(points, 0.15, rng).imag / between(0.008, 0.1, rng))


def _streak(points: Array, depth: float, rng: np.random.Generator) -> Array:
    """A wire, a vessel, calcium in the aorta, or a stripe of fat."""
    own = _curve(points, 0.12, rng)
    along = (own.real + rng.normal(0, 0.2)) / between(0.25, 3, rng)
    streak = np.exp(-((own.imag / between(0.007, 0.06, rng)) ** 2) - along**2)
    if rng.random() < 0.4:
        streak *= (1 + random_field(points.shape, 0.07 * depth, rng)).clip(0)
    return float(rng.choice((1, 1, -1))) * between(0.3, 3, rng) * streak


def _specks(points: Array, depth: float, rng: np.random.Generator) -> Array:
    """Stool, calcium in a vessel, or dust on a photographed film."""
    specks = np.zeros(points.shape, np.float32)
    for _ in range(rng.integers(1, 5)):
        own = (points - complex(*rng.normal(0.04, 0.16, 2))) * _heading(rng) / between(0.012, 0.07, rng)
        specks += np.exp(-(own.real**2) - (own.imag / between(1, 2.5, rng)) ** 2)
    return between(0.4, 3, rng) * specks


_CHANCES = (_gas, 0.5), (_gas, 0.08), (_rib, 0.16), (_edge, 0.15), (_streak, 0.22), (_specks, 0.14)


def _curve(points: Array, miss: float, rng: np.random.Generator) -> Array:
    """The points as distances along (real) and from (imaginary) a parabola that misses 0 by about so much."""
    own = points * _heading(rng)
    return own + 1j * (rng.normal(0, miss) + rng.normal(0, 0.45) * own.real**2)


def _heading(rng: np.random.Generator) -> complex:
    return complex(np.exp(2j * np.pi * rng.random()))


@cache
def _pixels(shape: tuple[int, ...]) -> Array:
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return (columns + 0.5 + 1j * (rows + 0.5)).astype(np.complex64)
