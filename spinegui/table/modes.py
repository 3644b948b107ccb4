"""The main modes of shape of a part: the principal components of its aligned points."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np

from spinegui.errors import QueryError
from spinegui.geometry.outlines import as_points, unit
from spinegui.matching.discs import POINTS, disc_points
from spinegui.matching.sampling import points_at, stops_of
from spinegui.records import Array, Span
from spinegui.table.shape_columns import ShapeColumns
from spinegui.workers import in_parallel

MODES = 5
_FITTED = 20_000
"""So many shapes fix the modes to about a hundredth."""
_PIECE = 4096
_FEWEST = 3


class TooFewShapes(QueryError):
    """There are too few shapes to say how they vary."""


@dataclass(frozen=True, eq=False, repr=False)
class Modes:
    """How a part varies. Points are upright, with anterior towards +x and y downwards."""

    spans: tuple[Span, ...]
    mean: Array
    """(k, 2) the mean shape."""
    axes: Array
    """(MODES, k, 2) what one standard deviation of each mode adds to it."""
    shares: Array
    """(MODES,) each mode's share of the variance."""
    breaks: tuple[int, ...]
    """The points at which a new curve starts, for `numpy.split`: a disc has two curves."""
    scores: Array
    """(rows, MODES) in standard deviations; NaN for a row that has no such part, or an unclear corner in it."""
    unusual: Array
    """(rows,) the distance from the mean over all modes, each by its spread: about 1 for most shapes."""
    _space: _Space = field(repr=False)

    def __repr__(self) -> str:
        shares = ", ".join(f"{share:.0%}" for share in self.shares)
        return (
            f"<Modes of {', '.join(span.part or str(span) for span in self.spans)}: {shares} of the variance>"
        )

    def along(self, axis: int, deviations: float) -> Array:
        """(k, 2) the mean shape, moved so many standard deviations along one mode, counted from 0."""
        return self.mean + deviations * self.axes[axis]

    def project(self, form: Array) -> Array:
        """(MODES,) the scores of a query, sketched or stored, from its `Result.form`."""
        return self._space.place(_points(form[None], self.spans))[0][0]

    def columns(self) -> dict[str, Array]:
        """The scores as `mode_1` and so on, for `ShapeTable.with_columns`."""
        return {f"mode_{number}": scores for number, scores in enumerate(self.scores.T, 1)}


class _Space:
    """The principal components of (n, k) complex points.

    They are moved and turned but not scaled: size on the body is shape.
    """

    def __init__(self, points: Array, aligned: bool) -> None:
        self._aligned, self._centre = aligned, points.mean()
        self._target = points.mean(axis=0) - self._centre
        for _ in range(3):
            self._target = self._laid(points).mean(axis=0) - self._centre
        self.mean = as_points(self._target + self._centre)
        offsets = self._offsets(points)
        variances, vectors = np.linalg.eigh(offsets.T @ offsets / len(offsets))
        self.variances, vectors = np.maximum(variances[::-1], 1e-12), vectors[:, ::-1]
        self.vectors = vectors * np.sign(vectors[abs(vectors).argmax(axis=0), np.arange(len(vectors))])
        # Without a floor, the faintest modes would count as much as a spur; few shapes need a higher one.
        weights = 1 / (self.variances + 2 * self.variances.sum() / min(len(points), 400))
        self._weights = weights / (weights @ self.variances)

    def place(self, points: Array) -> tuple[Array, Array]:
        """(n, MODES) scores, and (n,) how unusual each is."""
        along = self._offsets(points) @ self.vectors
        return along[:, :MODES] / np.sqrt(self.variances[:MODES]), np.sqrt(along**2 @ self._weights)

    def _offsets(self, points: Array) -> Array:
        return (as_points(self._laid(points)) - self.mean).reshape(len(points), -1)

    def _laid(self, points: Array) -> Array:
        if self._aligned:
            return points
        centred = points - points.mean(axis=1, keepdims=True)
        return centred * unit(centred.conj() @ self._target)[:, None] + self._centre


def find_modes(table: ShapeColumns, spans: tuple[Span, ...], among: Array | None = None) -> Modes:
    """Fit a part's modes to the rows `among` (None: all), and score every row that has the part."""
    disc = spans[0].disc
    having = table.present & ~table.unusable
    if disc:
        having &= table.neighbours(disc) >= 0
    if among is not None:
        fitted = np.zeros_like(having)
        fitted[among] = having[among]
    else:
        fitted = having
    unclear = table.unclear(spans)
    fitted = fitted & ~unclear
    # A collection of four-corner shapes, or a gallery of doubtful ones, has its own modes.
    fitted = next(
        (fitted & each for each in (table.outlined, fitted) if (fitted & each).sum() >= _FEWEST), None
    )
    if fitted is None:
        raise TooFewShapes(
            f"There are too few {'discs' if disc else 'shapes'} to compare: it takes {_FEWEST}."
        )
    space = _Space(_points(table.forms(table.sample_of(fitted, _FITTED), disc), spans), aligned=bool(disc))
    scores, unusual = (
        np.full((len(having), MODES), np.nan, np.float32),
        np.full(len(having), np.nan, np.float32),
    )

    def place(rows: Array) -> None:
        scores[rows], unusual[rows] = space.place(_points(table.forms(rows, disc), spans))

    rows = np.flatnonzero(having)
    list(in_parallel(place, np.split(rows, range(_PIECE, len(rows), _PIECE))))
    scores[unclear] = np.nan
    axes = (space.vectors[:, :MODES] * np.sqrt(space.variances[:MODES])).T.reshape(MODES, -1, 2)
    breaks = (POINTS // 2,) if disc else tuple(accumulate(len(stops_of(span)) for span in spans[:-1]))
    shares = space.variances[:MODES] / space.variances.sum()
    return Modes(spans, space.mean, axes, shares, breaks, scores, unusual, space)


def _points(forms: Array, spans: tuple[Span, ...]) -> Array:
    if spans[0].disc:
        return disc_points(forms)
    return points_at(forms, np.concatenate([stops_of(span) for span in spans]))
