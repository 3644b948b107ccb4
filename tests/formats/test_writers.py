import csv
import errno
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from spinegui.errors import Cancelled, ExportError
from spinegui.formats.annotations.labelme_writer import write_labelme
from spinegui.formats.atomic import replacing
from spinegui.formats.layouts.outline_table_writer import SHAPE_FIELDS, OutlineBatch, write_outline_table
from spinegui.formats.tables.reader import read_rows
from spinegui.formats.tables.writer import table_text, write_table
from spinegui.imaging.image_file import fingerprint
from spinegui.records import Film, Shape
from tests.formats.files import CORNERS, causes, labelme, noise, radiograph, read, write

TEXTS = [
    "=1+1",
    "+a",
    "-a",
    "@a",
    "'=1",
    "'a",
    'a,"b"\nc',
    "<r>&</r>",
    "'; DROP TABLE",
    "007",
    "腰椎",
    "_x0041_",
]
FILM = Film(
    "../CON: a",
    "007",
    "left",
    Path("/patients/Doe/a.dcm"),
    spacing=(0.125, 0.2),
    unit="mm at detector",
    turns=3,
)
OUTLINE = np.random.default_rng(0).uniform(-50, 3000, (40, 2))
ATTRIBUTES = {
    "Age": 61,
    "bmd": -1.125,
    "note": "=1+1",
    "source": "ward",
    "X": 2,
    "point": 1,
    "grade": "none",
    "review": "x",
}
SHAPES = [
    Shape("=a", FILM, "L3", "traced", OUTLINE, OUTLINE[:9], ATTRIBUTES, frozenset({3, 8}), "screw"),
    Shape(
        "007",
        FILM,
        None,
        "corners only",
        np.array(CORNERS),
        OUTLINE[:9],
        review="doubtful",
        reason="Flat, =1",
    ),
    Shape("7", Film("../con: A", "s"), "Disc", "drawn", np.array(CORNERS), OUTLINE[:9], {"bmd": 1.234}),
    Shape("b", Film("nul", "s", "right", spacing=(1.0, 2.0)), "T4", "NHANES DXA", OUTLINE + 1, OUTLINE[:9]),
]


def batch_of(shapes):
    return OutlineBatch(
        *([getattr(shape, name) for shape in shapes] for name in ("id", "film", "outline")),
        [{number: shape.landmarks[number - 1] for number in shape.corrected} for shape in shapes],
        [shape.given for shape in shapes],
        [[getattr(shape, name) for shape in shapes] for name in SHAPE_FIELDS]
        + [[shape.attributes.get(name) for shape in shapes] for name in ATTRIBUTES],
    )


def assert_unchanged(found):
    assert not causes(found, "refused")
    assert len(found.films) == 3
    again = {shape.id: shape for shape in found.shapes}
    assert len(again) == len(SHAPES)
    for shape in SHAPES:
        new, film = again[shape.id], shape.film
        assert (new.level, new.source, new.attributes) == (shape.level, shape.source, shape.attributes)
        assert (new.review, new.doubt, new.excluded) == (shape.review, shape.reason, shape.excluded)
        assert new.corrected == {number: tuple(shape.landmarks[number - 1]) for number in shape.corrected}
        assert np.array_equal(new.outline, shape.outline)
        assert (new.film.name, new.film.subject, new.film.facing) == (film.id, film.subject, film.facing)
        assert (new.film.spacing or (1, 1), new.film.unit or "px") == (film.spacing, film.unit)
        assert (new.film.turns or 0, new.film.image_name) == (film.turns, film.image and film.image.name)


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".xlsx"])
def test_an_outline_table_imports_again_unchanged(tmp_path, ending):
    path = tmp_path / f"out{ending}"
    write_outline_table(path, map(batch_of, (SHAPES[:3], SHAPES[3:])), list(ATTRIBUTES))
    assert_unchanged(read(path))
    assert {cells["image"] for _, cells in read_rows(path, {"image"})} == {"a.dcm", ""}


def test_labelme_files_import_again_unchanged(tmp_path):
    for _ in range(2):
        write_labelme(tmp_path / "out", iter(SHAPES), lambda film: noise() if film.image else None)
    files = sorted((tmp_path / "out").glob("*.json"))
    assert len(list(tmp_path.rglob("*.*"))) == 2 * len(files)
    assert [path.name for path in files] == ["_._CON_ a.json", "_._con_ A_2.json", "_nul.json"]
    assert not any("Doe" in path.read_text() for path in files)
    assert_unchanged(read(tmp_path))


def test_each_labelme_file_opens_on_its_own_picture(tmp_path):
    films = [Film(name, name, image=Path(name, "IM0001.dcm")) for name in "ab"] + [Film("c", "c")]
    pictures = {"a": noise(80, 60), "b": noise(50, 70)}
    shapes = [replace(SHAPES[0], film=film) for film in films]
    write_labelme(tmp_path, shapes, lambda film: pictures.get(film.id))
    for name in "abc":
        document = json.loads((tmp_path / f"{name}.json").read_text())
        pixels = np.asarray(Image.open(tmp_path / document["imagePath"]))
        if name in pictures:
            assert np.array_equal(pixels, pictures[name])
            assert (document["imageHeight"], document["imageWidth"]) == pixels.shape
        else:
            assert not pixels.any()
            assert (OUTLINE.max(axis=0) < pixels.shape[::-1]).all()
    assert [film.info for film in read(tmp_path).films] == [None] * 3
    assert {path.stat().st_mode for path in tmp_path.iterdir()} == {write(tmp_path / "x", "").stat().st_mode}


