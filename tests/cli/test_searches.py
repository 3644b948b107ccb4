import csv
import io
import json

import pytest
from PIL import Image

from spinegui.records import Query
from tests.making import body, make_collection, write_rows

SEARCH = "search study.spine F000_L3"


def rows_of(outcome):
    return list(csv.DictReader(io.StringIO(outcome.stdout)))


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("--part anterior", {"part": "anterior"}),
        (
            "--span 2:3@2 --part whole --span 0.6:1.5 --top 4",
            {"spans": ["2:3@2", "whole", "0.6:1.5"], "top": 4},
        ),
        ("--part anterior --paper", {"part": "anterior", "mode": "indexed", "method": "dp"}),
        (
            "--span 1:2 --anywhere --method procrustes",
            {"span": (1, 2), "anywhere": True, "method": "procrustes"},
        ),
        (
            "--part whole --where 'age>=45' --where level=l1,L2 --other-subjects --one-per-subject --corners-only",
            {"part": "whole", "where": ["age>=45", "level=l1,L2"]}
            | dict.fromkeys(("other_subjects", "one_per_subject", "corners_only"), True),
        ),
        (
            "--part whole --relevant F001_L1 --irrelevant F002_L1 --max-distance 9 --mode indexed",
            {
                "part": "whole",
                "relevant": "F001_L1",
                "irrelevant": "F002_L1",
                "max_distance": 9,
                "mode": "indexed",
            },
        ),
    ],
)
def test_options_give_the_same_search_as_python(run, study, options, settings):
    outcome = run(f"{SEARCH} {options} --save kept")
    ranked = [(row["shape_id"], float(row["distance"])) for row in rows_of(outcome) if row["rank"]]
    assert ranked == [(match.shape_id, match.distance) for match in study.search("F000_L3", **settings)] != []
    assert study.queries.get("kept").query == Query.of("F000_L3", **settings)
    assert "study.spine (simulated data)" in outcome.stderr


def test_the_ending_picks_the_format(run, study, tmp_path):
    printed = run(f"{SEARCH} --part anterior").stdout
    assert run(f"{SEARCH} --part anterior --output a.csv").stdout == ""
    assert (tmp_path / "a.csv").read_text() == printed
    run(f"{SEARCH} --part anterior --output a.png --width-mm 127 --dpi 100 --show age --top 3")
    with Image.open(tmp_path / "a.png") as image:
        assert image.width == 500


def test_coded_output_has_no_id(run, study):
    output = run(f"{SEARCH} --part anterior --coded --where film!=F001").output
    assert "F00" not in output
    assert study.coded("F000_L3") in output


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        (SEARCH, 2, "Say what to match"),
        (f"{SEARCH} --part front", 2, "anterior-superior"),
        (f"{SEARCH} --span 1:1.1", 2, "too short"),
        (f"{SEARCH} --part whole --paper --method combined", 2, "--paper means"),
        (f"{SEARCH} --part whole --top 10001", 1, "10,000"),
        (f"{SEARCH} --part whole --where aeg=3", 1, "The names are"),
        (f"{SEARCH} --part whole -o a.doc", 1, "must end in"),
        (f"{SEARCH} --part whole -o study.spine", 1, "collection itself"),
        (f"{SEARCH} --part whole -o images/F001.png", 1, "image of the film"),
        ("search study.spine [red]x[/bold] --part whole", 1, "no shape '[red]x[/bold]'"),
        ("search none.spine a --part whole", 1, "no collection"),
        ("search outlines.csv a --part whole", 1, "not a spinegui collection"),
        ("batch study.spine nothing", 1, "neither a file nor a saved query"),
        ("batch study.spine outlines.csv --part whole -o outlines.csv", 1, "table of queries itself"),
        ("evaluate study.spine --label sex", 2, "Say what to match"),
        ("evaluate study.spine --label sex --part whole --pool all", 2, "not a pool"),
    ],
)
def test_mistakes_get_their_cause(run, study, line, status, cause):
    outcome = run(line, status)
    assert cause in outcome.stderr
    assert outcome.stdout == ""


def test_a_batch_lists_a_bad_row_and_runs_the_rest(run, study, tmp_path):
    write_rows(tmp_path / "q.csv", [{"shape_id": name} for name in ("F000_L1", "nobody", "F001_L1")])
    outcome = run("batch study.spine q.csv --part anterior --top 2 --paper", status=1)
    assert [(row["query"], row["method"]) for row in rows_of(outcome)] == [
        *[("F000_L1", "dp")] * 2,
        *[("F001_L1", "dp")] * 2,
    ]
    assert "Refused query 2: There is no shape 'nobody'" in outcome.stderr


def test_a_saved_query_keeps_its_marks_and_tells_of_a_changed_outline(run, study, tmp_path):
    study.queries.save("mine", Query.of("F000_L1", part="anterior", top=3, method="dp"), {"F005_L2": False})
    outcome = run("batch study.spine mine --only-marked")
    assert [(row["shape_id"], row["mark"]) for row in rows_of(outcome)] == [("F005_L2", "wrong")]
    assert "changed" not in outcome.stderr
    study.edit.set_outline("F000_L1", body(99))
    assert "F000_L1 has changed" in run("batch study.spine mine --top 6 -o a.json").stderr
    record = json.loads((tmp_path / "a.json").read_text())
    assert (record["query"]["top"], record["method"], record["marks"]) == (6, "dp", {"F005_L2": "wrong"})
    assert "F000_L1 has changed" in record["remarks"][0]
    assert "F000" not in run("batch study.spine mine --coded").output
    assert "would be lost" in run(f"{SEARCH} --part whole --save mine", status=1).stderr
    assert study.queries.get("mine").marks == {"F005_L2": False}


def test_evaluate_prints_and_writes(run, study, tmp_path):
    line = (
        "evaluate study.spine --part anterior --label level --pool upper=L1,L2 --class upper --max-queries 5"
    )
    assert "Without pre-indexing" in run(f"{line} -o a.json -o a.pdf").stdout
    rows = json.loads((tmp_path / "a.json").read_text())
    assert {(row["class"], row["queries"]) for row in rows} == {("upper", 5), ("All queries", 5)}
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_other_collections_are_searched_instead_and_saved_with_the_query(run, study, tmp_path):
    make_collection(tmp_path / "far", films=2, seed=1, name="other.spine").close()
    alone = rows_of(run(f"{SEARCH} --part whole --in far/other.spine --relevant F001_L1 --save far"))
    assert [row["collection"] for row in alone] == ["other.spine"] * 8
    assert [row["shape_id"] for row in alone if row["mark"]] == ["F001_L1"]
    assert rows_of(run("batch study.spine far")) == alone
    both = rows_of(run(f"{SEARCH} --in study.spine far/other.spine --part disc-above --top 99"))
    expected = study.search("F000_L3", part="disc-above", top=99, within=[study, "far/other.spine"])
    assert [(row["collection"], row["shape_id"]) for row in both] == [
        (m.collection, m.shape_id) for m in expected
    ]
    write_rows("queries.csv", [{"shape_id": "F000_L3", "part": "disc above"}])
    batch = rows_of(run("batch study.spine queries.csv --top 99 --in study.spine --in far/other.spine"))
    assert [row["distance"] for row in batch] == [row["distance"] for row in both]
    assert "no collection at" in run(f"{SEARCH} --part whole --in absent.spine", 1).stderr
