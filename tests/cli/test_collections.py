import csv
import io
import json
import shlex

import pytest

from spinegui import Collection
from tests.making import column, shape_rows, write_labelme, write_outlines, write_rows


def counts(run, name="study.spine"):
    summary = json.loads(run(f"info {name} --json").stdout)
    return summary["films"], summary["shapes"]


def test_import_then_metadata_alone(run, tmp_path):
    write_outlines(tmp_path / "a.csv", shape_rows(3))
    write_rows(tmp_path / "m.csv", [{"film": "F000", "bmi": 22}, {"film": "[red]F9", "bmi": 30}])
    assert "Added 12 shapes and 3 films" in run("import study.spine a.csv").stdout
    assert "Already in the collection: 12" in run("import study.spine a.csv").stdout
    assert "1 of 2 rows matched; not matched: [red]F9" in run("import study.spine --metadata m.csv").stdout
    assert "bmi" in json.loads(run("info study.spine --json").stdout)["attributes"]
    assert counts(run) == (3, 12)


def test_refusals_are_all_listed_and_other_long_lists_summarised(run, tmp_path):
    write_labelme(tmp_path / "in" / "good.json", column())
    for number in range(12):
        (tmp_path / "in" / f"broken{number}.json").write_text('{"shapes": [{"points": [[1,')
        write_rows(tmp_path / "in" / f"other{number}.csv", [{"film": "good", "age": number}])
    outcome = run("import study.spine in --facing right", status=1)
    assert outcome.stderr.count("Refused ") == 12
    assert (outcome.stdout.count("other"), "and 9 more" in outcome.stdout) == (3, True)
    assert run("import study.spine in --facing right --verbose", status=1).stdout.count("other") == 12
    assert counts(run) == (1, 4)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("film.json", 1, "--facing"),
        ("absent.csv", 1, "absent.csv"),
        ("empty", 1, "Nothing was imported"),
        ("film.json --facing left --metadata absent.csv", 1, "absent.csv"),
        ("--metadata film.json", 1, "no collection"),
        ("", 2, "SOURCE"),
    ],
)
def test_a_failed_first_import_leaves_nothing_behind(run, tmp_path, arguments, status, cause):
    write_labelme(tmp_path / "film.json", column())
    (tmp_path / "empty").mkdir()
    assert cause in run(f"import new.spine {arguments}", status).stderr
    assert {path.name for path in tmp_path.iterdir()} == {"film.json", "empty"}


def test_a_source_in_the_collections_place_is_left_alone(run, study, tmp_path):
    before = (tmp_path / "outlines.csv").read_bytes()
    assert "not a spinegui collection" in run("import outlines.csv images", status=1).stderr
    assert "Name the collection first" in run("import images outlines.csv", status=1).stderr
    assert (tmp_path / "outlines.csv").read_bytes() == before


def test_a_pattern_that_the_shell_left_is_expanded(run, tmp_path):
    for number in range(2):
        write_labelme(tmp_path / f"film{number}.json", column(number))
    run("import study.spine *.json --facing right")
    assert counts(run) == (2, 8)


def test_replace(run, study, tmp_path):
    write_outlines(tmp_path / "new.csv", shape_rows(1, seed=5))
    assert "F000_L1" in run("import study.spine new.csv", status=1).stderr
    assert "Replaced: 4" in run("import study.spine new.csv --replace").stdout


def test_info(run, study):
    study.edit.set_level("F002_L1", "L2")
    run("search study.spine F000_L1 --part whole --save 'my query'")
    lines = run("info study.spine").stdout.splitlines()
    assert {
        "Data: simulated",
        "Shapes: 40",
        "Subjects: 5",
        "Levels: L1 (9), L2 (11), L3 (10), L4 (10)",
        "Sources: simulated (40)",
        "Saved queries: my query",
        "Films with a repeated level: F002",
    } <= set(lines)


def test_info_on_an_empty_collection(run, tmp_path):
    Collection.create(tmp_path / "study.spine").close()
    assert counts(run) == (0, 0)


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "folder", "folder.v2 --as labelme"])
def test_an_export_imports_again(run, study, output):
    run(f"export study.spine {output}")
    run(f"import again.spine {output.split()[0]}")
    assert counts(run, "again.spine") == (10, 40)


def test_json_gets_one_record_a_shape(run, study, tmp_path):
    run("export study.spine out.json")
    assert len(json.loads((tmp_path / "out.json").read_text())) == 40


def test_grades(run, study, tmp_path):
    rows = [
        {"shape_id": name, "corner": "superior", "rater": "reader 2", "type": "claw"}
        for name in ("F000_L1", "x")
    ]
    write_rows(tmp_path / "theirs.csv", rows)
    outcome = run("grades study.spine theirs.csv", status=1)
    assert "grades: 1." in outcome.stdout
    assert "Refused x" in outcome.stderr
    assert study.shape("F000_L1").attributes["superior_type"] == "claw"


def test_locate(run, study, tmp_path):
    (tmp_path / "images").rename(tmp_path / "moved")
    (tmp_path / "empty").mkdir()
    assert "Still lost: 10" in run("locate study.spine empty", status=1).stdout
    assert "found: 10. Still lost: 0" in run("locate study.spine moved").stdout
    assert study.images.read("F000") is not None


def test_the_real_data(run, shared_data):
    nhanes, films = (shlex.quote(str(shared_data / name)) for name in ("nhanes-2013", "films"))
    assert "Added 31,378 shapes" in run(f"import study.spine {nhanes}").stdout
    assert {"genant", "age", "sex"} <= set(json.loads(run("info study.spine --json").stdout)["attributes"])
    assert "Added 8 shapes" in run(f"import study.spine {films} --metadata {films}/films.csv").stdout
    assert counts(run) == (2482, 31386)
    rows = csv.DictReader(io.StringIO(run("search study.spine lumbar_spurs_L2 --span 0.6:1.5").stdout))
    with Collection.open("study.spine") as study:
        wanted = [match.shape_id for match in study.search("lumbar_spurs_L2", span=(0.6, 1.5))]
    assert [row["shape_id"] for row in rows] == wanted
    assert len(wanted) == 20
