"""A checksum for each stored row, since SQLite itself does not notice a changed bit in a value.

Temporary triggers keep them, so that no code that writes has to think of them, and any SQLite tool can
still read and write the file. What such a tool changes counts as damage.
"""

import marshal
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import xxhash

KEYS = {
    "films": ("id",),
    "pictures": ("film",),
    "shapes": ("id",),
    "grades": ("shape", "corner", "rater", "name"),
    "queries": ("name",),
    "models": ("name",),
}


class Connection(sqlite3.Connection):
    """A connection that knows whether it has the checksums' triggers."""

    keeps_checksums = False


def checksum(*values: bytes | float | None) -> int:
    """Hash bytes, numbers and None. Version 2 of marshal's format is fixed, and the quickest way to join them."""
    return xxhash.xxh3_64_intdigest(marshal.dumps(values, 2)) >> 1


def keep_checksums(db: Connection) -> None:
    """Give a checksum to each row that this connection writes from now on."""
    if db.keeps_checksums:
        return
    for table in KEYS:
        new, old = (_sum(db, table, row) for row in ("new", "old"))
        held = f"kind = '{table}' AND id = {_key(table, 'old')}"
        # A damaged row stays so through other changes, but drawing an outline again mends it.
        redrawn = "new.outline != old.outline" if table == "shapes" else "FALSE"
        for event, action in (
            ("INSERT", f"INSERT OR REPLACE INTO checksums VALUES ('{table}', {_key(table, 'new')}, {new})"),
            ("UPDATE", f"UPDATE checksums SET value = {new} WHERE {held} AND (value = {old} OR {redrawn})"),
            ("DELETE", f"DELETE FROM checksums WHERE {held}"),
        ):
            db.execute(
                f"CREATE TEMP TRIGGER IF NOT EXISTS {table}_{event} AFTER {event} ON main.{table} BEGIN {action}; END"
            )
    db.keeps_checksums = True


@contextmanager
def renewing_checksums(db: sqlite3.Connection) -> Iterator[None]:
    """Give every row the checksum of what the upgrade in the block makes of it. A row that was damaged stays so."""
    db.execute("CREATE TEMP TABLE damaged (kind, id)")
    if db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'checksums'").fetchone():
        for table in KEYS:
            db.execute(f"INSERT INTO damaged SELECT '{table}', {_key(table, table)} {_changed(db, table)}")
    yield
    for table in KEYS:
        key = _key(table, table)
        db.execute(
            f"INSERT OR REPLACE INTO checksums SELECT '{table}', {key}, {_sum(db, table, table)} FROM {table}"
            f" WHERE {key} NOT IN (SELECT id FROM damaged WHERE kind = '{table}')"
        )
    db.execute("DROP TABLE damaged")


def damaged_rows(db: sqlite3.Connection, table: str) -> Iterator[tuple[str, bool]]:
    """Yield the key of each row that is not as it was saved, and whether the row is there at all."""
    key = _key(table, table)
    changed = f"SELECT CAST({key} AS BLOB), TRUE {_changed(db, table)}"
    lost = f"""SELECT CAST(id AS BLOB), FALSE FROM checksums
        WHERE kind = '{table}' AND id NOT IN (SELECT {key} FROM {table})"""
    for name, is_there in db.execute(f"{changed} UNION ALL {lost}"):
        yield (name or b"").decode(errors="replace"), bool(is_there)


def _changed(db: sqlite3.Connection, table: str) -> str:
    return f"""FROM {table} WHERE {_sum(db, table, table)} IS NOT
        (SELECT value FROM checksums WHERE kind = '{table}' AND checksums.id = {_key(table, table)})"""


def _key(table: str, row: str) -> str:
    return " || char(31) || ".join(f"{row}.{column}" for column in KEYS[table])


def _sum(db: sqlite3.Connection, table: str, row: str) -> str:
    """Write the SQL for a row's checksum. Text goes as bytes, since damaged text need not be UTF-8."""
    forms = {"TEXT": "CAST({0} AS BLOB)", "": "iif(typeof({0}) = 'text', CAST({0} AS BLOB), {0})"}
    forms["REAL"] = "CAST({0} AS REAL)"  # In a trigger, a whole number may still be an integer.
    columns = db.execute(f"SELECT name, type FROM pragma_table_info('{table}')")
    return f"checksum({', '.join(forms.get(kind, '{0}').format(f'{row}.{name}') for name, kind in columns)})"
