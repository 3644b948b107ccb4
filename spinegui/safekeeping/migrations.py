"""Bringing a collection that an earlier spinegui saved up to date."""

import json
import re
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from spinegui.errors import DamageError, InputError, QueryError
from spinegui.formats.names import copied_film
from spinegui.geometry.landmarks import LANDMARKS_VERSION
from spinegui.identity.film_verdicts import doubts_of
from spinegui.identity.patients import save_headers, unread_headers
from spinegui.progress import watched
from spinegui.records import Progress
from spinegui.store.attribute_names import own_name
from spinegui.store.checksums import Connection, add_checksums, keep_checksums
from spinegui.store.grades import is_judged
from spinegui.store.rows import digest, name_digest, outline_digest, read_shape, read_shapes
from spinegui.store.store import FORMAT_VERSION, IN_LIST, Store, listed, put, to_json, update
from spinegui.store.upright import renew_landmarks

_FILMS_AT_ONCE = 400
_TO_JUDGE = "SELECT DISTINCT film FROM shapes WHERE source NOT IN ('NHANES DXA', 'simulated')"
_AS_IMPORTED = (
    f"SELECT id, imported, outline FROM shapes WHERE NOT corrected AND excluded IS NULL AND id {IN_LIST}"
)
_FORMAT_2 = (
    "ALTER TABLE films ADD COLUMN patient TEXT",
    "ALTER TABLE films ADD COLUMN header TEXT",
    "ALTER TABLE films ADD COLUMN origin TEXT",
    "ALTER TABLE films ADD COLUMN outlined INTEGER",
    "ALTER TABLE films ADD COLUMN reason TEXT",
    "ALTER TABLE shapes ADD COLUMN review TEXT NOT NULL DEFAULT 'checked'",
    "ALTER TABLE shapes ADD COLUMN reason TEXT",
    "ALTER TABLE shapes ADD COLUMN doubt REAL",
    "ALTER TABLE shapes ADD COLUMN bone TEXT",
    "ALTER TABLE queries ADD COLUMN other_marks TEXT NOT NULL DEFAULT '[]'",
    "CREATE INDEX films_by_content ON films (fingerprint) WHERE fingerprint NOT NULL",
    "CREATE INDEX films_by_patient ON films (patient) WHERE patient != ''",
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
            old.fingerprint, old.header)
        IS NOT (new.subject, new.facing, new.pixel_width, new.pixel_height, new.unit, new.turns, new.attributes,
            new.fingerprint, new.header);
END""",
    "INSERT INTO sources SELECT 'path ' || substr(name, 8) FROM settings WHERE name LIKE 'source %'",
    "DELETE FROM settings WHERE name LIKE 'source %'",
)


def _to_format_2(store: Store, db: Connection, progress: Progress) -> None:
    for statement in _FORMAT_2:
        db.execute(statement)
    db.create_function("name_digest", 1, name_digest)
    db.execute("UPDATE OR REPLACE deleted SET id = name_digest(id)")
    db.create_function("number", 1, _number)
    db.execute("UPDATE grades SET value = number(value) WHERE typeof(value) = 'blob'")
    db.execute("UPDATE films SET turns = number(turns) WHERE typeof(turns) = 'blob'")
    _rename_attributes(db)
    _strip_pictures(db, progress)
    save_headers(store, db, headers := unread_headers(store, progress))
    db.create_function("copied_film", 1, copied_film)
    db.execute(
        "UPDATE films SET subject = copied_film(name) WHERE subject = id AND copied_film(name) NOT NULL"
    )
    _judge_imports(store, db, {key: info.unfit for key, info in headers.items() if info.unfit}, progress)


def _judge_imports(store: Store, db: sqlite3.Connection, unfit: dict[str, str], progress: Progress) -> None:
    """Format 1 took any outline for a vertebra. One that a person has since worked on is taken at their word."""
    films = [row[0] for row in db.execute(_TO_JUDGE)]
    for start in range(0, len(films), _FILMS_AT_ONCE):
        progress("Judging the outlines", start, len(films))
        with suppress(DamageError):
            doubts = doubts_of(read_shapes(store, "film", films[start : start + _FILMS_AT_ONCE]), unfit)
            for shape_id, imported, outline in store.select(_AS_IMPORTED, listed(doubts)):
                if imported == digest(outline) and not is_judged(store, shape_id):
                    update(db, "shapes", shape_id, review="doubtful", reason=doubts[shape_id], doubt=1.0)


def _number(blob: bytes) -> float | None:
    """Format 1 could hold the bytes of a NumPy scalar, whose type is told by their length and size."""
    if len(blob) not in (1, 2, 4, 8):
        return None
    whole = int.from_bytes(blob, "little", signed=True)
    if (
        len(blob) in (1, 8) or abs(whole) < {2: 1 << 13, 4: 1 << 23}[len(blob)]
    ):  # A float64 was stored rightly.
        return whole
    return float(str(np.frombuffer(blob, f"<f{len(blob)}")[0]))


def _rename_attributes(db: sqlite3.Connection) -> None:
    """A user's attribute whose name has become one of ours is kept as `NAME_imported`, in saved filters too."""

    def renamed(attributes: str) -> str:
        return to_json({own_name(name): value for name, value in json.loads(attributes).items()})

    db.create_function("renamed", 1, renamed)
    taken = set()
    for table in ("films", "shapes"):
        rows = f"{table}, json_each(iif(json_valid(attributes), attributes, '{{}}'))"
        if names := [
            name for (name,) in db.execute(f"SELECT DISTINCT key FROM {rows}") if own_name(name) != name
        ]:
            ids = f"SELECT {table}.id FROM {rows} WHERE key {IN_LIST}"
            db.execute(
                f"UPDATE {table} SET attributes = renamed(attributes) WHERE id IN ({ids})", listed(names)
            )
            taken.update(names)
    if taken:
        start = re.compile(rf"^\s*({'|'.join(map(re.escape, taken))})(?=\s*[<>=!])", re.IGNORECASE)
        for name, text in db.execute("SELECT name, query FROM queries WHERE json_valid(query)").fetchall():
            query = json.loads(text)
            query["where"] = [start.sub(lambda typed: own_name(typed[1]), each) for each in query["where"]]
            db.execute("UPDATE queries SET query = ? WHERE name = ?", (to_json(query), name))


