"""Backups, the demo's reset, changed images, and crops that are cut ahead."""

import shutil
from pathlib import Path

from spinegui import Collection
from spinegui.demo import FIRST_QUERY, write_demo
from tests.making import shape_rows, write_outlines, write_picture
from tests.safekeeping.test_format_2 import FORMAT_2


def restore(app, backup):
    app.choose_file(backup)
    app.press("Restore")
    assert "is restored" in app.message()


def test_a_collection_is_checked_backed_up_and_restored(app, study, tmp_path):
    app.command("check")
    assert "sound" in app.dialog.summary.text()
    app.press("Close")
    app.command("back_up")
    app.choose_file(tmp_path / "monday.spine")
    app.command("delete_film")
    app.press("Delete")
    app.command("restore")
    restore(app, tmp_path / "monday.spine")
    assert (len(app.films.entries), app.actions["undo"].isEnabled()) == (16, False)


def test_a_damaged_collection_offers_to_restore_a_backup(start, study, tmp_path):
    study.back_up(tmp_path / "monday.spine")
    study.close()
    study.path.write_bytes(study.path.read_bytes()[:5000])
    app = start(study.path)
    app.press("Restore a backup")
    restore(app, tmp_path / "monday.spine")
    assert len(app.workspace.collection) == 64


def test_the_demo_is_reset(start, tmp_path, monkeypatch):
    monkeypatch.setattr("spinegui.demo.write_demo", lambda *given, **how: write_demo(*given, films=2, **how))
    app = start()
    app.command("demo")
    app.view.setFocus()
    app.command("delete_shape")
    assert not app.matches
    app.command("reset_demo")
    app.press("Reset")
    assert app.grid.tiles[0].body.id == FIRST_QUERY.shape_id


def test_a_changed_image_shows_its_new_pixels_once_it_is_accepted(app, study):
    image, before = study.film("F000").image, app.view.grab().toImage()
    write_picture(image, seed=5)
    app.command("choose_image")
    app.choose_file(image)
    assert (app.workspace.open_film.radiograph.pixels == study.images.read("F000").pixels).all()
    assert app.view.grab().toImage() != before


def test_crops_are_cut_in_the_background(app):
    table = app.workspace.collection.table()
    app.wait_until(lambda: all(crop is not None for crop in table.crops(table.where(), cut=False)))
    assert app.search.page is None


def test_the_encoding_of_a_table_can_be_chosen(app, study, tmp_path):
    table = write_outlines(tmp_path / "more.csv", shape_rows(1, seed=4, prefix="Ж"))
    table.write_bytes(table.read_text(encoding="utf-8").encode("koi8-r"))
    app.open(table)
    app.press("Text encoding")
    app.dialog.fields["Encoding"].setCurrentText("koi8-r")
    app.press("OK")
    app.press("Import")
    with Collection.open(study.path) as fresh:
        assert fresh.film("Ж000")


def test_opening_an_earlier_collection_says_where_it_is_kept(start, tmp_path):
    app = start(Path(shutil.copyfile(FORMAT_2, tmp_path / "old.spine")))
    assert "old-format-2.spine" in app.message() and len(app.workspace.collection) == 23
