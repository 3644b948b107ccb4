import numpy as np
import pytest

from spinegui.geometry.facing import guess_facing
from tests.geometry.bodies import BOX, body, cervical_body, column, rings_of

FILMS = {
    "cervical": (column([cervical_body()] * 3, [5, 10, 15]), ["C3", "C4", "C5"]),
    "thoracic": (column([body()] * 4, [8, 3, -2, -7]), ["T6", "T7", "T8", "T9"]),
    "lumbar": (column([body()] * 4, [-10, -4, 5, 18]), ["L1", "L2", "L3", "L4"]),
}


@pytest.mark.parametrize("name", FILMS)
@pytest.mark.parametrize("labelled", [True, False])
def test_a_film_and_its_mirror_image_face_opposite_ways(name, labelled):
    outlines, levels = FILMS[name]
    rings = rings_of([outline * (side, 1) for outline in outlines for side in (1, -1)])
    levels = [level if labelled else None for level in levels for _ in range(2)]
    assert guess_facing(rings, np.tile([7, 3], len(outlines)), levels) == {7: "right", 3: "left"}


def test_symmetric_bodies_leave_it_unsure():
    assert guess_facing(rings_of(column([BOX] * 5, [0] * 5)), np.zeros(5, int), [None] * 5) == {0: None}


def test_bodies_that_disagree_leave_it_unsure():
    outlines = column([body(), body() * (-1, 1)] * 2, [0] * 4)
    assert guess_facing(rings_of(outlines), np.zeros(4, int), [None] * 4) == {0: None}


@pytest.mark.filterwarnings("error")
def test_a_film_of_refused_outlines_is_unsure():
    assert guess_facing(rings_of([[], BOX]), np.array([4, 5]), [None] * 2) == {4: None, 5: None}
    assert guess_facing(rings_of([]), np.zeros(0, int), []) == {}
