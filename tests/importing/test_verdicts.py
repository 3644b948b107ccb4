"""What an import does with outlines that may be no lateral vertebral body."""

import numpy as np
import pytest
import shapely

from spinegui.records import Doubt
from tests.contents import contents, ids
from tests.making import column, write_labelme, write_outlines, write_picture

RING = np.exp(2j * np.pi * np.arange(40) / 40)[:, None].view(float)


def test_what_is_no_body_is_passed_over_or_doubtful_also_the_second_time(study, tmp_path):
    disc, head = RING * (48, 13) + (120, 130), RING * 45 + (400, 500)
    file = write_labelme(tmp_path / "f.json", {**column(levels=("L1", "L2")), "": disc, " ": head})
    report = study.import_sources(file, facing="right")
    assert sorted(note.kind for note in report.notes if note.kind != "remark") == ["doubtful", "passed over"]
    assert "round" in study.shapes_on("f")[-1].reason
    assert set(ids(study.search("F000_L1", part="whole", where="film=f"))) == {"f_L1", "f_L2"}
    before = contents(study)
    study.import_sources(file)
    assert contents(study) == before


@pytest.mark.parametrize("quarters", [1, 2])
def test_a_turned_film_is_held_back_until_it_is_upright(empty, tmp_path, quarters):
    back = np.linalg.matrix_power([[0, -1], [1, 0]], quarters)
    file = write_labelme(tmp_path / "f.json", {level: outline @ back for level, outline in column().items()})
    assert empty.import_sources(file, facing="right").doubtful == 4
    assert "The film seems" in empty.shape("f_L1").reason
    assert empty.films_to_review() == ["f"]
    empty.edit.turn("f", quarters)
    assert {shape.review for shape in empty.shapes()} == {"checked"}
    empty.history.undo()
    assert {shape.review for shape in empty.shapes()} == {"doubtful"}


def test_a_level_within_a_label_tells_up_from_down(empty, tmp_path):
    outlines = {f"vertebra_{level}": 500 - outline for level, outline in column().items()}
    assert empty.import_sources(write_labelme(tmp_path / "f.json", outlines), facing="right").doubtful == 4


def pieces(outline, axis, share):
    """The two parts of an outline on either side of a crack 4 pixels wide."""
    low, high = outline.min(0) - 1, outline.max(0) + 1
    cut, whole = low[axis] + share * (high - low)[axis], shapely.Polygon(outline)
    first, second = high.copy(), low.copy()
    first[axis], second[axis] = cut - 2, cut + 2
    parts = (whole & shapely.box(*low, *first), whole & shapely.box(*second, *high))
    return [shapely.get_coordinates(part)[:-1] for part in parts]


@pytest.mark.parametrize(
    ("axis", "share", "named"), [(1, 0.5, True), (1, 0.35, True), (0, 0.5, True), (1, 0.5, False)]
)
def test_the_pieces_of_one_body_are_doubtful(empty, tmp_path, axis, share, named):
    bodies = column()
    outlines = [*(("L3", piece) for piece in pieces(bodies.pop("L3"), axis, share)), *bodies.items()]
    rows = [
        {"shape_id": f"s{n}", "film": "f", "level": level if named else None, "outline": outline}
        for n, (level, outline) in enumerate(outlines)
    ]
    empty.import_sources(write_outlines(tmp_path / "t.csv", rows), facing="right")
    assert [shape.review for shape in empty.shapes()] == ["doubtful"] * 2 + ["checked"] * 3


def test_two_whole_bodies_of_one_level_are_no_pieces(empty, tmp_path):
    rows = [{"shape_id": n, "film": "f", "level": "L3", "outline": each} for n, each in column().items()]
    assert empty.import_sources(write_outlines(tmp_path / "t.csv", rows), facing="right").doubtful == 0


@pytest.mark.parametrize(
    ("label", "side"), [("ROI", 220), ("lumbar", 130), ("patient name", 220), ("L3", 230)]
)
def test_a_shape_that_covers_much_of_its_film_is_doubtful(empty, tmp_path, label, side):
    write_picture(tmp_path / "f.png")
    corners = np.array([[0, 0], [1, 0.02], [0.98, 1], [0.01, 0.97]]) * side + 5
    empty.import_sources(write_labelme(tmp_path / "f.json", {label: corners}), facing="right")
    assert [shape.reason for shape in empty.shapes()] == [Doubt.FILLS_THE_FILM]
