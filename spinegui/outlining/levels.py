"""Counting the levels along a chain: a hidden Markov model whose states are the levels.

Each candidate's kind speaks for some levels, and each distance for a step of one level or, across a gap, more.
So a count from C2 and one from the sacrum check each other, and a faint stretch makes those beyond it unsure.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from spinegui.outlining.chain import places_apart
from spinegui.outlining.finder import Candidate
from spinegui.outlining.layout import kind_of
from spinegui.records import LEVELS, Array

# The states are the indices of LEVELS, where C1 stands for all above C2, and one more for all below S1.
_ABOVE, _AXIS, _SACRUM, _BELOW = 0, 1, len(LEVELS) - 1, len(LEVELS)
_KINDS = [kind_of(level) for level in ("C2", *LEVELS[1:], "S1")]
_STEPS = np.arange(_BELOW + 1) - np.arange(_BELOW + 1)[:, None]
_SURE = 0.7
"""The model is too modest: on real films, levels from this chance up were as often right as those from 0.9 up."""
_SHARING_A_DISC = 1.45
"""Bodies that are fewer places apart have no room for another between them."""


@dataclass(frozen=True, slots=True)
class Count:
    """What the count says of one candidate."""

    level: str | None
    """Only if the count is sure of it, and C2 or the sacrum is in view."""
    axis: bool
    beyond: float
    """The chance that it lies above C2, or is part of the sacrum."""


def count_levels(chain: Sequence[Candidate]) -> list[Count]:
    if not chain:
        return []
    chances = _chances(chain)
    clear = np.array([each.score > 0.3 for each in chain])
    anchored = (chances[clear][:, [_AXIS, _SACRUM]] > 0.5).any()
    counts = []
    for each in chances:
        best = _AXIS + int(each[_AXIS:_SACRUM].argmax())
        level = LEVELS[best] if anchored and each[best] > _SURE else None
        counts.append(Count(level, bool(each[_AXIS] > 0.5), float(1 - each[_AXIS:_SACRUM].sum())))
    # Counts from the two ends may meet without fitting, and then neither is believed there.
    for n, (upper, lower) in enumerate(pairwise([*counts])):
        neighbours = places_apart(chain[n].box, chain[n + 1].box) < _SHARING_A_DISC
        if neighbours and upper.level and lower.level and (upper.level, lower.level) not in pairwise(LEVELS):
            counts[n : n + 2] = replace(counts[n], level=None), replace(lower, level=None)
    return counts


def _chances(chain: Sequence[Candidate]) -> Array:
    """(candidates, states), by the forward-backward algorithm."""
    fits = [_fit(each) for each in chain]
    steps = [_step(upper, lower) for upper, lower in pairwise(chain)]
    forward, backward = [fits[0]], [np.ones(_BELOW + 1)]
    for step, fit in zip(steps, fits[1:], strict=True):
        forward.append(forward[-1] @ step * fit / forward[-1].sum())
    for step, fit in zip(steps[::-1], fits[:0:-1], strict=True):
        backward.append(step @ (fit * backward[-1]) / backward[-1].sum())
    chances = np.array(forward) * backward[::-1]
    return chances / chances.sum(axis=1, keepdims=True)


def _fit(candidate: Candidate) -> Array:
    kinds = np.exp(candidate.kinds)[_KINDS]
    fit = candidate.score * (kinds + 0.01)
    # The dens and the second sacral segment are taken, faintly, for the bodies next to them.
    fit[[_ABOVE, _BELOW]] = (1.02 - candidate.score) * np.minimum(
        kinds[[_ABOVE, _BELOW]] + 1.1 - candidate.score, 1
    )
    return fit


def _step(upper: Candidate, lower: Candidate) -> Array:
    """(states, states): how well going from one to the other fits their distance."""
    apart, faintness = places_apart(upper.box, lower.box), 1 - min(upper.score, lower.score)
    misses = _STEPS - max(apart, 1)
    step = np.exp(-0.5 * (misses / (0.17 * max(apart, 1))) ** 2)
    # Where bodies are faint, the finder may fit one too many or too few into a stretch.
    step = (step + (0.002 + 0.5 * faintness**2) * (abs(misses) < 1.5) + 1e-9) * (_STEPS >= 0)
    step[_ABOVE, : _AXIS + 1] = step[_SACRUM:, _BELOW] = 1
    return step
