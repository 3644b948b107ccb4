"""Turning a film or changing its facing, and what that does to the review of its shapes."""

import sqlite3

from spinegui.identity.film_verdicts import judge_film
from spinegui.records import Doubt, Shape
from spinegui.records.doubts import WRONG_POSES
from spinegui.store.rows import doubt_columns, film_of, film_row, read_shapes
from spinegui.store.store import Store, update
from spinegui.store.upright import renew_landmarks

FACING_DOUBTS = {"right": Doubt.FACES_LEFT, "left": Doubt.FACES_RIGHT}
"""By a film's facing, the doubt about it if its picture shows the other."""
ORIENTATION_DOUBTS = (
    *FACING_DOUBTS.values(),
    *WRONG_POSES,
    Doubt.FACING_UNSURE,
    Doubt.NO_FACING,
    Doubt.NOT_UPRIGHT,
)
"""The doubts about how a whole film faces or lies, which no edit of one outline lifts."""
_BY_FACING = (Doubt.TRAILING, Doubt.BEHIND_A_BODY)
"""The doubts about an outline that depend on where its front is."""


def reorient(store: Store, db: sqlite3.Connection, film_id: str, **pose: object) -> None:
    """Change a film's `facing` or `turns`. The caller keeps the grades: see `keeping_work`.

    Detections that nobody has accepted were made for the old pose, so they are doubtful until they are made again.
    Other doubts about the pose are judged anew. Landmarks that were placed by hand named other corners, so they go.
    """
    before = film_of(film_row(store, film_id))
    update(db, "films", film_id, **pose, outlined=None, reason=None)
    db.execute("UPDATE shapes SET corrected = 0 WHERE film = ? AND corrected", (film_id,))
    shapes = read_shapes(store, "film", [film_id])
    if any(shape.review != "checked" for shape in shapes):
        verdicts = judge_film(store, shapes)
        for n, shape in enumerate(shapes):
            reason = _new_doubt(shape, verdicts.get(n), is_turned=shape.film.turns != before.turns)
            if reason != shape.reason:
                _set_doubt(db, shape, reason)
    renew_landmarks(store, [film_id])


def _new_doubt(shape: Shape, verdict: str | None, is_turned: bool) -> str | None:
    """Give a shape's doubt in its film's new pose. `verdict` is what its outline says in that pose."""
    if shape.review == "unchecked" or (shape.source == "detected" and shape.reason in ORIENTATION_DOUBTS):
        return Doubt.REORIENTED
    if shape.reason in FACING_DOUBTS.values() and is_turned and shape.film.facing:
        return FACING_DOUBTS[shape.film.facing]  # Turning leaves the front on the same side of the bone.
    return verdict if shape.reason in (*ORIENTATION_DOUBTS, *_BY_FACING) else shape.reason


def _set_doubt(db: sqlite3.Connection, shape: Shape, reason: str | None) -> None:
    """Give a shape another doubt, or none. One that was excluded only for its old doubt is let in again."""
    excluded = None if shape.excluded == shape.reason else shape.excluded
    update(db, "shapes", shape.id, excluded=excluded, **doubt_columns(reason))
