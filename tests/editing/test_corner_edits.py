"""Correcting a corner in one input, and the order in which corners and films wait for that."""

import numpy as np
import pytest
import shapely
from PIL import Image

from benchmarks.corrections import ratio, simulated, trials
from spinegui.detecting.teaching import _truth
from spinegui.errors import InputError
from spinegui.records import DetectedBody, Detection, Doubt
from tests.contents import contents
from tests.making import body, column, pixels_of, write_picture

POSES = {
    "right": (lambda image: image, lambda x, y: (x, y), "right", 0),
    "left": (np.fliplr, lambda x, y: (240 - x, y), "left", 0),
    "on its side": (np.rot90, lambda x, y: (y, 240 - x), "right", 1),
}


def spurred(seed, centre, length):
    """A body with a spur that is broad at its base."""
    ring = body(seed, centre, spur=0)
    away = np.linalg.norm(ring - ring[12], axis=1, keepdims=True)
    return ring + np.exp(-0.5 * (away / 9) ** 2) * length * np.array([0.95, -0.3])


def apart(outline, points):
    return shapely.distance(shapely.LinearRing(outline), shapely.points(np.asarray(points, float)))


@pytest.fixture(params=POSES)
def film(request, study, tmp_path):
    """A detected shape, `a_1`, with an unclear upper spur. Returns what takes upright points to its image."""
    turned, move, facing, turns = POSES[request.param]

    def placed(points):
        return np.stack(move(*np.asarray(points, float).T), axis=-1)

    ring = spurred(1, (110, 80), 24)
    Image.fromarray(turned(pixels_of([ring], seed=77))).save(tmp_path / "a.png")
    study.import_sources(tmp_path / "a.png")
    found = DetectedBody(placed(ring), "L3", unclear=frozenset({"superior"}))
    study.edit.add_detected("a", Detection((found,), facing, turns))
    return placed


def test_a_spur_is_taken_away_and_one_click_brings_it_back(study, film):
    before, stored = study.shape("a_1"), contents(study)
    tip = before.landmarks[7]
    rest = before.outline[np.linalg.norm(before.outline - tip, axis=1) > 60]
    study.edit.remove_spur("a_1", "superior")
    assert study.values("superior_spur_ratio", ["a_1"])[0] < 0.02 < 0.15 < ratio(before, "superior")
    assert apart(study.shape("a_1").outline, [tip]) > 15
    study.edit.place_tip("a_1", "superior", tuple(tip))
    after = study.shape("a_1")
    assert ratio(after, "superior") == pytest.approx(ratio(before, "superior"), abs=0.05)
    assert apart(after.outline, [tip, *rest]).max() < 1e-6
    assert apart(before.outline, after.outline).max() < 3
    assert (after.unclear, after.answered, _truth(after).weights) == (set(), {"superior"}, (4, 1))
    study.history.undo()
    study.history.undo()
    assert contents(study) == stored


@pytest.mark.parametrize("offset", [(1, 1), (14, 4), (20, -8), (-10, -6), (2, 12)])
def test_the_outline_runs_through_a_tip_where_the_film_shows_nothing(study, film, offset):
    ring = spurred(1, (110, 80), 24)
    tip, upper = film(ring[24] + offset), film(ring[ring[:, 1] < 65])
    study.edit.place_tip("a_1", "inferior", tip)
    shape = study.shape("a_1")
    assert apart(shape.outline, [tip]) < 1e-6 and np.linalg.norm(shape.landmarks[8] - tip) < 4
    assert apart(shape.outline, upper).max() < 1e-6 and shape.unclear == {"superior"}


@pytest.mark.parametrize("way", [1, -1])
def test_a_stroke_replaces_the_stretch_between_its_ends(study, film, way):
    ring = spurred(1, (110, 80), 24)
    stroke = film(shapely.LineString([ring[8], (152, 47), (155, 52), ring[18]]).segmentize(1).coords).round()
    study.edit.redraw("a_1", stroke[::way])
    shape = study.shape("a_1")
    assert apart(shape.outline, stroke).max() < 1 < 15 < apart(shape.outline, film(ring[12:13]))
    assert apart(shape.outline, film(np.delete(ring, range(8, 19), axis=0))).max() < 1e-6
    assert shape.answered == {"superior"}


def test_a_tip_off_the_image_is_refused(study, film):
    with pytest.raises(InputError, match="off the image"):
        study.edit.place_tip("a_1", "superior", film((180, -1)))


def test_a_landmark_that_was_placed_on_the_spur_goes_with_it(study, film):
    study.edit.set_landmark("a_1", 3, film((130, 45)))
    study.edit.remove_spur("a_1", "superior")
    assert ratio(study.shape("a_1"), "superior") < 0.02 and not study.shape("a_1").corrected


@pytest.mark.parametrize(
    ("correct", "message"),
    [
        (lambda edit: edit.remove_spur("F000_L2", "upper"), "superior or inferior"),
        (lambda edit: edit.place_tip("F000_L2", "superior", (60, 400)), "too far"),
        (lambda edit: edit.place_tip("F000_L2", "superior", (np.nan, 1)), "one point"),
        (lambda edit: edit.redraw("F000_L2", [(170, 145)]), "two or more"),
        (lambda edit: edit.redraw("F000_L2", [(170, 145), (170, 145)]), "too short"),
        (lambda edit: edit.redraw("F000_L2", [(170, 145), (230, 20)]), "on the outline"),
    ],
)
def test_what_cannot_be_meant_is_refused(study, correct, message):
    before = contents(study)
    with pytest.raises(InputError, match=message):
        correct(study.edit)
    assert contents(study) == before


def test_one_click_brings_back_the_spurs_of_simulated_films(tmp_path):
    with simulated(tmp_path, 3, seed=5) as study:
        before, without, after, _, _ = np.array(list(trials(study))).T
    assert len(before) > 15 and without.max() < 0.02
    assert np.mean(abs(after - before) <= 0.05) >= 0.9


def test_spurs_come_before_doubts_and_a_front_view_not_at_all(study, tmp_path):
    plain = [body(n, (110, 80 + 100 * n), spur=0) for n in range(2)]
    films = {
        "doubtful": (DetectedBody(plain[0], "L1", 0.9, Doubt.CUT_OFF), DetectedBody(plain[1], "L2")),
        "front": (DetectedBody(plain[0], None, 0.9, Doubt.FRONT_VIEW),),
        "plain": (DetectedBody(plain[0], "L1", 0.1), DetectedBody(plain[1], "L2", 0.1)),
        "spurs": (
            DetectedBody(spurred(0, (110, 80), 16), "L1"),
            DetectedBody(spurred(1, (110, 180), 26), "L2", unclear=frozenset({"inferior"})),
        ),
    }
    for seed, (name, bodies) in enumerate(films.items(), 70):
        study.import_sources(write_picture(tmp_path / f"{name}.png", column(seed).values(), seed=seed))
        reason = Doubt.FRONT_VIEW if name == "front" else None
        study.edit.add_detected(name, Detection(bodies, "right", reason=reason))
    assert study.films_to_review() == ["spurs", "doubtful", "plain"]
    waiting = [("spurs_2", "inferior"), ("spurs_2", "superior"), ("spurs_1", "superior")]
    assert [each[1:] for each in study.corners_to_review()] == waiting
    study.edit.accept_film("spurs")
    study.edit.settle_corner("spurs_2", "inferior", readable=False)
    study.edit.settle_corner("spurs_2", "superior")
    assert [each[1:] for each in study.corners_to_review()] == waiting[2:]
