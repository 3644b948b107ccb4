import numpy as np
import pytest

from spinegui.errors import InputError
from spinegui.geometry.sketches import average_vertebra, bend


def test_a_pulled_corner_takes_its_landmark_along_and_leaves_the_far_side():
    plain = average_vertebra()
    bent = bend(plain, 1, (0.2, -0.05))
    moved = (bent.landmarks - plain.landmarks) / plain.depth
    assert moved[7] == pytest.approx((0.2, -0.05), abs=0.03)
    assert np.abs(moved[[0, 3]]).max() < 0.01


def test_a_pull_through_the_far_wall_is_refused():
    with pytest.raises(InputError):
        bend(average_vertebra(), 1.5, (-1.8, 0))
