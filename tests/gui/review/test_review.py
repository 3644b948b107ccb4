"""Checking detected outlines film by film, and what the film and the list say about them."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtTest import QTest

from spinegui.gui.film.labels import number_places
from spinegui.gui.shell import theme
from spinegui.gui.shell.short_ids import shortened
from spinegui.records import DetectedBody, Detection
from tests.gui.driver import SHIFT, point
from tests.making import column, shape_rows, write_outlines, write_picture


@pytest.fixture
def detected(study, tmp_path):
    """Films a, b and c, in rising order of doubt. The top body of c is doubtful, and a has no levels."""
    for number, name in enumerate("abc"):
        bodies = column(40 + number)
        study.import_sources(
            write_picture(tmp_path / "bare" / f"{name}.png", bodies.values(), seed=40 + number)
        )
        found = [
            DetectedBody(
                ring, level if name != "a" else None, number / 4, "Cut off." * (name + level == "cL1") or None
            )
            for level, ring in bodies.items()
        ]
        study.edit.add_detected(name, Detection(tuple(found), "right"))
    return study


def states(collection, film):
    return [shape.review for shape in collection.shapes_on(film)]


def levels(app):
    return [body.shape.level for body in app.workspace.open_film.bodies]


def test_enter_accepts_film_after_film_from_the_most_doubtful(start, detected):
    app = start(detected.path)
    app.press("Review 3 films")
    seen = []
    for _ in range(3):
        seen.append((app.workspace.open_film.film.id, app.window.review_bar.counter.text()))
        app.key(Qt.Key.Key_Return)
    assert seen == [("c", "3 films left"), ("b", "2 films left"), ("a", "1 film left")]
    left = [(shape.id, shape.excluded) for shape in detected.shapes() if shape.review != "checked"]
    assert left == [("c_1", "Cut off.")], "a doubtful shape is not let into searches by that key"
    assert not app.window.review_bar.isVisible()
    app.command("undo")
    assert (states(detected, "a"), app.window.review.to_check) == (["unchecked"] * 4, ["a"])


def test_a_film_is_skipped_or_accepted_with_its_doubtful_shapes(start, detected):
    app = start(detected.path)
    app.command("review")
    app.key(Qt.Key.Key_Return, SHIFT)
    assert states(detected, "c") == ["checked"] * 4
    app.command("skip_film")
    app.key(Qt.Key.Key_Return)
    assert (detected.films_to_review(), app.window.review.active) == (["b"], False)
    app.command("undo")
    app.command("undo")
    assert states(detected, "c") == ["doubtful", *["unchecked"] * 3]


def test_accepting_is_one_step_and_an_excluded_doubtful_shape_can_be_let_in_later(start, detected):
    app = start(detected.path)
    app.find("c_1")
    app.key(Qt.Key.Key_Return)
    app.command("undo")
    assert (states(detected, "c"), detected.shape("c_1").excluded) == (["doubtful", *["unchecked"] * 3], None)
    app.key(Qt.Key.Key_Return)
    app.press("Include it")
    assert (states(detected, "c"), detected.shape("c_1").excluded) == (["checked"] * 4, None)


def test_enter_finishes_a_polygon_and_does_not_accept_the_film(start, detected):
    app = start(detected.path)
    app.command("review")
    app.command("tool_polygon")
    for at in app.on_film([(10, 10), (40, 8), (42, 20), (40, 35), (10, 35)]):
        app.click(at)
    app.key(Qt.Key.Key_Return)
    assert (app.workspace.open_film.film.id, states(detected, "c").count("checked")) == ("c", 1)


def test_one_level_fills_the_rest_and_one_key_renumbers_them(start, detected):
    app = start(detected.path)
    app.find("a_1")
    app.command("level")
    QTest.keyClicks(app.dialog.focusWidget(), "l1")
    app.press("OK")
    assert levels(app) == ["L1", "L2", "L3", "L4"]
    app.command("levels_up")
    assert levels(app) == ["T12", "L1", "L2", "L3"]
    app.command("undo")
    assert levels(app) == ["L1", "L2", "L3", "L4"]


def count_pixels(app, colour):
    image = app.view.grab().toImage()
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)
    return int((abs(pixels[:, 2::-1].astype(int) - colour.getRgb()[:3]).max(axis=1) < 25).sum())


def test_doubtful_and_unchecked_shapes_look_so_until_they_are_accepted(start, detected):
    app = start(detected.path)
    app.find("c_1")
    app.command("fit")
    assert "3 unchecked, 1 doubtful" in app.film.banner.text.text()
    assert (
        count_pixels(app, theme.OUTLINE)
        == 0
        < min(count_pixels(app, c) for c in (theme.WRONG, theme.UNCHECKED))
    )
    app.command("accept_shape")
    assert count_pixels(app, theme.WRONG) == 0
    app.press("Accept")
    assert count_pixels(app, theme.UNCHECKED) == 0 < count_pixels(app, theme.OUTLINE)


def rest_on(app, shape_id):
    QTest.mouseMove(
        app.view, point(app.on_film(app.workspace.open_film.body(shape_id).shape.outline.mean(0)))
    )


def test_a_body_under_the_pointer_shows_its_measurements_attributes_and_grades(app, study):
    study.grades.set(["F000_L2"], "superior", "AB", type="claw", severity="severe")
    rest_on(app, "F000_L2")
    app.wait_until(lambda: app.film.mouse.card.sections)
    facts = dict(line for section in app.film.mouse.card.sections for line in section)
    assert float(facts["Wedge ratio"]) == pytest.approx(
        study.values("wedge_ratio", ["F000_L2"])[0], abs=0.005
    )
    assert set(facts["superior corner, AB"].split(", ")) == {"claw", "severe"}
    assert facts["age"] == str(study.shape("F000_L2").attributes["age"])
    app.workspace.refresh()
    app.settle()
    app.wait_until(lambda: app.film.mouse.card.sections)
    QTest.mouseMove(app.view, point((3, 3)))
    assert not app.film.mouse.card.sections


def test_a_blind_rater_sees_no_name_of_a_film(app, monkeypatch):
    written = []
    monkeypatch.setattr(
        "spinegui.gui.shell.drawing.badge", lambda _, area, __, text, *rest: written.append(text) or area
    )
    for blind in (False, True):
        app.window.grading.start(blind=blind)
        written.clear()
        app.view.grab()
        assert ("F000" in written, app.films.isVisible()) == (not blind, not blind)


def test_films_with_images_are_listed_before_bare_outlines(start, study, tmp_path):
    study.import_sources(write_outlines(tmp_path / "many.csv", shape_rows(3, seed=4, prefix="A")))
    assert [film.id[0] for film in start(study.path).films.entries] == [*"F" * 16, *"AAA"]


def test_shortened_ids_keep_what_tells_two_visits_apart(qapp):
    visits = [
        f"STUDY7_PATIENT0042_{day}_LSPINE_LATERAL_01" for day in ("2019-03-04", "2021-03-04", "2021-09-04")
    ]
    metrics = QFontMetrics(qapp.font())
    short = [shortened(metrics, visit, visits, 146) for visit in visits]
    assert len(set(short)) == 3
    assert max(map(metrics.horizontalAdvance, short)) <= 146


def test_the_numbers_of_landmarks_that_lie_together_do_not_cover_each_other():
    places = number_places(np.array([0, 4, 2 + 5j, 6 + 5j]), np.ones(4), np.array([16 + 0j]))
    apart = (places[:, None] - np.append(places, 16))[~np.eye(4, 5, dtype=bool)]
    assert np.maximum(abs(apart.real), abs(apart.imag)).min() >= 15


def test_enter_in_the_level_dialog_changes_nothing(start, detected):
    app = start(detected.path)
    app.find("b_4")
    state = detected.state
    app.command("level")
    for _ in range(2):
        if app.dialog:
            app.key(Qt.Key.Key_Return)
    assert (app.dialog, levels(app), detected.state) == (None, ["L1", "L2", "L3", "L4"], state)