def test_a_users_picture_is_never_replaced_by_labelmes(tmp_path):
    content = radiograph(tmp_path / "a.png").read_bytes()
    film = Film("a", "a", image=tmp_path / "a.png", fingerprint=fingerprint(content))
    write_labelme(tmp_path, [replace(SHAPES[0], film=film)], lambda film: noise())
    assert read(tmp_path).films[0].image == film.image
    with pytest.raises(ExportError, match=r"a\.png is not from an export"):
        write_labelme(tmp_path, [replace(SHAPES[0], film=Film("a", "a"))], lambda film: None)
    assert film.image.read_bytes() == content


def test_a_labelme_file_that_is_held_leaves_the_earlier_export_whole(tmp_path, monkeypatch):
    shapes = [replace(SHAPES[0], film=Film(name, name)) for name in "abc"]
    write_labelme(tmp_path, shapes, lambda film: None)
    before, move = {path: path.read_bytes() for path in tmp_path.iterdir()}, Path.replace

    def held(source, target):
        if Path(target).name == "b.json":
            raise PermissionError(errno.EACCES, "Access is denied")
        return move(source, target)

    monkeypatch.setattr(Path, "replace", held)
    with pytest.raises(ExportError, match="another program"):
        write_labelme(tmp_path, [replace(shape, level="T1") for shape in shapes], lambda film: noise())
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_landmark_does_not_outlast_the_moving_of_its_outline(tmp_path):
    write_labelme(tmp_path, [replace(SHAPES[0], film=Film("a", "a"))], lambda film: None)
    document = json.loads((tmp_path / "a.json").read_text())
    document["shapes"][0]["points"] = (OUTLINE + 9000).tolist()
    assert read(write(tmp_path / "a.json", json.dumps(document))).shapes[0].corrected == {}


def test_labelme_files_with_work_in_them_are_never_overwritten(tmp_path):
    shapes = [replace(SHAPES[0], film=Film(name, name)) for name in "ab"]
    theirs = labelme(tmp_path / "b.json")
    with pytest.raises(ExportError, match=r"b\.json"):
        write_labelme(tmp_path, shapes, lambda film: None)
    assert list(tmp_path.iterdir()) == [theirs]

    theirs.unlink()
    write_labelme(tmp_path, shapes, lambda film: None)
    edited = theirs.read_text().replace('"L3"', '"L4"')
    write(theirs, edited)
    with pytest.raises(ExportError, match="changed by another program"):
        write_labelme(tmp_path, shapes, lambda film: None)
    assert theirs.read_text() == edited


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".XLSX"])
def test_text_comes_back_unchanged(tmp_path, ending):
    write_table(tmp_path / f"t{ending}", ["text", "n"], [[text, -1] for text in TEXTS])
    assert [cells["text"] for _, cells in read_rows(tmp_path / f"t{ending}", {"text"})] == TEXTS


def test_a_csv_file_is_plain_and_holds_no_formula(tmp_path):
    columns, rows = ["rank", "=id", "d"], [[np.int64(1), "=1+1", np.float64(-0.5)], [2, None, float("nan")]]
    write_table(tmp_path / "t.csv", columns, rows)
    text = (tmp_path / "t.csv").read_bytes().decode("ascii")
    assert list(csv.reader(text.splitlines())) == [
        ["rank", "'=id", "d"],
        ["1", "'=1+1", "-0.5"],
        ["2", "", ""],
    ]
    assert table_text(columns, rows, ",") == text


def test_a_workbook_holds_numbers_and_no_formula(tmp_path):
    write_table(tmp_path / "t.xlsx", ["a", "b"], [["=1+1", -2]])
    with zipfile.ZipFile(tmp_path / "t.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert "<t>=1+1</t>" in sheet
    assert "<v>-2" in sheet
    assert "<f>" not in sheet


@pytest.mark.parametrize("rows", [[], [["=腰", 1.5], [None, float("inf")]]])
def test_json_is_a_list_of_objects(tmp_path, rows):
    write_table(tmp_path / "t.json", ["a", "b"], rows)
    assert (
        json.loads((tmp_path / "t.json").read_bytes())
        == [{"a": "=腰", "b": 1.5}, {"a": None, "b": None}][: len(rows)]
    )


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".json"])
@pytest.mark.parametrize(
    ("fault", "error"), [(OSError(errno.ENOSPC, "No space left"), ExportError), (Cancelled(), Cancelled)]
)
def test_a_failed_export_leaves_the_earlier_file_whole(tmp_path, ending, fault, error):
    def rows():
        yield [1]
        raise fault

    path = write(tmp_path / f"t{ending}", "earlier")
    with pytest.raises(error):
        write_table(path, ["a"], rows())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("name", "cell", "cause"),
    [("t.txt", 1, "must end in"), ("no/t.csv", 1, "cannot be written"), ("t.xlsx", "a" * 40_000, "32,767")],
    ids=["ending", "folder", "long cell"],
)
def test_refusals(tmp_path, name, cell, cause):
    with pytest.raises(ExportError, match=cause):
        write_table(tmp_path / name, ["a"], [[cell]])
    assert not list(tmp_path.iterdir())


def test_a_new_file_has_ordinary_permissions(tmp_path):
    with replacing(tmp_path / "new.png") as temporary:
        assert temporary.suffix == ".png"
    assert (tmp_path / "new.png").stat().st_mode == write(tmp_path / "other", "").stat().st_mode
