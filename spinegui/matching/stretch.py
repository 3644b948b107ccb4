"""One span of a query, prepared for the kernels, and the weights of the score."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from spinegui.matching.blocks import LANES, pack
from spinegui.matching.procrustes import form_costs, rise_of, standardise
from spinegui.matching.sampling import SAMPLES, STOPS, neighbours_of, points_at, stops_of
from spinegui.matching.triangles import FEATURES, MARGIN, REACHES, new_table, open_triangles, path_costs
from spinegui.records import Array, Method, Span

ANGLE = 1.0
LENGTH = 1.0
MERGE_FLAT = 0.1
MERGE_PER_RADIAN = 1.0
"""The paper's W2, W1 and the two parts of W3."""

DP_SHARE = 0.3
RISE_SHARE = 0.3
"""What `combined` adds to the Procrustes distance."""


@dataclass(frozen=True, slots=True, eq=False)
class Stretch:
    """A span of the query. Its costs already carry its share of the weighted mean."""

    span: Span
    samples: Array
    """(SAMPLES, 2) the whole query."""
    stops: Array
    """(k,) the span's points."""
    pairs: Array
    unit: Array
    """(k,) the query there, standardised."""
    rise: float
    procrustes_weight: float
    rise_weight: float
    columns: Array
    """The stops of the candidate that the DP reads."""
    column_pairs: Array
    starts: int
    """In how many columns a path may start."""
    features: Array
    """(k - 2, FEATURES) the open triangles of the span's inner points."""
    weights: Array
    merging: Array

    @classmethod
    def make(cls, samples: Array, span: Span, share: float, method: Method, anywhere: bool) -> Stretch:
        steps = stops_of(span)
        stops, inner = np.array(steps), len(steps) - 2
        points = points_at(samples, stops)
        own = stops[1] + steps.step * np.arange(-MARGIN, inner + MARGIN)
        columns, starts = own, 1
        if anywhere and method == "dp":
            starts = STOPS // steps.step
            columns = own[0] + steps.step * np.arange(starts + 2 * inner + 2 * MARGIN)
        scale = share * {"combined": DP_SHARE, "dp": 1.0, "procrustes": 0.0}[method] / inner
        return cls(
            span=span,
            samples=samples,
            stops=stops,
            pairs=neighbours_of(stops),
            unit=standardise(points),
            rise=rise_of(points),
            procrustes_weight=share * (method != "dp"),
            rise_weight=share * RISE_SHARE * (method == "combined") * _openness(span),
            columns=columns,
            column_pairs=neighbours_of(columns),
            starts=starts,
            features=features_at(samples, own),
            weights=(scale * _triangle_weights(inner)).astype(np.float32),
            merging=np.array([scale * MERGE_FLAT, scale * MERGE_PER_RADIAN], np.float32),
        )

    def form(self, blocks: Array, shift: int = 0) -> Array:
        """The Procrustes and rise terms of every lane, with the span `shift` samples further on."""
        costs = np.empty(len(blocks) * LANES)
        pairs = (self.pairs + shift) % SAMPLES
        form_costs(blocks, pairs, self.unit, self.rise, self.procrustes_weight, self.rise_weight, costs)
        return costs

    def path(self, blocks: Array, pairs: Array, limit: float = np.inf, table: Array | None = None) -> Array:
        """The DP term of every lane. `pairs` say where `blocks` keep the columns."""
        costs = np.empty(len(blocks) * LANES, np.float32)
        table = new_table(len(self.features)) if table is None else table
        path_costs(blocks, pairs, self.features, self.weights, self.merging, self.starts, limit, table, costs)
        return costs


def features_at(samples: Array, columns: Array) -> Array:
    """(len(columns) - 2 * MARGIN, FEATURES) open triangles of one shape."""
    block, pairs = pack(samples[None])[0], neighbours_of(columns)
    features = np.empty((len(columns) - 2 * MARGIN, FEATURES, LANES), np.float32)
    for number, point in enumerate(features):
        open_triangles(block, pairs, number + MARGIN, point)
    return features[:, :, 0].copy()


def _triangle_weights(inner: int) -> Array:
    """(inner, FEATURES) weights that average over those of a point's triangles that lie within the span."""
    room = np.minimum(np.arange(1, inner + 1), np.arange(inner, 0, -1))
    fits = np.array(REACHES) <= room[:, None]
    shares = fits / fits.sum(axis=1, keepdims=True)
    return np.hstack([ANGLE * shares, LENGTH * shares])


def _openness(span: Span) -> float:
    """From 1 down to 0 as a span closes on itself, and its chord stops being a baseline."""
    return min(max(3 - span.length, 0.0), 1.0)
