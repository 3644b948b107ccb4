import numpy as np
import pytest

from spinegui.geometry.measurements import MEASUREMENTS, measure, measure_discs
from tests.geometry.bodies import body, landmarks_of, moved


def measured(outline):
    return {name: values[0] for name, values in measure(landmarks_of([outline])).items()}


def test_heights_and_ratios_of_a_wedge():
    found = measured(body((-50 - 40j, 50 - 20j, 50 + 20j, -50 + 40j), (5, 0, 5, 0)))
    expected = {"posterior_height": 80, "middle_height": 51, "anterior_height": 41, "depth": 98}
    expected |= {"wedge_ratio": 41 / 80, "biconcavity_ratio": 51 / 80}
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.03)


def test_a_plain_corner_has_no_spur_and_so_no_angle():
    found = measured(body(hollows=(3, 3, 2, 2)))
    assert found["superior_spur_length"] == found["inferior_spur_length"] == 0
    assert np.isnan([found["superior_spur_angle"], found["inferior_spur_angle"]]).all()


@pytest.mark.parametrize(("spur", "low", "high"), [(14 - 20j, 30, 60), (25 + 2j, -15, 10)])
@pytest.mark.parametrize(("corner", "flip"), [("superior", 1), ("inferior", -1)])
def test_a_spur_angle_is_positive_towards_the_disc(spur, low, high, corner, flip):
    found = measured(body(spur=spur) * (1, flip))
    assert abs(spur) - 3 < found[f"{corner}_spur_length"] < abs(spur) + 2
    assert low < found[f"{corner}_spur_angle"] < high


def test_only_lengths_scale_and_nothing_depends_on_tilt():
    outline = body(spur=14 - 20j)
    before, after = measured(outline), measured(moved(outline, 20, scale=3))
    expected = {
        name: value * (3 if MEASUREMENTS[name].unit == "length" else 1) for name, value in before.items()
    }
    assert after == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(("corner", "row"), [("superior", 7), ("inferior", 8)])
def test_a_measurement_names_the_corner_whose_tip_it_depends_on(corner, row):
    upper, lower = landmarks_of([body(), moved(body(spur=40), to=100j)])[:, None]
    drawn_out = upper.copy()
    drawn_out[:, row] += (20, 3)
    before, after = (measure(each) | measure_discs(each, lower) for each in (upper, drawn_out))
    changed = {name for name in before if not np.array_equal(before[name], after[name], equal_nan=True)}
    assert changed == {name for name, each in MEASUREMENTS.items() if each.corner == corner}
