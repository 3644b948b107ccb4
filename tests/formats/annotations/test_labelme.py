import base64
import json

import numpy as np
import pytest
from PIL import Image

from spinegui.formats.image_finder import ImageFinder
from tests.formats.files import (
    BODY,
    CORNERS,
    causes,
    image_bytes,
    labelme,
    mark,
    noise,
    radiograph,
    read,
    write,
)

EMBEDDED = image_bytes(noise())


@pytest.mark.parametrize("reference", ["..\\films\\a.png", "../films/A.PNG"])
def test_the_image_is_found_outside_the_import(tmp_path, reference):
    image = radiograph(tmp_path / "films" / "a.png")
    (shape,) = read(labelme(tmp_path / "marks" / "x.json", image=reference, imageData=None).parent).shapes
    assert (shape.film.name, shape.film.image, shape.film.info.width) == ("a", image, 80)
    assert (shape.level, shape.source, shape.outline.tolist()) == ("L3", "imported", BODY)


@pytest.mark.parametrize(
    "reference", ["D:\\old\\a.png", "\\\\server\\share\\a.png", "before_renaming.png", None]
)
def test_a_stale_path_gives_way_to_the_image_beside(tmp_path, reference):
    image = radiograph(tmp_path / "a.png")
    labelme(tmp_path / "a.json", image=reference)
    assert [film.image for film in read(tmp_path).films] == [image]


def test_the_film_is_named_as_its_image_is_on_disk(tmp_path):
    radiograph(tmp_path / "IMAGES" / "a.png")
    (film,) = read(labelme(tmp_path / "x.json", image="A.PNG")).films
    assert (film.name, film.image.parts[-2:]) == ("a", ("IMAGES", "a.png"))


def test_files_of_one_name_are_each_looked_at_a_few_times(tmp_path, monkeypatch):
    for number in range(60):
        labelme(tmp_path / str(number) / "IM0001.json", image="IM0001.png")
    looks, info = [], ImageFinder.info
    monkeypatch.setattr(ImageFinder, "info", lambda self, path: looks.append(path) or info(self, path))
    assert len(read(tmp_path).films) == 60
    assert len(looks) < 10 * 60


def test_embedded_data_is_used_only_without_the_file(tmp_path):
    path = labelme(tmp_path / "a.json", imageData=base64.b64encode(EMBEDDED).decode())
    (film,) = read(path).films
    assert (film.image, film.embedded, film.info.height) == (None, EMBEDDED, 60)
    radiograph(tmp_path / "a.png")
    assert read(path).films[0].embedded is None


@pytest.mark.parametrize("more", [{}, {"imageData": None}, {"imageData": "!broken"}])
def test_with_no_image_the_outlines_come_alone(tmp_path, more):
    found = read(labelme(tmp_path / "a.json", **more))
    assert [(s.film.info, s.film.image_name) for s in found.shapes] == [(None, "a.png")]
    assert not causes(found, "refused")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    image = radiograph(tmp_path / "côté.png")
    text = json.dumps({"shapes": [mark()], "imagePath": image.name}, ensure_ascii=False)
    assert read(write(tmp_path / "x.json", text.encode(encoding))).shapes[0].film.image == image


def test_an_image_of_another_size_is_not_put_under_the_outlines(tmp_path):
    radiograph(tmp_path / "a.png")
    found = read(labelme(tmp_path / "a.json", imageWidth=160, imageHeight=120))
    assert found.shapes[0].film.image is None
    assert "160 x 120" in causes(found, "remark")[0]


def test_the_size_is_that_after_exif_orientation(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    image = write(tmp_path / "a.jpg", image_bytes(noise(80, 60), "JPEG", exif=exif))
    (shape,) = read(labelme(tmp_path / "a.json", image="a.jpg", imageWidth=60, imageHeight=80)).shapes
    assert (shape.film.image, shape.outline.tolist()) == (image, BODY)


def test_other_marks_are_counted_and_never_closed(tmp_path):
    others = [mark(kind=kind) for kind in ("rectangle", "line", "linestrip", "linestrip", "circle", "point")]
    found = read(labelme(tmp_path / "a.json", mark("l 4"), *others))
    assert [shape.level for shape in found.shapes] == ["L4"]
    assert "1 circle, 1 line, 2 linestrip, 1 point, 1 rectangle" in causes(found, "passed over")[0]


@pytest.mark.parametrize(
    "points", [[*BODY, [1, None]], [*BODY, [1, "x"]], [*BODY, [float("nan"), 1]], BODY[:2], None]
)
def test_a_bad_shape_is_refused_and_the_rest_import(tmp_path, points):
    found = read(labelme(tmp_path / "a.json", mark(), mark("L4", points)))
    assert len(found.shapes) == 1
    assert "a.json: Shape 2 (L4)" in causes(found, "refused")[0]


def test_named_points_are_four_corners(tmp_path):
    places = {"top left": 0, "top right": 1, "bottom left": 3, "bottom right": 2}
    points = [mark(f"C3 {place}", [CORNERS[index]], "point") for place, index in places.items()]
    partial = [
        mark(f"C2 {place}", [[1, 2]], "point") for place in ("bottom left", "bottom right", "centroid")
    ]
    found = read(labelme(tmp_path / "a.json", *partial, *points))
    assert [(s.level, s.source, s.outline.tolist()) for s in found.shapes] == [
        ("C3", "corners only", CORNERS)
    ]
    assert "C2 has 2 of its four corners" in causes(found, "passed over")[0]
    assert "marked twice" in causes(read(labelme(tmp_path / "a.json", *points, points[0])), "refused")[0]


def test_flags_and_description_are_attributes(tmp_path):
    path = labelme(tmp_path / "a.json", mark(flags={"fractured": True}, description="wedge"))
    assert read(path).shapes[0].attributes == {"fractured": "true", "description": "wedge"}


def test_a_painted_shape(tmp_path):
    patch = base64.b64encode(image_bytes(np.ones((30, 40), np.uint8))).decode()
    (shape,) = read(labelme(tmp_path / "a.json", mark("L3", [[10, 20], [49, 49]], "mask", mask=patch))).shapes
    assert np.allclose([shape.outline.min(axis=0), shape.outline.max(axis=0)], [[10, 20], [50, 50]], atol=0.1)


def test_the_real_corner_files_find_their_films(shared_data):
    found = read(shared_data / "film-corners")
    assert [shape.source for shape in found.shapes] == ["corners only"] * 8
    assert [film.image.parent for film in found.films] == [shared_data / "films"] * 3
