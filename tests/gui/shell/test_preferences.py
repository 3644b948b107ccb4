from contextlib import closing

from PySide6.QtCore import QLockFile

from spinegui.gui.shell.preferences import Preferences


def test_a_second_window_shares_the_folder_but_not_the_loose_films(tmp_path):
    with closing(Preferences(tmp_path)) as first, closing(Preferences(tmp_path)) as second:
        assert first.folder == second.folder == first.loose_films.parent == tmp_path
        assert second.loose_films.parent != tmp_path


def test_a_folder_that_only_looks_writable_gives_way_to_a_temporary_one(tmp_path, monkeypatch):
    monkeypatch.setattr(QLockFile, "tryLock", lambda *_: False)
    monkeypatch.setattr(QLockFile, "error", lambda _: QLockFile.LockError.PermissionError)
    with closing(Preferences(tmp_path)) as preferences:
        assert (
            preferences.folder.is_dir()
            and preferences.demo.parent == preferences.loose_films.parent == preferences.folder != tmp_path
        )
