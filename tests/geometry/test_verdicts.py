import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spinegui.geometry.outlines import as_points
from spinegui.geometry.verdicts import judge
from tests.geometry.bodies import BOX, body, cervical_body, column, moved, rings_of
from tests.geometry.test_landmarks import BODIES

pytestmark = pytest.mark.filterwarnings("error")

LUMBAR = ["L1", "L2", "L3", "L4"]
SPINE = column([body()] * 4, [-12, -5, 4, 15])
PLANA = body((-50 - 9j, 50 - 6j, 50 + 6j, -50 + 9j), (2, 1, 2, 1))


def oval(depth, height, to=0j, squareness=1.0):
    z = np.exp(2j * np.pi * np.arange(60) / 60)
    x, y = (np.sign(each) * abs(each) ** squareness for each in (z.real, z.imag))
    return as_points(x * depth / 2 + 1j * y * height / 2 + to)


def with_arch(pedicle, droop):
    upper = [(-50, -38), (50, -34), (52, 36), (-50, 38), (-50, pedicle - 25), (-85, pedicle - 22)]
    return np.array([*upper, (-160, droop + 14), (-165, droop - 14), (-90, -32), (-50, -25)], float)


def causes(outlines, levels=None, films=None):
    """Index to `passed over: ...` or `doubtful: ...`."""
    count = len(outlines)
    verdicts = judge(
        rings_of(outlines), np.zeros(count, int) if films is None else films, levels or [None] * count
    )
    kinds = (("passed over", verdicts.passed_over), ("doubtful", verdicts.doubtful))
    return {index: f"{kind}: {cause}" for kind, found in kinds for index, cause in found.items()}


@pytest.mark.parametrize(
    ("outline", "level"),
    [
        *((outline, None) for outline in BODIES.values()),
        (BODIES["dens"], "C2"),
        (body((-20 - 170j, 20 - 170j, 45 + 110j, -45 + 105j), (-6, 6, 8, 3)), "C2"),
        (PLANA, "T12"),
        (PLANA, None),
        (body(hollows=(28, 8, 26, 2)), "L1"),
        (body(spur=45 - 30j), "L3"),
        (oval(100, 70, squareness=0.6), None),
        (BOX, "L2"),
    ],
)
def test_fractures_the_dens_and_large_spurs_are_bodies(outline, level):
    assert causes([outline], [level]) == {}


@pytest.mark.parametrize(
    ("outline", "level", "kind", "cause"),
    [
        (BOX * (0.3, 5), "spine", "passed over", "whole column"),
        (BOX * (0.3, 5), "L3", "doubtful", "whole column"),
        (BOX * (1, 4), "C4", "doubtful", "several"),
        (BOX * (1.4, 0.15), None, "doubtful", "screw"),
        (oval(100, 100), None, "doubtful", "round"),
        (oval(100, 60), "L1", "doubtful", "round"),
        (with_arch(18, 40), "L4", "doubtful", "spinous process"),
        (with_arch(35, 10), "L4", "doubtful", "spinous process"),
        (
            [(0, 0), (100, 0), (100, 15), (15, 15), (15, 85), (100, 85), (100, 100), (0, 100)],
            None,
            "doubtful",
            "irregular",
        ),
    ],
)
def test_other_things_are_told_by_their_form(outline, level, kind, cause):
    found = causes([outline], [level])[0]
    assert found.startswith(kind) and cause in found


@pytest.mark.parametrize(
    ("outline", "cause"),
    [
        (moved(BOX, scale=0.2, to=50 + 60j), "fragment"),
        (moved(BOX * (0.7, 0.25), to=-30 + 95j), "lies on a larger body"),
        (moved(BOX * (0.9, 0.4), 20, to=-170 + 100j), "behind a body"),
        (moved(body(), scale=2.3, to=200 + 150j), "far larger"),
    ],
)
def test_other_things_are_told_by_the_bodies_beside_them(outline, cause):
    found = causes([*SPINE, outline], [*LUMBAR, None])
    assert list(found) == [4] and cause in found[4]


def test_discs_are_passed_over_and_a_collapsed_body_is_not():
    bodies = [moved(body(hollows=(0, 5, 0, 2)), to=100j * n) for n in range(3)]
    discs = [oval(100, 24, 50j + 100j * n, 0.6) for n in range(3)]
    found = causes(bodies + discs)
    assert list(found) == [3, 4, 5] and all(
        each.startswith("passed over: It is a disc") for each in found.values()
    )
    assert causes([body(), moved(PLANA, to=66j), moved(body(), to=132j)]) == {}
    assert all("may be discs" in causes(discs)[index] for index in range(3))


@pytest.mark.parametrize(
    ("degrees", "levels", "cause"),
    [
        (180, LUMBAR, "upside down"),
        (90, LUMBAR, "on its side"),
        (-90, LUMBAR, "on its side"),
        (70, None, "on its side"),
    ],
)
def test_every_shape_of_a_turned_film_is_doubtful(degrees, levels, cause):
    turned = [moved(each, degrees) for each in SPINE]
    found = causes(SPINE + turned, levels and levels * 2, np.repeat([7, 3], 4))
    assert list(found) == [4, 5, 6, 7] and all(cause in each for each in found.values())


def test_a_long_spine_without_levels_is_told_upside_down_by_its_sizes():
    spine = column([moved(body(), scale=0.7 + 0.05 * n) for n in range(8)], np.zeros(8))
    assert causes(spine) == {}
    assert len(found := causes([each * (1, -1) for each in spine])) == 8 and "upside down" in found[0]


def test_a_lone_body_on_its_side_is_doubtful():
    assert "on its side" in causes([moved(body(), 90)], ["L3"])[0]


@given(st.floats(-45, 45), st.floats(1e-3, 1e3), st.booleans())
def test_a_leaning_spine_at_any_scale_is_upright(degrees, scale, labelled):
    assert causes([moved(each, degrees, scale) for each in SPINE], LUMBAR if labelled else None) == {}


def test_a_bent_neck_a_row_and_a_heap_are_not_turned_films():
    assert causes(column([cervical_body()] * 4, [75, 70, 65, 55]), ["C3", "C4", "C5", "C6"]) == {}
    assert causes([moved(body(), to=120 * n) for n in range(4)], LUMBAR) == {}
    assert causes([moved(body(), to=-5j * n) for n in range(4)], LUMBAR) == {}


def test_refused_outlines_are_skipped():
    assert list(causes([[], oval(50, 50)])) == [1]
    assert causes([[]]) == causes([]) == {}
