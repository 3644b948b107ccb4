import shutil
from datetime import datetime

import pytest

from spinegui import Collection
from spinegui.errors import ExportError, InputError
from spinegui.reports.grades import import_grades
from spinegui.reports.raters import agreement, disputes
from spinegui.reports.shapes import export_shapes
from spinegui.store.grades import timestamp
from tests.making import make_collection, write_rows
from tests.reports.outputs import read_csv


def said(study):
    return {(g.shape, g.corner, g.rater, g.name): g.value for g in study.grades.of() if g.value is not None}


@pytest.fixture
def colleague(study, out):
    with Collection.open(shutil.copy(study.path, out / "copy.spine")) as copy:
        copy.grades.set(["F000_L1", "F000_L2"], "superior", "=reader 2", type="claw", severity="severe")
        copy.grades.set(["F000_L1"], "inferior", "=reader 2", type="none")
        copy.grades.set_values(["F000_L1"], "", "007", {"Image quality": 2.5, "time": "late"})
        yield copy


def test_one_row_a_shape_corner_and_rater(colleague, out):
    export_shapes(colleague, out / "a.csv", "grades")
    rows = read_csv(out / "a.csv")
    assert [(row["shape_id"], row["corner"], row["type"], row["severity"]) for row in rows] == [
        ("F000_L1", "", "", ""),
        ("F000_L1", "inferior", "none", ""),
        ("F000_L1", "superior", "claw", "severe"),
        ("F000_L2", "superior", "claw", "severe"),
    ]
    assert {row["time"] for row in rows} == {grade.time for grade in colleague.grades.of()}


@pytest.mark.parametrize(("name", "coded"), [("copy.spine", False), ("a.csv", False), ("a.xlsx", True)])
def test_a_colleagues_grades_come_in_and_overwrite_nobody(study, colleague, out, name, coded):
    study.grades.set(["F000_L1"], "superior", "reader 1", type="traction")
    wanted = said(study) | said(colleague)
    if name != "copy.spine":
        export_shapes(colleague, out / name, "grades", coded, keep=["time", "Image quality"] if coded else [])
    assert import_grades(study, out / name) == (7, [])
    assert said(study) == wanted
    assert import_grades(study, out / name) == (0, [])


def test_a_withdrawal_travels_and_an_old_table_undoes_nothing(study, colleague, out):
    export_shapes(colleague, out / "old.csv", "grades")
    import_grades(study, out / "old.csv")
    colleague.grades.set(["F000_L2"], "superior", "=reader 2", severity=None)
    export_shapes(colleague, out / "new.csv", "grades")
    assert import_grades(study, out / "new.csv") == (1, [])
    assert import_grades(study, out / "old.csv") == (0, [])
    assert said(study) == said(colleague)


def test_a_typed_table_with_bad_rows(study, out):
    lines = [
        "Shape ID;Corner;Rater;Type;Severity;score;time",
        "F000_L1;Superior;reader 2;Claw ;Slight;1,5;",
        "F000_L2;superior;reader 2;hook;;;",
        "F000_L3;superior;reader 2;claw;;;yesterday",
        "F999_L1;superior;reader 2;claw;;;",
    ]
    (out / "a.csv").write_bytes("\r\n".join(lines).encode("utf-16"))
    count, notes = import_grades(study, out / "a.csv")
    assert (count, [note.subject for note in notes]) == (3, ["a.csv, row 3", "a.csv, row 4", "F999_L1"])
    assert set(said(study).values()) == {"claw", "slight", 1.5}


def test_times_as_spreadsheets_write_them(study, out):
    times = [
        "2026/11/25 16:45",
        "25.11.2026 16:45",
        "25 Nov 2026 16:45",
        "11/25/2026 4:45 PM",
        "3/4/2026 16:45",
    ]
    rows = [{"shape_id": f"F00{n}_L1", "rater": "B", "score": 1, "time": t} for n, t in enumerate(times)]
    count, (refused,) = import_grades(study, write_rows(out / "a.csv", rows))
    assert count == 4 and "4 March or 3 April" in refused.cause
    assert {grade.time for grade in study.grades.of()} == {timestamp(datetime(2026, 11, 25, 16, 45))}
    with pytest.raises(ExportError, match="were imported"):
        export_shapes(study, out / "a.csv", "grades")


