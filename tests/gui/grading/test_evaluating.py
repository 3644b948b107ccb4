"""Search > Evaluate."""

from spinegui.reports.evaluation import evaluate
from tests.gui.jobs import read_csv


def test_every_option_of_the_command_line_is_in_the_window(app, study, tmp_path):
    app.command("evaluate")
    fields = app.dialog.fields
    fields["Pools"].setText("upper")
    app.press("Evaluate")
    assert "is not a pool" in app.dialog.trouble.text()

    fields["Pools"].setText("upper=L1,L2; lower=L3,L4")
    fields["Query classes"].setText("upper")
    fields["Matches counted"].setValue(5)
    fields["Most queries"].setValue(7)
    app.press("Evaluate")
    app.press("Export")
    app.press("Coded ids")
    app.press("OK")
    app.choose_file(tmp_path / "window.csv")

    pools = {"upper": ["L1", "L2"], "lower": ["L3", "L4"]}
    expected = evaluate(
        study, "anterior-superior", "level", pools=pools, classes=["upper"], top=5, max_queries=7
    )
    row = read_csv(tmp_path / "window.csv")[0]
    assert (row["class"], row["approach"], row["queries"], row["top"]) == ("upper", "exact", "7", "5")
    assert row["collection"] == study.coded("study.spine")
    assert float(row["precision"]) == expected.scores[0].precision["exact"][0]
