"""Opening, importing, the demo, and things that go wrong."""

import shutil
import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QLabel

from spinegui import Collection
from spinegui.demo import FIRST_QUERY, write_demo
from spinegui.gui.shell.crashes import report_crashes
from spinegui.gui.shell.progress import ProgressDialog
from tests.gui.jobs import add_filter, drop
from tests.imaging.dicom_files import write_dicom
from tests.making import (
    column,
    pixels_of,
    shape_rows,
    write_labelme,
    write_outlines,
    write_picture,
    write_rows,
)


@pytest.fixture
def lab(tmp_path):
    """Three films whose files do not give a facing; one has corners only. And a file that is broken."""
    folder = tmp_path / "lab"
    for number, name in enumerate("abc"):
        bodies = column(number, "left")
        write_picture(folder / f"{name}.png", bodies.values(), seed=100 + number)
        write_labelme(
            folder / f"{name}.json", {k: v[::12] for k, v in bodies.items()} if name == "c" else bodies
        )
    (folder / "cut.png").write_bytes((folder / "a.png").read_bytes()[:3000])
    return folder


def test_a_dropped_folder_is_previewed_faced_traced_and_reported(app, study, lab):
    drop(app, lab)
    dialog = app.dialog
    assert dialog.heading.text() == "3 films with 12 shapes"
    assert not dialog.go.isEnabled()
    assert dialog.sheet.preview(dialog.sheet.films[0]) is not None
    app.press("◂ Left")
    dialog.sheet.setFocus()
    app.key(Qt.Key.Key_F)
    app.press("Trace")
    app.press("Import")
    assert "Added 12 shapes and 3 films. Traced from corners: 4 shapes." in app.dialog.summary.text()
    assert "cut.png" in app.dialog.details.toPlainText()
    app.press("Close")
    assert [study.film(name).facing for name in "abc"] == ["right", "left", "left"]
    assert study.shape("c_L1").source == "traced"
    assert len(app.films.entries) == 19


def test_a_metadata_table_gives_the_facing_in_the_dialog(app, study, lab, tmp_path):
    table = write_rows(
        tmp_path / "films.csv", [{"image": f"{n}.png", "facing": "left", "site": "A"} for n in "abc"]
    )
    app.open(lab)
    app.press("Add metadata")
    app.choose_file(table)
    assert "3 of 3 rows matched" in app.dialog.facts.text()
    app.press("Import")
    assert study.shape("b_L2").attributes == {"site": "A"}


def test_the_dialog_offers_the_table_in_a_dropped_folder_and_asks_nothing_else(app, study, lab):
    write_rows(lab / "films.csv", [{"image": f"{n}.png", "facing": "left", "site": "A"} for n in "abc"])
    drop(app, lab)
    assert app.dialog.encoding_offer.isHidden() and app.dialog.left_out_offer.isHidden()
    app.press("Use as metadata")
    assert app.dialog.table_offer.isHidden()
    app.press("Import")
    assert "--metadata" not in app.dialog.details.toPlainText()
    assert study.shape("b_L2").attributes == {"site": "A"}


def test_an_image_that_its_header_calls_a_front_view_can_be_included(app, study, tmp_path):
    write_dicom(tmp_path / "in" / "spot.dcm", pixels_of(), ViewPosition="AP")
    drop(app, tmp_path / "in")
    assert not app.dialog.go.isEnabled()
    app.press("Include anyway")
    app.press("Find and outline")
    app.press("Import")
    assert study.film("spot").has_image


def test_a_flip_in_the_dialog_outlasts_a_table_that_says_nothing_about_facing(app, study, tmp_path):
    app.open(write_outlines(tmp_path / "more.csv", shape_rows(1, seed=4, prefix="G")))
    app.key(Qt.Key.Key_F)
    app.press("Add metadata")
    app.choose_file(write_rows(tmp_path / "sites.csv", [{"film": "G000", "site": "A"}]))
    app.press("Import")
    assert study.film("G000").facing == "left"


