import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st

from spinegui.geometry.contour import CORNER_ROWS, Contour
from spinegui.geometry.outline_edits import densify
from tests.geometry.bodies import BOX, STEPS, body, cervical_body, column, landmarks_of, moved, rings_of

pytestmark = pytest.mark.filterwarnings("error")

BODIES = {
    "plain": body(),
    "claw": body(spur=14 - 20j),
    "traction spur": body(spur=28 + 3j),
    "cervical": cervical_body(),
    "collapsed": body((-50 - 25j, 50 - 5j, 50 + 6j, -50 + 22j), (5, 1, 2, 0)),
    "dens": body((-25 - 150j, 20 - 150j, 52 + 100j, -48 + 92j), (-6, 6, 8, 3)),
}


@pytest.mark.parametrize("name", BODIES)
def test_corners_and_spur_tips_are_found(name):
    outline = BODIES[name]
    np.testing.assert_allclose(landmarks_of([outline])[0, CORNER_ROWS], outline[::STEPS], atol=1.5)


@pytest.mark.parametrize("box", [BOX, BOX[:, ::-1], BOX * (1, 0.2), BOX * (0.2, 1)])
def test_an_upright_box_is_read_as_upright(box):
    width, height = box.max(0)
    expected = [(0, 0), (0.48, 0), (0.96, 0), (0, 1), (0.48, 1), (0.96, 1), (1, 0.5), (1, 0), (1, 1)]
    np.testing.assert_allclose(landmarks_of([box])[0], np.multiply(expected, (width, height)), atol=0.3)


@pytest.mark.parametrize("name", ["claw", "traction spur"])
def test_the_height_is_measured_behind_a_spur(name):
    plain, spurred = landmarks_of([BODIES["plain"], BODIES[name]], films=[0, 1])
    assert np.linalg.norm(spurred[2] - plain[2]) < 8
    assert np.linalg.norm(spurred[7] - plain[7]) > 20


@pytest.mark.parametrize(("row", "flip"), [(7, 1), (8, -1)])
def test_a_spur_clear_of_the_endplate_is_taken_for_the_corner(row, flip):
    outline = np.insert(BOX, 2, [(112, 14), (98, 22)], axis=0) * (1, flip)
    np.testing.assert_allclose(landmarks_of([outline])[0, row], (112, 14 * flip), atol=0.5)


@given(
    st.sampled_from(list(BODIES)),
    st.floats(-30, 30),
    st.floats(1e-3, 1e3),
    st.complex_numbers(max_magnitude=1e4),
    st.sampled_from([0, 333, 5000]),
)
def test_moving_scaling_turning_and_density_change_nothing(name, degrees, scale, to, count):
    outline = BODIES[name]
    found = landmarks_of([moved(densify(outline, count), degrees, scale, to)[::-1]])
    np.testing.assert_allclose(found, moved(landmarks_of([outline]), degrees, scale, to), atol=0.02 * scale)


@pytest.mark.parametrize("degrees", [-55, 55])
def test_a_lone_steep_body_is_named_by_its_form(degrees):
    found = landmarks_of([moved(body(), degrees)], levels=["L2"])
    np.testing.assert_allclose(found, moved(landmarks_of([body()]), degrees), atol=0.1)


@pytest.mark.parametrize("levels", [None, ["L5", "L2", "L4", "L3"]])
@pytest.mark.parametrize("tilt", [50, 60])
def test_a_steep_square_body_is_named_by_its_neighbours(levels, tilt):
    square = body((-38 - 40j, 38 - 40j, 38 + 40j, -38 + 40j), (0, 0, 0, 0))
    l2, l3, l4, l5 = column([square] * 4, [-5, 8, 27, tilt], pitch=105)
    found = landmarks_of([l5, l2, l4, l3], levels=levels)
    np.testing.assert_allclose(found[0, CORNER_ROWS], l5[::STEPS], atol=0.5)
    assert not np.allclose(landmarks_of([l5])[0], found[0], atol=10)


@pytest.mark.parametrize(
    "places",
    [np.zeros(8), np.arange(8) * 120, np.arange(8) * (9 + 5j), np.arange(60) * (100 + 40j)],
    ids=["on each other", "in a row", "in a heap", "too many"],
)
def test_unrelated_outlines_on_one_film_do_not_mislead(places):
    tilts = np.linspace(-30, 30, len(places))
    outlines = [moved(body(), tilt, to=place) for tilt, place in zip(tilts, places, strict=True)]
    np.testing.assert_array_equal(landmarks_of(outlines), landmarks_of(outlines, np.arange(len(places))))


def test_refused_outlines_and_empty_batches():
    found = landmarks_of([[], BOX])
    assert np.isnan(found[0]).all()
    np.testing.assert_array_equal(found[1], landmarks_of([BOX])[0])
    assert landmarks_of([]).shape == (0, 9, 2)


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), min_size=3, max_size=12))
def test_any_ring_gets_landmarks_on_it_and_in_order(points):
    points = np.array(points, float)
    points = points[np.arctan2(*(points - points.mean(0)).T).argsort()]
    ring = rings_of([points])[0]
    assume(len(ring))
    landmarks = landmarks_of([points])[0]
    assert shapely.distance(shapely.LinearRing(ring), shapely.points(landmarks)).max() < 1e-9
    assert Contour(ring, landmarks).in_order
