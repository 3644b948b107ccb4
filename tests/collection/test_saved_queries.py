from dataclasses import replace

import numpy as np
import pytest

from spinegui import Collection
from spinegui.errors import QueryError
from spinegui.records import Query
from spinegui.store.upright import contour_of, sketch_of
from tests.making import body

QUERY = Query.of(
    "F000_L1",
    spans=[(3.5, 0.5, 2), "anterior"],
    top=5,
    where="age>0",
    relevant="F001_L1",
    irrelevant="F002_L1",
)


@pytest.mark.parametrize("sketched", [False, True])
def test_a_query_comes_back_whole_with_its_marks(study, sketched):
    query = replace(QUERY, sketch=sketch_of(contour_of(study.shape("F003_L2"))) if sketched else None)
    study.queries.save(" claws ", query, {"F001_L1": True, "F003_L1": False})
    with Collection.open(study.path) as reopened:
        assert reopened.queries.names() == ["claws"]
        saved = reopened.queries.get("claws")
        assert (saved.query, saved.marks, saved.remarks) == (query, {"F001_L1": True, "F003_L1": False}, ())
        assert reopened.run(saved.query).matches == study.run(query).matches


@pytest.mark.parametrize(
    ("edit", "remark"),
    [
        (lambda edit: edit.set_outline("F000_L1", body(9)), "has changed"),
        (lambda edit: edit.set_facing("F000", "left"), "has changed"),
        (lambda edit: edit.delete_shape("F000_L1"), "has been deleted"),
        (lambda edit: edit.delete_shape("F001_L1"), "deleted since: F001_L1"),
    ],
)
def test_it_says_what_has_changed_since(study, edit, remark):
    study.queries.save("q", QUERY)
    edit(study.edit)
    assert remark in study.queries.get("q").remarks[0]
    study.history.undo()
    assert study.queries.get("q").remarks == ()


def test_it_still_runs_when_a_marked_shape_is_gone(study):
    study.queries.save("q", QUERY)
    study.edit.delete_film("F001")
    assert len(study.run(study.queries.get("q").query)) == 5


def test_an_unknown_name_lists_the_saved_ones(study):
    study.queries.save("claws", QUERY)
    with pytest.raises(QueryError, match="are: claws"):
        study.queries.get("clwas")


def test_marks_stay_with_the_part_that_they_were_made_on(study):
    upper, lower = (Query.of("F000_L1", part=f"anterior-{name}") for name in ("superior", "inferior"))
    study.queries.save("q", upper, {"F001_L1": np.True_}, {lower.spans: {"F002_L1": False, "F003_L1": True}})
    study.edit.delete_shape("F003_L1")
    saved = study.queries.get("q")
    parts = [upper.spans, lower.spans, Query.of("F000_L1", part="posterior-wall").spans]
    assert [saved.marks_on(spans) for spans in parts] == [{"F001_L1": True}, {"F002_L1": False}, {}]
