"""Where on an outline an unclear corner lies, and settling it: by a person's word, or by an edit there."""

import sqlite3
from collections.abc import Set
from typing import TYPE_CHECKING

import numpy as np

from spinegui.geometry.frames import upright_matrix
from spinegui.geometry.measurements import depths
from spinegui.records import Array, Corner, Shape
from spinegui.store.corners import with_settled
from spinegui.store.store import update

if TYPE_CHECKING:
    from shapely import Geometry

TIP_LANDMARKS: dict[int, Corner] = {8: "superior", 9: "inferior"}
_REACH, _LEAST_CHANGE = 0.2, 0.01
"""In depths: how far round its tip a corner reaches, and how far the outline must move there to count as edited."""


def settle(db: sqlite3.Connection, shape: Shape, corner: Corner, readable: bool) -> None:
    (bits,) = db.execute("SELECT corners FROM shapes WHERE id = ?", (shape.id,)).fetchone()
    update(db, "shapes", shape.id, corners=with_settled(bits, shape.film, corner, readable))


def edited_corners(shape: Shape, outline: Array) -> list[Corner]:
    """Find the corners of a shape at which a new outline, in image pixels, differs from its own."""
    if len(shape.outline) < 3 or not (
        np.isfinite(shape.outline).all() and np.isfinite(shape.landmarks).all()
    ):
        return []  # It is damaged, and is being drawn again.
    import shapely

    matrix = upright_matrix(shape.film).T
    least = _LEAST_CHANGE * float(depths(shape.landmarks @ matrix))
    old, new = (shapely.LinearRing(np.asarray(each, float) @ matrix) for each in (shape.outline, outline))
    return corners_near(shape, old.difference(new.buffer(least)).union(new.difference(old.buffer(least))))


def corners_near(shape: Shape, upright: "Geometry") -> list[Corner]:
    """Find the corners of a shape that some upright lines come near."""
    import shapely

    landmarks = shape.landmarks @ upright_matrix(shape.film).T
    reach = _REACH * float(depths(landmarks))
    return [
        corner
        for number, corner in TIP_LANDMARKS.items()
        if upright.dwithin(shapely.Point(landmarks[number - 1]), reach)
    ]


def split_at_corners(path: Array, landmarks: Array, unclear: Set[Corner]) -> tuple[list[Array], list[Array]]:
    """Cut a (k, 2) path into the pieces that are clear, and those that lie at an unclear corner, to draw them apart.

    The path and its body's landmarks may be in any frame that has square units.
    """
    if not unclear or len(path) < 2:
        return [path], []
    import shapely

    tips = [landmarks[number - 1] for number, corner in TIP_LANDMARKS.items() if corner in unclear]
    line, near = shapely.LineString(path), shapely.MultiPoint(tips).buffer(_REACH * depths(landmarks))
    clear, guessed = (
        [shapely.get_coordinates(piece) for piece in shapely.get_parts(part) if piece.length]
        for part in (line.difference(near), line.intersection(near))
    )
    return clear, guessed
