"""The crops on disk: JPEG pictures in an SQLite file beside the index.

Like the index it is derived, so whatever goes wrong with it costs time and nothing else.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress

import xxhash

from spinegui.collection.index_file import index_folder
from spinegui.collection.store import IN_LIST, Store, listed

_SCHEMA = """
PRAGMA page_size = 4096; PRAGMA auto_vacuum = FULL; PRAGMA secure_delete = ON; PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS crops (name TEXT PRIMARY KEY, film TEXT NOT NULL, checksum BLOB, picture BLOB);
CREATE INDEX IF NOT EXISTS crops_by_film ON crops (film);
"""
_IN_MEMORY = 4000


class CropFile:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = index_folder(store.path) / "crops-1.sqlite"
        self._unsaved: dict[str, bytes] = {}
        """The latest of those that could not be written, or may not be."""
        self.failing = False

    def read(self, names: Iterable[str]) -> dict[str, bytes]:
        """Those that are there, and sound."""
        names, unsaved = list(names), self._unsaved
        rows = self._select(f"SELECT name, checksum, picture FROM crops WHERE name {IN_LIST}", listed(names))
        found = {name: data for name, mark, data in rows if data and xxhash.xxh3_64_digest(data) == mark}
        return found | {name: unsaved[name] for name in names if name in unsaved}

    def names(self) -> set[str]:
        return {name for (name,) in self._select("SELECT name FROM crops", ())}

    def write(self, film_id: str, pictures: Mapping[str, bytes]) -> None:
        """In place of the film's earlier crops."""
        self.failing = False
        with suppress(OSError, sqlite3.Error), self._writing() as db:
            db.execute("DELETE FROM crops WHERE film = ?", (film_id,))
            rows = [(name, film_id, xxhash.xxh3_64_digest(data), data) for name, data in pictures.items()]
            db.executemany("INSERT OR REPLACE INTO crops VALUES (?, ?, ?, ?)", rows)
            db.commit()
            return
        self._unsaved = dict([*self._unsaved.items(), *pictures.items()][-_IN_MEMORY:])
        self.failing = True

    def remove(self, names: set[str]) -> None:
        if names:
            with suppress(OSError, sqlite3.Error), self._writing() as db:
                db.execute(f"DELETE FROM crops WHERE name {IN_LIST}", listed(names))

    def _select(self, statement: str, parameters: tuple[str, ...]) -> list[tuple]:
        with suppress(OSError, sqlite3.Error):
            if self._path.is_file():
                with closing(sqlite3.connect(self._path, timeout=1)) as db:
                    return db.execute(statement, parameters).fetchall()
        return []

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        if self._store.read_only:
            raise PermissionError
        self._path.parent.mkdir(exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path)) as db, db:
                db.executescript(_SCHEMA)
                yield db
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                self._path.unlink()
            raise
