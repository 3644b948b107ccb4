"""Zoom, pan, window and level, and the table of commands."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest

from tests.editing.test_negatives import DETECTION as NEGATIVE
from tests.gui.driver import MIDDLE, RIGHT, point
from tests.imaging.dicom_files import write_dicom
from tests.making import column, pixels_of


def grey_at(app, pixel):
    return app.view.grab().toImage().pixelColor(point(app.on_film(pixel))).red()


def test_zoom_keeps_the_point_under_the_pointer_and_pan_follows_it(app):
    at = np.array([200.0, 300.0])
    pixel, zoom = app.view.camera.to_pixels(at), app.view.camera.zoom
    app.wheel(at, 3)
    app.drag([at, at - (0, 60)], RIGHT)
    assert app.view.camera.zoom > 2 * zoom
    np.testing.assert_allclose(app.on_film(pixel), at)
    app.drag([at, at + np.array((30, 40))], MIDDLE)
    QTest.keyPress(app.view, Qt.Key.Key_Space)
    app.drag([at, at + np.array((10, 10))])
    QTest.keyRelease(app.view, Qt.Key.Key_Space)
    np.testing.assert_allclose(app.on_film(pixel), at + np.array((40, 50)))
    assert app.search.origin is None
    app.command("actual_size")
    assert app.view.camera.zoom == pytest.approx(1)
    app.command("fit")
    assert app.view.camera.zoom == zoom


def test_window_presets_invert_and_oblong_pixels(app, tmp_path):
    pixels = np.random.default_rng(0).integers(990, 1010, (600, 1400), np.uint16)
    pixels[100:150, 100:200] += 2000
    tags = {"WindowCenter": [2000, 3000], "WindowWidth": [2400, 4400], "PixelSpacing": [0.2, 0.1]}
    app.open(write_dicom(tmp_path / "box.dcm", pixels, **tags))
    box, ground = (150, 125), (400, 300)
    np.testing.assert_allclose(*np.diff(app.on_film([(100, 100), (200, 150)]), axis=0)[0])
    for name in ("turn_right", "flip", "turn_right", "invert"):
        assert (grey_at(app, box), grey_at(app, ground)) == pytest.approx((234, 21), abs=3)
        app.command(name)
    assert grey_at(app, box) == pytest.approx(21, abs=3)
    app.command("invert")
    app.command("window_2")
    assert grey_at(app, box) == pytest.approx(128, abs=3)
    app.drag([(20, 200), (20, 260)])
    assert grey_at(app, box) < 100
    plain = app.view.grab().toImage()
    app.command("enhance")
    assert app.view.grab().toImage() != plain


def test_hidden_outlines_cannot_be_dragged(app):
    shown = app.view.grab().toImage()
    app.command("hide_outlines")
    assert app.view.grab().toImage() != shown
    app.drag_along("F000_L2", 0.5, 1.5)
    assert app.search.origin is None


def test_every_command_is_bound_in_one_of_six_menus_and_no_two_share_a_key(app):
    actions = [action for action in app.window.findChildren(QAction) if action.parent() is app.window]
    assert len(actions) > 100
    assert all(action.receivers("2triggered(bool)") for action in actions)
    assert len(app.window.menuBar().actions()) <= 6
    keys = Counter(keys.toString() for action in actions for keys in action.shortcuts())
    # These digits and letters are grades while grading, and only then. Enter goes by where the keyboard is.
    assert {key for key, count in keys.items() if count > 1} == {*"123NCUT", "Return", "Enter"}
    app.command("shortcuts")
    assert app.dialog.tree.findItems("Ctrl+O", Qt.MatchFlag.MatchRecursive)


def test_the_window_fits_a_small_screen_in_both_themes(app):
    app.drag_along("F000_L2", 0.5, 1.5)
    dark = app.window.palette().window().color().lightness()
    app.command("light")
    assert app.window.palette().window().color().lightness() > 200 > 60 > dark
    app.command("light")
    smallest = app.window.minimumSizeHint()
    assert smallest.width() <= 960
    assert smallest.height() <= 500


def test_contrast_and_outlines_have_buttons(app):
    app.press("Enhance", app.film)
    app.press("Hide", app.film)
    assert (app.view.look.enhance, app.view.look.outlines) == (True, False)


def test_a_negative_is_shown_with_bone_bright_once_it_is_known(start, empty, tmp_path):
    Image.fromarray(255 - pixels_of(column().values())).save(tmp_path / "a.png")
    empty.import_sources(tmp_path / "a.png")
    empty.edit.add_detected("a", replace(NEGATIVE, negative=False))
    app = start(empty.path)

    def bone():
        return app.view.grab().toImage().pixelColor(point(app.on_film((90, 95)))).lightness()

    assert bone() < 100
    app.workspace.edit(lambda collection: collection.edit.add_detected("a", NEGATIVE))
    app.settle()
    assert bone() > 150
