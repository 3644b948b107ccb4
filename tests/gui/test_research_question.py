"""Filters, marks, feedback, sketches, grades and saved queries."""

import numpy as np
import pytest
from PySide6.QtCore import QRectF, Qt

from spinegui.gui.matches.captions import caption_lines, describe
from spinegui.gui.matches.tile_painter import mark_buttons
from tests.gui.driver import SHIFT
from tests.gui.jobs import add_filter, chips, command_line, export_figure, export_results, read_csv
from tests.making import write_rows


def ids(result):
    return [match.shape_id for match in result]


def women_over_60(app, path, shape_id, tmp_path):
    """Among women over 60, find the lumbar vertebrae with a corner like this, mark them, and export."""
    app.find(shape_id)
    app.drag_along(shape_id, 0.6, 1.5)
    add_filter(app, "sex", "is one of", "female")
    add_filter(app, "age", "is over", "60")
    add_filter(app, "region", "is one of", "lumbar")
    app.command("other_subjects")
    assert list(chips(app)) == ["sex=female", "age>60", "region=lumbar", "Other subjects"]

    right, wrong = app.matches[:2], app.matches[2:4]
    app.click_tile(1)
    for name in ("mark_right", "mark_right", "mark_wrong"):
        app.command(name)
    app.click(
        mark_buttons(QRectF(app.tile_area(4)), app.grid.captions.side)[False].center().toPoint(),
        widget=app.grid.viewport(),
    )
    app.press("Refine")
    assert not set(wrong) & set(app.matches)

    rows = export_results(app, tmp_path / "window.csv")
    assert all(row["sex"] == "female" and int(row["age"]) > 60 and row["level"][0] == "L" for row in rows)
    assert {row["shape_id"]: row["mark"] for row in rows if row["mark"]} == {
        **dict.fromkeys(right, "right"),
        **dict.fromkeys(wrong, "wrong"),
    }
    export_figure(app, tmp_path / "figure.pdf")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")

    options = [f"--where={rule}" for rule in ("sex=female", "age>60", "region=lumbar")]
    options += [f"--relevant={each}" for each in right] + [f"--irrelevant={each}" for each in wrong]
    span = app.search.query.spans[0]
    command_line(
        "search", path, shape_id, "--span", span, "--other-subjects", *options, "-o", tmp_path / "typed.csv"
    )
    assert read_csv(tmp_path / "typed.csv") == rows


def test_the_job_on_simulated_films(app, study, tmp_path):
    women_over_60(app, study.path, "F000_L2", tmp_path)


def test_the_job_on_real_data(start, real_study, tmp_path):
    women_over_60(start(real_study), real_study, "lumbar_spurs_L2", tmp_path)


def test_filters_are_edited_and_removed_by_their_chips(app, study):
    app.drag_along("F000_L2", 0.5, 1.5)
    add_filter(app, "age", "is between", "45", "70")
    assert "missing: 12" in app.results.header.remarks.text()
    app.press("age>=45")
    app.dialog.rule.setCurrentText("is missing")
    app.press("OK")
    assert app.results.empty.isVisible()
    app.click((5, 5), widget=chips(app)["age<=70"].cross)
    assert list(chips(app)) == ["age is missing"]
    assert app.matches == ids(study.search("F000_L2", spans=app.search.query.spans, where=["age="]))

    add_filter(app, "wedge_ratio", "is over", "high")
    assert "one number" in app.dialog.trouble.text()
    app.press("Cancel")
    app.click_tile(3)
    app.command("cut_off")
    app.press("OK")
    assert len(app.matches) == 3


def test_an_attribute_on_the_thumbnails(app, study):
    app.drag_along("F000_L2", 0.5, 1.5)
    app.command("show_attribute")
    app.dialog.fields["Attribute"].setCurrentText("sex")
    app.press("OK")
    for tile in app.grid.tiles:
        assert caption_lines(tile, app.grid.captions)[2][0] == study.shape(tile.body.id).attributes["sex"]


def test_pages_never_repeat_and_marks_survive_a_stray_click(app):
    app.drag_along("F000_L2", 0.5, 1.5)
    seen = app.matches
    app.click_tile(1)
    app.command("mark_right")
    app.press("Next page")
    assert len(set(seen + app.matches)) == 40
    app.drag_along("F000_L3", 0.5, 1.5)
    assert not app.search.marks
    app.drag_along("F000_L2", 0.5, 1.5)
    assert app.search.marks == {seen[0]: True}
    app.window.close()
    app.settle()
    assert "neither saved nor exported" in app.message()
    assert app.window.isVisible()