def test_cancel_leaves_the_collection_as_it_was(app, study, lab, monkeypatch):
    from spinegui.importing import pipeline

    state, cancelled, prepare_shapes = study.state, threading.Event(), pipeline.prepare_shapes
    monkeypatch.setattr(
        pipeline, "prepare_shapes", lambda *a, **k: cancelled.wait(60) and prepare_shapes(*a, **k)
    )
    app.open(lab)
    app.press("◂ Left")
    app.click((5, 5), widget=app.dialog.go, wait=False)
    progress = app.window.findChild(ProgressDialog)
    app.wait_until(progress.isVisible)
    app.click((5, 5), widget=progress.cancel, wait=False)
    cancelled.set()
    app.settle()
    assert (app.dialog, study.state) == (None, state)


def test_a_first_run_shows_the_demo_and_keeps_own_work_out_of_it(start, lab, tmp_path):
    demo = write_demo(tmp_path / "home" / "demo", films=6)
    app = start()
    app.window.files.start(None)
    app.settle()
    assert app.grid.tiles[0].body.id == FIRST_QUERY.shape_id
    assert app.matches
    assert "simulated" in app.window.demo_banner.text.text()

    drop(app, lab)
    app.press("New collection")
    app.choose_file(tmp_path / "mine")
    app.press("◂ Left")
    app.press("Import")
    assert not app.window.demo_banner.isVisible()
    with Collection.open(demo) as simulated, Collection.open(tmp_path / "mine.spine") as mine:
        assert (simulated.film_count(), mine.film_count()) == (6, 3)


def test_a_failed_open_keeps_what_is_open(app, study, lab, tmp_path):
    (tmp_path / "notes.spine").write_text("not a collection, though long enough to be taken for one " * 9)
    for path, cause in (
        (tmp_path / "notes.spine", "not a spinegui collection"),
        (lab / "cut.png", "cut.png"),
    ):
        app.open(path)
        assert cause in app.message()
        assert (app.workspace.collection.path, app.workspace.open_film.film.id) == (study.path, "F000")
    app.command("new")
    app.choose_file(study.path)
    assert "exists already" in app.message()
    assert len(study) == 64


def test_missing_images_are_said_and_located(start, study, tmp_path):
    shutil.move(tmp_path / "images", tmp_path / "moved")
    app = start(study.path)
    assert "no longer where it was" in app.film.banner.text.text()
    app.drag_along("F000_L2", 0.5, 1.5)
    assert len(app.matches) == 20
    app.press("Locate images")
    app.choose_file(tmp_path / "moved")
    assert "Found 16 images" in app.message()
    assert app.workspace.open_film.picture is not None
    app.grid.grab()
    app.settle()
    assert app.grid.crop_of(app.grid.tiles[1]) is not None


def test_an_unexpected_exception_is_shown_and_logged_and_the_window_goes_on(app, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    report_crashes(app.window, log := tmp_path / "spinegui.log")
    with monkeypatch.context() as patch:
        patch.setattr("spinegui.gui.state.page.run_query", lambda *_: 1 / 0)
        app.drag_along("F000_L2", 0.5, 1.5)
    assert "ZeroDivisionError" in app.message()
    assert "Traceback" in log.read_text(encoding="utf-8")
    app.drag_along("F000_L3", 0.5, 1.5)
    assert len(app.matches) == 20


@pytest.mark.parametrize("text", ["<img src=x>", "=1+1", "'; DROP TABLE", "$x^$", "<b>a & b</b>"])
def test_users_text_stays_text(start, tmp_path, text):
    rows = [
        {**row, "shape_id": text + row["shape_id"], "film": text + row["film"], "note": text}
        for row in shape_rows(2)
    ]
    with Collection.create(tmp_path / "odd.spine") as odd:
        odd.import_sources(write_outlines(tmp_path / "odd.csv", rows))
        odd.edit.exclude(f"{text}F000_L2", text)
    app = start(tmp_path / "odd.spine")
    app.drag_along(f"{text}F000_L2", 0.5, 1.5)
    add_filter(app, "note", "is one of", text.split()[0])
    assert len(app.matches) == 7
    labels = [label for label in app.window.findChildren(QLabel) if text in label.text()]
    assert len(labels) >= 2
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)
    tips = [
        view.model().index(0, 0).data(Qt.ItemDataRole.ToolTipRole) for view in (app.grid, app.films.table)
    ]
    for tip in (*tips, app.results.header.title.toolTip()):
        assert text in QTextDocumentFragment.fromHtml(tip).toPlainText()
