"""Bringing a collection that an earlier spinegui saved up to date."""

import json
import logging
import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from spinegui.errors import CollectionError, DamageError, ExportError, QueryError
from spinegui.formats.atomic import replacing
from spinegui.geometry.landmarks import LANDMARKS_VERSION
from spinegui.records import Progress
from spinegui.safekeeping import format_2, format_3
from spinegui.store.attribute_names import own_name
from spinegui.store.checksums import Connection, keep_checksums, renewing_checksums
from spinegui.store.failures import is_denied, is_full
from spinegui.store.rows import outline_digest, read_shape
from spinegui.store.store import FORMAT_VERSION, IN_LIST, Store, listed, put, to_json
from spinegui.store.upright import renew_landmarks

_FILMS_AT_ONCE = 400
_STEPS = {2: format_2, 3: format_3}
"""By the format that each makes from the one before. Each has its SQL `STATEMENTS`, and `convert` for the rows."""


def create_store(path: Path) -> Store:
    return Store.create(path, note_landmarks_version)


def open_store(path: Path, read_only: bool, progress: Progress) -> Store:
    """Open a collection's file, and upgrade it if it needs that. If it cannot be written, a copy is upgraded."""
    store = Store(path, read_only)
    try:
        with store.watched(progress):
            is_old = store.version < FORMAT_VERSION or _has_old_landmarks(store)
            if is_old and (read_only or not _upgrade_in_place(store, progress)):
                store.upgrade_a_copy(lambda db: _migrate(store, db, progress))
    except BaseException:
        store.close()
        raise
    return store


def _upgrade_in_place(store: Store, progress: Progress) -> bool:
    """Upgrade the file, and keep the earlier one beside it. False if there is no room or no right to do so.

    Upgrading is one transaction, so a kill or Cancel leaves the collection as it was.
    """
    kept: Path | None = None

    def migrate(db: Connection) -> None:
        nonlocal kept
        # Asked again: another program may have done it while this one waited.
        if store.version < FORMAT_VERSION:
            progress("Keeping the earlier file", 0, 0)
            kept = _keep_earlier_file(store.path)
        _migrate(store, db, progress)

    try:
        if store.version == 1:  # It did not overwrite what was deleted.
            store.select("VACUUM")
        store.upgrade(migrate)
    except ExportError:
        return False
    except CollectionError as error:
        if is_denied(error.__cause__) or is_full(error.__cause__):
            return False
        raise
    if kept:
        store.upgrade_notice = (
            f"{store.path.name} has been upgraded to format {FORMAT_VERSION}, which earlier releases of spinegui "
            f"cannot open. The file as it was is kept beside it, as {kept.name}."
        )
        logging.getLogger("spinegui").warning(store.upgrade_notice)
    return True


def _keep_earlier_file(path: Path) -> Path:
    """Copy a collection to a name such as `study-format-2.spine`. An earlier try may have done so already."""
    with closing(Store(path, read_only=True)) as earlier:
        for kept in names_beside(path, f"format-{earlier.version}"):
            if not os.path.lexists(kept):
                break
            with suppress(CollectionError), closing(Store(kept, read_only=True)) as copy:
                if (copy.version, copy.state()) == (earlier.version, earlier.state()):
                    return kept
        with replacing(kept) as draft:
            shutil.copymode(path, draft)
            earlier.copy_to(draft)
    return kept


def names_beside(path: Path, remark: str) -> Iterator[Path]:
    """Yield names for a copy of `study.spine`: `study-REMARK.spine`, `study-REMARK-2.spine` and so on."""
    yield path.with_stem(f"{path.stem}-{remark}")
    yield from (path.with_stem(f"{path.stem}-{remark}-{number}") for number in count(2))


def _migrate(store: Store, db: Connection, progress: Progress) -> None:
    steps = [_STEPS[version] for version in range(store.version + 1, FORMAT_VERSION + 1)]
    if not steps:
        keep_checksums(db)
        _renew_all_landmarks(store, db, progress)
        return
    progress("Upgrading the collection", 0, 0)
    with renewing_checksums(db):
        # All the columns come first, since rows are converted by code that knows only the present ones.
        for step in steps:
            for statement in step.STATEMENTS:
                db.execute(statement)
        _rename_attributes(db)
        for step in steps:
            step.convert(store, db, progress)
        _renew_all_landmarks(store, db, progress)
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _rename_attributes(db: sqlite3.Connection) -> None:
    """Rename each user's attribute whose name has become one of ours to `NAME_imported`, in saved filters too."""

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


def _renew_all_landmarks(store: Store, db: sqlite3.Connection, progress: Progress) -> None:
    """Find the automatic landmarks again, if their method has changed since they were found."""
    if not _has_old_landmarks(store):
        return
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
