"""One span of a query, prepared for the kernels, and the weights of the score."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from spinegui.matching.blocks import pack
from spinegui.matching.lesson import Lesson
from spinegui.matching.procrustes import SCREEN_MARGIN, form_costs, standardise, winding_and_size
from spinegui.matching.sampling import STOPS, neighbours_of, points_at, stops_of
from spinegui.matching.simd import LANES
from spinegui.matching.spurs import SpurFactor
from spinegui.matching.triangles import ENDS, FEATURES, MARGIN, PAD, REACHES, open_triangles, path_costs
from spinegui.records import Array, Method, Span

ANGLE = 1.0
LENGTH = 0.5
MERGE_FLAT = 0.1
MERGE_PER_RADIAN = 1.0
"""The paper's W2, W1 and the two parts of W3."""

FORM_TERMS = ("Procrustes", "winding", "size")
METHOD_WEIGHTS = {
    "combined": (1.0, 3.5, 0.75, 1.25),
    "dp": (0.0, 0.0, 0.0, 1.0),
    "procrustes": (1.0, 0.0, 0.0, 0.0),
}
"""Of the FORM_TERMS, and then of the DP's mean cost."""


@dataclass(frozen=True, slots=True, eq=False)
class Stretch:
    """A span of the query. Its costs already carry its share of the weighted mean."""

    span: Span
    samples: Array
    """(SAMPLES, 2) the whole query."""
    stops: Array
    """(k,) the span's points."""
    pairs: Array
    """The `neighbours_of` the stops."""
    unit: Array
    """(k, 2) the query there, standardised."""
    measures: tuple[float, float]
    """The query's `winding_and_size`."""
    form_weights: tuple[float, float, float]
    """In the order of FORM_TERMS."""
    columns: Array
    """The stops of the candidate that the DP reads."""
    column_pairs: Array
    starts: int
    """In how many columns a path may start."""
    features: Array
    """(k - 2 * ENDS, FEATURES) the open triangles of the span's inner points."""
    weights: Array
    merging: Array
    """The prices that `path_costs` takes."""
    lesson: Lesson | None = None
    """What the marks have taught, if most of them are wrong."""
    spur_factor: SpurFactor | None = None
    """What multiplies all its costs, if the span is about an anterior corner."""

    @classmethod
    def make(cls, samples: Array, span: Span, share: float, method: Method, anywhere: bool) -> Stretch:
        steps = stops_of(span)
        stops, inner = np.array(steps), len(steps) - 2 * ENDS
        points = points_at(samples, stops)
        own = stops[ENDS] + steps.step * np.arange(-MARGIN, inner + MARGIN)
        columns, starts = own, 1
        if anywhere and method == "dp":
            starts = STOPS // steps.step
            columns = own[0] + steps.step * np.arange(starts + 2 * inner + 2 * MARGIN)
        procrustes, winding, size, path = METHOD_WEIGHTS[method]
        scale = share * path / inner
        return cls(
            span=span,
            samples=samples,
            stops=stops,
            pairs=neighbours_of(stops),
            unit=standardise(points)[:, None].view(np.float64),
            measures=winding_and_size(points),
            form_weights=(share * procrustes, share * winding, share * size),
            columns=columns,
            column_pairs=neighbours_of(columns),
            starts=starts,
            features=features_at(samples, own),
            weights=(scale * _triangle_weights(inner)).astype(np.float32),
            merging=np.array([scale * MERGE_FLAT, scale * MERGE_PER_RADIAN], np.float32),
        )

    def form(self, blocks: Array, pairs: Array) -> Array:
        """The sum of the FORM_TERMS and any lesson, for every lane. `pairs` say where `blocks` keep the stops."""
        costs = np.empty((len(blocks), LANES))
        form_costs(blocks, pairs, self.unit, self.measures, self.form_weights, 0.0, costs)
        if self.lesson:
            costs += self.lesson.costs(blocks, pairs)
        return costs.ravel()

    def screen(self, blocks: Array, pairs: Array) -> Array:
        """Bounds `form` from below, in float32, which is quicker but cannot tell two endplates apart."""
        costs = np.empty((len(blocks), LANES), np.float32)
        unit = self.unit.astype(np.float32)
        form_costs(blocks, pairs, unit, self.measures, self.form_weights, SCREEN_MARGIN, costs)
        if self.lesson:
            costs += self.lesson.screen(blocks, pairs)
        return costs.ravel()

    def path(self, blocks: Array, pairs: Array) -> Array:
        """The DP term of every lane. `pairs` say where `blocks` keep the columns."""
        return self._paths(blocks, pairs, lengths=True)[0]

    def path_bound(self, blocks: Array, limit: float) -> Array:
        """Bounds `path` on whole shapes by leaving out its lengths. It gives up above `limit`."""
        return self._paths(blocks, self.column_pairs, lengths=False, limit=limit)[0]

    def table(self, samples: Array) -> Array:
        """(columns, points) the cheapest path's cost to each pairing on one shape, then rows of infinity."""
        kept = 1 << len(self.columns).bit_length()
        return self._paths(pack(samples[None]), self.column_pairs, lengths=True, kept=kept)[1][:, PAD:-PAD, 0]

    def _paths(
        self, blocks: Array, pairs: Array, lengths: bool, limit: float = np.inf, kept: int = 4
    ) -> tuple[Array, Array]:
        costs = np.empty((len(blocks), LANES), np.float32)
        prices = self.features, self.weights, self.merging
        return costs.ravel(), path_costs(blocks, pairs, *prices, self.starts, lengths, limit, kept, costs)


def features_at(samples: Array, columns: Array) -> Array:
    """(len(columns) - 2 * MARGIN, FEATURES) open triangles of one shape."""
    room = np.empty((4, len(columns), LANES), np.float32)
    features = np.empty(((len(columns) - 2 * MARGIN) * FEATURES, LANES), np.float32)
    open_triangles(pack(samples[None]), 0, neighbours_of(columns), True, room, features)
    return features[:, 0].reshape(-1, FEATURES).copy()


@cache
def _triangle_weights(inner: int) -> Array:
    """(inner, FEATURES) weights that average over those of a point's triangles that lie within the span."""
    room = np.minimum(np.arange(1, inner + 1), np.arange(inner, 0, -1)) + ENDS - 1
    fits = np.array(REACHES) <= room[:, None]
    shares = fits / fits.sum(axis=1, keepdims=True)
    return np.hstack([ANGLE * shares, LENGTH * shares])
