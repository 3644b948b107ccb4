"""Judging and correcting corners in the Corners tab and on the film."""

import numpy as np
import pytest
import shapely
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from benchmarks.corrections import ratio
from spinegui.gui.review.card_painter import on_screen
from spinegui.records import DetectedBody, Detection
from tests.editing.test_corner_edits import apart, spurred
from tests.gui.driver import point
from tests.making import body, write_picture

Key = Qt.Key
RINGS = [body(0, (110, 80), spur=0), spurred(1, (110, 180), 24), body(2, (110, 280), spur=0)]


def add_film(study, folder, name, rings, levels, unclear=None):
    size = (240, 80 + 100 * len(rings))
    study.import_sources(write_picture(folder / f"{name}.png", rings, size, seed=ord(name)))
    bodies = [
        DetectedBody(ring, level, unclear=frozenset({"inferior"} if level == unclear else ()))
        for ring, level in zip(rings, levels, strict=True)
    ]
    study.edit.add_detected(name, Detection(tuple(bodies), "right"))


@pytest.fixture
def app(start, study, tmp_path):
    """With a film `a`: `a_2` has an upper spur, and `a_3` an unclear lower corner."""
    add_film(study, tmp_path, "a", RINGS, ["L1", "L2", "L4"], unclear="L4")
    return start(study.path)


def listed(app):
    return [(entry.shape_id, entry.corner) for entry in app.window.close_ups.cards.entries]


def in_panel(app, place, pixels, outlined=False):
    panel = app.window.close_ups
    card = panel.cards[panel.cards.entries[place]]
    return on_screen(card, panel.grid.areas(place)[outlined], np.asarray(pixels, float))


@pytest.mark.parametrize("tool", ["correct", "select"])
def test_enhance_and_hide_keep_their_buttons_beside_the_close_ups(app, tool):
    app.command("review")
    app.command(f"tool_{tool}")
    app.press("Enhance", app.film)
    app.press("Hide", app.film)
    assert (app.view.look.enhance, app.view.look.outlines) == (True, False)


def test_a_review_shows_bodies_large_with_the_urgent_first_and_says_what_is_missing(app, study):
    widths = app.tabs.width(), app.films.width()
    app.command("review")
    panel = app.window.close_ups
    assert app.tabs.shown is panel and listed(app) == [("a_3", None), ("a_2", None), ("a_1", None)]
    assert panel.remarks.text() == "Missing: L3."
    back, front = in_panel(app, 2, study.shape("a_1").landmarks[[0, 2]])
    assert front[0] - back[0] > 115 and abs(front[1] - back[1]) < 8
    image = panel.grid.viewport().grab().toImage()
    bone, beyond = (image.pixelColor(point(at)).red() for at in in_panel(app, 2, [(150, 80), (170, 80)]))
    assert bone > beyond + 80
    app.key(Key.Key_Return)
    assert study.shape("a_3").unclear == {"inferior"} and study.films_to_review() == []
    assert app.tabs.shown is app.results and (app.tabs.width(), app.films.width()) == widths


def test_the_five_inputs_in_the_panel(app, study):
    app.command("review")
    viewport, tip = app.window.close_ups.grid.viewport(), study.shape("a_2").landmarks[7]
    app.key(Key.Key_U)
    app.key(Key.Key_N)
    assert study.shape("a_3").unreadable == {"inferior"} and ratio(study.shape("a_2"), "superior") < 0.02
    assert listed(app)[1] == ("a_2", None), "a card stays where it is"
    app.click(in_panel(app, 1, tip), widget=viewport)
    assert apart(study.shape("a_2").outline, [tip]) < 1 and ratio(study.shape("a_2"), "superior") > 0.15
    stroke = np.array([RINGS[0][3], (100, 58), (115, 58), RINGS[0][9]])
    app.drag(in_panel(app, 2, stroke, outlined=True), widget=viewport)
    assert apart(study.shape("a_1").outline, stroke).max() < 1.5
    QTest.mouseMove(viewport, point(in_panel(app, 0, study.shape("a_3").landmarks[8])))
    app.settle()
    app.key(Key.Key_C)
    assert not study.shape("a_3").unclear
    labels = ["Settle corner", "Remove spur", "Place tip", "Redraw", "Settle corner"]
    assert [step.label for step in app.workspace.collection.history.timeline.done] == labels


