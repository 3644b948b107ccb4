"""Corner keypoints and tables of points, as each tool and each study writes them."""

import json
from itertools import permutations

import numpy as np
import pytest
import shapely

from spinegui.formats.vertices import in_ring_order
from tests.formats.files import (
    TWO_CORNERS,
    TWO_OUTLINES,
    assert_bodies,
    causes,
    csv_text,
    film_picture,
    labelme,
    mark,
    radiograph,
    read,
    write,
)

ROWS_FIRST = {level: [ring[n] for n in (0, 1, 3, 2)] for level, ring in TWO_CORNERS.items()}
PLACES = ["top_left", "top_right", "bottom_left", "bottom_right"]
SIX = {level: [ring[n] for n in (0, 1, 2, 4, 5, 6)] for level, ring in TWO_OUTLINES.items()}


@pytest.fixture
def folder(tmp_path):
    film_picture(tmp_path / "a.png")
    return tmp_path


def visible(points):
    return [number for point in points for number in (*point, 2)]


def box(points):
    (left, top), (right, bottom) = np.min(points, axis=0).tolist(), np.max(points, axis=0).tolist()
    return [left, top, right, top, right, bottom, left, bottom]


def coco(folder, names, annotations):
    document = {
        "images": [{"id": 1, "file_name": "a.png"}],
        "categories": [{"id": label, "name": label, "keypoints": names} for label in annotations],
        "annotations": [{"image_id": 1, "category_id": label, **more} for label, more in annotations.items()],
    }
    write(folder / "k.json", json.dumps(document))
    return read(folder)


@pytest.mark.parametrize(
    ("names", "spell"),
    [
        (PLACES, lambda points: {"keypoints": visible(points), "segmentation": []}),
        (PLACES, lambda points: {"keypoints": visible(points), "segmentation": [box(points)]}),
        (PLACES, lambda points: {"keypoints": np.ravel(points).tolist()}),
        ([], lambda points: {"keypoints": points}),
        (
            ["centre", *PLACES, "spinous process"],
            lambda points: {"keypoints": visible([[9, 9], *points, [1, 1]])},
        ),
        (list("12345"), lambda points: {"keypoints": visible([*points, np.mean(points, axis=0)])}),
    ],
    ids=["plain", "box as polygon", "no visibility", "nested", "other points", "unnamed centre"],
)
def test_coco_with_an_annotation_a_body(folder, names, spell):
    assert_bodies(
        coco(folder, names, {level: spell(points) for level, points in ROWS_FIRST.items()}), TWO_CORNERS
    )


def test_in_coco_an_outline_outweighs_keypoints_and_a_box_is_no_body(folder):
    annotations = {
        level: {"keypoints": visible(TWO_CORNERS[level]), "segmentation": [np.ravel(ring).tolist()]}
        for level, ring in TWO_OUTLINES.items()
    }
    annotations["L5"] = {"bbox": [1, 1, 9, 9], "segmentation": [box([[1, 1], [10, 10]])]}
    assert_bodies(coco(folder, PLACES, annotations), TWO_OUTLINES)


@pytest.mark.parametrize(
    ("form", "places", "facing"),
    [
        ("{level}{place}", ["TB", "TF", "BB", "BF"], "right"),
        ("{place}_{level}", ["AS", "PS", "AI", "PI"], "left"),
        (
            "{level} {place}",
            ["posterosuperior", "anterosuperior", "posteroinferior", "anteroinferior"],
            "right",
        ),
        ("{level}-{place}", "1234", None),
    ],
)
def test_coco_with_an_annotation_a_spine(folder, form, places, facing):
    names = [form.format(level=level, place=place) for level in ("L3", "L4", "L5", "S1") for place in places]
    points = [*visible(ROWS_FIRST["L3"] + ROWS_FIRST["L4"]), *visible([[120, 320], [260, 320]]), *[0] * 18]
    found = coco(folder, names, {"spine": {"keypoints": points}})
    assert_bodies(found, TWO_CORNERS)
    assert found.films[0].facing == facing
    assert [note.cause for note in found.notes] == ["L5 has 2 of its four corners."]


def test_unnamed_points_are_bodies_in_fours_or_one_outline_or_nothing(folder):
    fours = coco(folder, [], {"spine": {"keypoints": visible(ROWS_FIRST["L3"] + ROWS_FIRST["L4"])}})
    assert_bodies(fours, TWO_CORNERS, levels=False)
    ring = coco(folder, [], {"vertebra": {"keypoints": visible(TWO_OUTLINES["L3"])}})
    assert_bodies(ring, {"vertebra": TWO_OUTLINES["L3"]})
    centres = coco(
        folder, [], {"spine": {"keypoints": visible([[100, 50], [110, 120], [112, 190], [104, 260]])}}
    )
    assert not centres.shapes
    assert "not the corners of a body" in causes(centres, "passed over")[0]


