"""How far a body's heights fall short of those that its level and its neighbours predict. See docs/method.md."""

from collections.abc import Iterable

import numpy as np

from spinegui.records import Array

USUAL_HEIGHTS = {
    "T4": (-0.144, -0.256, -0.223),
    "T5": (-0.111, -0.225, -0.204),
    "T6": (-0.088, -0.2, -0.19),
    "T7": (-0.066, -0.172, -0.168),
    "T8": (-0.052, -0.15, -0.137),
    "T9": (-0.03, -0.12, -0.093),
    "T10": (0.03, -0.066, -0.034),
    "T11": (0.105, -0.006, 0.009),
    "T12": (0.177, 0.063, 0.087),
    "L1": (0.232, 0.112, 0.147),
    "L2": (0.24, 0.135, 0.199),
    "L3": (0.238, 0.156, 0.22),
    "L4": (0.209, 0.158, 0.219),
}
"""The logarithms of the posterior, middle and anterior height, over a person's mean. scripts/fit_heights.py."""
ODD_LEVELS = ("C1", "C2", "S1")
"""These are built unlike their neighbours, so they neither have a height loss nor predict one."""

_NEIGHBOURS = 3
"""On either side."""
_OWN_SAY, _MOST_OWN_SAY = 0.5, 0.04
"""A body's own posterior height moves its predicted size by this share, but never so far as to hide a crush."""


def usual_heights(levels: Iterable[object]) -> Array:
    """(n, 3) rows of `USUAL_HEIGHTS`, and NaN for a level that NHANES does not show."""
    return np.array([USUAL_HEIGHTS.get(str(level), (np.nan,) * 3) for level in levels])


@np.errstate(all="ignore")
def height_loss(heights: Array, usual: Array, films: Array) -> Array:
    """(n,) shares from 0 to 1, for bodies that are listed film by film from the top down.

    `heights` are (n, 3), from the back, and `usual` their levels' `usual_heights`. NaN for a lone body.
    """
    logs, neighbours = np.log(heights), _neighbours(films)
    # A fracture lowers one wall more than the other, so the better kept one tells a neighbour's size.
    sizes = np.maximum(logs[:, 0] - usual[:, 0], logs[:, 2] - usual[:, 2])
    predicted = usual + _median(np.append(sizes, np.nan)[neighbours])[:, None]
    unplaced = np.flatnonzero(np.isnan(predicted[:, 0]))
    nearest = np.vstack([logs, np.full(3, np.nan)])[neighbours[unplaced, 1:-1]]
    predicted[unplaced] = _median(nearest.transpose(0, 2, 1))
    predicted += np.clip(_OWN_SAY * (logs[:, :1] - predicted[:, :1]), -_MOST_OWN_SAY, _MOST_OWN_SAY)
    return np.clip(1 - np.exp((logs - predicted).min(axis=1)), 0, 1)


def _neighbours(films: Array) -> Array:
    """(n, 2 * _NEIGHBOURS) the nearest bodies of the same film, from the top down, or -1."""
    found = np.arange(len(films))[:, None] + np.r_[-_NEIGHBOURS:0, 1 : _NEIGHBOURS + 1]
    return np.where(
        np.pad(films, _NEIGHBOURS, constant_values=-1)[found + _NEIGHBOURS] == films[:, None], found, -1
    )


def _median(values: Array) -> Array:
    """Along the last axis, without NaN. NumPy's `nanmedian` takes several times as long."""
    ordered, count = np.sort(values), (~np.isnan(values)).sum(axis=-1, keepdims=True)
    lower, upper = (np.take_along_axis(ordered, place, -1) for place in ((count - 1) // 2, count // 2))
    return (lower + upper)[..., 0] / 2
