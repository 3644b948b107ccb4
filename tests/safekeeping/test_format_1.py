"""format-1.spine was saved by spinegui 0.1.0 from simulated data. It must never be made again or changed."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from spinegui import Collection
from tests.contents import ids

KEPT = Path(__file__).with_name("format-1.spine")


@pytest.fixture
def kept(tmp_path):
    with Collection.open(shutil.copy(KEPT, tmp_path)) as collection:
        yield collection


def test_it_is_of_format_1(tmp_path):
    with closing(sqlite3.connect(shutil.copy(KEPT, tmp_path))) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)


def test_films_and_pictures(kept):
    assert [film.id for film in kept.films()] == ["F000", "F001", "F002", "embedded"]
    first, second, third = (kept.film(f"F00{n}") for n in range(3))
    assert (first.subject, first.facing, first.flipped, first.attributes) == (
        "FS000",
        "right",
        True,
        {"site": "007"},
    )
    assert (second.spacing, second.unit) == ((0.25, 0.25), "mm")
    assert (third.turns, third.facing) == (2, "left")
    assert kept.images.read("embedded").pixels.shape == (150, 200)


def test_shapes_and_their_edits(kept):
    assert len(kept) == 13
    assert {shape.source for shape in kept.shapes()} == {"simulated"}
    shape = kept.shape("F000_L1")
    assert (shape.outline.shape, shape.corrected) == ((48, 2), {2})
    assert shape.outline.sum() == pytest.approx(9639.846)
    np.testing.assert_allclose(shape.landmarks[1], [98.752, 48.019], atol=0.001)
    assert [kept.shape(f"F000_L{n}").level for n in (2, 3, 5)] == ["T12", None, "L5"]
    assert kept.shape("F001_L1").excluded == "blurred"


def test_grades(kept):
    said = {(g.rater, g.name, g.value) for g in kept.grades.of(["F000_L1"])}
    assert said == {("AB", "type", "claw"), ("AB", "severity", "severe"), ("CD", "type", "traction")}
    assert kept.shape("F000_L1").attributes == {
        "site": "007",
        "age": 40,
        "sex": "female",
        "superior_type": "disputed",
        "superior_severity": "severe",
    }


def test_saved_queries_and_codes(kept):
    saved = kept.queries.get("claws")
    assert (saved.marks, saved.remarks) == ({"F001_L2": True, "F001_L3": False}, ())
    assert set(ids(kept.run(saved.query))) == {"F000_L2", "F000_L3", "F000_L4", "F001_L2"}
    assert len(kept.run(kept.queries.get("sketch").query)) == 11
    assert kept.coded("F000") == "Xe945241b8eab32"


def test_it_can_be_worked_on_and_remembers_deletions(kept, tmp_path):
    table = tmp_path / "deleted.csv"
    table.write_text(
        "shape_id,x,y\n" + "".join(f"gone,{x},{y}\n" for x, y in [(0, 0), (9, 0), (9, 7), (0, 7)])
    )
    assert kept.import_sources(table, facing="right").shapes == 0
    kept.edit.delete_shape("F000_L2")
    assert "F000_L2" not in ids(kept.search("F000_L1", part="whole"))
    kept.history.undo()
    assert "F000_L2" in ids(kept.search("F000_L1", part="whole"))
