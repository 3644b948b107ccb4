import lzma
from collections import Counter

import numpy as np
import polars as pl
import pyreadstat
import pytest
import shapely

from spinegui.formats.layouts.metadata import read_metadata
from spinegui.formats.layouts.nhanes import RING
from tests.formats.files import causes, read, summary, write

SIX = [0, 0, 45, 4, 90, 1, 90, 73, 45, 74, 0, 78]
POINTS = np.arange(186).reshape(93, 2) / 10
NAMES = [f"DXX{point}{axis}" for point in ("SP", "SM", "SA", "IA", "IM", "IP") for axis in "XY"]
NAMES += [f"DXXPT{point}{axis}" for point in range(95) for axis in "XY"]


def level_table(level, grades=3):
    """Three participants: a whole row, a partly filled one and an empty one."""
    whole = ([0.0] * grades + [float(value) for value in (*SIX, *POINTS.ravel())] + [0.0] * 4)[:202]
    rows = [whole, [*whole[:100], *[None] * 102], [None] * 202]
    head = {"SEQN": [73557.0, 73558.0, 73559.0], "DXXLABEL": [level, level, ""], "DXXSQSCR": [0.0, 2.0, None]}
    heights = {"DXXPOSTH": [78.0] * 3, "DXXANTEH": [72.0] * 3, "DXXMIDH": [70.0] * 3}
    return pl.DataFrame(head | heights).hstack(pl.DataFrame(rows, NAMES, orient="row"))


def save(frame, path):
    if path.suffix == ".xpt":
        pyreadstat.write_xport(frame, path, file_format_version=5)
    else:
        text = frame.write_csv(null_value="NA").encode()
        write(path, lzma.compress(text) if path.suffix == ".xz" else text)
    return path


@pytest.mark.parametrize("ending", [".xpt", ".csv", ".csv.xz"])
def test_levels_of_one_participant_are_one_film(tmp_path, ending):
    for level in ("L3", "T12"):
        save(level_table(level), tmp_path / f"DXX{level}_H{ending}")
    people = pl.DataFrame({"SEQN": [73557.0, 73560.0], "RIAGENDR": [1.0, 2.0], "RIDAGEYR": [69.0, 0.0]})
    demographics = save(people, tmp_path / f"DEMO_H{ending}")
    found = read(tmp_path)
    assert summary(found) == [
        (
            f"73557_{level}",
            "73557",
            "73557",
            "right",
            level,
            "NHANES DXA",
            {"genant": 0},
            POINTS[RING].tolist(),
        )
        for level in ("L3", "T12")
    ]
    assert [shape.film for shape in found.shapes] == found.films * 2
    assert not causes(found, "refused")
    for table in (*found.metadata, read_metadata(demographics)):
        assert (table.key, table.partial) == ("subject", True)
        assert table.rows == {"73557": {"age": 69, "sex": "male"}, "73560": {"age": 0, "sex": "female"}}


def test_one_table_in_two_formats_is_read_once(tmp_path):
    for ending in (".csv", ".xpt"):
        save(level_table("L3"), tmp_path / f"DXXL3_H{ending}")
    assert len(read(tmp_path).shapes) == 1


def test_another_layout_is_refused(tmp_path):
    found = read(save(level_table("L3", grades=0), tmp_path / "DXXL3_H.xpt"))
    assert not found.shapes
    assert "heights" in causes(found, "refused")[0]


def test_a_download_cut_short_is_refused(tmp_path):
    path = save(level_table("L3"), tmp_path / "DXXL3_H.xpt")
    write(path, path.read_bytes()[:-1001])
    assert "Download it again" in causes(read(tmp_path), "refused")[0]


def test_text_for_a_coordinate_is_refused_with_its_row(tmp_path):
    text = level_table("L3").write_csv().replace(",15.5,", ",oops,")
    assert "row 2, the coordinate 'oops'" in causes(read(write(tmp_path / "t.csv", text)), "refused")[0]


def test_the_real_tables(shared_data):
    found = read(shared_data / "nhanes-2013")
    assert (len(found.films), len(found.metadata), causes(found, "refused")) == (2479, 1, [])
    assert Counter(shape.attributes["genant"] for shape in found.shapes) == {0: 31099, 1: 213, 2: 53, 3: 13}
    rings = shapely.polygons(np.array([shape.outline for shape in found.shapes]))
    assert shapely.is_valid(rings).mean() > 0.97


def test_a_real_table_as_a_transport_file(shared_data, tmp_path):
    original = shared_data / "nhanes-2013" / "DXXL3_H.csv.xz"
    frame = pl.read_csv(lzma.decompress(original.read_bytes()), null_values="NA", infer_schema_length=None)
    frame = frame.with_columns(pl.exclude("DXXLABEL").cast(pl.Float64), pl.col("DXXLABEL").fill_null(""))
    assert summary(read(save(frame, tmp_path / "DXXL3_H.xpt"))) == summary(read(original))
