"""Files that are no sound collection, disks that cannot be written, and other programs."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

import spinegui
from spinegui import Collection
from spinegui.errors import Cancelled, CollectionError, InputError
from spinegui.store import connections, store
from spinegui.table.index.index_file import index_folder
from tests.contents import contents, ids, ranking, rebuilt, searchable
from tests.making import body, shape_rows, write_outlines
from tests.safekeeping.test_format_1 import KEPT

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


@pytest.mark.parametrize("content", [b"", b"shape_id,x,y\n" * 100, None])
def test_a_file_that_is_no_collection_is_named_and_left_alone(tmp_path, content):
    path = tmp_path / "other.spine"
    if content is None:
        run_sql(path, "CREATE TABLE shapes (id)")
    else:
        path.write_bytes(content)
    before = path.read_bytes()
    with pytest.raises(CollectionError, match="not a spinegui collection"):
        Collection.open(path)
    with pytest.raises(CollectionError, match="exists already"):
        Collection.create(path)
    assert path.read_bytes() == before


def test_opening_creates_nothing(tmp_path):
    with pytest.raises(CollectionError, match="no collection"):
        Collection.open(tmp_path / "absent.spine")
    assert not list(tmp_path.iterdir())


def test_a_newer_version_asks_for_an_upgrade(study):
    run_sql(study.path, f"PRAGMA user_version = {store.FORMAT_VERSION + 1}")
    with pytest.raises(CollectionError, match="Upgrade spinegui"):
        Collection.open(study.path)


def test_a_truncated_collection_is_called_damaged(study, tmp_path):
    (tmp_path / "cut.spine").write_bytes(study.path.read_bytes()[:50_000])
    with pytest.raises(CollectionError, match="damaged"), Collection.open(tmp_path / "cut.spine") as cut:
        searchable(cut)


def test_a_closed_collection_and_text_that_is_none_say_so(study):
    with pytest.raises(InputError, match="not valid text"):
        study.shape("\udcff")
    study.close()
    with pytest.raises(CollectionError, match="closed"):
        len(study)


@posix_only
def test_an_edit_to_a_deleted_file_is_not_acknowledged(study):
    study.path.unlink()
    with pytest.raises(CollectionError, match="moved, replaced or deleted"):
        study.edit.flip("F000")


def test_a_new_collection_ignores_the_journal_of_a_deleted_one(study, tmp_path):
    with closing(sqlite3.connect(study.path)) as db:
        db.executescript(
            "PRAGMA cache_size = 1; PRAGMA cache_spill = 1; BEGIN; UPDATE shapes SET outline = zeroblob(9999)"
        )
        shutil.copy(f"{study.path}-journal", tmp_path / "new.spine-journal")
    with Collection.create(tmp_path / "new.spine") as new:
        assert new.import_sources(tmp_path / "outlines.csv").shapes == 24


@contextmanager
def files_limited_to(size):
    """The kernel refuses to write past this size, as a full disk does."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@posix_only
def test_a_full_disk_loses_nothing_and_searches_go_on(study, tmp_path):
    table = write_outlines(tmp_path / "more.csv", shape_rows(30, prefix="G"))
    study.edit.flip("F000")
    before = contents(study), searchable(study)
    with files_limited_to(study.path.stat().st_size), pytest.raises(CollectionError, match="disk is full"):
        study.import_sources(table)
    shutil.rmtree(index_folder(study.path))
    with files_limited_to(1000), Collection.open(study.path) as reopened:
        for change in (lambda: study.edit.set_outline("F000_L1", body(9)), study.history.undo):
            with pytest.raises(CollectionError, match="disk is full"):
                change()
        with pytest.raises(CollectionError, match="Cannot create"):
            Collection.create(tmp_path / "new.spine")
        assert searchable(reopened) == before[1]
    assert contents(study) == before[0]
    assert not list(index_folder(study.path).iterdir()) and not list(tmp_path.glob("*partial*"))
    assert study.history.undo().label == "Flip film"
    assert study.import_sources(table).shapes == 120


READER = """
import os, sys
from spinegui import Collection, SpineError

def use(path):
    with Collection.open(path) as study:
        found = study.search("F000_L1", part="whole")[0].shape_id
        try:
            study.edit.flip("F000")
        except SpineError as error:
            return found, error

use(sys.argv[1])  # Loads the code, which the user below may have no right to read.
if os.getuid() == 0:
    os.setuid(65534)
for path in sys.argv[2:]:
    print(*use(path))
"""


