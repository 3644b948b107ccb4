from pathlib import Path

import pytest

from spinegui.errors import ExportError
from spinegui.formats.atomic import replacing_together


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def replace_all(folder):
    with replacing_together() as stage:
        stage.remove(folder / "stale")
        for name in ("a", "new", "b", "c"):
            stage(folder / name).write_text("later")


@pytest.fixture
def folder(tmp_path):
    for name in ("a", "b", "c", "stale"):
        (tmp_path / name).write_text("earlier")
    return tmp_path


def test_files_are_replaced_together(folder):
    replace_all(folder)
    assert contents(folder) == dict.fromkeys(("a", "new", "b", "c"), "later")


@pytest.mark.parametrize("held", ["a", "b", "c"])
def test_a_file_that_another_program_holds_leaves_all_as_they_were(folder, monkeypatch, held):
    before, replace = contents(folder), Path.replace

    def as_on_windows(source, target):
        if held in (source.name, target.name):
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(ExportError, match=f"{held} cannot be written.*Close it"):
        replace_all(folder)
    assert contents(folder) == before
