"""What is no new vertebral body: other structures, second pieces, augmented copies and our own exports."""

import numpy as np
import pytest

from spinegui import Collection
from spinegui.reports.figure import export_figure
from spinegui.reports.results import export_result
from spinegui.reports.shapes import export_shapes
from tests.formats.files import (
    BODY,
    TWO_OUTLINES,
    causes,
    csv_text,
    dicom,
    film_picture,
    image_bytes,
    labelme,
    mark,
    noise,
    outline_rows,
    read,
    write,
)

OTHERS = [
    "disc",
    "IVD_3",
    "L1-L2",
    "l4/5",
    "L5S1",
    "T12_L1",
    "L4 pedicle screws",
    "FemoralHead",
    "Bandscheibe",
    "椎间盘",
    "Schrauben",
    "Dornfortsatz",
    "pediclescrew",
    "диски",
]
DOUBTFUL = [
    "osteophyte",
    "L3_spur",
    "Sacrum",
    "upper end plate",
    "vertebral column",
    "Osteophyten",
    "остеофит",
    "骶骨",
]
BODIES = [
    "L3",
    "L3-1",
    "L5-1",
    "L3_2",
    "vertebra",
    "spine",
    "L4 with screws",
    "L4 (pedicle excluded)",
    "no osteophytes",
    "fracture",
    "normal",
]


def test_labels_are_judged_in_any_format(tmp_path):
    labels = OTHERS + DOUBTFUL + BODIES
    rows = [row for name, label in enumerate(labels) for row in outline_rows(name, label)]
    table = write(tmp_path / "t.csv", csv_text([["shape_id", "x", "y", "level"], *rows]))
    for found in (read(table), read(labelme(tmp_path / "a.json", *map(mark, labels)))):
        assert [shape.level for shape in found.shapes if shape.doubt] == DOUBTFUL
        assert [shape.level for shape in found.shapes if not shape.doubt] == BODIES
        assert all(f"1 {label}" in causes(found, "passed over")[0] for label in OTHERS)


@pytest.mark.parametrize(
    ("label", "scale", "group", "doubts"),
    [
        ("L3", 0.3, 1, [False]),
        ("L3", 0.9, 1, [True]),
        ("L3", 0.3, 2, [False] * 2),
        ("body", 0.9, 1, [False] * 2),
    ],
)
def test_one_label_and_group_are_one_body(tmp_path, label, scale, group, doubts):
    piece = mark(label, (np.array(BODY) * scale + 60).tolist(), group_id=group)
    found = read(labelme(tmp_path / "a.json", piece, mark(label, group_id=1)))
    assert [bool(shape.doubt) for shape in found.shapes] == doubts
    assert found.shapes[-1].outline.tolist() == BODY


def test_the_header_leaves_a_film_out_or_warns_of_its_lettering(tmp_path):
    dicom(tmp_path / "front.dcm", ViewPosition="AP")
    dicom(tmp_path / "side.dcm", ViewPosition="LL", BurnedInAnnotation="YES")
    found = read(tmp_path)
    assert [film.name for film in found.films] == ["side"]
    assert "shows who the patient is" in causes(found, "remark")[0]


@pytest.mark.parametrize(("readme", "digits"), [(True, "0a"), (False, "a0")])
def test_roboflow_copies_are_one_subject_and_none_is_searched_with_the_wrong_facing(tmp_path, readme, digits):
    names = [f"film1_png.rf.{digit * 32}" for digit in digits]
    for name, flip in zip(names, ([1, 1], [-1, 1]), strict=True):
        write(
            tmp_path / "export" / "train" / f"{name}.jpg", image_bytes(noise(320, 400)[:, :: flip[0]], "JPEG")
        )
        rows = (
            np.abs(np.array(ring) / (320, 400) * flip + [flip[0] < 0, 0]) for ring in TWO_OUTLINES.values()
        )
        write(
            tmp_path / "export" / "train" / f"{name}.txt",
            "\n".join(f"0 {' '.join(map(str, r.ravel()))}" for r in rows),
        )
    if readme:
        write(
            tmp_path / "export" / "README.roboflow.txt",
            "* Resize to 320x400 (Stretch)\n* 50% probability of horizontal flip",
        )
    with Collection.create(tmp_path / "a.spine") as study:
        report = study.import_sources(tmp_path / "export", facing="right")
        assert [(study.film(name).subject, study.film(name).facing) for name in names] == [
            ("film1", "right"),
            ("film1", "left"),
        ]
        assert {shape.reason for shape in study.shapes()} == {
            "Its film may be a mirrored copy. Check the facing."
        }
        people = write(
            tmp_path / "people.csv", csv_text([["film", "subject"], *([name, "p7"] for name in names)])
        )
        assert not study.import_sources(tmp_path / "export", facing="right", metadata=people).refused
        assert {study.film(name).subject for name in names} == {"p7"}
    assert any("stretched and flipped" in note.cause for note in report.notes) == readme


