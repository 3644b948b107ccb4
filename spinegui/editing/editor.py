"""Changes to films and shapes. Each is saved before it returns, and is one step of undo."""

import math
import operator
import sqlite3

import numpy as np

from spinegui.editing.corner_edits import CornerEdits
from spinegui.editing.corners import TIP_LANDMARKS, edited_corners, settle
from spinegui.editing.numbering import new_shape_ids
from spinegui.editing.orientation import reorient
from spinegui.editing.simulated_films import source_on
from spinegui.errors import FacingError, InputError
from spinegui.formats.levels import normalise_level
from spinegui.geometry.clean_up import clean_outline, is_quadrilateral
from spinegui.geometry.frames import upright_matrix
from spinegui.geometry.outline_edits import propose_level
from spinegui.identity.places import place_of
from spinegui.records import Array, DetectedBody, Facing, Source
from spinegui.records.doubts import reason_code
from spinegui.store.corners import UNCLEAR, corner_bits
from spinegui.store.rows import (
    corrected_bits,
    film_of,
    film_row,
    name_digest,
    new_shape_row,
    no_such_shape,
    pack,
    read_shape,
    read_shapes,
    unpack,
)
from spinegui.store.store import IN_LIST, listed, put, update
from spinegui.store.upright import (
    on_outline,
    renew_landmarks,
    turned_facing,
    upright_rings,
)


