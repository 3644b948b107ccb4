"""The corner-anchored samples that stand for a shape, and the stops along them that stand for a span.

A *stop* counts half samples round the ring: stop 2i is sample i, and stop 2i + 1 is midway to the next.
Stops may be negative or run past one turn.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from spinegui.records import Array, Span

if TYPE_CHECKING:
    from spinegui.geometry.outlines import Outlines

PER_SIDE = 16
SAMPLES = 4 * PER_SIDE
STOPS = 2 * SAMPLES
POSITIONS = np.arange(SAMPLES) / PER_SIDE
FEWEST_POINTS = 7
LONG_SPAN = 1.75


def describe(rings: Outlines, landmarks: Array) -> Array:
    """Samples upright rings, as (n, SAMPLES, 2) float32, centred and of unit root-mean-square radius."""
    from spinegui.geometry.contour import sample

    points = np.asarray(sample(rings, landmarks, POSITIONS), np.float64)
    points -= points.mean(axis=1, keepdims=True)
    radii = np.sqrt(np.einsum("nij,nij->n", points, points) / SAMPLES)
    points /= np.where(radii > 0, radii, 1)[:, None, None]
    return points.astype(np.float32)


def stops_of(span: Span) -> range:
    """The stops at which a span is compared: its ends go to the nearest, and any corner in it is one.

    They are its samples; midpoints too if those are too few; every second sample if it is long.
    """
    step = 4 if span.length >= LONG_SPAN else 2 if span.length * PER_SIDE >= FEWEST_POINTS else 1
    first, last = (int(end * 2 * PER_SIDE / step + 0.5) for end in (span.start, span.start + span.length))
    return range(first * step, (last + 1) * step, step)


def position_of(stops: Array) -> Array:
    """Positions from 0 up to, but not including, 4."""
    return stops % STOPS / (2 * PER_SIDE)


def neighbours_of(stops: Array) -> Array:
    """(k, 2) the two samples that each stop lies midway between: the same one twice, for an even stop."""
    return np.stack([stops // 2, (stops + 1) // 2], axis=-1) % SAMPLES


def points_at(samples: Array, stops: Array) -> Array:
    """(..., k) complex points of (..., SAMPLES, 2) samples, rounded as the kernels round them."""
    pairs = neighbours_of(stops)
    doubled = (samples[..., pairs[..., 0], :] + samples[..., pairs[..., 1], :]).astype(np.float64)
    return (doubled[..., 0] + 1j * doubled[..., 1]) / 2