@pytest.mark.parametrize(
    "times", [("30/03/2026 09:10", "04/03/2026 14:05"), ("3-30-26 9:10", "3-4-26 2:05 PM")]
)
def test_one_date_settles_the_order_of_its_column(study, out, times):
    rows = [{"shape_id": f"F00{n}_L1", "rater": "B", "score": 1, "time": t} for n, t in enumerate(times)]
    assert import_grades(study, write_rows(out / "a.csv", rows)) == (2, [])
    assert study.grades.of(["F001_L1"])[0].time == timestamp(datetime(2026, 3, 4, 14, 5))


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M", "%d.%m.%Y"])
def test_a_correction_with_a_shortened_time_is_listed_with_its_remedy(study, out, form):
    study.grades.set(["F000_L1", "F000_L2"], "superior", "B", type="claw")
    export_shapes(study, out / "a.csv", "grades")
    rows = [{**row, "time": datetime.now().strftime(form)} for row in read_csv(out / "a.csv")]
    study.grades.set(["F000_L1", "F000_L2"], "superior", "B", type="claw")
    rows[0]["type"] = "traction"
    count, (note,) = import_grades(study, write_rows(out / "b.csv", rows))
    assert (count, note.subject) == (0, "F000_L1") and "empty the row's time" in note.cause
    rows[0]["time"] = ""
    assert import_grades(study, write_rows(out / "c.csv", rows)) == (1, [])


def test_a_time_in_the_future_overrides_no_later_correction(study, out):
    table = write_rows(
        out / "a.csv", [{"shape_id": "F000_L1", "rater": "B", "score": 1, "time": "2999-01-01"}]
    )
    count, (note,) = import_grades(study, table)
    assert count == 1 and "future" in note.cause
    study.grades.set(["F000_L1"], "", "B", score=2)
    assert import_grades(study, table)[0] == 0
    assert list(said(study).values()) == [2]


def test_a_column_that_names_its_corner_grades_that_corner(study, out):
    study.grades.set(["F000_L1", "F000_L2"], "superior", "A", type="claw", severity="slight")
    study.grades.set_values(["F000_L2"], "", "B", {"superior_type": "claw"})
    row = {"shape_id": "F000_L1", "rater": "B", "Superior type": "Claw", "inferior_type": "none"}
    assert import_grades(study, write_rows(out / "a.csv", [row])) == (2, [])
    assert said(study)["F000_L1", "inferior", "B", "type"] == "none"
    [pair] = agreement(study, "superior_type")
    assert (pair.shapes, pair.observed) == (2, 1)


def test_a_scale_is_one_whatever_its_capitals(study, out):
    study.grades.set(["F000_L1"], "", "A", genant=2)
    import_grades(study, write_rows(out / "a.csv", [{"shape_id": "F000_L1", "rater": "B", "Genant": 2}]))
    assert [(pair.attribute, pair.shapes) for pair in agreement(study)] == [("genant", 1)]


def test_raters_agree_whatever_their_capitals(study, out):
    words = {"A": ["Yes", "No", "Not  sure"], "B": ["yes", "NO", "not sure"]}
    for rater, answers in words.items():
        for number, answer in enumerate(answers):
            study.grades.set([f"F00{number}_L1"], "", rater, fracture=answer)
    [pair] = agreement(study, "fracture")
    assert (pair.kappa.value, disputes(study), study.values("fracture", ["F000_L1"])) == (1, [], ["Yes"])


@pytest.mark.parametrize("name", ["other.spine", "a.csv"])
def test_grades_for_another_bone_of_the_same_id_are_refused(study, out, name):
    with make_collection(out, films=1, seed=5, name="other.spine") as other:
        other.grades.set(["F000_L1"], "superior", "B", type="claw")
        export_shapes(other, out / "a.csv", "grades")
    count, (refused,) = import_grades(study, out / name)
    assert (count, refused.subject, study.grades.of()) == (0, "F000_L1", [])


@pytest.mark.parametrize("name", ["sent.spine", "a.xlsx"])
def test_grades_made_in_a_pack_come_back(study, out, name):
    study.pack(out / "sent.spine")
    with Collection.open(out / "sent.spine") as sent:
        sent.grades.set([study.coded("F004_L2")], "inferior", "B", type="traction")
        export_shapes(sent, out / "a.xlsx", "grades")
    assert import_grades(study, out / name) == (1, [])
    assert said(study) == {("F004_L2", "inferior", "B", "type"): "traction"}


def test_another_file_is_refused(study):
    with pytest.raises(InputError, match="shape_id and rater"):
        import_grades(study, study.path.with_name("outlines.csv"))
