"""The nine landmarks of a vertebral body, from its outline alone."""

from collections.abc import Sequence

import numpy as np

from spinegui.geometry.arcs import Arcs
from spinegui.geometry.outlines import Outlines, as_points
from spinegui.records import Array


def find_landmarks(rings: Outlines, films: Array, levels: Sequence[str | None]) -> Array:
    """(n, 9, 2) landmarks 1 to 9 on cleaned rings. Rings with the same value in `films` share a film."""
    arcs = Arcs(rings)
    z = arcs.points_at(np.broadcast_to(np.arange(256) / 256, (len(rings), 256)))
    forward = np.exp(0.25j * np.angle(((np.roll(z, -24, 1) - z) ** 4).sum(1, keepdims=True)))
    z = z / forward
    a, b, c, d = (np.argmax((z * np.conj(way)).real, 1) / 256 for way in (-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j))
    top, front, bottom = (b - a) % 1, (c - b) % 1, (d - c) % 1
    places = [a, a + 0.47 * top, a + 0.94 * top, d, c + 0.53 * bottom, c + 0.06 * bottom, b + front / 2, b, c]
    return as_points(arcs.points_at(np.stack(places, 1)))
