"""The geometry behind drawing and bending outlines."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from spinegui.geometry.arcs import Arcs
from spinegui.geometry.outlines import Outlines, as_complex, as_floats, as_points
from spinegui.records import LEVELS, Array

_PITCH = 1.35
"""From one body's centre to the next, in body heights: a body and a disc."""


def soft_drag(points: ArrayLike, grabbed_point: ArrayLike, offset: ArrayLike, radius: float) -> Array:
    """(k, 2) a closed outline, moved by `offset` at its vertex nearest to `grabbed_point`.

    The move fades to nothing at `radius` along the outline, so the far side of a spur's neck stays put.
    """
    points = as_floats(points)
    arcs = Arcs(Outlines.of([points]))
    grabbed = arcs.of_vertices[abs(as_complex(points) - as_complex(grabbed_point)).argmin()]
    away = abs((arcs.of_vertices - grabbed + 0.5) % 1 - 0.5) * arcs.perimeters[0]
    weights = (1 + np.cos(np.pi * np.minimum(away / radius, 1))) / 2 if radius > 0 else away == 0
    return points + weights[:, None] * as_floats(offset)


def densify(ring: ArrayLike, count: int) -> Array:
    """The same polygon with at least `count` vertices: no edge is longer than the perimeter over `count`."""
    z = as_complex(ring)
    edges = np.roll(z, -1) - z
    pieces = np.maximum(np.ceil(abs(edges) / (abs(edges).sum() or 1) * count - 1e-9), 1).astype(int)
    edge = np.repeat(np.arange(len(z)), pieces)
    step = np.arange(len(edge)) - (pieces.cumsum() - pieces)[edge]
    return as_points(z[edge] + edges[edge] * step / pieces[edge])


def order_corners(corners: ArrayLike, up: ArrayLike = (0, -1)) -> Array:
    """(4, 2) posterior-superior, anterior-superior, anterior-inferior, posterior-inferior, from any order."""
    z = as_complex(corners)
    z = z[np.angle(z - z.mean()).argsort()]
    rises = z + np.roll(z, -1) - np.roll(z, -2) - np.roll(z, -3)
    return as_points(np.roll(z, -abs(np.angle(rises / as_complex(up))).argmin()))


def propose_level(ring: Array, neighbours: Sequence[tuple[Array, str | None]]) -> str | None:
    """The level of a new body, from the (ring, level) of the others on its film; None if they do not tell."""
    known = [(other, level) for other, level in neighbours if level in LEVELS]
    if not known:
        return None
    other, level = min(known, key=lambda pair: np.linalg.norm(pair[0].mean(0) - ring.mean(0)))
    apart = ring.mean(0) - other.mean(0)
    steps = round(np.copysign(np.linalg.norm(apart), apart[1]) / (_PITCH * 0.8 * np.ptp(other[:, 1])))
    index = LEVELS.index(level) + steps
    return LEVELS[index] if steps and 0 <= index < len(LEVELS) else None
