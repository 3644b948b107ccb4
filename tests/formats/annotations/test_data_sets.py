"""COCO, YOLO and BUU-LSPINE."""

import json

import numpy as np
import pytest

from tests.formats.files import BODY, causes, csv_text, radiograph, read, write

FLAT = np.ravel(BODY).tolist()
RUNS = [620, *[25, 35] * 39, 25, 1815]
PACKED = "\\c0i0S100000000000000000000000000000000000000000000000000000000000000000000000000000dg1"
"""`RUNS` as pycocotools packs them: the box from (10, 20) to (50, 45) in an image of 80 x 60."""


def coco(tmp_path, *segmentations, iscrowd=0):
    radiograph(tmp_path / "train" / "a.png")
    document = {
        "images": [
            {"id": 4, "file_name": "a.png", "width": 80, "height": 60},
            {"id": 5, "file_name": "b.png"},
        ],
        "categories": [{"id": 1, "name": "l3"}],
        "annotations": [
            {"id": number, "image_id": 4, "category_id": 1, "iscrowd": iscrowd, "segmentation": segmentation}
            for number, segmentation in enumerate(segmentations, 1)
        ],
    }
    write(tmp_path / "annotations" / "train.json", json.dumps(document))
    return read(tmp_path)


def test_coco_takes_the_body_among_several_parts(tmp_path):
    found = coco(tmp_path, [[1, 1, 2, 2], [1, 1, 2, 1, 3, 1, 3, 2, 2, 2, 1, 2], FLAT], [], [[]])
    assert [(s.level, s.outline.tolist()) for s in found.shapes] == [("L3", BODY)]
    assert [film.image for film in found.films] == [tmp_path / "train" / "a.png"]
    assert "2 box" in causes(found, "passed over")[0]


def test_a_coco_body_in_two_halves_is_refused_but_a_process_behind_it_is_dropped(tmp_path):
    upper, lower = ([10, y, 30, y + 1, 50, y, 50, y + 12, 10, y + 12] for y in (10, 23))
    process = [70, 10, 90, 11, 100, 10, 100, 22, 70, 22]
    found = coco(tmp_path, [upper, lower], [upper, process])
    assert [shape.outline.ravel().tolist() for shape in found.shapes] == [upper]
    assert "two large pieces" in causes(found, "refused")[0]


@pytest.mark.parametrize("iscrowd", [0, 1])
@pytest.mark.parametrize(
    "counts", [RUNS, PACKED, [0, 2, 618, *RUNS[1:]]], ids=["list", "string", "speck first"]
)
def test_coco_run_lengths(tmp_path, counts, iscrowd):
    (shape,) = coco(tmp_path, {"size": [60, 80], "counts": counts}, iscrowd=iscrowd).shapes
    assert np.allclose([shape.outline.min(axis=0), shape.outline.max(axis=0)], [[10, 20], [50, 45]], atol=0.1)


@pytest.mark.parametrize("bad", [{"size": [60, 80], "counts": PACKED[:-1]}, {"counts": RUNS}, [FLAT[:-1]]])
def test_a_bad_coco_annotation_is_refused_alone(tmp_path, bad):
    found = coco(tmp_path, [FLAT], bad)
    assert len(found.shapes) == 1
    assert "train.json: Annotation 2" in causes(found, "refused")[0]


