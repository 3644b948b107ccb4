import numpy as np
import pytest

from spinegui.geometry.discs import find_discs
from spinegui.geometry.measurements import measure_discs


def box(top, height=70, forward=0.0, degrees=0.0, spur=0.0):
    """The nine landmarks of a body 100 deep, turned about its upper posterior corner."""
    back, front = 1j * np.array([0, height]), 100 + 1j * np.array([0, height])
    z = np.array([back[0], 50, front[0], back[1], 50 + 1j * height, front[1], front.mean(), *(front + spur)])
    z = z * np.exp(1j * np.radians(degrees)) + forward + 1j * top
    return np.stack([z.real, z.imag], axis=1)


def pairs(bodies, levels=None, films=None):
    levels = np.array(levels or [np.nan] * len(bodies), float)
    found = find_discs(np.array(bodies), np.array(films or [0] * len(bodies)), levels)
    return sorted(zip(*(each.tolist() for each in found), strict=True))


def measured(upper, lower):
    return {name: values[0] for name, values in measure_discs(upper[None], lower[None]).items()}


def test_a_slip_is_no_height_and_forward_is_positive():
    found = measured(box(0, forward=25), box(90))
    assert [found[f"disc_{place}_height"] for place in ("posterior", "middle", "anterior")] == [20, 20, 20]
    assert (found["disc_height_ratio"], found["slip_ratio"], found["disc_angle"]) == (0.2, 0.25, 0)


def test_a_disc_that_opens_to_the_front_has_a_positive_angle_however_the_film_is_turned():
    upper, lower = box(0), box(80, degrees=10)
    found = measured(upper, lower)
    assert found["disc_angle"] == pytest.approx(10)
    assert found["disc_anterior_height"] - found["disc_posterior_height"] == pytest.approx(17.4, abs=0.1)
    turn = np.array([[0.8, -0.6], [0.6, 0.8]])
    assert measured(upper @ turn, lower @ turn) == pytest.approx(found)


def test_a_discs_spur_is_the_lesser_of_the_two_that_face_it():
    assert measured(box(0, spur=40), box(90))["disc_spur_ratio"] == 0
    assert 0.1 < measured(box(0, spur=40), box(90, spur=25))["disc_spur_ratio"] <= 0.25


def test_neighbours_go_by_place_and_not_by_order_or_level():
    assert pairs([box(180), box(0), box(90)], levels=[1, 7, 3]) == [(1, 2), (2, 0)]


def test_a_missing_body_makes_no_pair_even_if_it_had_collapsed():
    assert pairs([box(0), box(180)], levels=[1, 2]) == []
    assert pairs([box(0), box(70 + 20 + 25 + 20)]) == []


def test_two_bodies_round_a_flat_one_that_has_no_outline_make_no_disc():
    t6, t7, t9, t10 = box(0), box(85), box(85 + 70 + 15 + 12 + 15), box(282)
    assert pairs([t7, t9], levels=[7, 9]) == []
    assert pairs([t6, t7, t9, t10]) == [(0, 1), (2, 3)]
    assert pairs([t6, t7, t9, t10], levels=[6, 7, 8, 9]) == [(0, 1), (1, 2), (2, 3)]


def test_levels_decide_about_an_unusually_wide_gap():
    assert [pairs([box(0), box(135)], levels) for levels in ([1, 2], [1, 3])] == [[(0, 1)], []]


def test_bodies_side_by_side_or_on_two_films_make_no_pair():
    assert pairs([box(0), box(90, forward=120)]) == pairs([box(0), box(90)], films=[0, 1]) == []


def test_a_body_outlined_twice_makes_one_pair_on_each_side():
    found = pairs([box(0), box(90), box(92, forward=3), box(180), box(270)])
    assert len(found) == len({upper for upper, _ in found}) == len({lower for _, lower in found}) == 3
