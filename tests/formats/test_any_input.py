"""Whatever a file holds, the readers give sound records or one of our errors."""

import copy
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from spinegui.errors import InputError
from spinegui.formats.layouts.metadata import read_metadata
from spinegui.records import MAX_VERTICES
from tests.formats.annotations.test_data_sets import ENDPLATES, FLAT, PACKED, POLYGON
from tests.formats.annotations.test_tools import VIA
from tests.formats.files import CORNERS, csv_text, image_bytes, mark, radiograph, read, write
from tests.formats.layouts.test_nhanes import level_table, save
from tests.formats.tables.test_tables import SAVED

COLUMNS = [
    "film",
    "image",
    "level",
    "facing",
    "source",
    "pixel_width",
    "pixel_height",
    "turns",
    "vertex",
    "age",
    "",
]
WORDS = st.sampled_from(
    ["", "a", "b", "1", "2.5", "1,250", "-3", "NaN", "1e999", "left", "L3", "a.png", "..", "x"]
)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | WORDS
    | st.sampled_from([10**400, "\ud800", "a\0/" * 999]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=8,
)
DOCUMENTS = [
    {
        "shapes": [
            mark(spinegui={"id": "a", "source": "drawn", "attributes": {"age": 1}}),
            mark("C3 top left", [[1, 2]], "point"),
            mark("L1", [[1, 2], [3, 4]], "mask", mask=""),
        ],
        "imagePath": "a.png",
        "imageData": "",
        "imageWidth": 80,
        "imageHeight": 60,
        "spinegui": {"film": "f", "facing": "left", "pixel_width": 1, "pixel_height": 1, "turns": 1},
    },
    {
        "images": [{"id": 1, "file_name": "a.png", "width": 80, "height": 60}],
        "categories": [{"id": 1, "name": "L3"}],
        "annotations": [
            {"id": 1, "image_id": 1, "category_id": 1, "segmentation": segmentation}
            for segmentation in ([FLAT], {"size": [60, 80], "counts": PACKED})
        ],
    },
    {
        "images": [{"id": 1, "file_name": "a.png"}],
        "categories": [{"id": 1, "name": "spine", "keypoints": ["L3TF", "L3TB", "L3BF", "L3BB"]}],
        "annotations": [
            {"image_id": 1, "category_id": 1, "keypoints": points, "attributes": {"facing": "left"}}
            for points in ([9, 1, 2, 1, 1, 2, 9, 8, 2, 1, 8, 2], CORNERS)
        ],
    },
    {"shapes": [mark("a", [point], "point", group_id=1) for point in CORNERS] + [mark(kind="points")]},
    {
        "markups": [
            {"type": kind, "name": "L3", "controlPoints": [{"position": [*point, 0]} for point in CORNERS]}
            for kind in ("ClosedCurve", "Fiducial")
        ]
    },
    VIA["project"],
    VIA["version 3"],
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return radiograph(tmp_path_factory.mktemp("any") / "a.png").parent


def check(path):
    found = read(path)
    assert found.films or found.notes or found.metadata
    for shape in found.shapes:
        assert shape.film in found.films
        assert shape.film.name
        assert (shape.outline.dtype, shape.outline.shape[1]) == (np.float64, 2)
        assert 3 <= len(shape.outline) <= MAX_VERTICES
        assert np.isfinite(shape.outline).all()
        # It can be stored: no NaN, and no text that UTF-8 cannot hold.
        json.dumps(
            [shape.id, shape.level, shape.film.name, dict(shape.attributes)],
            allow_nan=False,
            ensure_ascii=False,
        ).encode()
    with suppress(InputError):
        assert read_metadata(path).rows is not None


@given(st.binary(max_size=200), st.sampled_from(["a", "a.csv", "a.json", "a.xlsx"]))
def test_any_bytes(folder, content, name):
    check(write(folder / name, content))


@given(
    st.lists(st.sampled_from(COLUMNS), max_size=5, unique=True),
    st.lists(st.tuples(st.lists(WORDS, min_size=1, max_size=7), st.booleans()), max_size=5),
)
def test_any_cells(folder, columns, shapes):
    rows = [["shape_id", "x", "y", *columns]]
    for cells, whole in shapes:
        rows += [[cells[0], n, n * n, *cells[1 : len(columns) + 1]] for n in range(5)] if whole else [cells]
    check(write(folder / "a.csv", csv_text(rows)))


def places(value):
    for key in (
        value if isinstance(value, dict) else range(min(3, len(value))) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from places(value[key])


@settings(max_examples=400)
@given(st.sampled_from(DOCUMENTS), st.data(), JSON)
def test_any_value_anywhere_in_an_annotation(folder, document, data, value):
    document = copy.deepcopy(document)
    choices = list(places(document))
    parent, key = choices[data.draw(st.integers(0, len(choices) - 1))]
    parent[key] = value
    check(write(folder / "a.json", json.dumps(document)))


@pytest.fixture(scope="module")
def samples(folder):
    texts = [SAVED["clean"], csv_text(ENDPLATES), f"0 {POLYGON}\n1 {POLYGON}", level_table("L3").write_csv()]
    texts += [
        VIA["table"],
        "image,level,x1,y1,x2,y2,x3,y3,x4,y4,x5,y5\na.png,L3,1,1,5,2,9,1,9,9,1,9",
        "image,x1,y1,x2,y2,x3,y3,x4,y4\na.png,1,1,9,1,9,9,1,9",
        "0 .5 .5 .2 .2 .4 .4 2 .6 .4 2 .6 .6 2 .4 .6 2",
        "# Markups fiducial file version = 4.11\n" + "1,1,1,0\n2,9,1,0\n3,9,9,0\n4,1,9,0",
        '<annotations><image name="a.png"><points points="1,1;9,1;9,9;1,9"/></image></annotations>',
    ]
    binary = [SAVED[way] for way in ("xlsx", "gzip", "xz", "utf-16")]
    return [*map(str.encode, texts), *binary, save(level_table("L3"), folder / "t.xpt").read_bytes()]


@settings(max_examples=150)
@given(st.data(), st.binary(max_size=4), st.sampled_from([0, 1, 4, 10**6]))
def test_any_damage_to_a_good_file(folder, samples, data, inserted, removed):
    content = samples[data.draw(st.integers(0, len(samples) - 1))]
    place = data.draw(st.integers(0, len(content)))
    check(write(folder / "a.txt", content[:place] + inserted + content[place + removed :]))


@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=8), elements=st.integers(0, 2)),
    st.integers(1, 12),
)
def test_any_mask(folder, pixels, scale):
    check(write(folder / "b_mask.png", image_bytes(pixels.repeat(scale, axis=0).repeat(scale, axis=1))))
