import pytest

from spinegui.errors import QueryError
from spinegui.table.filters import Filter
from tests.contents import ids
from tests.making import write_rows


def films_passing(study, *where):
    return {int(name[1:4]) for name in ids(study.search("F000_L1", part="whole", top=100, where=where))}


@pytest.mark.parametrize(
    ("where", "films"),
    [
        ("age>=47", {2, 3, 5}),
        (" Age ≥ 47,5 ", {5}),
        ("age<47", {0, 1}),
        ("age=40.0,54", {0, 1, 5}),
        ("age!=40", {2, 3, 5}),
        ("age=", {4}),
        ("age=54,", {4, 5}),
        ("age!=", {0, 1, 2, 3, 5}),
        ("sex=MALE", {2, 3}),
        ("subject=FS002", {4, 5}),
        ("region=lumbar", set(range(6))),
        ("region=cervical", set()),
    ],
)
def test_which_shapes_pass(study, where, films):
    assert films_passing(study, where) == films


def test_all_filters_hold_and_missing_values_are_counted(study):
    result = study.search("F000_L1", part="whole", where=["level=l 2,L3", "age>50"])
    assert set(ids(result)) == {"F005_L2", "F005_L3"}
    assert (result.missing, result.searched, result.total) == (2, 2, 24)


def test_missing_is_not_none(study):
    study.grades.set(["F001_L1"], "superior", "AB", type="none")
    assert films_passing(study, "superior_type=none") == {1}
    assert films_passing(study, "superior_type!=claw") == {1}


def test_lengths_in_different_units_are_never_pooled(study):
    study.edit.calibrate("F001", (0, 0), (1, 0), 1)
    assert films_passing(study, "depth_mm>0") == {1}
    assert films_passing(study, "depth_px>0") == {0, 2, 3, 4, 5}
    assert films_passing(study, "wedge_ratio>0") == set(range(6))


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("aeg>3", "Did you mean age.*sex"),
        ("depth>3", "depth_px"),
        ("age", "not a filter"),
        ("age>old", "one number"),
        ("age>1,000", "two ways"),
        ("sex>1", "no numbers"),
    ],
)
def test_a_bad_filter_says_what_to_write(study, where, message):
    with pytest.raises(QueryError, match=message):
        films_passing(study, where)


def test_a_value_that_nothing_has_lists_those_there_are(study):
    assert "female, male" in study.search("F000_L1", part="whole", where="sex=F").remarks[0]


@pytest.mark.parametrize("values", [("a,b", 'c"d'), ("=1+1",), ("<5", ">5"), ("",), ("a", "")])
@pytest.mark.parametrize("sign", ["=", "!="])
def test_a_filter_survives_being_written(sign, values):
    assert Filter.parse(str(Filter("note", sign, values))) == Filter("note", sign, values)


def test_a_code_with_leading_zeros_is_not_a_number(study, tmp_path):
    sites = [{"film": "F001", "site": "007"}, {"film": "F002", "site": "7"}]
    study.import_sources([], metadata=write_rows(tmp_path / "m.csv", sites))
    assert (films_passing(study, "site=007"), films_passing(study, "site=7")) == ({1}, {2})


AGES = ["59", "90+", ">89", "061Y", "006M", "<18", "55-64", "old"]


@pytest.mark.parametrize(
    ("where", "passing", "undecided"),
    [
        ("years>=60", ["90+", ">89", "061Y"], "55-64, old"),
        ("years>=90", ["90+", ">89"], "old"),
        ("years>=95", [], "90+, >89, old"),
        ("years<18", ["006M", "<18"], "old"),
        ("years<=64", ["59", "061Y", "006M", "<18", "55-64"], "old"),
        ("years=61,90+", ["90+", "061Y"], None),
    ],
)
def test_a_range_passes_if_all_of_it_does_and_is_named_if_that_cannot_be_told(
    study, tmp_path, where, passing, undecided
):
    names = [shape.id for shape in study.shapes()][1:]
    rows = [{"shape_id": name, "years": age} for name, age in zip(names, AGES, strict=False)]
    study.import_sources([], metadata=write_rows(tmp_path / "m.csv", rows))
    result = study.search("F000_L1", part="whole", where=where)
    assert set(map(str, result.values("years"))) == set(passing)
    assert undecided is None or result.remarks[0].endswith(f"with {undecided}.")


def test_codes_that_would_be_one_number_stay_apart(study, tmp_path):
    codes = ["1.10", "1.1", "1E3", "1000"]
    rows = [{"film": f"F00{n}", "code": code} for n, code in enumerate(codes)]
    study.import_sources([], metadata=write_rows(tmp_path / "m.csv", rows))
    assert [films_passing(study, f"code={code}") for code in codes] == [{0}, {1}, {2}, {3}]
