import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

from spinegui import Collection
from spinegui.editing.images import Images
from spinegui.store.upright import contour_of
from spinegui.table.crop_square import disc_square, framed
from spinegui.table.index.index_file import index_folder
from tests.making import body, make_collection, write_picture


@pytest.fixture
def filmed(tmp_path):
    with make_collection(tmp_path, films=2, levels=("L1", "L2"), images=True) as collection:
        yield collection


@pytest.fixture
def decoded(monkeypatch):
    """The films whose images have been read."""
    films, read = [], Images.read
    monkeypatch.setattr(
        Images, "read", lambda images, film_id: films.append(film_id) or read(images, film_id)
    )
    return films


def crop(collection, shape_id, **settings):
    table = collection.table()
    return table.crops(table.rows([shape_id]), **settings)[0]


def fits(picture, *contours):
    """Whether the bright bone lies under the outlines."""
    mask = Image.new("1", picture.shape)
    for contour in contours:
        ImageDraw.Draw(mask).polygon((contour.ring * len(picture)).ravel().tolist(), 1)
    return np.mean((picture > 128) == np.array(mask)) > 0.96


@pytest.mark.parametrize("film", ["F000", "F001"])
def test_a_crop_lies_under_its_frame_whichever_way_the_film_faces(filmed, film):
    upper, lower = (contour_of(shape) for shape in filmed.shapes_on(film))
    assert fits(crop(filmed, f"{film}_L1"), framed(upper), framed(lower, upper))
    disc = crop(filmed, f"{film}_L1", disc="below")
    assert fits(disc, *map(disc_square(upper, lower).holding, (upper, lower)))
    assert np.array_equal(crop(filmed, f"{film}_L2", disc="above"), disc)
    assert crop(filmed, f"{film}_L2", disc="below") is None


def test_a_film_is_decoded_once_for_all_its_crops_and_for_good(filmed, decoded):
    assert crop(filmed, "F000_L1", cut=False) is None
    first = crop(filmed, "F000_L1")
    filmed.grades.set(["F000_L1"], "superior", "AB", type="claw")
    with Collection.open(filmed.path) as again:
        assert np.array_equal(crop(again, "F000_L1"), first) and crop(again, "F000_L2", disc="above").any()
    assert decoded == ["F000"]


def test_a_whole_spine_is_not_cut_up_for_one_picture(tmp_path):
    with make_collection(tmp_path, films=1, levels=[f"T{n}" for n in range(1, 10)], images=True) as spine:
        assert crop(spine, "F000_T3").any() and crop(spine, "F000_T4", cut=False) is None
        assert crop(spine, "F000_T4").any() and crop(spine, "F000_T3", cut=False).any()


def test_a_film_at_hand_is_not_decoded_again_and_another_film_is_not_taken_for_it(filmed, decoded):
    radiograph = filmed.images.read("F000")
    for film in ("F000", "F001", "absent"):
        filmed.crops.keep(film, radiograph)
    assert crop(filmed, "F000_L2", cut=False).any() and crop(filmed, "F001_L2", cut=False) is None
    assert decoded == ["F000"]


def test_a_crop_is_renewed_with_its_outline_pose_or_image(filmed):
    image = filmed.film("F000").image
    seen = [crop(filmed, "F000_L1")]
    for change in (
        lambda: filmed.edit.set_outline("F000_L1", body(9, (110, 80))),
        lambda: filmed.edit.set_facing("F000", "left"),
        lambda: filmed.images.choose("F000", write_picture(image, size=filmed.images.size("F000"))),
    ):
        change()
        assert crop(filmed, "F000_L1", cut=False) is None
        seen.append(crop(filmed, "F000_L1"))
    assert len({picture.tobytes() for picture in seen}) == 4


@pytest.mark.parametrize("finish", [lambda study: study.prepare_crops(), Collection.close])
def test_preparing_cuts_what_is_missing_and_nothing_stays_of_a_deleted_film(filmed, decoded, finish):
    filmed.prepare_crops()
    filmed.prepare_crops()
    assert decoded == ["F000", "F001"] and len(filmed.crops.file.names()) == 6
    gone = filmed.crops.cut("F001").values()
    filmed.edit.delete_film("F001")
    finish(filmed)
    kept = b"".join(path.read_bytes() for path in index_folder(filmed.path).iterdir())
    assert len(filmed.crops.file.names()) == 3 and not any(data[-200:] in kept for data in gone)


def test_a_missing_image_gives_no_crop(filmed, tmp_path):
    shutil.rmtree(tmp_path / "images")
    filmed.prepare_crops()
    assert crop(filmed, "F000_L1") is None


@pytest.mark.parametrize("damage", [lambda data: b"notes" * 999, lambda data: data.replace(b"JFIF", b"JFIX")])
def test_damaged_crops_are_cut_again(filmed, damage):
    expected = crop(filmed, "F000_L1")
    (file,) = index_folder(filmed.path).glob("crops*")
    file.write_bytes(damage(file.read_bytes()))
    assert crop(filmed, "F000_L1", cut=False) is None
    assert np.array_equal(crop(filmed, "F000_L1"), expected)
    filmed.prepare_crops()
    with Collection.open(filmed.path) as again:
        assert np.array_equal(crop(again, "F000_L1", cut=False), expected)
