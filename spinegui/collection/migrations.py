"""Bringing a collection that an earlier spinegui saved up to date."""

import sqlite3
from collections.abc import Callable

from spinegui.collection.store import FORMAT_VERSION, Store
from spinegui.records import Progress

_FORMAT_2 = (
    "ALTER TABLE films ADD COLUMN patient TEXT",
    "ALTER TABLE films ADD COLUMN outlined INTEGER",
    "ALTER TABLE films ADD COLUMN reason TEXT",
    "ALTER TABLE shapes ADD COLUMN review TEXT NOT NULL DEFAULT 'checked'",
    "ALTER TABLE shapes ADD COLUMN reason TEXT",
    "ALTER TABLE shapes ADD COLUMN doubt REAL",
    "ALTER TABLE queries ADD COLUMN other_marks TEXT NOT NULL DEFAULT '[]'",
    "CREATE INDEX films_by_content ON films (fingerprint) WHERE fingerprint NOT NULL",
    "CREATE INDEX films_to_review ON films (id) WHERE reason NOT NULL",
    "CREATE INDEX shapes_to_review ON shapes (film, review, doubt, excluded) WHERE review != 'checked'",
    "CREATE TABLE deleted_places (film TEXT NOT NULL, x REAL NOT NULL, y REAL NOT NULL, side REAL NOT NULL,"
    " PRIMARY KEY (film, x, y, side)) WITHOUT ROWID",
    "CREATE TABLE models (name TEXT PRIMARY KEY, data BLOB NOT NULL)",
    "CREATE TABLE sources (mark TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE checksums (kind TEXT NOT NULL, id TEXT NOT NULL, value INTEGER NOT NULL,"
    " PRIMARY KEY (kind, id)) WITHOUT ROWID",
    "DROP TRIGGER film_changed",
    """CREATE TRIGGER film_changed AFTER UPDATE ON films
BEGIN
    INSERT INTO changes (film) VALUES (new.id);
    INSERT INTO changes (shape) SELECT id FROM shapes WHERE film = new.id
        AND (old.subject, old.facing, old.pixel_width, old.pixel_height, old.unit, old.turns, old.attributes,
            old.fingerprint)
        IS NOT (new.subject, new.facing, new.pixel_width, new.pixel_height, new.unit, new.turns, new.attributes,
            new.fingerprint);
END""",
    "INSERT INTO sources SELECT 'path ' || substr(name, 8) FROM settings WHERE name LIKE 'source %'",
    "DELETE FROM settings WHERE name LIKE 'source %'",
)


def _to_format_2(store: Store, db: sqlite3.Connection, progress: Progress) -> None:
    for statement in _FORMAT_2:
        db.execute(statement)


_STEPS: dict[int, Callable[[Store, sqlite3.Connection, Progress], None]] = {2: _to_format_2}
"""By the format that each makes from the one before."""


def bring_up_to_date(store: Store, progress: Progress) -> None:
    """In one transaction, so that a kill or Cancel leaves the file as it was."""
    if store.version == FORMAT_VERSION:
        return
    with store.upgrading() as db:
        for version in range(store.version + 1, FORMAT_VERSION + 1):
            _STEPS[version](store, db, progress)
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
