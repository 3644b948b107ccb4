"""From a bare film to matches, and every edit."""

import numpy as np
import pytest
import shapely
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from spinegui import Collection
from spinegui.demo.films import simulate_film
from spinegui.gui.shell.preferences import Preferences
from tests.gui.driver import RIGHT, SHIFT
from tests.gui.jobs import overlap
from tests.imaging.dicom_files import write_dicom
from tests.making import column, write_labelme, write_picture


@pytest.fixture(scope="module")
def simulated():
    return simulate_film(3, "lumbar", "left", bits=12)


@pytest.fixture
def dicom(simulated, tmp_path):
    """For a user who outlines by hand."""
    preferences = Preferences(tmp_path / "home")
    preferences.set("outline_at_once", False)
    preferences.close()
    return write_dicom(tmp_path / "IM0001", simulated.pixels, BitsStored=12, PatientName="Roe^Jane")


def outline_by_corners(app, vertebra):
    for corner in app.on_film(vertebra.corners[[2, 0, 1, 3]]):
        app.click(corner)
    return app.workspace.chosen.id


def test_bare_dicom_four_clicks_drag_undo_redo_and_reopen(start, study, dicom, simulated):
    app = start(study.path, dicom)
    third = simulated.vertebrae[2]
    app.command("tool_outline")
    app.click(app.on_film(third.corners[0]))
    assert not app.film.mouse.tool.points, "no outline before the facing is known"
    app.press("◂ Left")
    app.command("tool_outline")
    drawn = outline_by_corners(app, third)
    assert overlap(app.workspace.chosen.shape.outline, third.outline) > 0.95

    app.drag_along(drawn, 1.7, 2.5)
    assert len(app.matches) == 20
    assert len(study) == 64, "searching from a film does not add it"
    matches, outline = app.matches, app.workspace.chosen.shape.outline

    app.command("undo")
    assert (app.workspace.open_film.bodies, app.matches) == ((), [])
    app.command("redo")
    assert app.workspace.open_film.body(drawn)
    app.drag_along(drawn, 1.7, 2.5)
    app.press("Add it")
    assert app.matches == matches
    assert app.search.origin.body.collection is app.workspace.collection
    app.close()

    again = start(study.path, dicom)
    (body,) = again.workspace.open_film.bodies
    assert again.workspace.open_film.collection is again.workspace.collection
    assert body.shape.source == "traced"
    np.testing.assert_array_equal(body.shape.outline, outline)
    assert b"Roe" not in study.path.read_bytes()


def test_outlines_on_a_loose_film_are_not_dropped_without_asking(start, study, dicom, simulated):
    app = start(study.path, dicom)
    app.press("◂ Left")
    app.command("tool_outline")
    outline_by_corners(app, simulated.vertebrae[1])
    for leave in (lambda: app.press("Close it"), app.window.close):
        leave()
        app.settle()
        assert "not in any collection" in app.message()
        assert app.window.isVisible()
        assert app.workspace.open_film.bodies
    app.window.close()
    app.settle()
    app.press("Add to study.spine")
    app.wait_until(lambda: not app.window.isVisible())
    assert len(study) == 65


def test_a_loose_film_comes_back_after_a_crash(start, study, dicom, simulated, tmp_path):
    app = start(study.path, dicom)
    app.press("◂ Left")
    app.command("tool_outline")
    outline_by_corners(app, simulated.vertebrae[1])
    left_behind = app.preferences.loose_films.read_bytes()
    app.close()
    assert not app.preferences.loose_films.exists()
    app.preferences.loose_films.write_bytes(left_behind)

    again = start()
    again.window.files.start(None)
    again.settle()
    assert again.workspace.collection.path == study.path
    assert again.workspace.on_loose_film
    assert len(again.workspace.open_film.bodies) == 1


def test_levels_are_proposed_and_repeats_flagged(start, study, dicom, simulated):
    app = start(study.path, dicom)
    app.press("◂ Left")
    app.command("tool_outline")
    first = outline_by_corners(app, simulated.vertebrae[1])
    app.command("level")
    app.dialog.fields["Level"].setCurrentText("l 2")
    app.press("OK")
    assert (app.workspace.chosen.id, app.workspace.chosen.shape.level) == (first, "L2")
    outline_by_corners(app, simulated.vertebrae[3])
    assert app.workspace.chosen.shape.label == "IM0001 L4"
    app.command("level")
    app.dialog.fields["Level"].setCurrentText("L2")
    app.press("Number the film")
    app.press("OK")
    assert "Two shapes on this film are L2" in app.film.banner.text.text()


def test_an_x_ray_opens_with_the_labelme_file_beside_it(start, study, tmp_path):
    picture = write_picture(tmp_path / "own" / "a.png", column(5).values())
    write_labelme(picture.with_suffix(".json"), column(5))
    app = start(study.path, picture)
    app.press("Right")
    app.press("Open")
    assert app.workspace.on_loose_film
    assert [body.shape.level for body in app.workspace.open_film.bodies] == ["L1", "L2", "L3", "L4"]


