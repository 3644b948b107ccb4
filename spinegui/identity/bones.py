"""A short text that tells which bone a shape is, for grades that travel between collections.

It is made of digests of the film's image and of the shape's first outline, and of where that lay. So it
names nobody, is the same in any collection that took in the same files, and outlasts edits.
"""

from collections.abc import Iterable

import numpy as np
import xxhash

from spinegui.identity.places import Place, pair_places, place_of
from spinegui.store.store import IN_LIST, Store, listed

_SELECT = f"""SELECT shapes.id, bone, fingerprint, imported, outline
    FROM shapes JOIN films ON films.id = film WHERE shapes.id {IN_LIST}"""
_NO_IMAGE = "0"


def bones_of(store: Store, shape_ids: Iterable[str]) -> dict[str, str]:
    bones = {}
    for shape_id, bone, fingerprint, imported, outline in store.select(_SELECT, listed(shape_ids)):
        image = (fingerprint or _NO_IMAGE)[:10]
        if bone is None:
            first = (imported or xxhash.xxh3_64_hexdigest(outline))[:10]
            place = place_of(np.frombuffer(outline, "<f8").reshape(-1, 2))
            bone = f"B{image}_{first}_{place.x:.5g}_{place.y:.5g}_{place.side:.4g}"
        bones[shape_id] = bone
    return bones


def is_same_bone(one: str, other: str) -> bool:
    """On one image, a body that lies in the same place. Without images, the same first outline."""
    try:
        (image, first, place), (other_image, other_first, other_place) = _parts(one), _parts(other)
    except ValueError:
        return False
    if _NO_IMAGE in (image, other_image):
        return first == other_first
    return image == other_image and bool(first == other_first or pair_places([place], [other_place]))


def _parts(bone: str) -> tuple[str, str, Place]:
    image, first, x, y, side = bone.strip().removeprefix("B").split("_")
    return image, first, Place(float(x), float(y), float(side))
