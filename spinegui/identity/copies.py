"""One image under two names, and one body outlined twice on it."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from sqlite3 import Row

import numpy as np

from spinegui.errors import InputError
from spinegui.formats.film_fields import agree
from spinegui.formats.found import FoundFilm, FoundShape
from spinegui.formats.levels import is_level
from spinegui.identity.known_films import shape_rows
from spinegui.identity.places import is_copy, pair_places, place_of
from spinegui.progress import watched
from spinegui.records import Array, Doubt, Note, Progress
from spinegui.store.rows import unpack
from spinegui.store.store import IN_LIST, Store, listed

_STATED = ("subject", "facing", "spacing", "unit", "turns")


@dataclass
class Copies:
    notes: list[Note] = field(default_factory=list)
    fellows: dict[FoundFilm, FoundFilm | Row] = field(default_factory=dict)
    """A film that outlines the bodies of the same image differently stays apart, but is of that subject."""


def join_copies(
    store: Store, shapes: dict[FoundFilm, list[FoundShape]], stored: dict[FoundFilm, Row], progress: Progress
) -> Copies:
    """Adds to `stored` the films that are there under another name, and takes copies out of `shapes`."""
    films: dict[str, list[FoundFilm]] = defaultdict(list)
    for film in sorted(shapes, key=lambda film: (film not in stored, not shapes[film], len(film.name))):
        if film.info:
            films[film.info.fingerprint].append(film)
    select = f"SELECT * FROM films WHERE fingerprint {IN_LIST} ORDER BY rowid DESC"
    rows = {row["fingerprint"]: row for row in store.select(select, listed(films))}
    claimed, copies = {row["id"] for row in stored.values()}, Copies()
    for mark in watched(films, "Looking for copies", progress):
        first, *others = films[mark]
        others = [film for film in others if film not in stored]
        row = rows.get(mark) if first not in stored else None
        if not (row or others) or _is_blank(first):
            continue
        if row:
            held = [unpack(shape["outline"]) for shape in shape_rows(store, row["id"])]
            other_person = first.subject and row["subject"] not in (first.subject, row["id"])
            if row["id"] in claimed or other_person or _differ(shapes[first], held):
                copies.fellows[first] = row
            else:
                stored[first] = row
                copies.notes.append(Note("remark", first.name, f"its image is that of the film {row['id']}"))
        for film in others:
            if _differ(shapes[film], [shape.outline for shape in shapes[first]]) or not _agree(first, film):
                copies.fellows[film] = first
                continue
            for shape in shapes.pop(film):
                shape.film = first
                if not any(is_copy(shape.outline, other.outline) for other in shapes[first]):
                    shapes[first].append(shape)
            cause = f"its image is a copy of that of {first.name}"
            copies.notes.append(Note("passed over", str(film.image or film.origin), cause))
    return copies


def _is_blank(film: FoundFilm) -> bool:
    """A stand-in for images that could not be shared, which says nothing of whose film it is."""
    from spinegui.imaging.reader import read_preview

    with suppress(InputError):
        return not np.ptp(read_preview(film.image or film.embedded or b"", 256)[0])
    return False


def _differ(shapes: Sequence[FoundShape], outlines: Sequence[Array]) -> bool:
    pairs = pair_places([place_of(shape.outline) for shape in shapes], [*map(place_of, outlines)])
    return not all(is_copy(shapes[n].outline, outlines[k]) for n, k in pairs.items())


def _agree(first: FoundFilm, copy: FoundFilm) -> bool:
    try:
        agree(first, {name: getattr(copy, name) for name in _STATED})
    except InputError:
        return False
    return True


def drop_doubles(shapes: list[FoundShape]) -> list[Note]:
    """Of one image's outlines that have no ids, a repeated one goes and a second of one body is doubtful."""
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
