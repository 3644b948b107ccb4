"""The ids of an import's shapes. A body that the collection has keeps its id, whatever it is called now."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from sqlite3 import Row

from spinegui.editing.editor import free_id
from spinegui.editing.review import deleted_places
from spinegui.formats.found import FoundShape
from spinegui.geometry.frames import upright_matrix
from spinegui.identity.known_films import shape_rows
from spinegui.identity.places import is_copy, pair_places, place_of
from spinegui.importing.plan import PlannedFilm
from spinegui.records import LEVELS
from spinegui.store.rows import digest, name_digest, pack, unpack
from spinegui.store.store import Store


class Namer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._is_empty = not store.select("SELECT 1 FROM shapes LIMIT 1")
        self._deleted: dict[str, set[str]] = defaultdict(set)
        for name, outline in store.select("SELECT id, imported FROM deleted WHERE kind = 'shape'"):
            self._deleted[outline].add(name)
        self._retired = set().union(*self._deleted.values())

    def name(self, film: PlannedFilm) -> None:
        if film.stored:
            _take_held_ids(film, shape_rows(self._store, film.id))
        if all(shape.id for shape in film.shapes):
            return
        taken = {shape.id for shape in film.shapes} | self._ids_like(film.id)
        for shape in film.shapes if self._deleted else ():
            shape.id = shape.id or self._id_when_deleted(film, shape, taken)
            taken.add(shape.id)
        down = upright_matrix(film.film)[1]
        from_top = sorted(
            film.shapes, key=lambda each: each.outline.mean(0) @ down if len(each.outline) else 0
        )
        for number, shape in enumerate(from_top, 1):
            if not shape.id:
                stem = f"{film.id}_{shape.level}"
                names = chain([stem], (f"{stem}-{n}" for n in count(2)))
                names = names if shape.level else chain(f"{film.id}_{n}" for n in count(number))
                shape.id = next(n for n in names if n not in taken and not self._is_retired(n, film, shape))
                taken.add(shape.id)

    def _ids_like(self, film_id: str) -> set[str]:
        """All that begin with `<film>_`, on whichever film. The backtick follows the underscore."""
        select = "SELECT id FROM shapes WHERE id > ? AND id < ?"
        return {
            row[0]
            for row in ([] if self._is_empty else self._store.select(select, (f"{film_id}_", f"{film_id}`")))
        }

    def _id_when_deleted(self, film: PlannedFilm, shape: FoundShape, taken: set[str | None]) -> str | None:
        """Only its digest was kept, so each id that it could have had is tried."""
        if not (digests := self._deleted.get(digest(pack(shape.outline)))):
            return None
        ends = [shape.level, *LEVELS, *range(1, len(film.shapes) + 40)]
        names = (f"{film.id}_{end}{again}" for again in ("", "-2", "-3") for end in ends)
        return next((name for name in names if name_digest(name) in digests and name not in taken), None)

    def _is_retired(self, name: str, film: PlannedFilm, shape: FoundShape) -> bool:
        """A deleted shape's id, which marks and grades kept elsewhere may use, goes to no other body."""
        if not (film.stored and self._retired and name_digest(name) in self._retired):
            return False
        return not pair_places([place_of(shape.outline)], deleted_places(self._store, film.id))


def _take_held_ids(film: PlannedFilm, held: Sequence[Row]) -> None:
    paired = _pair(film, held)
    claimed = set(paired.values())
    for shape in film.shapes:
        name = paired.get(shape, shape.id)
        if name in claimed and shape not in paired:  # Its id has gone to the body that had it before.
            used = {*(row["id"] for row in held), *(each.id for each in film.shapes)}
            name = free_id(str(name), used.__contains__)
        if shape.id and name != shape.id:
            film.file_ids[shape] = shape.id
        shape.id = name


def _pair(film: PlannedFilm, held: Sequence[Row]) -> dict[FoundShape, str]:
    """The id of the held shape that each found one is: by the same outline, else by where it lies."""
    paired: dict[FoundShape, str] = {}
    free = {row["id"]: row for row in held}
    known_ids, marks = set(free), {row["id"]: (row["imported"], digest(row["outline"])) for row in held}

    def waiting() -> Iterable[FoundShape]:
        return [shape for shape in film.shapes if shape not in paired] if free else ()

    def take(shape: FoundShape, name: str | None) -> None:
        if name:
            paired[shape] = free.pop(name)["id"]

    for shape in waiting():
        if shape.id in free and digest(pack(shape.outline)) in marks[shape.id]:
            take(shape, shape.id)
    for shape in waiting():
        mark = digest(pack(shape.outline))
        take(shape, next((name for name in free if mark in marks[name]), None))
    if not waiting():
        return paired

    places = {row["id"]: place_of(unpack(row["outline"])) for row in held}
    for shape in waiting():
        if shape.id in free and pair_places([place_of(shape.outline)], [places[shape.id]]):
            take(shape, shape.id)
    # Outlines without an image may each have a frame of their own, and then all lie in one place.
    framed = bool(film.picture or (film.stored and film.stored["fingerprint"]))
    every = list(places.values())
    heaped = not framed and any(pair_places([place], every[:n]) for n, place in enumerate(every))
    shapes, names = list(waiting()), list(free)
    pairs = pair_places([place_of(s.outline) for s in shapes], [places[name] for name in names])
    # One new id at an old place may be a frame of its own. Two bodies in their places share the film's.
    stacked = len(pair_places([place_of(s.outline) for s in film.shapes], every)) > 1
    for n, k in pairs.items():
        shape, name = shapes[n], names[k]
        by_place = framed or (
            not heaped and ((stacked and free[name]["imported"]) or not shape.id or shape.id in known_ids)
        )
        if by_place or is_copy(shape.outline, unpack(free[name]["outline"])):
            take(shape, name)
    return paired
