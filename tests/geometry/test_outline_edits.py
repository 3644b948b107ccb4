from itertools import permutations

import numpy as np
import pytest
import shapely

from spinegui.geometry.outline_edits import densify, order_corners, propose_level, soft_drag
from tests.geometry.bodies import BOX, body, column, moved

LUMBAR = dict(zip(["L1", "L2", "L3", "L4", "L5"], column([body()] * 5, [-10, -3, 6, 20, 42]), strict=True))


def test_a_soft_drag_fades_along_the_outline_past_its_first_vertex():
    points = densify(BOX, 340)
    moves = (soft_drag(points, (-1, -1), (0, -10), 20) - points)[:, 1]
    assert moves[[0, 10, -10, 20, -20]] == pytest.approx([-10, -5, -5, 0, 0], abs=1e-9)
    assert (np.diff(moves[:20]) > 0).all()


def test_a_soft_drag_does_not_reach_across_the_body():
    points = densify(BOX * (1, 0.1), 214)
    moves = soft_drag(points, (50, 0), (0, -3), 30) - points
    assert moves.any()
    assert not moves[points[:, 1] == 7].any()


def test_densify_keeps_the_polygon_and_its_vertices():
    dense = densify(BOX, 50)
    assert 50 <= len(dense) <= 54
    assert shapely.Polygon(dense).equals(shapely.Polygon(BOX))
    assert set(map(tuple, BOX)) <= set(map(tuple, dense))


@pytest.mark.parametrize(("degrees", "up"), [(0, (0, -1)), (-40, (0, -1)), (40, (0, -1)), (60, (1, -1))])
def test_corners_are_ordered_from_any_order(degrees, up):
    corners = moved(BOX, degrees)
    for order in permutations(range(4)):
        np.testing.assert_array_equal(order_corners(corners[list(order)], up), corners)


@pytest.mark.parametrize(("new", "known"), list(permutations(LUMBAR, 2)))
def test_a_level_is_counted_across_gaps(new, known):
    assert propose_level(LUMBAR[new][::-1], [(LUMBAR[known], known)]) == new


def test_a_collapsed_body_without_a_level_counts_as_one():
    flat = body() * (1, 0.25)
    neighbours = [(body(), "T12"), (moved(flat, to=60j), None)]
    assert propose_level(moved(body(), to=120j), neighbours) == "L2"


@pytest.mark.parametrize(
    "neighbours",
    [
        [],
        [(LUMBAR["L2"], None), (LUMBAR["L4"], "wedge")],
        [(LUMBAR["L3"], "L3")],
        [(LUMBAR["L2"], "S1")],
        [(LUMBAR["L2"], "L2"), (LUMBAR["L5"], "L3")],
    ],
    ids=["alone", "no levels", "the same body", "below the last level", "taken"],
)
def test_no_level_is_proposed_where_the_others_do_not_tell(neighbours):
    assert propose_level(LUMBAR["L3"], neighbours) is None
