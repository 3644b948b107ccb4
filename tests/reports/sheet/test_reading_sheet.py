import base64
import io
import json
import re

import numpy as np
import pytest
from PIL import Image

from spinegui.errors import SpineError
from spinegui.gui.shell.command_table import MENUS, Menu
from spinegui.reports import export_sheet
from spinegui.reports.sheet import reading_sheet
from tests.imaging.dicom_files import write_dicom
from tests.making import body, column, make_collection, pixels_of, write_labelme


def cases_in(path):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', path.read_text("utf-8"))[1])[
        "cases"
    ]


def greys_of(case):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(case["picture"].partition(",")[2]))))


def import_film(study, folder, pixels, outlines, facing="right", **header):
    write_dicom(folder / "film" / "named.dcm", pixels, **header)
    write_labelme(folder / "film" / "named.json", outlines, "named.dcm")
    study.import_sources(folder / "film", facing=facing)


def test_a_sheet_is_blind(study, out):
    study.grades.set(["F000_L1"], "superior", "Testname", type="claw")
    study.edit.exclude("F000_L2", "Testname")
    sheet = export_sheet(study, out / "a.html")
    export_sheet(study, out / "b.html")
    first, second = ([case["code"] for case in cases_in(out / name)] for name in ("a.html", "b.html"))
    assert first != second and sorted(first) == sorted(second)
    assert set(first) == {study.coded(shape.id) for shape in study.shapes() if not shape.excluded}
    assert "39 cases, 39 with a picture. Left out as excluded or doubtful: 1." in str(sheet)
    text = re.sub('base64,[^"]*', "", (out / "a.html").read_text("utf-8"))
    assert not re.search(r"F00|FS00|\bL[1-4]\b|Testname|female|study|https?:", text)


@pytest.mark.parametrize("facing", ["left", "right"])
def test_a_case_faces_right_and_holds_only_the_pixels_round_its_body(empty, tmp_path, facing):
    outline = body(centre=(300, 300), facing=facing)
    pixels = pixels_of([outline], (600, 600))
    front = 330 if facing == "right" else 260
    pixels[275:285, front : front + 10] = 255
    pixels[:225] = 255
    import_film(empty, tmp_path, pixels, {"L3": outline}, facing)
    export_sheet(empty, tmp_path / "a.html")
    greys = greys_of(*cases_in(tmp_path / "a.html"))
    side = len(greys)
    assert greys[:12].max() < 10 and greys[side // 4 : side // 2, side // 2 :].max() > 220
    assert greys[side // 4 :, : side // 2].max() < 220


def test_a_case_whose_picture_is_withheld_is_left_out_and_named(study, out, tmp_path):
    import_film(study, tmp_path, pixels_of(column(77).values()), column(77), BurnedInAnnotation="YES")
    sheet = export_sheet(study, out / "a.html", where="level=L1", without=[study.coded("F000_L1"), "F001_L1"])
    assert (len(cases_in(out / "a.html")), [note.subject for note in sheet.notes]) == (8, ["named_L1"])
    with pytest.raises(SpineError, match="shows who the patient is"):
        export_sheet(study, out / "a.html", where="film=named")
    assert len(export_sheet(study, out / "a.html", where="film=named", with_burnt_in=True).cases) == 4


def test_a_film_without_an_image_goes_as_an_outline(tmp_path):
    with make_collection(tmp_path, films=1) as study:
        export_sheet(study, tmp_path / "a.html")
    assert [(case["picture"], case["simulated"]) for case in cases_in(tmp_path / "a.html")] == [
        (None, True)
    ] * 4


def test_two_hundred_of_the_noisiest_cases_would_stay_under_ten_megabytes(empty, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (1500, 1500), np.uint8)
    import_film(empty, tmp_path, pixels, {"L3": (body() - (120, 80)) * 5 + 750})
    export_sheet(empty, tmp_path / "a.html")
    [case] = cases_in(tmp_path / "a.html")
    assert 5e6 < (tmp_path / "a.html").stat().st_size + 199 * len(json.dumps(case)) < 10e6


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("a.html", {"where": "levle=L1"}, "levle"),
        ("a.html", {"where": "age>old"}, "old"),
        ("a.html", {"where": "age>200"}, "passes age>200"),
        ("a.html", {"scale": "a;b"}, "'a;b' cannot name a scale"),
        ("a.html", {"without": ["F999"]}, "F999"),
        ("a.csv", {}, "must end in one of .html"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(study, out, name, settings, cause):
    with pytest.raises(SpineError, match=cause):
        export_sheet(study, out / name, **settings)
    assert list(out.iterdir()) == []


def test_too_many_pictures_are_refused(study, out, monkeypatch):
    monkeypatch.setattr(reading_sheet, "MOST_PICTURES", 39)
    with pytest.raises(SpineError, match="40 with 40"):
        export_sheet(study, out / "a.html")


def test_the_keys_are_the_windows():
    def commands(entries):
        for entry in filter(None, entries):
            yield from commands(entry.entries) if isinstance(entry, Menu) else [entry]

    keys = {command.name: command.keys for command in commands(MENUS)}
    assert all(keys[f"{name}_{value}"] == key for key, name, value in reading_sheet.SPUR_KEYS)
    others = ("other_corner", "grade_attribute", "withdraw", "hide_outlines", "invert", "fit")
    assert [keys[name] for name in others] == ["D", "V", "Shift+N", "H", "I", "F"]
