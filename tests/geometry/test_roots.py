import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from spinegui.geometry.measurements import measure
from spinegui.geometry.outline_edits import densify
from tests.geometry.bodies import body, landmarks_of

pytestmark = pytest.mark.filterwarnings("error")

CORNERS = pytest.mark.parametrize(("corner", "root", "flip"), [("superior", 2, 1), ("inferior", 5, -1)])


def found(outline, flip=1):
    landmarks = landmarks_of([np.array(outline, float) * (1, flip)])
    return landmarks[0] * (1, flip), {name: values[0] for name, values in measure(landmarks).items()}


@CORNERS
@pytest.mark.parametrize("rounding", [0.1, 4])
def test_a_large_claw_is_measured_from_its_root_and_is_no_part_of_the_height(corner, root, flip, rounding):
    """Its base fills the wall's upper half, so that only the bend in the endplate shows where it begins."""
    claw = [(0, 0), (96, 0), (122, -26), (124, -10), (112, 22), (100, 42), (100, 70), (0, 70)]
    landmarks, measured = found(gaussian_filter1d(densify(claw, 800), rounding, axis=0, mode="wrap"), flip)
    np.testing.assert_allclose(landmarks[root], (96, 0), atol=4)
    assert measured[f"{corner}_spur_length"] == pytest.approx(np.hypot(26, 26), rel=0.12)
    assert measured[f"{corner}_spur_ratio"] == pytest.approx(
        measured[f"{corner}_spur_length"] / measured["depth"]
    )
    assert measured["anterior_height"] == pytest.approx(70, rel=0.01)


@CORNERS
@pytest.mark.parametrize("slant", [0, 20])
def test_a_blunt_shelf_is_measured_from_the_wall(corner, root, flip, slant):
    shelf = [(slant, 0), (125, 0), (125, 7), (108, 9), (102, 15), (100, 25), (100, 50), (0, 50)]
    landmarks, measured = found(shelf, flip)
    assert 95 < landmarks[root, 0] < 102
    assert 18 < measured[f"{corner}_spur_length"] < 26
    assert measured[f"{corner}_spur_angle"] < 5


@CORNERS
def test_a_claw_that_only_points_at_the_disc_has_its_length_and_angle(corner, root, flip):
    _, measured = found(
        [(0, 0), (93, 0), (95, -10), (100, -10), (100, 0), (97, 15), (100, 45), (0, 45)], flip
    )
    assert 7 < measured[f"{corner}_spur_length"] < 11
    assert measured[f"{corner}_spur_angle"] > 30
    assert measured["wedge_ratio"] == pytest.approx(1, abs=0.02)


@CORNERS
@pytest.mark.parametrize(
    "outline",
    [
        [(0, 0), (50, 18), (100, 0), (97, 25), (100, 50), (0, 50)],
        [(0, 0), (58, 20), (100, 2), (98, 16), (100, 30), (0, 50)],
        body(hollows=(12, 3, 2, 2)),
    ],
    ids=["broken in the middle", "broken and wedged", "hollow"],
)
def test_a_sunken_endplate_is_no_claw(corner, root, flip, outline):
    assert found(outline, flip)[1][f"{corner}_spur_ratio"] < 0.025


@CORNERS
def test_a_short_spur_over_a_notched_wall_counts_and_a_lip_of_its_size_does_not(corner, root, flip):
    depths = np.linspace(0, 70, 30)
    lip = [(0, 0), *zip(110 - 10 * np.sin(np.pi * depths / 70), depths, strict=True), (0, 70)]
    spur = [(0, 0), (110, 0), (110, 3), (100, 12), (100, 40), (107, 70), (0, 70)]
    assert found(lip, flip)[1][f"{corner}_spur_ratio"] < 0.025
    assert 0.04 < found(spur, flip)[1][f"{corner}_spur_ratio"] < 0.11


@CORNERS
def test_a_blunt_spur_clear_of_the_endplate_has_its_length(corner, root, flip):
    outline = [(0, 0), (98, 0), (112, 13), (101, 24), (100, 45), (104, 70), (0, 70)]
    _, measured = found(outline, flip)
    assert measured[f"{corner}_spur_length"] == pytest.approx(13, abs=3)
    assert measured[f"{corner}_spur_angle"] < -20


def test_the_lip_that_hangs_flush_under_a_cervical_body_is_no_claw():
    outline = [(0, 0), (50, 2), (98, 10), (101, 50), (100, 92), (78, 81), (45, 76), (0, 80)]
    assert found(outline)[1]["inferior_spur_ratio"] < 0.025