@posix_only
@pytest.mark.parametrize("is_old", [False, True])
def test_a_read_only_collection_or_folder_can_be_searched(study, tmp_path, is_old):
    source = KEPT if is_old else study.path
    with Collection.open(source, read_only=True) as readable:
        best = ids(readable.search("F000_L1", part="whole"))[0]
    with tempfile.TemporaryDirectory() as name:  # Other users cannot enter pytest's folders.
        Path(name).chmod(0o755)
        paths = []
        for file_mode, folder_mode in ((0o444, 0o777), (0o666, 0o555), (0o444, 0o555)):
            (folder := Path(name, f"{file_mode}{folder_mode}")).mkdir()
            paths.append(Path(shutil.copy(source, folder)))
            paths[-1].chmod(file_mode)
            folder.chmod(folder_mode)
        first = shutil.copy(source, tmp_path / "first.spine")
        output = subprocess.check_output([sys.executable, "-c", READER, first, *paths], text=True)
        assert [index_folder(path).exists() for path in paths] == [not is_old, False, False]
    assert [line.startswith(best) and "read-only" in line for line in output.splitlines()] == [True] * 3


def test_a_search_needs_no_writable_installation_or_home(study, tmp_path):
    # A file in the place of a folder stops even the superuser.
    package = shutil.copytree(
        Path(spinegui.__file__).parent,
        tmp_path / "site" / "spinegui",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for place in [tmp_path / "home", *(each.parent / "__pycache__" for each in package.rglob("__init__.py"))]:
        place.touch()
    homes = dict.fromkeys(
        ["HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "home")
    )
    code = (
        "import spinegui, sys; study = spinegui.Collection.open(sys.argv[1]);"
        "print(spinegui.__file__, study.search('F000_L1', part='whole', method='procrustes')[0].shape_id)"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", code, study.path],
        text=True,
        cwd=package.parent,
        env=os.environ | homes | {"NUMBA_OPT": "0"},
    )
    best = ids(study.search("F000_L1", part="whole", method="procrustes"))[0]
    assert output.strip() == f"{package / '__init__.py'} {best}"


def test_an_open_collection_catches_up_with_another_process(study, tmp_path):
    table = write_outlines(tmp_path / "more.csv", shape_rows(40, prefix="G", seed=1))
    code = "import spinegui, sys; spinegui.Collection.open(sys.argv[1]).import_sources(sys.argv[2])"
    sizes, edits = set(), 0
    with subprocess.Popen([sys.executable, "-c", code, study.path, table]) as process:
        while True:
            sizes.add(len(ranking(study, "F000_L1")))
            study.grades.set(["F000_L1"], "", "AB", count=(edits := edits + 1))
            try:
                assert process.wait(0.02) == 0
                break
            except subprocess.TimeoutExpired:
                continue
    assert sizes | {len(ranking(study, "F000_L1"))} == {23, 183}
    assert (len(study.films()), study.shape("F000_L1").attributes["count"]) == (46, edits)
    assert searchable(study) == rebuilt(study, tmp_path / "copy")


def test_waiting_for_another_program_can_be_cancelled_or_ends_with_a_message(study, tmp_path, monkeypatch):
    def cancel(stage, done, total):
        if stage == "Waiting for another program":
            raise Cancelled

    with closing(sqlite3.connect(study.path, check_same_thread=False)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(Cancelled):
            study.import_sources(tmp_path / "outlines.csv", progress=cancel)
        with monkeypatch.context() as patch, pytest.raises(CollectionError, match="another program"):
            patch.setattr(connections, "WAIT_SECONDS", 0)
            study.edit.flip("F000")
        (timer := threading.Timer(0.3, other.rollback)).start()
        study.edit.flip("F000")
        timer.join()
    assert study.film("F000").flipped


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows keeps others from a file that is open")
@pytest.mark.parametrize("sharing", [0, 1])
def test_a_file_that_another_program_holds_is_not_called_read_only(study, sharing):
    import _winapi

    study.close()
    held = _winapi.CreateFile(str(study.path), _winapi.GENERIC_READ, sharing, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        with pytest.raises(CollectionError, match="another program"), Collection.open(study.path) as opened:
            opened.edit.flip("F000")
    finally:
        _winapi.CloseHandle(held)
