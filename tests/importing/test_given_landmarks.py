"""Points that a file gives as landmarks are the landmarks."""

import json
from functools import partial

import numpy as np
import pytest

from spinegui import Collection
from spinegui.reports import export_shapes
from spinegui.store.upright import renew_landmarks
from tests.making import SIZE, body, write_outlines, write_picture

OUTLINE = body(seed=3, spur=0)
SIX = np.array([OUTLINE[0], OUTLINE[6] + (1, 0.75), OUTLINE[12], OUTLINE[36], OUTLINE[30], OUTLINE[24]])
"""Landmarks 1 to 6. The upper middle one lies a little off the outline, as those of NHANES do."""


def labelme(folder, with_points=True):
    shapes = [{"label": "L3", "points": OUTLINE.tolist(), "shape_type": "polygon"}]
    if with_points:
        shapes += [{"label": "L3", "points": [point], "shape_type": "point"} for point in SIX[::-1].tolist()]
    write_picture(folder / "a.png", [OUTLINE])
    (folder / "a.json").write_text(json.dumps({"shapes": shapes, "imagePath": "a.png"}))
    return folder


def coco(folder, unit=1):
    annotation = {"image_id": 1, "category_id": 1, "segmentation": [(OUTLINE / unit).ravel().tolist()]}
    document = {
        "images": [{"id": 1, "file_name": "a.png"}],
        "categories": [{"id": 1, "name": "L3"}],
        "annotations": [
            annotation | {"keypoints": [each for x, y in (SIX / unit).tolist() for each in (x, y, 2)]}
        ],
    }
    write_picture(folder / "a.png", [OUTLINE])
    (folder / "coco.json").write_text(json.dumps(document))
    return folder


def slicer(folder):
    markups = [
        {
            "type": kind,
            "name": "L3",
            "controlPoints": [{"position": [*each, 0]} for each in (points - 0.5).tolist()],
        }
        for kind, points in (("ClosedCurve", OUTLINE), ("Fiducial", SIX))
    ]
    write_picture(folder / "a.png", [OUTLINE])
    (folder / "a.mrk.json").write_text(json.dumps({"markups": markups}))
    return folder


def table_beside_labelme(folder):
    write_outlines(folder / "six.csv", [{"image": "a.png", "level": "L3", "outline": SIX}])
    return labelme(folder, with_points=False)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


@pytest.fixture
def given(empty, folder):
    empty.import_sources(labelme(folder), facing="right")
    return empty


def six_of(collection):
    (shape,) = collection.shapes_on(collection.to_pandas()["film"].iloc[0])
    return shape.landmarks[:6]


@pytest.mark.parametrize("write", [labelme, coco, table_beside_labelme])
def test_six_points_beside_an_outline_are_its_landmarks(empty, folder, write):
    assert empty.import_sources(write(folder), facing="right").shapes == 1
    assert six_of(empty).tolist() == SIX.tolist()


@pytest.mark.parametrize("write", [slicer, partial(coco, unit=SIZE)], ids=["millimetres", "fractions"])
def test_they_are_turned_into_pixels_with_their_outline(empty, folder, write):
    assert empty.import_sources(write(folder), facing="right").shapes == 1
    np.testing.assert_allclose(six_of(empty), SIX)


@pytest.mark.parametrize("facing", ["right", "left"])
@pytest.mark.parametrize(
    ("ring", "sizes"),
    [
        ([(0, 0), (50, 12), (100, 24), (100, 80), (50, 80), (0, 80)], {"wedge_ratio": 0.7}),
        (
            [(0, 0), (45, 25), (100, 0), (100, 80), (45, 57), (0, 80)],
            {"wedge_ratio": 1, "biconcavity_ratio": 0.4},
        ),
        (
            [(0, 0), (50, 8), (100, 0), (92, 40), (100, 80), (50, 72), (0, 80), (3, 40)],
            {"depth_px": 100, "biconcavity_ratio": 0.8},
        ),
        ([(0, 0), (100, 0), (100, 64), (0, 80)], {"wedge_ratio": 0.8, "posterior_height_px": 80}),
    ],
)
def test_a_few_vertices_measure_what_they_give(empty, tmp_path, ring, sizes, facing):
    outline = np.multiply(ring, (1 if facing == "right" else -1, 1)) + 200
    empty.import_sources(
        write_outlines(tmp_path / "t.csv", [{"shape_id": "a", "outline": outline}]), facing=facing
    )
    (row,) = empty.to_pandas().to_dict("records")
    assert {name: row[name] for name in sizes} == sizes
    assert row["superior_spur_ratio"] == row["inferior_spur_ratio"] == 0


