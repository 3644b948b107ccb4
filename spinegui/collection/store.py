"""The SQLite file: creating it, opening it, and transactions.

It uses SQLite's rollback journal and not its write-ahead log, so that a collection stays one file
that can be copied at any time, kept on a network share, and read from a read-only disk. The price is
that a reader holds up a writer, so long jobs read in short pieces.
"""

import json
import secrets
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from spinegui.errors import CollectionError, ExportError
from spinegui.formats.atomic import replacing

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"SPIN")
WAIT_SECONDS = 60
IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Takes a list of any length as one parameter: see `listed`."""

_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Nothing was changed; free some space and try again",
    sqlite3.SQLITE_READONLY: "it is read-only. Copy it to a folder that you can write to",
    sqlite3.SQLITE_BUSY: "another program is still writing to it. Try again when that has finished",
    sqlite3.SQLITE_NOTADB: "it is not a spinegui collection",
    sqlite3.SQLITE_CORRUPT: "the file is damaged. Restore it from a backup",
    sqlite3.SQLITE_CANTOPEN: "the file or its folder is read-only or out of reach",
    sqlite3.SQLITE_IOERR: "the disk is full or failing. Nothing was changed",
}


class State(NamedTuple):
    """Names the content of a collection at one moment."""

    number: int
    token: int


def listed(values: Iterable[str]) -> tuple[str]:
    return (json.dumps(list(values)),)


def put(db: sqlite3.Connection, table: str, rows: Iterable[Mapping[str, Any]]) -> None:
    """Insert rows, each in place of any with its key. Table and column names are never users' text."""
    for row in rows:
        slots = ", ".join("?" * len(row))
        db.execute(f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES ({slots})", tuple(row.values()))


def update(db: sqlite3.Connection, table: str, key: str, /, **values: Any) -> None:
    settings = ", ".join(f"{column} = ?" for column in values)
    db.execute(f"UPDATE {table} SET {settings} WHERE id = ?", (*values.values(), key))


class Store:
    """An open collection file. Any thread may use it."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise CollectionError(f"There is no collection at {path}.")
        self.path = path.resolve()
        self._idle: list[sqlite3.Connection] = []
        self._held = threading.local()
        self._closed = False
        try:
            self._check_format()
        except CollectionError:
            self.close()
            raise

    @classmethod
    def create(cls, path: Path) -> "Store":
        if path.exists():
            raise CollectionError(f"{path} exists already. Open it, or choose another name.")
        schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
        try:
            with replacing(path) as draft, closing(sqlite3.connect(draft)) as db:
                db.executescript(
                    f"PRAGMA page_size = 16384; BEGIN; {schema} PRAGMA application_id = {APPLICATION_ID};"
                    f"PRAGMA user_version = {FORMAT_VERSION}; INSERT INTO changes DEFAULT VALUES;"
                )
                put(db, "settings", [{"name": "secret", "value": secrets.token_hex(16)}])
                db.commit()
        except (sqlite3.Error, ExportError) as error:
            raise CollectionError(f"Cannot create the collection {path.name}: {error}") from error
        return cls(path)

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection on which every statement sees the same state."""
        with self._transaction("BEGIN", "read") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All that is done inside is on disk when this ends, or none of it is."""
        with self._transaction("BEGIN IMMEDIATE", "change") as db:
            before = db.total_changes
            yield db
            if db.total_changes != before:
                db.execute("INSERT INTO changes DEFAULT VALUES")

    def select(self, statement: str, parameters: tuple[Any, ...] = ()) -> list[sqlite3.Row]:
        with self.reading() as db:
            return db.execute(statement, parameters).fetchall()

    def setting(self, name: str) -> str | None:
        return next(
            (row[0] for row in self.select("SELECT value FROM settings WHERE name = ?", (name,))), None
        )

    def has(self, table: str, key: str) -> bool:
        return bool(self.select(f"SELECT 1 FROM {table} WHERE id = ?", (key,)))

    def refuse_if_demo(self) -> None:
        if self.setting("demo"):
            raise CollectionError("The demo holds simulated films only. Use a collection of your own.")

    def state(self) -> State:
        return State(*self.select("SELECT number, token FROM changes ORDER BY number DESC LIMIT 1")[0])

    def has_been(self, state: State) -> bool:
        return bool(self.select("SELECT 1 FROM changes WHERE number = ? AND token = ?", state))

    @contextmanager
    def _transaction(self, begin: str, verb: str) -> Iterator[sqlite3.Connection]:
        if (db := getattr(self._held, "db", None)) is not None:
            yield db
            return
        if self._closed:
            raise CollectionError(f"The collection {self.path.name} has been closed.")
        try:
            self._held.db = db = self._connection()
            with db:
                db.execute(begin)
                yield db
        except sqlite3.Error as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, str(error))
            raise CollectionError(f"Cannot {verb} {self.path.name}: {cause}.") from error
        finally:
            self._held.db = None
            if db is not None:
                self._idle.append(db)
            if self._closed:
                self.close()

    def _connection(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            if not self.path.is_file():  # Connecting would leave an empty file in its place.
                raise CollectionError(f"{self.path.name} has been moved or deleted.") from None
        db = sqlite3.connect(self.path, WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        db.row_factory = sqlite3.Row
        # Readers are locked out from the first page written, so an import keeps up to 256 MB to itself.
        db.execute("PRAGMA cache_spill = 16384")
        return db

    def _check_format(self) -> None:
        if self.select("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise CollectionError(f"Cannot read {self.path.name}: it is not a spinegui collection.")
        if (version := self.select("PRAGMA user_version")[0][0]) > FORMAT_VERSION:
            raise CollectionError(
                f"{self.path.name} was saved by a newer spinegui (format {version}; this one reads up to "
                f"{FORMAT_VERSION}). Upgrade spinegui to open it."
            )
