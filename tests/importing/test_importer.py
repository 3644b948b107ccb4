import base64
from itertools import count

import numpy as np
import pytest

from spinegui.errors import Cancelled, CollectionError, InputError
from spinegui.records import Query
from spinegui.reports import export_shapes
from spinegui.store.upright import contour_of
from tests.contents import contents, ids, ranking, rebuilt, searchable
from tests.imaging.dicom_files import write_dicom
from tests.making import (
    body,
    column,
    pixels_of,
    shape_rows,
    write_labelme,
    write_outlines,
    write_picture,
    write_rows,
)

CORNERS = np.array([(70, 45), (170, 45), (170, 115), (70, 115)], float)


def test_outlines_are_kept_as_they_were_given(study):
    for row in shape_rows(6):
        np.testing.assert_array_equal(study.shape(row["shape_id"]).outline, row["outline"])


def test_importing_twice_changes_nothing(study, tmp_path):
    state = study.state
    report = study.import_sources(tmp_path)  # The folder holds the collection and its index too.
    assert (report.shapes, report.films, report.unchanged, report.updated) == (0, 0, 24, 0)
    assert not report.refused
    assert study.state == state


def test_importing_again_overwrites_no_edit_and_resurrects_no_deletion(study, tmp_path):
    edit = study.edit
    edit.set_outline("F000_L1", body(99))
    edit.set_level("F000_L2", "T1")
    edit.set_level("F000_L3", None)
    edit.set_landmark("F000_L4", 2, (100, 340))
    edit.exclude("F001_L1", "blurred")
    edit.delete_shape("F001_L2")
    edit.delete_shape("F002_L1")
    assert edit.add_shape("F002", body(98), "L1") == "F002_1"
    edit.delete_film("F003")
    edit.set_facing("F004", "left")
    edit.turn("F005", 1)
    edit.calibrate("F005", (0, 0), (3, 4), 1)
    before = contents(study)
    assert not study.import_sources(tmp_path / "outlines.csv").refused
    assert contents(study) == before


def test_another_outline_under_a_known_id_needs_replace(study, tmp_path):
    study.grades.set(["F000_L1"], "superior", "AB", type="claw")
    table = write_outlines(tmp_path / "new.csv", [shape_rows(1)[0] | {"outline": body(99)}])
    before = contents(study)
    assert [note.subject for note in study.import_sources(table).refused] == ["F000_L1"]
    assert contents(study) == before
    assert study.import_sources(table, replace=True).replaced == 1
    np.testing.assert_array_equal(study.shape("F000_L1").outline, body(99))
    assert study.shape("F000_L1").attributes["superior_type"] == "claw"
    assert searchable(study) == rebuilt(study, tmp_path / "copy")


def test_bad_files_and_outlines_are_listed_and_the_rest_come_in(empty, tmp_path):
    whole = write_dicom(tmp_path / "in" / "cut.dcm", pixels_of()).read_bytes()
    (tmp_path / "in" / "cut.dcm").write_bytes(whole[:2000])
    write_dicom(tmp_path / "in" / "front.dcm", pixels_of(), ViewPosition="AP")
    eight = np.concatenate([body()[:24], body()[:23:-1]])
    outlines = {"good": body(), "eight": eight, "line": [(0, 0), (1, 1), (2, 2)], "huge": body() * 1e200}
    write_outlines(tmp_path / "in" / "t.csv", [{"shape_id": n, "outline": o} for n, o in outlines.items()])
    report = empty.import_sources(tmp_path / "in", facing="right")
    assert [film.id for film in empty.films()] == [shape.id for shape in empty.shapes()] == ["good"]
    assert all(name in str(report.refused) for name in ("cut.dcm", "eight", "line", "huge"))
    assert [note.kind for note in report.notes if "front.dcm" in note.subject] == ["left out"]


def test_a_missing_source_and_the_demo_are_refused(study, tmp_path):
    with pytest.raises(InputError):
        study.import_sources(tmp_path / "absent.csv")
    study.mark_as_demo()
    with pytest.raises(CollectionError, match="demo"):
        study.import_sources(tmp_path / "outlines.csv")


