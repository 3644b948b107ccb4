"""Keeping what the networks have found on a film, and the lists of films that wait for them or teach them."""

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import replace

from spinegui.editing.numbering import levels_by_place, new_shape_ids
from spinegui.editing.orientation import ORIENTATION_DOUBTS
from spinegui.editing.simulated_films import source_on
from spinegui.identity.places import Place, pair_outlines, pair_places, place_of
from spinegui.records import LEVELS, DetectedBody, Detection, Doubt, Film, Shape
from spinegui.records.doubts import reason_code
from spinegui.store.corners import SETTLED, UNCLEAR, corner_bits
from spinegui.store.grades import is_judged
from spinegui.store.rows import film_of, film_row, name_digest, new_shape_row, read_shapes
from spinegui.store.store import IN_LIST, Store, listed, put, update
from spinegui.store.upright import renew_landmarks, turned_facing, upright_rings

_UNEDITED = f"""SELECT * FROM shapes WHERE film = ? AND review != 'checked' AND imported IS NULL
    AND body_fingerprint IS NULL AND NOT corrected AND NOT corners & {SETTLED}"""
_TO_OUTLINE = f"""SELECT id FROM films WHERE (embedded OR image NOT NULL) AND outlined IS NULL
    AND (NOT EXISTS (SELECT 1 FROM shapes WHERE film = films.id) OR id IN (
        SELECT film FROM shapes WHERE review != 'checked' AND reason = '{reason_code(Doubt.REORIENTED)}'
    )) ORDER BY id"""
_TO_RENEW = """SELECT id FROM films WHERE (embedded OR image NOT NULL) AND (reason NOT NULL
    OR id IN (SELECT film FROM shapes WHERE review != 'checked' AND source = 'detected'))"""
_TO_TEACH = """SELECT * FROM films WHERE (embedded OR image NOT NULL) AND facing NOT NULL
    AND EXISTS (SELECT 1 FROM shapes WHERE film = films.id AND review = 'checked' AND excluded IS NULL)"""


def films_to_outline(store: Store, again: bool) -> list[str]:
    return [row[0] for row in store.select(f"{_TO_RENEW} UNION {_TO_OUTLINE}" if again else _TO_OUTLINE)]


def films_to_teach(store: Store) -> list[Film]:
    return [film_of(row) for row in store.select(_TO_TEACH)]


def save_detection(store: Store, db: sqlite3.Connection, film_id: str, detection: Detection) -> list[str]:
    """Store what the networks found, in place of their earlier shapes. Returns the ids of the shapes that it made.

    A body at the place of an earlier detection takes its id. A detection that has grades, marks or attributes stays
    as it is, unless it was made for another facing: then it gets the new outline, and keeps those.
    """
    shapes, source = read_shapes(store, "film", [film_id]), source_on(store, db, film_id, "detected")
    unedited = {row["id"]: row for row in store.select(_UNEDITED, (film_id,))}
    stale = [shape for shape in shapes if shape.id in unedited and not _has_work(store, unedited[shape.id])]
    kept = [shape for shape in shapes if shape not in stale]
    outdated = [shape for shape in kept if shape.id in unedited and shape.reason == Doubt.REORIENTED]
    standing, earlier = [shape for shape in kept if shape not in outdated], [*stale, *outdated]
    db.execute(f"DELETE FROM shapes WHERE id {IN_LIST}", listed(shape.id for shape in stale))
    _orient(store, db, film_id, detection, bool(kept))
    film = film_of(row := film_row(store, film_id))

    taken = [*(place_of(shape.outline) for shape in standing), *deleted_places(store, film_id)]
    bodies = [body for body in detection.bodies if not pair_places([place_of(body.outline)], taken)]
    unusable = upright_rings([body.outline for body in bodies], [film] * len(bodies))[0].refused
    bodies = [body for n, body in enumerate(bodies) if n not in unusable]

    pairs = pair_outlines((body.outline for body in bodies), (shape.outline for shape in earlier))
    renewed = {n: earlier[k] for n, k in pairs.items()}
    given = {n: shape.id for n, shape in renewed.items()}
    ids = new_shape_ids(store, film, [body.outline for body in bodies], kept, given)
    levels = _levels(film, bodies, standing, renewed if row["numbered"] else None)
    for shape_id, body, level in zip(ids, bodies, levels, strict=True):
        reason = body.reason or (None if film.facing else Doubt.NO_FACING)
        columns = {
            **new_shape_row(shape_id, film_id, body.outline, level, source),
            "review": "doubtful" if reason else "unchecked",
            "reason": reason_code(reason),
            "doubt": float(body.doubt),
            "corners": _unclear_bits(film, detection, body),
        }
        if old := unedited.get(shape_id):
            excluded = None if old["excluded"] == Doubt.REORIENTED else old["excluded"]
            columns |= {"attributes": old["attributes"], "excluded": excluded, "set_aside": old["set_aside"]}
        put(db, "shapes", [columns])
    for shape in stale:
        if shape.id not in ids:
            db.execute("INSERT OR IGNORE INTO deleted VALUES ('shape', ?, '')", (name_digest(shape.id),))
    reason, negative = None if kept else reason_code(detection.reason), film.negative != detection.negative
    update(db, "films", film_id, outlined=True, reason=reason, negative=negative)
    renew_landmarks(store, [film_id])
    return ids


def deleted_places(store: Store, film_id: str) -> list[Place]:
    rows = store.select("SELECT x, y, side FROM deleted_places WHERE film = ?", (film_id,))
    return [Place(*row) for row in rows]


def _has_work(store: Store, row: sqlite3.Row) -> bool:
    """True if a shape has been excluded, described or judged."""
    return row["excluded"] is not None or row["attributes"] != "{}" or is_judged(store, row["id"])


def _orient(store: Store, db: sqlite3.Connection, film_id: str, detection: Detection, outlined: bool) -> None:
    """Give a film the detected facing and turn, unless the data or a person gave it one."""
    row = film_row(store, film_id)
    if row["facing"] is None and detection.facing:
        turns = row["turns"] if outlined or row["turns"] else detection.turns % 4
        facing = turned_facing(detection.facing, detection.turns % 4, turns)
        update(db, "films", film_id, facing=facing, turns=turns)


def _unclear_bits(film: Film, detection: Detection, body: DetectedBody) -> int:
    """Give the `corners` of a detected body. All are marked if the pose, and so which was meant, is in doubt."""
    if body.unclear and (film.facing is None or body.reason in ORIENTATION_DOUBTS):
        return UNCLEAR
    seen = replace(film, facing=detection.facing, turns=detection.turns % 4) if detection.facing else film
    return corner_bits(seen, body.unclear, UNCLEAR)


def _levels(
    film: Film,
    bodies: Sequence[DetectedBody],
    standing: Sequence[Shape],
    numbered: Mapping[int, Shape] | None,
) -> list[str | None]:
    """Give the new bodies their levels: counted from those that a person has given or accepted, if there are any.

    On a film that a person has numbered, `numbered` has the shape that each body renews, whose level it keeps.
    """
    trusted = [shape for shape in standing if numbered is not None or shape.review == "checked"]
    given = {n: shape.level for n, shape in (numbered or {}).items()}
    given |= {n: shape.level for n, shape in enumerate(trusted, len(bodies))}
    levels = [body.level for body in bodies]
    if known := {n: str(level) for n, level in given.items() if level in LEVELS}:
        outlines = [*(body.outline for body in bodies), *(shape.outline for shape in trusted)]
        levels = levels_by_place(film, outlines, known)
    return [given.get(n, levels[n]) for n in range(len(bodies))]
