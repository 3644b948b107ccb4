"""The Summary tab, and visits compared in the gallery."""

import numpy as np
from PySide6.QtCore import Qt

from tests.gui.jobs import add_filter, chips, pick, read_csv
from tests.making import write_picture, write_rows
from tests.study.cohorts import LEVELS, collection_of, film


def cells(panel):
    model = panel.table_rows.model()
    return [
        [model.index(row, n).data() for n in range(model.columnCount() - 1)]
        for row in range(model.rowCount())
    ]


def click_cell(app, row, name):
    view = app.window.summary.panel.table_rows
    app.click(
        view.visualRect(view.model().index(row, view.names.index(name))).center(), widget=view.viewport()
    )


def test_a_summary_is_put_follows_the_filters_lists_a_cell_and_is_exported(app, study, tmp_path):
    panel = app.window.summary.panel
    app.click(app.tabs.bar.tabRect(2).center(), widget=app.tabs.bar)
    app.press("Count…")
    app.dialog.name.setCurrentIndex(app.dialog.name.findData("age"))
    app.settle()
    app.dialog.rule.setCurrentText("is at least")
    app.dialog.value.setText("60")
    app.press("OK")
    assert cells(panel)[0] == ["L1", "6", "4", "66.7%", "30.0% to 90.3%", "2"]
    assert "nobody counts twice" in panel.remarks.text()
    app.press("Group by…")
    app.dialog.fields["Bands"].setText("40, 60")
    app.press("OK")
    assert app.dialog.trouble.text().startswith("sex holds no numbers")
    app.dialog.fields["Bands"].clear()
    app.press("OK")
    add_filter(app, "level", "is one of", "L2", "L3")
    expected = study.summary("age>=60", by=["level", "sex"], where="level=L2,L3")
    assert [row[:4] for row in cells(panel)] == [list(map(str, row[:4])) for row in expected.rows()]

    app.press("Table", panel)
    app.choose_file(tmp_path / "s.csv")
    assert [float(row["low"]) for row in read_csv(tmp_path / "s.csv")] == list(expected.figures["low"])
    app.press("Figure", panel)
    assert not app.dialog.preview.pixmap().isNull()
    app.press("OK")
    app.choose_file(tmp_path / "s.pdf")
    assert (tmp_path / "s.pdf").read_bytes().startswith(b"%PDF")

    click_cell(app, 1, "count")
    assert app.tabs.shown is app.gallery and "L2, male, 2 counted" in chips(app)
    assert sorted(app.gallery.table.ids(app.gallery.rows)) == sorted(expected.table.ids(expected.shapes(1)))
    app.click_thumbnail(0)
    app.command("exclude_selected")
    app.dialog.fields["Reason"].setText("screws")
    app.press("OK")
    app.command("show_summary")
    assert "excluded: 1 shape" in panel.remarks.text()

    app.press("Average…")
    app.press("OK")
    app.press("Per person")
    assert panel.title.text().startswith("Wedge ratio, averaged for each person")
    assert panel.table_rows.names[2:6] == ["n", "mean", "sd", "median"]


def test_a_measurement_has_its_plain_title_in_chips_and_refusals(app):
    app.command("show_summary")
    app.press("Count…")
    pick(app, app.dialog.name, "superior_spur_ratio")
    app.dialog.rule.setCurrentText("is between")
    app.dialog.value.setText("0.05")
    app.press("OK")
    assert "'Upper spur ÷ depth<='" in app.dialog.trouble.text()
    app.dialog.upper.setText("0.5")
    app.press("OK")
    app.press("Group by…")
    pick(app, app.dialog.fields["Attribute"], "wedge_ratio")
    app.press("OK")
    assert app.dialog.trouble.text().startswith("Wedge ratio is a measurement")
    app.dialog.fields["Bands"].setText("0.9")
    app.press("OK")
    assert {"Count: Upper spur ÷ depth <= 0.5", "By Wedge ratio:0.9"} <= set(chips(app))
    question = app.window.summary.panel.state.question
    assert question.count == ("superior_spur_ratio>=0.05", "superior_spur_ratio<=0.5")


def test_a_group_whose_name_holds_a_colon_is_edited_as_itself(start, study, tmp_path):
    answers = [{"film": f"F00{n}", "Q1: smoker": "yes" if n % 2 else "no"} for n in range(6)]
    study.import_sources([], metadata=write_rows(tmp_path / "answers.csv", answers))
    app = start(study.path)
    app.command("show_summary")
    app.press("Group by…")
    pick(app, app.dialog.fields["Attribute"], "Q1: smoker")
    app.press("OK")
    app.press("By Q1")
    fields = app.dialog.fields
    assert (fields["Attribute"].currentData(), fields["Bands"].text()) == ("Q1: smoker", "")


def test_a_blind_reader_sees_no_summary(app):
    app.command("show_summary")
    app.command("blind")
    app.dialog.fields["Your name"].setText("AB")
    app.press("OK")
    app.click(app.tabs.bar.tabRect(2).center(), widget=app.tabs.bar)
    assert app.tabs.shown is app.gallery


def test_visits_are_listed_by_change_and_shown_side_by_side(start, tmp_path):
    too_low = dict(zip(LEVELS, (*LEVELS[1:], "S1"), strict=True))
    films = [
        film("a", "p", phase="pre", image="a.png"),
        film("b", "p", LEVELS[1:5], 0, too_low, {"L3": 18}, turn=-4, scale=0.9, phase="post", image="b.png"),
    ]
    for rows in films:
        write_picture(tmp_path / rows[0]["image"], [row["outline"] for row in rows], (300, 680))
    collection_of(tmp_path, *films).close()
    app = start(tmp_path / "study.spine")
    app.command("compare_visits")
    app.press("OK")
    assert "cannot be told from phase" in app.dialog.trouble.text()
    app.dialog.fields["First to last"].setText("pre, post")
    app.press("OK")
    assert "L1 on a is L2 on b" in app.dialog.details.toPlainText()
    app.press("Close")

    panel, gallery = app.window.visits.panel, app.gallery
    assert len(gallery.rows) == 4 and panel.changed.text().startswith("Upper spur ÷ depth +0.")
    panes = panel.radiographs.panes
    assert [pane.tile.body.id for pane in panes] == ["a_L3", "b_L3"] and all(pane.picture for pane in panes)
    assert panel.levels.text() == "The levels disagree: L3, then L4"
    walls = [
        placing(pane.tile.body.contour.landmarks[[0, 3]]) - (placing.middle.real, 0)
        for pane, placing in zip(panes, panel.radiographs.placings(), strict=True)
    ]
    np.testing.assert_allclose(*walls, atol=4)
    app.click_thumbnail(0)
    app.key(Qt.Key.Key_Right)
    assert panel.changed.text().startswith("No change")

    pick(app, gallery.order, "wedge_ratio_change")
    listed = gallery.table.values("wedge_ratio_change", gallery.rows)
    assert listed == sorted(listed)
    app.press("Export changes")
    app.dialog.fields[""].box.setChecked(True)
    app.press("OK")
    app.choose_file(tmp_path / "c.csv")
    written = read_csv(tmp_path / "c.csv")
    assert [float(row["wedge_ratio_change"]) for row in written] == listed
    assert not {"p", "pre", "post", "a_L3", "b_L3"} & {cell for row in written for cell in row.values()}

    app.click(
        chips(app)["Since an earlier phase"].cross.rect().center(),
        widget=chips(app)["Since an earlier phase"].cross,
    )
    assert len(gallery.rows) == 10 and not panel.isVisible()