def test_the_five_inputs_on_the_film(app, study):
    app.find("a_2")
    tip = study.shape("a_2").landmarks[7]
    QTest.mouseMove(app.view, point(app.on_film(tip)))
    app.key(Key.Key_N)
    assert not study.shape("a_2").answered, "stray typing does no harm with another tool in hand"
    app.command("tool_correct")
    for key, answered, unclear in ((Key.Key_U, 1, 1), (Key.Key_C, 1, 0), (Key.Key_N, 1, 0)):
        QTest.mouseMove(app.view, point(app.on_film(tip) + key % 3))
        app.settle()
        app.key(key)
        assert (len(study.shape("a_2").answered), len(study.shape("a_2").unclear)) == (answered, unclear)
    assert ratio(study.shape("a_2"), "superior") < 0.02
    app.click(app.on_film(tip))
    assert apart(study.shape("a_2").outline, [tip]) < 1
    stroke = np.array([RINGS[1][3], (100, 158), (115, 158), RINGS[1][8]])
    app.drag(app.on_film(stroke))
    assert apart(study.shape("a_2").outline, stroke).max() < 1.5


def test_one_pass_answers_a_collections_corners_from_the_keyboard(app, study, tmp_path):
    add_film(study, tmp_path, "b", [spurred(3, (110, 80), 14)], ["L3"])
    app.command("review_corners")
    assert listed(app) == [("a_3", "inferior"), ("a_2", "superior"), ("b_1", "superior")]
    for key in (Key.Key_Return, Key.Key_C, Key.Key_Right, Key.Key_N, Key.Key_N):
        app.key(key)
    assert [each.shape for each in study.corners_to_review()] == ["a_2"]
    assert (
        ratio(study.shape("b_1"), "superior") < 0.02
        and len(app.workspace.collection.history.timeline.done) == 2
    )
    app.press("Done")
    assert app.tabs.shown is app.results


def test_a_match_and_a_shape_of_the_gallery_are_corrected_and_searched_anew(app, study):
    app.find("a_2")
    app.drag_along("a_2", 0.6, 1.4)
    app.click_tile(1)
    match = app.grid.tiles[1]
    app.command("correct_selected")
    assert listed(app) == [(match.body.id, None)]
    viewport = app.window.close_ups.grid.viewport()
    tip = match.body.shape.landmarks[7] + np.array([0, -12])
    app.click(in_panel(app, 0, tip), widget=viewport)
    assert apart(study.shape(match.body.id).outline, [tip]) < 1
    app.press("Done")
    assert (match.body.id, match.match.distance) not in [
        (t.body.id, t.match.distance) for t in app.grid.tiles[1:]
    ]
    app.command("show_gallery")
    app.click_thumbnail(3)
    chosen = app.gallery.current.body.id
    app.command("correct_selected")
    app.key(Key.Key_Right)
    app.key(Key.Key_U)
    assert study.shape(chosen).unreadable == {"superior"}


def test_enter_shows_the_rest_of_a_long_film_before_it_accepts(start, study, tmp_path):
    rings = [body(n, (110, 80 + 100 * n), spur=0) for n in range(11)]
    add_film(study, tmp_path, "a", rings[:5] + rings[6:], [None] * 10)
    app = start(study.path)
    app.command("review")
    remarks = app.window.close_ups.remarks.text()
    assert "No level on 10 of 10" in remarks and "between bodies 5 and 6" in remarks
    app.key(Key.Key_Return)
    assert study.films_to_review() == ["a"] and 9 in app.window.close_ups.grid.places
    app.key(Key.Key_Return)
    assert study.films_to_review() == []


def test_four_clicks_on_an_outlined_body_offer_to_replace_it(app, study):
    app.find("a_2")
    app.command("tool_outline")
    for at in app.on_film(body(1, (110, 180), spur=0)[::12]):
        app.click(at)
    assert "L2 is outlined already" in app.dialog.text()
    app.press("Replace it")
    assert [shape.id for shape in study.shapes_on("a")] == ["a_1", "a_2", "a_3"]
    assert shapely.Polygon(study.shape("a_2").outline).distance(shapely.Point(RINGS[1][12])) > 15
