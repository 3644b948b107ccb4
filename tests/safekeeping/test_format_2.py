"""format-2.spine was saved by spinegui 0.2.0 from simulated data. It must never be made again or changed."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from spinegui import Cancelled, Collection
from spinegui.cli import main
from spinegui.errors import ExportError
from spinegui.records import Doubt
from spinegui.safekeeping import migrations
from tests.contents import contents, ids
from tests.safekeeping.test_format_1 import KEPT as FORMAT_1
from tests.safekeeping.test_migrations import layout, run

FORMAT_2 = Path(__file__).with_name("format-2.spine")


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copyfile(FORMAT_2, tmp_path / "old.spine"))


def version(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def test_it_opens_whole(old, empty):
    assert version(old) == 2
    with Collection.open(old) as study:
        assert (len(study), study.film_count(), study.check()) == (23, 7, [])
        assert study.model_data() == b"stands for a taught model"
        assert study.coded("F000") == "X2a02fe3fe53576"
        assert study.images.read("found").pixels.shape == (480, 240)
        first = study.shape("F000_L1")
        assert (first.attributes["superior_type"], first.attributes["superior_severity"]) == (
            "disputed",
            "severe",
        )
        np.testing.assert_allclose(first.landmarks[1], [109.486, 49.463], atol=0.001)
        assert study.shape("F001_L1").excluded == "blurred"
        assert [shape.review for shape in study.shapes_on("found")] == [
            "checked",
            "unchecked",
            *["doubtful"] * 2,
        ]
        assert sorted(study.films_to_review()) == ["found", "labelled", "rising"]
        assert study.queries.get("sharp").marks == {"F001_L2": True, "F001_L3": False}
    assert layout(old) == layout(empty.path)


def test_its_sentences_become_codes_and_still_read_as_sentences(old):
    with Collection.open(old) as study:
        reasons = [study.shape(name).reason for name in ("found_3", "found_4", "rising_L1")]
        assert reasons == [Doubt.FAINT, Doubt.FACES_LEFT, Doubt.LEVELS_RISE]
        assert study.values("reason", ["found_3"]) == [Doubt.FAINT]
        assert study.film("front").reason == Doubt.FRONT_VIEW
        assert run(old, "SELECT reason FROM films WHERE reason NOT NULL") == [("doubt:front_view",)]
        assert {reason for (reason,) in run(old, "SELECT reason FROM shapes WHERE reason NOT NULL")} == {
            *("doubt:faint", "doubt:faces_left", "doubt:levels_rise"),
            "Its label, osteophyte, may not name a vertebral body.",
        }
        study.edit.turn("rising", 2)
        assert {shape.review for shape in study.shapes_on("rising")} == {"checked"}


def test_an_attribute_named_like_a_corner_is_renamed_in_saved_filters_too(old):
    with Collection.open(old) as study:
        names = ("superior_corner", "superior_corner_imported")
        assert [study.values(name, ["F001_L2"])[0] for name in names] == ["clear", "sharp"]
        assert set(ids(study.run(study.queries.get("sharp").query))) == {"F001_L2", "F001_L3", "F001_L4"}


def test_the_upgrade_does_not_hide_earlier_damage(old):
    run(old, "UPDATE shapes SET level = 'T3' WHERE id = 'F001_L3'")
    run(old, "DELETE FROM shapes WHERE id = 'F002_L1'")
    with Collection.open(old) as study:
        assert [note.subject for note in study.check()] == ["F001_L3", "F002_L1"]


@pytest.mark.parametrize(("source", "number"), [(FORMAT_1, 1), (FORMAT_2, 2)])
def test_the_earlier_file_is_kept_and_that_is_said_once(source, number, tmp_path, caplog):
    old, kept = shutil.copyfile(source, tmp_path / "old.spine"), tmp_path / f"old-format-{number}.spine"
    tables = "films", "shapes", "grades", "queries"
    before = [run(old, f"SELECT * FROM {table}") for table in tables]
    with Collection.open(old) as study:
        assert kept.name in study.upgrade_notice and caplog.messages == [study.upgrade_notice]
    assert (version(old), version(kept)) == (3, number)
    assert [run(kept, f"SELECT * FROM {table}") for table in tables] == before
    with Collection.open(old) as study:
        assert study.upgrade_notice == "" and len(caplog.messages) == 1


def test_a_command_says_so_beside_its_own_output(old):
    outcome = CliRunner().invoke(main, ["info", str(old)])
    assert outcome.exit_code == 0 and "old-format-2.spine" in outcome.stderr
    assert "upgraded" not in outcome.stdout


def test_another_file_of_that_name_is_spared_and_a_second_try_keeps_no_second_copy(old, tmp_path):
    (other := tmp_path / "old-format-2.spine").write_text("somebody's notes")

    def cancel(stage, done, total):
        if stage == "Upgrading the collection":
            raise Cancelled

    with pytest.raises(Cancelled):
        Collection.open(old, progress=cancel)
    assert version(old) == 2
    Collection.open(old).close()
    assert other.read_text() == "somebody's notes"
    assert sorted(path.name for path in tmp_path.glob("old-*.spine")) == ["old-format-2-2.spine", other.name]


def test_without_room_for_the_earlier_file_it_is_only_read(old, monkeypatch):
    def full(path):
        raise ExportError("The disk is full.")

    monkeypatch.setattr(migrations, "replacing", full)
    with Collection.open(old) as study:
        assert (len(study), study.upgrade_notice) == (23, "")
    assert version(old) == 2 and contents(old) == contents(FORMAT_2)
