from dataclasses import replace

import numpy as np

from spinegui.outlining.tally import Tally, tally
from spinegui.records import DetectedBody, Detection, Film, Shape


def square(top, spur=0):
    return np.array([(0, 0), (90, 0), (100 + spur, 0), (100, 10), (100, 100), (0, 100)], float) + np.array(
        [0, top]
    )


def known(top, level=None, source="drawn"):
    landmarks = np.array(
        [(0, 0), (50, 0), (95, 0), (0, 100), (50, 100), (95, 100), (100, 50), (100, 0), (100, 100)]
    )
    return Shape("", Film("", ""), level, source, square(top), np.add(landmarks, (0, top)))


def scored(shapes, *bodies, facing="right"):
    return tally(shapes, "right", Detection(bodies, facing))


def test_the_tally_ignores_shapes_where_a_film_is_not_outlined():
    shapes = [known(0), known(120)]
    good = scored(shapes, *(DetectedBody(square(top)) for top in (0, 130, 500)))
    poor = scored(shapes, *(DetectedBody(square(top)) for top in (0, 180)))
    assert (good.found, good.strays, poor.found, poor.strays) == (2, 0, 1, 1)
    assert good.beats(poor) and not poor.beats(good) and not good.beats(good)
    assert scored(shapes, facing=None) == Tally(films=1, bodies=2, corners=4)


def test_a_false_spur_or_a_withheld_corner_is_not_right_but_four_corners_allow_a_spur():
    plain, spurred = DetectedBody(square(0)), DetectedBody(square(0, spur=15))
    withheld = replace(plain, unclear=frozenset({"inferior"}))
    assert [scored([known(0)], body).right_corners for body in (plain, spurred, withheld)] == [2, 1, 1]
    assert scored([known(0, source="corners only")], spurred).right_corners == 2


def test_more_bodies_do_not_make_up_for_a_lost_facing_corner_or_level():
    old = Tally(films=4, facings=4, bodies=20, found=12, corners=40, right_corners=20, right_levels=10)
    better = replace(old, found=19)
    assert better.beats(old)
    for loss in ({"facings": 3}, {"right_corners": 18}, {"wrong_levels": 1}):
        assert not replace(better, **loss).beats(old)
    assert scored([known(0, "L3")], DetectedBody(square(0), "L4")).wrong_levels == 1
