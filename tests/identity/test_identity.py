"""Which films and shapes an import takes for new, and what it calls them."""

import os
import shutil
import sys

import numpy as np
import pytest

from spinegui import Collection
from spinegui.reports.shapes import export_shapes
from tests.contents import contents
from tests.imaging.dicom_files import write_dicom
from tests.making import body, column, pixels_of, shape_rows, write_labelme, write_outlines, write_picture


def annotated(folder, name="IM0001", seed=0, outlines=None):
    outlines = outlines or column(seed)
    write_picture(folder / f"{name}.png", outlines.values(), seed=seed)
    return write_labelme(folder / f"{name}.json", outlines)


def shape_ids(collection):
    return [shape.id for shape in collection.shapes()]


def test_ids_come_from_the_file_the_level_or_the_place_from_the_top(empty, tmp_path):
    write_outlines(tmp_path / "in" / "t.csv", [{"shape_id": "007", "outline": body()}])
    write_labelme(tmp_path / "in" / "a.json", {"l 3": body(1)})
    write_labelme(tmp_path / "in" / "b.json", {"": body(2, (120, 300)), " ": body(3, (120, 80))})
    assert not empty.import_sources(tmp_path / "in", facing="right").refused
    assert shape_ids(empty) == ["007", "a_L3", "b_1", "b_2"]
    np.testing.assert_array_equal(empty.shape("b_1").outline, body(3, (120, 80)))


@pytest.mark.parametrize("together", [True, False])
def test_films_of_one_name_stay_apart(empty, tmp_path, together):
    files = [annotated(tmp_path / "in" / visit, seed=n) for n, visit in enumerate("ab")]
    for sources in [tmp_path / "in"] if together else files:
        empty.import_sources(sources, facing="right")
    assert [film.id for film in empty.films()] == ["IM0001", "IM0001-2"]
    assert empty.film("IM0001-2").image == tmp_path / "in" / "b" / "IM0001.png"
    before = contents(empty)
    assert empty.import_sources(files[1], facing="right").film_ids == ["IM0001-2"]
    assert contents(empty) == before


def test_same_named_films_without_images_are_known_by_their_outlines(empty, tmp_path):
    files = [write_labelme(tmp_path / "in" / visit / "x.json", column(n)) for n, visit in enumerate("ab")]
    empty.import_sources(tmp_path / "in", facing="right")
    before = contents(empty)
    report = empty.import_sources(files[1], facing="right", replace=True)
    assert (report.film_ids, report.unchanged) == (["x-2"], 4)
    assert contents(empty) == before


def test_a_png_beside_a_jpeg_and_names_in_any_script(empty, tmp_path):
    for seed, name in enumerate(["a.png", "a.jpg", "患者 à/腰椎.png"]):
        write_picture(tmp_path / "in" / name, seed=seed)
    empty.import_sources(tmp_path / "in")
    assert [film.id for film in empty.films()] == ["a", "a-2", "腰椎"]
    assert all(empty.images.read(film.id) for film in empty.films())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_name_that_is_no_text_is_refused_alone(empty, tmp_path):
    write_picture(tmp_path / "in" / os.fsdecode(b"M\xfcller.png"))
    write_picture(tmp_path / "in" / "good.png", seed=1)
    report = empty.import_sources(tmp_path / "in")
    assert report.film_ids == ["good"]
    assert "rename" in report.refused[0].cause


def test_dicom_files_of_one_patient_share_a_generated_subject(empty, tmp_path):
    for seed, (name, patient) in enumerate([("a", "1001"), ("b", "1001"), ("c", "1002")]):
        write_dicom(tmp_path / "in" / name, pixels_of(seed=seed), PatientID=patient)
    empty.import_sources(tmp_path / "in")
    write_dicom(tmp_path / "in" / "d", pixels_of(seed=9), PatientID="1002")
    empty.import_sources(tmp_path / "in")
    a, b, c, d = (empty.film(name).subject for name in "abcd")
    assert a == b != c == d


