import numpy as np
import pytest

from tests.formats.files import BODY, CORNERS, causes, csv_text, outline_rows, radiograph, read, write


def table(folder, columns, rows, name="t.csv"):
    return write(folder / name, csv_text([["shape_id", "x", "y", *columns], *rows]))


def test_films_group_their_shapes_and_find_their_images(tmp_path):
    one, two = radiograph(tmp_path / "images" / "one.png"), radiograph(tmp_path / "two.jpg")
    rows = [
        *outline_rows("a", "", "C:\\scans\\ONE.png", "l3", "Right", "007"),
        *outline_rows("b", "", "C:\\scans\\ONE.png", "L 4", "", ""),
        *outline_rows("c", "two", "", "", "", ""),
        *outline_rows("d", "", "gone.png", "NA", "", ""),
        *outline_rows("e", "", "", "", "", ""),
    ]
    table(tmp_path, ["film", "image", "level", "facing", "subject"], rows)
    found = read(tmp_path)
    assert [(f.name, f.image, f.image_name, f.facing, f.subject) for f in found.films] == [
        ("ONE", one, "ONE.png", "right", "007"),
        ("two", two, "two.jpg", None, None),
        ("gone", None, "gone.png", None, None),
        ("e", None, None, None, None),
    ]
    assert [(s.film.name, s.level) for s in found.shapes[:4]] == [
        ("ONE", "L3"),
        ("ONE", "L4"),
        ("two", None),
        ("gone", None),
    ]
    assert "gone.png" in causes(found, "remark")[0]


@pytest.mark.parametrize("cell", ["abc", "NaN", "inf", "", "1e999"])
def test_a_bad_coordinate_refuses_its_shape_alone(tmp_path, cell):
    rows = outline_rows("a") + outline_rows("b") + outline_rows("c")
    rows[7][2] = cell
    found = read(table(tmp_path, [], rows))
    assert [shape.id for shape in found.shapes] == [film.name for film in found.films] == ["a", "c"]
    (cause,) = causes(found, "refused")
    assert "t.csv: Shape b, row 9: y is" in cause


def test_unquoted_decimal_commas_are_not_read_as_other_numbers(tmp_path):
    found = read(write(tmp_path / "t.csv", "shape_id,x,y\n" + "a,10,5,20,25\n" * 5))
    assert not found.shapes
    assert "row 2: it has more cells" in causes(found, "refused")[0]


def test_a_vertex_without_an_id_refuses_the_shape_round_it(tmp_path):
    rows = outline_rows("a") + outline_rows("b")
    rows[2][0] = ""
    found = read(table(tmp_path, [], rows))
    assert [shape.id for shape in found.shapes] == ["b"]
    assert "Shape a, row 4: shape_id is empty" in causes(found, "refused")[-1]


def test_one_id_on_two_films_is_not_joined_into_one_outline(tmp_path):
    found = read(table(tmp_path, ["film"], outline_rows("L3", "f") + outline_rows("L3", "g")))
    assert not found.shapes
    assert "disagree about the film" in causes(found, "refused")[0]


def test_one_film_cannot_face_both_ways(tmp_path):
    rows = outline_rows("a", "f", "left") + outline_rows("b", "f", "right")
    assert (
        "Shape b, row 7: the facing is right, but left"
        in causes(read(table(tmp_path, ["film", "facing"], rows)), "refused")[0]
    )


def test_film_and_level_can_stand_for_the_id(tmp_path):
    rows = [["film", "x", "y", "level"], *outline_rows("f", "L3"), *outline_rows("f", "L4")]
    found = read(write(tmp_path / "t.csv", csv_text(rows)))
    assert [(s.id, s.film, s.level) for s in found.shapes] == [
        (None, found.films[0], level) for level in ("L3", "L4")
    ]


def test_vertex_numbers_order_a_sorted_table(tmp_path):
    rows = sorted(["a", x, y, number] for number, (x, y) in enumerate(BODY))
    (shape,) = read(table(tmp_path, ["vertex"], rows)).shapes
    assert (shape.outline.tolist(), shape.attributes) == (BODY, {})


def test_a_column_that_varies_by_vertex_is_no_attribute(tmp_path):
    found = read(table(tmp_path, ["Score", "age"], [["a", x, y, x, 61] for x, y in BODY]))
    assert found.shapes[0].attributes == {"age": 61}
    assert "Score" in causes(found, "remark")[0]


@pytest.mark.parametrize(
    ("word", "source", "attributes"),
    [("simulated", "simulated", {}), ("Ward 4", "imported", {"source": "Ward 4"})],
)
def test_source_is_ours_or_an_attribute(tmp_path, word, source, attributes):
    (shape,) = read(table(tmp_path, ["source"], outline_rows("a", word))).shapes
    assert (shape.source, shape.attributes) == (source, attributes)


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [0, 1, 2, 3, 0], [0, 1, 3, 2], [0, 2, 1, 3]])
def test_four_vertices_are_corners_in_ring_order(tmp_path, order):
    (shape,) = read(table(tmp_path, [], outline_rows("a", points=[CORNERS[i] for i in order]))).shapes
    assert (shape.source, shape.outline[:4].tolist()) == ("corners only", CORNERS)


def test_a_row_of_four_corners(tmp_path):
    header = ["image", "level", "x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4"]
    corners = np.array(CORNERS)[[0, 1, 3, 2]].ravel().tolist()
    found = read(
        write(tmp_path / "t.csv", csv_text([header, ["a.png", "c3", *corners], ["a.png", "c4", *corners]]))
    )
    assert [(s.level, s.source, s.outline.tolist()) for s in found.shapes] == [
        (level, "corners only", CORNERS) for level in ("C3", "C4")
    ]


def test_five_thousand_vertices_are_kept_as_given(tmp_path):
    points = np.random.default_rng(0).uniform(0, 3000, (5000, 2)).tolist()
    assert read(table(tmp_path, [], outline_rows("a", points=points))).shapes[0].outline.tolist() == points


def test_tables_of_one_folder_share_their_films(tmp_path):
    for folder, name in (("one", "a"), ("one", "b"), ("two", "c")):
        table(tmp_path / folder, ["film"], outline_rows(name, "f"), f"{name}.csv")
    found = read(tmp_path)
    assert [found.films.index(shape.film) for shape in found.shapes] == [0, 0, 1]


def test_coordinates_without_ids_are_refused(tmp_path):
    write(tmp_path / "t.csv", csv_text([["x", "y"], *BODY]))
    assert "no column shape_id" in causes(read(tmp_path), "refused")[0]


def test_seqn_is_the_subject_unless_a_column_is_named_so(tmp_path):
    (shape,) = read(table(tmp_path, ["SEQN"], outline_rows("a", "73557.0"))).shapes
    assert (shape.film.subject, shape.attributes) == ("73557", {})
    (shape,) = read(table(tmp_path, ["SEQN", "subject"], outline_rows("a", "73557", "p"))).shapes
    assert (shape.film.subject, shape.attributes) == ("p", {"SEQN": 73557})