@pytest.mark.parametrize("error", [Cancelled, KeyboardInterrupt])
def test_an_import_stopped_at_any_step_leaves_the_collection_as_it_was(study, tmp_path, error):
    table = write_outlines(tmp_path / "more.csv", shape_rows(2, prefix="G"))
    metadata = write_rows(tmp_path / "m.csv", [{"film": name, "bmi": 20} for name in ("F000", "G000")])
    before, state, stages = contents(study), study.state, set()
    for stop in count():
        calls = count()

        def progress(stage, done, total, calls=calls, stop=stop):
            if next(calls) == stop:
                stages.add(stage)
                raise error

        try:
            study.run_import(
                study.plan_import(table, None, metadata, progress), progress=progress, index=False
            )
        except error:
            assert (contents(study), study.state) == (before, state)
        else:
            break
    assert stages >= {"Naming shapes", "Joining metadata", "Finding landmarks", "Saving", "Saving metadata"}
    assert len(study) == 32


def test_two_imports_at_once_do_not_take_the_same_film_id(empty, tmp_path):
    files = [write_picture(tmp_path / str(seed) / "x.png", seed=seed) for seed in (0, 1)]
    first, second = map(empty.plan_import, files)
    empty.run_import(first)
    with pytest.raises(CollectionError, match="Import again"):
        empty.run_import(second)
    assert empty.film("x").image == files[0]


@pytest.mark.parametrize("at_once", [True, False])
def test_corners_are_matched_only_once_traced(study, tmp_path, at_once):
    truth = body(5, spur=0)
    write_picture(tmp_path / "in" / "c.png", [truth])
    file = write_labelme(tmp_path / "in" / "c.json", {"L1": truth[::12]})
    if not at_once:
        assert study.import_sources(file, facing="right").corners_only == 1
        result = study.search("F000_L1", part="whole", top=100)
        assert "c_L1" not in ids(result) and "four corners" in result.remarks[0]
        assert "c_L1" in ids(study.search("F000_L1", part="whole", top=100, corners_only=True))
    assert study.import_sources(file, facing="right", trace=True).traced == 1
    shape = study.shape("c_L1")
    assert shape.source == "traced"
    assert np.mean([contour_of(shape).nearest(point)[1] for point in truth]) < 1.5
    assert "c_L1" in ids(study.search("F000_L1", part="whole", top=100))
    before = contents(study)
    for trace in (True, False):
        assert study.import_sources(file, trace=trace).unchanged == 1
    assert contents(study) == before


def test_corners_without_an_image_stay_corners(empty, tmp_path):
    file = write_labelme(tmp_path / "c.json", {"L1": CORNERS})
    first, second = (empty.import_sources(file, facing="right", trace=True) for _ in range(2))
    assert "no image to trace on" in str(first.notes)
    assert (first.corners_only, second.unchanged, second.replaced) == (1, 1, 0)


@pytest.mark.parametrize("image_comes", ["with the outlines", "in a later import", "by locating"])
def test_oblong_pixels_are_square_to_the_matcher(study, tmp_path, image_comes):
    squashed = {level: outline * (1, 0.5) for level, outline in column(0).items()}
    file = write_labelme(tmp_path / "json" / "d.json", squashed, "d.dcm")
    if image_comes != "with the outlines":
        study.import_sources(file, facing="right")
    folder = tmp_path / ("elsewhere/deep" if image_comes == "by locating" else "json")
    write_dicom(folder / "d.dcm", pixels_of(size=(240, 240)), PixelSpacing=[0.2, 0.1])
    if image_comes == "by locating":
        assert study.images.locate(folder) == (1, 0)
    else:
        study.import_sources(file, facing="right")
    assert ranking(study, "F000_L2")[0] == ("d_L2", pytest.approx(0, abs=1e-3))
    in_pixels, in_millimetres = (
        study.values("depth_px", ["F000_L2"]),
        study.values("depth_mm_at_detector", ["d_L2"]),
    )
    assert in_millimetres[0] == pytest.approx(in_pixels[0] / 10, abs=0.01)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_the_matcher_follows_a_turned_film(study, tmp_path, quarters):
    back = np.linalg.matrix_power([[0, -1], [1, 0]], quarters)
    study.import_sources(
        write_labelme(tmp_path / "t.json", {n: o @ back for n, o in column(0).items()}), facing="right"
    )
    study.edit.turn("t", quarters)
    study.edit.set_facing("t", "right")
    assert ranking(study, "F000_L2")[0] == ("t_L2", pytest.approx(0, abs=1e-3))
    assert [shape.level for shape in study.shapes_on("t")] == ["L1", "L2", "L3", "L4"]


