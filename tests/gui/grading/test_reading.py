"""Grading a list without a query, a second reader, and the deciding read."""

from PySide6.QtCore import Qt

from spinegui.gui.matches.captions import caption_lines, describe
from spinegui.reports.raters import agreement
from tests.gui.driver import SHIFT
from tests.gui.jobs import add_filter, read_csv


def begin(app, rater, command="grading"):
    app.command(command)
    app.dialog.fields["Your name"].setText(rater)
    app.press("OK")


def said(study, rater):
    return {(g.shape, g.name): g.value for g in study.grades.of() if g.rater == rater and g.value is not None}


def test_grading_starts_at_the_first_ungraded_counts_down_and_stops_at_the_end(start, study):
    study.grades.set(["F000_L1", "F000_L3"], "superior", "AB", type="none")
    study.grades.set(["F000_L2"], "superior", "CD", type="none")
    app = start(study.path)
    add_filter(app, "film", "is one of", "F000")
    begin(app, "AB", "grade_films")
    assert app.window.grading_bar.text.text() == "AB is grading the superior corner · 2 of 4 left"
    assert app.workspace.chosen.id == "F000_L2"
    app.command("type_bridging")
    app.command("severity_severe")
    assert app.workspace.chosen.id == "F000_L4"
    assert app.window.grading_bar.text.text().endswith("1 of 4 left")
    app.command("type_none")
    app.key(Qt.Key.Key_C)
    assert app.window.grading_bar.text.text().endswith("all 4 done")
    plain = {(f"F000_L{n}", "type"): "none" for n in (1, 3, 4)}
    assert said(study, "AB") == plain | {("F000_L2", "type"): "bridging", ("F000_L2", "severity"): "severe"}
    app.command("undo")
    assert app.window.grading_bar.text.text().endswith("1 of 4 left")

    app.close()
    app = start(study.path)
    app.command("grading")
    assert app.dialog.fields["Your name"].selectedText() == "AB"


def test_a_reading_passes_over_excluded_shapes(start, study):
    study.edit.exclude("F000_L1", "cut off")
    app = start(study.path)
    begin(app, "AB", "grade_films")
    assert app.workspace.chosen.id == "F000_L2"
    assert app.window.grading_bar.text.text().endswith("63 of 63 left")


def test_a_grade_does_not_move_the_list_under_its_reader(app, study):
    study.grades.set(["F015_L4"], "superior", "CD", type="claw")
    app.command("show_gallery")
    app.workspace.refresh()
    add_filter(app, "superior_type", "is missing")
    app.click_thumbnail(0)
    app.click_thumbnail(2, SHIFT)
    begin(app, "AB")
    app.command("type_none")
    assert len(said(study, "AB")) == 3
    assert (len(app.gallery.rows), app.gallery.selection.places.tolist()) == (63, [0, 1, 2])
    app.command("grading")
    assert len(app.gallery.rows) == 60


def test_a_blind_reading_shuffles_the_films_and_shows_no_name(app, study):
    study.grades.set([shape.id for shape in study.shapes()], "superior", "CD", type="traction")
    app.command("as_table")
    begin(app, "AB", "blind")
    gallery = app.gallery
    films = gallery.table.values("film", gallery.rows)
    assert films != sorted(films)
    assert films == [film for film in films[::4] for _ in range(4)]
    assert gallery.thumbnails.isVisible()
    assert not app.actions["show_map"].isEnabled()
    captions = gallery.thumbnails.captions
    assert (caption_lines(gallery.current, captions), describe(gallery.current, captions)) == (
        [("L1", ""), ("–", "")],
        "L1",
    )


def test_agreement_and_the_deciding_read(app, study, tmp_path):
    ids = [shape.id for shape in study.shapes()][:8]
    app.command("agreement")
    assert "two raters" in app.message()
    study.grades.set(ids[:4], "inferior", "AB", type="claw")
    study.grades.set(ids[4:], "inferior", "AB", type="traction")
    study.grades.set(ids[:6], "inferior", "CD", type="claw")
    study.grades.set(ids[6:], "inferior", "CD", type="traction")
    app.command("agreement")
    dialog = app.dialog
    assert [[dialog.counts.item(r, c).text() for c in (0, 1)] for r in (0, 1)] == [["4", "0"], ["2", "2"]]
    assert "75% of 8. Kappa 0.50" in dialog.summary.text()
    assert dialog.disputed.toPlainText() == "F001 L1: AB traction, CD claw\nF001 L2: AB traction, CD claw"
    app.press("Export")
    app.press("OK")
    app.choose_file(tmp_path / "agreement.csv")
    assert float(read_csv(tmp_path / "agreement.csv")[0]["kappa"]) == 0.5

    app.press("Decide the 2")
    app.dialog.fields["Your name"].setText("EF")
    app.press("OK")
    assert app.window.grading_bar.text.text() == "EF is deciding the inferior corner · 2 of 2 left"
    assert app.window.grading_bar.others.text() == "AB: traction · CD: claw"
    for command in ("type_claw", "severity_slight", "type_none"):
        app.command(command)
    assert study.values("inferior_type", ids[4:6]) == ["claw", "none"]
    assert [pair.raters for pair in agreement(study)] == [("AB", "CD")]


def test_grading_leaves_many_matches_in_view_on_a_small_screen(app):
    app.drag_along("F000_L2", 0.5, 1.5)
    begin(app, "AB")
    view = app.grid.viewport().rect()
    assert sum(view.contains(app.grid.visualRect(app.grid.model().index(n, 0))) for n in range(1, 21)) >= 17


def test_the_keys_grade_the_attribute_that_the_bar_names(app, study):
    begin(app, "AB", "grade_films")
    app.command("grade_attribute")
    app.dialog.fields["Attribute"].setText("genant")
    app.dialog.fields["Value"].setText("2")
    app.press("OK")
    for key in (Qt.Key.Key_2, Qt.Key.Key_C, Qt.Key.Key_0, Qt.Key.Key_7):
        app.key(key)
    app.press("1", app.window.grading_bar)
    assert app.window.grading_bar.text.text() == "AB is grading genant · 59 of 64 left"
    shapes = ["F000_L1", "F000_L2", "F000_L3", "F000_L4", "F001_L1"]
    assert said(study, "AB") == {(i, "genant"): n for i, n in zip(shapes, (2, 2, 0, 7, 1), strict=True)}
    app.command("other_corner")
    app.key(Qt.Key.Key_2)
    assert study.values("superior_severity", ["F001_L2"]) == ["moderate"]
    assert app.actions["window_0"].shortcut().toString() == "0"


def test_a_sketch_in_a_collection_without_shapes_is_nothing_to_grade(start, empty):
    app = start(empty.path)
    app.command("average")
    begin(app, "AB")
    assert app.window.grading_bar.text.text().endswith("none to grade")


def test_swapping_the_facing_says_that_grades_are_set_aside_and_a_command_lists_them(app, study):
    study.grades.set(["F000_L2"], "superior", "AB", type="claw")
    app.command("facing")
    assert "set aside 1 grade" in app.window.statusBar().currentMessage()
    app.command("set_aside")
    assert "F000_L2: AB's superior_type, 'claw', is set aside" in app.dialog.details.toPlainText()
