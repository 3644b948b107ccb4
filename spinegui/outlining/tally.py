"""Counting how many of a person's outlines a model finds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
import shapely

from spinegui.records import Array

FOUND = 0.5
"""The overlap (intersection over union) from which a body counts as found."""


@dataclass(frozen=True, slots=True)
class Tally:
    """How a model did on some films."""

    bodies: int = 0
    found: int = 0
    strays: int = 0
    """Searchable shapes that lie across a known body without being it."""
    overlap: float = 0.0
    """Summed over those found."""

    def __add__(self, other: Tally) -> Tally:
        return Tally(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))

    def beats(self, other: Tally) -> bool:
        return (self.found - self.strays, self.overlap) > (
            other.found - other.strays,
            other.overlap + 0.002 * self.bodies,
        )

    def __str__(self) -> str:
        return (
            f"{self.found} of {self.bodies} bodies found ({self.found / max(self.bodies, 1):.0%}), "
            f"mean overlap {self.overlap / max(self.found, 1):.2f}, misplaced outlines {self.strays}"
        )


def overlaps(ones: Sequence[Array], others: Sequence[Array]) -> Array:
    """(len(ones), len(others)) intersection over union."""
    first, second = (
        np.array([shapely.Polygon(each).buffer(0) for each in group], object) for group in (ones, others)
    )
    shared = shapely.area(shapely.intersection(first[:, None], second))
    return shared / (shapely.area(first)[:, None] + shapely.area(second) - shared + 1e-12)


def tally(known: Sequence[Array], detected: Sequence[Array]) -> Tally:
    """A film may be only partly outlined, so a shape that is clear of every known body does not count."""
    table = overlaps(known, detected)
    best, theirs = table.max(axis=1, initial=0), table.max(axis=0, initial=0)
    found = best >= FOUND
    return Tally(
        len(known), int(found.sum()), int(((theirs > 0.1) & (theirs < FOUND)).sum()), float(best[found].sum())
    )
