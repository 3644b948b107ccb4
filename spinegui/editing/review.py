"""Keeping what the networks have found on a film, and the lists of films that wait for them or for a person."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from spinegui.editing.numbering import levels_by_place, new_shape_ids
from spinegui.editing.simulated_films import source_on
from spinegui.identity.film_verdicts import judge_shapes
from spinegui.identity.places import Place, pair_places, place_of
from spinegui.records import LEVELS, DetectedBody, Detection, Doubt, Film, Shape
from spinegui.records.doubts import WRONG_POSES, reason_code
from spinegui.store.corners import SETTLED, UNCLEAR, corner_bits
from spinegui.store.grades import is_judged
from spinegui.store.rows import film_of, film_row, name_digest, new_shape_row, read_shapes
from spinegui.store.store import IN_LIST, Store, listed, put, update
from spinegui.store.upright import renew_landmarks, turned_facing, upright_rings

_POSE_DOUBTS = (Doubt.FACING_UNSURE, Doubt.FACES_LEFT, Doubt.FACES_RIGHT, Doubt.NOT_UPRIGHT)
_TO_OUTLINE = """SELECT id FROM films WHERE (embedded OR image NOT NULL) AND outlined IS NULL
    AND NOT EXISTS (SELECT 1 FROM shapes WHERE film = films.id) ORDER BY id"""
_TO_RENEW = """SELECT id FROM films WHERE (embedded OR image NOT NULL) AND (reason NOT NULL
    OR id IN (SELECT film FROM shapes WHERE review != 'checked' AND source = 'detected'))"""
_TO_TEACH = """SELECT * FROM films WHERE (embedded OR image NOT NULL) AND facing NOT NULL
    AND EXISTS (SELECT 1 FROM shapes WHERE film = films.id AND review = 'checked' AND excluded IS NULL)"""
_TO_REVIEW = """SELECT film FROM (
        SELECT film, review = 'doubtful' AS doubtful, coalesce(doubt, 1) AS doubt FROM shapes
            WHERE review != 'checked' AND excluded IS NULL
        UNION ALL SELECT id, 1, 1 FROM films WHERE reason NOT NULL
    ) GROUP BY film ORDER BY max(doubtful) DESC, max(doubt) DESC, film"""


def films_to_outline(store: Store, again: bool) -> list[str]:
    return [row[0] for row in store.select(f"{_TO_RENEW} UNION {_TO_OUTLINE}" if again else _TO_OUTLINE)]


def films_to_teach(store: Store) -> list[Film]:
    return [film_of(row) for row in store.select(_TO_TEACH)]


def films_to_review(store: Store) -> list[str]:
    return [row[0] for row in store.select(_TO_REVIEW)]


def save_detection(store: Store, db: sqlite3.Connection, film_id: str, detection: Detection) -> list[str]:
    """Returns the ids of the shapes that it made. One at the place of an earlier detection takes its id."""
    shapes, source = read_shapes(store, "film", [film_id]), source_on(store, db, film_id, "detected")
    stale = _untouched(store, film_id, shapes)
    kept = [shape for shape in shapes if shape not in stale]
    db.execute(f"DELETE FROM shapes WHERE id {IN_LIST}", listed(shape.id for shape in stale))
    _orient(store, db, film_id, detection, bool(kept))
    film = film_of(film_row(store, film_id))

    taken = [*(place_of(shape.outline) for shape in kept), *deleted_places(store, film_id)]
    bodies = [body for body in detection.bodies if not pair_places([place_of(body.outline)], taken)]
    unusable = upright_rings([body.outline for body in bodies], [film] * len(bodies))[0].refused
    bodies = [body for n, body in enumerate(bodies) if n not in unusable]

    earlier = pair_places([place_of(b.outline) for b in bodies], [place_of(s.outline) for s in stale])
    given = {n: stale[old].id for n, old in earlier.items()}
    ids = new_shape_ids(store, film, [body.outline for body in bodies], kept, given)
    for shape_id, body, level in zip(ids, bodies, _levels(bodies, kept), strict=True):
        reason = body.reason or (None if film.facing else Doubt.NO_FACING)
        review = "doubtful" if reason else "unchecked"
        row = new_shape_row(shape_id, film_id, body.outline, level, source)
        row |= {"review": review, "reason": reason_code(reason), "doubt": float(body.doubt)}
        put(db, "shapes", [row | {"corners": _unclear_bits(film, detection, body)}])
    for old in set(range(len(stale))) - set(earlier.values()):
        db.execute("INSERT OR IGNORE INTO deleted VALUES ('shape', ?, '')", (name_digest(stale[old].id),))
    reason, negative = None if kept else reason_code(detection.reason), film.negative != detection.negative
    update(db, "films", film_id, outlined=True, reason=reason, negative=negative)
    renew_landmarks(store, [film_id])
    return ids


def judge_pose_again(store: Store, db: sqlite3.Connection, film_id: str) -> None:
    """Shapes that were doubtful because their film lay wrongly are judged anew once it has been turned."""
    shapes = read_shapes(store, "film", [film_id])
    if not any(shape.reason in WRONG_POSES for shape in shapes):
        return
    causes = judge_shapes(shapes)
    for n, shape in enumerate(shapes):
        if shape.reason not in WRONG_POSES:
            continue
        if reason := causes.get(n):
            update(db, "shapes", shape.id, reason=reason_code(reason))
        elif shape.source == "detected":
            update(db, "shapes", shape.id, review="unchecked", reason=None)
        else:
            update(db, "shapes", shape.id, review="checked", reason=None, doubt=None)


def deleted_places(store: Store, film_id: str) -> list[Place]:
    rows = store.select("SELECT x, y, side FROM deleted_places WHERE film = ?", (film_id,))
    return [Place(*row) for row in rows]


def _untouched(store: Store, film_id: str, shapes: Sequence[Shape]) -> list[Shape]:
    """The detections that nobody has accepted, changed, excluded, described or judged."""
    statement = f"""SELECT id FROM shapes WHERE film = ? AND review != 'checked' AND excluded IS NULL
        AND imported IS NULL AND attributes = '{{}}' AND NOT corners & {SETTLED}"""
    ids = {row[0] for row in store.select(statement, (film_id,))}
    return [shape for shape in shapes if shape.id in ids and not is_judged(store, shape.id)]


def _orient(store: Store, db: sqlite3.Connection, film_id: str, detection: Detection, outlined: bool) -> None:
    """A facing or a turn that the data or a person gave stands."""
    row = film_row(store, film_id)
    if row["facing"] is None and detection.facing:
        turns = row["turns"] if outlined or row["turns"] else detection.turns % 4
        facing = turned_facing(detection.facing, detection.turns % 4, turns)
        update(db, "films", film_id, facing=facing, turns=turns)


def _unclear_bits(film: Film, detection: Detection, body: DetectedBody) -> int:
    """The `corners` of a detected body. Where its pose is in doubt, so is which corner was meant: all are marked."""
    if body.unclear and (film.facing is None or body.reason in _POSE_DOUBTS):
        return UNCLEAR
    seen = replace(film, facing=detection.facing, turns=detection.turns % 4) if detection.facing else film
    return corner_bits(seen, body.unclear, UNCLEAR)


def _levels(bodies: Sequence[DetectedBody], kept: Sequence[Shape]) -> list[str | None]:
    """Where a person has numbered the film, the new bodies are counted from theirs."""
    known = [shape for shape in kept if shape.review == "checked" and shape.level in LEVELS]
    if not known:
        return [body.level for body in bodies]
    outlines = [*(shape.outline for shape in known), *(body.outline for body in bodies)]
    levels = levels_by_place(known[0].film, outlines, {n: str(shape.level) for n, shape in enumerate(known)})
    return levels[len(known) :]
