"""Copying a film, with all the work done on it, from one collection into another."""

import json
import sqlite3
from dataclasses import replace
from typing import Any

from spinegui.collection.edits import film_scope, free_id, reorient
from spinegui.collection.grading import merge_grades, read_grades
from spinegui.collection.history import History
from spinegui.collection.images import SCALE_COLUMNS, same_film
from spinegui.collection.rows import attributes_text, digest, film_of, film_row, image_columns, pack, unpack
from spinegui.collection.store import Store, put, update
from spinegui.collection.upright import renew_landmarks
from spinegui.errors import InputError
from spinegui.imaging.probing import probe_image

_Row = dict[str, Any]


def adopt_film(store: Store, history: History, source: Store, film_id: str) -> str:
    """Returns the film's id in `store`."""
    store.refuse_if_demo()
    with source.reading():
        film = dict(film_row(source, film_id))
        shapes = [dict(row) for row in source.select("SELECT * FROM shapes WHERE film = ?", (film_id,))]
        pictures = source.select("SELECT data FROM pictures WHERE film = ?", (film_id,))
        grades = read_grades(source, [shape["id"] for shape in shapes])
    if image := film_of(film, source.path.parent).image:
        film |= image_columns(store, image)
    with history.editing("Add film") as edit:
        db, twin = edit.db, same_film(store, film)
        new_id = edit.film = twin["id"] if twin else free_id(film_id, lambda name: store.has("films", name))
        held = [dict(row) for row in store.select("SELECT * FROM shapes WHERE film = ?", (new_id,))]
        twins = _same_shapes(shapes, held)
        ids = _shape_ids(store, shapes, twins, film_id, new_id)
        edit.watch(film_scope(new_id, film["name"], [*ids.values(), *(row["id"] for row in held)], True))
        if twin:
            _merge_film(store, db, dict(twin), film, bool(held), bool(shapes))
        else:
            subject = new_id if film["subject"] == film_id else film["subject"]
            put(db, "films", [film | {"id": new_id, "subject": subject}])
            put(db, "pictures", [{"film": new_id, "data": row[0]} for row in pictures])
        for shape in shapes:
            if old := twins.get(shape["id"]):
                update(db, "shapes", old["id"], **_merged_shape(old, shape))
            else:
                put(db, "shapes", [shape | {"id": ids[shape["id"]], "film": new_id}])
        if twin:
            renew_landmarks(store, [new_id])
        merge_grades(store, [replace(grade, shape=ids[grade.shape]) for grade in grades])
    return new_id


def _same_shapes(shapes: list[_Row], held: list[_Row]) -> dict[str, _Row]:
    """By id, the held shape that each is: one with its outline, or with the outline that it was read with."""
    twins: dict[str, _Row] = {}
    for shape in shapes:
        now = digest(shape["outline"])
        for old in held:
            if digest(old["outline"]) in (now, shape["imported"]) or old["imported"] == now:
                twins.setdefault(shape["id"], old)
    return twins


def _shape_ids(
    store: Store, shapes: list[_Row], twins: dict[str, _Row], old_film: str, new_film: str
) -> dict[str, str]:
    ids = {shape_id: old["id"] for shape_id, old in twins.items()}
    for shape in shapes:
        if (name := shape["id"]) not in ids:
            stem = new_film + name.removeprefix(old_film) if name.startswith(f"{old_film}_") else name
            ids[name] = free_id(stem, lambda each: each in ids.values() or store.has("shapes", each))
    return ids


def _merge_film(
    store: Store, db: sqlite3.Connection, old: _Row, new: _Row, old_outlined: bool, new_outlined: bool
) -> None:
    orientation = {"facing": new["facing"], "turns": new["turns"]}
    if any(old[name] != value for name, value in orientation.items()):
        if old_outlined and new_outlined:
            raise InputError(
                f"The collection has this film already, as {old['id']}, with another facing or turned another "
                "way. Correct one of the two, and add it again."
            )
        if not old_outlined and (new["facing"] or (new["turns"] and not old["facing"])):
            reorient(store, db, old["id"], **orientation)
    changes = {"flipped": old["flipped"] or new["flipped"], "attributes": _filled(old, new)}
    if _is_calibrated(new):
        changes |= {name: new[name] for name in SCALE_COLUMNS}
    if new["image"] and not old["embedded"]:
        changes |= {name: new[name] for name in ("image", "relative_image", "image_name")}
    update(db, "films", old["id"], **changes)


def _is_calibrated(row: _Row) -> bool:
    """Whether its scale is in millimetres, and is not merely what its image file says."""
    film = film_of(row)
    info = probe_image(film.image) if film.image and film.image.is_file() else None
    return film.unit == "mm" and not (info and (info.spacing, info.unit) == (film.spacing, film.unit))


def _merged_shape(old: _Row, new: _Row) -> _Row:
    """Where both have a level, an exclusion or an attribute, the collection's stands."""
    landmarks = unpack(old["landmarks"]).copy()
    placed = [n for n in range(9) if new["corrected"] >> n & 1]
    landmarks[placed] = unpack(new["landmarks"])[placed]
    redrawn = new if digest(old["outline"]) == new["imported"] else old
    return {
        "level": old["level"] or new["level"],
        "excluded": old["excluded"] or new["excluded"],
        "attributes": _filled(old, new),
        "corrected": old["corrected"] | new["corrected"],
        "landmarks": pack(landmarks),
        "outline": redrawn["outline"],
        "source": redrawn["source"],
    }


def _filled(old: _Row, new: _Row) -> str:
    held = json.loads(old["attributes"])
    return attributes_text(held | json.loads(new["attributes"]) | held)
