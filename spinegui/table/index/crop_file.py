"""The crops on disk: JPEG pictures in an SQLite file beside the index.

Like the index it is derived, so whatever goes wrong with it costs time and nothing else.
"""

import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress

import xxhash

from spinegui.store.store import IN_LIST, Store, listed
from spinegui.table.index.index_file import index_folder

_SCHEMA = """
PRAGMA page_size = 4096; PRAGMA auto_vacuum = FULL; PRAGMA secure_delete = ON; PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS crops (name TEXT PRIMARY KEY, film TEXT NOT NULL, checksum BLOB, picture BLOB);
CREATE INDEX IF NOT EXISTS crops_by_film ON crops (film);
"""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_MOST_UNSAVED = 4000


class CropFile:
    """The kept crops of one collection, by name."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = index_folder(store.path) / "crops-1.sqlite"
        self._unsaved: dict[str, bytes] = {}
        """The latest of those that could not be written, or may not be."""
        self.failing = False

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        """The JPEG data of those of these crops that are kept and sound."""
        names, unsaved = list(names), self._unsaved
        rows = self._select(f"SELECT name, checksum, picture FROM crops WHERE name {IN_LIST}", listed(names))
        found = {name: data for name, mark, data in rows if data and xxhash.xxh3_64_digest(data) == mark}
        return found | {name: unsaved[name] for name in names if name in unsaved}

    def names(self) -> set[str]:
        return {name for (name,) in self._select("SELECT name FROM crops", ())}

    def write(self, film_id: str, pictures: Mapping[str, bytes]) -> None:
        """Keep a film's crops, in place of its earlier ones."""
        rows = [(name, film_id, xxhash.xxh3_64_digest(data), data) for name, data in pictures.items()]

        def replace(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM crops WHERE film = ?", (film_id,))
            db.executemany("INSERT OR REPLACE INTO crops VALUES (?, ?, ?, ?)", rows)

        self.failing = not self._change(replace)
        if self.failing:
            self._unsaved = dict([*self._unsaved.items(), *pictures.items()][-_MOST_UNSAVED:])

    def remove(self, names: set[str]) -> None:
        if names:
            self._change(lambda db: db.execute(f"DELETE FROM crops WHERE name {IN_LIST}", listed(names)))

    def remove_deleted_films(self) -> None:
        if films := {film for (film,) in self._select("SELECT DISTINCT film FROM crops", ())}:
            stored = self._store.select(f"SELECT id FROM films WHERE id {IN_LIST}", listed(films))
            if gone := films - {row[0] for row in stored}:
                self._change(lambda db: db.execute(f"DELETE FROM crops WHERE film {IN_LIST}", listed(gone)))

    def _select(self, statement: str, parameters: tuple[str, ...]) -> list[tuple]:
        with suppress(OSError, sqlite3.Error):
            if self._path.is_file():
                with closing(sqlite3.connect(self._path, timeout=1)) as db:
                    return db.execute(statement, parameters).fetchall()
        return []

    def _change(self, change: Callable[[sqlite3.Connection], object]) -> bool:
        """Make a change to the file, and tell whether that succeeded. A damaged file is started afresh."""
        for _ in range(0 if self._store.read_only else 2):
            try:
                self._path.parent.mkdir(exist_ok=True)
                with closing(sqlite3.connect(self._path)) as db, db:
                    db.executescript(_SCHEMA)
                    change(db)
                return True
            except (OSError, sqlite3.Error) as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGED:
                    break
                with suppress(OSError):
                    self._path.unlink()
        return False
