"""Which bodies of a film are stacked on which."""

from dataclasses import dataclass

import numpy as np

from spinegui.geometry.outlines import unit
from spinegui.records import Array

_MOST_BODIES = 40
"""A film with more outlines than this is no one spine."""
_OVERLAPPING, _ADJACENT, _UNRELATED = 0.45, 1.8, 3.2
"""Distances between centres, over the two bodies' mean side."""
_STEEPEST = np.radians(72)


@dataclass(frozen=True, slots=True)
class Column:
    """(k,) pairs of a body and the nearest one below it."""

    upper: Array
    lower: Array
    down: Array
    """Unit direction from the upper centre to the lower."""
    trust: Array
    """1 for next neighbours, falling to 0 as the gap between them widens."""


def find_column(corners: Array, films: Array) -> Column:
    """From the (n, 4) complex corners of bodies and (n,) film numbers."""
    centres = corners.mean(1)
    sizes = abs(corners - corners[:, [1, 2, 3, 0]]).mean(1)
    _, film, counts = np.unique(films, return_inverse=True, return_counts=True)
    upper, lower = _pairs(film, counts)
    steps = centres[lower] - centres[upper]
    apart = 2 * abs(steps) / (sizes[upper] + sizes[lower])

    # One body may be outlined twice, but where most lie on another, they come from different films.
    covered = np.unique(upper[(apart < _OVERLAPPING) & (upper != lower)])
    heaped = 2 * np.bincount(film[covered], minlength=len(counts)) > counts
    stacked = np.flatnonzero(
        (apart >= _OVERLAPPING)
        & (apart < _UNRELATED)
        & (steps.imag > abs(steps) * np.cos(_STEEPEST))
        & (abs(np.log(sizes[upper] / sizes[lower])) < 1)
        & ~heaped[film[upper]]
    )
    stacked = stacked[np.lexsort((apart[stacked], upper[stacked]))]
    nearest = stacked[np.unique(upper[stacked], return_index=True)[1]]
    trust = np.interp(apart[nearest], [_ADJACENT, _UNRELATED], [1, 0])
    return Column(upper[nearest], lower[nearest], unit(steps[nearest]), trust)


def _pairs(film: Array, counts: Array) -> tuple[Array, Array]:
    """Every ordered pair of bodies that share a film."""
    partners = np.where(counts <= _MOST_BODIES, counts, 0)[film]
    first = np.repeat(np.arange(len(film)), partners)
    rank = np.arange(len(first)) - (partners.cumsum() - partners)[first]
    return first, np.argsort(film, kind="stable")[(counts.cumsum() - counts)[film[first]] + rank]