def test_the_real_keypoints_are_the_real_corners(shared_data):
    keypoints, table = (
        read(shared_data / "whole-spine-coco.json"),
        read(shared_data / "whole-spine" / "corners.csv"),
    )
    ours, theirs = (
        {(s.film.name, s.film.facing, s.level): np.sort(s.outline, axis=0) for s in found.shapes}
        for found in (keypoints, table)
    )
    assert ours.keys() == theirs.keys()
    assert max(abs(ours[key] - theirs[key]).max() for key in theirs) < 0.06


def pose_row(number, points, flags, end=""):
    points = np.array(points) / (320, 400)
    low, high = points.min(axis=0), points.max(axis=0)
    cells = [*(low + high) / 2, *(high - low) * 1.1, *(cell for point in points for cell in (*point, *flags))]
    return f"{number} {' '.join(f'{cell:.6f}' for cell in cells)}{end}"


@pytest.mark.parametrize("stated", [True, False])
@pytest.mark.parametrize(("flags", "end"), [([2], ""), ([], ""), ([0.93], " 0.88"), ([1], "")])
def test_yolo_keypoints_with_or_without_their_yaml(folder, stated, flags, end):
    write(
        folder / "a.txt",
        "\n".join(pose_row(n, points, flags, end) for n, points in enumerate(ROWS_FIRST.values())),
    )
    write(folder / "data.yaml", "names: [L3, L4]\n" + stated * f"kpt_shape: [4, {2 + len(flags)}]")
    assert_bodies(read(folder), TWO_CORNERS)


def test_yolo_keypoints_of_a_whole_spine(folder):
    write(folder / "a.txt", pose_row(0, ROWS_FIRST["L3"] + ROWS_FIRST["L4"], [2]))
    names = [f"{level}_{place}" for level in ROWS_FIRST for place in PLACES]
    write(folder / "data.yaml", f"names: [spine]\nkpt_shape: [8, 3]\nkpt_names:\n  0: {names}")
    assert_bodies(read(folder), TWO_CORNERS)
    write(folder / "data.yaml", "kpt_shape: [4, 3]")
    assert "4 keypoints that kpt_shape states" in causes(read(folder), "refused")[0]


@pytest.mark.parametrize(
    ("label", "group", "boxed"),
    [
        ("{level}-{n}", None, False),
        ("{level}_{place}", None, False),
        ("{level}", None, False),
        ("{level}", "body", False),
        ("{level}", "corner", False),
        ("{place}", "body", True),
        ("{place}", "body", False),
        ("{place}", None, False),
    ],
)
def test_labelme_points_tied_by_name_or_group(folder, label, group, boxed):
    marks = []
    for body, (level, points) in enumerate(ROWS_FIRST.items()):
        marks += [mark(level, points[::3], "rectangle", group_id=body)] * boxed
        for n, (place, point) in enumerate(zip(PLACES, points, strict=True), 1):
            name = label.format(level=level, n=n, place=place)
            marks.append(mark(name, [point], "point", group_id={"body": body, "corner": n}.get(group)))
    labelme(folder / "a.json", *marks)
    assert_bodies(read(folder), TWO_CORNERS, levels=boxed or "level" in label)


def test_labelme_points_beside_their_outline_add_nothing(folder):
    points = [mark(f"L3-{n}", [point], "point") for n, point in enumerate(TWO_CORNERS["L3"])]
    labelme(folder / "a.json", *points, *(mark(*body) for body in TWO_OUTLINES.items()))
    assert_bodies(read(folder), TWO_OUTLINES)


def wide(folder, form, names, bodies):
    header = [form.format(axis=axis, name=name) for name in names for axis in "xy"]
    rows = [["a.png", level, *np.ravel(points)] for level, points in bodies.items()]
    write(folder / "t.csv", csv_text([["image", "level", *header], *rows]))
    return read(folder)


@pytest.mark.parametrize(
    ("form", "names", "bodies"),
    [
        ("{axis}{name}", range(1, 7), SIX),
        ("{axis}{name}", range(4), TWO_CORNERS),
        ("P{name} {axis} (px)", range(8, 16), TWO_OUTLINES),
        ("{axis}_{name}", ["TL", "TR", "BR", "BL"], TWO_CORNERS),
    ],
)
def test_a_table_with_any_number_of_point_columns(folder, form, names, bodies):
    assert_bodies(wide(folder, form, names, bodies), bodies)


