"""Counting how much of a person's work on a film a model gets right: bodies, corners, levels and the facing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
import shapely

from spinegui.records import Array, Corner, DetectedBody, Detection, Facing, Shape

FOUND = 0.5
"""The overlap (intersection over union) from which a body counts as found."""

_CORNER_REACH, _CORNER_ERROR = 0.3, 0.06
"""In depths: a corner is right if, this far round its tip, the two outlines are at most so far apart."""
_NOISE = 0.02
"""A count that falls by less than this share of what there was to find has not fallen."""
_TIPS: dict[Corner, int] = {"superior": 7, "inferior": 8}


@dataclass(frozen=True, slots=True)
class Tally:
    """How a model did on some films."""

    films: int = 0
    facings: int = 0
    """Films whose facing it saw."""
    bodies: int = 0
    found: int = 0
    strays: int = 0
    """Searchable shapes that lie across a known body without being it."""
    corners: int = 0
    """The clear anterior corners of the known bodies."""
    right_corners: int = 0
    right_levels: int = 0
    wrong_levels: int = 0

    def __add__(self, other: Tally) -> Tally:
        return Tally(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))

    def beats(self, other: Tally) -> bool:
        """True if it gains in all, and loses in none of facings, bodies, corners and levels."""
        gains = self._scores() - other._scores()
        noise = _NOISE * np.array([0, self.bodies, self.corners, self.bodies])
        return bool(gains.sum() > 0 and (gains >= -noise).all())

    def _scores(self) -> Array:
        levels = self.right_levels - self.wrong_levels
        return np.array([self.facings, self.found - self.strays, self.right_corners, levels])

    def __str__(self) -> str:
        return (
            f"{self.found} of {self.bodies} bodies found, and {self.strays} outlines misplaced; "
            f"{self.right_corners} of {self.corners} corners right; "
            f"{self.right_levels} levels right and {self.wrong_levels} wrong; "
            f"{self.facings} of {self.films} facings right"
        )


def overlaps(ones: Sequence[Array], others: Sequence[Array]) -> Array:
    """Returns the (len(ones), len(others)) intersections over unions of outlines."""
    first, second = (
        np.array([shapely.Polygon(each).buffer(0) for each in group], object) for group in (ones, others)
    )
    shared = shapely.area(shapely.intersection(first[:, None], second))
    return shared / (shapely.area(first)[:, None] + shapely.area(second) - shared + 1e-12)


def tally(known: Sequence[Shape], facing: Facing | None, detection: Detection) -> Tally:
    """Scores one film. It may be only partly outlined, so a shape that is clear of every known body does not count."""
    searchable = [body for body in detection.bodies if not body.reason]
    table = overlaps([shape.outline for shape in known], [body.outline for body in searchable])
    theirs = table.max(axis=0, initial=0)
    pairs = [(known[row], searchable[column]) for row, column in np.argwhere(table >= FOUND)]
    levels = [shape.level == body.level for shape, body in pairs if shape.level and body.level]
    return Tally(
        films=1,
        facings=int(detection.facing == facing),
        bodies=len(known),
        found=len(pairs),
        strays=int(((theirs > 0.1) & (theirs < FOUND)).sum()),
        corners=sum(len(_TIPS) - len(shape.unclear) for shape in known),
        right_corners=sum(_is_right(shape, body, corner) for shape, body in pairs for corner in _TIPS),
        right_levels=sum(levels),
        wrong_levels=levels.count(False),
    )


def _is_right(shape: Shape, body: DetectedBody, corner: Corner) -> bool:
    if corner in shape.unclear | body.unclear:
        return False
    tip, depth = (
        shapely.Point(shape.landmarks[_TIPS[corner]]),
        np.hypot(*(shape.landmarks[5] - shape.landmarks[3])),
    )
    known, detected = (shapely.LinearRing(each.outline) for each in (shape, body))
    if shape.source == "corners only":  # It says nothing of a spur.
        return bool(tip.distance(detected) < _CORNER_ERROR * depth)
    near = tip.buffer(_CORNER_REACH * depth)
    return all(
        other.buffer(_CORNER_ERROR * depth).covers(one.intersection(near))
        for one, other in ((known, detected), (detected, known))
    )
