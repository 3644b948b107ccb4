"""Which files a collection was imported from, so that no export takes the place of one."""

import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from spinegui.collection.rows import digest
from spinegui.collection.store import Store


def note_sources(db: sqlite3.Connection, paths: Iterable[Path]) -> None:
    db.executemany("INSERT OR IGNORE INTO sources VALUES (?)", ((_name(path),) for path in paths))


def is_source(store: Store, path: Path) -> bool:
    return bool(store.select("SELECT 1 FROM sources WHERE mark = ?", (_name(path),)))


def _name(path: Path) -> str:
    """A digest, since a path can hold a patient's name."""
    return f"path {digest(os.fsencode(os.path.normcase(os.path.realpath(path))))}"
