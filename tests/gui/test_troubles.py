"""Disks, other programs and bad timing: a clear message each time, and no lost work or wrong result."""

import json
import sqlite3
import subprocess
import sys
import threading

import numpy as np
import pytest
from PIL import Image, ImageDraw

from spinegui import Collection
from spinegui.demo import write_demo
from spinegui.records import query_from_settings
from spinegui.store import store
from tests.gui.jobs import export_figure, export_results
from tests.making import column, make_collection, shape_rows, write_labelme, write_outlines, write_picture


def on_connecting(monkeypatch, pragma):
    """SQLite then answers as it does on such a disk, also to a user whom file permissions do not stop."""
    connect = sqlite3.connect

    def connected(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute(f"PRAGMA {pragma}")
        return db

    monkeypatch.setattr(store.sqlite3, "connect", connected)


def open_loose(app, folder, name, seed=77):
    picture = write_picture(folder / "own" / f"{name}.png", column(seed).values(), seed=seed)
    write_labelme(picture.with_suffix(".json"), column(seed))
    app.open(picture)
    app.press("Right")
    app.press("Open")
    assert app.workspace.on_loose_film
    return picture


def test_a_read_only_collection_is_searched_and_an_edit_says_why_it_fails(start, study, monkeypatch):
    on_connecting(monkeypatch, "query_only = ON")
    app = start(study.path)
    app.drag_along("F000_L2", 0.5, 1.5)
    expected = [match.shape_id for match in study.search("F000_L2", spans=app.search.query.spans)]
    assert app.matches == expected
    app.command("delete_shape")
    assert "read-only" in app.message()
    assert app.workspace.open_film.body("F000_L2")
    assert app.matches == expected
    assert not app.actions["undo"].isEnabled()


def test_an_edit_on_a_full_disk_is_refused_and_earlier_ones_can_be_undone(start, study, monkeypatch):
    on_connecting(monkeypatch, "max_page_count = 1")  # The file may not grow.
    app = start(study.path)
    app.drag_along("F000_L2", 0.5, 1.5)
    app.command("flip")
    state = study.state
    app.command("exclude")
    app.dialog.fields["Reason"].setText("a very long reason " * 1500)
    app.press("OK")
    assert "disk is full" in app.message()
    assert (study.state, app.workspace.chosen.shape.excluded) == (state, None)
    app.command("undo")
    assert not study.film("F000").flipped


def test_the_command_line_imports_while_the_window_edits_and_searches(app, study, tmp_path):
    table = write_outlines(tmp_path / "more.csv", shape_rows(30, seed=3, prefix="G"))
    app.drag_along("F000_L2", 0.5, 1.5)
    flips = 0
    with subprocess.Popen([sys.executable, "-m", "spinegui", "import", study.path, table]) as importer:
        while importer.poll() is None:
            app.command("flip")
            app.drag_along("F000_L2", 0.5, 1.5)
            flips += 1
    assert (importer.returncode, app.dialog) == (0, None)
    app.wait_until(lambda: len(app.films.entries) == 46 and app.search.page.result.total == 184)
    assert app.matches == [match.shape_id for match in study.search("F000_L2", spans=app.search.query.spans)]
    assert study.film("F000").flipped == bool(flips % 2)


def test_a_loose_shape_is_not_taken_for_the_stored_one_of_the_same_id(app, study, tmp_path):
    app.drag_along("F000_L2", 0.5, 1.5)
    app.click_tile(1)
    app.command("mark_right")
    open_loose(app, tmp_path, "F000")
    app.command("other_subjects")
    app.drag_along("F000_L2", 0.5, 1.5)
    assert (app.search.page.result.searched, app.search.marks) == (64, {})
    assert export_results(app, tmp_path / "out.csv")[0]["query"] == "F000_L2 (not in the collection)"
    record = json.loads((tmp_path / "out.query.json").read_text())
    assert "like vertebra F000 L2" in record["methods_sentence"]
    assert [match.shape_id for match in study.run(query_from_settings(record["query"]))] == app.matches
    export_figure(app, tmp_path / "out.svg", {"How many": 1})
    figure = (tmp_path / "out.svg").read_text("utf-8")
    assert "Matches for F000 L2" in figure and "loose" not in figure and figure.count("<image") == 2

    app.click_tile(2)
    app.command("mark_wrong")
    marks = app.search.marks
    app.press("Add it")
    assert (app.search.origin.body.id, app.search.marks) == ("F000-2_L2", marks)
    assert [each.origin.body.id for each in app.search.unsaved_marks] == ["F000_L2", "F000-2_L2"]


def test_a_film_that_is_loose_and_in_the_collection_does_not_match_itself(app, study, tmp_path):
    picture = open_loose(app, tmp_path, "own")
    app.drag_along("own_L2", 0.5, 1.5)
    study.import_sources(picture.parent, facing="right")
    app.wait_until(lambda: app.search.page.result.total == 68)
    assert app.workspace.on_loose_film
    assert app.matches == [match.shape_id for match in study.search("own_L2", spans=app.search.query.spans)]


def test_opening_a_loose_mask_again_keeps_its_edits_and_a_closed_one_comes_back(app, tmp_path):
    mask = Image.new("1", (240, 480))
    for outline in column(8).values():
        ImageDraw.Draw(mask).polygon(outline.ravel().tolist(), 1)
    mask.save(path := tmp_path / "mask.png")
    app.open(path)
    app.press("Right")
    app.press("Open")
    app.command("tool_edit")
    tip = app.on_outline("mask_2", 1.0)
    app.drag(np.linspace(tip, tip + 12, 4))
    edited = app.workspace.chosen.shape.outline
    app.find("F003")
    app.open(path)
    np.testing.assert_array_equal(app.workspace.open_film.body("mask_2").shape.outline, edited)
    app.press("Close it")
    app.press("Discard")
    app.open(path)
    app.press("Right")
    app.press("Open")
    assert len(app.workspace.open_film.bodies) == 4


def test_adding_a_film_twice_in_quick_succession_adds_it_once(app, study, tmp_path):
    open_loose(app, tmp_path, "own")
    app.actions["adopt"].trigger()
    app.actions["adopt"].trigger()
    app.settle()
    assert (len(study), app.dialog, app.workspace.open_film.film.id) == (68, None, "own")


def test_undoing_add_makes_the_film_loose_again_with_its_outlines(app, study, tmp_path):
    open_loose(app, tmp_path, "own")
    app.command("flip")
    app.press("Add it")
    app.command("undo")
    assert (len(study), app.workspace.on_loose_film, len(app.workspace.open_film.bodies)) == (64, True, 4)
    app.command("undo")
    assert not app.workspace.open_film.film.flipped
    app.command("redo")
    app.command("redo")
    assert (len(study), app.workspace.on_loose_film, app.workspace.loose.film_count()) == (68, False, 0)


def test_undo_does_not_reach_into_a_collection_that_was_open_before(app, study, tmp_path):
    app.command("flip")
    with make_collection(tmp_path / "other") as other:
        app.open(other.path)
    assert not app.actions["undo"].isEnabled()
    assert study.film("F000").flipped


def test_no_command_runs_in_the_moment_before_a_progress_bar_appears(app, study):
    go_on = threading.Event()
    app.dialogs.run("Working", lambda progress: go_on.wait(60), lambda _: None)
    app.command("flip", wait=False)
    go_on.set()
    app.settle()
    assert not study.film("F000").flipped


@pytest.mark.parametrize("command", ["export_results", "export_figure", "export_shapes", "copy"])
def test_nothing_is_exported_while_blind(app, command):
    app.window.grading.rename("AB")
    app.drag_along("F000_L2", 0.5, 1.5)
    app.command("blind")
    app.command(command)
    assert "Leave blind grading" in app.message()


def test_an_x_ray_opens_though_the_last_collection_does_not(start, tmp_path):
    (last := tmp_path / "last.spine").write_bytes(b"damaged " * 100)
    app = start()
    app.preferences.set("last", str(last))
    app.window.files.start(write_picture(tmp_path / "bare.png"))
    app.settle()
    assert "last.spine" in app.message()
    assert app.workspace.open_film.film.id == "bare"


def test_a_missing_last_collection_is_named_and_a_damaged_demo_is_made_again(start, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "spinegui.demo.write_demo", lambda folder, progress, reset: write_demo(folder, films=2)
    )
    write_demo(tmp_path / "home" / "demo", films=2).write_bytes(b"damaged " * 100)
    app = start()
    app.preferences.set("last", str(tmp_path / "gone.spine"))
    app.window.files.start(None)
    app.settle()
    assert "gone.spine" in app.message()
    assert app.workspace.is_demo
    assert app.matches

    open_loose(app, tmp_path, "own")
    app.drag_along("own_L2", 0.5, 1.5)
    app.command("save_query")
    assert "never go into the demo" in app.message()


def test_damaged_loose_films_are_set_aside(start, study, tmp_path):
    app = start()
    app.preferences.loose_films.write_bytes(b"damaged " * 100)
    app.window.files.start(study.path)
    app.settle()
    assert "loose.spine" in app.message()
    open_loose(app, tmp_path, "own")


def test_films_that_were_not_yet_recovered_outlast_the_window(start, tmp_path):
    app = start()
    make_collection(app.preferences.folder, name="loose.spine").close()
    app.close()
    with Collection.open(app.preferences.loose_films) as loose:
        assert len(loose) == 24


def test_a_dialog_in_mid_drag_ends_the_drag(app, study):
    app.command("tool_edit")
    tip, state = app.on_outline("F000_L2", 1.0), study.state
    app.drag(np.linspace(tip, tip + 20, 4), release=False)
    app.command("about")
    app.message()
    app.release(tip + 20)
    assert study.state == state
