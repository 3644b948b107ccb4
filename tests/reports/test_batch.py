import json

import pytest

from spinegui.errors import Cancelled, InputError
from spinegui.records import Query
from spinegui.reports.batch import export_batch, read_queries, run_batch
from tests.making import write_rows
from tests.reports.outputs import read_csv


def test_cells_as_people_type_them(out):
    lines = [
        "Shape ID;Part;Span;Top;Other subjects;max_distance;where;method;comment",
        "007;Anterior Superior;;5;TRUE;0,125;;DP;first",
        'b;anterior, whole@2;"0,6:1,5";;no;;"level=L1,L2;age>=60";;',
        ";;;;;;;;",
        "c;;;NA;;;;;",
    ]
    (out / "q.csv").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    shared = {"top": 9, "other_subjects": True, "where": ["sex=female"]}
    assert read_queries(out / "q.csv", {"part": "whole", **shared}) == [
        Query.of("007", part="anterior-superior", **shared | {"top": 5}, max_distance=0.125, method="dp"),
        Query.of(
            "b",
            spans=["anterior", "whole@2", "0.6:1.5"],
            top=9,
            where=["sex=female", "level=L1,L2", "age>=60"],
        ),
        Query.of("c", part="whole", **shared),
    ]


def test_bad_rows_are_listed_and_the_rest_equal_single_searches(study, out):
    rows = [
        {"shape_id": "F000_L1", "part": "anterior"},
        {"shape_id": "F000_L1", "part": "front"},
        {"shape_id": "nobody", "part": "whole"},
        {"shape_id": "F000_L1", "part": "whole", "top": "10001"},
        {"shape_id": "F000_L1", "part": "whole", "where": "aeg>1"},
        {"shape_id": "F003_L2", "span": "3.5:0.5", "top": "3", "anywhere": "yes"},
    ]
    batch = run_batch(study, read_queries(write_rows(out / "q.csv", rows)))
    assert [note.subject for note in batch.refused] == ["row 3", "query 3", "row 5", "query 5"]
    export_batch(study, batch, out / "a.csv")
    singles = {
        "1": study.search("F000_L1", part="anterior"),
        "6": study.search("F003_L2", span="3.5:0.5", top=3, anywhere=True),
    }
    assert [
        (r["query_number"], r["query"], r["shape_id"], float(r["distance"])) for r in read_csv(out / "a.csv")
    ] == [
        (number, result.query.shape_id, match.shape_id, match.distance)
        for number, result in singles.items()
        for match in result
    ]
    record = json.loads((out / "a.query.json").read_text())
    assert [(each["query_number"], each["query"]["top"]) for each in record["queries"]] == [(1, 20), (6, 3)]


def test_a_table_without_parts_is_refused_whole(out):
    with pytest.raises(InputError, match="no part or span column"):
        read_queries(write_rows(out / "q.csv", [{"shape_id": "a"}]))


def test_a_misspelt_setting_is_not_ignored(out):
    table = write_rows(out / "q.csv", [{"shape_id": "a", "part": "whole", "other subject": "yes"}])
    with pytest.raises(InputError, match="Name it other_subjects"):
        read_queries(table)


def test_cancel_stops_the_batch(study):
    def cancel(stage, done, total):
        if (stage, done) == ("Searching", 2):
            raise Cancelled

    with pytest.raises(Cancelled):
        run_batch(study, [Query.of("F000_L1", part="whole")] * 5, cancel)
