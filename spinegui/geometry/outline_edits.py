"""The geometry behind drawing and bending outlines."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from spinegui.geometry.arcs import Arcs
from spinegui.geometry.clean_up import clean_outlines
from spinegui.geometry.landmarks import find_landmarks
from spinegui.geometry.measurements import depths
from spinegui.geometry.outlines import Outlines, as_complex, as_floats, as_points
from spinegui.records import LEVELS, Array

_DISC = 0.3
"""A disc's height, over its neighbours'."""


def soft_drag(points: ArrayLike, grabbed_point: ArrayLike, offset: ArrayLike, radius: float) -> Array:
    """Drags a closed (k, 2) outline by `offset` at its vertex nearest to `grabbed_point`.

    The move fades to nothing at `radius` along the outline, so the far side of a spur's neck stays put.
    """
    points = as_floats(points)
    arcs = Arcs(Outlines.of([points]))
    grabbed = arcs.of_vertices[abs(as_complex(points) - as_complex(grabbed_point)).argmin()]
    away = abs((arcs.of_vertices - grabbed + 0.5) % 1 - 0.5) * arcs.perimeters[0]
    weights = (1 + np.cos(np.pi * np.minimum(away / radius, 1))) / 2 if radius > 0 else away == 0
    return points + weights[:, None] * as_floats(offset)


def densify(ring: ArrayLike, count: int) -> Array:
    """Splits edges until none is longer than the perimeter over `count`."""
    z = as_complex(ring)
    edges = np.roll(z, -1) - z
    pieces = np.maximum(np.ceil(abs(edges) / (abs(edges).sum() or 1) * count - 1e-9), 1).astype(int)
    edge = np.repeat(np.arange(len(z)), pieces)
    step = np.arange(len(edge)) - (pieces.cumsum() - pieces)[edge]
    return as_points(z[edge] + edges[edge] * step / pieces[edge])


def lone_landmarks(ring: Array) -> Array:
    """Finds the (9, 2) landmarks of one cleaned ring, without help from a level or from neighbours."""
    return find_landmarks(Outlines.of([ring]), np.zeros(1, np.int64), [None])[0]


def order_corners(corners: ArrayLike, up: ArrayLike = (0, -1)) -> Array:
    """Orders (4, 2) corners clockwise, from the posterior-superior one."""
    z = as_complex(corners)
    z = z[np.angle(z - z.mean()).argsort()]
    rises = z + np.roll(z, -1) - np.roll(z, -2) - np.roll(z, -3)
    return as_points(np.roll(z, -abs(np.angle(rises / as_complex(up))).argmin()))


def propose_level(ring: ArrayLike, neighbours: Sequence[tuple[ArrayLike, str | None]]) -> str | None:
    """Proposes a new body's level from the (outline, level) of its film's others; None if they do not tell.

    It counts from the nearest body with a level, and a gap counts for as many bodies as would fit into it.
    """
    levels = [None, *(level for _, level in neighbours)]
    rings = clean_outlines(Outlines.of([ring, *(other for other, _ in neighbours)])).rings
    known = {
        index: LEVELS.index(level)
        for index, level in enumerate(levels)
        if level in LEVELS and len(rings[index])
    }
    if not known or not len(rings[0]):
        return None
    landmarks = find_landmarks(rings, np.zeros(len(rings), int), levels)
    z = as_complex(landmarks)
    away = z[:, :6].mean(1) - z[0, :6].mean()
    heights = abs(z[:, :3] - z[:, 3:6]).mean(1)
    # What a body's height would be if it were neither collapsed nor had a dens.
    usual = np.clip(heights, 0.65 * depths(landmarks), depths(landmarks))

    anchor = min(known, key=lambda index: abs(away[index]))
    if abs(away[anchor]) < usual[0] / 2:
        return None
    share = (away / away[anchor]).real
    between = np.flatnonzero((share > 0.01) & (share < 0.99) & (abs((away / away[anchor]).imag) < 0.5))
    chain = [0, *between[share[between].argsort()], anchor]
    steps = 0
    for near, far in pairwise(chain):
        height = (usual[near] + usual[far]) / 2
        apart = abs(away[far] - away[near])
        gap = apart - (heights[near] + heights[far]) / 2 - _DISC * height
        if apart > height / 2:  # Else it is one body outlined twice.
            steps += 1 + max(round(gap / ((1 + _DISC) * height)), 0)
    number = known[anchor] - steps * int(np.sign(away[anchor].imag))
    return LEVELS[number] if 0 <= number < len(LEVELS) and number not in known.values() else None
