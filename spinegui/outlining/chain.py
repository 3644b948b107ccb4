"""The chain of sightings that is the spine, and the levels that can be counted along it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from spinegui.outlining.finder import Sighting
from spinegui.outlining.layout import Box, kind_of
from spinegui.records import LEVELS

_WORTH = 0.15
"""A sighting with a lower score joins the chain only where it closes a gap."""
_GAP_COST = 0.3
_AXIS, _SACRUM = LEVELS.index("C2"), LEVELS.index("S1")
_NEAR_ANCHOR = 5
_SURE = 0.9


def best_chain(sightings: Sequence[Sighting]) -> list[Sighting]:
    """From the top down: the likeliest bodies that stack up, with sizes and tilts that change gradually."""
    ordered = sorted(sightings, key=lambda each: -each.score)[:80]
    ordered.sort(key=lambda each: each.box.centre.imag)
    best: list[tuple[float, list[Sighting]]] = []
    for lower in ordered:
        joined = ((total - _link_cost(chain[-1].box, lower.box), chain) for total, chain in best)
        total, chain = max([(0.0, []), *joined], key=lambda each: each[0])
        best.append((total + lower.score - _WORTH, [*chain, lower]))
    return max([(0.0, []), *best], key=lambda each: each[0])[1]


def places_apart(upper: Box, lower: Box) -> float:
    """1 for neighbours, 2 with one body between them, and so on."""
    depth = (upper.depth + lower.depth) / 2
    height = (upper.height + lower.height) / 2
    missing = abs(lower.centre - upper.centre) - height - 0.22 * depth
    return 1 + missing / (max(height, 0.7 * depth) + 0.22 * depth)


def _link_cost(upper: Box, lower: Box) -> float:
    apart = places_apart(upper, lower)
    heading = (lower.centre - upper.centre) / (1j * np.exp(0.5j * (upper.tilt + lower.tilt)))
    reach = max(apart, 1)
    if apart < 0.62 or abs(np.angle(heading)) > 0.75:
        return np.inf
    faults = (
        abs(np.angle(heading)) / 0.3,
        abs(np.log(lower.depth / upper.depth) - 0.035 * reach) / (0.13 + 0.04 * reach),
        abs(lower.tilt - upper.tilt) / (0.3 + 0.12 * reach),
    )
    return _GAP_COST * (
        np.clip((apart - 1.35) / 0.3, 0, 1)
        + 0.1 * (reach - 1)
        + sum(max(fault - 1, 0) ** 2 for fault in faults)
    )


def runs_of(chain: Sequence[Sighting]) -> list[range]:
    """The stretches of the chain in which no body is missing."""
    breaks = [
        n for n, (upper, lower) in enumerate(pairwise(chain), 1) if places_apart(upper.box, lower.box) > 1.5
    ]
    return [range(*ends) for ends in pairwise([0, *breaks, len(chain)]) if chain]


def count_levels(chain: Sequence[Sighting]) -> list[int | None]:
    """Each one's index into `LEVELS`, where it can be counted from C2 or the sacrum without a gap.

    What lies above C2 or below S1 gets an index outside those two.
    """
    numbers: list[int | None] = [None] * len(chain)
    runs = runs_of(chain)
    counts = [count for anchor in (_AXIS, _SACRUM) if (count := _count_from(anchor, chain, runs))]
    for anchor, place, run in counts:
        clash = (
            len(counts) == 2
            and counts[0][2] == counts[1][2]
            and counts[1][1] - counts[0][1] != _SACRUM - _AXIS
        )
        for n in range(len(chain)):
            number = anchor + n - place
            beyond = number < anchor if anchor == _AXIS else number > anchor
            # If the two counts disagree, each is trusted only in its own region.
            if beyond or (
                n in run and _AXIS <= number <= _SACRUM and not (clash and abs(n - place) > _NEAR_ANCHOR)
            ):
                numbers[n] = number
    return numbers


def _count_from(anchor: int, chain: Sequence[Sighting], runs: list[range]) -> tuple[int, int, range] | None:
    """The anchor, its place in the chain and its run, if the kinds of the bodies beside it leave no doubt."""
    kind = kind_of(LEVELS[anchor])
    if not chain:
        return None
    place = max(range(len(chain)), key=lambda n: chain[n].score * np.exp(chain[n].kinds[kind]))
    run = next(run for run in runs if place in run)
    near = [n for n in run if abs(n - place) <= 3]

    def support(first: int) -> float:
        """That the body at `place` has the level with this index."""
        numbers = np.clip([first + n - place for n in near], _AXIS, _SACRUM)
        outside = sum(not _AXIS <= first + n - place <= _SACRUM and chain[n].score for n in near)
        return (
            sum(
                chain[n].score * chain[n].kinds[kind_of(LEVELS[number])]
                for n, number in zip(near, numbers, strict=True)
            )
            - 1.5 * outside
        )

    rivals = range(_AXIS - 1, _SACRUM + 2)
    sure = softmax([support(first) for first in rivals])[rivals.index(anchor)] > _SURE
    return (anchor, place, run) if sure and chain[place].score > 0.3 and len(run) > 2 else None