@pytest.mark.parametrize("per_side", [1, 12])
def test_a_slip_is_over_the_whole_endplate_and_four_corners_have_no_middle(empty, tmp_path, per_side):
    corners = np.array([(0, 0), (100, 0), (100, 80), (0, 80), (0, 0)], float)
    ring = np.concatenate([np.linspace(*corners[n : n + 2], per_side, endpoint=False) for n in range(4)])
    places = {"L4": (224, 200), "L5": (200, 305)}
    rows = [{"film": "a", "level": level, "outline": ring + place} for level, place in places.items()]
    empty.import_sources(write_outlines(tmp_path / "t.csv", rows), facing="right")
    upper = empty.to_pandas().set_index("level").loc["L4"]
    assert upper["slip_ratio"] == 0.24
    middles = upper.reindex(["middle_height_px", "biconcavity_ratio", "disc_middle_height_px"])
    assert middles.isna().tolist() == [per_side == 1] * 3


def test_they_outlast_a_new_facing_a_correction_and_finding_landmarks_again(given):
    given.edit.set_facing("a", "left")
    assert six_of(given).tolist() == SIX[[2, 1, 0, 5, 4, 3]].tolist()
    given.edit.set_facing("a", "right")
    given.edit.set_landmark("a_L3", 2, OUTLINE[4])
    assert six_of(given)[1] == pytest.approx(OUTLINE[4])
    given.edit.reset_landmarks("a_L3")
    renew_landmarks(given._store, ["a"])
    assert six_of(given).tolist() == SIX.tolist()


def sunk():
    outline = OUTLINE.copy()
    outline[4:9, 1] += (3, 6, 7, 6, 3)
    return outline


def test_only_the_landmark_where_the_outline_is_edited_follows_it(given):
    given.edit.set_outline("a_L3", sunk())
    assert (six_of(given) != SIX).any(axis=1).tolist() == [False, True, False, False, False, False]
    assert six_of(given)[1, 1] > SIX[1, 1] + 4
    given.history.undo()
    assert six_of(given).tolist() == SIX.tolist()


@pytest.mark.parametrize(
    ("name", "kind"), [("t.csv", "outlines"), ("t.xlsx", "outlines"), ("out", "labelme")]
)
def test_they_travel_in_exports(given, tmp_path, name, kind):
    given.edit.set_outline("a_L3", sunk())
    export_shapes(given, tmp_path / name, kind)
    with Collection.create(tmp_path / "other.spine") as other:
        other.import_sources(tmp_path / name)
        assert six_of(other).tolist() == six_of(given).tolist()
        assert "given_landmarks" not in other.shape("a_L3").attributes


def test_they_travel_in_a_pack(given, tmp_path):
    given.pack(tmp_path / "pack.spine")
    with Collection.open(tmp_path / "pack.spine") as packed:
        (shape_id,) = packed.table().ids(packed.table().where())
        packed.edit.reset_landmarks(shape_id)
        shape = packed.shape(shape_id)
        assert shape.landmarks[:6] - shape.outline[0] == pytest.approx(SIX - OUTLINE[0])


def test_importing_again_brings_them_in_and_keeps_what_a_user_did(empty, folder):
    empty.import_sources(labelme(folder, with_points=False), facing="right")
    empty.edit.set_outline("a_L3", sunk())
    empty.edit.set_landmark("a_L3", 5, OUTLINE[28])
    before = six_of(empty)
    assert "landmarks to 1 shape." in empty.import_sources(labelme(folder)).summary
    after = six_of(empty)
    assert after[[0, 2, 3, 5]].tolist() == SIX[[0, 2, 3, 5]].tolist()
    assert after[[1, 4]] == pytest.approx(before[[1, 4]])
    assert empty.import_sources(folder).given_landmarks == 0


def test_nhanes_gives_its_readers_ratios(empty, shared_data):
    import pandas as pd

    source = shared_data / "nhanes-2013" / "DXXT12_H.csv.xz"
    empty.import_sources(source)
    ours = empty.to_pandas().set_index("film")
    theirs = pd.read_csv(source, dtype={"SEQN": str}, index_col="SEQN").loc[ours.index]
    for name, column in (("wedge_ratio", "DXXANTEH"), ("biconcavity_ratio", "DXXMIDH")):
        # They measure across the body's midline, not from point to point, and round to a tenth.
        assert abs(ours[name] - theirs[column] / theirs["DXXPOSTH"]).quantile(0.99) < 0.005
