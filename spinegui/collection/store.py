"""The SQLite file: creating it, opening it, and transactions.

It uses SQLite's rollback journal and not its write-ahead log, so that a collection stays one file
that can be copied at any time, kept on a network share, and read from a read-only disk. The price is
that a reader holds up a writer, so long jobs read in short pieces.
"""

import json
import secrets
import shutil
import sqlite3
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from spinegui.errors import CollectionError, ExportError, InputError
from spinegui.formats.atomic import replacing
from spinegui.records import Progress, no_progress

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"SPIN")
WAIT_SECONDS = 120
_WAIT_STEP = 0.2
IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Takes a list of any length as one parameter: see `listed`."""

_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Nothing was changed; free some space and try again",
    sqlite3.SQLITE_READONLY: "it is read-only. Copy it to a folder that you can write to",
    sqlite3.SQLITE_READONLY_DBMOVED: "it has been moved, replaced or deleted since it was opened. Open it again",
    sqlite3.SQLITE_CONSTRAINT: "another program has just added the same ids. Nothing was changed; try again",
    sqlite3.SQLITE_BUSY: "another program is still using it. Try again when that has finished",
    sqlite3.SQLITE_NOTADB: "it is not a spinegui collection",
    sqlite3.SQLITE_CORRUPT: "the file is damaged. Restore it from a backup",
    sqlite3.SQLITE_CANTOPEN: "the file or its folder is read-only or out of reach",
    sqlite3.SQLITE_IOERR: "the disk is full or failing. Nothing was changed",
}
_UNWRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM, sqlite3.SQLITE_FULL)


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

    def __init__(self, path: Path, read_only: bool = False) -> None:
        if not path.is_file():
            raise CollectionError(f"There is no collection at {path}.")
        self.path = path.resolve()
        self._file = self.path
        self.read_only = read_only
        self._remove_copy: Callable[[], object] = lambda: None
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
            # SQLite would play back into the new file what a deleted collection of this name left behind.
            path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
            with replacing(path) as draft, closing(sqlite3.connect(draft)) as db:
                db.executescript(
                    f"PRAGMA page_size = 16384; BEGIN; {schema} PRAGMA application_id = {APPLICATION_ID};"
                    f"PRAGMA user_version = {FORMAT_VERSION}; INSERT INTO changes DEFAULT VALUES;"
                )
                put(db, "settings", [{"name": "secret", "value": secrets.token_hex(16)}])
                db.commit()
        except (sqlite3.Error, OSError, ExportError) as error:
            raise CollectionError(f"Cannot create the collection {path.name}: {error}") from error
        return cls(path)

    def close(self) -> None:
        self._closed = True
        self._disconnect()
        self._remove_copy()

    @property
    def version(self) -> int:
        return self.select("PRAGMA user_version")[0][0]

    @contextmanager
    def upgrading(self) -> Iterator[sqlite3.Connection]:
        """`writing`, for a migration. A file that may not be written is from now on read through a copy."""
        read_only = self.read_only or not self._is_writable()
        if read_only:
            self._switch_to_copy()
        with self._transaction(("BEGIN IMMEDIATE",), "upgrade") as db:
            number, token = self.state()
            yield db
            # No index of an earlier state fits, and each copy of that state comes to the same new one.
            db.execute("DELETE FROM changes")
            db.execute("INSERT INTO changes (number, token) VALUES (?, ?)", (number + 1, ~token))
        self.read_only = read_only

    @contextmanager
    def watched(self, progress: Progress) -> Iterator[None]:
        """Inside, this thread's waits for another program are reported, and so can be cancelled."""
        self._held.progress = progress
        try:
            yield
        finally:
            self._held.progress = no_progress

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection on which every statement sees the same state."""
        with self._transaction(("BEGIN", "PRAGMA schema_version"), "read") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All that is done inside is on disk when this ends, or none of it is."""
        if self.read_only:
            raise CollectionError(f"Cannot change {self.path.name}: {_CAUSES[sqlite3.SQLITE_READONLY]}.")
        with self._transaction(("BEGIN IMMEDIATE",), "change") as db:
            before = db.total_changes
            yield db
            if db.total_changes != before:
                db.execute("INSERT INTO changes DEFAULT VALUES")

    def select(self, statement: str, parameters: tuple[Any, ...] = ()) -> list[sqlite3.Row]:
        with self._transaction((), "read") as db:  # A lone statement is a transaction of its own.
            return self._patiently(db, statement, parameters).fetchall()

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

    def changed(self, column: str, after: int, limit: int = -1) -> list[str]:
        """The ids of each `shape` or `film` that has changed after the state of that number."""
        statement = f"SELECT DISTINCT {column} FROM changes WHERE number > ? AND {column} NOT NULL LIMIT ?"
        return [row[0] for row in self.select(statement, (after, limit))]

    def has_been(self, state: State) -> bool:
        return bool(self.select("SELECT 1 FROM changes WHERE number = ? AND token = ?", state))

    @contextmanager
    def _transaction(self, begin: tuple[str, ...], verb: str) -> Iterator[sqlite3.Connection]:
        if (db := getattr(self._held, "db", None)) is not None:
            yield db
            return
        if self._closed:
            raise CollectionError(f"The collection {self.path.name} has been closed.")
        try:
            self._held.db = db = self._connection()
            with db:
                for statement in begin:
                    self._patiently(db, statement)
                yield db
                if begin:
                    self._patiently(db, "COMMIT")
        except UnicodeEncodeError as error:
            raise InputError(
                f"{error.object!a} is not valid text. If it names a file, rename that."
            ) from None
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0)
            cause = _CAUSES.get(code) or _CAUSES.get(code & 0xFF, str(error))
            raise CollectionError(f"Cannot {verb} {self.path.name}: {cause}.") from error
        finally:
            self._held.db = None
            if db is not None:
                self._idle.append(db)
            if self._closed:
                self.close()

    def _patiently(
        self, db: sqlite3.Connection, statement: str, parameters: tuple[Any, ...] = ()
    ) -> sqlite3.Cursor:
        """SQLite's own wait is deaf to Cancel and Ctrl-C, so it is taken in short steps."""
        deadline = time.monotonic() + WAIT_SECONDS
        while True:
            try:
                return db.execute(statement, parameters)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
            getattr(self._held, "progress", no_progress)("Waiting for another program", 0, 0)

    def _disconnect(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _is_writable(self) -> bool:
        """Found by trying, since permissions do not tell on a network share or on Windows."""
        try:
            with self._transaction(("BEGIN IMMEDIATE",), "change") as db:
                db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        except CollectionError as error:
            if getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF in _UNWRITABLE:
                return False
            raise
        return True

    def copy_to(self, path: Path) -> None:
        """Write the present state into an empty file, through SQLite's backup interface."""
        with self.reading() as db, closing(sqlite3.connect(path)) as copy:
            db.backup(copy)

    def _switch_to_copy(self) -> None:
        folder = Path(tempfile.mkdtemp(prefix="spinegui-"))
        self._remove_copy = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.copy_to(folder / "copy")
        self._disconnect()
        self._file = folder / "copy"

    def _connection(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            if not self._file.is_file():  # Connecting would leave an empty file in its place.
                raise CollectionError(f"{self.path.name} has been moved or deleted.") from None
        db = sqlite3.connect(self._file, _WAIT_STEP, isolation_level=None, check_same_thread=False)
        db.row_factory = sqlite3.Row
        # Readers are locked out from the first page written, so an import keeps up to 256 MB to itself.
        # SQLite takes a multiple of 256 pages for "never", which would keep it all in memory.
        self._patiently(db, "PRAGMA cache_spill = 16383")
        return db

    def _check_format(self) -> None:
        if self.select("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise CollectionError(f"Cannot read {self.path.name}: it is not a spinegui collection.")
        if (version := self.version) > FORMAT_VERSION:
            raise CollectionError(
                f"{self.path.name} was saved by a newer spinegui (format {version}; this one reads up to "
                f"{FORMAT_VERSION}). Upgrade spinegui to open it."
            )
