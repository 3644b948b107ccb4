from itertools import pairwise

import numpy as np
import shapely

from spinegui.records import LEVELS
from spinegui.simulation.column import BUILDS, stack_column
from spinegui.simulation.scenes import simulate_scene


def test_a_seed_gives_one_scene():
    first, again, other = (simulate_scene(seed, (96, 160), 30) for seed in (1, 1, 2))
    assert (first.spine == again.spine).all() and (first.around == again.around).all()
    assert (first.spine != other.spine).any()


def test_whole_columns_have_sound_outlines_that_do_not_overlap_and_some_large_claws():
    reaches = []
    for seed in range(10):
        _, vertebrae = stack_column(12, len(BUILDS), np.zeros(2), np.random.default_rng(seed))
        assert tuple(each.body.level for each in vertebrae) == LEVELS[1:]
        shapes = [shapely.Polygon(each.outline).buffer(0) for each in vertebrae]
        assert all(upper.intersection(lower).area < 0.005 * lower.area for upper, lower in pairwise(shapes))
        reaches += [
            ((v.outline - v.body.centre) @ v.body.axes[0]).max() / v.body.depth - 0.5 for v in vertebrae
        ]
    assert np.median(reaches) < 0.1 and max(reaches) > 0.33
