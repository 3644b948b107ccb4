"""The derived index: never the only copy, and never believed when stale or damaged."""

import mmap
import shutil
import sqlite3
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from spinegui import Collection
from spinegui.errors import Cancelled, QueryError
from spinegui.table.index import member_cache, segment
from spinegui.table.index.index_file import index_folder
from tests.contents import ids, ranking, rebuilt, searchable
from tests.making import body, make_collection


def opened(path):
    """What a fresh program finds, and whether it had to build the index."""
    stages = set()
    with Collection.open(path) as collection:
        collection.table(progress=lambda stage, done, total: stages.add(stage))
        return searchable(collection), "Saving the index" in stages


def test_an_edit_needs_no_rebuild_but_many_get_one(study, monkeypatch):
    study.edit.set_outline("F001_L1", body(9))
    assert opened(study.path) == (searchable(study), False)
    monkeypatch.setattr(member_cache, "_LONGEST_TAIL", 6)
    for film in ("F002", "F003"):
        study.edit.turn(film, 2)
    found, built = opened(study.path)
    assert built and found == searchable(study)
    assert len(list(index_folder(study.path).iterdir())) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:5],
        lambda data: data[: len(data) // 2],
        lambda data: data[:5000] + bytes([data[5000] ^ 64]) + data[5001:],
    ],
)
def test_a_damaged_index_mends_itself(study, tmp_path, damage):
    expected = rebuilt(study, tmp_path / "copy")
    (file,) = index_folder(study.path).iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [opened(study.path), opened(study.path)] == [(expected, True), (expected, False)]


def test_a_file_in_the_place_of_the_index_folder_does_no_harm(study, tmp_path):
    shutil.rmtree(folder := index_folder(study.path))
    folder.write_text("notes")
    assert searchable(study) == rebuilt(study, tmp_path / "copy")
    assert folder.read_text() == "notes"


def test_another_collection_copied_over_does_not_use_the_index(study, tmp_path):
    mine = searchable(study)
    with make_collection(tmp_path / "other", seed=1) as other:
        shutil.copy(other.path, study.path)
        assert opened(study.path)[0] == searchable(other) != mine


def test_an_index_built_during_an_edit_suits_neither_side_wrongly(study, tmp_path, monkeypatch):
    monkeypatch.setattr(segment, "_PIECE", 2)
    backup, before = study.path.read_bytes(), rebuilt(study, tmp_path / "copy")
    shutil.rmtree(index_folder(study.path))

    def edit_meanwhile(stage, done, total):
        if stage == "Measuring outlines" and not study.history.timeline.done:
            for shape_id in ("F000_L2", "F005_L1"):
                study.edit.set_outline(shape_id, body(9))

    study.table(progress=edit_meanwhile)
    assert opened(study.path) == (rebuilt(study, tmp_path / "copy"), False)
    study.close()
    study.path.write_bytes(backup)
    assert opened(study.path)[0] == before


@pytest.mark.parametrize("added", [3, -3])
def test_shapes_may_come_and_go_after_they_were_counted(study, tmp_path, monkeypatch, added):
    monkeypatch.setattr(segment, "_PIECE", 2)
    shutil.rmtree(index_folder(study.path))
    pieces = segment._pieces

    def pieces_after_edits(store, shape_ids):
        monkeypatch.setattr(segment, "_pieces", pieces)
        for number in range(abs(added)):
            if added > 0:
                study.edit.add_shape(f"F00{number}", body(9) + 2000)
            else:
                study.edit.delete_shape(f"F00{number}_L2")
        return pieces(store, shape_ids)

    monkeypatch.setattr(segment, "_pieces", pieces_after_edits)
    with Collection.open(study.path) as fresh:
        assert len(fresh.table().members[0].segments[0]) == 24 + added
        assert searchable(fresh) == rebuilt(study, tmp_path / "copy")


@pytest.mark.parametrize("stage", ["Measuring outlines", "Arranging the samples", "Saving the index"])
def test_a_cancelled_build_leaves_nothing_behind(study, tmp_path, stage):
    def cancel(now, done, total):
        if now == stage:
            raise Cancelled

    shutil.rmtree(folder := index_folder(study.path))
    with pytest.raises(Cancelled):
        study.table(progress=cancel)
    assert not list(folder.glob("*"))
    assert searchable(study) == rebuilt(study, tmp_path / "copy")


