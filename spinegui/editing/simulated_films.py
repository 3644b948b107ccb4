"""Marking what is outlined on a simulated film, so that every export and pack says so."""

import sqlite3
from contextlib import suppress

from spinegui.errors import InputError
from spinegui.imaging.image_file import probe_image
from spinegui.records import Source
from spinegui.store.rows import attributes_text, film_of, film_row
from spinegui.store.store import Store, update


def source_on(store: Store, db: sqlite3.Connection, film_id: str, source: Source) -> Source:
    """Give the source of a new outline on this film. A detected one keeps its own, and its film is marked instead."""
    if not _is_simulated(store, film_id):
        return source
    if source != "detected":
        return "simulated"
    attributes = {**film_of(film_row(store, film_id)).attributes, "simulated": "yes"}
    update(db, "films", film_id, attributes=attributes_text(attributes))
    return source


def _is_simulated(store: Store, film_id: str) -> bool:
    statement = "SELECT 1 FROM shapes WHERE film = ? AND source = 'simulated'"
    if store.setting("demo") or store.select(statement, (film_id,)):
        return True
    embedded = store.select("SELECT data FROM pictures WHERE film = ?", (film_id,))
    image = embedded[0][0] if embedded else film_of(film_row(store, film_id), store.path.parent).image
    with suppress(InputError):  # A film whose image is lost can still be drawn on.
        return bool(image and (info := probe_image(image)) and info.simulated)
    return False
