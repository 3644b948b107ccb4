import json
from dataclasses import replace

import pytest

from spinegui import __version__
from spinegui.collection.saved_queries import query_from_settings
from spinegui.errors import Cancelled, ExportError
from spinegui.records import Query, Span
from spinegui.reports import methods_sentence, run_batch
from spinegui.reports.results import ExportOptions, export_result, result_table
from spinegui.store.upright import contour_of, sketch_of
from tests.making import make_collection, shape_rows
from tests.reports.outputs import collection_of, read_csv, read_sheet


def records(study, result, **options):
    columns, rows = result_table(study, result, ExportOptions(**options))
    return [dict(zip(columns, row, strict=True)) for row in rows]


def test_each_row_describes_its_match(study):
    result = study.search("F000_L3", part="anterior", top=7, method="dp")
    rows = records(study, result)
    assert list(rows[0])[:8] == ["rank", "shape_id", "distance", "film", "subject", "level", "source", "span"]
    for row, match in zip(rows, result, strict=True):
        shape = study.shape(match.shape_id)
        assert (row["rank"], row["shape_id"], row["distance"]) == (match.rank, shape.id, match.distance)
        assert (row["film"], row["subject"], row["level"]) == (shape.film.id, shape.film.subject, shape.level)
        assert row["age"] == shape.attributes.get("age")
        assert [row["depth_px"]] == study.values("depth_px", [shape.id])
        assert Span.parse(row["span"]) == match.span
        assert [row[name] for name in ("query", "collection", "mode", "method", "data")] == [
            *("F000_L3", "study.spine", "exact", "dp", "simulated")
        ]


def test_a_disc_names_its_neighbour_and_its_own_measurements(study):
    result = study.search("F000_L3", part="disc-above", top=5)
    for row, grade in zip(records(study, result), result.closeness(), strict=True):
        assert row["neighbour"] == f"{row['film']}_L{int(row['level'][1]) - 1}"
        assert [row["above_disc_height_ratio"]] == study.values("disc_height_ratio", [row["neighbour"]])
        assert (row["span"], row["closeness"], row["review"]) == ("disc-above", grade, "checked")
    assert "most like the disc above vertebra F000 L3" in methods_sentence(result)


@pytest.mark.parametrize("coded", [False, True])
def test_each_match_names_its_own_collection(study, out, tmp_path, coded):
    with make_collection(tmp_path / "Elsewhere", films=2, seed=1, name="other.spine") as other:
        result = study.search("F000_L3", part="anterior", within=[study, other], top=47)
        options = ExportOptions({"other.spine:F000_L1": True}, coded=coded)
        export_result(study, result, out / "a.csv", options)
        name = other.coded if coded else str
        marked = [(row["collection"], row["shape_id"]) for row in read_csv(out / "a.csv") if row["mark"]]
        assert marked == [(name("other.spine"), name("F000_L1"))]
        record = (out / "a.query.json").read_text()
        assert json.loads(record)["marks"] == {f"{name('other.spine')}:{name('F000_L1')}": "right"}
        assert "Elsewhere" not in record and ("other.spine" in record) != coded
        batch = run_batch(study, [Query.of("F000_L3", part="whole"), result.query], coded=coded)
        assert [row[:3] for row in batch.rows[20:]] == [
            r[:3] for r in result_table(study, result, options)[1]
        ]
        with pytest.raises(ExportError, match="were imported"):
            export_result(study, result, other.path.with_name("outlines.csv"))


def test_the_mode_is_the_one_that_was_used(study):
    result = study.search("F000_L3", part="posterior-wall", mode="indexed")
    assert records(study, result)[0]["mode"] == "exact"
    assert "exact search" in methods_sentence(result)


def test_marked_shapes_outside_the_ranking_are_kept(study):
    ranking = study.search("F000_L3", part="anterior", top=39)
    result = study.search("F000_L3", part="anterior", top=3)
    marks = {ranking[1].shape_id: True, ranking[30].shape_id: False}
    assert [(row["rank"], row["mark"]) for row in records(study, result, marks=marks)] == [
        *((1, None), (2, "right"), (3, None), (None, "wrong"))
    ]
    only = records(study, result, marks=marks, only_marked=True)
    assert [(row["shape_id"], row["distance"]) for row in only] == [
        (ranking[n].shape_id, ranking[n].distance) for n in (1, 30)
    ]


def test_feedback_counts_as_marks(study):
    result = study.search("F000_L3", part="anterior", relevant=["F001_L1"], irrelevant=["F002_L2"])
    marks = {row["shape_id"]: row["mark"] for row in records(study, result, only_marked=True)}
    assert marks == {"F001_L1": "right", "F002_L2": "wrong"}
    assert "1 shape marked right and 1 marked wrong" in methods_sentence(result)


