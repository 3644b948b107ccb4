"""Body fingerprints: short texts that tell which bone a shape is, and where its two anterior corners lie.

Grades carry one wherever they go, since an id, a level and the word `superior` can all come to mean something else.
A fingerprint names nobody, is the same in any collection that took in the same files, and outlasts edits.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from sqlite3 import Row

import numpy as np

from spinegui.identity.places import Place, is_same_place, place_of
from spinegui.records import CORNER_POSITIONS, Array
from spinegui.store.rows import digest, pack, unpack
from spinegui.store.store import IN_LIST, Store, listed

_SELECT = f"""SELECT shapes.id, body_fingerprint, first_place, fingerprint, imported, outline, landmarks
    FROM shapes JOIN films ON films.id = film WHERE shapes.id {IN_LIST}"""
_NO_IMAGE = "0"
_CORNERS = (*CORNER_POSITIONS, "posterior inferior", "posterior superior")
"""Each of the last two lies diagonally across from one of the first two."""


@dataclass(frozen=True, slots=True)
class BodyFingerprint:
    """A bone on an image. As text, it is the `bone_code` of a table of grades."""

    image: str
    first_outline: str
    """Both are digests."""
    place: Place
    """Of the first outline."""
    bearings: tuple[int, ...] = ()
    """The directions in the image of the superior and the inferior corner, in degrees. spinegui 0.2 wrote none."""

    def __str__(self) -> str:
        x, y, side = self.place
        body = f"B{self.image}_{self.first_outline}_{x:.5g}_{y:.5g}_{side:.4g}"
        return "_".join([body, *map(str, self.bearings)])

    @classmethod
    def parse(cls, text: str) -> BodyFingerprint | None:
        """Return None for a text that is no fingerprint."""
        try:
            image, first, x, y, side, *bearings = text.strip().removeprefix("B").split("_")
            parsed = cls(image, first, Place(float(x), float(y), float(side)), tuple(map(int, bearings)))
        except ValueError:
            return None
        return parsed if len(bearings) in (0, 2) else None

    def is_same_body(self, other: BodyFingerprint) -> bool:
        """True if both have the same first outline or, on one image, lie in the same place."""
        is_same_outline = self.first_outline == other.first_outline
        if _NO_IMAGE in (self.image, other.image):
            return is_same_outline
        return self.image == other.image and (is_same_outline or is_same_place(self.place, other.place))

    def corner_name(self, corner: str, other: BodyFingerprint) -> str:
        """Give our name for what `other`, of the same body, calls the `superior` or the `inferior` corner."""
        if not (self.bearings and other.bearings):
            return corner
        ours = np.array([*self.bearings, *np.add(self.bearings, 180)])
        theirs = other.bearings[_CORNERS.index(corner)]
        return _CORNERS[np.cos(np.radians(ours - theirs)).argmax()]


def body_fingerprints(store: Store, shape_ids: Iterable[str]) -> dict[str, BodyFingerprint]:
    """Return the fingerprints of those of the shapes that exist, by id."""
    return {row["id"]: _fingerprint(row) for row in store.select(_SELECT, listed(shape_ids))}


def identity_columns(store: Store, shape_id: str, outline: Array) -> dict[str, str]:
    """Give the columns that say which bone a shape is once it has this outline.

    It stays the same bone for as long as it lies where its first outline did, by however many steps it is moved.
    """
    [row] = store.select(_SELECT, listed([shape_id]))
    fingerprint, place = _fingerprint(row), place_of(outline)
    first = Place(*json.loads(row["first_place"])) if row["first_place"] else place_of(unpack(row["outline"]))
    if np.isfinite(first).all() and not is_same_place(first, place):
        fingerprint, first = BodyFingerprint(_image(row), digest(pack(outline))[:10], place), place
    return {"body_fingerprint": str(fingerprint), "first_place": json.dumps(first)}


def _fingerprint(row: Row) -> BodyFingerprint:
    body = row["body_fingerprint"] and BodyFingerprint.parse(row["body_fingerprint"])
    if not body:
        first = (row["imported"] or digest(row["outline"]))[:10]
        body = BodyFingerprint(_image(row), first, place_of(unpack(row["outline"])))
    return replace(body, bearings=_bearings(row["landmarks"]))


def _image(row: Row) -> str:
    return (row["fingerprint"] or _NO_IMAGE)[:10]


def _bearings(blob: bytes) -> tuple[int, ...]:
    """Measure the diagonals from landmark 4 to 3 and from 1 to 6, which end at the roots of any spurs."""
    if len(blob) != 9 * 2 * 8 or not np.isfinite(landmarks := unpack(blob)).all():
        return ()
    x, y = (landmarks[[2, 5]] - landmarks[[3, 0]]).T
    return tuple(round(angle) % 360 for angle in np.degrees(np.arctan2(y, x)).tolist())
