"""Upgrading copies of format-1.spine, which are first changed as spinegui 0.1.0 would have changed them."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from spinegui import Collection
from spinegui.errors import CollectionError
from spinegui.imaging.image_file import fingerprint
from spinegui.safekeeping import migrations
from spinegui.store.rows import digest
from tests.contents import contents, searchable
from tests.imaging.dicom_files import write_dicom
from tests.making import column, pixels_of, write_labelme
from tests.safekeeping.test_format_1 import KEPT
from tests.store.test_traces import picture_with_a_name


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copyfile(KEPT, tmp_path / "old.spine"))


def run(path, statement, *values):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA secure_delete = OFF")
        return db.execute(statement, values).fetchall()


def layout(path):
    entries = run(path, "SELECT type, name, sql FROM sqlite_schema ORDER BY name")
    return {
        name: run(path, f"PRAGMA table_xinfo({name})") if kind == "table" else "".join((sql or "").split())
        for kind, name, sql in entries
    }


def test_an_upgraded_collection_has_the_layout_of_a_new_one_and_is_upgraded_once(old, empty):
    with Collection.open(old) as upgraded:
        assert upgraded.check() == []
    assert layout(old) == layout(empty.path)
    before = old.read_bytes()
    Collection.open(old).close()
    assert old.read_bytes() == before


def test_a_read_only_one_opens_whole_and_stays_as_it_is(old, tmp_path):
    with (
        Collection.open(old, read_only=True) as read,
        Collection.open(shutil.copy(old, tmp_path / "b.spine")) as upgraded,
    ):
        assert searchable(read) == searchable(upgraded)
        assert read.queries.get("claws") == upgraded.queries.get("claws")
        with pytest.raises(CollectionError, match="read-only"):
            read.edit.flip("F000")
    assert old.read_bytes() == KEPT.read_bytes()


KILLED = """
import os, sys
from spinegui import Collection

def die(stage, done, total):
    if stage == "Finding the landmarks again":
        sys._getframe(1).f_locals["db"].execute("PRAGMA cache_spill = 1").execute("PRAGMA cache_size = 1")
        sys._getframe(1).f_locals["db"].execute("UPDATE shapes SET outline = zeroblob(99999)")
        os._exit(9)

