"""The chain of candidates that is the spine."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from spinegui.outlining.finder import Candidate
from spinegui.outlining.layout import Box

_WORTH = 0.15
"""A candidate with a lower score joins the chain only where it closes a gap."""
_GAP_COST = 0.3


def best_chain(candidates: Sequence[Candidate]) -> list[Candidate]:
    """From the top down: the likeliest bodies that stack up, with sizes and tilts that change gradually."""
    ordered = sorted(candidates, key=lambda each: -each.score)[:80]
    ordered.sort(key=lambda each: each.box.centre.imag)
    best: list[tuple[float, list[Candidate]]] = []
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
