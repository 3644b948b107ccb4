"""Copying a film, with all the work done on it, from one collection into another."""

import json
import sqlite3
from dataclasses import replace
from functools import partial
from typing import Any

from spinegui.editing.editor import free_id
from spinegui.editing.history import History
from spinegui.editing.images import SCALE_COLUMNS
from spinegui.editing.kept_work import keeping_work, merge_grades
from spinegui.editing.numbering import is_used
from spinegui.editing.orientation import reorient
from spinegui.editing.review import deleted_places
from spinegui.editing.review_edits import film_scope
from spinegui.errors import InputError
from spinegui.identity.films import same_film
from spinegui.identity.fingerprints import body_fingerprints, identity_columns
from spinegui.identity.patients import Headers, header_of, is_generated_subject, unite_subjects
from spinegui.identity.places import is_copy, pair_outlines
from spinegui.store.grades import read_grades
from spinegui.store.rows import (
    attributes_text,
    digest,
    film_of,
    film_row,
    image_columns,
    pack,
    unpack,
)
from spinegui.store.store import Store, put, update
from spinegui.store.upright import renew_landmarks

_Row = dict[str, Any]


def adopt_film(store: Store, history: History, source: Store, film_id: str) -> str:
    """Copy a film from `source`, or merge it into the same film in `store`. Returns its id there."""
    store.refuse_if_demo()
    with source.reading():
        film = dict(film_row(source, film_id))
        shapes = [dict(row) for row in source.select("SELECT * FROM shapes WHERE film = ?", (film_id,))]
        pictures = source.select("SELECT data FROM pictures WHERE film = ?", (film_id,))
        deleted = deleted_places(source, film_id)
        grades = read_grades(source, [shape["id"] for shape in shapes])
    if image := film_of(film, source.path.parent).image:
        film |= image_columns(store, image)
    headers, fellows = Headers(store), []
    if film["patient"]:  # Its code was keyed with the other collection's secret.
        info = header_of(film)
        film |= headers.columns(info) if info else {"patient": None}
        fellows = headers.films_of([info] if info else [])
        if is_generated_subject(film["subject"]):
            film["subject"] = film_id
    with history.editing("Add film") as edit:
        db, known_film = edit.db, same_film(store, film)
        new_id = edit.film = (
            known_film["id"] if known_film else free_id(film_id, lambda name: store.has("films", name))
        )
        held = [dict(row) for row in store.select("SELECT * FROM shapes WHERE film = ?", (new_id,))]
        known_shapes = _same_shapes(shapes, held)
        ids = _shape_ids(store, shapes, known_shapes, film_id, new_id)
        scope = film_scope(new_id, film["name"], [*ids.values(), *(row["id"] for row in held)], True)
        edit.watch({**scope, ("films", "id"): [new_id, *fellows]})
        with keeping_work(store, db, [new_id]):
            if known_film:
                _merge_film(store, db, dict(known_film), film, bool(held), bool(shapes))
            else:
                subject = new_id if film["subject"] == film_id else film["subject"]
                put(db, "films", [film | {"id": new_id, "subject": subject}])
                put(db, "pictures", [{"film": new_id, "data": row[0]} for row in pictures])
            for shape in shapes:
                if old := known_shapes.get(shape["id"]):
                    update(db, "shapes", old["id"], **_merged_shape(store, old, shape))
                else:
                    put(db, "shapes", [shape | {"id": ids[shape["id"]], "film": new_id}])
            if known_film:
                renew_landmarks(store, [new_id])
        put(db, "deleted_places", [{"film": new_id, **place._asdict()} for place in deleted])
        unite_subjects(store, db, [new_id])
        headers.spellings.save(store, db)
        bodies = body_fingerprints(store, ids.values())
        merge_grades(store, db, {replace(g, shape=ids[g.shape]): bodies[ids[g.shape]] for g in grades})
    return new_id


def _same_shapes(shapes: list[_Row], held: list[_Row]) -> dict[str, _Row]:
    """Find the held shape that each shape is, by id."""
    ours, theirs = ([unpack(row["outline"]) for row in rows] for rows in (shapes, held))
    return {shapes[n]["id"]: held[k] for n, k in pair_outlines(ours, theirs).items()}


def _shape_ids(
    store: Store, shapes: list[_Row], known_shapes: dict[str, _Row], old_film: str, new_film: str
) -> dict[str, str]:
    taken = partial(is_used, store) if store.has("films", new_film) else partial(store.has, "shapes")
    ids = {shape_id: old["id"] for shape_id, old in known_shapes.items()}
    for shape in shapes:
        if (name := shape["id"]) not in ids:
            stem = new_film + name.removeprefix(old_film) if name.startswith(f"{old_film}_") else name
            ids[name] = free_id(stem, lambda each: each in ids.values() or taken(each))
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
    if new["numbered"]:
        changes["numbered"] = True
    if new["outlined"]:
        changes["negative"] = new["negative"]
    if _is_calibrated(new):
        changes |= {name: new[name] for name in SCALE_COLUMNS}
    if new["image"] and not old["embedded"]:
        changes |= {name: new[name] for name in ("image", "relative_image", "image_name")}
    update(db, "films", old["id"], **changes)


def _is_calibrated(row: _Row) -> bool:
    """Tell whether a film's scale is in millimetres, and is not merely what its image file says."""
    film, info = film_of(row), header_of(row)
    return film.unit == "mm" and not (info and (info.spacing, info.unit) == (film.spacing, film.unit))


def _merged_shape(store: Store, old: _Row, new: _Row) -> _Row:
    """Merge two rows of one body.

    The collection's level, exclusion, attributes and outline stand, unless the other is a person's work on them.
    """
    landmarks = unpack(old["landmarks"]).copy()
    placed = [n for n in range(9) if new["corrected"] >> n & 1]
    landmarks[placed] = unpack(new["landmarks"])[placed]
    is_checked = old["review"] != "checked" and new["review"] == "checked"
    is_edited = digest(old["outline"]) == new["imported"]
    is_drawn = new["review"] == "checked" and new["imported"] != digest(new["outline"])
    if is_drawn and not (is_checked or is_edited or is_copy(unpack(old["outline"]), unpack(new["outline"]))):
        raise InputError(
            f"The collection has this film already, and another outline of the body {old['id']}. "
            "Delete one of the two outlines, and add the film again."
        )
    taken = new if is_checked or is_edited else old
    return {
        "level": (new["level"] if is_checked else None) or old["level"] or new["level"],
        "excluded": old["excluded"] or new["excluded"],
        "attributes": _filled(old, new),
        "corrected": old["corrected"] | new["corrected"],
        "landmarks": pack(landmarks),
        **({} if taken is old else identity_columns(store, old["id"], unpack(new["outline"]))),
    } | {name: taken[name] for name in ("outline", "source", "review", "reason", "doubt", "corners", "given")}


def _filled(old: _Row, new: _Row) -> str:
    held = json.loads(old["attributes"])
    return attributes_text(held | json.loads(new["attributes"]) | held)
