from pathlib import Path

from spinegui.records import Query
from tests.making import write_rows
from tests.reports.outputs import read_csv


def test_a_coded_export_says_what_it_left_out(run, study, tmp_path):
    people = [{"film": "F000", "name": "Testname", "height": 171.25}]
    study.import_sources([], metadata=write_rows(tmp_path / "people.csv", people))
    write_rows(tmp_path / "q.csv", [{"shape_id": "F001_L1", "part": "whole"}])
    for line in (
        "export study.spine a.csv",
        "search study.spine F001_L1 --part whole --top 39 -o a.csv",
        "batch study.spine q.csv --top 39 -o a.csv",
    ):
        assert "Left out of the coded export: name." in run(f"{line} --coded --keep height").stderr
        text = (tmp_path / "a.csv").read_text()
        assert "171.25" in text and "Testname" not in text


def test_the_map_and_a_filtered_export(run, study, tmp_path):
    run("map study.spine a.svg --part anterior --colour sex --modes 2 3 --where level=L1 --title Ours")
    assert all(text in (tmp_path / "a.svg").read_text("utf-8") for text in ("Ours", "Mode 3", "10 shapes"))
    for line in ("map study.spine a.csv --part anterior", "export study.spine a.csv --as shapes"):
        run(f"{line} --where level=L1")
        assert [row["level"] for row in read_csv(tmp_path / "a.csv")] == ["L1"] * 10


def test_the_largest_few(run, study, tmp_path):
    run("export study.spine a.csv --as shapes --sort wedge_ratio --descending --top 3")
    largest = sorted(study.to_polars()["wedge_ratio"], reverse=True)[:3]
    assert [float(row["wedge_ratio"]) for row in read_csv(tmp_path / "a.csv")] == largest


def test_saved_marks_are_exported_only_for_the_part_that_was_judged(run, study):
    query = Query.of("F000_L1", part="anterior-superior", relevant=["F001_L1"])
    study.queries.save("mine", query, {"F001_L1": True, "F005_L2": False})
    assert ",wrong," in run("batch study.spine mine --span 0.6:1.45").stdout
    other = run("batch study.spine mine --part anterior-inferior")
    assert other.stdout == run("search study.spine F000_L1 --part anterior-inferior").stdout
    assert "another part" in other.stderr


def test_agreement_and_the_disputed_shapes(run, study):
    assert "No two raters" in run("agreement study.spine", status=1).stderr
    study.grades.set(["F000_L1", "F000_L2"], "superior", "A", type="claw")
    study.grades.set(["F000_L1"], "superior", "B", type="claw")
    study.grades.set(["F000_L2"], "superior", "B", type="traction")
    assert "same grade in 50% of 2. Kappa 0.00" in run("agreement study.spine --label type").stdout
    assert (
        run("agreement study.spine --disputed")
        .stdout.splitlines()[1]
        .startswith("F000_L2,superior,type,claw,traction")
    )


def test_a_value_that_a_filter_cannot_judge_is_named(run, study, tmp_path):
    people = [{"film": f"F00{n}", "years": years} for n, years in enumerate(("90 or older", 70, 71))]
    study.import_sources([], metadata=write_rows(tmp_path / "people.csv", people))
    for line in (
        "export study.spine a.csv",
        "map study.spine a.csv --part anterior",
        "evaluate study.spine --part anterior --label level",
    ):
        assert "90 or older" in run(f"{line} --where years>=60").stderr


def test_the_encoding_of_a_table_of_grades_is_named_or_given(run, study, tmp_path):
    (tmp_path / "g.csv").write_bytes(
        "shape_id,corner,rater,type\nF000_L1,superior,Şahin,none".encode("cp1254")
    )
    run("grades study.spine g.csv --encoding cp1254")
    assert {grade.rater for grade in study.grades.of()} == {"Şahin"}
    assert "was read as" in run("grades study.spine g.csv").stderr


def test_agreement_and_evaluation_can_be_coded(run, study):
    ids = [shape.id for shape in study.shapes()]
    for rater, kinds in (("A", ["claw", "none"]), ("B", ["traction", "none"])):
        for start, kind in enumerate(kinds):
            study.grades.set(ids[start::2], "superior", rater, type=kind)
            study.grades.set_values(ids[start::2], "", rater, {"Testname": f"Testname {kind}"})
    commands = [
        "agreement study.spine --disputed --coded -o disputed.csv",
        "agreement study.spine --coded -o agreement.csv",
        "evaluate study.spine --part anterior --label Testname --where film!=F001 --coded -o evaluation.csv",
    ]
    for command in commands:
        printed = run(command).stdout
        text = Path(command.split()[-1]).read_text("utf-8") + printed
        assert not any(secret in text for secret in ("Testname", "testname", "F00", "study.spine"))
    assert study.coded("F000_L1") in Path("disputed.csv").read_text("utf-8")
    assert "Testname" in run("agreement study.spine --coded --keep Testname").stdout


def test_a_sheet_is_made_of_a_filter_or_of_matches(run, study):
    output = run("sheet study.spine a.html --where level=L1 --sort age --top 3 --scale genant").output
    assert "3 cases, 3 with a picture" in output and "attribute:genant" in Path("a.html").read_text("utf-8")
    assert "5 cases" in run("search study.spine F000_L1 --part whole --top 5 -o b.html").output
    assert "levle" in run("sheet study.spine c.html --where levle=L1", 1).output
