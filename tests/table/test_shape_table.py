import numpy as np
import pytest

from spinegui.errors import QueryError
from spinegui.matching import superimpose
from spinegui.records import DetectedBody, Detection, Span
from tests.contents import ids
from tests.making import body, make_collection, write_picture, write_rows


def ordered(study, by, descending=False, where=()):
    table = study.table()
    return table.ids(table.sort(table.where(where), by, descending))


def test_a_film_without_levels_is_sorted_from_the_top_down(study, tmp_path):
    study.import_sources(write_picture(tmp_path / "a.png"))
    bodies = tuple(DetectedBody(body(n, (120, 80 + 100 * n))) for n in range(11))
    made = study.edit.add_detected("a", Detection(bodies, "right"))
    study.edit.set_level(made[5], "T9")
    assert ordered(study, "film", where="film=a") == made != sorted(made)


def test_a_table_is_kept_until_an_edit_and_never_changes(study):
    table = study.table()
    assert study.table() is table
    study.edit.set_level("F001_L1", "T12")
    study.edit.delete_shape("F002_L2")
    later, rows = study.table(), table.rows(["F000_L1", "F001_L1", "F002_L2"])
    assert (len(table), table.values("level", rows)) == (24, ["L1", "L1", "L2"])
    carried = later.carried(table, rows)
    assert (len(later), later.values("level", carried[:2]), carried[2]) == (23, ["L1", "T12"], -1)


def test_sorting_puts_missing_values_last_either_way(study):
    for descending, first in ((False, "F000_L1"), (True, "F005_L1")):
        found = ordered(study, "Age", descending)
        assert found[0] == first and {name[:4] for name in found[-4:]} == {"F004"}
    assert np.diff(study.values("wedge_ratio", ordered(study, "wedge_ratio"))).min() >= 0


def test_levels_scales_and_numbered_names_sort_as_people_expect(study, tmp_path):
    for level, name in (("T9", "F001_L4"), ("T10", "F000_L1"), ("C7", "F002_L3")):
        study.edit.set_level(name, level)
    assert ordered(study, "level")[:3] == ["F002_L3", "F001_L4", "F000_L1"]
    assert ordered(study, "film")[4:8] == ["F001_L4", "F001_L1", "F001_L2", "F001_L3"]
    assert ordered(study, "shape_id") == sorted(shape.id for shape in study.shapes())
    for name, severity in (("F000_L1", "slight"), ("F000_L2", "severe"), ("F000_L3", "moderate")):
        study.grades.set([name], "superior", "AB", type="claw", severity=severity)
    assert ordered(study, "superior_severity", True)[:3] == ["F000_L2", "F000_L3", "F000_L1"]
    sites = [{"film": f"F00{n}", "site": site} for n, site in enumerate(["ward 10", "Ward 9", "clinic"])]
    study.import_sources([], metadata=write_rows(tmp_path / "m.csv", sites))
    assert ordered(study, "site", where="level=L2")[:3] == ["F002_L2", "F001_L2", "F000_L2"]


def test_review_is_a_column_and_a_doubtful_shape_is_listed_but_not_searched(study):
    bodies = (
        DetectedBody(body(1, (120, 480)), doubt=0.4),
        DetectedBody(body(2, (120, 580)), None, 0.2, "cut off"),
    )
    unchecked, doubtful = study.edit.add_detected("F000", Detection(bodies))
    assert ordered(study, "doubt", True)[:2] == [doubtful, unchecked]
    assert ordered(study, "film", where="review!=checked") == [unchecked, doubtful]
    assert [study.values(name, [doubtful])[0] for name in ("review", "doubt", "reason")] == [
        "doubtful",
        0.2,
        "cut off",
    ]
    result = study.search("F000_L1", part="whole", top=100)
    assert unchecked in ids(result) and doubtful not in ids(result) and "doubtful" in result.remarks[0]
    assert unchecked not in ids(study.search("F000_L1", part="whole", top=100, where="review=checked"))
    assert study.values("disc_height_ratio", [unchecked]) == [None]
    study.edit.accept(doubtful)
    assert doubtful in ids(study.search("F000_L1", part="whole", top=100))
    assert study.values("disc_height_ratio", [unchecked]) != [None]


def test_the_odd_outline_is_the_most_unusual(study):
    study.edit.set_outline("F002_L2", body(3, (120, 180), spur=25))
    assert ordered(study, "unusual", True)[0] == "F002_L2"
    assert ordered(study, "film", where="unusual>1.8") == ["F002_L2"]


@pytest.fixture(scope="module")
def spurred(tmp_path_factory):
    """The upper spurs of its L1 grow from film to film."""
    with make_collection(tmp_path_factory.mktemp("spurred"), films=12) as collection:
        for n in range(12):
            collection.edit.set_outline(f"F{n:03}_L1", body(5, facing=("right", "left")[n % 2], spur=2 * n))
        yield collection


def test_the_first_mode_is_what_was_varied(spurred):
    table = spurred.table()
    rows = table.sort(table.where("level=L1"), "film")
    modes = table.modes("anterior-superior", rows)
    scores = modes.scores[rows]
    assert abs(np.corrcoef(scores[:, 0], np.arange(12))[0, 1]) > 0.98 and modes.shares[0] > 0.9
    assert (scores.mean(0), scores[:, :2].std(0)) == (pytest.approx(0, abs=1e-2), pytest.approx(1, abs=1e-3))
    longest, drawn = table.samples(rows)[-1, 8:25], modes.along(0, scores[-1, 0])
    errors = [abs(superimpose(longest, each)(longest) - each).max() for each in (drawn, modes.mean)]
    assert errors[0] < 0.2 * errors[1]
    assert np.isnan(modes.scores[~table.present]).all()


@pytest.mark.parametrize(
    ("part", "curves"), [("whole", 1), ("disc-above", 2), ((Span(0, 1), Span(2, 3)), 2), ((0.6, 1.5), 1)]
)
def test_a_query_lies_on_the_map_where_its_shape_does(spurred, part, curves):
    modes = spurred.table().modes(part)
    result = spurred.search("F003_L2", spans=modes.spans)
    assert modes.project(result.form) == pytest.approx(modes.scores[result.query_row], abs=1e-4)
    assert len(np.split(modes.mean, modes.breaks)) == curves


def test_scores_become_columns(spurred):
    table = spurred.table()
    modes = table.modes("disc-below")
    scored = table.with_columns(modes.columns())
    assert scored.where("mode_1>0").tolist() == np.flatnonzero(modes.scores[:, 0] > 0).tolist()
    assert scored.to_polars()["mode_2"].null_count() == 12 and "mode_1" not in table.names


def test_too_few_shapes_have_no_modes(empty):
    with pytest.raises(QueryError, match="too few"):
        empty.table().modes("whole")
    assert empty.table().sort([], "unusual").tolist() == [] and len(empty.to_polars()) == 0


def test_a_users_attribute_may_be_called_unusual(study, tmp_path):
    study.import_sources([], metadata=write_rows(tmp_path / "m.csv", [{"film": "F001", "unusual": "yes"}]))
    assert len(study.search("F000_L1", part="whole", where="unusual=yes")) == 4
