"""Films whose outlines show that superior is not up."""

from collections.abc import Sequence

import numpy as np

from spinegui.geometry.moments import Moments
from spinegui.geometry.outlines import unit
from spinegui.geometry.stack import ADJACENT, OVERLAPPING, UNRELATED, film_pairs
from spinegui.records import LEVELS, Array, Doubt

_STEEPEST, _STEEPEST_BOWED = np.radians(58), np.radians(75)
"""How far a spine may lean; and how far forwards a bent neck may, or the line from L5 to the sacrum."""
_BOWING = [number for number, level in enumerate(LEVELS) if level[0] == "C" or level in ("L5", "S1")]
_ROW, _DENS = 1.3, 1.4
"""Bodies that are on average longer than the first along their line, for their breadth, lie in a row and are
no spine. None counts for more than the second, because of the dens."""
_UPENDED = (1.3, 3.0)
"""A lone thoracic or lumbar body that is so much taller than deep is lying on its wall."""
_FEWEST, _SHRINKING = 6, 0.87
"""It takes so many bodies without levels, whose lower half is so much smaller, to tell up from down."""


def wrong_poses(moments: Moments, films: Array, levels: Sequence[str | None]) -> dict[int, str]:
    """Finds the films that seem to be turned, each with the cause. `films` are numbered from 0."""
    count = int(films.max()) + 1
    ranks = {level: number for number, level in enumerate(LEVELS)}
    rank = np.array([ranks.get(level or "", -1) for level in levels])
    first, second, apart = film_pairs(moments.centre, moments.size, films)
    film, steps = films[first], moments.centre[second] - moments.centre[first]

    def total(chosen: Array, values: Array) -> Array:
        sums = np.zeros(count, values.dtype)
        np.add.at(sums, film[chosen], values)
        return sums

    between = rank[second] - rank[first]
    by_level = (rank[first] >= 0) & (between > 0) & (apart > OVERLAPPING) & (apart < UNRELATED * between)
    down = total(by_level, steps[by_level])
    near = (apart > OVERLAPPING) & (apart < ADJACENT)
    heading = unit(steps[near])
    # Without levels a line has no direction, so its doubled angle is summed.
    line = total(near, heading**2)
    links = np.bincount(film[near], minlength=count)
    lengthwise = moments.extent(first[near], heading) / moments.extent(first[near], 1j * heading)
    stacked = total(near, np.minimum(lengthwise, _DENS)) < _ROW * links

    labelled = down != 0
    lean = np.where(labelled, np.angle(down / 1j), np.angle(-line) / 2)
    bodies = np.bincount(films)
    bowing = np.bincount(films, np.isin(rank, _BOWING)) > 0.6 * bodies
    leaning = (lean < -_STEEPEST) | (lean > np.where(bowing, _STEEPEST_BOWED, _STEEPEST))
    rising = abs(lean) > np.pi - _STEEPEST
    sideways = leaning & stacked & (labelled | (abs(line) > 0.5 * links))
    shrinking = ~labelled & (bodies >= _FEWEST) & (links >= bodies) & (_growth(moments, films) < _SHRINKING)
    lone = np.flatnonzero((bodies[films] == 1) & (rank >= ranks["T1"]) & (rank <= ranks["L5"]))
    upended = np.zeros(count, bool)
    tall = moments.extent(lone, np.array(1j)) / moments.extent(lone, np.array(1))
    upended[films[lone]] = (tall > _UPENDED[0]) & (tall < _UPENDED[1])
    causes = (
        (shrinking, Doubt.BODIES_SHRINK),
        (upended, Doubt.UPENDED),
        (sideways, Doubt.SIDEWAYS),
        (rising, Doubt.LEVELS_RISE),
    )
    return {number: cause for chosen, cause in causes for number in np.flatnonzero(chosen).tolist()}


def _growth(moments: Moments, films: Array) -> Array:
    """Gives each film's median depth in the lower half of its bodies over that in the upper half."""
    bodies = np.bincount(films)
    starts = bodies.cumsum() - bodies
    downwards = np.lexsort((moments.centre.imag, films))
    film = films[downwards]
    lower = np.arange(len(films)) - starts[film] >= bodies[film] // 2
    sizes = moments.depth[downwards]
    sizes = sizes[np.lexsort((sizes, lower, film))]
    upper = bodies // 2
    return sizes[starts + upper + (bodies - upper) // 2] / sizes[starts + np.maximum(upper - 1, 0) // 2]