def test_a_shape_of_four_corners_says_so_and_is_traced_from_its_banner(app, study):
    study.edit.set_outline("F000_L2", study.shape("F000_L2").outline[::12])
    app.find("F001")
    app.films.find_box.clear()
    app.find("F000_L2")
    app.press("Trace it")
    assert study.shape("F000_L2").source == "simulated", "no longer four corners, and on a simulated film"
    assert not app.film.banner.isVisible()


def test_polygon(app, study):
    outline = study.shape("F000_L4").outline[::4]
    app.click(app.on_film(outline.mean(0)))
    app.command("delete_shape")
    assert len(study) == 63
    app.command("tool_polygon")
    for at in app.on_film([*outline, (5, 5)]):
        app.click(at)
    app.key(Qt.Key.Key_Backspace)
    app.key(Qt.Key.Key_Return)
    drawn = study.shape("F000_4")
    np.testing.assert_allclose(drawn.outline, outline, atol=1)


def test_soft_drag_is_saved_shows_in_the_search_and_is_undone(app, study):
    app.find("F000_L2")
    app.drag_along("F000_L2", 0.5, 1.5)
    before, distance = study.shape("F000_L2").outline, app.search.page.result[0].distance
    app.command("tool_edit")
    tip = app.on_outline("F000_L2", 1.0)
    app.drag([tip, tip + np.array((10, -10)), tip + np.array((30, -25))])
    after = study.shape("F000_L2")
    assert np.linalg.norm(app.on_film(after.outline) - (tip + np.array((30, -25))), axis=1).min() < 2
    assert shapely.Polygon(after.outline).exterior.distance(shapely.Point(before[36])) < 1e-6
    assert app.search.page.result[0].distance != distance
    app.command("undo")
    np.testing.assert_array_equal(study.shape("F000_L2").outline, before)
    assert app.search.page.result[0].distance == distance


def test_vertices_pins_and_landmarks(app, study):
    app.find("F000_L2")
    app.command("tool_edit")
    ring = app.view.camera.from_upright(app.workspace.chosen.contour.ring)
    app.double_click((ring[5] + ring[6]) / 2)
    assert len(study.shape("F000_L2").outline) == 49
    app.click(ring[30], RIGHT)
    menu = next(menu for menu in app.window.findChildren(QMenu) if menu.isVisible())
    assert menu.actions()[0].text() == "Remove this vertex"
    app.click(menu.actionGeometry(menu.actions()[0]).center(), widget=menu)
    assert len(study.shape("F000_L2").outline) == 48

    pin = app.on_outline("F000_L2", 3.5) + np.array((12, 0))
    app.click(pin, modifiers=SHIFT)
    assert (
        shapely.Polygon(app.on_film(study.shape("F000_L2").outline)).exterior.distance(shapely.Point(pin))
        < 1.5
    )

    app.command("landmarks")
    target = app.on_outline("F000_L2", 0.25)
    app.drag([app.on_film(study.shape("F000_L2").landmarks[1]), target])
    shape = study.shape("F000_L2")
    assert shape.corrected == {2}
    np.testing.assert_allclose(app.on_film(shape.landmarks[1]), target, atol=1.5)
    app.command("reset_landmarks")
    assert not study.shape("F000_L2").corrected


def test_facing_turning_flipping_and_calibration(app, study):
    app.drag_along("F000_L2", 0.5, 1.5)
    matches, front = app.matches, app.on_outline("F000_L2", 1.5)[0]
    app.command("flip")
    assert app.matches == matches
    assert app.on_outline("F000_L2", 1.5)[0] == pytest.approx(app.view.width() - front)
    assert app.grid.captions.side == "left"
    for name in ("facing", "turn_right"):
        app.command(name)
        assert app.matches != matches
        app.command("undo")
        assert app.matches == matches

    app.command("tool_calibrate")
    for at in app.on_film([(20, 20), (20, 420)]):
        app.click(at)
    app.dialog.fields["True distance"].setValue(200)
    app.press("OK")
    assert study.film("F000").unit == "mm"
    assert study.film("F000").spacing == pytest.approx((0.5, 0.5), rel=0.01)


def test_exclude_and_delete_a_film(app, study):
    app.drag_along("F000_L2", 0.5, 1.5)
    best = app.matches[0]
    app.click_tile(1)
    app.command("open_match")
    app.command("exclude")
    app.press("OK")
    assert "reason" in app.dialog.trouble.text()
    app.dialog.fields["Reason"].setText("implant")
    app.press("OK")
    assert study.shape(best).excluded == "implant"
    assert best not in app.matches

    film = app.workspace.open_film.film.id
    app.command("delete_film")
    app.press("Delete")
    assert (len(study), app.workspace.open_film) == (60, None)
    app.command("undo")
    assert (len(study), app.workspace.open_film.film.id) == (64, film)


def test_next_film_without_outlines(start, study, tmp_path):
    with Collection.open(study.path) as other:
        other.import_sources(write_picture(tmp_path / "bare" / "F007b.png", seed=99), facing="left")
    app = start(study.path)
    app.command("next_bare")
    assert (app.workspace.open_film.film.id, app.workspace.open_film.film.outlined) == ("F007b", True)
