import base64
import shutil

import numpy as np
import pytest

from spinegui import Collection
from spinegui.errors import CollectionError, InputError
from spinegui.records import DetectedBody, Detection, Doubt
from tests.contents import contents, ids
from tests.making import body, column, write_labelme, write_picture, write_rows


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


@pytest.fixture
def both(empty, tmp_path):
    """A collection and an opened film's, which have the same bare film."""
    image = write_picture(tmp_path / "x" / "xray.png", column().values())
    with Collection.create(tmp_path / "opened.spine") as opened:
        for collection in (empty, opened):
            collection.import_sources(image)
        yield empty, opened


def detect(collection, shift=0, facing="right", **found):
    bodies = (DetectedBody(outline + shift, level, 0.2, **found) for level, outline in column().items())
    collection.edit.add_detected("xray", Detection(tuple(bodies), facing, negative=True))


def records(collection):
    return {table: rows for table, rows in contents(collection).items() if table != "deleted"}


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


@pytest.mark.parametrize("facing", ["left", None])
@pytest.mark.parametrize("is_image_lost", [False, True])
def test_a_new_film_is_stored_just_as_it_was(both, tmp_path, facing, is_image_lost):
    _, opened = both
    detect(opened, facing=facing, unclear=frozenset({"inferior"}), reason=Doubt.FAINT)
    table = write_rows(tmp_path / "m.csv", [{"film": "xray", "level": f"L{n}", "Genant": n} for n in (2, 5)])
    opened.import_sources([], metadata=table)
    opened.edit.delete_shape("xray_4")
    opened.edit.set_level("xray_1", None)
    opened.grades.set(["xray_3"], "superior", "AB", type="claw")
    opened.edit.set_outline("xray_3", body(5, (120, 400)))
    assert opened.grades.set_aside()
    if is_image_lost:
        opened.film("xray").image.unlink()
    with Collection.create(tmp_path / "new.spine") as new:
        new.adopt(opened, "xray")
        assert new.grades.set_aside() == opened.grades.set_aside()
        assert records(new) == records(opened)


def test_a_deleted_film_can_be_added_again(study, loose):
    study.edit.delete_film(study.adopt(loose, "xray"))
    assert_work_is_there(study, study.adopt(loose, "xray"), loose)
    assert [shape.id for shape in study.shapes_on("xray")] == ["xray_1", "xray_2"]


def test_a_bare_film_is_turned_as_the_opened_one_is(both):
    held, opened = both
    held.edit.set_facing("xray", "left")
    opened.edit.turn("xray", 2)
    detect(opened)
    held.adopt(opened, "xray")
    for name in ("facing", "turns", "negative"):
        assert getattr(held.film("xray"), name) == getattr(opened.film("xray"), name)
    np.testing.assert_allclose(held.shape("xray_1").landmarks, opened.shape("xray_1").landmarks)


@pytest.mark.parametrize("shift", [0, 5])
def test_a_detection_gives_way_to_an_accepted_outline_and_keeps_the_work_on_it(both, shift):
    held, opened = both
    detect(held, unclear=frozenset({"superior"}))
    held.edit.set_landmark("xray_1", 2, (100, 40))
    held.grades.set(["xray_1"], "inferior", "CD", type="none")
    detect(opened, shift, unclear=frozenset({"superior"}))
    opened.edit.accept("xray_1")
    opened.edit.set_level("xray_1", "T12")
    opened.edit.settle_corner("xray_1", "superior")
    opened.edit.set_landmark("xray_1", 5, (110, 115))
    held.adopt(opened, "xray")
    first, second, *_ = held.shapes_on("xray")
    assert (first.id, first.review, first.level, first.corrected) == ("xray_1", "checked", "T12", {2, 5})
    assert (first.unclear, first.attributes["inferior_type"]) == (set(), "none")
    np.testing.assert_array_equal(first.outline, column()["L1"] + shift)
    np.testing.assert_array_equal(second.outline, column()["L2"])
    assert second.review == "unchecked"


def test_an_edit_takes_the_place_of_the_outline_that_it_was_made_from(both, tmp_path):
    held, opened = both
    file = write_labelme(tmp_path / "x" / "xray.json", column())
    for collection, shape_id, level in ((held, "xray_L1", "L1"), (opened, "xray_L2", "L2")):
        collection.import_sources(file, facing="right")
        collection.edit.set_outline(shape_id, column()[level] + 5)
    held.adopt(opened, "xray")
    for shape, shift in zip(held.shapes_on("xray"), (5, 5, 0, 0), strict=True):
        np.testing.assert_array_equal(shape.outline, column()[shape.level] + shift)
    assert held.import_sources(file).unchanged == 4


def test_two_drawings_of_one_body_are_not_merged_unless_they_are_nearly_equal(both):
    held, opened = both
    for collection, shift in ((held, 0), (opened, 5)):
        collection.edit.set_facing("xray", "right")
        collection.edit.add_shape("xray", column()["L1"] + shift, "L1")
    opened.edit.add_shape("xray", column()["L2"], "L2")
    before = contents(held)
    with pytest.raises(InputError, match="another outline of the body xray_1"):
        held.adopt(opened, "xray")
    assert contents(held) == before
    opened.edit.set_outline("xray_1", column()["L1"] + 0.01)
    held.adopt(opened, "xray")
    assert len(held) == 2
    np.testing.assert_array_equal(held.shape("xray_1").outline, column()["L1"])


def test_attributes_are_filled_in_and_those_of_the_collection_stand(both, tmp_path):
    for collection, values in zip(both, ({"age": 50}, {"age": 60, "site": "A"}), strict=True):
        collection.import_sources([], metadata=write_rows(tmp_path / "m.csv", [{"film": "xray", **values}]))
    held, opened = both
    assert held.film(held.adopt(opened, "xray")).attributes == {"age": 50, "site": "A"}


def test_an_embedded_picture_comes_along(study, empty, tmp_path):
    data = write_picture(tmp_path / "gone" / "picture.png").read_bytes()
    file = write_labelme(tmp_path / "a" / "a.json", column(), imageData=base64.b64encode(data).decode())
    empty.import_sources(file, facing="right")
    assert study.images.embedded(study.adopt(empty, "a")) == data


def test_the_demo_adopts_nothing(study, loose):
    study.mark_as_demo()
    with pytest.raises(CollectionError, match="demo"):
        study.adopt(loose, "xray")
