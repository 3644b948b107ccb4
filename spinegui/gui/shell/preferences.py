"""The user's preferences, and their folder, which also holds the demo, the log and films not yet in a collection."""

import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PySide6.QtCore import QLockFile, QSettings

_RECENT = 10


class Preferences:
    """The user's settings, in their folder. If that cannot be written, a temporary one serves for this window."""

    def __init__(self, folder: Path) -> None:
        self._temporary = TemporaryDirectory(prefix="spinegui-", ignore_cleanup_errors=True)
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        # The first window keeps its loose films where the next start finds them after a crash.
        self._lock = QLockFile(str(folder / "loose.lock"))
        self._lock.setStaleLockTime(0)
        is_first = self._lock.tryLock(0)
        # The lock also tries the folder: on Windows, os.access calls every folder writable.
        is_denied = self._lock.error() == QLockFile.LockError.PermissionError
        is_writable = folder.is_dir() and os.access(folder, os.W_OK) and not is_denied
        self.folder = folder if is_writable else Path(self._temporary.name)
        self.demo = self.folder / "demo"
        self._settings = QSettings(str(self.folder / "preferences.ini"), QSettings.Format.IniFormat)
        self.loose_films = (folder if is_first else Path(self._temporary.name)) / "loose.spine"

    def get(self, name: str, default: Any) -> Any:
        return self._settings.value(name, default, type(default))

    def set(self, name: str, value: object) -> None:
        self._settings.setValue(name, value)

    @property
    def recent(self) -> list[Path]:
        return [Path(line) for line in self.get("recent", "").splitlines()]

    def remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent])
        self.set("recent", "\n".join(map(str, list(paths)[:_RECENT])))

    def close(self) -> None:
        self._settings.sync()
        self._lock.unlock()
        self._temporary.cleanup()
