import numpy as np
import pytest

from spinegui.geometry.measurements import MEASUREMENTS, measure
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
    # A claw is measured from its foot, which on these bodies spreads well behind the corner.
    assert abs(spur) - 3 < found[f"{corner}_spur_length"] < abs(spur) + (8 if low > 0 else 4)
    assert low < found[f"{corner}_spur_angle"] < high


def test_only_lengths_scale_and_nothing_depends_on_tilt():
    outline = body(spur=14 - 20j)
    before, after = measured(outline), measured(moved(outline, 20, scale=3))
    expected = {name: before[name] * (3 if kind == "length" else 1) for name, kind in MEASUREMENTS.items()}
    assert after == pytest.approx(expected, nan_ok=True)
