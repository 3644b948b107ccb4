"""Where a body lies on its film, which is what makes it that body whatever it is called."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spinegui.records import Array

_NEAR = 0.4
"""In sides. Even two collapsed neighbours have their centres further apart."""
_SIZES = 1.8
"""The ratio of sides past which one outline is a part of the other, or holds it."""


class Place(NamedTuple):
    """In image pixels: an outline's centre, and the side of a square as large as it."""

    x: float
    y: float
    side: float


def place_of(outline: Array) -> Place:
    """From the outline's extent in eight directions, so that its vertices' order and spacing do not matter."""
    if not len(outline) or not np.isfinite(outline).all():
        return Place(np.nan, np.nan, np.nan)
    reach = outline @ _DIRECTIONS
    low, high = reach.min(0), reach.max(0)
    x, y = _DIRECTIONS @ (low + high) / len(low)
    return Place(float(x), float(y), float((high - low).mean() * np.pi / 4))


_DIRECTIONS = np.array([np.cos(_ANGLES := np.arange(8) * np.pi / 8), np.sin(_ANGLES)])


def pair_places(ones: Sequence[Place], others: Sequence[Place]) -> dict[int, int]:
    """For each of `ones` that is the same body as one of `others`, the index of that. The nearest pair first."""
    one, other = np.array(ones).reshape(-1, 1, 3), np.array(others).reshape(1, -1, 3)
    small, large = np.minimum(one, other)[..., 2], np.maximum(one, other)[..., 2]
    apart = np.linalg.norm((one - other)[..., :2], axis=-1)
    rows, columns = np.nonzero((apart <= _NEAR * small) & (large <= _SIZES * small))
    order = (apart + large - small)[rows, columns].argsort(kind="stable")
    pairs: dict[int, int] = {}
    taken = set()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return pairs