def test_roboflow_augments_only_its_training_set(tmp_path):
    for digit, split in enumerate(("train", "valid")):
        labelme(tmp_path / split / "a.json", image=f"{split}_png.rf.{str(digit) * 32}.jpg")
    write(tmp_path / "README.roboflow.txt", "* 50% probability of horizontal flip\n* Random shear")
    assert [(s.film.maybe_mirrored, bool(s.doubt)) for s in read(tmp_path).shapes] == [
        (True, True),
        (False, False),
    ]


def test_a_copied_file_adds_nothing_even_without_its_image(tmp_path):
    for name in ("a.json", "a - Copy.json"):
        labelme(tmp_path / name)
    assert len(read(tmp_path).shapes) == 1


def test_our_exports_in_the_data_folder_add_nothing(tmp_path):
    data = tmp_path / "data"
    film_picture(data / "a.png")
    labelme(data / "a.json", *(mark(*body) for body in TWO_OUTLINES.items()))
    with Collection.create(tmp_path / "a.spine") as study:
        study.import_sources(data, facing="right")
        result = study.search("a_L3", part="anterior")
        for name in ("f.png", "f.tif"):
            export_figure(study, result, data / name, dpi=72)
        for name in ("m.csv", "m.json"):
            export_result(study, result, data / name)
        export_shapes(study, data / "shapes.csv", "shapes")
        export_shapes(study, data / "grades.csv", "grades")
        for coded in (True, False):
            export_shapes(study, data / f"outlines-{coded}.csv", coded=coded)
            export_shapes(study, data / f"labelme-{coded}", "labelme", coded)
        for again in (study, Collection.create(tmp_path / "b.spine")):
            report = again.import_sources(data, facing="right")
            assert (report.refused, len(again), len(again.films())) == ([], 2, 1)
        again.close()
    ours = {note.subject for note in report.notes if "own exports" in note.cause}
    assert ours >= {
        str(data / name) for name in ("f.png", "f.tif", "m.csv", "m.json", "shapes.csv", "grades.csv")
    }
    assert len(read(data / "outlines-True.csv").shapes) == 2


@pytest.mark.parametrize(
    ("name", "kind"), [("t.csv", "outlines"), ("t.xlsx", "outlines"), ("out", "labelme")]
)
@pytest.mark.parametrize("coded", [True, False])
def test_exclusions_and_corrected_landmarks_travel(tmp_path, name, kind, coded):
    source = labelme(tmp_path / "in" / "a.json", *(mark(*body) for body in TWO_OUTLINES.items()))
    with Collection.create(tmp_path / "a.spine") as study, Collection.create(tmp_path / "b.spine") as other:
        study.import_sources(source, facing="right")
        study.edit.exclude("a_L4", "cement")
        study.edit.set_landmark("a_L3", 3, np.array([225.0, 92.0]))
        export_shapes(study, tmp_path / name, kind, coded)
        other.import_sources(tmp_path / name)
        before, after = ({shape.level: shape for shape in each.shapes()} for each in (study, other))
    assert [bool(after[level].excluded) for level in ("L3", "L4")] == [False, True]
    assert after["L3"].corrected == {3}
    np.testing.assert_allclose(after["L3"].landmarks, before["L3"].landmarks, atol=1e-3)
