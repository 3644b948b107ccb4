import numpy as np
import pytest
from PIL import Image, ImageDraw

from spinegui.demo.films import simulate_film
from spinegui.imaging.reader import read_radiograph
from spinegui.outlining.detection import detect
from spinegui.outlining.picture import Picture
from spinegui.outlining.tally import overlaps
from spinegui.records import Doubt
from spinegui.simulation.scenes import WHITE, simulate_scene
from tests.outlining.bodies import bodies_on, searchable

NECK = ["C2", "C3", "C4", "C5", "C6", "C7"]


@pytest.fixture(scope="module")
def neck():
    return simulate_film(43, "cervical", wear=0.3)


def test_a_negative_gives_the_films_own_outlines(model, lumbar):
    film, negative = (detect(model, Picture(pixels)) for pixels in (lumbar.pixels, 255 - lumbar.pixels))
    assert (film.negative, negative.negative, negative.facing) == (False, True, "right")
    for one, other in zip(film.bodies, negative.bodies, strict=True):
        assert one.level == other.level and overlaps([one.outline], [other.outline]) > 0.995


@pytest.mark.parametrize(("degrees", "facing"), [(40, None), (52, "right"), (52, "left")])
def test_a_flexed_neck_is_not_turned(model, neck, degrees, facing):
    pixels = np.array(Image.fromarray(neck.pixels).rotate(-degrees, Image.Resampling.BICUBIC, expand=True))
    detection = detect(
        model, Picture(np.ascontiguousarray(pixels[:, :: -1 if facing == "left" else 1])), facing
    )
    assert (detection.facing, detection.turns, detection.reason) == (facing or "right", 0, None)
    assert [body.level for body in detection.bodies if not body.reason][:6] == NECK


def test_a_cage_in_place_of_a_body_is_not_searched(model, neck):
    image, replaced = Image.fromarray(neck.pixels), neck.vertebrae[2]
    pen = ImageDraw.Draw(image)
    pen.polygon([tuple(corner) for corner in replaced.corners], 245)
    for offset in np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 0.2 * replaced.depth:
        pen.circle(tuple(replaced.corners.mean(axis=0) + offset), 0.09 * replaced.depth, 120)
    outlines = searchable(detect(model, Picture(np.array(image))))
    found = overlaps([each.outline for each in neck.vertebrae], outlines).max(axis=1) > 0.3
    assert found.tolist() == [True, True, False, True, True]


@pytest.mark.parametrize("grey", [0, 255])
def test_a_body_in_a_black_or_burnt_out_part_is_not_searched(model, lumbar, grey):
    top = lumbar.vertebrae[0].outline
    fading = np.interp(np.arange(len(lumbar.pixels)), top[:, 1].mean() + np.array([15, 45]), (1, 0))[:, None]
    pixels = ((1 - fading) * lumbar.pixels + fading * grey).astype(np.uint8)
    outlines = searchable(detect(model, Picture(pixels)))
    assert len(outlines) == 4 and overlaps([top], outlines).max() < 0.1


def test_a_sunken_endplate_is_followed_though_its_rim_stands(model, lumbar):
    vertebra = lumbar.vertebrae[2]
    back, front = vertebra.corners[:2]
    along = np.linspace(0.1, 0.9, 30)[:, None]
    plate = back + along * (front - back) + np.sin(np.pi * (along - 0.1) / 0.8) * (0, 0.3 * vertebra.depth)
    cup, cortex = (Image.new("F", lumbar.pixels.shape[::-1]) for _ in range(2))
    ImageDraw.Draw(cup).polygon([tuple(point) for point in plate], -20)
    ImageDraw.Draw(cortex).line([tuple(point) for point in plate], 30, width=4)
    pixels = (lumbar.pixels + np.array(cup) + np.array(cortex)).clip(0, 255).astype(np.uint8)
    bodies = detect(model, Picture(pixels)).bodies
    body = bodies[overlaps([vertebra.outline], [each.outline for each in bodies]).argmax()]
    assert body.reason or np.hypot(*(body.outline - plate[15]).T).min() < 0.05 * vertebra.depth


def test_a_second_view_on_the_picture_is_reported(model, lumbar):
    other = simulate_film(42).pixels
    assert detect(model, Picture(np.hstack([lumbar.pixels, other]))).notes == (Doubt.SECOND_SPINE,)
    assert detect(model, Picture(np.hstack([lumbar.pixels, 0 * other]))).notes == ()


def test_of_a_front_view_and_a_lateral_one_the_lateral_is_outlined(model, lumbar):
    scenes = (simulate_scene(seed, (330, 460), 44, 1) for seed in range(50, 99))
    front = next(scene for scene in scenes if len(scene.bodies) > 8)
    pixels = ((front.spine + 0.3 * front.around) / WHITE * 250 + 30).clip(0, 255).astype(np.uint8)
    detection = detect(model, Picture(np.hstack([lumbar.pixels, pixels.repeat(2, 0).repeat(2, 1)])))
    assert detection.notes == (Doubt.SECOND_SPINE,)
    assert not any(body.reason for body in bodies_on(detection, [each.outline for each in lumbar.vertebrae]))


def test_real_mr_slices_give_nothing_searchable(model, shared_data):
    slices = sorted(shared_data.glob("yolo/*/images/T1_*"))
    assert slices
    assert not any(searchable(detect(model, Picture(read_radiograph(path).pixels))) for path in slices)
