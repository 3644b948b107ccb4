"""The package as a program meets it."""

import inspect
import json
import pickle
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

import spinegui
from spinegui import Collection, Query
from spinegui.records import query_settings
from tests.making import make_collection, write_rows


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    with make_collection(folder) as collection:
        codes = [{"film": "F000", "ward": 3}, {"film": "F001", "ward": "east"}]
        collection.import_sources([], metadata=write_rows(folder / "wards.csv", codes))
        yield collection


def test_the_common_names_come_from_one_import_and_are_documented(study):
    named = [getattr(spinegui, name) for name in spinegui.__all__]
    parts = [study.edit, study.grades, study.queries, study.history, study.images, study.crops]
    for kind in [*filter(inspect.isclass, named), *map(type, parts)]:
        assert vars(kind)["__doc__"] and not kind.__doc__.startswith(f"{kind.__name__}("), kind


def test_search_names_every_setting_of_a_query():
    assert {field.name for field in fields(Query)} <= set(inspect.signature(Collection.search).parameters)


def test_numpy_and_pandas_values_are_taken_as_plain_ones(study):
    frame = study.to_pandas()
    found = study.search(
        np.str_("F000_L1"),
        spans=np.array([[0.5, 1.5, 2], [2, 3, 1]], np.float32),
        top=np.int64(5),
        where=np.array(["age>=40", "level!=L4"]),
        other_subjects=np.True_,
        max_distance=np.float32(8),
        relevant=frame.shape_id[8:10],
        skip=pd.Index(["F003_L1"]),
    )
    plain = {"where": ["age>=40", "level!=L4"], "relevant": ["F002_L1", "F002_L2"], "skip": "F003_L1"}
    expected = Query.of(
        "F000_L1", spans=["0.5:1.5@2", "2:3"], top=5, other_subjects=True, max_distance=8, **plain
    )
    assert json.dumps(query_settings(found.query)) == json.dumps(query_settings(expected))
    assert study.values("level", frame.shape_id[:2]) == ["L1", "L2"]


def test_matches_are_plain_data(study):
    result = study.search("F000_L1", span=(0.6, 1.5), anywhere=True, top=3)
    assert list(pd.DataFrame(result)) == ["rank", "shape_id", "distance", "collection"]
    copy = pickle.loads(pickle.dumps(result[0]))
    assert copy == result[0] and copy.spans == result[0].spans
    assert np.array_equal(copy.correspondences, result[0].correspondences)
    assert sum(copy.terms.values()) == pytest.approx(copy.distance, abs=1e-5)


def test_a_result_pickles_without_its_collection(study):
    result = study.search("F000_L1", part="whole")
    copy = pickle.loads(pickle.dumps(result))
    assert (list(copy), copy.query, copy.total, repr(copy)) == (list(result), result.query, 24, repr(result))
    with pytest.raises(spinegui.SpineError, match="pickled"):
        copy.values("level")


def test_both_frames_hold_the_same_values(study):
    result = study.search("F000_L1", part="anterior", top=23)
    for source, rows in ((study, 24), (result, 23)):
        pandas, polars = source.to_pandas(), source.to_polars()
        assert (
            len(pandas) == rows and pandas.age.dtype == float and set(pandas.ward.dropna()) == {"3", "east"}
        )
        assert pandas.astype(object).where(pandas.notna(), None).to_dict("records") == polars.to_dicts()
    assert polars["age"].to_list() == result.values("age") and polars["rank"].to_list() == list(range(1, 24))
    assert polars["closeness"].to_list() == result.closeness()


def test_reprs_are_short_and_say_what_a_thing_holds(study):
    result = study.search("F000_L1", part="anterior")
    assert repr(study) == "<Collection study.spine: 24 shapes on 6 films>"
    assert "20 of 23" in repr(result) and result[0].shape_id in repr(result)
    things = [result, result[0], result.query, study.shape("F000_L1"), study.film("F000"), result.table]
    for thing in [*things, result.table.modes("whole")]:
        assert len(repr(thing)) < 400 and " at 0x" not in repr(thing), repr(thing)


def test_pandas_is_imported_only_for_its_frames(study):
    code = f"""
import sys, spinegui
assert "numpy" not in sys.modules
sys.modules["pandas"] = None
study = spinegui.Collection.open({str(study.path)!r})
assert len(study.to_polars()) == 24
study.to_pandas()
"""
    assert (
        "pip install pandas"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
