"""The upgrade from format 1, of spinegui 0.1.0, to format 2."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from spinegui.errors import DamageError, InputError
from spinegui.formats.labels import doubt_of, names_something_else
from spinegui.formats.names import copied_film
from spinegui.identity.film_verdicts import judge_shapes
from spinegui.identity.patients import save_headers, unread_headers
from spinegui.identity.places import Place, pair_places, place_of
from spinegui.progress import watched
from spinegui.records import Doubt, Progress, Shape
from spinegui.store.checksums import Connection
from spinegui.store.grades import is_judged
from spinegui.store.rows import digest, doubt_columns, name_digest, read_shapes
from spinegui.store.store import IN_LIST, Store, listed, put, update

_FILMS_AT_ONCE = 400
_TO_JUDGE = "SELECT DISTINCT film FROM shapes WHERE source NOT IN ('NHANES DXA', 'simulated')"
_AS_IMPORTED = (
    f"SELECT id, imported, outline FROM shapes WHERE NOT corrected AND excluded IS NULL AND id {IN_LIST}"
)
STATEMENTS = (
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


def convert(store: Store, db: Connection, progress: Progress) -> None:
    """Mend what format 1 stored wrongly, and fill in what it lacked."""
    db.create_function("name_digest", 1, name_digest)
    db.execute("UPDATE OR REPLACE deleted SET id = name_digest(id)")
    db.create_function("number", 1, _number)
    db.execute("UPDATE grades SET value = number(value) WHERE typeof(value) = 'blob'")
    db.execute("UPDATE films SET turns = number(turns) WHERE typeof(turns) = 'blob'")
    _strip_pictures(db, progress)
    save_headers(store, db, headers := unread_headers(store, progress))
    db.create_function("copied_film", 1, copied_film)
    db.execute(
        "UPDATE films SET subject = copied_film(name) WHERE subject = id AND copied_film(name) NOT NULL"
    )
    _judge_imports(store, db, {key: info.unfit for key, info in headers.items() if info.unfit}, progress)


def _judge_imports(store: Store, db: sqlite3.Connection, unfit: dict[str, str], progress: Progress) -> None:
    """Doubt the outlines that an import would doubt, unless a person has worked on them. Format 1 took any."""
    films = [row[0] for row in db.execute(_TO_JUDGE)]
    for start in range(0, len(films), _FILMS_AT_ONCE):
        progress("Judging the outlines", start, len(films))
        with suppress(DamageError):
            doubts = _doubts_of(read_shapes(store, "film", films[start : start + _FILMS_AT_ONCE]), unfit)
            for shape_id, imported, outline in store.select(_AS_IMPORTED, listed(doubts)):
                if imported == digest(outline) and not is_judged(store, shape_id):
                    update(db, "shapes", shape_id, **doubt_columns(doubts[shape_id]))


def _doubts_of(shapes: Sequence[Shape], unfit: Mapping[str, str]) -> dict[str, str]:
    """Give by id the doubts of an import about whole films' shapes. `unfit` has headers' causes, by film."""
    causes = dict.fromkeys(_doubles(shapes), Doubt.DOUBLE) | (judge_shapes(shapes) if shapes else {})
    doubts = {}
    for n, shape in enumerate(shapes):
        label = shape.level or ""
        named = f"Its label, {label}, names no vertebral body." if names_something_else(label) else None
        header = unfit.get(shape.film.id, "").replace("It is", "Its film is", 1)
        if cause := header or named or doubt_of(label) or causes.get(n):
            doubts[shape.id] = cause
    return doubts


def _doubles(shapes: Sequence[Shape]) -> Iterator[int]:
    """Yield the index of each searched outline that lies on the same body as an earlier one."""
    places: dict[str, list[Place]] = defaultdict(list)
    for n, shape in enumerate(shapes):
        if shape.film.fingerprint and not shape.excluded and shape.source != "corners only":
            if pair_places([place := place_of(shape.outline)], places[shape.film.id]):
                yield n
            places[shape.film.id].append(place)


def _number(blob: bytes) -> float | None:
    """Read the bytes of a NumPy scalar, as format 1 could hold them. Their length and size tell its type."""
    if len(blob) not in (1, 2, 4, 8):
        return None
    whole = int.from_bytes(blob, "little", signed=True)
    # A float64 was stored rightly, so eight bytes are an integer.
    if len(blob) in (1, 8) or abs(whole) < {2: 1 << 13, 4: 1 << 23}[len(blob)]:
        return whole
    return float(str(np.frombuffer(blob, f"<f{len(blob)}")[0]))


def _strip_pictures(db: sqlite3.Connection, progress: Progress) -> None:
    for (film_id,) in watched(
        db.execute("SELECT film FROM pictures").fetchall(), "Checking pictures", progress, 1
    ):
        from spinegui.store.embedded_pictures import without_tags

        (data,) = db.execute("SELECT data FROM pictures WHERE film = ?", (film_id,)).fetchone()
        with suppress(InputError, OSError):
            put(db, "pictures", [{"film": film_id, "data": without_tags(data)}])
