"""Metadata tables."""

import sqlite3
from contextlib import closing

import pytest

from spinegui.errors import DamageError, InputError
from tests.contents import contents, ids
from tests.making import body, column, shape_rows, write_labelme, write_outlines, write_picture, write_rows


@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize(
    ("key", "value", "count"),
    [
        ("shape_id", "F000_L2", 1),
        ("film", "F000", 4),
        ("image", r"D:\x\f000.PNG", 4),
        ("subject", "FS000", 8),
    ],
)
def test_a_table_joins_on_each_key(empty, tmp_path, key, value, count, later):
    rows = [row | {"image": f"{row['film']}.png"} for row in shape_rows(4)]
    outlines = write_outlines(tmp_path / "outlines.csv", rows)
    table = write_rows(tmp_path / "m.csv", [{key: value, "bmi": 31.5}, {key: "nobody", "bmi": 20}])
    if later:
        empty.import_sources(outlines)
    report = empty.import_sources([] if later else outlines, metadata=table)
    assert str(report.joins[0]) == "m.csv: 1 of 2 rows matched; not matched: nobody"
    assert empty.shape("F000_L2").attributes["bmi"] == 31.5
    assert len(empty.search("F003_L1", part="whole", where="bmi>30")) == count


def test_one_table_says_who_the_subjects_are_and_another_describes_them(empty, tmp_path):
    people = write_rows(tmp_path / "people.csv", [{"SEQN": "12", "age": 70}])
    films = write_rows(tmp_path / "films.csv", [{"film": "a", "subject": "12", "facing": "left"}])
    empty.import_sources(write_labelme(tmp_path / "a.json", column(facing="left")), metadata=[people, films])
    shape = empty.shape("a_L1")
    assert (shape.film.subject, shape.film.facing, shape.attributes) == ("12", "left", {"age": 70})


@pytest.mark.parametrize(
    "tables",
    [
        [[{"film": "F000", "bmi": 20}], [{"subject": "FS000", "BMI": 21}]],
        [[{"film": "F000", "facing": "left"}]],
        [[{"shape_id": "F000_L1", "age": 99}]],
        [[{"subject": "FS000", "age": 99}]],
    ],
)
def test_conflicts_within_an_import_stop_it(empty, tmp_path, tables):
    paths = [write_rows(tmp_path / f"{n}.csv", rows) for n, rows in enumerate(tables)]
    with pytest.raises(InputError, match="nothing was imported"):
        empty.import_sources(write_outlines(tmp_path / "o.csv", shape_rows(2)), metadata=paths)
    assert empty.film_count() == 0


@pytest.mark.parametrize("key", [{"subject": "FS000"}, {"film": "F000"}, {"shape_id": "F000_L1"}])
def test_a_stored_value_is_overwritten_only_with_replace(study, tmp_path, key):
    table, before = write_rows(tmp_path / "m.csv", [key | {"age": 99}]), contents(study)
    assert "age stays 40" in study.import_sources([], metadata=table).refused[0].cause
    assert contents(study) == before
    assert not study.import_sources([], metadata=table, replace=True).refused
    assert study.shape("F000_L1").attributes["age"] == 99
    assert "F000_L1" in ids(study.search("F003_L1", part="whole", where="age=99"))


def test_a_name_that_fits_two_films_asks_for_the_folder(empty, tmp_path):
    for seed, visit in enumerate("ab"):
        write_picture(tmp_path / "in" / visit / "IM1.png", seed=seed)
    vague = write_rows(tmp_path / "m.csv", [{"film": "IM1", "site": "x"}])
    with pytest.raises(InputError, match="folder"):
        empty.import_sources(tmp_path / "in", metadata=vague)
    table = write_rows(tmp_path / "m.csv", [{"image": f"{visit}\\IM1.png", "site": visit} for visit in "ab"])
    empty.import_sources(tmp_path / "in", metadata=table)
    assert [empty.film(name).attributes["site"] for name in ("IM1", "IM1-2")] == ["a", "b"]


