"""A film that was saved with bone dark."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from spinegui import Collection
from spinegui.records import DetectedBody, Detection
from tests.making import column, pixels_of

DETECTION = Detection(tuple(map(DetectedBody, column().values())), "right", negative=True)
BONE, GROUND = (80, 120), (5, 5)


@pytest.fixture
def study(empty, tmp_path):
    Image.fromarray(255 - pixels_of(column().values())).save(tmp_path / "a.png")
    empty.import_sources(tmp_path / "a.png")
    return empty


def has_bone_bright(study, film_id="a"):
    radiograph = study.images.read(film_id)
    greys = radiograph.default_window.greys(radiograph.pixels)
    return greys[BONE] > 180 and greys[GROUND] < 80


def test_it_is_read_with_bone_bright_once_it_is_known(study):
    as_saved = study.images.read("a")
    assert not has_bone_bright(study)
    study.edit.add_detected("a", DETECTION)
    assert study.film("a").negative and has_bone_bright(study)
    # What was read before it was known is corrected too, for the networks and for the crops.
    assert np.array_equal(
        study.outlining.picture(study.film("a"), as_saved).pixels, study.images.read("a").pixels
    )
    study.crops.keep("a", as_saved)
    table = study.table()
    (crop,) = table.crops(table.rows(["a_1"]), cut=False)
    assert crop[len(crop) // 2, len(crop) // 2] > 150
    study.history.undo()
    assert np.array_equal(study.images.read("a").pixels, as_saved.pixels)


def test_the_networks_speak_of_the_picture_that_they_were_given(study):
    study.edit.add_detected("a", DETECTION)
    study.edit.add_detected("a", replace(DETECTION, negative=False))
    assert has_bone_bright(study)
    bright = study.table().crops(study.table().rows(["a_1"]))[0]
    study.edit.add_detected("a", DETECTION)
    assert not study.film("a").negative and not has_bone_bright(study)
    assert abs(study.table().crops(study.table().rows(["a_1"]))[0].astype(int) - bright).mean() > 100


def test_a_pack_holds_it_with_bone_bright(study, tmp_path):
    study.edit.add_detected("a", DETECTION)
    study.pack(tmp_path / "pack.spine")
    with Collection.open(tmp_path / "pack.spine") as pack:
        shape = pack.shape(study.coded("a_1"))
        x, y = shape.outline.mean(0).astype(int)
        assert not shape.film.negative and pack.images.read(shape.film.id).pixels[y, x] > 140