Collection.open(sys.argv[1], progress=die)
"""


def test_a_kill_during_the_upgrade_loses_nothing(old, tmp_path):
    with Collection.open(shutil.copy(old, tmp_path / "whole.spine")) as whole:
        expected = contents(whole)
    assert subprocess.run([sys.executable, "-c", KILLED, old], check=False).returncode == 9
    assert os.path.getsize(f"{old}-journal")  # noqa: PTH202
    with Collection.open(old) as upgraded:
        assert contents(upgraded) == expected


def test_automatic_landmarks_are_found_again_whenever_the_method_changes(old, monkeypatch):
    [(first,)] = run(old, "SELECT landmarks FROM shapes WHERE id = 'F000_L1'")
    with Collection.open(old) as study:
        renewed = study.shape("F000_L1").landmarks
        study.edit.reset_landmarks("F000_L1")
        automatic = study.shape("F000_L1").landmarks
        study.history.undo()
    np.testing.assert_allclose(renewed[1], np.frombuffer(first).reshape(9, 2)[1])
    np.testing.assert_allclose(np.delete(renewed, 1, 0), np.delete(automatic, 1, 0))
    run(
        old,
        "UPDATE shapes SET landmarks = ? WHERE id = 'F000_L1'",
        (renewed + (np.arange(9) != 1)[:, None]).tobytes(),
    )
    monkeypatch.setattr(migrations, "LANDMARKS_VERSION", migrations.LANDMARKS_VERSION + 1)
    with Collection.open(old) as study:
        np.testing.assert_allclose(study.shape("F000_L1").landmarks, renewed)


def test_stored_numpy_scalars_are_mended(old):
    values = {
        "a": np.int64(3),
        "b": np.int32(-7),
        "c": np.float32(2.1),
        "d": np.bool_(True),
        "e": np.int16(300),
    }
    for name, value in values.items():
        run(old, "INSERT INTO grades VALUES ('F001_L2', '', 'A', ?, ?, '2026-01-01')", name, value.tobytes())
    run(old, "UPDATE films SET turns = ? WHERE id = 'F002'", np.int64(2).tobytes())
    with Collection.open(old) as study:
        assert [study.values(name, ["F001_L2"])[0] for name in values] == [3, -7, 2.1, 1, 300]
        assert study.film("F002").turns == 2


def test_tags_and_deleted_bytes_leave_and_damage_does_not_stop_the_upgrade(old):
    run(old, "UPDATE pictures SET data = ?", picture_with_a_name("JPEG"))
    run(old, "INSERT INTO pictures VALUES ('gone', ?)", b"Example" * 20_000)
    run(old, "DELETE FROM pictures WHERE film = 'gone'")
    run(old, "UPDATE shapes SET attributes = '{broken' WHERE id = 'F001_L3'")
    with Collection.open(old) as study:
        assert [note.subject for note in study.check()] == ["F001_L3"]
    assert b"Example" not in old.read_bytes()


def test_an_attribute_whose_name_has_become_ours_is_renamed(old):
    run(old, """UPDATE films SET attributes = '{"Review":"done"}' WHERE id = 'F001'""")
    run(old, """UPDATE queries SET query = json_set(query, '$.where', json('["review=done"]'))""")
    with Collection.open(old) as study:
        assert study.shape("F001_L2").attributes["Review_imported"] == "done"
        assert {match.shape_id[:4] for match in study.run(study.queries.get("claws").query)} == {"F001"}


@pytest.mark.parametrize("in_reach", [True, False])
def test_films_imported_earlier_get_their_patients(old, tmp_path, in_reach):
    ann = {"PatientID": "4711", "PatientSex": "F", "PatientAge": "061Y", "PixelSpacing": [0.25, 0.25]}
    films = {
        "F000": ("a", {"PatientID": "4712"}),
        "F001": ("b", ann),
        "F002": ("c", ann),
        "embedded": ("a", {}),
    }
    for seed, (film_id, (code, tags)) in enumerate(films.items()):
        image = write_dicom(tmp_path / "films" / film_id, pixels_of(seed=seed), **tags)
        given = f"P-{code * 12}", str(image), film_id, fingerprint(image), film_id
        run(
            old,
            "UPDATE films SET subject = ?, image = ?, image_name = ?, fingerprint = ?, embedded = 0 WHERE id = ?",
            *given,
        )
    if not in_reach:
        shutil.move(tmp_path / "films", tmp_path / "moved")
    with Collection.open(old) as study:
        if not in_reach:
            study.images.locate(tmp_path / "moved")
        study.import_sources(write_dicom(tmp_path / "later", pixels_of(seed=9), **ann))
        subjects = [study.film(film_id).subject for film_id in (*films, "later")]
        assert subjects == ["P-" + "a" * 12, *["P-" + "b" * 12] * 2, "embedded", "P-" + "b" * 12]
        assert (study.film("F001").unit, study.film("F001").attributes["age"]) == ("mm at detector", 61)


def test_a_mask_that_is_now_read_a_little_differently_adds_nothing(empty, tmp_path):
    Image.fromarray(pixels_of(column().values()) > 110).save(mask := tmp_path / "a_mask.png")
    empty.import_sources(mask, facing="right")
    nudged = (empty.shape("a_mask_1").outline + 0.3).tobytes()
    run(empty.path, "UPDATE shapes SET outline = ?, imported = '0' WHERE id = 'a_mask_1'", nudged)
    assert empty.import_sources(mask).refused
    run(empty.path, "UPDATE films SET origin = NULL")
    assert empty.import_sources(mask).unchanged == 4


def test_what_format_1_took_for_a_vertebra_is_judged_unless_a_person_has_worked_on_it(old, tmp_path):
    run(old, "DELETE FROM grades")
    run(old, "DELETE FROM queries")
    run(old, "UPDATE shapes SET source = 'imported', corrected = 0, excluded = NULL")
    for shape_id, outline in run(old, "SELECT id, outline FROM shapes"):
        run(old, "UPDATE shapes SET imported = ? WHERE id = ?", digest(outline), shape_id)
    run(old, "UPDATE shapes SET level = 'screw' WHERE id IN ('F000_L1', 'F000_L2')")
    run(old, "UPDATE shapes SET imported = 'edited since' WHERE id = 'F000_L2'")
    image = write_dicom(tmp_path / "front", pixels_of(), SeriesDescription="L-SPINE AP")
    run(old, "UPDATE films SET image = ?, fingerprint = ? WHERE id = 'F001'", str(image), fingerprint(image))
    run(old, "UPDATE films SET name = ?, subject = id WHERE id = 'F000'", "a_png.rf." + "0" * 32)
    with Collection.open(old) as study:
        assert [shape.id for shape in study.shapes_on("F000") if shape.review == "doubtful"] == ["F000_L1"]
        assert {shape.reason for shape in study.shapes_on("F001")} == {
            "Its film is a front view, not a lateral."
        }
        assert (study.film("F000").subject, study.check()) == ("a", [])


def test_a_film_whose_name_was_misread_is_not_added_again(empty, tmp_path):
    empty.import_sources(write_labelme(tmp_path / "a.json", column(), "»¼Õß.png"), facing="right")
    run(empty.path, "UPDATE films SET origin = NULL")
    assert empty.import_sources(write_labelme(tmp_path / "a.json", column(), "患者.png")).unchanged == 4
