from itertools import combinations

import numpy as np
import pytest
import shapely
from PIL import Image

from benchmarks.tracing import boundary_error
from spinegui.demo.films import simulate_film
from spinegui.imaging.reader import read_radiograph
from spinegui.outlining import doubts
from spinegui.outlining.detection import detect
from spinegui.outlining.picture import Picture
from spinegui.outlining.tally import overlaps
from spinegui.records import Doubt
from spinegui.simulation.scenes import WHITE, simulate_scene
from tests.outlining.bodies import bodies_on


@pytest.mark.parametrize(("region", "facing"), [("lumbar", "left"), ("cervical", "right")])
def test_a_film_gives_its_bodies_their_levels_and_its_facing(model, region, facing):
    film = simulate_film(40, region, facing, wear=0.7)
    detection = detect(model, Picture(film.pixels))
    assert (detection.facing, detection.turns, detection.reason) == (facing, 0, None)
    for vertebra, body in zip(
        film.vertebrae, bodies_on(detection, [v.outline for v in film.vertebrae]), strict=True
    ):
        assert (body.level, body.reason) == (vertebra.level, None)
        assert boundary_error(body.outline, vertebra) < 0.01
    shapes = [shapely.Polygon(body.outline) for body in detection.bodies]
    assert all(shape.is_valid for shape in shapes)
    assert not any(one.intersects(other) for one, other in combinations(shapes, 2))


def test_no_level_is_given_without_c2_or_the_sacrum_in_view(model, lumbar):
    bottom = int(lumbar.vertebrae[3].outline[:, 1].mean())
    detection = detect(model, Picture(lumbar.pixels[:bottom]))
    assert all(not body.reason for body in bodies_on(detection, [v.outline for v in lumbar.vertebrae[:3]]))
    assert {body.level for body in detection.bodies} == {None}
    reaching = [body for body in detection.bodies if body.outline[:, 1].max() > bottom - 10]
    assert {body.reason for body in reaching} <= {Doubt.CUT_OFF}


def test_a_body_that_the_collimator_cuts_is_not_searched(model, lumbar):
    pixels, cut = lumbar.pixels.copy(), lumbar.vertebrae[0].outline
    pixels[: int(cut[:, 1].mean()) - 5] = 0
    sure = [body.outline for body in detect(model, Picture(pixels)).bodies if not body.reason]
    assert len(sure) == 4 and overlaps([cut], sure).max() < 0.1


def test_sixteen_bits_and_oblong_pixels_give_the_same_outlines(model, lumbar):
    height, width = lumbar.pixels.shape
    squeezed = (
        np.asarray(Image.fromarray(lumbar.pixels).resize((2 * width, height))).astype(np.uint16) * 12 + 900
    )
    detection = detect(model, Picture(squeezed, spacing=(0.1, 0.2)))
    assert len(bodies_on(detection, [vertebra.outline * (2, 1) for vertebra in lumbar.vertebrae])) == 5


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_film_that_is_not_upright_is_turned(model, lumbar, quarters):
    pixels = np.ascontiguousarray(np.rot90(lumbar.pixels, quarters))
    detection = detect(model, Picture(pixels))
    assert (detection.facing, detection.turns) == ("right", quarters)
    assert [body.level for body in detection.bodies][-5:] == ["L1", "L2", "L3", "L4", "L5"]


def test_a_bent_neck_on_its_side_is_not_taken_for_a_leaning_one(model, shared_data):
    pixels = read_radiograph(shared_data / "bare-films" / "cervical-06.jpg").pixels
    for quarters in (0, 3):
        detection = detect(model, Picture(np.ascontiguousarray(np.rot90(pixels, quarters))))
        assert (detection.facing, detection.turns) == ("left", quarters)


def test_a_stated_facing_or_pose_that_the_picture_contradicts_leaves_nothing_searchable(model, lumbar):
    upside_down = np.ascontiguousarray(lumbar.pixels[::-1])
    for pixels, facing, reason in (
        (lumbar.pixels, "left", doubts.other_facing("left")),
        (upside_down, "right", Doubt.NOT_UPRIGHT),
    ):
        detection = detect(model, Picture(pixels), facing)
        assert detection.bodies and {detection.reason, *(body.reason for body in detection.bodies)} == {
            reason
        }


def test_a_front_view_gives_nothing(model):
    scene = next(s for seed in range(50, 99) if (s := simulate_scene(seed, (300, 500), 44, 1)).bodies)
    pixels = ((scene.spine + 0.3 * scene.around) / WHITE * 250 + 30).clip(0, 255).astype(np.uint8)
    detection = detect(model, Picture(pixels))
    assert (detection.bodies, detection.facing, detection.reason) == ((), None, Doubt.FRONT_VIEW)


def pictures_of_no_spine():
    boxes = np.full((300, 200), 40, np.uint8)
    for top in range(20, 260, 50):
        boxes[top : top + 38, 70:125] = 200
    noise = np.random.default_rng(0).integers(0, 256, (200, 150), np.uint8)
    return {
        "boxes": boxes,
        "noise": noise,
        "flat": np.zeros((64, 64), np.uint16),
        "line": noise[:1],
        "dot": noise[:1, :1],
    }


@pytest.mark.parametrize("name", pictures_of_no_spine())
def test_a_picture_of_no_spine_gives_nothing_searchable(model, name):
    detection = detect(model, Picture(pictures_of_no_spine()[name]))
    assert detection.reason and all(body.reason for body in detection.bodies)


@pytest.mark.parametrize(
    ("name", "facing", "least"),
    [
        ("cervical-04", "left", 5),
        ("fracture-02", "left", 6),
        ("lumbar-15", "right", 5),
        ("front-00", None, 0),
    ],
)
def test_real_films(model, shared_data, name, facing, least):
    detection = detect(model, Picture(read_radiograph(shared_data / "bare-films" / f"{name}.jpg").pixels))
    assert detection.facing == facing and bool(detection.bodies) == bool(least)
    assert sum(not body.reason for body in detection.bodies) >= least
