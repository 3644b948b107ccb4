import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from spinegui.geometry.contour import CORNER_ROWS, Contour, sample
from spinegui.geometry.outlines import Outlines
from spinegui.geometry.sketches import average_vertebra
from spinegui.records import Span
from tests.geometry.bodies import BOX, body, landmarks_of, rings_of


def box_contour(corners=BOX, start=0):
    landmarks = landmarks_of([BOX])[0]
    landmarks[CORNER_ROWS] = corners
    return Contour(np.roll(BOX, start, axis=0), landmarks)


@pytest.mark.parametrize("start", range(4))
def test_positions_run_by_arc_length_within_each_side(start):
    contour = box_contour(start=start)
    expected = [(0, 0), (25, 0), (100, 35), (100, 70), (0, 7), (0, 0), (50, 0)]
    positions = [0, 0.25, 1.5, 2, 3.9, 4, 4.5]
    np.testing.assert_allclose(contour.points_at(positions), expected, atol=1e-9)
    sampled = sample(Outlines.of([contour.ring]), contour.landmarks[None], positions)
    np.testing.assert_allclose(sampled[0], expected, atol=1e-9)
    assert contour.points_at(1.5).shape == (2,)
    assert contour.nearest((110, 35)) == pytest.approx((1.5, 10))


@pytest.mark.parametrize(
    ("span", "expected"),
    [
        ((0.5, 1.5), [(50, 0), (100, 0), (100, 35)]),
        ((3.5, 0.5), [(0, 35), (0, 0), (50, 0)]),
        ((0.2, 0.6), [(20, 0), (60, 0)]),
        ((0, 4), [*BOX, BOX[0]]),
        ((3, 4), BOX[[3, 0]]),
        ((3, 0), BOX[[3, 0]]),
        ((4, 1), BOX[:2]),
        ((0.6, 0.5), [(60, 0), *BOX[1:], BOX[0], (50, 0)]),
    ],
)
@pytest.mark.parametrize("start", range(4))
def test_a_path_is_the_outline_between_its_ends(span, expected, start):
    np.testing.assert_allclose(box_contour(start=start).path(Span(*span)), expected, atol=1e-9)


@given(st.floats(0, 3.999))
def test_nearest_undoes_points_at(position):
    contour = Contour(rings_of([body(spur=20j)])[0], landmarks_of([body(spur=20j)])[0])
    found, distance = contour.nearest(contour.points_at(position))
    assert (found - position + 2) % 4 == pytest.approx(2)
    assert distance == pytest.approx(0, abs=1e-9)


def test_a_corrected_corner_counts_where_it_is_nearest_to_the_ring():
    contour = box_contour([(0, 0), (80, -9), (100, 70), (0, 70)])
    assert contour.in_order
    np.testing.assert_allclose(contour.points_at([0.5, 1]), [(40, 0), (80, 0)])


@pytest.mark.parametrize("corners", [BOX[[0, 2, 1, 3]], BOX[::-1], BOX[[0, 0, 2, 3]], BOX * 0, BOX * np.nan])
def test_odd_corners_are_flagged_and_still_give_points_on_the_ring(corners):
    contour = box_contour(corners)
    assert not contour.in_order
    points = sample(Outlines.of([BOX]), contour.landmarks[None], np.linspace(0, 4, 17))[0]
    points = np.vstack([points, contour.path(Span(3.5, 1.5))])
    assert shapely.distance(shapely.LinearRing(BOX), shapely.points(points)).max() < 1e-9
    assert 0 <= contour.nearest((30, 80))[0] < 4


def test_the_average_vertebra_is_upright_and_ready_to_use():
    contour = average_vertebra()
    assert contour.in_order
    assert 85 < contour.depth < 100
    np.testing.assert_array_equal(
        np.sign(contour.landmarks[CORNER_ROWS]), [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    )