def test_an_attribute_keeps_its_first_spelling(study, tmp_path):
    study.import_sources(
        write_outlines(tmp_path / "n.csv", [{"shape_id": "n", "Age": 99, "outline": body()}]), facing="right"
    )
    study.grades.set(["F004_L1"], "", "AB", AGE=98)
    assert study.table().attribute_names == ["age", "sex", "age@AB"]
    assert set(ids(study.search("F000_L1", part="whole", where="age>90"))) == {"n", "F004_L1"}


def test_a_column_named_like_one_of_ours_does_not_hide_it(study, tmp_path):
    study.import_sources([], metadata=write_rows(tmp_path / "m.csv", [{"film": "F000", "region": "north"}]))
    assert study.values("region", ["F000_L1"]) == ["lumbar"]
    assert study.values("region_imported", ["F000_L1"]) == ["north"]


def test_a_table_gives_levels_to_stored_shapes(empty, tmp_path):
    empty.import_sources(
        write_outlines(tmp_path / "o.csv", [{"shape_id": "s", "outline": body()}]), facing="right"
    )
    empty.import_sources([], metadata=write_rows(tmp_path / "m.csv", [{"film": "s", "level": "th 12"}]))
    assert (empty.shape("s").level, empty.shape("s").attributes) == ("T12", {})


@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize("named", [["L2"], ["L2", "L4"]])
@pytest.mark.parametrize("key", [{"film": "F000"}, {"image": "x/F000.png"}, {"subject": "P0"}])
def test_a_row_with_a_level_describes_that_vertebra_alone(empty, tmp_path, key, named, later):
    rows = [
        row | {"shape_id": f"s{n}", "subject": f"P{n // 4}", "image": f"x/{row['film']}.png"}
        for n, row in enumerate(shape_rows(2))
    ]
    outlines = write_outlines(tmp_path / "o.csv", rows)
    if "image" in key:
        write_picture(tmp_path / key["image"])
    graded = [key | {"level": level, "genant": 2} for level in named]
    if later:
        empty.import_sources(outlines)
    table = write_rows(tmp_path / "m.csv", graded)
    assert not empty.import_sources([] if later else outlines, metadata=table).joins[0].unmatched
    found = [(shape.film.id, shape.level) for shape in empty.shapes() if "genant" in shape.attributes]
    assert found == [("F000", level) for level in named]


def test_a_row_for_a_level_that_the_film_lacks_gives_only_its_facing(empty, tmp_path):
    table = write_rows(tmp_path / "m.csv", [{"film": "a", "level": "T7", "facing": "left", "genant": 2}])
    report = empty.import_sources(write_labelme(tmp_path / "a.json", column(facing="left")), metadata=table)
    assert report.joins[0].unmatched == ("a",)
    assert (empty.shape("a_L1").film.facing, empty.shape("a_L1").attributes) == ("left", {})


def test_rows_by_level_find_shapes_that_have_only_their_ids(empty, tmp_path):
    shapes = [{"shape_id": f"a_{level}", "outline": outline} for level, outline in column().items()]
    table = write_rows(tmp_path / "m.csv", [{"film": "a", "level": f"L{n}", "genant": n} for n in (1, 2)])
    empty.import_sources(write_outlines(tmp_path / "o.csv", shapes), facing="right", metadata=table)
    assert empty.values("genant", ["a_L1", "a_L2", "a_L3"]) == [1, 2, None]


@pytest.mark.parametrize(("table", "damaged"), [("shapes", "F001_L2"), ("films", "F001")])
@pytest.mark.parametrize("key", [{"shape_id": "F001_L2"}, {"film": "F001"}])
def test_joining_to_damaged_attributes_gives_a_message(study, tmp_path, table, damaged, key):
    with closing(sqlite3.connect(study.path)) as db, db:
        db.execute(f"UPDATE {table} SET attributes = '{{;}}' WHERE id = ?", (damaged,))
    with pytest.raises(DamageError, match=f"attributes of {damaged} are damaged"):
        study.import_sources([], metadata=write_rows(tmp_path / "m.csv", [{**key, "site": "A"}]))
