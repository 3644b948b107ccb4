"""Means and shares for many cells at once, with 95% intervals that allow for one person's several vertebrae."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from spinegui.records import Array
from spinegui.reports.intervals import wilson_interval


class Means(NamedTuple):
    """The means of some cells. Each field is (cells,), and NaN where there are too few values for it."""

    n: Array
    people: Array
    mean: Array
    variance: Array
    """Of the mean: the sandwich estimate, with people as the clusters."""


@np.errstate(all="ignore")
def cell_means(values: Array, cells: Array, people: Array, count: int) -> Means:
    """Averages (n,) values in `count` cells. `cells` and `people` are (n,) numbers from 0."""
    n = np.bincount(cells, minlength=count)
    mean = np.bincount(cells, values, count) / n
    clusters, cluster = np.unique(people.astype(np.int64) * count + cells, return_inverse=True)
    residuals, owners = np.bincount(cluster, values - mean[cells]), clusters % max(count, 1)
    sizes = np.bincount(owners, minlength=count)
    variance = np.bincount(owners, residuals**2, count) / n**2 * sizes / (sizes - 1)
    return Means(n, sizes, mean, np.where(sizes > 1, variance, np.nan))


def mean_interval(means: Means) -> tuple[Array, Array]:
    """Student's interval, with one degree of freedom fewer than there are people."""
    half = stdtrit(means.people - 1, 0.975) * np.sqrt(means.variance)
    return means.mean - half, means.mean + half


@np.errstate(all="ignore")
def share_interval(means: Means) -> tuple[Array, Array]:
    """Wilson's interval for an effective number of trials.

    That number is n over the design effect, lowered where people are few by the squared ratio of Student's
    quantiles. Where all or none count, the data show no design effect, and each person is one trial.
    """
    n, people, share, variance = means
    design_effect = np.maximum(variance / (share * (1 - share) / (n - 1)), 1)
    trials = n / design_effect * (stdtrit(n - 1, 0.975) / stdtrit(people - 1, 0.975)) ** 2
    trials = np.where((share % 1 == 0) | (people == 1), people, trials)
    low, high = wilson_interval(share, trials, ndtri(0.975))
    return np.clip(low, 0, share), np.clip(high, share, 1)
