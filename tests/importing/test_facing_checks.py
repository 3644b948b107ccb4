"""What an import asks of its pictures: their facing, and the bodies that a table of levels is about."""

import pytest
from PIL import Image

from spinegui.demo.films import simulate_film
from spinegui.errors import SpineError
from spinegui.outlining.model import Model
from spinegui.records import Doubt
from tests.making import write_labelme, write_rows

FILM = simulate_film(60, "lumbar", "right", size=(500, 700))
OUTLINES = {vertebra.level: vertebra.outline for vertebra in FILM.vertebrae if vertebra.level[0] == "L"}


@pytest.fixture
def image(tmp_path):
    Image.fromarray(FILM.pixels).save(tmp_path / "f.png")
    return tmp_path / "f.png"


@pytest.fixture
def outlined(image):
    return write_labelme(image.with_suffix(".json"), OUTLINES)


def states(study):
    return {(shape.review, shape.reason, shape.excluded) for shape in study.shapes()}


CHECKED, BACKWARDS = {("checked", None, None)}, {("doubtful", Doubt.FACES_RIGHT, None)}


def test_a_facing_that_the_picture_contradicts_is_doubtful_until_it_is_mended(empty, outlined):
    report = empty.import_sources(outlined, facing="left")
    assert (states(empty), report.doubtful, empty.films_to_teach()) == (BACKWARDS, len(OUTLINES), [])
    empty.edit.set_outline("f_L2", OUTLINES["L2"] + 1)
    empty.edit.renumber("f_L2", "L1")
    assert states(empty) == BACKWARDS
    empty.edit.exclude("f_L3", Doubt.FACES_RIGHT)
    empty.edit.set_facing("f", "right")
    assert states(empty) == CHECKED


def test_an_import_that_changes_a_facing_asks_the_picture_too(empty, outlined, tmp_path):
    empty.import_sources(outlined, facing="right")
    assert states(empty) == CHECKED
    table = write_rows(tmp_path / "m.csv", [{"film": "f", "facing": "left"}])
    empty.import_sources([], metadata=table, replace=True)
    assert states(empty) == BACKWARDS
    empty.import_sources(outlined, facing="right", replace=True)
    assert states(empty) == CHECKED
    empty.import_sources(outlined, facing="left", replace=True)
    assert states(empty) == BACKWARDS


def test_a_picture_that_comes_after_its_outlines_is_asked(empty, image, tmp_path):
    empty.import_sources(write_labelme(tmp_path / "first" / "f.json", OUTLINES, "f.png"), facing="left")
    assert states(empty) == CHECKED
    empty.import_sources(image)
    assert states(empty) == BACKWARDS


def test_outlines_come_in_with_a_remark_if_the_networks_cannot_be_loaded(empty, outlined, monkeypatch):
    def fail():
        raise SpineError("No runtime.")

    monkeypatch.setattr(Model, "shipped", fail)
    report = empty.import_sources(outlined, facing="right")
    assert (report.shapes, [note.cause for note in report.notes]) == (len(OUTLINES), ["No runtime."])


@pytest.mark.parametrize("together", [True, False])
def test_a_table_of_levels_reaches_the_bodies_that_are_outlined_after_it(empty, image, tmp_path, together):
    table = write_rows(tmp_path / "m.csv", [{"film": "f", "level": "L2", "genant": 2}])
    report = empty.import_sources(image, metadata=table, outline=together)
    assert report.joins[0].unmatched == (() if together else ("f",))
    empty.outlining.run()
    assert [(s.level, s.attributes) for s in empty.shapes() if s.attributes] == [("L2", {"genant": 2})]
