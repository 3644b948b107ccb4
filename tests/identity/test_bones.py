"""Work stays on its bone and its person, whatever files call them."""

import shutil

import numpy as np
import pytest

from spinegui import Collection
from spinegui.identity import namesakes
from spinegui.records import DetectedBody, Detection
from spinegui.reports.shapes import export_shapes
from tests.contents import contents, ids
from tests.imaging.dicom_files import write_dicom
from tests.making import body, column, pixels_of, write_labelme, write_outlines, write_picture, write_rows

UPPER, LOWER = column(levels=("L3", "L4")).values()


def write_as(kind, folder, outlines):
    if kind == "image":
        write_picture(folder / "f.png")
    if kind in ("labelme", "image"):
        return write_labelme(folder / "f.json", outlines)
    rows = [{"film": "f", "level": level, "outline": outline} for level, outline in outlines.items()]
    named = [{"shape_id": f"f_{row['level']}", **row} for row in rows]
    return write_outlines(folder / "t.csv", named if kind == "ids" else rows)


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("kind", ["labelme", "image", "table", "ids"])
def test_a_relabelled_body_keeps_its_id_and_grade(empty, tmp_path, kind, replace):
    empty.import_sources(write_as(kind, tmp_path / "before", {"L3": UPPER, "L4": LOWER}), facing="right")
    empty.grades.set(["f_L3"], "superior", "AB", type="claw")
    after = write_as(kind, tmp_path / "after", {"L3": LOWER[::-1] + 0.5, "L2": np.roll(UPPER, 5, 0) + 0.5})
    report = empty.import_sources(after, facing="right", replace=replace)
    assert (len(empty), empty.film_count(), len(report.refused)) == (2, 1, 0 if replace else 2)
    graded = empty.shape("f_L3")
    assert (graded.attributes["superior_type"], graded.level) == ("claw", "L2" if replace else "L3")
    np.testing.assert_allclose(graded.outline.mean(0), UPPER.mean(0) + 0.5 * replace)


def test_a_column_that_is_renumbered_under_new_ids_is_not_stored_twice(empty, tmp_path):
    empty.import_sources(write_as("ids", tmp_path, {"L3": UPPER, "L4": LOWER}), facing="right")
    empty.import_sources(write_as("ids", tmp_path, {"L4": UPPER + 3, "L5": LOWER + 3}), replace=True)
    assert [(shape.id, shape.level) for shape in empty.shapes()] == [("f_L3", "L4"), ("f_L4", "L5")]


def test_an_id_in_common_does_not_give_one_person_the_bodies_of_another(empty, tmp_path):
    empty.import_sources(write_as("ids", tmp_path / "a", {"L3": UPPER}), facing="right")
    other = write_as("ids", tmp_path / "b", {"L3": UPPER + 300, "L4": LOWER + 300})
    assert [note.subject for note in empty.import_sources(other, facing="right").refused] == ["f_L3"]
    assert empty.shape("f_L4").film.subject != empty.shape("f_L3").film.subject


def test_a_table_that_uses_a_files_ids_reaches_the_bones_that_the_file_means(empty, tmp_path):
    empty.import_sources(write_as("ids", tmp_path / "before", {"L3": UPPER, "L4": LOWER}), facing="right")
    table = write_rows(tmp_path / "m.csv", [{"shape_id": "f_L3", "genant": 2}])
    empty.import_sources(write_as("ids", tmp_path / "after", {"L2": UPPER, "L3": LOWER}), metadata=table)
    assert empty.values("genant", ["f_L3", "f_L4"]) == [None, 2]


@pytest.mark.parametrize("kind", ["image", "ids"])
def test_replace_never_gives_a_graded_id_to_another_body(empty, tmp_path, kind):
    empty.import_sources(write_as(kind, tmp_path, {"L3": UPPER}), facing="right")
    empty.grades.set(["f_L3"], "superior", "AB", type="claw")
    report = empty.import_sources(write_as(kind, tmp_path, {"L3": LOWER}), replace=True)
    np.testing.assert_array_equal(empty.shape("f_L3").outline, UPPER)
    assert (report.shapes, len(report.refused)) == ((1, 0) if kind == "image" else (0, 1))


