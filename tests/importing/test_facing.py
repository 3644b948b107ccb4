import numpy as np
import pytest

from spinegui.errors import FacingError, InputError
from spinegui.formats.sources import read_sources
from spinegui.importing import facing
from tests.contents import contents
from tests.imaging.dicom_files import write_dicom
from tests.making import column, pixels_of, write_labelme, write_rows


def front_of(shape):
    return "right" if shape.landmarks[7, 0] > shape.landmarks[0, 0] else "left"


def test_a_facing_is_never_assumed(empty, tmp_path):
    with pytest.raises(FacingError, match="--facing"):
        empty.import_sources(write_labelme(tmp_path / "a.json", column()))
    with pytest.raises(InputError, match="left, right or auto"):
        empty.import_sources(tmp_path / "a.json", facing="up")
    assert empty.film_count() == 0


def test_the_report_says_where_the_data_overrules_the_option(empty, tmp_path):
    for name, side in (("agrees", "A"), ("differs", "P")):
        write_dicom(
            tmp_path / "in" / f"{name}.dcm", pixels_of(seed=ord(side)), PatientOrientation=[side, "F"]
        )
    (remark,) = empty.import_sources(tmp_path / "in", facing="right").notes
    assert (remark.subject, remark.cause[:26]) == ("differs", "Facing left, and not right")


def test_an_image_that_was_left_out_can_be_asked_for(empty, tmp_path):
    film = write_dicom(tmp_path / "a.dcm", pixels_of(), ViewPosition="AP")
    assert [empty.import_sources(film, all_images=wanted).films for wanted in (False, True)] == [0, 1]


def test_the_data_wins_over_the_option_which_fills_the_gaps(empty, tmp_path):
    write_dicom(tmp_path / "in" / "header.dcm", pixels_of(), PatientOrientation=["P", "F"])
    for name in ("header", "table", "neither"):
        write_labelme(tmp_path / "in" / f"{name}.json", column(), f"{name}.dcm")
    table = write_rows(tmp_path / "m.csv", [{"film": "table", "facing": "left"}])
    report = empty.import_sources(tmp_path / "in", metadata=table)
    assert ([note.subject for note in report.refused], report.films) == (["neither"], 2)
    empty.import_sources(tmp_path / "in", metadata=table, facing="right", replace=True)
    fronts = [front_of(empty.shape(f"{name}_L1")) for name in ("header", "table", "neither")]
    assert fronts == ["left", "left", "right"]


def test_a_wrong_facing_is_corrected_only_with_replace(empty, tmp_path):
    file = write_labelme(tmp_path / "a.json", column())
    empty.import_sources(file, facing="left")
    before = contents(empty)
    assert "facing stays 'left'" in empty.import_sources(file, facing="right").notes[-1].cause
    assert contents(empty) == before
    empty.import_sources(file, facing="right", replace=True)
    assert front_of(empty.shape("a_L1")) == empty.film("a").facing == "right"


def test_new_outlines_take_the_facing_that_was_corrected_here(empty, tmp_path):
    empty.import_sources(write_labelme(tmp_path / "a.json", column(levels=["L1"])), facing="left")
    empty.edit.set_facing("a", "right")
    assert empty.import_sources(write_labelme(tmp_path / "a.json", column()), facing="left").shapes == 3
    assert {front_of(shape) for shape in empty.shapes()} == {"right"}


def test_a_film_turned_upside_down_keeps_its_front_through_an_import(study, tmp_path):
    study.edit.turn("F000", 2)
    before = contents(study)
    assert not study.import_sources(tmp_path / "outlines.csv", replace=True).notes
    assert contents(study) == before


def test_a_plan_can_be_flipped_before_it_is_carried_out(empty, tmp_path):
    plan = empty.plan_import(write_labelme(tmp_path / "a.json", column()))
    (film,) = plan.without_facing
    assert empty.film_count() == 0
    film.facing = "left"
    empty.run_import(plan)
    assert front_of(empty.shape("a_L1")) == "left"


def test_auto_leaves_out_and_lists_what_it_is_unsure_of(empty, tmp_path, monkeypatch):
    monkeypatch.setattr(facing, "guess_facing", lambda *_: {0: "left", 1: None})
    files = [write_labelme(tmp_path / f"{name}.json", column(n)) for n, name in enumerate("ab")]
    report = empty.import_sources(files, facing="auto")
    assert (report.film_ids, empty.film("a").facing) == (["a"], "left")
    assert [note.subject for note in report.refused] == ["b"]


def test_auto_on_real_films_mirrored_at_random(empty, shared_data):
    found, random = read_sources([shared_data / "nhanes-2013"]), np.random.default_rng(0)
    truth = {film: ("left", "right")[random.integers(2)] for film in found.films[:300]}
    found.films, found.shapes = list(truth), [shape for shape in found.shapes if shape.film in truth]
    for shape in found.shapes:
        shape.film.facing = None
        shape.outline = shape.outline * (-1 if truth[shape.film] == "left" else 1, 1)
    films = empty.plan_import(found, "auto").films
    assert all(film.facing in (None, truth[film.found]) for film in films)
    assert sum(film.unsure for film in films) <= 0.05 * len(films)


def test_replace_leaves_a_mirrored_copy_its_facing(empty, tmp_path):
    write_labelme(tmp_path / "in" / "a.json", column(facing="left"))
    for facing_given in ("left", "right"):
        found = read_sources([tmp_path / "in"])
        found.films[0].maybe_mirrored = facing_given == "right"
        empty.run_import(empty.plan_import(found, facing_given), replace=True)
    assert empty.film("a").facing == "left"
