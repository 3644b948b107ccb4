"""Where a radiograph goes from bone to no bone, and the cheapest smooth path along such an edge.

Points are complex here: x + iy, in a square-pixel frame in which the body measures about 1.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from spinegui.imaging.display import resample
from spinegui.records import Array

_RESOLUTION = 160
"""Samples across a body. Working at one scale makes the film's own resolution irrelevant."""
_BLUR = 1.5
_MARGIN = 0.3
_LENGTH_COST = 0.5
"""Of a unit of path, against at most 1 that it earns on an edge: what a detour must pay for."""
_SATURATION = 2.0


class Edges:
    """The gradient round one body, scaled to the contrast that is found there."""

    def __init__(self, pixels: Array, around: Array, scale: Array) -> None:
        """Measure the gradient.

        `scale` (2,) takes image pixels to our frame, in which `around` are the points to cover.
        """
        box = np.array([[around.real.min(), around.imag.min()], [around.real.max(), around.imag.max()]])
        start, stop = np.clip((box + np.array([[-_MARGIN], [_MARGIN]])) / scale, 0, pixels.shape[::-1])
        size = np.clip(np.rint((stop - start) * scale * _RESOLUTION), 2, 1000).astype(int)
        self._origin, self._step = start * scale, (stop - start) * scale / size
        down, across = np.gradient(gaussian_filter(resample(pixels, start, stop, size), _BLUR))
        energy = across**2 + down**2
        usual = np.sqrt(
            0.5 * gaussian_filter(energy, 0.1 * _RESOLUTION, truncate=2) + 0.5 * np.median(energy)
        )
        # Beyond the image's border there is no edge.
        self._gradient = np.pad((across + 1j * down) / (usual + 1e-3), 1)

    def gradient_at(self, points: Array) -> Array:
        height, width = self._gradient.shape
        x = np.clip((points.real - self._origin[0]) / self._step[0] + 0.5, 0, width - 1.001)
        y = np.clip((points.imag - self._origin[1]) / self._step[1] + 0.5, 0, height - 1.001)
        column, row = x.astype(int), y.astype(int)
        x, y, first = x - column, y - row, row * width + column
        at = self._gradient.ravel().take
        upper = at(first) * (1 - x) + at(first + 1) * x
        return upper * (1 - y) + (at(first + width) * (1 - x) + at(first + width + 1) * x) * y


@dataclass(frozen=True, slots=True)
class Lattice:
    """The places that a path may take: one at each of n stations, out of m."""

    points: Array
    """(n, m). Bone lies to the right of a path through them, as seen on screen."""
    costs: Array
    """(n, m) of using each."""
    stiffness: Array
    """(n,) cost of turning by one radian at each station."""
    jumps: Array
    """(k,) by how many places a path may move from one station to the next."""


def cheapest_path(edges: Edges, lattice: Lattice) -> Array:
    """Find the best path, as the (n,) indices of its places.

    Dynamic programming over place and direction, so that it is bending that costs, and not slope.
    """
    points, jumps = lattice.points.astype(np.complex64), lattice.jumps
    stations, places = points.shape
    sources = np.arange(places) - jumps[:, None]
    possible = (sources >= 0) & (sources < places)
    sources = sources.clip(0, places - 1)

    # Arrays of (step, jump, place that the step arrives at).
    steps = points[1:, None] - points[:-1][:, sources]
    lengths = np.abs(steps) + np.float32(1e-9)
    ends = edges.gradient_at(points).astype(np.complex64)
    middles = edges.gradient_at((points[1:] + points[:-1]) / 2).astype(np.complex64)
    samples = (ends[:-1][:, sources], middles[:, (sources + np.arange(places)) // 2], ends[1:, None])
    inward = (1j * steps / lengths).conj()
    start, middle, end = (_edge_strength((sample * inward).real) for sample in samples)
    costs = lengths * (np.float32(_LENGTH_COST) - (start + 2 * middle + end) / 4) + lattice.costs[1:, None]
    costs = np.where(possible, costs, np.inf).astype(np.float32)

    headings = steps[:, :, places // 2] * (points[1:, places // 2] - points[:-1, places // 2]).conj()[:, None]
    headings = np.angle(headings)
    turns = (headings[1:, None, :] - headings[:-1, :, None]) ** 2 * lattice.stiffness[1:-1, None, None]
    turns = turns.astype(np.float32)

    totals = np.empty_like(costs)
    totals[0] = costs[0] + lattice.costs[0][sources]
    each_jump = np.arange(len(jumps))[:, None]
    for step in range(1, stations - 1):
        leaving = (totals[step - 1][:, None] + turns[step - 1][:, :, None]).min(axis=0)
        totals[step] = costs[step] + leaving[each_jump, sources]

    path = np.empty(stations, int)
    jump, path[-1] = np.unravel_index(totals[-1].argmin(), totals[-1].shape)
    for step in range(stations - 2, -1, -1):
        path[step] = sources[jump, path[step + 1]]
        if step:
            jump = (totals[step - 1][:, path[step]] + turns[step - 1][:, jump]).argmin()
    return path


def _edge_strength(gradient: Array) -> Array:
    """Score a gradient across the path. It levels off, so that a faint but unbroken edge beats a short, strong one."""
    return np.tanh(gradient / np.float32(_SATURATION))