def test_every_format_holds_the_same_rows(study, out):
    result = study.search("F000_L3", part="anterior")
    wanted = [(match.shape_id, match.distance) for match in result]
    assert export_result(study, result, out / "a.csv") == [out / "a.csv", out / "a.query.json"]
    assert export_result(study, result, out / "b.JSON") == [out / "b.JSON"]
    export_result(study, result, out / "c.tsv")
    export_result(study, result, out / "d.xlsx")
    header, *sheet = read_sheet(out / "d.xlsx")
    document = json.loads((out / "b.JSON").read_text())
    workbook = [dict(zip(header, row, strict=True)) for row in sheet]
    for rows in (read_csv(out / "a.csv"), read_csv(out / "c.tsv", "\t"), document.pop("matches"), workbook):
        assert [(row["shape_id"], float(row["distance"])) for row in rows] == wanted
    assert document == json.loads((out / "d.query.json").read_text())


@pytest.mark.parametrize("sketched", [False, True])
def test_the_settings_repeat_the_search(study, out, sketched):
    query = Query.of(
        "F000_L3",
        spans=[(0.61234567, 1.5, 2), "3.5:0.5"],
        where=["age>=45"],
        anywhere=True,
        relevant=["F003_L1"],
    )
    if sketched:
        query = replace(query, shape_id="outside", sketch=sketch_of(contour_of(study.shape("F001_L1"))))
    result = study.run(query)
    export_result(study, result, out / "a.csv")
    record = json.loads((out / "a.query.json").read_text())
    assert study.run(query_from_settings(record["query"])).matches == result.matches
    assert (record["spinegui"], record["data"], record["left_out_for_missing_values"]) == (
        __version__,
        "simulated",
        8,
    )
    assert record["remarks"] == list(result.remarks)
    assert record["methods_sentence"] == methods_sentence(result)
    assert "simulated collection study.spine (age>=45)" in record["methods_sentence"]


def test_no_match_gives_a_header(study, out):
    export_result(study, study.search("F000_L3", part="anterior", where=["age>200"]), out / "a.csv")
    assert (out / "a.csv").read_text().startswith("rank,shape_id,distance,")
    assert read_csv(out / "a.csv") == []


def test_an_attribute_cannot_take_one_of_our_columns(tmp_path):
    shapes = [{**row, "Method": "DXA", "source": "imported"} for row in shape_rows(2)]
    with collection_of(tmp_path, shapes) as study:
        row = records(study, study.search("F000_L1", part="whole"))[0]
    assert (row["method"], row["Method_imported"]) == ("combined", "DXA")
    assert "data" not in row


def test_formulas_stay_text(tmp_path, out):
    texts = ["=1+1", "<img src=x>", "'; DROP TABLE shapes", "$x^$", "@SUM(A1)", "腰椎 à"]
    shapes = [
        {**row, "shape_id": text, "note": text}
        for row, text in zip(shape_rows(2), ["q", *texts], strict=False)
    ]
    with collection_of(tmp_path, shapes) as study:
        result = study.search("q", part="whole")
        export_result(study, result, out / "a.csv")
        export_result(study, result, out / "a.xlsx")
    guarded = {f"'{text}" if text[0] in "=@" else text for text in texts}
    assert {row["shape_id"] for row in read_csv(out / "a.csv")} == guarded
    assert {row["note"] for row in read_csv(out / "a.csv")} == guarded
    sheet = read_sheet(out / "a.xlsx")
    assert {row[1] for row in sheet[1:]} == set(texts)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.json"])
def test_a_cancelled_export_leaves_earlier_files_whole(study, out, name):
    export_result(study, study.search("F000_L3", part="anterior"), out / name)
    before = {path: path.read_bytes() for path in out.iterdir()}

    def cancel(stage, done, total):
        if stage == f"Writing {name}" or name == "a.json":
            raise Cancelled

    with pytest.raises(Cancelled):
        export_result(study, study.search("F001_L1", part="whole"), out / name, progress=cancel)
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_a_table_is_not_replaced_when_its_settings_cannot_be(study, out):
    (out / "a.csv").write_text("earlier")
    (out / "a.query.json").mkdir()
    with pytest.raises(ExportError, match=r"a\.query\.json"):
        export_result(study, study.search("F000_L3", part="anterior"), out / "a.csv")
    assert (out / "a.csv").read_text() == "earlier"


def test_bad_targets_are_refused(tmp_path):
    with collection_of(tmp_path, shape_rows(2), name="odd.csv") as study:
        result = study.search("F000_L3", part="anterior")
        for name, cause in (
            ("odd.csv", "collection itself"),
            ("a.doc", "must end in"),
            ("no/a.csv", "no folder"),
        ):
            with pytest.raises(ExportError, match=cause):
                export_result(study, result, tmp_path / name)
        assert len(study) == 8


def test_a_frame_has_the_columns_of_the_table(tmp_path):
    with collection_of(tmp_path, [{**row, "mode": "standing"} for row in shape_rows(3)]) as study:
        result = study.search("F000_L3", part="disc-above")
        rows = records(study, result)
        assert result.to_polars().to_dicts() == rows and result.to_polars().columns == list(rows[0])
    assert [rows[0][name] for name in ("region", "mode", "mode_imported")] == ["lumbar", "exact", "standing"]
