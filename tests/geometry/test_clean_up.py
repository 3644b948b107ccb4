import subprocess
import sys

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from spinegui.errors import InputError, LimitError
from spinegui.geometry.clean_up import clean_outline, clean_outlines, is_quadrilateral
from spinegui.geometry.outline_edits import densify
from spinegui.geometry.outlines import Outlines
from spinegui.records import MAX_VERTICES
from tests.geometry.bodies import BOX, body, moved


def with_detour(*points):
    """The box, with these vertices in its anterior wall."""
    return np.insert(BOX, 2, points, axis=0)


FLAWED = {
    "loop at a corner": np.array([(0, 0), (102, 0), (100, -2), (100, 70), (0, 70)], float),
    "stray line": with_detour((100, 30), (160, 35), (100, 30)),
    "short stray line": with_detour((100, 30), (101, 30), (100, 30)),
    "bent stray line": with_detour((100, 30), (130, 30), (130, 60), (130, 30), (100, 30)),
    "line a pixel wide": with_detour((100, 30), (150, 30), (150, 31), (100, 31)),
    "line longer than the body": with_detour((100, 30), (600, 30), (100, 30)),
    "overshoot": np.array([(0, 0), (130, 0), (100, 0), (100, 70), (0, 70)], float),
    "crack": with_detour((100, 30), (50, 30), (100, 30.2)),
    "bridge to a speck": with_detour((100, 30), (140, 30), (145, 25), (145, 35), (140, 30), (100, 30)),
    "bridge to a hole": with_detour((100, 30), (70, 30), (30, 10), (30, 60), (70, 30), (100, 30)),
}


@given(st.integers(0, 79), st.booleans(), st.booleans(), st.integers(1, 3))
def test_start_direction_and_repeats_change_nothing(start, backwards, closed, repeats):
    outline = np.roll(body(), start, axis=0)[:: -1 if backwards else 1]
    outline = np.repeat(np.vstack([outline, outline[: int(closed)]]), repeats, axis=0)
    cleaned = clean_outlines(Outlines.of([outline]))
    np.testing.assert_array_equal(cleaned.rings[0], clean_outline(body()))
    assert not cleaned.repaired


@pytest.mark.parametrize("name", FLAWED)
@pytest.mark.parametrize(("degrees", "count"), [(0, 0), (17, 0), (0, 700), (17, 700)])
def test_a_flaw_is_removed_and_reported(name, degrees, count):
    outline = moved(densify(FLAWED[name], count), degrees)
    for start in range(0, len(outline), 1 + count // 6):
        cleaned = clean_outlines(Outlines.of([BOX, np.roll(outline, start, axis=0)[:: (-1) ** start]]))
        assert list(cleaned.repaired) == [1]
        ring, box = shapely.LinearRing(cleaned.rings[1]), shapely.LinearRing(moved(BOX, degrees))
        assert shapely.hausdorff_distance(ring, box) < 2


@pytest.mark.parametrize("count", [0, 5000])
def test_a_slender_spur_is_no_stray_line(count):
    outline = densify(with_detour((100, 2), (140, 5), (100, 10)), count)
    cleaned = clean_outlines(Outlines.of([outline]))
    assert not cleaned.repaired
    assert len(cleaned.rings[0]) == len(outline)


@pytest.mark.parametrize(
    ("outline", "cause"),
    [
        (BOX[[0, 1, 3, 2]], "figure-of-eight"),
        ([(0, 0), (50, 35), (100, 70), (100, 0), (50, 35), (0, 70)], "figure-of-eight"),
        ([(0, 0), (100, 50), (100, 20), (0, 70)], "figure-of-eight"),
        ([], "no area"),
        ([(1, 1)] * 5, "no area"),
        ([(0, 0), (1, 1), (2, 2), (5, 5)], "no area"),
        ([(0, 0), (100, 0), (50, 1e-6)], "no area"),
        ([(0, 0), (1, np.nan), (1, 1), (0, 1)], "finite"),
        ([(0, 0), (np.inf, 0), (1, 1), (0, 1)], "finite"),
        (np.random.default_rng(0).random((MAX_VERTICES, 2)), "too tangled"),
    ],
)
def test_what_is_no_body_is_refused_by_name_and_the_rest_are_kept(outline, cause):
    cleaned = clean_outlines(Outlines.of([BOX, outline, BOX]))
    assert cause in cleaned.refused[1]
    assert cleaned.rings.counts.tolist() == [4, 0, 4]
    with pytest.raises(InputError, match=cause):
        clean_outline(outline)


def test_the_vertex_limit():
    circle = np.exp(2j * np.pi * np.linspace(0, 0.9999, MAX_VERTICES + 1)).view(float).reshape(-1, 2)
    assert len(clean_outline(circle[1:])) == MAX_VERTICES
    with pytest.raises(LimitError, match="50,000"):
        clean_outline(circle)


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), max_size=9))
def test_any_outline_gives_a_simple_clockwise_ring_or_a_cause(points):
    cleaned = clean_outlines(Outlines.of([points]))
    ring = cleaned.rings[0]
    assert (len(ring) == 0) == (0 in cleaned.refused)
    if len(ring):
        assert shapely.LinearRing(ring).is_simple
        assert shapely.LinearRing(ring).is_ccw  # With y down, that is clockwise on screen.
        np.testing.assert_array_equal(clean_outline(ring), ring)


def test_a_quadrilateral_is_told_by_its_sides_and_not_by_its_vertices():
    assert is_quadrilateral(clean_outline(BOX))
    assert is_quadrilateral(clean_outline(moved(densify(BOX, 200), 10).round(2)))
    assert not is_quadrilateral(clean_outline(body(hollows=(1, 1, 1, 1))))
    assert not is_quadrilateral(clean_outline(with_detour((90, 35))))


def test_a_sound_outline_does_not_load_shapely():
    script = (
        "import sys; from spinegui.geometry import sketches, outline_edits, facing;"
        "sketches.average_vertebra(); sys.exit('shapely' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
