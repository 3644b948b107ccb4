import numpy as np
import pytest

from spinegui.errors import ExportError
from spinegui.reports import ExportOptions, export_map, map_figure
from tests.reports.outputs import read_csv


def test_the_figure_and_the_columns_hold_the_same_scores(study, out):
    study.edit.exclude("F009_L1", "blurred")
    result = study.search("F000_L3", part="anterior", top=3)
    export_map(study, "anterior", out / "a.csv")
    scores = {
        row["shape_id"]: (float(row["mode_1"]), float(row["mode_3"])) for row in read_csv(out / "a.csv")
    }
    assert len(scores) == 39
    figure = map_figure(study, "anterior", modes=(1, 3), colour="sex", result=result)
    plot = figure.axes[0]
    assert np.allclose(
        np.sort(plot.collections[0].get_offsets(), 0), np.sort([*scores.values()], 0), atol=1e-3
    )
    matches, query = (line.get_xydata() for line in plot.lines[-2:])
    assert np.allclose(
        [*query, *matches], [scores[i] for i in ("F000_L3", *(m.key for m in result))], atol=2e-3
    )
    assert [text.get_text() for text in figure.legends[0].texts][:3] == [
        " sex: female (23)",
        " sex: male (16)",
        "Query: F000 L3",
    ]


def test_a_coded_map_names_nobody(study, out):
    result = study.search("F000_L3", part="disc-below")
    options = ExportOptions(coded=True)
    export_map(study, "disc-below", out / "a.svg", options=options, colour="subject", result=result)
    text = (out / "a.svg").read_text("utf-8")
    assert study.coded("FS000") in text
    assert not any(secret in text for secret in ("FS000", "F000", "study.spine"))


@pytest.mark.parametrize("modes", [(0, 1), (2, 2), (1, 6)])
def test_modes_that_do_not_exist_are_refused(study, modes):
    with pytest.raises(ExportError, match="two different modes"):
        map_figure(study, "whole", modes=modes)
