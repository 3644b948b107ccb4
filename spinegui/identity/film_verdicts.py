"""Judging whether the outlines of whole films are lateral vertebral bodies, each of them one whole body."""

import math
from collections.abc import Sequence

import numpy as np

from spinegui.formats.levels import split_level
from spinegui.geometry.clean_up import Cleaned
from spinegui.geometry.moments import Moments
from spinegui.geometry.outlines import unit
from spinegui.geometry.stack import film_pairs
from spinegui.geometry.verdicts import Verdicts, judge
from spinegui.records import Array, Doubt, Shape, region_of
from spinegui.store.rows import film_row
from spinegui.store.store import Store
from spinegui.store.upright import upright_rings

_LARGEST, _LARGEST_NAMED = 0.1, 0.4
"""The share of its image that a body may cover. One that has a level may be on a crop of a film."""
_STACKED, _ABREAST, _UNNAMED = 1.45, 1.8, 1.1
"""Two pieces that are together no longer than this, for their breadth, are one body: pieces of one level that lie
one above the other, or side by side, and pieces without a level. Two whole bodies reach about 1.7."""
_HALF, _CRACK = 0.6, 0.08
"""Over their breadth: pieces without a level are each lower than the first, and closer than the second."""


def judge_rings(
    cleaned: Cleaned, numbers: Array, labels: Sequence[str | None], areas: Sequence[float | None] = ()
) -> Verdicts:
    """Judge what `upright_rings` gives. `areas` are those of the films' images, by film number and in the rings' unit.

    A label such as `vertebra_L4` counts as its level.
    """
    levels = [label and (split_level(label)[0] or label) for label in labels]
    verdicts = judge(cleaned.rings, numbers, levels)
    sound = cleaned.rings.counts > 0
    sound[[*verdicts.passed_over, *verdicts.doubtful]] = False
    if not len(kept := np.flatnonzero(sound)):
        return verdicts
    codes = {level: code if region_of(level) else -1 for code, level in enumerate(set(levels))}
    named = np.array([codes[level] for level in levels])[kept]
    with np.errstate(all="ignore"):
        moments = Moments.of(cleaned.rings.take(kept))
        verdicts.doubtful.update(
            dict.fromkeys(kept[_pieces(moments, numbers[kept], named)].tolist(), Doubt.SPLIT)
        )
        if areas:
            shares = moments.length * moments.width / np.array(areas, float)[numbers[kept]]
            oversized = kept[shares > np.where(named < 0, _LARGEST, _LARGEST_NAMED)]
            verdicts.doubtful.update(dict.fromkeys(oversized.tolist(), Doubt.FILLS_THE_FILM))
    return verdicts


def judge_shapes(shapes: Sequence[Shape], areas: Sequence[float | None] = ()) -> dict[int, str]:
    """Say why some of these films' shapes may be no vertebral body, by their index."""
    cleaned, _, numbers = upright_rings([shape.outline for shape in shapes], [shape.film for shape in shapes])
    verdicts = judge_rings(cleaned, numbers, [shape.level for shape in shapes], areas)
    return verdicts.passed_over | verdicts.doubtful


def judge_film(store: Store, shapes: Sequence[Shape]) -> dict[int, str]:
    """Judge the shapes of one stored film, with regard to the size of its image."""
    row = film_row(store, shapes[0].film.id)
    return judge_shapes(
        shapes, [row["width"] and math.prod((row["width"], row["height"], *shapes[0].film.spacing))]
    )


def _pieces(moments: Moments, films: Array, levels: Array) -> Array:
    """Find the outlines that make one body together with another. `levels` are codes, and -1 for none."""
    first, second, apart = film_pairs(moments.centre, moments.size, films)
    alike = levels[first] == levels[second]
    first, second = first[alike & (apart > 0)], second[alike & (apart > 0)]
    step = moments.centre[second] - moments.centre[first]
    along = np.array([moments.extent(rows, unit(step)) for rows in (first, second)])
    breadth = np.maximum(*(moments.extent(rows, 1j * unit(step)) for rows in (first, second)))
    gap, length = (abs(step) - along.mean(0)) / breadth, (abs(step) + along.mean(0)) / breadth
    are_halves = (length < _UNNAMED) & (gap < _CRACK) & (along.max(0) < _HALF * breadth)
    are_one = length < np.where(abs(step.imag) > abs(step.real), _STACKED, _ABREAST)
    # Outlines that lie on each other are one body twice, or have frames of their own.
    lie_apart = gap > -0.15
    return first[lie_apart & np.where(levels[first] < 0, are_halves, are_one)]