@pytest.mark.parametrize("kind", ["labelme", "table"])
@pytest.mark.parametrize("levels", [("L1", "L2"), ("L3", "L4")])
def test_namesakes_without_images_are_two_people_as_in_a_single_run(empty, tmp_path, kind, levels):
    one = write_as(kind, tmp_path / "a", {"L1": UPPER, "L2": LOWER})
    other = write_as(kind, tmp_path / "b", {n: 1.06 * o for n, o in column(5, levels=levels).items()})
    for file in (one, other, other, one):
        assert not empty.import_sources(file, facing="right", replace=True).refused
    assert [empty.film(film.id).subject for film in empty.films()] == ["f", "f-2"]
    assert len(empty) == 4


def test_the_stated_size_tells_namesakes_apart(empty, tmp_path):
    for width in (660, 2500):
        outlines = {"L3": UPPER + width / 5000}
        file = write_labelme(tmp_path / "f.json", outlines, imageWidth=width, imageHeight=920)
        empty.import_sources(file, facing="right")
    assert empty.film_count() == 2


def test_tables_of_one_folder_add_to_one_film(empty, tmp_path):
    for level, outline in (("L3", UPPER), ("L4", LOWER)):
        table = write_outlines(tmp_path / f"{level}.csv", [{"film": "f", "level": level, "outline": outline}])
        empty.import_sources(table, facing="right")
    assert empty.films()[0].levels == ("L3", "L4")


def test_each_namesake_is_compared_with_a_few_others_only(empty, tmp_path, monkeypatch):
    def import_folder(name, shift):
        for n in range(60):
            write_labelme(
                tmp_path / name / str(n) / "IM0001.json", {"L3": body(n, (120 + 9 * n, 80 + shift))}
            )
        return empty.import_sources(tmp_path / name, facing="right")

    compared = []
    for name in ("_may_be_same", "_has_no_other_picture"):
        real = getattr(namesakes, name)
        monkeypatch.setattr(namesakes, name, lambda *given, real=real: compared.append(1) or real(*given))
    assert import_folder("a", 0).film_ids[-1] == "IM0001-60"
    assert import_folder("moved", 0).unchanged == 60
    assert import_folder("others", 300).films == 60
    assert len(compared) < 10 * 120


@pytest.mark.parametrize("together", [True, False])
def test_a_copy_of_an_image_under_another_name_is_the_same_film(empty, tmp_path, together):
    files = []
    for name, outlines in (("f", {"L3": UPPER}), ("f - Copy", {"L2": UPPER + 0.3, "L3": LOWER})):
        write_picture(tmp_path / "in" / f"{name}.png")
        files.append(write_labelme(tmp_path / "in" / f"{name}.json", outlines))
    for sources in [tmp_path / "in"] if together else files:
        empty.import_sources(sources, facing="right")
    assert (len(empty), empty.film_count(), empty.film("f").image.name) == (2, 1, "f.png")
    before = contents(empty)
    empty.import_sources(tmp_path / "in")
    assert contents(empty) == before


def test_a_second_readers_outlines_of_a_copy_are_kept_under_one_subject(empty, tmp_path):
    for name, outline in (("AB", UPPER), ("CD", 1.06 * UPPER)):
        write_picture(tmp_path / "in" / f"{name}.png")
        write_labelme(tmp_path / "in" / f"{name}.json", {"L3": outline})
    empty.import_sources(tmp_path / "in", facing="right")
    assert [shape.film.subject for shape in empty.shapes()] == ["AB", "AB"]


def test_blank_stand_ins_join_no_films(empty, tmp_path):
    for name in "ab":
        write_dicom(tmp_path / "in" / f"{name}.dcm", np.zeros((480, 240), "u2"), SOPInstanceUID="1.2.3")
        write_labelme(tmp_path / "in" / f"{name}.json", {"L3": UPPER}, f"{name}.dcm")
    empty.import_sources(tmp_path / "in", facing="right")
    assert [shape.film.subject for shape in empty.shapes()] == ["a", "b"]


def test_one_body_outlined_twice_on_an_image_is_searched_once(empty, tmp_path):
    outlines = {"L3": UPPER, "body": UPPER + 0.2, "L2": UPPER, "L4": LOWER, "L5": 1.04 * LOWER}
    empty.import_sources(file := write_as("image", tmp_path, outlines), facing="right")
    assert [(s.level, s.review) for s in empty.shapes()] == [
        ("L2", "doubtful"),
        ("L3", "checked"),
        ("L4", "checked"),
        ("L5", "doubtful"),
    ]
    before = contents(empty)
    assert not empty.import_sources(file).refused
    assert contents(empty) == before


