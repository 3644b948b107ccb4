"""The corrections of one corner or stretch of an outline. Points are in image pixels."""

import sqlite3
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from spinegui.editing.corners import corners_near, edited_corners, settle
from spinegui.editing.orientation import ORIENTATION_DOUBTS
from spinegui.editing.review_edits import ReviewEdits, require_facing
from spinegui.errors import InputError
from spinegui.geometry.frames import upright_matrix
from spinegui.geometry.given_landmarks import still_given
from spinegui.geometry.measurements import measure
from spinegui.identity.fingerprints import identity_columns
from spinegui.records import CORNER_POSITIONS, Array, Corner, Film, Shape
from spinegui.store.rows import corrected_bits, pack, read_shape
from spinegui.store.store import update
from spinegui.store.upright import contour_of, renew_landmarks, to_pixels

if TYPE_CHECKING:
    from spinegui.imaging.radiograph import Radiograph

_LANDMARKS: dict[Corner, set[int]] = {"superior": {3, 8}, "inferior": {6, 9}}


class CornerEdits(ReviewEdits):
    """The part of `Editor` that corrects corners. A correction checks its shape, and settles that corner."""

    _last_read: "tuple[Film, Radiograph | None] | None" = None

    def remove_spur(self, shape_id: str, corner: Corner) -> None:
        """Make the `superior` or `inferior` corner a plain one."""
        from spinegui.geometry.corrections import NO_SPUR, ROOT_ROWS, plain_root, without_spur

        shape = self._read_with_outline(shape_id, corner)
        ring = without_spur(contour_of(shape), corner, shape.level)
        with self._changing("Remove spur", shape.film.id) as db:
            self._correct(db, shape, ring, [corner])
            contour = contour_of(shape := read_shape(self._store, shape_id))
            # An odd body can measure a spur on any corner. The person's word then places the root.
            if measure(contour.landmarks[None])[f"{corner}_spur_ratio"][0] > 2 * NO_SPUR:
                landmarks, row = shape.landmarks.copy(), ROOT_ROWS[corner]
                landmarks[row] = to_pixels(plain_root(contour, corner), shape.film)
                placed = corrected_bits(shape.corrected | {row + 1})
                update(db, "shapes", shape_id, landmarks=pack(landmarks), corrected=placed)

    def place_tip(
        self, shape_id: str, corner: Corner, point: ArrayLike, radiograph: "Radiograph | None" = None
    ) -> None:
        """Lead the outline through the tip of a corner, along the bone's edges where there are any.

        A `radiograph` that the caller has from `images.read` saves reading it.
        """
        from spinegui.imaging.tips import through_tip

        shape, tip = (
            self._read_with_outline(shape_id, corner),
            _points(point, "A tip is one point: x and y.", 1),
        )
        radiograph = radiograph or self._radiograph(shape.film)
        pixels, upright = radiograph.pixels if radiograph else None, upright_matrix(shape.film)
        if pixels is not None and not ((tip >= 0) & (tip <= pixels.shape[::-1])).all():
            raise InputError("The tip lies off the image.")
        ring = through_tip(contour_of(shape), corner, upright @ tip, pixels, upright)
        with self._changing("Place tip", shape.film.id) as db:
            self._correct(db, shape, ring, [corner])

    def redraw(self, shape_id: str, stroke: ArrayLike) -> None:
        """Replace the stretch between the ends of a stroke of (n, 2) points with that stroke, smoothed."""
        import shapely

        from spinegui.geometry.corrections import with_stroke

        shape = self._read_with_outline(shape_id)
        points = _points(stroke, "A stroke is two or more points, each x and y.", 2)
        upright = points @ upright_matrix(shape.film).T
        ring = with_stroke(contour_of(shape), upright)
        moved = edited_corners(shape, to_pixels(ring, shape.film))
        with self._changing("Redraw", shape.film.id) as db:
            self._correct(db, shape, ring, [*moved, *corners_near(shape, shapely.LineString(upright))])

    def settle_corner(self, shape_id: str, corner: Corner, readable: bool = True) -> None:
        """Say that the `superior` or `inferior` corner is right as it is drawn, or that it cannot be read."""
        with self._changing("Settle corner", self._read_with_facing(shape_id, corner).film.id) as db:
            settle(db, read_shape(self._store, shape_id), corner, readable)

    def _read_with_facing(self, shape_id: str, corner: Corner) -> Shape:
        """Read a shape of which it is known where this corner lies."""
        if corner not in CORNER_POSITIONS:
            raise InputError(f"The corner is superior or inferior, not {corner!r}.")
        shape = read_shape(self._store, shape_id)
        require_facing(shape.film.id, shape.film.facing)
        return shape

    def _read_with_outline(self, shape_id: str, corner: Corner = "superior") -> Shape:
        """Read a shape that has an outline to correct."""
        if (shape := self._read_with_facing(shape_id, corner)).source == "corners only":
            raise InputError(f"{shape.label} is only four corners. Trace it before you correct its outline.")
        return shape

    def _radiograph(self, film: Film) -> "Radiograph | None":
        """Read a film's image. The last one is kept, since corrections come film by film."""
        from spinegui.editing.images import Images

        if self._last_read is None or self._last_read[0] != film:
            self._last_read = film, Images(self._store, self._history).read(film.id)
        return self._last_read[1]

    def _correct(self, db: sqlite3.Connection, shape: Shape, ring: Array, corners: Sequence[Corner]) -> None:
        """Store an upright ring. Landmarks that a person had placed on these corners are found anew."""
        placed = shape.corrected.difference(*(_LANDMARKS[corner] for corner in corners))
        update(db, "shapes", shape.id, corrected=corrected_bits(placed))
        self._put_outline(db, shape, to_pixels(ring, shape.film), corners)

    def _put_outline(
        self, db: sqlite3.Connection, shape: Shape, outline: Array, settled: Sequence[Corner]
    ) -> None:
        """Store a person's outline, in image pixels. That checks the shape, unless its film's pose is in doubt."""
        identity = identity_columns(self._store, shape.id, np.asarray(outline, float))
        update(db, "shapes", shape.id, outline=pack(outline), **identity)
        if shape.given is not None:
            update(db, "shapes", shape.id, given=pack(still_given(shape.given, shape.outline, outline)))
        for corner in settled:
            settle(db, shape, corner, readable=True)
        if shape.reason not in ORIENTATION_DOUBTS:
            self._accept(db, [shape.id])
        renew_landmarks(self._store, [shape.film.id])
        self._check_order(shape.id)

    def _check_order(self, shape_id: str) -> None:
        shape = read_shape(self._store, shape_id)
        if shape.corrected and not contour_of(shape).in_order:
            raise InputError(
                "That would take one corner landmark past another: 1, 8, 9 and 4 keep their order."
            )


def _points(given: ArrayLike, complaint: str, dimensions: int) -> Array:
    try:
        points = np.asarray(given, float)
    except (TypeError, ValueError):
        raise InputError(complaint) from None
    if points.ndim != dimensions or points.shape[-1] != 2 or len(points) < 2 or not np.isfinite(points).all():
        raise InputError(complaint)
    return points
