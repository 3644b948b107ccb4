"""Outlining a whole film: its bodies, their levels, its facing, and what there is to doubt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from spinegui.outlining import doubts
from spinegui.outlining.chain import best_chain
from spinegui.outlining.finder import FINE_SIDE, SURVEY_SIDES, Sighting, combine, look_closely, survey
from spinegui.outlining.layout import Box
from spinegui.outlining.levels import count_levels
from spinegui.outlining.model import Model
from spinegui.outlining.outliner import kept_clear, mask_of, ring_of
from spinegui.outlining.picture import Picture
from spinegui.records import Array, DetectedBody, Detection, Doubt, Facing
from spinegui.workers import in_parallel

_A_SPINE = 1.3
"""The least sum of squared scores that makes a chain a spine."""
_LEANING = 0.6
"""A spine that leans further may be on a film that lies on its side."""
_BEYOND = 0.75
"""What is so likely to be sacrum, or to lie above C2, is not outlined."""
_LONGEST_SHAPE = 12
"""A picture that is so many times longer than wide is no film."""


@dataclass(frozen=True, slots=True, eq=False)
class Spine:
    """The chain that the finder sees on a picture."""

    picture: Picture
    chain: list[Sighting]

    @property
    def strength(self) -> float:
        return sum(each.score**2 for each in self.chain)

    @property
    def lean(self) -> float:
        """The mean tilt of its bodies, either way, in radians."""
        return sum(each.score**2 * abs(each.box.tilt) for each in self.chain) / max(self.strength, 1e-9)

    def odds(self, name: str) -> float:
        """The mean of the sightings' log odds `right`, `frontal` or `inverted`."""
        total = sum(each.score**2 * np.clip(getattr(each, name), -6, 6) for each in self.chain)
        return float(total / max(self.strength, 1))


def detect(
    model: Model, picture: Picture, facing: Facing | None = None, others: Sequence[Array] = ()
) -> Detection:
    """A film whose `facing` is not known may also turn out to be upside down or on its side.

    `others` are outlines, in image pixels, that the new ones keep clear of.
    """
    sides = sorted((picture.width, picture.height))
    if sides[0] < 32 or sides[1] > _LONGEST_SHAPE * sides[0]:
        return Detection(turns=picture.turns, reason=Doubt.NO_SPINE)
    spine = _upright_spine(model, picture)
    if spine.strength < _A_SPINE:
        return Detection(turns=picture.turns, reason=Doubt.NO_SPINE)
    if spine.odds("frontal") > doubts.FRONT_VIEW_ODDS:
        return Detection(turns=picture.turns, reason=Doubt.FRONT_VIEW)
    odds = spine.odds("right")
    seen: Facing = "right" if odds > 0 else "left"
    sure = abs(odds) > doubts.FACING_ODDS
    reason = None
    if facing is None:
        reason = None if sure else Doubt.FACING_UNSURE
    elif spine.picture.turns != picture.turns:
        reason = Doubt.NOT_UPRIGHT
    elif sure and seen != facing:
        reason = doubts.other_facing(facing)
    else:
        seen = facing
    bodies = _outlined(model, spine, seen == "right", [spine.picture.from_image(each) for each in others])
    if reason:
        bodies = [replace(body, level=None, doubt=1.0, reason=reason) for body in bodies]
    elif all(body.reason for body in bodies):
        reason = Doubt.ALL_DOUBTFUL
    if facing is None and sure:
        return Detection(tuple(bodies), seen, spine.picture.turns, reason)
    return Detection(tuple(bodies), facing, picture.turns, reason)


def find_spine(model: Model, picture: Picture) -> Spine:
    glances = survey(model, picture, SURVEY_SIDES)
    chain = best_chain(combine(glances))
    least = np.sqrt(picture.width * picture.height) / 14
    if Spine(picture, chain).strength < 3 or min(each.box.depth for each in chain) < least:
        glances += survey(model, picture, [FINE_SIDE])
        chain = best_chain(combine(glances))
    seen: list[Box] = []
    for _ in range(3):  # Each close look may find further bodies at the ends, or in a gap.
        if not (boxes := _not_yet_seen(chain, seen)):
            break
        glances += look_closely(model, picture, boxes)
        seen += boxes
        chain = best_chain(combine(glances))
    return Spine(picture, chain)


def _not_yet_seen(chain: Sequence[Sighting], seen: list[Box]) -> list[Box]:
    """Places for close looks, so that every body of the chain is near the middle of one."""
    boxes: list[Box] = []
    for n, each in enumerate(chain):
        if all(abs(each.box.centre - box.centre) > 2.3 * box.depth for box in seen + boxes):
            near = [
                other.box
                for other in chain[n : n + 3]
                if abs(other.box.centre - each.box.centre) < 3 * each.box.depth
            ]
            middle = near[len(near) // 2]
            boxes.append(
                replace(
                    middle,
                    depth=float(np.median([box.depth for box in near])),
                    tilt=0.7 * float(np.mean([box.tilt for box in near])),
                )
            )
    return boxes


def _upright_spine(model: Model, picture: Picture) -> Spine:
    def merit(spine: Spine) -> float:
        # Nearly all films are the right way up.
        benefit = 2 if spine is first and spine.lean < _LEANING else 1
        return benefit * spine.strength * (1 - spine.lean / np.pi) / (1 + np.exp(spine.odds("inverted")))

    first = find_spine(model, picture)
    tried = [first]
    if first.strength < 2 * _A_SPINE or first.lean > _LEANING:
        tried.append(find_spine(model, picture.turned(1)))
    tried += [
        find_spine(model, each.picture.turned(2))
        for each in tried
        if each.chain and each.odds("inverted") > -1
    ]
    return max(tried, key=merit)


def _outlined(model: Model, spine: Spine, right: bool, others: list[Array]) -> list[DetectedBody]:
    picture = spine.picture
    kept = [
        pair for pair in zip(spine.chain, count_levels(spine.chain), strict=True) if pair[1].beyond < _BEYOND
    ]
    masks = list(in_parallel(lambda pair: mask_of(model, picture, pair[0].box, right, pair[1].axis), kept))
    bodies = []
    for n, ((sighting, count), mask) in enumerate(zip(kept, masks, strict=True)):
        ring = ring_of(mask, [masks[near] for near in (n - 1, n + 1) if 0 <= near < len(masks)])
        if ring is not None and (ring := kept_clear(ring, others, picture)) is not None:
            doubt, reason = doubts.weigh(model, picture, mask, ring, sighting.score, count.beyond)
            if doubt < doubts.HOPELESS:
                others = [*others, ring]
                bodies.append(DetectedBody(picture.to_image(ring), count.level, doubt, reason))
    return bodies