def _strip_pictures(db: sqlite3.Connection, progress: Progress) -> None:
    for (film_id,) in watched(
        db.execute("SELECT film FROM pictures").fetchall(), "Checking pictures", progress, 1
    ):
        from spinegui.store.embedded_pictures import keepable

        (data,) = db.execute("SELECT data FROM pictures WHERE film = ?", (film_id,)).fetchone()
        with suppress(InputError, OSError):
            put(db, "pictures", [{"film": film_id, "data": keepable(data)}])


_STEPS: dict[int, Callable[[Store, Connection, Progress], None]] = {2: _to_format_2}
"""By the format that each makes from the one before."""


def _renew_all_landmarks(store: Store, db: sqlite3.Connection, progress: Progress) -> None:
    before = _query_outlines(store)
    films = [row[0] for row in db.execute("SELECT id FROM films")]
    for start in range(0, len(films), _FILMS_AT_ONCE):
        progress("Finding the landmarks again", start, len(films))
        try:
            renew_landmarks(store, piece := films[start : start + _FILMS_AT_ONCE])
        except DamageError:  # One damaged film must not keep the collection from opening.
            for film_id in piece:
                with suppress(DamageError):
                    renew_landmarks(store, [film_id])
    for name, now in _query_outlines(store).items():  # Nobody has changed these outlines.
        db.execute("UPDATE queries SET outline = ? WHERE name = ? AND outline = ?", (now, name, before[name]))
    note_landmarks_version(db)


def _query_outlines(store: Store) -> dict[str, str]:
    select = "SELECT name, json_extract(query, '$.shape_id') FROM queries WHERE json_valid(query)"
    digests = {}
    for name, shape_id in store.select(select):
        with suppress(DamageError, QueryError):
            digests[name] = outline_digest(read_shape(store, shape_id))
    return digests


def note_landmarks_version(db: sqlite3.Connection) -> None:
    put(db, "settings", [{"name": "landmarks", "value": str(LANDMARKS_VERSION)}])


def _has_old_landmarks(store: Store) -> bool:
    return int(store.setting("landmarks") or 0) < LANDMARKS_VERSION


def create_store(path: Path) -> Store:
    return Store.create(path, note_landmarks_version)


def open_store(path: Path, read_only: bool, progress: Progress) -> Store:
    """Upgrading is one transaction, so a kill or Cancel leaves the collection as it was."""
    store = Store(path, read_only)

    def migrate(db: Connection) -> None:
        # Asked again, since another program may have done it while this one waited.
        if not (steps := range(store.version + 1, FORMAT_VERSION + 1)):
            keep_checksums(db)
        for version in steps:
            _STEPS[version](store, db, progress)
        if _has_old_landmarks(store):
            _renew_all_landmarks(store, db, progress)
        if steps:
            add_checksums(db)
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    try:
        with store.watched(progress):
            if store.version < FORMAT_VERSION or _has_old_landmarks(store):
                store.upgrade(migrate)
    except BaseException:
        store.close()
        raise
    return store
