"""Smooth curves from a few points. Points are (n, 2); a ring is a curve whose end joins its start."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from spinegui.records import Array

_STEPS = 6


def spline(points: ArrayLike, closed: bool = True) -> Array:
    """A Catmull-Rom curve through the points."""
    points = np.asarray(points, float)
    return _spline_weights(len(points), closed) @ points


def sketch(text: str) -> Array:
    """Points written as in SVG: `0,0 4,1 5,-2`."""
    return _parsed(text).copy()


def oval(centre: ArrayLike, radii: ArrayLike, rng: np.random.Generator, roughness: float = 0.12) -> Array:
    """A slightly irregular ring."""
    angles = np.arange(7) * (2 * np.pi / 7) + rng.uniform(0, 1)
    spokes = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.normal(1, roughness, (7, 1))
    return spline(spokes * radii + centre)


def normals(curve: Array) -> Array:
    """Unit vectors that point into a ring which runs clockwise on screen."""
    along = np.empty_like(curve)
    along[1:-1] = curve[2:] - curve[:-2]
    along[0], along[-1] = along[1], along[-2]
    return along[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*along.T), 1e-9)[:, None]


def band(curve: Array, width: ArrayLike) -> Array:
    """The ring round a curve that has been given a width: one in all, or one a point."""
    side = normals(curve) * np.reshape(width, (-1, 1)) / 2
    return np.concatenate([curve - side, (curve + side)[::-1]])


def wander(count: int, knots: int, rng: np.random.Generator) -> Array:
    """`count` smoothly varying values of about unit spread, with `knots` ups and downs."""
    return np.interp(np.arange(count) * (knots / count), np.arange(knots + 1), rng.normal(size=knots + 1))


def between(low: float, high: float, rng: np.random.Generator) -> float:
    """A strength or size at random, as likely to be doubled as halved."""
    return float(low * (high / low) ** rng.random())


@cache
def _parsed(text: str) -> Array:
    return np.array([pair.split(",") for pair in text.split()], float)


@cache
def _spline_weights(count: int, closed: bool) -> Array:
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    times = np.arange(count * _STEPS if closed else (count - 1) * _STEPS + 1) / _STEPS
    neighbours = times.astype(int)[:, None] + np.arange(-1, 3)
    neighbours = neighbours % count if closed else neighbours.clip(0, count - 1)
    weights = np.zeros((len(times), count))
    np.add.at(weights, (np.arange(len(times))[:, None], neighbours), np.vander(times % 1, 4, True) @ basis)
    return weights
