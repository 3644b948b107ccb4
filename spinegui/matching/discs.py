"""Searching by the space between two bodies. docs/method.md gives the formula.

A disc's *form* is FEATURES numbers, weighted so that the distance between two discs is the plain Euclidean
one: the points of its two endplates and anterior corners in its own frame, then its height and its slip.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spinegui.geometry.measurements import depths, disc_frame, measure_discs
from spinegui.geometry.outlines import as_complex, as_points
from spinegui.kernels import kernel
from spinegui.matching.blocks import frozen
from spinegui.matching.feedback import rocchio
from spinegui.matching.sampling import PER_SIDE
from spinegui.records import Array, Span

_FROM_THE_CORNER = np.array([-4, -2, -1, 0, 1, 2, 4, 8, 12, 16])
"""In samples, from the anterior wall to the back of the endplate: closest where a spur would be."""
_UPPER, _LOWER = 2 * PER_SIDE + _FROM_THE_CORNER, PER_SIDE - _FROM_THE_CORNER
POINTS = 2 * len(_FROM_THE_CORNER)
FEATURES = 2 * POINTS + 2

HEIGHT, SLIP = 1.5, 0.5
"""Weights beside the root-mean-square distance between the points."""
_TERMS = {"endplates and corners": slice(0, -2), "gap": slice(-2, -1), "slip": slice(-1, None)}


def describe_discs(upper: Array, upper_landmarks: Array, lower: Array, lower_landmarks: Array) -> Array:
    """(k, FEATURES) float32 forms, from the (k, SAMPLES, 2) samples and (k, 9, 2) landmarks of each side."""
    centre, forward = disc_frame(upper_landmarks, lower_landmarks)
    points = np.hstack([_in_place(upper, upper_landmarks, _UPPER), _in_place(lower, lower_landmarks, _LOWER)])
    points = (points - centre[:, None]) / (forward * depths(upper_landmarks) * np.sqrt(POINTS))[:, None]
    measured = measure_discs(upper_landmarks, lower_landmarks)
    weighted = HEIGHT * measured["disc_height_ratio"], SLIP * measured["slip_ratio"]
    return np.column_stack([as_points(points).reshape(-1, 2 * POINTS), *weighted]).astype(np.float32)


def disc_points(forms: Array) -> Array:
    """(k, POINTS) complex points of (k, FEATURES) forms, in depths: the upper body's, then the lower's."""
    return as_complex(forms[:, : 2 * POINTS].reshape(-1, POINTS, 2)) * np.sqrt(POINTS)


def _in_place(samples: Array, landmarks: Array, chosen: Array) -> Array:
    """Puts some of the samples back where they lie on the film, by landmarks 1 and 9, which are among them."""
    points, ends = as_complex(samples[:, [0, 2 * PER_SIDE, *chosen]]), as_complex(landmarks[:, [0, 8]])
    scale = abs(ends[:, 1:] - ends[:, :1]) / abs(points[:, 1:2] - points[:, :1])
    return ends[:, :1] + (points[:, 2:] - points[:, :1]) * scale


@dataclass(frozen=True, slots=True, eq=False)
class DiscProbe:
    """A disc query, prepared for searching."""

    form: Array
    span: Span

    @classmethod
    def make(cls, form: Array, span: Span, relevant: Array | None, irrelevant: Array | None) -> DiscProbe:
        """Moves the query towards the (k, FEATURES) forms that are marked right, and away from those marked wrong."""
        right, wrong = (
            np.empty((0, FEATURES)) if marked is None else marked for marked in (relevant, irrelevant)
        )
        return cls(rocchio(form, right, wrong).astype(np.float32), span)

    @property
    def pairs(self) -> Array:
        """(k, 2) the positions that are compared on the query's own body, which are the same on a match."""
        positions = np.sort(_UPPER if self.span.disc == "below" else _LOWER) / PER_SIDE
        return np.column_stack([positions, positions])

    def distances(self, pieces: Sequence[Array]) -> Array:
        """Gives the distance to every form of some (k, FEATURES) arrays, one after the other."""
        distances, start = np.empty(sum(map(len, pieces)), np.float32), 0
        for forms in pieces:
            _distances(frozen(forms), frozen(self.form), distances[start : start + len(forms)])
            start += len(forms)
        return distances

    def terms(self, form: Array) -> dict[str, float]:
        """The shares of the distance to one disc."""
        squares = (form.astype(np.float64) - self.form) ** 2
        distance = np.sqrt(squares.sum()) or 1.0
        return {name: float(squares[part].sum() / distance) for name, part in _TERMS.items()}


@kernel(fastmath={"reassoc", "contract"})
def _distances(forms: Array, query: Array, distances: Array) -> None:
    for row in range(len(forms)):
        total = np.float32(0)
        for feature in range(FEATURES):
            difference = forms[row, feature] - query[feature]
            total += difference * difference
        distances[row] = np.sqrt(total)