def test_a_relabelled_or_renumbered_outline_is_not_added_twice(empty, tmp_path):
    one, two, three, top = (body(n, (120, y)) for n, y in enumerate((180, 280, 380, 80)))
    empty.import_sources(write_labelme(tmp_path / "a.json", {"L3": one, "": two, " ": three}), facing="right")
    empty.edit.delete_shape("a_3")
    file = write_labelme(tmp_path / "a.json", {"L2": one, "": two, " ": three, "  ": top})
    report = empty.import_sources(file)
    assert (report.shapes, report.refused) == (1, [])
    assert shape_ids(empty) == ["a_1", "a_2", "a_L3"]
    assert empty.shape("a_L3").level == "L3"
    empty.import_sources(file, replace=True)
    assert empty.shape("a_L3").level == "L2"


def test_an_image_saved_again_is_still_its_film(empty, tmp_path):
    file = annotated(tmp_path / "in")
    empty.import_sources(file, facing="right")
    write_picture(tmp_path / "in" / "IM0001.png", column().values(), seed=7)
    before = contents(empty)
    assert "image has changed" in str(empty.import_sources(file).notes[0])
    assert contents(empty) == before
    empty.import_sources(file, replace=True)
    assert empty.film_count() == 1
    assert empty.images.read("IM0001") is not None


def test_another_film_written_over_the_same_file_is_new(empty, tmp_path):
    for seed in (0, 1):
        empty.import_sources(annotated(tmp_path / "in", seed=seed), facing="right")
    assert (empty.film_count(), len(empty)) == (2, 8)


def test_a_corrected_subject_needs_replace(study, tmp_path):
    rows = [row | {"subject": "P-01"} for row in shape_rows(1)]
    table = write_outlines(tmp_path / "again.csv", rows)
    assert "subject stays" in study.import_sources(table).refused[0].cause
    study.import_sources(table, replace=True)
    assert (study.film("F000").subject, study.film_count()) == ("P-01", 6)
    assert study.import_sources(tmp_path / "outlines.csv").refused


def test_a_deleted_film_stays_deleted_and_keeps_its_id_to_itself(empty, tmp_path):
    first, second = (annotated(tmp_path / visit, seed=n) for n, visit in enumerate("ab"))
    empty.import_sources(first, facing="right")
    empty.edit.delete_film("IM0001")
    assert empty.import_sources([second, first], facing="right").film_ids == ["IM0001-2"]
    assert empty.import_sources(first, facing="right", replace=True).film_ids == ["IM0001"]
    assert len(empty) == 8


def test_importing_moved_files_relinks_them(empty, tmp_path):
    annotated(tmp_path / "old")
    empty.import_sources(tmp_path / "old", facing="right")
    report = empty.import_sources(shutil.move(tmp_path / "old", tmp_path / "new"))
    assert (report.films, report.shapes) == (0, 0)
    assert empty.film("IM0001").image == tmp_path / "new" / "IM0001.png"


def test_one_id_for_two_outlines_of_an_import_keeps_the_first(empty, tmp_path):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        write_outlines(tmp_path / "in" / f"{name}.csv", [{"shape_id": "s", "outline": body(seed)}])
    report = empty.import_sources(tmp_path / "in", facing="right")
    assert (report.shapes, empty.film_count()) == (1, 1)
    assert [note.subject for note in report.refused] == ["s"]
    np.testing.assert_array_equal(empty.shape("s").outline, body(0))


@pytest.mark.parametrize("export", ["outlines.csv", "scans/outlines.csv", "labelme"])
def test_an_export_beside_its_sources_adds_no_copies(empty, tmp_path, export):
    annotated(tmp_path / "lab" / "scans")
    annotated(tmp_path / "lab" / "more", "IM0002", seed=1)
    empty.import_sources(tmp_path / "lab", facing="right")
    export_shapes(empty, tmp_path / "lab" / export, "labelme" if export == "labelme" else "outlines")
    with Collection.create(tmp_path / "again.spine") as again:
        assert not again.import_sources(tmp_path / "lab").refused
        assert shape_ids(again) == shape_ids(empty)
        assert again.film_count() == 2
        assert all(shape.film.image for shape in again.shapes())
