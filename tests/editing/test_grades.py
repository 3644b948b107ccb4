import shutil
from dataclasses import replace

import numpy as np
import pytest

from spinegui import Collection
from spinegui.errors import InputError
from spinegui.store.grades import Grade
from tests.contents import contents
from tests.making import write_rows

SHAPE = "F000_L1"


def shown(study, name):
    """As the shape has it, which must be as filters and tables have it."""
    value = study.shape(SHAPE).attributes.get(name)
    assert value == (study.values(name, [SHAPE])[0] if name in study.table().names else None)
    return value


def grade(value, hour, rater="AB", shape=SHAPE):
    return Grade(shape, "superior", rater, "type", value, f"2026-01-01T{hour:02}:00:00.000+00:00")


def test_raters_overwrite_nobody_and_the_most_common_word_counts(study):
    said = []
    for rater, kind in (("AB", "claw"), ("CD", "traction"), ("EF", "traction"), ("EF", None), ("CD", "claw")):
        study.grades.set([SHAPE], "superior", rater, type=kind)
        said.append(shown(study, "superior_type"))
    assert said == ["claw", "disputed", "traction", "disputed", "claw"]
    assert study.values("superior_type@AB", [SHAPE, "F000_L2"]) == ["claw", None]
    assert [(each.rater, each.value) for each in study.grades.of()] == [
        ("AB", "claw"),
        ("CD", "claw"),
        ("EF", None),
    ]


def test_a_grade_wins_over_an_imported_value_until_withdrawn(study, tmp_path):
    row = {"shape_id": SHAPE, "superior_type": "claw", "superior_severity": "severe"}
    study.import_sources([], metadata=write_rows(tmp_path / "m.csv", [row]))
    study.grades.set([SHAPE], "superior", "AB", type="none")
    assert (shown(study, "superior_type"), shown(study, "superior_severity")) == ("none", None)
    study.grades.set([SHAPE], "superior", "AB", type=None)
    assert (shown(study, "superior_type"), shown(study, "superior_severity")) == ("claw", "severe")


@pytest.mark.parametrize(
    ("shapes", "corner", "rater", "kind"),
    [
        ([SHAPE], "superior", " ", "claw"),
        ([SHAPE], "top", "AB", "claw"),
        ([SHAPE], "superior", "AB", "hook"),
        ([SHAPE, "absent"], "superior", "AB", "claw"),
    ],
)
def test_a_bad_grade_is_refused(study, shapes, corner, rater, kind):
    with pytest.raises(InputError):
        study.grades.set(shapes, corner, rater, type=kind)
    assert not study.grades.of()


def test_copies_that_exchange_grades_agree(study, tmp_path):
    with Collection.open(shutil.copy(study.path, tmp_path / "theirs.spine")) as theirs:
        study.grades.set([SHAPE], "superior", "AB", type="claw", severity="slight")
        theirs.grades.set([SHAPE, "F001_L1"], "superior", "CD", type="both")
        assert study.grades.merge(theirs.grades.of()) == (2, [])
        assert theirs.grades.merge(study.grades.of()) == (2, [])
        assert study.grades.merge(theirs.grades.of()) == (0, [])
        assert contents(study) == contents(theirs)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (0, 2, 1)])
@pytest.mark.parametrize("last", ["claw", None])
def test_a_raters_latest_word_stands_in_whatever_order_files_come(study, order, last):
    grades = [grade("claw", 1), grade("traction", 2), grade(last, 3)]
    for n in order:
        study.grades.merge([grades[n]])
    assert study.grades.of() == [grades[2]]


def test_what_cannot_be_merged_is_listed(study):
    study.grades.merge([grade("claw", 1)])
    taken, notes = study.grades.merge(
        [grade("claw", 1, shape="absent"), replace(grade("claw", 1), value="both")]
    )
    assert (taken, [note.subject for note in notes]) == (0, ["absent", SHAPE])


def test_numpy_scalars_are_stored_as_numbers(study):
    study.grades.set(
        np.array(["F000_L1"]), "", "A", a=np.int64(3), b=np.float32(0.1), c=np.str_("x"), d=np.nan
    )
    assert {grade.name: grade.value for grade in study.grades.of()} == {"a": 3, "b": 0.1, "c": "x"}
    for value in (b"bytes", [1], np.arange(2), np.inf, 2**70):
        with pytest.raises(InputError, match="text or a finite number"):
            study.grades.set(["F000_L1"], "", "A", a=value)
    study.edit.turn("F000", np.int64(1))
    assert study.film("F000").turns == 1


def test_no_spur_against_a_slight_claw_disputes_both_until_a_deciding_read(study):
    def graded():
        return [study.shape("F000_L1").attributes.get(f"superior_{name}") for name in ("type", "severity")]

    study.grades.set(["F000_L1"], "superior", "AB", type="none")
    study.grades.set(["F000_L1"], "superior", "CD", type="claw", severity="slight")
    assert graded() == ["disputed", "disputed"]
    study.grades.set_values(["F000_L1"], "superior", "AB", {"type": "bridging", "severity": "severe"}, True)
    assert graded() == ["bridging", "severe"]
    assert study.values("superior_type@AB", ["F000_L1"]) == ["none"]
