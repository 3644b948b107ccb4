"""Unclear corners, from a detection to searches, exports and a person's answer."""

from dataclasses import replace

import numpy as np
import pytest

from spinegui import Collection, reports
from spinegui.errors import InputError
from spinegui.records import DetectedBody, Detection, Doubt
from spinegui.search.engine import GUESS
from tests.contents import contents, ids, rebuilt, searchable
from tests.making import column, write_picture

UPPER = frozenset({"superior"})
DETECTION = Detection(
    tuple(
        DetectedBody(outline, level, 0.1, None, UPPER if level == "L2" else frozenset())
        for level, outline in column(9).items()
    ),
    "right",
)


@pytest.fixture
def study(study, tmp_path):
    """With a film `a`, on which the upper corner of L2, `a_2`, is unclear."""
    study.import_sources(write_picture(tmp_path / "a.png", column(9).values()))
    study.edit.add_detected("a", DETECTION)
    return study


def corners(study, shape_id="a_2"):
    shape = study.shape(shape_id)
    columns = [study.values(name, [shape_id])[0] for name in ("superior_corner", "inferior_corner")]
    assert columns == [shape.superior_corner, shape.inferior_corner]
    return columns


def test_it_is_a_column_and_takes_away_the_spur_measurements(study, tmp_path):
    assert (corners(study), corners(study, "F000_L1")) == (["unclear", "clear"], ["clear", "clear"])
    table = study.table()
    assert table.ids(table.where("superior_corner=unclear")) == ["a_2"]
    for name, missing in (
        ("superior_spur_ratio", ["a_2"]),
        ("superior_spur_length_px", ["a_2"]),
        ("inferior_spur_ratio", []),
        ("wedge_ratio", []),
        ("disc_spur_ratio", ["a_1", "a_4"]),
    ):
        assert table.ids(table.where(["film=a", f"{name}="])) == missing
    assert searchable(study) == rebuilt(study, tmp_path / "copy")


@pytest.mark.parametrize("mode", ["exact", "indexed"])
@pytest.mark.parametrize(
    ("asked", "left_out"),
    [
        ({"part": "anterior-superior"}, "a_2"),
        ({"part": "whole"}, "a_2"),
        ({"spans": [(2.2, 3), (0.8, 1.1)]}, "a_2"),
        ({"part": "anterior-inferior", "anywhere": True}, "a_2"),
        ({"part": "disc-above"}, "a_2"),
        ({"part": "disc-below"}, "a_1"),
        ({"part": "anterior-inferior"}, None),
        ({"part": "posterior-wall"}, None),
    ],
)
def test_it_is_no_match_for_a_span_that_holds_it(study, asked, left_out, mode):
    def search():
        return study.search("F000_L2", top=100, mode=mode, relevant="F001_L2", **asked)

    result = search()
    study.edit.settle_corner("a_2", "superior")
    assert set(ids(search())) - set(ids(result)) == ({left_out} if left_out else set())
    assert result.unclear == bool(left_out)
    assert ("Left out because a corner in the span is unclear: 1." in result.remarks) == bool(left_out)


def test_a_query_from_one_says_that_it_is_a_guess(study):
    assert GUESS in study.search("a_2", part="anterior").remarks
    assert study.search("a_2", part="anterior").unclear == 0  # It would be no match of its own.
    assert GUESS in study.search("a_1", part="disc-below").remarks
    assert GUESS not in study.search("a_2", part="anterior-inferior").remarks


def test_only_a_word_on_the_corner_settles_it(study):
    study.edit.accept("a_2")
    study.edit.accept_film("a")
    assert corners(study) == ["unclear", "clear"]
    before = contents(study)
    study.edit.settle_corner("a_2", "superior", readable=False)
    assert (corners(study), study.shape("a_2").unreadable) == (["unclear", "clear"], UPPER)
    study.edit.settle_corner("a_2", "superior")
    study.edit.settle_corner("a_2", "inferior", readable=False)
    assert corners(study) == ["clear", "unclear"]
    for _ in range(3):
        study.history.undo()
    assert contents(study) == before
    with pytest.raises(InputError, match="superior or inferior"):
        study.edit.settle_corner("a_2", "upper")


def test_editing_the_outline_settles_it_only_at_that_corner(study):
    outline = study.shape("a_2").outline.copy()
    outline[22:27] += (4, 4)
    study.edit.set_outline("a_2", outline[::-1])
    assert corners(study) == ["unclear", "clear"]
    outline[11:14] += (3, -2)
    study.edit.set_outline("a_2", outline)
    assert corners(study) == ["clear", "clear"]
    study.history.undo()
    study.edit.set_landmark("a_2", 8, outline[12])
    assert corners(study) == ["clear", "clear"]


def test_outlining_again_keeps_a_persons_answer(study):
    study.edit.settle_corner("a_2", "superior")
    study.edit.add_detected("a", DETECTION)
    assert (corners(study), study.shape("a_2").review) == (["clear", "clear"], "unchecked")


def test_it_stays_with_its_piece_of_bone(study):
    study.edit.accept_film("a")
    study.edit.turn("a", 2)
    assert corners(study) == ["clear", "unclear"]
    study.edit.set_facing("a", "right")
    assert corners(study) == ["clear", "clear"]
    study.edit.turn("a", 2)
    study.edit.set_facing("a", "right")
    assert corners(study) == ["unclear", "clear"]


def test_where_the_facing_is_in_doubt_no_corner_of_that_body_is_trusted(study):
    body = replace(DETECTION.bodies[1], reason=Doubt.FACES_LEFT)
    study.edit.add_detected("a", replace(DETECTION, bodies=(body,)))
    study.edit.set_facing("a", "left")
    assert corners(study) == ["unclear", "unclear"]


@pytest.mark.parametrize(("kind", "name"), [("outlines", "out.csv"), ("labelme", "out")])
def test_it_comes_back_from_an_export(study, empty, tmp_path, kind, name):
    reports.export_shapes(study, tmp_path / name, kind, coded=True)
    assert not empty.import_sources(tmp_path / name).refused
    table = empty.table()
    assert table.ids(table.where("superior_corner=unclear")) == [study.coded("a_2")]
    assert not [name for name in table.attribute_names if "corner" in name]


def test_it_travels_in_a_pack_with_its_answer(study, tmp_path):
    study.edit.settle_corner("a_3", "inferior", readable=False)
    study.pack(tmp_path / "pack.spine")
    with Collection.open(tmp_path / "pack.spine") as pack:
        second, third = pack.shapes(map(study.coded, ["a_2", "a_3"]))
    assert (second.unclear, second.unreadable) == (UPPER, set())
    assert third.unclear == third.unreadable == {"inferior"}


def test_the_map_does_not_place_a_guess(study):
    table = study.table()
    for part, unplaced in (("anterior-superior", ["a_2"]), ("anterior-inferior", [])):
        assert table.ids(np.flatnonzero(table.present & np.isnan(table.modes(part).scores[:, 0]))) == unplaced


def test_a_figure_draws_it_dotted_and_says_so(study):
    for dotted in (True, False):
        (axes,) = study.search("a_2", part="anterior-superior", top=2).figure().axes
        assert any(line.is_dashed() for line in axes.lines) == dotted
        assert (
            "dotted corner" in " ".join(text.get_text().replace("\n", " ") for text in axes.texts)
        ) == dotted
        study.edit.settle_corner("a_2", "superior")
