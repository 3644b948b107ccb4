"""Damage is found and named, and a backup brings back all that it held."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from spinegui import Collection
from spinegui.errors import CollectionError, DamageError, ExportError
from spinegui.records import Query
from spinegui.store.checksums import checksum
from tests.contents import contents, searchable
from tests.editing.test_editor import EDITS
from tests.making import body, shape_rows, write_outlines, write_picture


def flip_a_bit(path, held, offset=0, bit=1):
    content = path.read_bytes()
    flipped = held[:offset] + bytes([held[offset] ^ bit]) + held[offset + 1 :]
    assert held in content
    path.write_bytes(content.replace(held, flipped))


def test_no_edit_undo_or_import_counts_as_damage(study, tmp_path):
    for edit in EDITS.values():
        edit(study)
    study.grades.set(["F000_L1"], "", "AB", score=2.0, note="é", count=3)
    study.queries.save("q", Query.of("F000_L1", part="whole"))
    study.set_model_data(b"weights")
    study.import_sources([write_picture(tmp_path / "a.png"), tmp_path / "outlines.csv"], replace=True)
    study.edit.calibrate("a", (0, 0), (3, 4), 10)
    assert study.check() == []
    study.history.undo()
    assert study.check() == []


@pytest.mark.parametrize(
    ("what", "bit"), [("outline", 1), ("attribute", 1), ("attribute", 128), ("grade", 1)]
)
def test_a_flipped_bit_is_found_and_its_shape_named(empty, tmp_path, what, bit):
    rows = [row | {"note": f"about {row['shape_id']}"} for row in shape_rows(2)]
    empty.import_sources(write_outlines(tmp_path / "t.csv", rows))
    empty.grades.set(["F001_L2"], "", "AB", remark="a remark")
    held = {
        "outline": empty.shape("F001_L2").outline.tobytes(),
        "attribute": b"about F001_L2",
        "grade": b"a remark",
    }
    empty.close()
    flip_a_bit(empty.path, held[what], 2, bit)
    with Collection.open(empty.path) as damaged:
        assert {note.subject for note in damaged.check()} == {"F001_L2"}
        with pytest.raises(DamageError, match="F001_L2"):
            damaged.back_up(tmp_path / "backup.spine")
        if what == "outline":
            damaged.edit.set_level("F001_L2", "T1")
            assert damaged.check()
            damaged.edit.set_outline("F001_L2", body(3, (120, 180), "left"))
            assert damaged.check() == []


def test_attributes_that_cannot_be_read_give_a_message(study):
    with closing(sqlite3.connect(study.path)) as db, db:
        db.execute("""UPDATE shapes SET attributes = '{"age";40}' WHERE id = 'F001_L2'""")
    for use in (lambda: study.shape("F001_L2"), lambda: study.search("F000_L1", part="whole")):
        with pytest.raises(DamageError, match="F001_L2"):
            use()
    study.edit.delete_shape("F001_L2")
    assert (len(study.search("F000_L1", part="whole", top=99)), study.check()) == (22, [])


def test_a_restore_reaches_every_open_window_and_loses_nothing(study, tmp_path):
    study.back_up(backup := tmp_path / "monday.spine")
    monday = contents(study), searchable(study)
    study.edit.delete_film("F001")
    tuesday = contents(study)
    with Collection.open(study.path) as other:
        assert searchable(other) != monday[1]
        kept = study.restore(backup)
        assert (contents(study), searchable(study)) == monday == (contents(other), searchable(other))
        other.edit.flip("F000")
    assert (kept.name, contents(kept)) == ("study-before-restoring.spine", tuesday)
    assert study.history.undo() is None and study.check() == []


def test_a_backup_replaces_only_another_collection_and_only_if_asked(study, tmp_path):
    study.back_up(backup := tmp_path / "monday.spine")
    for target, replace in ((backup, False), (study.path, True), (tmp_path / "outlines.csv", True)):
        before = target.read_bytes()
        with pytest.raises(ExportError):
            study.back_up(target, replace=replace)
        assert target.read_bytes() == before
    study.edit.flip("F000")
    study.back_up(backup, replace=True)
    assert contents(backup) == contents(study)
    for path, source in ((tmp_path / "outlines.csv", backup), (study.path, tmp_path / "outlines.csv")):
        with pytest.raises(CollectionError, match="not a spinegui collection"):
            Collection.restore_file(path, source)


def killed_while_writing(study, path):
    """Leaves at `path` the file and the journal of a write that was under way."""
    with closing(sqlite3.connect(study.path)) as db:
        db.executescript(
            "PRAGMA cache_size = 1; PRAGMA cache_spill = 1; BEGIN; UPDATE shapes SET outline = zeroblob(9999)"
        )
        shutil.copy(study.path, path)
        shutil.copy(f"{study.path}-journal", f"{path}-journal")
    return path


@pytest.mark.parametrize("state", ["killed", "copied over", "cut short", "gone"])
def test_a_backup_is_restored_whatever_is_left_of_the_collection(study, tmp_path, state):
    study.back_up(backup := tmp_path / "monday.spine")
    study.import_sources(write_outlines(tmp_path / "more.csv", shape_rows(30, prefix="G")))
    path = killed_while_writing(study, tmp_path / "left.spine")
    if state == "copied over":
        shutil.copy(backup, path)
        with pytest.raises(DamageError, match=r"left\.spine-journal"):
            Collection.open(path)
    elif state == "cut short":
        path.write_bytes(path.read_bytes()[:10])
    elif state == "gone":
        path.unlink()
    assert (Collection.restore_file(path, backup) is None) == (state == "gone")
    with Collection.open(path) as restored:
        assert (contents(restored), restored.check()) == (contents(backup), [])
    assert not Path(f"{path}-journal").exists()


def test_a_commit_is_flushed_to_the_disk(study):
    with study._store.writing() as db:
        assert [db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("synchronous", "fullfsync")] == [3, 1]


def test_checksums_are_the_same_on_every_python():
    assert checksum(b"F000", None, 3, 2**40, 0.25) == 1083291213949051934