def test_a_point_column_without_its_partner_is_refused(folder):
    wide(folder, "{axis}{name}", range(6), SIX)
    write(folder / "t.csv", (folder / "t.csv").read_text().replace("y5", "note"))
    assert "x5 has no partner" in causes(read(folder), "refused")[0]


def test_six_points_listed_endplate_by_endplate(folder):
    listed = {level: [ring[n] for n in (0, 1, 2, 5, 4, 3)] for level, ring in SIX.items()}
    assert_bodies(wide(folder, "{axis}{name}", range(6), listed), SIX)


def test_a_row_of_vertices_may_end_early_but_one_of_landmarks_may_not(folder):
    assert_bodies(wide(folder, "{axis}{name}", range(20), TWO_OUTLINES), TWO_OUTLINES)
    assert "x4 is empty" in causes(wide(folder, "{axis}{name}", range(6), TWO_CORNERS), "refused")[0]


@pytest.mark.parametrize("named", [True, False])
def test_a_table_with_one_row_a_film(folder, named):
    names = [f"{level}_{place}" for level in ROWS_FIRST for place in PLACES] if named else range(8)
    header = [f"{name}_{axis}" for name in names for axis in "xy"]
    write(
        folder / "t.csv",
        csv_text(
            [
                ["filename", "age", *header],
                ["", "years", "px"],
                *([name, 61, *np.ravel([*ROWS_FIRST.values()])] for name in ("a.png", "Mean")),
            ]
        ),
    )
    found = read(folder)
    assert_bodies(found, TWO_CORNERS, levels=named)
    assert found.shapes[1].attributes == {"age": 61}


def test_fractions_are_scaled_by_the_image_or_refused(folder):
    rows = [["a.png", level, x / 320, y / 400] for level, ring in TWO_OUTLINES.items() for x, y in ring]
    write(folder / "t.csv", csv_text([["image", "level", "x", "y"], *rows]))
    assert_bodies(read(folder), TWO_OUTLINES)
    (folder / "a.png").unlink()
    found = read(folder)
    assert not found.shapes
    assert "fractions of its image's size" in causes(found, "refused")[0]


@pytest.mark.parametrize("naming", ["{level}{letter}", "{number}", "corner"])
def test_labelme_points_placed_one_corner_after_the_other(folder, naming):
    points = [
        mark(naming.format(level=level, letter="abcd"[n], number=4 * k + n), [ring[n]], "point")
        for n in range(4)
        for k, (level, ring) in enumerate(TWO_CORNERS.items())
    ]
    assert_bodies(read(labelme(folder / "a.json", *points)), TWO_CORNERS, levels="level" in naming)


def test_a_turned_box_beside_keypoints_is_no_outline(folder):
    turned = [128, 90, 256, 87, 258, 171, 130, 174]
    found = coco(folder, [], {"L3": {"segmentation": [turned], "keypoints": visible(TWO_CORNERS["L3"])}})
    assert_bodies(found, {"L3": TWO_CORNERS["L3"]})


def test_a_centre_in_a_table_is_no_vertex(folder):
    listed = {level: [*ring, np.mean(ring, axis=0) + 3] for level, ring in TWO_CORNERS.items()}
    assert_bodies(wide(folder, "{axis}{name}", range(5), listed), TWO_CORNERS)


@pytest.mark.parametrize("missing", [0, -1])
def test_a_point_that_was_never_placed_is_no_corner(folder, missing):
    corners = [*TWO_CORNERS["L3"][:3], [missing, missing]]
    assert "never placed" in causes(wide(folder, "{axis}{name}", range(4), {"L3": corners}), "refused")[0]
    assert not coco(folder, [], {"L3": {"keypoints": visible(corners)}}).shapes
    assert wide(folder, "{axis}{name}", range(4), {"L3": [[0, 0], [90, 2], [92, 70], [1, 68]]}).shapes


def test_percentages_are_not_searched_as_pixels(folder):
    radiograph(folder / "a.png", 200, 1000)
    found = wide(
        folder, "{axis}{name}", range(4), {k: np.array(v) / (3.2, 4) for k, v in TWO_CORNERS.items()}
    )
    assert ["per cent" in shape.doubt for shape in found.shapes] == [True, True]


