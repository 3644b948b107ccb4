import json

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.tracing import boundary_error, clicks_near, traced
from spinegui.demo.films import simulate_film
from spinegui.errors import InputError
from spinegui.geometry.frames import upright_matrix
from spinegui.imaging.reader import read_radiograph
from spinegui.imaging.tracing import trace_outline
from spinegui.records import Film
from spinegui.simulation.bodies import Spur

RIGHT = np.eye(2)
BOX = np.array([(60.0, 70.0), (200.0, 70.0), (200.0, 170.0), (60.0, 170.0)])


@pytest.fixture(scope="module")
def film():
    return simulate_film(5, spurs={"L3": (Spur("claw", "severe"), Spur("traction", "severe"))})


def apart(one, other):
    return shapely.hausdorff_distance(shapely.LinearRing(one), shapely.LinearRing(other))


@pytest.mark.parametrize("region", ["lumbar", "cervical"])
@pytest.mark.parametrize("facing", ["left", "right"])
def test_rough_clicks_snap_to_simulated_bodies(region, facing):
    film, rng = simulate_film(11, region, facing, wear=0.7), np.random.default_rng(0)
    errors = [boundary_error(traced(film, clicks_near(body, 0.02, rng)), body) for body in film.vertebrae]
    assert max(errors) < 0.01


def test_spurs_are_followed(film):
    body = film.vertebrae[2]
    assert apart(traced(film, body.corners), body.outline) < 0.025 * body.depth


def test_the_order_of_the_clicks_does_not_matter(film):
    corners = film.vertebrae[2].corners
    assert traced(film, corners[[2, 0, 3, 1]]) == pytest.approx(traced(film, corners))


@pytest.mark.parametrize("turns", [0, 1, 2, 3])
@pytest.mark.parametrize("facing", ["left", "right"])
def test_turned_mirrored_and_stretched_films_give_the_same_outline(film, turns, facing):
    body = film.vertebrae[2]
    pixels = np.rot90(film.pixels[:, ::-1] if facing == "left" else film.pixels, turns).repeat(2, axis=1)
    upright = upright_matrix(Film("film", "subject", facing, spacing=(0.5, 1), turns=turns))
    middles = np.array(film.pixels.shape[::-1]) / 2, np.array(pixels.shape[::-1]) / 2
    clicks = (body.corners - middles[0]) @ np.linalg.inv(upright).T + middles[1]
    outline = (trace_outline(pixels, clicks, upright) - middles[1]) @ upright.T + middles[0]
    assert apart(outline, traced(film, body.corners)) < 0.015 * body.depth


def test_the_posterior_wall_stays_out_of_a_pedicle_as_bright_as_the_body():
    pixels = np.full((240, 260), 60, np.uint8)
    pixels[70:170, 60:200] = pixels[85:135, 42:60] = 160
    assert trace_outline(pixels, BOX, RIGHT)[:, 0].min() > 56


def test_a_collapsed_body_beside_a_narrow_disc():
    y, x = np.mgrid[:240, :260] + 0.5
    top = 100 + 18 * np.sin(np.pi * (x - 60) / 140) + (x - 60) / 7
    bone = (x > 60) & (x < 200) & ((y > top) & (y < 160) | (y < 92) | (y > 167))
    pixels = np.random.default_rng(0).normal(80 + 50 * bone, 8).astype(np.uint8)
    outline = trace_outline(pixels, [(60, 100), (200, 120), (200, 160), (60, 160)], RIGHT)
    true = shapely.Polygon([*zip(x[0, 60:200], top[0, 60:200], strict=True), (200, 160), (60, 160)])
    assert shapely.Polygon(outline).symmetric_difference(true).area < 0.04 * true.area


@pytest.mark.parametrize("offsets", [[(0, -12)], [(3, 25)], [(0, -8), (9, -9), (-66, 50)]])
def test_the_outline_passes_through_pins_and_keeps_to_the_bone_elsewhere(film, offsets):
    body = film.vertebrae[3]
    pins = body.corners[:2].mean(axis=0) + offsets
    outline = trace_outline(film.pixels, body.corners, RIGHT, pins)
    assert shapely.distance(shapely.points(pins), shapely.LinearRing(outline)).max() < 1e-6
    lower_endplate = shapely.points(body.outline[70:95])
    assert shapely.distance(lower_endplate, shapely.LinearRing(outline)).max() < 0.02 * body.depth


@pytest.mark.parametrize(
    ("corners", "cause"),
    [
        (BOX[:3], "quadrilateral"),
        (BOX[[0, 1, 2, 2]], "quadrilateral"),
        ([(10, 10), (50, 50), (90, 90), (130, 130)], "quadrilateral"),
        ([(10, 10), (200, 10), (100, 200), (100, 50)], "quadrilateral"),
        (BOX + np.array([100, 0]), "off the image"),
        (BOX * np.nan, "off the image"),
    ],
)
def test_bad_clicks_are_refused(corners, cause):
    with pytest.raises(InputError, match=cause):
        trace_outline(np.zeros((240, 260), np.uint8), corners, RIGHT)


@settings(max_examples=60)
@given(seed=st.integers(0, 10**6), pins=st.integers(0, 2), flat=st.booleans())
def test_any_quadrilateral_on_any_picture_gives_a_simple_polygon(seed, pins, flat):
    rng = np.random.default_rng(seed)
    pixels = rng.integers(0, 1 if flat else 65536, (24, 26), np.uint16).repeat(10, 0).repeat(10, 1)
    corners = np.clip(BOX + rng.uniform(-75, 75, (4, 2)), 0, (260, 240))
    held = corners.mean(axis=0) + rng.uniform(-40, 40, (pins, 2))
    try:
        outline = trace_outline(pixels, corners, RIGHT, held)
    except InputError as error:
        assert "quadrilateral" in str(error) or pins
    else:
        assert shapely.Polygon(outline).is_valid
        assert (outline >= 0).all() and (outline <= (260, 240)).all()
        assert (shapely.distance(shapely.points(held), shapely.LinearRing(outline)) < 1e-6).all()


@pytest.mark.parametrize(
    ("name", "facing"),
    [("lumbar_spurs.jpg", "right"), ("lumbar_normal.jpg", "left"), ("cervical.png", "left")],
)
def test_real_films_agree_with_their_rough_model_labelled_outlines(shared_data, name, facing):
    image = shared_data / "films" / name
    pixels, upright = read_radiograph(image).pixels, upright_matrix(Film("film", "subject", facing))
    corners, rough = (
        json.loads((shared_data / folder / f"{image.stem}.json").read_text())["shapes"]
        for folder in ("film-corners", "films")
    )
    for clicks, outline in zip(corners, rough, strict=True):
        ours, bare = (
            np.median(shapely.distance(shapely.points(outline["points"]), shapely.LinearRing(ring)))
            for ring in (trace_outline(pixels, clicks["points"], upright), clicks["points"])
        )
        assert ours < bare / 3
