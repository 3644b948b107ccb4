"""Walking along closed rings, many at a time.

An arc is a place on a ring, as the share of its perimeter from the first vertex; whole turns are
ignored. Points are complex here, x + iy. An empty ring gives NaN.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from spinegui.geometry.outlines import Outlines, as_complex, as_floats, as_points
from spinegui.kernels import kernel
from spinegui.records import Array


class Arcs:
    """Rings with the arc of every vertex."""

    def __init__(self, rings: Outlines) -> None:
        self.rings = rings
        self.of_vertices = np.empty(len(rings.points))
        self.perimeters = np.empty(len(rings))
        _walk(rings.points, rings.offsets, self.of_vertices, self.perimeters)

    def points_at(self, arcs: ArrayLike) -> Array:
        """(n, ...) points from (n, ...) arcs. Quickest when each arc is near the one before."""
        arcs = as_floats(arcs)
        rows = arcs.reshape(len(arcs), math.prod(arcs.shape[1:]))
        points = np.empty((*rows.shape, 2))
        _interpolate(self.rings.points, self.rings.offsets, self.of_vertices, rows, points)
        return as_complex(points).reshape(arcs.shape)

    def stretch(self, start: float, length: float) -> Array:
        """(k, 2) x, y of the first ring from one arc on: its two ends, and every vertex between them."""
        start %= 1
        ring = self.rings[0]
        once = self.of_vertices[: len(ring)]
        first, stop = np.concatenate([once, once + 1]).searchsorted([start + 1e-12, start + length - 1e-12])
        ends = as_points(self.points_at([[start, start + length]]))[0]
        return np.concatenate([ends[:1], ring.take(np.arange(first, stop), 0, mode="wrap"), ends[1:]])

    def outermost(self) -> Array:
        """(n,) arcs of the vertices furthest from the rings' centres: a start that turns with the ring."""
        arcs = np.zeros(len(self.rings))
        _find_outermost(self.rings.points, self.rings.offsets, self.of_vertices, arcs)
        return arcs

    def nearest(self, points: Array) -> Array:
        """(n, m) arcs of the places nearest to (n, m) points."""
        arcs = np.empty(points.shape)
        _project(self.rings.points, self.rings.offsets, self.of_vertices, as_floats(as_points(points)), arcs)
        return arcs


@kernel()
def _walk(points: Array, offsets: Array, arcs: Array, perimeters: Array) -> None:
    for ring in range(len(perimeters)):
        first, stop = offsets[ring], offsets[ring + 1]
        length = 0.0
        for i in range(first, stop):
            j = i + 1 if i + 1 < stop else first
            dx, dy = points[j, 0] - points[i, 0], points[j, 1] - points[i, 1]
            arcs[i] = length
            length += math.sqrt(dx * dx + dy * dy)
        perimeters[ring] = length
        for i in range(first, stop):
            arcs[i] = arcs[i] / length if length > 0 else 0.0


@kernel()
def _interpolate(points: Array, offsets: Array, vertex_arcs: Array, arcs: Array, out: Array) -> None:
    for ring in range(len(arcs)):
        first, last = offsets[ring], offsets[ring + 1] - 1
        i = first
        for k in range(arcs.shape[1]):
            if last < first:
                out[ring, k, 0] = out[ring, k, 1] = math.nan
                continue
            arc = arcs[ring, k] - np.floor(arcs[ring, k])
            if arc < vertex_arcs[i] - 0.5:
                i = first
            while i > first and vertex_arcs[i] > arc:
                i -= 1
            while i < last and vertex_arcs[i + 1] <= arc:
                i += 1
            j = i + 1 if i < last else first
            width = (vertex_arcs[j] if i < last else 1.0) - vertex_arcs[i]
            share = (arc - vertex_arcs[i]) / width if width > 0 else 0.0
            out[ring, k, 0] = points[i, 0] + share * (points[j, 0] - points[i, 0])
            out[ring, k, 1] = points[i, 1] + share * (points[j, 1] - points[i, 1])


@kernel()
def _project(points: Array, offsets: Array, vertex_arcs: Array, targets: Array, out: Array) -> None:
    for ring in range(len(targets)):
        first, last = offsets[ring], offsets[ring + 1] - 1
        for k in range(targets.shape[1]):
            least, arc = math.inf, 0.0
            for i in range(first, last + 1):
                j = i + 1 if i < last else first
                dx, dy = points[j, 0] - points[i, 0], points[j, 1] - points[i, 1]
                x, y = targets[ring, k, 0] - points[i, 0], targets[ring, k, 1] - points[i, 1]
                along, square = x * dx + y * dy, dx * dx + dy * dy
                share = 0.0 if along <= 0 else 1.0 if along >= square else along / square
                x, y = x - share * dx, y - share * dy
                if x * x + y * y < least:
                    least = x * x + y * y
                    arc = vertex_arcs[i] + share * ((vertex_arcs[j] if i < last else 1.0) - vertex_arcs[i])
            out[ring, k] = arc


@kernel()
def _find_outermost(points: Array, offsets: Array, vertex_arcs: Array, out: Array) -> None:
    for ring in range(len(out)):
        first, last = offsets[ring], offsets[ring + 1] - 1
        x = y = furthest = 0.0
        for i in range(first, last + 1):
            j = i + 1 if i < last else first
            weight = ((vertex_arcs[j] if i < last else 1.0) - vertex_arcs[i]) / 2
            x += weight * (points[i, 0] + points[j, 0])
            y += weight * (points[i, 1] + points[j, 1])
        for i in range(first, last + 1):
            dx, dy = points[i, 0] - x, points[i, 1] - y
            if dx * dx + dy * dy > furthest:
                furthest, out[ring] = dx * dx + dy * dy, vertex_arcs[i]
