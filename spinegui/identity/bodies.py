"""Which of an import's outlines are bodies that the collection has already, or that the import has twice."""

from collections.abc import Sequence
from sqlite3 import Row

from spinegui.formats.found import FoundShape
from spinegui.formats.levels import is_level
from spinegui.identity.places import is_copy, is_same_place, pair_places, place_of
from spinegui.records import Doubt, Note
from spinegui.store.rows import digest, pack, unpack
from spinegui.store.store import Store


def shape_rows(store: Store, film_id: str) -> list[Row]:
    """Read what tells a stored film's bodies apart."""
    return store.select("SELECT id, imported, outline FROM shapes WHERE film = ? ORDER BY id", (film_id,))


def held_bodies(shapes: Sequence[FoundShape], held: Sequence[Row], has_image: bool) -> dict[FoundShape, str]:
    """Give the id of the held shape that each found one is: by the same outline, else by where it lies.

    `held` are the `shape_rows` of the same film. Among equals, a shape with the same id is chosen first.
    """
    paired: dict[FoundShape, str] = {}
    free = {row["id"]: row for row in held}
    digests = {row["id"]: (row["imported"], digest(row["outline"])) for row in held}

    def waiting() -> list[FoundShape]:
        return [shape for shape in shapes if shape not in paired] if free else []

    def take(shape: FoundShape, name: str | None) -> None:
        if name:
            paired[shape] = free.pop(name)["id"]

    for shape in waiting():
        if shape.id in free and digest(pack(shape.outline)) in digests[shape.id]:
            take(shape, shape.id)
    for shape in waiting():
        own = digest(pack(shape.outline))
        take(shape, next((name for name in free if own in digests[name]), None))
    if not waiting():
        return paired

    places = {row["id"]: place_of(unpack(row["outline"])) for row in held}
    for shape in waiting():
        if shape.id in free and is_same_place(place_of(shape.outline), places[shape.id]):
            take(shape, shape.id)
    # Outlines without an image may each have a frame of their own, and then all lie in one place.
    every = list(places.values())
    is_heap = not has_image and any(pair_places([place], every[:n]) for n, place in enumerate(every))
    # One new id at an old place may be a frame of its own. Two bodies in their places share the film's.
    shares_frame = len(pair_places([place_of(shape.outline) for shape in shapes], every)) > 1
    rest, names = waiting(), list(free)
    for n, k in pair_places(
        [place_of(shape.outline) for shape in rest], [places[name] for name in names]
    ).items():
        shape, row = rest[n], free[names[k]]
        is_no_new_body = (shares_frame and row["imported"]) or not shape.id or shape.id in places
        if has_image or (is_no_new_body and not is_heap) or is_copy(shape.outline, unpack(row["outline"])):
            take(shape, row["id"])
    return paired


def drop_doubles(shapes: list[FoundShape]) -> list[Note]:
    """Drop the repeats among one image's outlines that have no ids, and doubt a second outline of one body."""
    notes, kept = [], list[FoundShape]()
    places = [place_of(shape.outline) for shape in shapes]
    for n, shape in enumerate(shapes):
        earlier = {} if shape.id or shape.doubt else pair_places([places[n]], places[:n])
        first = shapes[earlier[0]] if earlier else None
        is_repeat = first and first.source == shape.source and is_copy(shape.outline, first.outline)
        # Of two levels for one outline, only a person can tell the right one.
        if first and is_repeat and not (_is_level(first) and _is_level(shape) and first.level != shape.level):
            first.level = first.level or shape.level
            first.attributes = {**shape.attributes, **first.attributes}
            name = f"{shape.film.name} {shape.level or ''}".strip()
            notes.append(Note("passed over", name, "this body has the same outline twice"))
            continue
        if first and not first.doubt:
            # A whole outline is worth more than four corners.
            second = first if first.source == "corners only" != shape.source else shape
            second.doubt = Doubt.DOUBLE
        kept.append(shape)
    shapes[:] = kept
    return notes


def _is_level(shape: FoundShape) -> bool:
    return is_level(shape.level or "")