@pytest.mark.parametrize("average", [False, True])
def test_a_sketch_changes_the_matches_and_nothing_stored(app, study, average):
    app.find("F000_L2")
    app.drag_along("F000_L2", 0.5, 1.5)
    app.command("average" if average else "tool_sketch")
    state, before = study.state, app.matches
    tip = app.on_outline(app.search.origin.body.id, 1.0)
    app.drag(tip + np.linspace(0, 1, 5)[:, None] * (30, -15), release=False)
    assert app.matches != before
    app.release(tip + np.array((30, -15)))
    np.testing.assert_allclose(
        app.view.camera.from_upright(app.search.origin.contour.landmarks[7]),
        tip + np.array((30, -15)),
        atol=6,
    )
    assert study.state == state

    sketched = app.matches
    app.command("save_query")
    app.press("OK")
    app.click((5, 5), widget=chips(app)["Sketched"].cross)
    assert app.matches == before
    app.command("saved_queries")
    app.press("Run")
    assert app.matches == sketched


def test_a_saved_query_keeps_its_marks_and_says_when_its_outline_has_changed(start, study):
    app = start(study.path)
    app.drag_along("F000_L2", 0.5, 1.5)
    add_filter(app, "level", "is not", "L1")
    app.click_tile(2)
    app.command("mark_wrong")
    app.command("save_query")
    app.dialog.fields["Name"].setText("corner")
    app.press("OK")
    matches, marks = app.matches, app.search.marks
    app.window.close()
    app.wait_until(lambda: not app.window.isVisible())

    app = start(study.path)
    app.command("saved_queries")
    app.press("Run")
    assert (app.matches, app.search.marks) == (matches, marks)
    assert not app.results.header.remarks.isVisible()
    study.edit.set_outline("F000_L2", study.shape("F000_L2").outline * (1.1, 1))
    app.command("saved_queries")
    app.press("Run")
    assert "has changed since" in app.results.header.remarks.text()


def test_grading_by_keyboard_with_undo_and_blind(app, study):
    app.drag_along("F000_L2", 1.5, 2.5)
    ranked = app.matches
    study.grades.set(ranked[:1], "inferior", "CD", type="traction")
    app.command("grading")
    app.dialog.fields["Your name"].setText("AB")
    app.press("OK")
    app.command("type_claw")
    app.command("severity_severe")
    app.click_tile(4, SHIFT)
    app.command("type_none")

    def mine():
        return {(g.shape, g.corner, g.name): g.value for g in study.grades.of() if g.rater == "AB"}

    first = {(ranked[0], "inferior", "type"): "claw", (ranked[0], "inferior", "severity"): "severe"}
    assert mine() == first | {(each, "inferior", "type"): "none" for each in ranked[1:4]}
    assert caption_lines(app.grid.tiles[1], app.grid.captions)[-1] == ("claw 3", "+1")
    app.command("undo")
    assert mine() == first

    app.command("blind")
    assert app.matches != ranked
    assert sorted(app.matches) == sorted(ranked)
    graded = app.grid.tiles[1 + app.matches.index(ranked[0])]
    shown = str(caption_lines(graded, app.grid.captions)) + describe(graded, app.grid.captions)
    assert "claw" in shown
    assert not any(
        secret in shown for secret in ("traction", "disputed", "Rank", "+1", f"{graded.match.distance:.4f}")
    )
    assert not app.results.comparison.isVisible()

    app.click_tile(1)
    app.command("grade_attribute")
    app.dialog.fields["Attribute"].setText("quality")
    app.dialog.fields["Value"].setText("2")
    app.key(Qt.Key.Key_Return)
    assert study.shape(app.matches[0]).attributes["quality"] == 2


def test_the_film_follows_the_match_that_is_being_graded(app):
    app.window.grading.rename("AB")
    app.drag_along("F000_L2", 0.5, 1.5)
    app.command("grading")
    assert app.workspace.chosen.id == app.matches[0]
    app.command("type_none")
    assert app.workspace.chosen.id == app.matches[1]
    assert app.grid.hasFocus()
    app.command("grading")
    app.command("back")
    assert app.workspace.chosen.id == "F000_L2"


def test_batch_evaluation_and_exports_of_the_collection(app, study, tmp_path):
    queries = write_rows(
        tmp_path / "queries.csv", [{"shape_id": i, "part": "anterior"} for i in ("F001_L1", "nobody")]
    )
    app.command("batch")
    app.press("OK")
    app.choose_file(queries)
    app.choose_file(tmp_path / "batch.csv")
    assert "nobody" in app.dialog.details.toPlainText()
    app.press("Close")
    assert [row["shape_id"] for row in read_csv(tmp_path / "batch.csv")] == ids(
        study.search("F001_L1", part="anterior")
    )

    app.command("evaluate")
    app.press("Evaluate")
    assert "L3" in app.dialog.table.toPlainText()
    app.press("Export")
    app.press("OK")
    app.choose_file(tmp_path / "evaluation.csv")
    assert read_csv(tmp_path / "evaluation.csv")
    app.press("Close")

    app.command("export_shapes")
    app.press("Coded ids")
    app.press("OK")
    app.choose_file(tmp_path / "shapes.csv")
    assert len(read_csv(tmp_path / "shapes.csv")) == 64
    assert "F000" not in (tmp_path / "shapes.csv").read_text(encoding="utf-8")
