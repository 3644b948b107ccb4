"""Bare films, outlined by the networks that ship."""

import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt

from spinegui import Collection
from spinegui.demo.films import simulate_film
from spinegui.detecting.outlining import Outlining
from spinegui.gui.shell.progress import ProgressDialog
from spinegui.outlining.model import SHIPPED
from tests.gui.jobs import drop, overlap


@pytest.fixture(scope="module")
def simulated():
    return simulate_film(3, "lumbar", "left")


@pytest.fixture
def xray(simulated, tmp_path):
    (tmp_path / "bare").mkdir()
    Image.fromarray(simulated.pixels).save(path := tmp_path / "bare" / "own.tif")
    return path


def body_over(app, vertebra):
    return next(
        (b for b in app.workspace.open_film.bodies if overlap(b.shape.outline, vertebra.outline) > 0.8), None
    )


def test_an_opened_x_ray_is_outlined_at_once_and_the_first_input_is_a_drag(start, study, xray, simulated):
    app = start(study.path, xray)
    assert (app.dialog, app.workspace.open_film.film.facing) == (None, "left")
    body = body_over(app, simulated.vertebrae[2])
    assert (body.shape.source, body.shape.review) == ("detected", "unchecked")
    app.drag_along(body.id, 0.6, 1.4)
    assert (len(app.matches), len(study)) == (20, 64)

    app.command("undo")
    assert not app.workspace.open_film.bodies, "one step, and it is not done again unasked"
    app.press("Outline it")
    app.press("Close it")
    assert (app.dialog, app.workspace.open_film) == (None, None), "nobody's work is lost, so nothing is asked"


@pytest.mark.parametrize("tool", ["select", "outline"])
def test_one_click_inside_a_missed_body_outlines_it(start, study, xray, simulated, tool):
    app, third = start(study.path, xray), simulated.vertebrae[2]
    middle = app.on_film(third.corners.mean(0))
    app.click(middle)
    app.command("delete_shape")
    count = len(app.workspace.open_film.bodies)
    app.command(f"tool_{tool}")
    app.double_click(middle)
    assert len(app.workspace.open_film.bodies) == count + 1
    assert app.grid.tiles[0].body.id == body_over(app, third).id


def test_outlining_a_body_twice_gives_a_warning_that_can_undo_it(start, study, xray, simulated):
    app = start(study.path, xray)
    count = len(app.workspace.open_film.bodies)
    app.command("tool_outline")
    for corner in app.on_film(simulated.vertebrae[2].corners):
        app.click(corner)
    app.press("Add another")
    assert "twice" in app.film.banner.text.text() or "already" in app.film.banner.text.text()
    app.press("Undo")
    assert (len(app.workspace.open_film.bodies), app.workspace.warning) == (count, "")


def test_a_film_that_was_said_to_face_the_wrong_way_is_outlined_again_when_that_is_mended(start, study, xray):
    study.import_sources(xray, facing="right")
    app = start(study.path, xray)
    assert {body.shape.review for body in app.workspace.open_film.bodies} == {"doubtful"}
    app.command("facing")
    assert app.workspace.open_film.waiting("unchecked") >= 4


def test_a_dropped_folder_is_outlined_can_be_stopped_and_resumed_and_leads_to_review(
    app, study, xray, simulated, monkeypatch
):
    for number in (1, 2):
        Image.fromarray(np.roll(simulated.pixels, number, 1)).save(xray.with_stem(f"own{number}"))
    cancelled, save = threading.Event(), Outlining._save
    monkeypatch.setattr(Outlining, "_save", lambda *given: cancelled.wait(60) and save(*given))
    drop(app, xray.parent)
    assert app.dialog.outline.isChecked()
    app.click((5, 5), widget=app.dialog.go, wait=False)
    app.wait_until(
        lambda: any(bar.stage.text() == "Outlining films" for bar in app.window.findChildren(ProgressDialog))
    )
    app.window.findChildren(ProgressDialog)[-1].cancel.click()
    cancelled.set()
    app.settle()
    assert "stopped" in app.dialog.summary.text()
    assert (study.films_to_review(), study.films_to_outline()) == (["own"], ["own1", "own2"])
    app.press("Close")

    app.press("Outline 2 films")
    app.press("Review them")
    assert app.window.review_bar.counter.text() == "3 films left"
    app.key(Qt.Key.Key_Return)
    assert app.window.review_bar.counter.text() == "2 films left"
    app.command("undo")
    app.command("undo")
    assert study.films_to_outline() == ["own2"]


def test_a_folder_stays_bare_if_the_user_says_so(app, study, xray):
    drop(app, xray.parent)
    app.press("Find and outline")
    app.press("Import")
    assert (app.workspace.open_film.film.id, study.films_to_outline()) == ("own", ["own"])


def test_teaching_says_what_it_lacks(start, xray, tmp_path):
    Collection.create(tmp_path / "empty.spine").close()
    app = start(tmp_path / "empty.spine")
    app.command("teach")
    app.press("Teach")
    assert "checked" in (message := app.message()) or "PyTorch" in message


def test_a_taught_collection_can_go_back_to_the_shipped_model(start, tmp_path):
    with Collection.create(tmp_path / "lab.spine") as study:
        study.set_model_data(SHIPPED.read_bytes())
    app = start(tmp_path / "lab.spine")
    app.command("teach")
    app.press("Go back to the shipped model")
    assert "was saved as" in app.message() and app.workspace.collection.model_data() is None