def test_an_export_imports_again_unchanged(study, empty, tmp_path):
    study.import_sources([], metadata=write_rows(tmp_path / "m.csv", [{"film": "F000", "site": "007"}]))
    study.edit.turn("F001", 1)
    study.edit.calibrate("F002", (0, 0), (3, 4), 1.7)
    study.edit.set_level("F003_L1", "T12")
    study.grades.set(["F000_L1"], "superior", "AB", type="claw")
    table = tmp_path / "export.csv"
    export_shapes(study, table)
    assert not empty.import_sources(table).notes
    matches, columns = searchable(study)
    del columns["superior_type@AB"]  # Who said what travels in a table of grades.
    assert searchable(empty) == (matches, columns)
    before = contents(study)
    assert not study.import_sources(table).notes
    assert contents(study) == before


def test_no_patient_detail_is_stored(empty, tmp_path):
    secrets = {"PatientName": "Zzyzx^Qwerty", "PatientID": "MRN48151623", "PatientBirthDate": "19470321"}
    write_dicom(tmp_path / "in" / "a.dcm", pixels_of(), PatientOrientation=["A", "F"], **secrets)
    write_labelme(tmp_path / "in" / "a.json", column(), "a.dcm")
    inside = write_dicom(tmp_path / "out" / "deep" / "x", pixels_of(seed=1), **secrets).read_bytes()
    write_labelme(tmp_path / "in" / "b.json", column(1), "b.dcm", imageData=base64.b64encode(inside).decode())
    report = empty.import_sources(tmp_path / "in", facing="right")
    empty.queries.save("q", Query.of("a_L1", part="whole"))
    assert len(empty) == 8 and empty.images.read("b").pixels.shape == (480, 240)
    stored = [path.read_bytes() for path in (empty.path, *(tmp_path / "empty.spine-index").iterdir())]
    assert len(stored) == 2
    for word in ("Zzyzx", "Qwerty", "48151623", "19470321"):
        assert word.encode() in inside
        assert not any(word.encode() in data for data in (*stored, repr(report).encode()))


@pytest.mark.parametrize(
    "text", ["=1+1", "<img src=x>", "'; DROP TABLE shapes; --", "$x^$", 'a,"b"', "%_\\", "𝔘é"]
)
def test_any_text_stays_text(study, tmp_path, text):
    name = f"note {text}"
    row = {"shape_id": text, "film": text, "subject": text, "level": text, name: text, "outline": body()}
    assert not study.import_sources(write_outlines(tmp_path / "odd.csv", [row]), facing="right").notes
    shape = study.shape(text)
    assert (shape.film.id, shape.film.subject, shape.level, shape.attributes) == (
        text,
        text,
        text,
        {name: text},
    )
    quoted = '"' + text.replace('"', '""') + '"'
    assert ids(study.search("F000_L1", part="whole", where=[f"{name}={quoted}", f"film={quoted}"])) == [text]
    assert [film.id for film in study.films(text.upper())] == [text]
    study.grades.set([text], "", text, remark=text)
    study.queries.save(text, Query.of(text, part="whole"))
    study.edit.exclude(text, text)
    assert searchable(study) == rebuilt(study, tmp_path / "copy")
    assert study.queries.get(text).query.shape_id == text


def test_the_real_data_sets(empty, shared_data):
    films = shared_data / "films"
    assert empty.import_sources(shared_data / "nhanes-2013").shapes == 31_378
    assert {"genant", "age", "sex"} <= set(empty.shape("73557_L3").attributes)
    report = empty.import_sources(films, metadata=films / "films.csv")
    assert (report.shapes, report.refused) == (8, [])
    assert len(empty.search("lumbar_spurs_L2", part="anterior-superior")) == 20
    assert empty.import_sources(shared_data / "masks", facing="left").shapes == 6
    assert empty.import_sources(shared_data / "cervical", facing="right").shapes == 60
    assert empty.import_sources(shared_data / "yolo", facing="left").shapes > 0
