import subprocess
import sys

import pytest
from pydicom.uid import BasicTextSRStorage, MediaStorageDirectoryStorage

from spinegui.errors import Cancelled, InputError
from spinegui.formats.sources import read_sources
from tests.formats.files import (
    BODY,
    CORNERS,
    causes,
    csv_text,
    dicom,
    labelme,
    mark,
    outline_rows,
    radiograph,
    read,
    write,
)


def test_images_are_found_by_content_as_separate_films(tmp_path):
    for name in ("1.2.840.5", "1.2.840.6", "A.DCM", "one/IM0001", "two/IM0001", "患者 à/腰椎.dcm"):
        dicom(tmp_path / name)
    dicom(tmp_path / "bare", preamble=False)
    for name in ("b.jpg", "b.png"):
        radiograph(tmp_path / name)
    found = read(tmp_path)
    assert [film.name for film in found.films] == [
        "1.2.840.5",
        "1.2.840.6",
        "A",
        "b",
        "b",
        "bare",
        "IM0001",
        "IM0001",
        "腰椎",
    ]
    assert len({film.image for film in found.films}) == 9
    assert not found.notes


def test_junk_is_passed_over(tmp_path):
    dicom(tmp_path / "DICOMDIR", pixels=False, SOPClassUID=MediaStorageDirectoryStorage)
    dicom(tmp_path / "report.dcm", pixels=False, SOPClassUID=BasicTextSRStorage)
    radiograph(tmp_path / "._x.png")
    radiograph(tmp_path / "study.spine-index" / "thumbnail.png")
    junk = {
        "index.html": "<html>a, b</html>",
        "Thumbs.db": b"\xd0\xcf\x11\xe0" + bytes(600),
        "notes.txt": "",
        "viewer.exe": bytes(range(256)) * 9,
        "old.zip": b"PK\x03\x04",
        "~$book.xlsx": "lock",
        "study.spine": b"SQLite format 3\0",
        "study.spine-journal": "",
        "settings.json": '{"zoom": 2}',
        "films.csv": "image,facing\na.png,left\n",
    }
    for name, content in junk.items():
        write(tmp_path / name, content)
    found = read(tmp_path)
    assert not found.films
    assert [note.kind for note in found.notes] == ["passed over"] * 14
    assert any("films.csv" in cause and "--metadata" in cause for cause in causes(found, "passed over"))


def test_a_named_file_that_we_cannot_read_is_refused(tmp_path):
    assert "not an image" in causes(read(write(tmp_path / "a.dcm", "plain text")), "refused")[0]
    assert "--metadata" in causes(read(write(tmp_path / "f.csv", "film,age\na,1\n")), "refused")[0]


def test_a_path_that_does_not_exist(tmp_path):
    with pytest.raises(InputError, match=r"no file or folder .*gone"):
        read(tmp_path, tmp_path / "gone")


def test_front_views_are_left_out_with_their_outlines(tmp_path):
    for view in ("AP", "PA", "LL"):
        dicom(tmp_path / f"{view}.dcm", ViewPosition=view)
    labelme(tmp_path / "AP.json", image="AP.dcm")
    found = read(tmp_path)
    assert ([film.name for film in found.films], found.shapes) == (["LL"], [])
    assert len(causes(found, "left out")) == 2


def test_bad_files_are_listed_once_and_the_rest_import(tmp_path):
    radiograph(tmp_path / "good.png")
    for path in (dicom(tmp_path / "a.dcm"), radiograph(tmp_path / "b.png"), labelme(tmp_path / "c.json")):
        write(path, path.read_bytes()[:-40])
    write(tmp_path / "d.png", "")
    labelme(tmp_path / "b.json", image="b.png")
    found = read(tmp_path)
    assert [(film.name, bool(film.image)) for film in found.films] == [("b", False), ("good", True)]
    refused = sorted(note.subject for note in found.notes if note.kind == "refused")
    assert refused == [str(tmp_path / name) for name in ("a.dcm", "b.png", "c.json", "d.png")]


def test_an_image_and_its_annotations_are_one_film(tmp_path):
    image = radiograph(tmp_path / "a.png")
    labelme(tmp_path / "a.json")
    labelme(tmp_path / "more" / "a.json", mark("L3", CORNERS), mark("L4", CORNERS), image="../a.png")
    rows = outline_rows("s", "a.png", "left", points=[[x + 1, y] for x, y in BODY])
    write(tmp_path / "t.csv", csv_text([["shape_id", "x", "y", "image", "facing"], *rows]))
    found = read(tmp_path, image, tmp_path / "more" / "..")
    assert [(film.image, film.facing) for film in found.films] == [(image, "left")]
    assert [(shape.level, shape.source) for shape in found.shapes] == [
        ("L3", "imported"),
        ("L4", "corners only"),
        (None, "imported"),
    ]
    assert all(shape.film is found.films[0] for shape in found.shapes)


def test_annotations_that_disagree_about_a_film(tmp_path):
    radiograph(tmp_path / "a.png")
    for side in ("left", "right"):
        write(
            tmp_path / f"{side}.csv",
            csv_text([["shape_id", "x", "y", "image", "facing"], *outline_rows(side, "a.png", side)]),
        )
    found = read(tmp_path)
    assert [shape.id for shape in found.shapes] == ["left"]
    assert "right.csv: It disagrees with left.csv" in causes(found, "refused")[0]


def test_an_annotation_does_not_take_the_namesake_of_its_image(tmp_path):
    for folder in ("one", "two", "three"):
        labelme(tmp_path / folder / "a.json")
    image = radiograph(tmp_path / "one" / "a.png")
    assert [film.image for film in read(tmp_path).films] == [image, None, None]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_a_link_to_a_folder_above_is_followed_once(tmp_path):
    radiograph(tmp_path / "a.png")
    (tmp_path / "again").symlink_to(tmp_path)
    assert len(read(tmp_path).films) == 1


def test_cancel_stops_a_table_midway(tmp_path):
    def progress(stage, done, total):
        if "t.csv" in stage:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_sources(
            [write(tmp_path / "t.csv", csv_text([["shape_id", "x", "y"], *outline_rows("a")]))], progress
        )


def test_what_a_search_loads_is_light():
    modules = ", ".join(
        f"spinegui.formats.{name}" for name in ("found", "levels", "cells", "atomic", "tables.writer")
    )
    code = (
        f"import sys, {modules}; print(sorted({{'numpy', 'polars', 'PIL', 'xlsxwriter'}} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
