"""Where a body lies on its film, which is what makes it that body whatever it is called."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from spinegui.records import Array

_NEAR = 0.4
"""In sides. Even two collapsed neighbours have their centres further apart."""
_SIZES = 1.8
"""The ratio of sides past which one outline is a part of the other, or holds it."""
_COPY = 0.012
"""In sides: how far the extents of two copies of an outline differ on average. A pixel's noise stays below it."""
_ANGLES = np.arange(8) * np.pi / 8
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


class Place(NamedTuple):
    """An outline's centre, and the side of a square as large as it, in image pixels."""

    x: float
    y: float
    side: float


def place_of(outline: Array) -> Place:
    """Find where an outline lies, from its extent in eight directions, whatever its vertices' order and spacing."""
    if not len(outline) or not abs(outline).max() < 1e100:
        return Place(np.nan, np.nan, np.nan)
    low, high = _extent(outline)
    x, y = _DIRECTIONS @ (low + high) / len(low)
    return Place(float(x), float(y), float((high - low).mean() * np.pi / 4))


def _extent(outline: Array) -> tuple[Array, Array]:
    reach = outline @ _DIRECTIONS
    return reach.min(0), reach.max(0)


def is_copy(one: Array, other: Array) -> bool:
    """Tell whether two outlines are one drawing, rounded, resampled or nudged, and not two of one body."""
    place = place_of(one)
    if not np.isfinite(place.side + place_of(other).side):
        return False
    apart = abs(np.concatenate(_extent(one)) - np.concatenate(_extent(other)))
    return bool(apart.mean() <= _COPY * place.side)


def are_copies(ones: Sequence[Array], others: Sequence[Array]) -> bool:
    """Tell whether most of the shorter list of outlines are copies of outlines in the other."""
    pairs = pair_outlines(ones, others)
    return 2 * sum(is_copy(ones[n], others[k]) for n, k in pairs.items()) > min(len(ones), len(others))


def is_same_place(one: Place, other: Place) -> bool:
    """True if two outlines on one image are of the same body."""
    return bool(pair_places([one], [other]))


def pair_outlines(ones: Iterable[Array], others: Iterable[Array]) -> dict[int, int]:
    """Pair the outlines on one image that are of the same body, as `pair_places` does."""
    return pair_places([*map(place_of, ones)], [*map(place_of, others)])


def pair_places(ones: Sequence[Place], others: Sequence[Place]) -> dict[int, int]:
    """Map the index of each of `ones` to that of the same body in `others`. The nearest are paired first."""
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