POLYGON = " ".join(map(str, (np.array(BODY) / (200, 100)).ravel()))


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("data.yaml", "names: [l1, Th12]"),
        ("data.yaml", "names:\n  0: L1\n  1: T12"),
        ("classes.txt", "L1\r\nT12"),
    ],
)
@pytest.mark.parametrize("layout", ["valid/{}", "{}/val"])
def test_yolo_polygons_in_pixels_with_levels(tmp_path, name, classes, layout):
    image = radiograph(tmp_path / layout.format("images") / "a.rf.1f.jpg", 200, 100)
    labels = write(
        tmp_path / layout.format("labels") / "a.rf.1f.txt", f"0 0.5 0.5 0.1 0.1\n1 {POLYGON}\n0 {POLYGON} 0.9"
    )
    write(tmp_path / name, classes)
    for found in (read(tmp_path), read(labels)):
        assert [(film.name, film.image) for film in found.films] == [("a.rf.1f", image)]
        assert [shape.level for shape in found.shapes] == ["T12", "L1"]
        assert np.allclose([shape.outline for shape in found.shapes], BODY)
        assert any("1 box" in cause for cause in causes(found, "passed over"))


def test_yolo_needs_its_image_for_the_aspect_ratio(tmp_path):
    write(tmp_path / "a.txt", f"0 {POLYGON}")
    assert "image named a" in causes(read(tmp_path), "refused")[0]


def test_a_bad_yolo_row(tmp_path):
    radiograph(tmp_path / "a.png")
    write(tmp_path / "a.txt", f"0 {POLYGON}\n0 {POLYGON} nan 0.5\n")
    found = read(tmp_path)
    assert [shape.level for shape in found.shapes] == [None]
    assert "a.txt: In row 2" in causes(found, "refused")[0]


def test_yolo_finds_the_data_sets_yaml_under_any_name(tmp_path):
    radiograph(tmp_path / "images" / "a.png")
    write(tmp_path / "labels" / "a.txt", f"0 {POLYGON}\n0 .1 .1 .4 .1 .4 .3 .1 .3 .1 .1")
    write(tmp_path / "spine-seg.yml", "train: images\nnames: {0: L3}")
    write(tmp_path / "args.yaml", "epochs: [")
    assert [shape.level for shape in read(tmp_path).shapes] == ["L3"]
    write(tmp_path / "other.yaml", "train: images\nnames: {0: C3}")
    assert "differ in other.yaml and spine-seg.yml" in causes(read(tmp_path), "refused")[0]


def test_the_real_yolo_export(shared_data):
    found = read(shared_data / "yolo")
    assert len(found.films) == 7
    for film in found.films:
        shapes = sorted((s for s in found.shapes if s.film is film), key=lambda s: s.outline[:, 1].mean())
        assert [shape.level for shape in shapes] == ["L1", "L2", "L3", "L4", "L5", "S1"]


ENDPLATES = [[10.5, 20 * row, 50, 20 * row + 2, int(row == 9)] for row in range(11)]


@pytest.mark.parametrize(
    "text",
    [csv_text(ENDPLATES), csv_text(ENDPLATES, delimiter=";").replace(".", ",")],
    ids=["plain", "excel"],
)
def test_buu_rows_are_the_corners_of_l1_to_l5(tmp_path, text):
    for name in ("LA/0001-F-037Y1", "AP/0001-F-037Y0"):
        radiograph(tmp_path / f"{name}.jpg")
        write(tmp_path / f"{name}.csv", text)
    found = read(tmp_path)
    assert [film.image.name for film in found.films] == ["0001-F-037Y1.jpg"]
    assert [(s.level, s.source) for s in found.shapes] == [(f"L{n}", "corners only") for n in range(1, 6)]
    assert found.shapes[4].outline.tolist() == [[10.5, 160], [50, 162], [50, 182], [10.5, 180]]
    assert found.shapes[4].attributes == {"upper_label": 0, "lower_label": 1}
    assert "037Y0" in causes(found, "left out")[0]


def test_buu_faults(tmp_path):
    assert (
        "levels are unknown" in causes(read(write(tmp_path / "a.csv", csv_text(ENDPLATES[2:]))), "refused")[0]
    )
    found = read(write(tmp_path / "a.csv", csv_text(ENDPLATES).replace(",62,", ",x,")))
    assert [shape.level for shape in found.shapes] == ["L1", "L3", "L4", "L5"]
    assert "L2, row 4" in causes(found, "refused")[0]
