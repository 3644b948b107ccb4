"""Figures with their confidence intervals: a mean of shares that come in groups, and kappa."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from spinegui.records import Array


class Estimate(NamedTuple):
    """A figure with the two ends of its 95% interval."""

    value: float
    low: float
    high: float


def estimate(shares: Array, groups: Array, weights: Array, trials: int) -> Estimate:
    """Estimates the weighted mean of (n,) shares, each of about `trials` matches, with its 95% interval.

    The variance is taken between groups. It gives an effective number of trials for Wilson's interval (as
    Korn and Graubard do for surveys), which stays within 0 and 1 and does not shrink to nothing at either.
    """
    from scipy.special import stdtrit

    mean = float(np.average(shares, weights=weights))
    residuals = (
        np.bincount(np.unique(groups, return_inverse=True)[1], weights * (shares - mean)) / weights.sum()
    )
    count = len(residuals)
    if count < 2:
        return Estimate(mean, 0.0, 1.0)
    variance = float(residuals @ residuals) * count / (count - 1)
    effective = min(mean * (1 - mean) / variance, len(shares) * trials) if variance > 1e-18 else count
    low, high = wilson_interval(mean, effective, stdtrit(count - 1, 0.975))
    return Estimate(mean, max(float(low), 0.0), min(float(high), 1.0))


def wilson_interval(share: Array | float, trials: Array | float, quantile: float) -> tuple[Array, Array]:
    """Gives the two ends of Wilson's interval for shares of so many trials."""
    spread = quantile**2 / trials
    centre, half = share + spread / 2, np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    return (centre - half) / (1 + spread), (centre + half) / (1 + spread)


def kappa(counts: Array, places: Array | None = None) -> Estimate | None:
    """Gives Cohen's kappa of a (k, k) table, with the large-sample 95% interval of Fleiss, Cohen and Everitt.

    With the (k,) `places` of ordered categories, a disagreement weighs as far as they lie apart. None if
    both raters gave one and the same category throughout.
    """
    shares = counts / counts.sum()
    apart = 1 - np.eye(len(counts)) if places is None else np.abs(places[:, None] - places)
    down, across = shares.sum(1), shares.sum(0)
    if not (by_chance := float(down @ apart @ across)):
        return None
    ratio = float((apart * shares).sum()) / by_chance
    influence = (ratio * ((apart @ across)[:, None] + down @ apart) - apart) / by_chance
    variance = float((shares * (influence - (shares * influence).sum()) ** 2).sum()) / counts.sum()
    half = NormalDist().inv_cdf(0.975) * math.sqrt(variance)
    return Estimate(1 - ratio, max(1 - ratio - half, -1.0), min(1 - ratio + half, 1.0))
