"""Resampling and smoothing one closed ring of complex points."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from spinegui.records import Array


def evenly(ring: Array, count: int) -> Array:
    """Resamples a ring to `count` points that are equally far apart along it."""
    closed = np.append(ring, ring[0])
    arcs = np.append(0, abs(np.diff(closed)).cumsum())
    return np.interp(np.arange(count) * (arcs[-1] / count), arcs, closed)


def smoothed(ring: Array, sigma: float) -> Array:
    """Blurs a ring over `sigma` of its points."""
    return gaussian_filter1d(ring, sigma, mode="wrap")