@pytest.mark.parametrize(
    "names",
    [
        "SP SM SA IA IM IP",
        "PS MS AS AI MI PI",
        "TL TM TR BR BM BL",
        "UP UM UA LA LM LP",
        "SupPost SupMid SupAnt InfAnt InfMid InfPost",
        "TL mid1 TR BR mid2 BL",
    ],
)
def test_the_middle_points_are_kept_however_they_are_named(folder, names):
    assert_bodies(wide(folder, "{name}_{axis}", names.split(), SIX), SIX)
    (folder / "t.csv").unlink()
    annotations = {level: {"keypoints": visible(points)} for level, points in SIX.items()}
    assert_bodies(coco(folder, names.split(), annotations), SIX)


@pytest.mark.parametrize("sunk", [4, 30, 60])
def test_six_points_in_any_order_are_one_ring(sunk):
    ring = np.array([[100, 100], [150, 100 + sunk], [200, 108], [200, 180], [152, 174], [100, 180]], float)
    for order in permutations(range(6)):
        places = [ring.tolist().index(point) for point in in_ring_order(ring[list(order)]).tolist()]
        assert set(np.diff(places) % 6) in ({1}, {5})


def test_two_of_eight_points_that_changed_places_are_put_back(folder):
    listed = {level: [ring[n] for n in (0, 2, 1, 3, 4, 5, 6, 7)] for level, ring in TWO_OUTLINES.items()}
    found = wide(folder, "{axis}{name}", range(8), listed)
    assert [shapely.Polygon(shape.outline).area for shape in found.shapes] == [
        shapely.Polygon(ring).area for ring in TWO_OUTLINES.values()
    ]


def one_row_a_film(folder, bodies):
    points = np.ravel([*bodies.values()])
    header = [f"p{n}_{axis}" for n in range(len(points) // 2) for axis in "xy"]
    return read(write(folder / "t.csv", csv_text([["image", *header], ["a.png", *points]])))


def test_a_spine_of_six_points_a_body(folder):
    assert_bodies(one_row_a_film(folder, SIX), SIX, levels=False)


def test_a_spine_that_cannot_be_split_is_not_taken_for_one_body(folder):
    found = one_row_a_film(folder, {level: ring[:7] for level, ring in TWO_OUTLINES.items()})
    assert not found.shapes
    assert "nothing says of which" in causes(found, "passed over")[0]


@pytest.mark.parametrize("bodies", [TWO_CORNERS, SIX])
@pytest.mark.parametrize("label", ["1", "{level}", "{level}_{n}"])
def test_a_table_with_one_row_a_point(folder, bodies, label):
    rows = [
        [label.format(level=level, n=n), *point, "a.png", 320, 400, grade]
        for grade, (level, points) in enumerate(bodies.items())
        for n, point in enumerate(points)
    ]
    write(folder / "t.csv", csv_text([["label", "x", "y", "fname", "x_dim", "y_dim", "genant"], *rows]))
    found = read(folder)
    assert_bodies(found, bodies, levels=label != "1")
    assert [shape.attributes for shape in found.shapes] == [{"genant": 0}, {"genant": 1}]


@pytest.mark.parametrize("tool", ["yolo", "coco"])
def test_a_turned_box_is_no_body_but_four_corners_are(folder, tool):
    turned = (150 + 330j + np.exp(0.2j) * np.array([-50 - 30j, 50 - 30j, 50 + 30j, -50 + 30j])).round(1)
    rings = {**TWO_CORNERS, "L5": np.column_stack([turned.real, turned.imag])}
    if tool == "coco":
        polygons = {
            level: {"segmentation": [np.ravel(ring).tolist()], "bbox": []} for level, ring in rings.items()
        }
        found = coco(folder, [], polygons)
    else:
        rows = [[n, *np.ravel(np.divide(ring, (320, 400)).round(6))] for n, ring in enumerate(rings.values())]
        write(folder / "a.txt", csv_text(rows, delimiter=" "))
        write(folder / "data.yaml", "names: [L3, L4, L5]")
        found = read(folder)
    assert_bodies(found, TWO_CORNERS)
    assert any("1 box" in cause for cause in causes(found, "passed over"))


@pytest.mark.parametrize(("kind", "bodies"), [("polygon", TWO_OUTLINES), ("quadrilateral", TWO_CORNERS)])
def test_x_anylabeling_keeps_levels_and_grades_in_attributes(folder, kind, bodies):
    marks = [
        mark(
            "vertebra",
            ring,
            kind,
            attributes={"level": level, "genant": str(n)},
            difficult=n == 1,
            score=None,
        )
        for n, (level, ring) in enumerate(bodies.items())
    ]
    found = read(labelme(folder / "a.json", *marks))
    assert_bodies(found, bodies)
    assert [shape.attributes for shape in found.shapes] == [{"genant": 0}, {"genant": 1, "difficult": "true"}]
