import numpy as np
import pytest

from spinegui import Collection
from spinegui.errors import Cancelled, ExportError
from spinegui.reports.shapes import export_shapes
from tests.making import make_collection
from tests.reports.outputs import read_csv


def described(study, name=str):
    return {
        name(s.id): (
            name(s.film.id),
            name(s.film.subject),
            s.film.facing,
            s.level,
            s.source,
            dict(s.attributes),
            s.outline.tolist(),
        )
        for s in study.shapes()
    }


@pytest.mark.parametrize("coded", [False, True])
@pytest.mark.parametrize(
    ("name", "kind"), [("a.csv", "outlines"), ("a.xlsx", "outlines"), ("folder", "labelme")]
)
def test_outlines_import_again_unchanged(study, out, name, kind, coded):
    study.grades.set(["F000_L1"], "superior", "reader 1", type="claw")
    export_shapes(study, out / name, kind, coded)
    with Collection.create(out / "again.spine") as again:
        assert not again.import_sources(out / name).refused
        assert described(again) == described(study, study.coded if coded else str)


def test_one_row_a_shape(study, out):
    study.edit.exclude("F001_L2", "blurred")
    study.grades.set(["F001_L2"], "superior", "reader 1", type="claw")
    export_shapes(study, out / "a.csv", "shapes")
    rows = {row["shape_id"]: row for row in read_csv(out / "a.csv")}
    row, shape = rows["F001_L2"], study.shape("F001_L2")
    assert len(rows) == len(study)
    assert (row["excluded"], row["facing"], row["source"], row["age"]) == (
        "blurred",
        "left",
        "simulated",
        "40",
    )
    assert row["superior_type"] == row["superior_type@reader 1"] == "claw"
    assert [float(row["wedge_ratio"])] == study.values("wedge_ratio", [shape.id])
    landmarks = [[float(row[f"landmark_{n}_{axis}"]) for axis in "xy"] for n in range(1, 10)]
    assert np.allclose(landmarks, shape.landmarks, atol=1e-3)


@pytest.mark.parametrize("kind", ["outlines", "shapes", "grades"])
def test_a_selection(study, out, kind):
    chosen = ["F003_L2", "F001_L1", "F001_L2"]
    study.grades.set([*chosen, "F000_L2"], "superior", "A", type="claw")
    export_shapes(study, out / "a.csv", kind, shape_ids=chosen, where="level=L2")
    assert {row["shape_id"] for row in read_csv(out / "a.csv")} == {"F003_L2", "F001_L2"}
    with pytest.raises(ExportError, match="nothing to export"):
        export_shapes(study, out / "a.csv", kind, shape_ids=chosen, where="level=L3")


def test_shapes_of_several_collections_go_only_where_each_names_its_own(study, out):
    with make_collection(out / "other", films=1, name="other.spine") as other:
        table, keys = study.table([other]), ["other.spine:F000_L1", "F000_L1"]
        export_shapes(table, out / "a.csv", "shapes", shape_ids=keys)
        assert [row["collection"] for row in read_csv(out / "a.csv")] == ["other.spine", "study.spine"]
        with pytest.raises(ExportError, match="several collections"):
            export_shapes(table, out / "b.csv", "outlines", shape_ids=keys)
        export_shapes(table, out / "b.csv", "outlines", True, shape_ids=keys[:1])
        assert read_csv(out / "b.csv")[0]["shape_id"] == other.coded("F000_L1")


@pytest.mark.parametrize("kind", ["outlines", "shapes"])
def test_cancel_leaves_the_earlier_file(study, out, kind):
    def cancel(stage, done, total):
        if done >= 20:
            raise Cancelled

    study.table()
    (out / "a.csv").write_text("earlier")
    with pytest.raises(Cancelled):
        export_shapes(study, out / "a.csv", kind, progress=cancel)
    assert {path.name: path.read_text() for path in out.iterdir()} == {"a.csv": "earlier"}


@pytest.mark.parametrize("kind", ["outlines", "shapes", "grades", "labelme"])
def test_the_collection_is_never_replaced(study, kind):
    with pytest.raises(ExportError):
        export_shapes(study, study.path, kind)
    assert len(study) == 40


def test_a_shape_that_is_deleted_during_an_export_is_left_out_and_shifts_no_other(study, out):
    table = study.table()
    study.edit.delete_shape("F000_L1")
    export_shapes(table, out / "before.csv")
    export_shapes(study, out / "after.csv")
    assert len({row["shape_id"] for row in read_csv(out / "before.csv")}) == len(table) - 1
    assert (out / "before.csv").read_bytes() == (out / "after.csv").read_bytes()
