import shutil

import pytest

from spinegui import Collection
from spinegui.errors import InputError
from tests.making import make_collection, write_picture


@pytest.fixture
def pictured(tmp_path):
    with make_collection(tmp_path / "lab", films=2, images=True) as collection:
        yield collection


def test_a_collection_moved_with_its_images_finds_them(pictured, tmp_path):
    pictured.close()
    moved = shutil.move(tmp_path / "lab", tmp_path / "archive")
    with Collection.open(moved / "study.spine") as study:
        assert study.film("F000").image == moved / "images" / "F000.png"
        assert study.images.read("F000").pixels.shape == (480, 240)
        assert study.film_with_image(moved / "images" / "F001.png") == "F001"


def test_a_copy_beside_other_images_of_the_same_names_shows_its_own(pictured, tmp_path):
    write_picture(tmp_path / "other" / "images" / "F000.png", seed=8)
    with Collection.open(shutil.copy(pictured.path, tmp_path / "other")) as copy:
        assert (copy.images.read("F000").pixels == pictured.images.read("F000").pixels).all()


def test_lost_images_are_located_by_content(pictured, tmp_path):
    moved = shutil.move(tmp_path / "lab" / "images", tmp_path / "disk")
    (moved / "F000.png").rename(moved / "renamed.png")
    write_picture(moved / "F001.png", seed=8)
    with pytest.raises(InputError, match="Locate images"):
        pictured.images.read("F000")
    assert len(pictured.search("F000_L1", part="whole")) == 7
    assert pictured.images.locate(tmp_path) == (1, 1)
    assert pictured.film("F000").image == moved / "renamed.png"
    assert pictured.images.read("F000") is not None
    pictured.history.undo()
    assert pictured.film("F000").image.name == "F000.png"


def test_a_changed_image_is_shown_only_once_accepted(pictured, tmp_path):
    image = write_picture(pictured.film("F000").image, seed=8)
    with pytest.raises(InputError, match="has changed"):
        pictured.images.read("F000")
    with pytest.raises(InputError, match="100 × 100 pixels"):
        pictured.images.choose("F000", write_picture(tmp_path / "small.png", size=(100, 100)))
    pictured.images.choose("F000", image)
    assert pictured.images.read("F000") is not None


def test_a_film_may_have_no_image(study):
    assert study.images.read("F000") is None
    assert study.images.locate(study.path.parent) == (0, 0)


def test_an_image_file_is_known_by_content_or_by_place(pictured, tmp_path):
    image = tmp_path / "lab" / "images" / "F000.png"
    assert pictured.film_with_image(shutil.copy(image, tmp_path / "renamed.png")) == "F000"
    assert pictured.film_with_image(write_picture(tmp_path / "y" / "F000.png", seed=1)) is None
    assert pictured.film_with_image(write_picture(image, seed=2)) == "F000"
    assert pictured.film_with_image(tmp_path / "absent.png") is None
