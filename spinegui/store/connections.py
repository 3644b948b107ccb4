"""Transactions on a collection's file, from any thread.

It uses SQLite's rollback journal and not its write-ahead log, so that a collection stays one file
that can be copied at any time, kept on a network share, and read from a read-only disk. The price is
that a reader holds up a writer, so long jobs read in short pieces.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spinegui.errors import CollectionError, DamageError, InputError
from spinegui.records import Progress, no_progress
from spinegui.store.checksums import Connection, checksum, keep_checksums
from spinegui.store.failures import READ_ONLY, cause_of, damage, is_denied

WAIT_SECONDS = 120
_WAIT_STEP = 0.2
_SETTINGS = (
    # Readers are locked out from the first page written, so an import keeps up to 256 MB to itself.
    # SQLite takes a multiple of 256 pages for "never", which would keep it all in memory.
    "cache_spill = 16383",
    # A commit outlasts a power cut, also on a Mac.
    "synchronous = EXTRA",
    "fullfsync = ON",
    "secure_delete = ON",
)


class Connections:
    """The connections to one file. Each thread has one for as long as it is in a transaction."""

    def __init__(self, path: Path, read_only: bool) -> None:
        self.path, self.read_only = path, read_only
        self._file = path
        """What is opened, which may be a copy."""
        self._idle: list[Connection] = []
        self._held = threading.local()
        self._closed = False

    def close(self) -> None:
        self._closed = True
        self.reconnect()

    @contextmanager
    def watched(self, progress: Progress) -> Iterator[None]:
        """Report this thread's waits for another program inside the block, so that they can be cancelled."""
        self._held.progress = progress
        try:
            yield
        finally:
            self._held.progress = no_progress

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Open a connection on which every statement sees the same state."""
        with self._transaction(("BEGIN", "PRAGMA schema_version"), "read") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Open a transaction. All that is done inside is on disk when it ends, or none of it is."""
        if self.read_only:
            raise CollectionError(f"Cannot change {self.path.name}: {READ_ONLY}.")
        with self._transaction(("BEGIN IMMEDIATE",), "change", checksums=True) as db:
            before = db.total_changes
            yield db
            if db.total_changes != before:
                db.execute("INSERT INTO changes DEFAULT VALUES")

    def select(self, statement: str, parameters: tuple[Any, ...] = ()) -> list[sqlite3.Row]:
        with self._transaction((), "read") as db:  # A lone statement is a transaction of its own.
            return self._patiently(db, statement, parameters).fetchall()

    @contextmanager
    def _transaction(
        self, begin: tuple[str, ...], verb: str, checksums: bool = False
    ) -> Iterator[Connection]:
        if (db := getattr(self._held, "db", None)) is not None:
            yield db
            return
        if self._closed:
            raise CollectionError(f"The collection {self.path.name} has been closed.")
        try:
            self._held.db = db = self._connection()
            if checksums and not db.keeps_checksums:
                with db:  # Under one lock, which is the only one to wait for.
                    db.execute("BEGIN")
                    self._patiently(db, "PRAGMA schema_version")
                    keep_checksums(db)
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
            cause = cause_of(error, self.path)
            if (
                db is not None
                and is_denied(error)
                and error.sqlite_errorcode != sqlite3.SQLITE_READONLY_DBMOVED
            ):
                db.close()  # It may have been opened for reading alone while another program held the file.
                db = None
            kind = DamageError if cause == damage(self.path) else CollectionError
            raise kind(f"Cannot {verb} {self.path.name}: {cause}.") from error
        finally:
            self._held.db = None
            if db is not None:
                self._idle.append(db)
            if self._closed:
                self.close()

    def _patiently(
        self, db: sqlite3.Connection, statement: str, parameters: tuple[Any, ...] = ()
    ) -> sqlite3.Cursor:
        """Run a statement, and wait for any other program that holds the file.

        SQLite's own wait is deaf to Cancel and Ctrl-C, so it is taken in short steps.
        """
        deadline = time.monotonic() + WAIT_SECONDS
        while True:
            try:
                return db.execute(statement, parameters)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
            getattr(self._held, "progress", no_progress)("Waiting for another program", 0, 0)

    def reconnect(self) -> None:
        """Let go of the file. The next use opens whichever then has its name."""
        while self._idle:
            self._idle.pop().close()

    def _connection(self) -> Connection:
        try:
            return self._idle.pop()
        except IndexError:
            if not self._file.is_file():  # Connecting would leave an empty file in its place.
                raise CollectionError(f"{self.path.name} has been moved or deleted.") from None
        db = sqlite3.connect(
            self._file, _WAIT_STEP, isolation_level=None, check_same_thread=False, factory=Connection
        )
        db.create_function("checksum", -1, checksum, deterministic=True)
        db.row_factory = sqlite3.Row
        try:
            for setting in _SETTINGS:
                self._patiently(db, f"PRAGMA {setting}")
        except BaseException:
            db.close()
            raise
        return db
