"""Finding the spine on a picture, however that was saved: turned, as a negative, or beside another view."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from spinegui.outlining.chain import best_chain
from spinegui.outlining.finder import FINE_SIDE, SURVEY_SIDES, Candidate, Votes, combine, look_closely, survey
from spinegui.outlining.layout import Box
from spinegui.outlining.model import Model
from spinegui.outlining.picture import Picture

LEAST_STRENGTH = 1.3
"""The least sum of squared scores that makes a chain a spine."""

_CONVINCING = 0.96
"""A chain whose three best bodies have this mean score is not the ghost of a spine in its negative."""
_LEANING = 0.6
"""A spine that leans further may be on a film that lies on its side."""
_FLEXED = np.radians(78)
"""The foot of a bowed neck leans forwards by less than this, and that of a neck on its side by more."""


@dataclass(frozen=True, slots=True, eq=False)
class Spine:
    """The chain that the finder sees on a picture."""

    picture: Picture
    """As the finder saw the chain best."""
    chain: list[Candidate]
    negative: bool = False
    """The picture had to be inverted."""
    alone: bool = True
    """No other spine lies beside it."""

    @property
    def strength(self) -> float:
        return sum(each.score**2 for each in self.chain)

    @property
    def lean(self) -> float:
        """The mean tilt of its bodies, either way, in radians."""
        return sum(each.score**2 * abs(each.box.tilt) for each in self.chain) / max(self.strength, 1e-9)

    @property
    def frontal(self) -> bool:
        return self.odds("frontal") > 0

    def odds(self, name: str) -> float:
        """Averages the candidates' log odds `right`, `frontal` or `inverted`."""
        total = sum(each.score**2 * np.clip(getattr(each, name), -6, 6) for each in self.chain)
        return float(total / max(self.strength, 1))

    def upright_turns(self, given: int) -> int:
        """Says by how many quarters to turn a film that came with `given` ones. A bowed neck stays as it came."""
        neck = [each for each in self.chain if each.kind in ("C2", "C3", "cervical") and each.score > 0.3]
        if len(neck) < 2 or self.picture.turns == given:
            return self.picture.turns
        tilt = np.mean([each.box.tilt for each in neck[len(neck) // 2 :]])
        tilt = np.angle(np.exp(1j * (tilt - np.pi / 2 * (self.picture.turns - given))))
        return given if 0 < tilt * np.sign(self.odds("right")) < _FLEXED else self.picture.turns


def find_spine(model: Model, picture: Picture) -> Spine:
    """Tries the picture as it is and, unless that is convincing, turned and inverted."""
    spine = _best_turned(model, picture)
    if sum(sorted(each.score for each in spine.chain)[-3:]) >= 3 * _CONVINCING:
        return spine
    inverted = replace(_best_turned(model, picture.inverted()), negative=True)
    return inverted if inverted.strength > max(1.2 * spine.strength, LEAST_STRENGTH) else spine


def _best_turned(model: Model, picture: Picture) -> Spine:
    def merit(spine: Spine) -> float:
        # Nearly all films are the right way up.
        benefit = 2 if spine is first and spine.lean < _LEANING else 1
        return benefit * spine.strength * (1 - spine.lean / np.pi) / (1 + np.exp(spine.odds("inverted")))

    first = _spine_on(model, picture)
    tried = [first]
    if first.strength < 2 * LEAST_STRENGTH or first.lean > _LEANING:
        tried.append(_spine_on(model, picture.turned(1)))
    tried += [
        _spine_on(model, each.picture.turned(2))
        for each in tried
        if each.chain and each.odds("inverted") > -1
    ]
    return max(tried, key=merit)


def _spine_on(model: Model, picture: Picture) -> Spine:
    """Finds the best chain on the picture as it lies. Of a front view and a lateral one, it takes the lateral."""
    looks = survey(model, picture, SURVEY_SIDES)
    chain = best_chain(combine(looks))
    least = np.sqrt(picture.width * picture.height) / 14
    if Spine(picture, chain).strength < 3 or min(each.box.depth for each in chain) < least:
        looks += survey(model, picture, [FINE_SIDE])
    first = _followed(model, picture, looks, [])
    if Spine(picture, best_chain(_beside(combine(looks), first.chain))).strength < LEAST_STRENGTH / 2:
        return first
    second = _followed(model, picture, looks, first.chain)
    if second.strength < 2 * LEAST_STRENGTH:
        return first
    return replace(second if first.frontal and not second.frontal else first, alone=False)


def _followed(model: Model, picture: Picture, looks: list[Votes], avoided: Sequence[Candidate]) -> Spine:
    """Follows the best chain beside `avoided` with close looks, which may find bodies at its ends or in a gap."""
    chain = best_chain(_beside(combine(looks), avoided))
    seen: list[Box] = []
    for _ in range(3):
        if not (boxes := _not_yet_seen(chain, seen)):
            break
        looks += look_closely(model, picture, boxes)
        seen += boxes
        chain = best_chain(_beside(combine(looks), avoided))
    return Spine(picture, chain)


def _beside(candidates: list[Candidate], chain: Sequence[Candidate]) -> list[Candidate]:
    """Keeps the candidates that lie well to the left or right of a whole chain."""
    return [
        each
        for each in candidates
        if all(abs((each.box.centre - other.box.centre).real) > 1.2 * other.box.depth for other in chain)
    ]


def _not_yet_seen(chain: Sequence[Candidate], seen: list[Box]) -> list[Box]:
    """Chooses places for close looks, so that every body of the chain is near the middle of one."""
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
