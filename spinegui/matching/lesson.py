"""Feedback that learns: a ridge regression of the marks on the span's points.

Moving the query serves while most marks are right. When most are wrong, nearness is not what the user is
after, and the regression finds the direction that is.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from spinegui.kernels import kernel
from spinegui.matching.blocks import point_at
from spinegui.matching.procrustes import SCREEN_MARGIN, TINY, standardise
from spinegui.matching.simd import LANES, everywhere, store
from spinegui.records import Array

RIDGE = 1.0
"""In mean squared distances of the marked shapes from their mean."""
LEAST_SPREAD = 1e-5
"""Added to that mean, so that marks on near copies of the query teach nothing wild."""

CAUTION, THRESHOLD, EAGERNESS = 3, 0.45, 150.0
"""The lesson's odds against the distance are EAGERNESS times the share of wrong marks beyond THRESHOLD,
counting CAUTION more marks that are not wrong."""
SCALE = 0.25
"""The cost of a shape that is surely wrong: about the distance of a poor match."""


def trust(right: int, wrong: int) -> float:
    """Gives the share of the distance that the lesson takes, from 0 to under 1."""
    odds = EAGERNESS * max(wrong / (right + wrong + CAUTION) - THRESHOLD, 0)
    return odds / (1 + odds)


@dataclass(frozen=True, slots=True, eq=False)
class Lesson:
    """A regression of the marks. It costs `weight` times how far a shape's prediction falls short of 1, or right."""

    axes: Array
    """(k, 4) x and y of the standardised query, then of the regression's coefficients."""
    offset: float
    weight: float

    @classmethod
    def learn(cls, query: Array, right: Array, wrong: Array, weight: float) -> Lesson:
        """Fits the regression to the (k,) complex points of the query's span, and the (m, k) of each kind of mark."""
        points = np.vstack([query, right, wrong])
        points -= points.mean(axis=1, keepdims=True)
        unit, size = standardise(query), np.linalg.norm(points[0]) + TINY
        turned = points * (standardise(points).conj() @ unit)[:, None] / size
        features, labels = np.ascontiguousarray(turned).view(np.float64), np.arange(len(points)) <= len(right)
        mean = features.mean(axis=0)
        features = features - mean
        ridge = RIDGE * ((features**2).sum(axis=1).mean() + LEAST_SPREAD) * np.eye(len(mean))
        slopes = np.linalg.solve(features.T @ features + ridge, features.T @ (labels - labels.mean()))
        # `point_at` doubles the points.
        axes = np.hstack([unit[:, None].view(np.float64), slopes.reshape(-1, 2) / (2 * size)])
        return cls(axes, float(labels.mean() - mean @ slopes), SCALE * weight)

    def costs(self, blocks: Array, pairs: Array) -> Array:
        """Gives the (blocks, LANES) costs. `pairs` say where `blocks` keep the span's stops."""
        costs = np.empty((len(blocks), LANES))
        _shortfalls(blocks, pairs, self.axes, 1 - self.offset, self.weight, costs)
        return costs

    def screen(self, blocks: Array, pairs: Array) -> Array:
        """Bounds `costs` from below, in float32."""
        costs = np.empty((len(blocks), LANES), np.float32)
        margin = SCREEN_MARGIN * (1 + abs(self.offset) + 10 * np.abs(self.axes[:, 2:]).sum())
        _shortfalls(blocks, pairs, self.axes.astype(np.float32), 1 - self.offset - margin, self.weight, costs)
        return costs


@kernel()
def _shortfalls(blocks: Array, pairs: Array, axes: Array, goal: float, weight: float, costs: Array) -> None:
    """Fills `costs`, in the precision of `axes`. Both axes sum to 0, so the points need not be centred."""
    zero = everywhere(axes.dtype.type(0))
    for block in range(len(blocks)):
        first_x, first_y = point_at(blocks, block, pairs, 0)
        origin_x, origin_y = zero + first_x, zero + first_y
        sum_x = sum_y = squares = query_real = query_imaginary = real = imaginary = zero
        for i in range(1, len(pairs)):
            next_x, next_y = point_at(blocks, block, pairs, i)
            x, y = next_x - origin_x, next_y - origin_y
            sum_x, sum_y, squares = sum_x + x, sum_y + y, squares + x * x + y * y
            query_real = query_real + x * axes[i, 0] + y * axes[i, 1]
            query_imaginary = query_imaginary + y * axes[i, 0] - x * axes[i, 1]
            real = real + x * axes[i, 2] + y * axes[i, 3]
            imaginary = imaginary + y * axes[i, 2] - x * axes[i, 3]
        spread = max(squares - (sum_x * sum_x + sum_y * sum_y) / len(pairs), zero)
        predicted = (real * query_real + imaginary * query_imaginary) / math.sqrt(spread + TINY)
        store(costs, (block,), weight * max(goal - predicted, zero))
