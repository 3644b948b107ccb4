import base64
import shutil

import numpy as np
import pytest

from spinegui import Collection
from spinegui.errors import CollectionError, InputError
from tests.contents import contents, ids
from tests.making import body, column, write_labelme, write_picture


@pytest.fixture
def loose(tmp_path):
    """A film that was opened on its own and worked on."""
    (tmp_path / "temporary").mkdir()
    with Collection.create(tmp_path / "temporary" / "loose.spine") as collection:
        collection.import_sources(write_picture(tmp_path / "x" / "xray.png", column().values()))
        collection.edit.set_facing("xray", "right")
        collection.edit.flip("xray")
        collection.edit.calibrate("xray", (0, 0), (100, 0), 35)
        for level, outline in column(levels=("L1", "L2")).items():
            collection.edit.add_shape("xray", outline, level)
        collection.edit.set_landmark("xray_1", 2, (100, 40))
        collection.edit.exclude("xray_2", "blurred")
        collection.grades.set(["xray_1"], "superior", "AB", type="claw")
        yield collection


def assert_work_is_there(collection, film_id, loose):
    film, first, second = collection.film(film_id), *collection.shapes_on(film_id)[:2]
    assert (film.facing, film.flipped, film.unit, film.spacing) == ("right", True, "mm", (0.35, 0.35))
    assert first.corrected == {2}
    np.testing.assert_allclose(first.landmarks[1], loose.shape("xray_1").landmarks[1])
    assert first.attributes["superior_type"] == "claw"
    assert second.excluded == "blurred"
    assert collection.images.read(film_id).pixels.shape == (480, 240)


def test_a_film_comes_with_all_its_work_as_one_step(study, loose):
    before = contents(study)
    assert study.adopt(loose, "xray") == "xray"
    assert_work_is_there(study, "xray", loose)
    assert "xray_1" in ids(study.search("F000_L1", part="whole", top=100))
    after = contents(study)
    assert study.history.undo().film == "xray"
    assert contents(study) == before
    study.history.redo()
    assert contents(study) == after


def test_adopting_twice_adds_nothing(study, loose):
    study.adopt(loose, "xray")
    before = contents(study)
    assert study.adopt(loose, "xray") == "xray"
    assert contents(study) == before


def test_another_film_of_the_same_name_stays_apart(empty, loose, tmp_path):
    empty.import_sources(write_picture(tmp_path / "y" / "xray.png", seed=5), facing="left")
    empty.edit.add_shape("xray", body(9), "L1")
    assert empty.adopt(loose, "xray") == "xray-2"
    assert [shape.id for shape in empty.shapes_on("xray-2")] == ["xray-2_1", "xray-2_2"]
    assert empty.film("xray-2").subject == "xray-2"
    assert_work_is_there(empty, "xray-2", loose)
    assert empty.film("xray").facing == "left"


def test_the_same_film_is_merged(empty, loose, tmp_path):
    empty.import_sources(shutil.copy(tmp_path / "x" / "xray.png", tmp_path / "copy.png"), facing="right")
    empty.edit.add_shape("copy", column()["L1"], "L1")
    empty.edit.add_shape("copy", column()["L4"], "L4")
    empty.grades.set(["copy_1"], "inferior", "CD", type="none")
    before = contents(empty)
    assert empty.adopt(loose, "xray") == "copy"
    assert [shape.label for shape in empty.shapes_on("copy")] == ["copy L1", "copy L2", "copy L4"]
    assert_work_is_there(empty, "copy", loose)
    assert {grade.rater for grade in empty.grades.of()} == {"AB", "CD"}
    empty.history.undo()
    assert contents(empty) == before


def test_opposite_facings_of_one_outlined_film_are_not_merged(empty, loose, tmp_path):
    empty.import_sources(tmp_path / "x" / "xray.png", facing="left")
    empty.edit.add_shape("xray", column()["L4"], "L4")
    before = contents(empty)
    with pytest.raises(InputError, match="another facing"):
        empty.adopt(loose, "xray")
    assert contents(empty) == before


def test_an_embedded_picture_comes_along(study, empty, tmp_path):
    data = write_picture(tmp_path / "gone" / "picture.png").read_bytes()
    file = write_labelme(tmp_path / "a" / "a.json", column(), imageData=base64.b64encode(data).decode())
    empty.import_sources(file, facing="right")
    assert study.images.embedded(study.adopt(empty, "a")) == data


def test_the_demo_adopts_nothing(study, loose):
    study.mark_as_demo()
    with pytest.raises(CollectionError, match="demo"):
        study.adopt(loose, "xray")


def test_an_image_file_is_known_by_content_or_by_place(loose, tmp_path):
    image = tmp_path / "x" / "xray.png"
    assert loose.film_with_image(shutil.copy(image, tmp_path / "renamed.png")) == "xray"
    assert loose.film_with_image(write_picture(tmp_path / "y" / "xray.png", seed=1)) is None
    assert loose.film_with_image(write_picture(image, seed=2)) == "xray"
    assert loose.film_with_image(tmp_path / "absent.png") is None