def test_a_persons_outline_takes_the_place_of_an_unchecked_detection(empty, tmp_path):
    empty.import_sources(write_picture(tmp_path / "f.png"))
    empty.edit.add_detected("f", Detection((DetectedBody(UPPER + 4), DetectedBody(LOWER + 4)), "right"))
    empty.edit.accept("f_2")
    report = empty.import_sources(write_labelme(tmp_path / "f.json", {"L3": UPPER, "L4": LOWER}))
    assert [note.subject for note in report.refused] == ["f_2"]
    assert [(s.label, s.review, s.source) for s in empty.shapes()] == [
        ("f L3", "checked", "imported"),
        ("f_2", "checked", "detected"),
    ]


def test_a_coded_export_of_this_collection_adds_no_twins(study, tmp_path):
    export_shapes(study, tmp_path / "coded.csv", "outlines", coded=True)
    assert study.import_sources(tmp_path / "coded.csv").shapes == 0


@pytest.mark.parametrize("kind", ["labelme", "image"])
def test_grades_for_another_bone_are_refused(empty, tmp_path, kind):
    with Collection.open(shutil.copy(empty.path, tmp_path / "copy.spine")) as copy:
        shared = write_labelme(tmp_path / "shared.json", column(9))
        for seed, collection in enumerate((empty, copy)):
            if kind == "image":
                write_picture(tmp_path / str(seed) / "f.png", seed=seed)
            own = write_labelme(tmp_path / str(seed) / "f.json", {"L3": body(0 if kind == "image" else seed)})
            collection.import_sources([own, shared], facing="right")
        copy.edit.set_outline("shared_L1", body(77))
        copy.grades.set(["f_L3", "shared_L1"], "superior", "CD", type="claw")
        count, notes = empty.grades.merge(copy.grades.of(), copy.grades.fingerprinted())
    assert (count, [note.subject for note in notes]) == (1, ["f_L3"])
    assert [grade.shape for grade in empty.grades.of()] == ["shared_L1"]


def visit(folder, name, seed, **tags):
    person = {"PatientID": "4711", "PatientName": "Example^Ann", "PatientSex": "F", "PatientAge": "093Y"}
    write_labelme(folder / name / f"{name}.json", column(seed), f"{name}.dcm")
    return write_dicom(folder / name / f"{name}.dcm", pixels_of(seed=seed), **person | tags).parent


def test_one_patient_is_one_subject_across_imports_but_not_across_collections(study, empty, tmp_path):
    for seed, name in enumerate(("v1", "v2")):
        study.import_sources(visit(tmp_path, name, seed + 20), facing="right")
    empty.import_sources(tmp_path / "v1", facing="right")
    assert study.film("v1").subject == study.film("v2").subject != empty.film("v1").subject
    assert not [
        i for i in ids(study.search("v1_L1", part="whole", top=99, other_subjects=True)) if i[0] == "v"
    ]
    assert study.shape("v2_L1").attributes == {"age": 90, "sex": "female"}
    assert not any(text in study.path.read_bytes() for text in (b"4711", b"Example"))


def test_an_earlier_export_neither_parts_a_patients_films_nor_changes_them(empty, tmp_path):
    empty.import_sources([visit(tmp_path, "v1", 1), visit(tmp_path, "v2", 2)], facing="right")
    export_shapes(empty, table := tmp_path / "t.csv", where=["film=v2"])
    table.write_text(table.read_text().replace(empty.film("v1").subject, "P-" + "a" * 12))
    before = contents(empty)
    assert not empty.import_sources(table).updated
    assert contents(empty) == before


def test_a_table_wins_over_the_header_and_its_subject_holds_for_other_visits(empty, tmp_path):
    empty.import_sources(visit(tmp_path, "v1", 1), facing="right")
    table = write_rows(tmp_path / "m.csv", [{"film": "v1", "subject": "S1", "Age": 61}])
    assert not empty.import_sources([], metadata=table).refused
    empty.import_sources(visit(tmp_path, "v2", 2), facing="right")
    assert empty.values("subject", ["v1_L1", "v2_L1"]) == ["S1", "S1"]
    assert empty.values("age", ["v1_L1", "v2_L1"]) == [61, 90]


def test_an_adopted_film_joins_its_patient(study, empty, tmp_path):
    study.import_sources(visit(tmp_path, "v1", 1), facing="right")
    empty.import_sources(visit(tmp_path, "v2", 2), facing="right")
    assert study.film(study.adopt(empty, "v2")).subject == study.film("v1").subject
