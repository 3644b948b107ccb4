"""The SQLite file: creating, opening, upgrading and copying it, and its log of changes."""

import json
import secrets
import shutil
import sqlite3
import tempfile
import weakref
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from spinegui.errors import CollectionError, DamageError, ExportError, InputError
from spinegui.formats.atomic import replacing
from spinegui.store.checksums import Connection
from spinegui.store.connections import Connections
from spinegui.store.failures import damage, journal_of

FORMAT_VERSION = 3
APPLICATION_ID = int.from_bytes(b"SPIN")
IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Takes a list of any length as one parameter: see `listed`."""

_MOST_REWRITTEN = 256_000_000
"""In bytes. Rewriting a larger file would hold up closing it for many seconds."""


class State(NamedTuple):
    """Names the content of a collection at one moment."""

    number: int
    token: int


def listed(values: Iterable[str]) -> tuple[str]:
    return (json.dumps(list(values)),)


def plain(value: Any) -> Any:
    """Convert a NumPy scalar to Python's own. SQLite would store its bytes, and JSON refuses it."""
    return value.item() if isinstance(value, np.generic) else value


def to_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), default=_listed_or_plain)


def _listed_or_plain(value: Any) -> Any:
    if not isinstance(value, np.generic | np.ndarray):
        raise InputError(f"Only text and numbers can be stored, not {value!r}.")
    return value.tolist()


def put(db: sqlite3.Connection, table: str, rows: Iterable[Mapping[str, Any]]) -> None:
    """Insert rows, each in place of any with its key. Table and column names are never users' text."""
    for row in rows:
        slots = ", ".join("?" * len(row))
        db.execute(
            f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES ({slots})", [*map(plain, row.values())]
        )


def update(db: sqlite3.Connection, table: str, key: str, /, **values: Any) -> None:
    settings = ", ".join(f"{column} = ?" for column in values)
    db.execute(f"UPDATE {table} SET {settings} WHERE id = ?", (*map(plain, values.values()), key))


