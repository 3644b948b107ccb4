"""Coded exports, the figure's preview, and a pack for a colleague."""

from PySide6.QtCore import QPoint

from spinegui import Collection
from tests.gui.driver import SHIFT
from tests.imaging.dicom_files import write_dicom
from tests.making import column, pixels_of, write_labelme, write_rows


def tick(app, view, row):
    area = view.visualRect(view.model().index(row, 0))
    app.click(QPoint(area.left() + 10, area.center().y()), widget=view.viewport())


def test_a_coded_export_keeps_only_the_ticked_attributes(start, study, tmp_path):
    people = [{"film": "F001", "name": "Testname", "height": 171.25}]
    study.import_sources([], metadata=write_rows(tmp_path / "people.csv", people))
    app = start(study.path)
    app.command("export_shapes")
    app.press("Coded ids")
    names = app.dialog.fields[""].list.names
    assert [names.item(row).text() for row in range(names.count())] == ["name", "height"]
    tick(app, names, 1)
    app.press("OK")
    app.choose_file(tmp_path / "a.csv")
    text = (tmp_path / "a.csv").read_text("utf-8")
    assert "171.25" in text and "Testname" not in text and "F001" not in text


def test_the_preview_follows_the_settings_and_the_file_has_them(app, tmp_path):
    app.drag_along("F000_L2", 0.5, 1.5)
    app.command("export_figure", wait=False)
    app.wait_until(lambda: app.dialog)
    app.dialog.fields["How many"].setValue(2)
    app.settle()
    titled = app.dialog.preview.pixmap().height()
    app.press("Title")
    assert 0 < app.dialog.preview.pixmap().height() < titled
    app.press("OK")
    app.choose_file(tmp_path / "a.svg")
    text = (tmp_path / "a.svg").read_text("utf-8")
    assert text.count("d = ") == 2 and "Matches for" not in text


def test_a_pack_shows_its_pictures_and_leaves_out_the_unticked(app, study, tmp_path):
    app.command("pack")
    assert app.dialog.pictures.rowCount() == 16 and not app.dialog.enlarged.pixmap().isNull()
    tick(app, app.dialog.grid, 1)
    app.press("Pack")
    app.choose_file(tmp_path / "sent.spine")
    assert "15 with a picture" in app.dialog.summary.text()
    app.press("Close")
    with Collection.open(tmp_path / "sent.spine") as sent:
        assert [film.id for film in sent.films() if not film.has_image] == [study.coded("F001")]


def test_a_packs_form_says_what_goes_out_and_unticks_what_a_header_warns_of(start, study, tmp_path):
    write_dicom(tmp_path / "new" / "named.dcm", pixels_of(column(99).values()), BurnedInAnnotation="YES")
    write_labelme(tmp_path / "new" / "named.json", column(99), "named.dcm")
    ages = write_rows(tmp_path / "ages.csv", [{"film": "named", "age": 97}])
    study.import_sources(tmp_path / "new", facing="right", metadata=ages)
    app = start(study.path)
    app.command("pack")
    attributes = app.dialog.fields[""]
    assert attributes.names.item(0).text() == "age: goes out in whole years, and as 90 above that"
    assert "as they are: sex." in attributes.summary.text()
    assert app.dialog.pictures.unticked == ["named"]
    app.press("Pack")
    app.choose_file(tmp_path / "sent.spine")
    assert "17 films, 16 with a picture" in app.dialog.summary.text()


def test_a_sheet_of_the_matches_shows_its_pictures_and_leaves_out_the_unticked(app, study, tmp_path):
    app.drag_along("F000_L2", 0.5, 1.5)
    matches = set(app.matches)
    app.command("sheet")
    assert app.dialog.pictures.rowCount() == len(matches)
    tick(app, app.dialog.grid, 1)
    [unticked] = app.dialog.pictures.unticked
    app.press("Write")
    app.choose_file(tmp_path / "a.html")
    text = (tmp_path / "a.html").read_text("utf-8")
    assert {shape.id for shape in study.shapes() if study.coded(shape.id) in text} == matches - {unticked}


def test_a_sheet_of_a_selection_holds_only_that(app):
    app.command("show_gallery")
    app.click_thumbnail(1)
    app.click_thumbnail(3, SHIFT)
    app.command("sheet")
    assert app.dialog.pictures.rowCount() == 3
