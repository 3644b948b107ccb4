"""From a collection to a sheet, through a browser, and back."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

from spinegui.reports import export_sheet, import_grades
from tests.reports.outputs import read_csv
from tests.reports.sheet.browser import Reader, start_chromium


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with start_chromium(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def reader(browser, tmp_path):
    (downloads := tmp_path / "downloads").mkdir()
    yield Reader(browser, downloads)
    assert [entry["message"] for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


def shape_on_show(reader, study):
    return {study.coded(shape.id): shape.id for shape in study.shapes()}[reader["code"].text]


def said(study):
    return {(g.shape, g.corner, g.rater, g.name): g.value for g in study.grades.of() if g.value is not None}


def colours(reader):
    data = base64.b64decode(reader.picture().partition(",")[2])
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB")).astype(int)


def test_spurs_are_graded_over_two_sittings_and_come_back(study, out, reader):
    export_sheet(study, sheet := out / "sheet.html", where="film=F001")
    reader.open(sheet, "AB")
    order = []
    for keys in ("c3", "n"):
        order.append(shape_on_show(reader, study))
        reader.type(keys)
    reader.browser.get("about:blank")
    reader.open(sheet)
    assert (reader["place"].text, reader["count"].text) == ("Case 3 of 4", "AB: 2 of 4 left")
    for keys in ("t1", "u"):
        order.append(shape_on_show(reader, study))
        reader.type(keys)
    assert reader["end"].is_displayed()
    reader.type("c" + "d" + "r2")  # One key too many, and then the lower corner of the first case.
    assert import_grades(study, first := reader.save()) == (8, [])
    assert said(study) == {
        (order[0], "superior", "AB", "type"): "claw",
        (order[0], "superior", "AB", "severity"): "severe",
        (order[1], "superior", "AB", "type"): "none",
        (order[2], "superior", "AB", "type"): "traction",
        (order[2], "superior", "AB", "severity"): "slight",
        (order[3], "superior", "AB", "type"): "unreadable",
        (order[0], "inferior", "AB", "type"): "bridging",
        (order[0], "inferior", "AB", "severity"): "moderate",
    }
    reader.type(Keys.ARROW_LEFT)
    ActionChains(reader.browser).key_down(Keys.SHIFT).send_keys("n").key_up(Keys.SHIFT).perform()
    assert import_grades(study, reader.save()) == (2, [])
    assert import_grades(study, first) == (0, []) and len(said(study)) == 6


def test_a_grade_comes_back_to_the_corner_that_was_read(study, out, reader):
    ids = ["F000_L1", "F001_L2", "F002_L3"]
    export_sheet(study, out / "sheet.html", shape_ids=ids)
    reader.open(out / "sheet.html", "AB")
    reader.type("c1" * 3)
    study.edit.set_level("F000_L1", "T12")
    study.edit.turn("F001", 2)
    study.edit.set_facing("F002", "left")
    _, notes = import_grades(study, reader.save())
    assert {key[:2] for key in said(study)} == {("F000_L1", "superior"), ("F001_L2", "inferior")}
    assert {note.subject for note in notes} == {"F002_L3"}
    study.edit.set_facing("F002", "right")
    assert study.values("superior_type", ["F002_L3"]) == ["claw"]


def test_a_named_scale_and_a_reader_stay_text_and_go_on_in_another_browser(study, out, reader):
    scale, name = '</script><img src=x onerror="1/x()">$script é', '=<b>Zoë</b>, "B"'
    export_sheet(study, sheet := out / "sheet.html", where="film=F000", scale=scale)
    reader.open(sheet, name)
    first = shape_on_show(reader, study)
    reader.type("c" + "02")
    assert reader["count"].text == f"{name}: 2 of 4 left" and scale in reader["what"].text
    table = reader.save()
    assert read_csv(table)[0]["rater"] == f"'{name}"
    reader.browser.execute_script("localStorage.clear()")
    reader.open(sheet, name)
    reader["file"].send_keys(str(table))
    reader.wait_until(lambda: "2 of 4 left" in reader["count"].text)
    third = shape_on_show(reader, study)
    reader.type("v" + "genant\n" + "7" + "3")
    assert import_grades(study, reader.save()) == (3, [])
    assert said(study).items() >= {((first, "", name, scale), 0), ((third, "", name, "genant"), 3)}


def test_another_reader_at_the_same_browser_sees_no_grades(study, out, reader):
    export_sheet(study, out / "sheet.html", where="film=F000")
    reader.open(out / "sheet.html", "AB")
    reader.type("nn")
    reader.open(out / "sheet.html", "CD")
    assert reader["count"].text == "CD: 4 of 4 left"


def test_the_picture_is_zoomed_and_windowed_and_has_no_outline_until_asked(study, out, reader):
    export_sheet(study, out / "sheet.html", shape_ids=["F001_L2"])
    reader.open(out / "sheet.html", "AB")
    plain = colours(reader)
    height, width = plain.shape[:2]
    rows, columns = np.nonzero(plain[..., 0] - plain[..., 2] > 100)
    assert rows.max() < height / 2 and columns.min() > width / 2  # The arrow at the upper anterior corner.
    assert not (plain[..., 2] - plain[..., 0] > 30).any()
    reader.type("h")
    assert ((outlined := colours(reader))[..., 2] - outlined[..., 0] > 30).any()
    reader.type("h+")
    assert (colours(reader) > 128).sum() > 1.2 * (plain > 128).sum()
    reader.type("f")
    ActionChains(reader.browser).drag_and_drop_by_offset(reader["view"], 0, 120).perform()
    assert colours(reader).mean() < 0.8 * plain.mean()
    reader.type("f")
    np.testing.assert_array_equal(colours(reader), plain)