class Store(Connections):
    """An open collection file. Any thread may use it."""

    def __init__(self, path: Path, read_only: bool = False) -> None:
        if not path.is_file():
            raise CollectionError(f"There is no collection at {path}.")
        super().__init__(path.resolve(), read_only)
        self._remove_copy: Callable[[], object] = lambda: None
        self.has_deleted = False
        """A film has been deleted, whose traces go when the store is closed."""
        self.upgrade_notice = ""
        """If opening it has upgraded it, a sentence that says where the earlier file is kept."""
        try:
            crashed = journal_of(self.path).exists()
            self._check_format()
            # A journal that has just been played back may have belonged to another file of this name.
            if crashed and not journal_of(self.path).exists() and not self.is_whole():
                raise DamageError(f"Cannot read {self.path.name}: {damage(self.path)}.")
        except CollectionError:
            self.close()
            raise

    @classmethod
    def create(cls, path: Path, prepare: Callable[[sqlite3.Connection], None]) -> "Store":
        if path.exists():
            raise CollectionError(f"{path} exists already. Open it, or choose another name.")
        schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
        try:
            # SQLite would play back into the new file what a deleted collection of this name left behind.
            journal_of(path).unlink(missing_ok=True)
            with replacing(path) as draft, closing(sqlite3.connect(draft)) as db:
                db.executescript(
                    f"PRAGMA page_size = 16384; BEGIN; {schema} PRAGMA application_id = {APPLICATION_ID};"
                    f"PRAGMA user_version = {FORMAT_VERSION}; INSERT INTO changes DEFAULT VALUES;"
                )
                put(db, "settings", [{"name": "secret", "value": secrets.token_hex(16)}])
                prepare(db)
                db.commit()
        except (sqlite3.Error, OSError, ExportError) as error:
            raise CollectionError(f"Cannot create the collection {path.name}: {error}") from error
        return cls(path)

    def close(self) -> None:
        if self.has_deleted and not self._closed:
            self.has_deleted = False
            with suppress(CollectionError):
                self._remove_traces()
        super().close()
        self._remove_copy()

    @property
    def version(self) -> int:
        return self.select("PRAGMA user_version")[0][0]

    def upgrade(self, migrate: Callable[[Connection], None]) -> None:
        """Run a migration, all or nothing."""
        with self._transaction(("BEGIN IMMEDIATE",), "upgrade") as db:
            state = self.state()
            migrate(db)
            self._restart_log(db, state)

    def upgrade_a_copy(self, migrate: Callable[[Connection], None]) -> None:
        """Leave the file as it is, and from now on read a temporary copy that has been migrated."""
        folder = Path(tempfile.mkdtemp(prefix="spinegui-"))
        self._remove_copy = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.copy_to(folder / "copy")
        self.reconnect()
        self._file, self.read_only = folder / "copy", False
        self.upgrade(migrate)
        self.read_only = True

    def _restart_log(self, db: sqlite3.Connection, state: State) -> None:
        """Empty the log of changes.

        No index of an earlier state fits then. Each copy of that state comes to the same new one.
        """
        db.execute("DELETE FROM changes")
        db.execute("INSERT INTO changes (number, token) VALUES (?, ?)", (state.number + 1, ~state.token))

    def _remove_traces(self) -> None:
        """Remove the last traces of deleted films.

        The log still has the ids of what was deleted, and SQLite's pages may have stray copies of it.
        """
        with self._transaction(("BEGIN IMMEDIATE",), "change") as db:
            if self.select(
                "SELECT 1 FROM changes WHERE film NOT NULL AND film NOT IN (SELECT id FROM films) LIMIT 1"
            ):
                self._restart_log(db, self.state())
        if self.path.stat().st_size < _MOST_REWRITTEN:
            self.select("VACUUM")

    def copy_to(self, path: Path) -> None:
        """Write the present state into an empty file, through SQLite's backup interface."""
        with (
            self._transaction(("BEGIN", "PRAGMA schema_version"), "copy") as db,
            closing(sqlite3.connect(path)) as copy,
        ):
            db.backup(copy)

    def take_over(self, source: "Store") -> None:
        """Become a copy of `source`, all or nothing."""
        with self._transaction(("BEGIN EXCLUSIVE",), "restore"):
            pass  # SQLite's own wait for other programs, below, would have no end.
        with source.reading() as theirs, self._transaction((), "restore") as db:
            theirs.backup(db)

    def setting(self, name: str) -> str | None:
        return next(
            (row[0] for row in self.select("SELECT value FROM settings WHERE name = ?", (name,))), None
        )

    @property
    def secret(self) -> bytes:
        """Keys the codes of patients and of exported ids. Copies of a collection share it."""
        return str(self.setting("secret")).encode()

    def is_whole(self) -> bool:
        """Tell whether SQLite finds its pages and indexes in order."""
        return self.select("PRAGMA integrity_check(1)")[0][0] == "ok"

    def has(self, table: str, key: str) -> bool:
        return bool(self.select(f"SELECT 1 FROM {table} WHERE id = ?", (key,)))

    def refuse_if_demo(self) -> None:
        if self.setting("demo"):
            raise CollectionError("The demo holds simulated films only. Use a collection of your own.")

    def state(self) -> State:
        return State(*self.select("SELECT number, token FROM changes ORDER BY number DESC LIMIT 1")[0])

    def changed(self, column: str, after: int, limit: int = -1) -> list[str]:
        """List the ids of each `shape` or `film` that has changed after the state of that number."""
        statement = f"SELECT DISTINCT {column} FROM changes WHERE number > ? AND {column} NOT NULL LIMIT ?"
        return [row[0] for row in self.select(statement, (after, limit))]

    def has_been(self, state: State) -> bool:
        return bool(self.select("SELECT 1 FROM changes WHERE number = ? AND token = ?", state))

    def _check_format(self) -> None:
        if self.select("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise CollectionError(f"Cannot read {self.path.name}: it is not a spinegui collection.")
        if (version := self.version) > FORMAT_VERSION:
            raise CollectionError(
                f"{self.path.name} was saved by a newer spinegui (format {version}; this one reads up to "
                f"{FORMAT_VERSION}). Upgrade spinegui to open it."
            )
