import re

import pytest

from spinegui import SpineError
from spinegui.geometry.measurements import MEASUREMENTS
from spinegui.study.limits import LIMITS
from tests.study.cohorts import LEVELS, add_detected, collection_of, film

ONE_TOO_LOW = dict(zip(LEVELS, (*LEVELS[1:], "S1"), strict=True))


def pairs(changes):
    return list(zip(changes.columns["earlier_id"], changes.columns["shape_id"], strict=True))


@pytest.mark.parametrize("labels", [None, {}, ONE_TOO_LOW], ids=["levels", "no levels", "miscounted"])
def test_bodies_are_paired_by_shape_and_place_and_a_new_spur_is_the_only_change(tmp_path, labels):
    later = film("a", "p", ("L1", "L3", "L4", "L5"), 0, labels, {"L3": 18}, turn=8, scale=1.3, visit=2)
    with collection_of(
        tmp_path, film("b", "p", LEVELS[:5], visit=1), later, film("c", "q", seed=1, visit=1)
    ) as study:
        changes = study.changes("visit")
    found = changes.to_pandas().set_index("shape_id", drop=False)
    assert pairs(changes) == [(f"b_{level}", f"a_{level}") for level in ("L1", "L3", "L4")]
    assert list(found.columns[:6]) == ["subject", "level", "earlier_id", "shape_id", "earlier_visit", "visit"]
    assert not [name for name in found.columns if "_px" in name]
    assert list(found.superior_spur_ratio_change > 0.1) == [False, True, False]
    assert "superior_spur_ratio" in found.changed["a_L3"].split() and found.changed.count() == 1
    assert list(found.earlier_level) == ["L1", "L3", "L4"]
    assert list(found.level) == (["L2", "L4", "L5"] if labels else ["L1", "L3", "L4"])
    assert ("The levels disagree: L1 on b is L2 on a." in changes.remarks) == bool(labels)
    assert "Not found at an earlier visit: 1 shape." in changes.remarks
    table = changes.table
    assert table.ids(table.sort(table.where(), "superior_spur_ratio_change", descending=True)[:1]) == ["a_L3"]


def test_each_vertebra_goes_from_one_visit_that_shows_it_to_the_next(tmp_path):
    films = [
        film("x", "p", LEVELS[:4], visit="V2"),
        film("y", "p", LEVELS[:3], turn=2, visit="V9"),
        film("z", "p", LEVELS[2:4], turn=4, visit="V10"),
        film("undated", "p", turn=6),
    ]
    with collection_of(tmp_path, *films) as study:
        changes = study.changes("visit")
        assert pairs(changes)[2:] == [("x_L2", "y_L2"), ("y_L2", "z_L2"), ("x_L3", "z_L3")]
        assert "no place in the order: 6 shapes" in " ".join(changes.remarks)
        assert pairs(study.changes("visit", where="visit!=V9")) == [("x_L2", "z_L2"), ("x_L3", "z_L3")]


def test_other_vertebrae_of_the_same_person_are_not_paired(tmp_path):
    necks = dict(zip(LEVELS, ("C2", "C3", "C4", "C5", "C6", "C7"), strict=True))
    with (
        collection_of(
            tmp_path, film("a", "p", visit=1), film("b", "p", seed=1, labels=necks, visit=2)
        ) as study,
        pytest.raises(SpineError, match="No vertebra is on two films of one subject that differ in visit"),
    ):
        study.changes("visit")


def test_lengths_compare_in_one_unit(tmp_path):
    def mm(size):
        return {"pixel_width": size, "pixel_height": size, "pixel_unit": "mm"}

    films = [
        film("a1", "a", visit=1, **mm(0.4)),
        film("a2", "a", scale=2, visit=2, **mm(0.22)),
        film("b1", "b", seed=1, visit=1, **mm(0.4)),
        film("b2", "b", seed=1, turn=2, visit=2),
    ]
    with collection_of(tmp_path, *films) as study:
        found = study.changes("visit").to_pandas().set_index("shape_id")
        assert found.depth_mm_change["a2_L2"] == pytest.approx(
            0.1 * study.values("depth_mm", ["a1_L2"])[0], abs=0.01
        )
    assert found.depth_mm_change.groupby(found.subject).count().to_dict() == {"a": 6, "b": 0}


def test_an_unclear_corner_has_no_change_and_a_doubtful_body_no_pair(tmp_path):
    with collection_of(tmp_path, film("a", "p", visit=1)) as study:
        add_detected(study, film("b", "p", spurs={"L1": 20}, visit=2), unclear=["L1"], doubtful=["L3"])
        changes = study.changes("visit")
    found = changes.to_pandas()
    assert list(found.level) == ["T12", "L1", "L2", "L4", "L5"]
    assert list(found.level[found.superior_spur_ratio_change.isna()]) == ["L1"]
    assert "Not paired, since the outline is doubtful: 1 shape." in changes.remarks


@pytest.mark.parametrize(
    ("first", "second", "order"),
    [
        (9, 10, "when"),
        ("2019-12-31", "2020-01-02", "when"),
        ("25/03/2020", "01/04/2020", "when"),
        ("03/25/2020", "04/01/2020", "when"),
        ("30.11.2019", "1.2.2020", "when"),
        ("year 5", "Year 10", "when"),
        ("pre", "post", "when: Pre, post"),
    ],
)
def test_visits_are_ordered_as_people_write_them(tmp_path, first, second, order):
    with collection_of(tmp_path, film("b", "p", when=first), film("a", "p", turn=3, when=second)) as study:
        assert pairs(study.changes(order))[0] == ("b_T12", "a_T12")


@pytest.mark.parametrize(
    ("order", "named"),
    [
        ("phase", "cannot be told from phase, whose values include post, pre"),
        ("day", "could be"),
        ("phase:pre,later", "No film has the phase 'later'"),
        ("phaze", "'phaze'. Did you mean phase"),
        ("genant", "genant differs among the shapes of the film a"),
        ("wedge_ratio", "wedge_ratio is a measurement"),
    ],
)
def test_a_bad_order_is_named(tmp_path, order, named):
    first = film("a", "p", phase="pre", day="03/04/2020", genant={"L1": 0, "L2": 1})
    with (
        collection_of(tmp_path, first, film("b", "p", turn=3, phase="post", day="04/03/2020")) as study,
        pytest.raises(SpineError, match=re.escape(named)),
    ):
        study.changes(order)


def test_every_measurement_has_a_limit():
    assert LIMITS.keys() == MEASUREMENTS.keys()


def test_a_measurement_whose_limit_has_not_been_measured_is_compared_but_never_called_changed(
    tmp_path, monkeypatch
):
    monkeypatch.delitem(LIMITS, "superior_spur_ratio")
    later = film("b", "p", LEVELS, 0, None, {"L3": 18}, turn=8, visit=2)
    with collection_of(tmp_path, film("a", "p", visit=1), later) as study:
        found = study.changes("visit").to_pandas().set_index("shape_id")
    assert found.superior_spur_ratio_change["b_L3"] > 0.1
    assert "superior_spur_ratio" not in " ".join(found.changed.dropna()).split()
