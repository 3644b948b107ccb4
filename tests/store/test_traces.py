"""What must not stay in a collection's file, and the files that it must not forget."""

import base64
import io
import shutil

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from spinegui import Collection
from spinegui.imaging.reader import read_radiograph
from spinegui.store.embedded_pictures import without_tags
from spinegui.table.index.index_file import index_folder
from tests.making import column, pixels_of, write_labelme, write_outlines, write_picture, write_rows


def picture_with_a_name(kind, orientation=1, **options):
    tags, text = Image.Exif(), PngImagePlugin.PngInfo()
    tags.update({0x010E: "Example^Ann", 0x0112: orientation})
    text.add_text("Patient", "Example^Ann")
    named = {"pnginfo": text} if kind == "PNG" else {"comment": "Example^Ann"}
    Image.fromarray(pixels_of()).save(file := io.BytesIO(), kind, exif=tags, **named, **options)
    return file.getvalue() + b"Example^Ann"


def embed(path, content):
    return write_labelme(path, column(3), imageData=base64.b64encode(content).decode())


@pytest.mark.parametrize(
    "picture",
    [("JPEG", 1, {}), ("JPEG", 1, {"progressive": True}), ("JPEG", 6, {}), ("PNG", 1, {}), ("PNG", 3, {})],
)
def test_an_embedded_picture_keeps_its_pixels_and_loses_its_tags(empty, tmp_path, picture):
    content = picture_with_a_name(*picture[:2], **picture[2])
    empty.import_sources(file := embed(tmp_path / "a.json", content), facing="right")
    assert b"Example" not in empty.path.read_bytes()
    np.testing.assert_array_equal(empty.images.read("a").pixels, read_radiograph(content).pixels)
    assert empty.import_sources(file).unchanged == 4


def test_a_deleted_film_leaves_no_bytes_and_does_not_come_back(study, tmp_path):
    file = embed(tmp_path / "Example Ann.json", picture_with_a_name("JPEG"))
    table = write_rows(tmp_path / "m.csv", [{"film": "Example Ann", "note": "a private note"}])
    study.import_sources(file, facing="right", metadata=table)
    study.grades.set(["Example Ann_L1"], "", "AB", remark="a private remark")
    traces = [b"a private", study.images.embedded("Example Ann")[3000:3040], column(3)["L1"].tobytes()[:64]]
    assert [trace in study.path.read_bytes() for trace in traces] == [True] * 3
    study.prepare_crops()
    for path in index_folder(study.path).glob("*.arrays"):
        path.unlink()
    with Collection.open(study.path) as other:
        other.prepare_index()
    assert all(b"Example" in path.read_bytes() for path in index_folder(study.path).iterdir())
    study.edit.delete_film("Example Ann")
    assert not any(trace in study.path.read_bytes() for trace in traces)
    study.close()
    for path in (study.path, *index_folder(study.path).iterdir()):
        assert b"Example" not in path.read_bytes()
    with Collection.open(study.path) as reopened:
        assert reopened.import_sources(file, facing="right").films == 0
        assert (len(reopened.search("F000_L1", part="whole", top=99)), reopened.check()) == (23, [])


def test_a_source_is_known_after_it_is_moved_copied_or_edited(empty, tmp_path):
    write_outlines(tmp_path / "old" / "t.csv", [{"shape_id": "a", "outline": column()["L1"]}])
    write_picture(tmp_path / "old" / "x.png")
    empty.import_sources(tmp_path / "old", facing="right")
    table = shutil.move(tmp_path / "old", tmp_path / "new") / "t.csv"
    assert empty.came_from(shutil.copy(table, tmp_path / "COPY.csv")) and empty.came_from(
        table.with_name("x.png")
    )
    with table.open("a") as file:
        file.write("\n")
    assert empty.came_from(table)
    other = write_rows(tmp_path / "t.csv", [{"a": 1}])
    assert not empty.came_from(other)
    empty.note_source(other)
    assert empty.came_from(other)


def test_a_study_reached_through_a_link_finds_its_images_after_a_move(tmp_path):
    write_picture(tmp_path / "share" / "study" / "films" / "x.png")
    try:
        (drive := tmp_path / "drive").symlink_to(tmp_path / "share", target_is_directory=True)
        drive.stat()  # Wine makes no link, and does not say so.
    except OSError:
        pytest.skip("links cannot be made here")
    with Collection.create(drive / "study" / "s.spine") as study:
        study.import_sources(drive / "study" / "films")
    with Collection.open(shutil.move(tmp_path / "share" / "study", tmp_path / "moved") / "s.spine") as study:
        assert study.images.read("x") is not None


def test_an_embedded_pictures_damaged_tags_give_no_warning(recwarn):
    Image.new("L", (8, 8)).save(jpeg := io.BytesIO(), "JPEG", exif=b"Exif\0\0II*\0\x08\0\0\0\x05\0")
    assert b"Exif" not in without_tags(jpeg.getvalue())
    assert not recwarn.list
