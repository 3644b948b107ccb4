import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d

from spinegui.geometry.measurements import measure
from spinegui.geometry.outline_edits import densify
from spinegui.geometry.outlines import as_complex, as_points
from tests.geometry.bodies import body, cervical_body, landmarks_of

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
    np.testing.assert_allclose(landmarks[root], (89, 0), atol=4)  # A plain corner behind the claw's foot.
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
    landmarks, measured = found(
        [(0, 0), (93, 0), (95, -10), (100, -10), (100, 0), (97, 15), (100, 45), (0, 45)], flip
    )
    assert measured[f"{corner}_spur_length"] == pytest.approx(np.hypot(7, 10), abs=2)
    assert measured[f"{corner}_spur_angle"] > 30
    assert landmarks[root, 1] == pytest.approx(0), "the height is measured on the claw"


@CORNERS
@pytest.mark.parametrize(
    "outline",
    [
        [(0, 0), (50, 18), (100, 0), (97, 25), (100, 50), (0, 50)],
        [(0, 0), (58, 20), (100, 2), (98, 16), (100, 30), (0, 50)],
        body(hollows=(12, 3, 2, 2)),
        [(0, 0), (30, 24), (48, 30), (80, 19), (100, 1), (99, 30), (108, 72), (50, 70), (6, 84), (9, 42)],
    ],
    ids=["broken in the middle", "broken and wedged", "hollow", "under a standing rim"],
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


@CORNERS
def test_a_spur_of_seven_hundredths_measures_about_that(corner, root, flip):
    spurs = 7 * np.exp(-1j * np.radians([-10, 0, 30, 45, 60]))
    outlines = [body(hollows=(3, hollow, 2, 2), spur=spur) for hollow in (4, 8) for spur in spurs]
    ratios = [found(outline, flip)[1][f"{corner}_spur_ratio"] for outline in outlines]
    assert 0.03 < min(ratios) < max(ratios) < 0.1
    assert np.median(ratios) == pytest.approx(0.07, abs=0.02)


@pytest.mark.parametrize("hollow", [8, 12, 16])
def test_a_hollow_wall_is_not_two_spurs(hollow):
    _, measured = found(body(hollows=(3, hollow, 2, 2)))
    assert max(measured["superior_spur_ratio"], measured["inferior_spur_ratio"]) < 0.03


@CORNERS
def test_a_broad_claw_that_stands_upright_has_its_length(corner, root, flip):
    claw = [
        (0, 0),
        (55, 0),
        (76, -10),
        (82, -34),
        (93, -36),
        (101, -15),
        (98, 25),
        (104, 68),
        (8, 68),
        (12, 35),
    ]
    _, measured = found(claw, flip)
    assert 0.25 < measured[f"{corner}_spur_ratio"] < 0.45
    assert measured[f"{corner}_spur_angle"] > 45


@CORNERS
@pytest.mark.parametrize("place", [16, 24, 35])
def test_a_bump_on_the_wall_is_no_spur(corner, root, flip, place):
    bump = [(97, place - 5), (101, place), (96, place + 5)]
    assert (
        found([(0, 0), (100, 0), *bump, (96, 50), (101, 72), (0, 72)], flip)[1][f"{corner}_spur_ratio"] < 0.04
    )


@pytest.mark.parametrize("level", ["C2", None])
@pytest.mark.parametrize(
    "dens",
    [
        [(0, -140), (18, -165), (45, -160), (58, -125)],
        [(5, -110), (28, -170), (50, -130), (75, -30), (100, -22)],
    ],
    ids=["a peg", "over a shoulder"],
)
def test_c2_has_no_upper_spur_and_the_depth_of_its_base(level, dens):
    landmarks = landmarks_of([[*dens, (92, 10), (100, 80), (50, 62), (0, 70), (8, -20)]], levels=[level])
    measured = measure(landmarks)
    assert measured["superior_spur_ratio"] == 0 and measured["inferior_spur_ratio"] < 0.04
    assert measured["depth"] == pytest.approx(95, abs=4)


@given(
    st.booleans(),
    st.floats(0, 20),
    st.floats(0, 18),
    st.floats(0, 35),
    st.floats(-20, 80),
    st.integers(0, 1000),
)
def test_a_small_change_of_outline_gives_a_small_change_of_spur(
    cervical, sunken, hollow, length, degrees, seed
):
    spur = length * np.exp(-1j * np.radians(degrees))
    outline = cervical_body() if cervical else body(hollows=(sunken, hollow, 2, 2), spur=spur)
    waver = gaussian_filter1d(np.random.default_rng(seed).normal(size=outline.shape), 2, axis=0, mode="wrap")
    wavered = as_complex(outline) + as_complex(waver) / abs(as_complex(waver)).max()  # By 1% of the depth.
    measured = measure(landmarks_of([outline, as_points(wavered)], films=[0, 1]))
    assert np.ptp(measured["superior_spur_ratio"]) < 0.035 and np.ptp(measured["inferior_spur_ratio"]) < 0.035


@CORNERS
@pytest.mark.parametrize("degrees", [-10, 20, 50, 80])
def test_a_growing_spur_measures_more_without_a_jump(corner, root, flip, degrees):
    outlines = [body(spur=length * np.exp(-1j * np.radians(degrees))) * (1, flip) for length in range(36)]
    steps = np.diff(measure(landmarks_of(outlines, films=np.arange(36)))[f"{corner}_spur_length"])
    assert steps.min() > -0.1 and steps.max() < 3.5 and steps.sum() == pytest.approx(35, rel=0.15)
