"""Which bodies of a film are stacked on which."""

from dataclasses import dataclass

import numpy as np

from spinegui.geometry.outlines import unit
from spinegui.records import Array

MOST_BODIES = 40
"""A film with more outlines than this is no one spine, and has no discs."""
OVERLAPPING, ADJACENT, UNRELATED = 0.45, 1.8, 3.2
"""Distances between centres, over the two bodies' mean side."""
_ALIKE = np.log(1.6)
_STEEPEST = np.radians(72)


@dataclass(frozen=True, slots=True)
class Stack:
    """(k,) pairs of a body and the nearest one below it."""

    upper: Array
    lower: Array
    down: Array
    """Unit direction from the upper centre to the lower."""
    trust: Array
    """1 for next neighbours, falling to 0 as the gap between them widens."""


def find_stack(corners: Array, films: Array) -> Stack:
    """Pairs each body with the nearest below it, from (n, 4) complex corners and (n,) film numbers."""
    centres = corners.mean(1)
    sizes = abs(corners - corners[:, [1, 2, 3, 0]]).mean(1)
    upper, lower, apart = film_pairs(centres, sizes, films)
    steps = centres[lower] - centres[upper]
    stacked = np.flatnonzero(
        (apart >= OVERLAPPING)
        & (apart < UNRELATED)
        & (steps.imag > abs(steps) * np.cos(_STEEPEST))
        & (abs(np.log(sizes[upper] / sizes[lower])) < 1)
    )
    stacked = stacked[np.lexsort((apart[stacked], upper[stacked]))]
    nearest = stacked[np.unique(upper[stacked], return_index=True)[1]]
    trust = np.interp(apart[nearest], [ADJACENT, UNRELATED], [1, 0])
    return Stack(upper[nearest], lower[nearest], unit(steps[nearest]), trust)


def film_pairs(centres: Array, sizes: Array, films: Array) -> tuple[Array, Array, Array]:
    """Every ordered pair of bodies that may be of one spine, and how many of their mean sizes they are apart."""
    _, film, counts = np.unique(films, return_inverse=True, return_counts=True)
    first, second = _pairs(film, counts)
    apart = 2 * abs(centres[second] - centres[first]) / (sizes[first] + sizes[second])
    # One body may be outlined twice, but where most lie on another, they come from different films.
    alike = abs(np.log(sizes[first] / sizes[second])) < _ALIKE
    covered = np.unique(first[(apart < OVERLAPPING) & alike & (first != second)])
    heaped = 2 * np.bincount(film[covered], minlength=len(counts)) > counts
    kept = (first != second) & ~heaped[film[first]]
    return first[kept], second[kept], apart[kept]


def _pairs(film: Array, counts: Array) -> tuple[Array, Array]:
    """Every ordered pair of bodies that share a film."""
    partners = np.where(counts <= MOST_BODIES, counts, 0)[film]
    first = np.repeat(np.arange(len(film)), partners)
    rank = np.arange(len(first)) - (partners.cumsum() - partners)[first]
    return first, np.argsort(film, kind="stable")[(counts.cumsum() - counts)[film[first]] + rank]
