"""Whether outlines are lateral vertebral bodies, by their own form and by their neighbours'.

A fracture, a dens or a large spur is what a researcher looks for, so every limit leaves room for them.
docs/accuracy.md has the share of real bodies that they catch.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from spinegui.geometry.moments import Moments
from spinegui.geometry.outlines import Outlines, unit
from spinegui.geometry.poses import wrong_poses
from spinegui.geometry.stack import ADJACENT, OVERLAPPING, film_pairs
from spinegui.records import Array, Doubt, region_of

Finding = tuple[Array, str]
"""A mask over the outlines, and what is the matter with those."""


_TALLEST_DENS, _TALLEST_BODY, _FLATTEST = 4.6, 2.1, 10.0
"""Length over width."""
_FLAT = 2.3
_DISC_GAP = 0.1
"""In lengths of the flat shape. A collapsed body has a disc on each side, which takes more room than this."""


@dataclass(frozen=True, slots=True)
class Verdicts:
    """The outlines that are no bodies, or may not be: the cause, by the index of the outline."""

    passed_over: dict[int, str] = field(default_factory=dict)
    """Surely something else."""
    doubtful: dict[int, str] = field(default_factory=dict)
    """Unlikely to be a lateral body, or on a film that seems to be turned."""


def judge(rings: Outlines, films: Array, levels: Sequence[str | None]) -> Verdicts:
    """Finds the rings of whole films that are no vertebral bodies. It takes what `find_landmarks` takes."""
    kept = np.flatnonzero(rings.counts)
    if not len(kept):
        return Verdicts()
    films = np.unique(np.asarray(films)[kept], return_inverse=True)[1]
    levels = [levels[index] for index in kept.tolist()]
    causes: dict[int, str] = {}
    with np.errstate(all="ignore"):
        checks = _Checks(Moments.of(rings if len(kept) == len(rings) else rings.take(kept)), films, levels)
        for caught, cause in checks.findings():
            for index in np.flatnonzero(caught).tolist():
                causes.setdefault(index, cause)
    # A level is a person's word that this is a body, so form alone does not overrule it.
    sure = {
        index
        for index, cause in causes.items()
        if cause in (Doubt.DISC, Doubt.COLUMN) and not checks.has_level[index]
    }
    return Verdicts(
        {int(kept[index]): causes[index] for index in sorted(sure)},
        {int(kept[index]): cause for index, cause in sorted(causes.items()) if index not in sure},
    )


class _Checks:
    """The checks of some whole films' outlines, with what they share."""

    def __init__(self, moments: Moments, films: Array, levels: Sequence[str | None]) -> None:
        self.moments, self.films, self.levels = moments, films, levels
        named = {level: region_of(level) is not None for level in set(levels)}
        self.has_level = np.array([named[level] for level in levels])
        self.elongation = moments.length / moments.width
        self.standing = moments.standing
        self.flat = ~self.has_level & ~self.standing & (self.elongation > _FLAT)
        self.first, self.second, self.apart = film_pairs(moments.centre, moments.size, films)

    def findings(self) -> Iterator[Finding]:
        """Runs every check. The first that catches an outline is its cause."""
        turned = wrong_poses(self.moments, self.films, self.levels)
        for cause in set(turned.values()):
            yield np.isin(self.films, [film for film in turned if turned[film] == cause]), cause
        fitted = self._fills_a_disc_space()
        yield fitted & (self.moments.fill > 0.99), Doubt.DISC
        yield fitted, Doubt.LIKE_A_DISC
        odd = np.zeros(len(self.films), bool)
        for caught, cause in self._by_form():
            odd |= caught
            yield caught, cause
        yield from self._by_neighbours(~odd)

    def _by_form(self) -> Iterator[Finding]:
        moments, elongation = self.moments, self.elongation
        yield self.standing & (elongation > 1.4 * _TALLEST_DENS), Doubt.COLUMN
        may_be_dens = ~self.has_level | np.array([level in ("C2", "S1") for level in self.levels])
        steps = moments.centre[self.second] - moments.centre[self.first]
        above = (self.apart < ADJACENT) & (steps.imag < -abs(steps.real)) & (elongation[self.second] < _FLAT)
        may_be_dens &= self.has_level | ~self._any(above)
        tallest = np.where(may_be_dens, _TALLEST_DENS, _TALLEST_BODY)
        yield self.standing & (elongation > tallest), Doubt.TOO_TALL
        yield elongation > _FLATTEST, Doubt.TOO_THIN
        yield moments.cornered < 0.03, Doubt.ROUND
        trailing = ~self.standing & (elongation > 1.6) & (moments.fill < 0.92) & (moments.tail > 0.08)
        yield trailing, Doubt.TRAILING
        # A body whose endplates have both given way has a neck too, but it is flat.
        irregular = moments.fill < np.where(elongation > 1.9, 0.4, 0.75)
        yield irregular, Doubt.IRREGULAR

    def _fills_a_disc_space(self) -> Array:
        moments, first, second = self.moments, self.first, self.second
        chosen = self.flat[first] & (moments.width[second] > 1.6 * moments.width[first])
        first, second = first[chosen], second[chosen]
        across = 1j * moments.axis[first]
        step = (moments.centre[second] - moments.centre[first]) * across.conj()
        gap = abs(step.real) - (moments.width[first] + moments.extent(second, across)) / 2
        length = moments.length[first]
        facing = (abs(step.imag) < 0.4 * length) & (abs(gap) < 0.6 * length)
        touching = np.bincount(first[facing & (abs(gap) < _DISC_GAP * length)], minlength=len(self.films))
        return (touching > 0) & (touching == np.bincount(first[facing], minlength=len(self.films)))

    def _by_neighbours(self, sound: Array) -> Iterator[Finding]:
        moments, first, second = self.moments, self.first, self.second
        depth = moments.depth
        larger = depth[second] / depth[first]
        step = moments.centre[second] - moments.centre[first]
        near = sound[second] & (abs(step) < ADJACENT * np.maximum(depth[first], depth[second]))
        yield self._all(near, larger > 2.2), Doubt.TOO_SMALL
        several = np.bincount(first[near], minlength=len(sound)) > 1
        yield several & self._all(near, larger < 1 / 1.8), Doubt.TOO_LARGE
        within = (self.apart < OVERLAPPING) & (moments.size[second] > 1.6 * moments.size[first])
        yield self._any(near & within), Doubt.ON_A_BODY
        long = self.elongation > 1.8
        behind = near & (unit(step).real > np.cos(np.radians(50))) & long[first] & ~long[second]
        yield ~self.has_level & self._any(behind), Doubt.BEHIND_A_BODY
        bodies = np.bincount(self.films)
        all_flat = (bodies > 2) & (np.bincount(self.films, self.flat & (moments.fill > 1.005)) == bodies)
        yield all_flat[self.films], Doubt.ALL_LIKE_DISCS

    def _any(self, pairs: Array) -> Array:
        return np.bincount(self.first[pairs], minlength=len(self.films)) > 0

    def _all(self, pairs: Array, holds: Array) -> Array:
        """Which shapes come first in some of `pairs`, with `holds` true of them all."""
        return self._any(pairs) & ~self._any(pairs & ~holds)