STORED_BY_ANOTHER_GEOMETRY = {
    "figure-of-eight": ("outline", np.array([(0, 0), (100, 70), (100, 0), (0, 70.0)])),
    "line": ("outline", np.array([(0, 0), (1, 1.0)])),
    "no outline": ("outline", np.empty((0, 2))),
    "infinite outline": ("outline", body() * np.inf),
    "unknown landmarks": ("landmarks", np.full((9, 2), np.nan)),
    "landmarks in one place": ("landmarks", np.zeros((9, 2))),
    "six landmarks": ("landmarks", body()[::8]),
}


def store_directly(study, column, points):
    with closing(sqlite3.connect(study.path)) as db, db:
        db.execute(f"UPDATE shapes SET {column} = ? WHERE id = 'F001_L2'", (points.tobytes(),))


@pytest.mark.parametrize("name", STORED_BY_ANOTHER_GEOMETRY)
def test_a_shape_that_cannot_be_used_is_left_out_and_can_be_mended(study, tmp_path, name):
    expected = [match for match in ranking(study, "F000_L1") if match[0] != "F001_L2"]
    store_directly(study, *STORED_BY_ANOTHER_GEOMETRY[name])
    assert searchable(study) == rebuilt(study, tmp_path / "copy")
    assert ranking(study, "F000_L1") == expected
    assert "F001_L2" in study.search("F000_L1", part="anterior", mode="indexed").remarks[0]
    with pytest.raises(QueryError, match="cannot be used"):
        study.search("F001_L2", part="whole")
    study.edit.add_shape("F001", body(8, (120, 480)))
    study.edit.set_outline("F001_L2", body(9, (120, 180)))
    assert "F001_L2" in ids(study.search("F000_L1", part="whole", top=100))


def test_landmarks_out_of_order_or_off_the_outline_still_index(study, tmp_path):
    store_directly(study, "landmarks", study.shape("F001_L2").landmarks[::-1] * 3)
    assert np.isfinite([distance for _, distance in rebuilt(study, tmp_path / "copy")[0]]).all()


def test_threads_search_while_one_edits(study, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        searches = [pool.submit(ranking, study, "F000_L1") for _ in range(60)]
        for seed in range(10):
            study.edit.set_outline("F001_L1", body(seed))
    assert {len(search.result()) for search in searches} == {23}
    assert searchable(study) == rebuilt(study, tmp_path / "copy")


def test_an_empty_collection_and_one_of_a_single_shape(empty, study):
    with pytest.raises(QueryError, match="no shapes yet"):
        empty.search("x", part="whole")
    for level in ("L2", "L3", "L4"):
        study.edit.delete_shape(f"F000_{level}")
    empty.adopt(study, "F000")
    for mode in ("exact", "indexed"):
        result = empty.search("F000_L1", part="anterior", mode=mode, one_per_subject=True)
        assert (len(result), len(result.background())) == (0, 0)


def test_an_index_that_was_mapped_goes_once_it_is_let_go(study, monkeypatch):
    """Windows refuses to remove a file that is mapped, and so does this test."""
    maps, real_map, unlink = weakref.WeakSet(), mmap.mmap, Path.unlink
    (old,) = index_folder(study.path).iterdir()

    def refusing(path, **settings):
        if path == old and maps:
            raise PermissionError
        unlink(path, **settings)

    monkeypatch.setattr(mmap, "mmap", lambda *a, **k: maps.add(made := real_map(*a, **k)) or made)
    monkeypatch.setattr(Path, "unlink", refusing)
    monkeypatch.setattr(member_cache, "_LONGEST_TAIL", 2)
    result = study.search("F000_L1", part="whole")
    study.edit.turn("F002", 2)
    study.table()
    assert old.exists() and result.values("level")
    del result
    study.table()
    assert not old.exists() and len(list(index_folder(study.path).iterdir())) == 1


def test_an_attribute_whose_name_has_become_ours_is_kept_beside_it(study):
    with closing(sqlite3.connect(study.path)) as db, db:
        db.execute("""UPDATE shapes SET attributes = '{"review":"twice"}' WHERE id = 'F001_L2'""")
    assert [study.values(name, ["F001_L2"]) for name in ("review", "review_imported")] == [
        ["checked"],
        ["twice"],
    ]
