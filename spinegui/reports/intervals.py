"""A confidence interval for a mean of shares that come in groups, as the queries of one subject do."""

import math
from typing import NamedTuple

import numpy as np

from spinegui.records import Array


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def estimate(shares: Array, groups: Array, weights: Array, trials: int) -> Estimate:
    """The weighted mean of (n,) shares, each of about `trials` matches, with its 95% interval.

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
    spread = float(stdtrit(count - 1, 0.975)) ** 2 / effective
    centre, half = mean + spread / 2, math.sqrt(spread * mean * (1 - mean) + spread**2 / 4)
    return Estimate(mean, max((centre - half) / (1 + spread), 0.0), min((centre + half) / (1 + spread), 1.0))