class Editor(CornerEdits):
    """Changes a collection's shapes and films, each as one step of undo. Points are in image pixels."""

    def add_shape(
        self, film_id: str, outline: Array, level: str | None = None, source: Source = "drawn"
    ) -> str:
        """Add an outline to a film, and return its id. Without a level, one is proposed from its neighbours."""
        with self._changing("Add outline", film_id) as db:
            return self._add(db, film_id, outline, level, source)

    def add_body(self, film_id: str, body: DetectedBody) -> str:
        """Add a body that the networks outlined where a person pointed. It is checked unless they doubt it."""
        with self._changing("Add outline", film_id) as db:
            shape_id = self._add(db, film_id, body.outline, body.level, "detected")
            film = film_of(film_row(self._store, film_id))
            update(db, "shapes", shape_id, corners=corner_bits(film, body.unclear, UNCLEAR))
            if reason := reason_code(body.reason):
                update(db, "shapes", shape_id, review="doubtful", reason=reason, doubt=float(body.doubt))
        return shape_id

    def set_outline(self, shape_id: str, outline: Array, source: Source = "drawn") -> None:
        """Replace a shape's outline. That checks the shape, and settles each corner at which it changes.

        `source` says how it was made, and is taken by a shape that was only four corners.
        """
        shape = read_shape(self._store, shape_id)
        if is_quadrilateral(clean_outline(np.asarray(outline, float) @ upright_matrix(shape.film).T)):
            source = "corners only"
        elif shape.source != "corners only":
            source = shape.source
        with self._changing("Change outline", shape.film.id) as db:
            if source != shape.source == "corners only":
                source = source_on(self._store, db, shape.film.id, source)
            update(db, "shapes", shape_id, source=source)
            self._put_outline(db, shape, outline, edited_corners(shape, outline))

    def set_landmark(self, shape_id: str, number: int, point: Array) -> None:
        """Put landmark 1 to 9 at the outline's nearest place to `point`. It then wins over the automatic one."""
        if number not in range(1, 10):
            raise InputError(f"Landmarks are numbered 1 to 9, not {number}.")
        if not np.isfinite(point).all():
            raise InputError("A landmark's x and y must be finite numbers.")
        with self._changing("Move landmark", read_shape(self._store, shape_id).film.id) as db:
            shape = read_shape(self._store, shape_id)
            landmarks = shape.landmarks.copy()
            landmarks[number - 1] = on_outline(shape, np.asarray(point, float))
            corrected = corrected_bits(shape.corrected | {int(number)})
            update(db, "shapes", shape_id, landmarks=pack(landmarks), corrected=corrected)
            if number in TIP_LANDMARKS:
                settle(db, shape, TIP_LANDMARKS[number], readable=True)
            self._check_order(shape_id)

    def reset_landmarks(self, shape_id: str) -> None:
        film_id = read_shape(self._store, shape_id).film.id
        with self._changing("Reset landmarks", film_id) as db:
            update(db, "shapes", shape_id, corrected=0)
            renew_landmarks(self._store, [film_id])

    def set_level(self, shape_id: str, level: str | None) -> None:
        """Give one body a level or another label, or with None take it away. That accepts no outline."""
        shape = read_shape(self._store, shape_id)
        with self._changing("Change level", shape.film.id) as db:
            self._number(db, {shape: normalise_level(level or "")})

    def delete_shape(self, shape_id: str) -> None:
        """Delete a shape with its grades, even if its attributes are damaged."""
        if not (rows := self._store.select("SELECT film, outline FROM shapes WHERE id = ?", (shape_id,))):
            raise no_such_shape(self._store, shape_id)
        film_id, outline = rows[0]
        with self._changing("Delete shape", film_id) as db:
            place = (film_id, *place_of(unpack(outline)))
            db.execute("INSERT OR IGNORE INTO deleted_places VALUES (?, ?, ?, ?)", place)
            _delete_shapes(db, [shape_id])

    def delete_film(self, film_id: str) -> None:
        """Delete a film with its shapes and their grades. The image file stays where it is."""
        with self._changing("Delete film", film_id, with_picture=True) as db:
            row = film_row(self._store, film_id)
            _delete_shapes(db, self._shape_ids(film_id))
            put(
                db,
                "deleted",
                [{"kind": "film", "id": name_digest(row["name"]), "imported": row["fingerprint"] or ""}],
            )
            db.execute("DELETE FROM deleted_places WHERE film = ?", (film_id,))
            db.execute("DELETE FROM pictures WHERE film = ?", (film_id,))
            db.execute("DELETE FROM films WHERE id = ?", (film_id,))
        self._store.has_deleted = True

    def set_facing(self, film_id: str, facing: Facing) -> None:
        if facing not in ("left", "right"):
            raise InputError(f"The facing is left or right, not {facing!r}.")
        if film_row(self._store, film_id)["facing"] != facing:
            self._reorient("Change facing", film_id, facing=facing)

    def turn(self, film_id: str, quarters: int) -> None:
        """Turn a film clockwise, to bring superior to the top. Half a turn takes the front to the other side."""
        row = film_row(self._store, film_id)
        turns, facing = (row["turns"] + operator.index(quarters)) % 4, row["facing"]
        if turns != row["turns"]:
            facing = facing and turned_facing(facing, row["turns"], turns)
            self._reorient("Turn film", film_id, turns=turns, facing=facing)

    def flip(self, film_id: str) -> None:
        """Show a film mirrored, or no longer so."""
        with self._changing("Flip film", film_id) as db:
            update(db, "films", film_id, flipped=not film_row(self._store, film_id)["flipped"])

    def calibrate(self, film_id: str, start: Array, end: Array, millimetres: float) -> None:
        """Set the size of a pixel from two points whose true distance is known."""
        with self._changing("Calibrate", film_id) as db:
            spacing = np.array(film_of(film_row(self._store, film_id)).spacing)
            length = float(np.linalg.norm(np.subtract(end, start) * spacing))
            if not (length > 0 and 0 < millimetres < math.inf):
                raise InputError("Calibrating needs two different points and a length above 0.")
            width, height = (spacing * millimetres / length).tolist()
            update(db, "films", film_id, pixel_width=width, pixel_height=height, unit="mm")

    def _add(
        self, db: sqlite3.Connection, film_id: str, outline: Array, level: str | None, source: Source
    ) -> str:
        film = film_of(film_row(self._store, film_id))
        if film.facing is None:
            raise FacingError(f"Say on which side of {film_id} the patient's front lies before outlining.")
        outline = np.asarray(outline, float)
        ring = clean_outline(outline @ upright_matrix(film).T)
        others = read_shapes(self._store, "film", [film_id])
        rings = upright_rings([other.outline for other in others], [film] * len(others))[0].rings
        neighbours = [(each, other.level) for each, other in zip(rings, others, strict=True) if len(each)]
        level = normalise_level(level) if level else propose_level(ring, neighbours)
        [shape_id] = new_shape_ids(self._store, film, [outline], others, {})
        source = "corners only" if is_quadrilateral(ring) else source_on(self._store, db, film_id, source)
        put(db, "shapes", [new_shape_row(shape_id, film_id, outline, level, source)])
        update(db, "films", film_id, reason=None)
        renew_landmarks(self._store, [film_id])
        return shape_id

    def _reorient(self, label: str, film_id: str, **values: object) -> None:
        with self._changing(label, film_id) as db:
            reorient(self._store, db, film_id, **values)


def _delete_shapes(db: sqlite3.Connection, ids: list[str]) -> None:
    rows = db.execute(f"SELECT id, coalesce(imported, '') FROM shapes WHERE id {IN_LIST}", listed(ids))
    put(db, "deleted", [{"kind": "shape", "id": name_digest(name), "imported": mark} for name, mark in rows])
    db.execute(f"DELETE FROM grades WHERE shape {IN_LIST}", listed(ids))
    db.execute(f"DELETE FROM shapes WHERE id {IN_LIST}", listed(ids))
