from itertools import pairwise

import numpy as np

from spinegui.outlining.chain import best_chain
from spinegui.outlining.finder import Candidate
from spinegui.outlining.layout import KINDS, Box, kind_of
from spinegui.outlining.levels import count_levels
from spinegui.records import LEVELS


def candidate(place, level, x=0, depth=40, score=0.97):
    chances = np.where(np.arange(len(KINDS)) == kind_of(level), 0.94, 0.01)
    return Candidate(Box(complex(x, 41 * place), depth, 0.8 * depth, 0), score, 5, -5, -5, np.log(chances))


def levels(names):
    """Of a column in which `-` is a body that was missed."""
    chain = [candidate(place, name) for place, name in enumerate(names) if name != "-"]
    return [count.level for count in count_levels(chain)]


def test_the_chain_leaves_out_what_lies_beside_it_or_is_of_another_size():
    column = [candidate(place, "L2") for place in (0, 1, 2, 4, 5)]
    strays = [
        candidate(2.2, "L2", x=90),
        candidate(3, "L2", depth=14, score=0.6),
        candidate(1.3, "L2", score=0.4),
    ]
    assert best_chain([*strays, *column[::-1]]) == column


def test_a_faint_body_joins_only_where_it_closes_a_gap():
    column = [candidate(place, "L2", score=0.1 if place in (2, 5) else 0.9) for place in range(6)]
    assert best_chain(column) == column[:5]


def test_levels_are_counted_from_c2_or_the_sacrum_alone():
    assert levels(["T12", "-", "L2", "L3", "L4", "L5", "S1"]) == ["T12", "L2", "L3", "L4", "L5", None]
    assert levels(["C2", "C3", "C4"]) == ["C2", "C3", "C4"]
    assert levels(["T11", "T12", "L1", "L2", "L3"]) == [None] * 5


def test_counts_from_both_ends_that_disagree_hold_only_near_their_anchors():
    whole = list(LEVELS[1:])
    assert levels(whole)[:-1] == whole[:-1]
    counted = levels([level for level in whole if level != "T6"])
    assert counted[:6] == whole[:6] and counted[-6:-1] == whole[-6:-1] and set(counted[9:13]) == {None}


def test_the_sacrum_and_what_lies_below_it_are_no_bodies():
    chain = [candidate(place, name) for place, name in enumerate(["L4", "L5", "S1"])]
    counts = count_levels([*chain, candidate(3, "S1", score=0.6), candidate(4, "T5", score=0.3)])
    assert [count.beyond > 0.9 for count in counts] == [False, False, True, True, True]


def test_bodies_that_share_a_disc_get_consecutive_levels_or_none():
    names = [level for level in LEVELS[1:] if level != "L3"]
    # The gap between L2 and L4 is a little wide, which lets the counts from both ends meet there.
    chain = [candidate(place + 0.4 * (name in ("L4", "L5", "S1")), name) for place, name in enumerate(names)]
    places = [count.level and LEVELS.index(count.level) for count in count_levels(chain)]
    assert all(lower == upper + 1 for upper, lower in pairwise(places) if upper and lower)
    assert places[0] == LEVELS.index("C2") and places[-2] == LEVELS.index("L5")
