"""A grade stays with the corner that was read, and a table's value with its level."""

import numpy as np
import pytest

from spinegui import Collection
from spinegui.errors import InputError
from spinegui.reports.grades import import_grades
from spinegui.reports.shapes import export_shapes
from tests.contents import contents
from tests.making import make_collection, write_rows

SHAPE = "F000_L2"


@pytest.fixture(params=[False, True], ids=["bare", "pictured"])
def graded(request, tmp_path):
    with make_collection(tmp_path, films=2, images=request.param) as study:
        study.grades.set([SHAPE], "superior", "AB", type="claw", severity="severe")
        study.grades.set([SHAPE], "", "AB", genant=2)
        yield study


def said(study, rater="AB"):
    return {grade.attribute: grade.value for grade in study.grades.of() if grade.rater == rater}


AS_READ = {"superior_type": "claw", "superior_severity": "severe", "genant": 2}


def test_the_other_facing_sets_a_corners_grades_aside_until_it_is_changed_back(graded):
    before = contents(graded)
    graded.edit.set_facing("F000", "left")
    assert said(graded) == {"genant": 2} and "superior_type" not in graded.shape(SHAPE).attributes
    assert graded.history.timeline.done[-1].label == "Change facing, which set aside 2 grades"
    notes = graded.grades.set_aside()
    assert [note.subject for note in notes] == [SHAPE] * 2 and "posterior" in notes[0].cause
    graded.history.undo()
    assert contents(graded) == before
    graded.history.redo()
    graded.grades.set([SHAPE], "superior", "AB", type="none")
    graded.edit.set_facing("F000", "right")
    assert said(graded) == AS_READ and "'none'" in graded.grades.set_aside()[0].cause
    assert graded.check() == []


@pytest.mark.parametrize("quarters", [[2], [1, 1], [-1, -1], [3, 3, 3, 1]])
def test_a_film_that_is_turned_over_keeps_the_grade_on_the_same_piece_of_bone(graded, quarters):
    tip = graded.shape(SHAPE).landmarks[7]
    for turn in quarters:
        graded.edit.turn("F000", turn)
    assert said(graded) == {"inferior_type": "claw", "inferior_severity": "severe", "genant": 2}
    assert np.linalg.norm(graded.shape(SHAPE).landmarks[8] - tip) < 5


def test_an_import_that_changes_the_facing_lists_what_it_sets_aside(graded, tmp_path):
    table = write_rows(tmp_path / "m.csv", [{"film": "F000", "facing": "left"}])
    report = graded.import_sources([], metadata=table, replace=True)
    assert sum("is set aside" in note.cause for note in report.notes) == 2 == len(graded.grades.set_aside())


@pytest.mark.parametrize("steps", [1, 20])
def test_an_outline_that_is_moved_onto_another_bone_leaves_its_grades_behind(graded, steps):
    outline = graded.shape(SHAPE).outline
    graded.edit.delete_shape("F000_L3")
    graded.edit.set_outline(SHAPE, outline + 4)
    assert said(graded) == AS_READ
    for step in range(1, steps + 1):
        graded.edit.set_outline(SHAPE, outline + np.array([0, 100 * step / steps]))
    assert said(graded) == {}
    assert ["another bone" in note.cause for note in graded.grades.set_aside()] == [True] * 3


@pytest.mark.parametrize("returned", ["pack.spine", "grades.csv"])
@pytest.mark.parametrize(
    ("there", "here", "expected"),
    [
        ("turn", "", {"inferior_type": "traction"}),
        ("", "turn", {"inferior_type": "traction"}),
        ("swap", "swap", {"superior_type": "traction"}),
        ("swap", "", {}),
        ("", "swap", {}),
        ("move", "", {}),
        ("", "move", {}),
    ],
)
def test_grades_come_back_to_the_corner_that_was_read(graded, tmp_path, returned, there, here, expected):
    def change(study, how, shape):
        if how == "turn":
            study.edit.turn(shape.film.id, 2)
        elif how == "swap":
            study.edit.set_facing(shape.film.id, "left")
        elif how == "move":
            study.edit.set_outline(shape.id, shape.outline + np.array([0, 100]))

    graded.pack(tmp_path / "pack.spine")
    with Collection.open(tmp_path / "pack.spine") as pack:
        change(pack, there, shape := pack.shape(graded.coded(SHAPE)))
        pack.grades.set([shape.id], "superior", "CD", type="traction")
        export_shapes(pack, tmp_path / "grades.csv", "grades")
    change(graded, here, graded.shape(SHAPE))
    own = said(graded)
    count, notes = import_grades(graded, tmp_path / returned)
    assert (said(graded, "CD"), said(graded), count) == (expected, own, len(expected))
    assert bool(notes) == (not expected)
    before = contents(graded)
    assert import_grades(graded, tmp_path / returned)[0] == 0 and contents(graded) == before


def test_a_grade_that_a_colleague_gave_before_swapping_the_facing_counts_here(graded, tmp_path):
    graded.pack(tmp_path / "pack.spine")
    with Collection.open(tmp_path / "pack.spine") as pack:
        pack.grades.set([graded.coded(SHAPE)], "inferior", "CD", type="both")
        pack.edit.set_facing(graded.coded("F000"), "left")
    assert import_grades(graded, tmp_path / "pack.spine") == (1, [])
    assert said(graded, "CD") == {"inferior_type": "both"}


def genants(study):
    return {s.level: s.attributes["genant"] for s in study.shapes_on("F000") if "genant" in s.attributes}


@pytest.mark.parametrize("levels", [{"L2": 2}, {"T12": 0, "L1": 1, "L2": 2}])
def test_a_row_that_was_joined_by_level_follows_the_level(study, tmp_path, levels):
    rows = [{"film": "F000", "level": level, "genant": value} for level, value in levels.items()]
    study.import_sources([], metadata=(table := write_rows(tmp_path / "m.csv", rows)))
    before = contents(study)
    study.edit.renumber("F000_L2", "L1")
    assert genants(study) == levels and study.values("genant", ["F000_L3"]) == [2]
    study.history.undo()
    assert contents(study) == before
    study.edit.renumber("F000_L2", "L1")
    rows[-1]["genant"] = 3
    assert study.import_sources([], metadata=write_rows(table, rows)).refused
    study.import_sources([], metadata=table, replace=True)
    assert genants(study) == levels | {"L2": 3}
    study.edit.set_level("F000_L3", None)
    assert "genant" not in study.shape("F000_L3").attributes


def test_a_row_that_was_joined_by_id_stays_with_its_body(study, tmp_path):
    study.import_sources([], metadata=write_rows(tmp_path / "m.csv", [{"shape_id": SHAPE, "genant": 2}]))
    study.edit.renumber(SHAPE, "L1")
    assert genants(study) == {"L1": 2}


def test_counting_off_the_end_of_the_column_is_refused(study):
    before = contents(study)
    with pytest.raises(InputError, match="leaves no level"):
        study.edit.renumber("F000_L4", "C1")
    study.edit.renumber("F000_L4", "L4")
    assert contents(study) == before
