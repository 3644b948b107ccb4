"""Giving the films and shapes of an import their ids. What the collection has already keeps its id."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count
from sqlite3 import Row

from spinegui.editing.detections import deleted_places
from spinegui.editing.numbering import free_id, is_used
from spinegui.formats.discovery.own_exports import is_code
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.formats.names import copied_film
from spinegui.geometry.frames import upright_matrix
from spinegui.identity.bodies import drop_doubles, held_bodies, shape_rows
from spinegui.identity.films import match_films
from spinegui.identity.places import pair_places, place_of
from spinegui.importing.plan import PlannedFilm
from spinegui.progress import watched
from spinegui.records import LEVELS, Note, Progress
from spinegui.store.rows import code_of, digest, name_digest, pack
from spinegui.store.store import Store

_UNDECODED = re.compile("[\ud800-\udfff]")


def without_undecoded_names(found: Found) -> Found:
    """Refuse the films whose file or folder name is not Unicode, as unpacking an old archive can leave it."""
    bad = {film for film in found.films if _UNDECODED.search(f"{film.name}{film.image}{film.image_name}")}
    cause = "its name or its folder's has bytes that are no text; rename it"
    notes = [
        Note("refused", ascii(str(film.image or film.origin)), cause) for film in found.films if film in bad
    ]
    films = [film for film in found.films if film not in bad]
    shapes = [shape for shape in found.shapes if shape.film not in bad]
    return replace(found, films=films, shapes=shapes, notes=found.notes + notes)


def drop_repeats(films: Sequence[PlannedFilm], progress: Progress) -> list[Note]:
    """Keep the first of the shapes that share an id. Another is refused, unless it has the same outline."""
    seen: dict[str | None, FoundShape] = {}
    notes = []
    for film in watched(films, "Looking for repeated ids", progress):
        repeats = [shape for shape in film.shapes if seen.setdefault(shape.id, shape) is not shape]
        for shape in repeats:
            first = seen[shape.id]
            if pack(first.outline) != pack(shape.outline):
                files = " and ".join(dict.fromkeys(each.film.origin.name for each in (first, shape)))
                cause = f"different outlines have this id (see {files}); the first was taken"
                notes.append(Note("refused", str(shape.id), cause))
        if repeats:
            film.shapes = [shape for shape in film.shapes if seen[shape.id] is shape]
    return notes


def plan_films(store: Store, found: Found, progress: Progress) -> tuple[list[PlannedFilm], list[Note]]:
    """Sort what was found into films, each with its id, its subject and its named shapes."""
    shapes: dict[FoundFilm, list[FoundShape]] = {film: [] for film in found.films}
    for shape in watched(found.shapes, "Sorting shapes", progress):
        shapes[shape.film].append(shape)
    notes = _drop_own_codes(store, shapes)
    matches = match_films(store, shapes, progress)
    film_ids, shape_ids, secret = _FilmIds(store), _ShapeIds(store), store.secret
    planned: dict[FoundFilm, PlannedFilm] = {}
    for film in watched(shapes, "Naming shapes", progress):
        row = matches.stored.get(film)
        planned[film] = each = _known_film(film, row) if row else _new_film(film, film_ids.new(film), secret)
        each.shapes = shapes[film]
        if film.info and len(each.shapes) > 1:
            notes += drop_doubles(each.shapes)
        shape_ids.name(each)
    for film, other in matches.same_subject.items():
        subject = planned[other].subject if isinstance(other, FoundFilm) else other["subject"]
        planned[film].subject = film.subject or subject
    return list(planned.values()), notes + matches.notes


def plan_film(
    store: Store, film: FoundFilm, shapes: list[FoundShape], old_id: str, stored: Row | None
) -> PlannedFilm:
    """Plan a film that was `old_id` in another collection. `stored` is its row in this one, if it has one.

    Its shapes' ids mean nothing here, so they follow the film's id, and are made free if they are of new bodies.
    """
    planned = (
        _known_film(film, stored) if stored else _new_film(film, _FilmIds(store).new(film), store.secret)
    )
    planned.shapes, ids = shapes, set[str]()

    def is_taken(name: str) -> bool:
        return name in ids or (is_used(store, name) if stored else store.has("shapes", name))

    for shape in shapes:
        name = str(shape.id)
        stem = planned.id + name.removeprefix(old_id) if name.startswith(f"{old_id}_") else name
        shape.id = free_id(stem, is_taken)
        ids.add(shape.id)
    _take_held_ids(planned, shape_rows(store, planned.id))
    return planned


class _FilmIds:
    """Names new films. A second film of one name becomes `IM0001-2`."""

    def __init__(self, store: Store) -> None:
        self._taken = {row[0] for row in store.select("SELECT id FROM films")}
        self._tried: Counter[str] = Counter()
        self._deleted: dict[str, set[str]] = defaultdict(set)
        for name, mark in store.select(
            "SELECT id, imported FROM deleted WHERE kind = 'film' AND imported != ''"
        ):
            self._deleted[name].add(mark)

    def new(self, film: FoundFilm) -> str:
        name = film.name
        # Grades and tables kept elsewhere may still use a deleted film's id, so no other picture gets it.
        owners = self._deleted and self._deleted.get(name_digest(name))
        is_free = not owners or (film.info and film.info.fingerprint in owners)
        while name in self._taken or not is_free:
            self._tried[film.name] += 1
            name, is_free = f"{film.name}-{self._tried[film.name] + 1}", True
        self._taken.add(name)
        return name


def _new_film(film: FoundFilm, film_id: str, secret: bytes) -> PlannedFilm:
    patient = film.info and film.info.patient_code(secret)
    subject = film.subject or (f"P-{patient}" if patient else copied_film(film.name) or film_id)
    facing = film.facing or (film.info.facing if film.info else None)
    planned = PlannedFilm(film_id, film, None, subject, facing, facing and "data", 0)
    planned.turns = planned.file_turns
    return planned


def _known_film(film: FoundFilm, row: Row) -> PlannedFilm:
    subject, facing = film.subject or row["subject"], row["facing"]
    planned = PlannedFilm(row["id"], film, row, subject, facing, facing and "collection", row["turns"])
    if film.facing:
        planned.facing, planned.facing_from = planned.as_turned(film.facing), "data"
    return planned


def _drop_own_codes(store: Store, shapes: dict[FoundFilm, list[FoundShape]]) -> list[Note]:
    """Take out the films of a coded export of this collection, which are its own under other ids."""

    if not (films := [film for film, own in shapes.items() if own and is_code(own[0].id)]):
        return []
    secret = store.secret
    codes = {code_of(secret, row[0]) for row in store.select("SELECT id FROM shapes")}
    ours = [film for film in films if any(shape.id in codes for shape in shapes[film])]
    for film in ours:
        del shapes[film]
    cause = "it is a coded export of this collection"
    return [Note("passed over", str(path), cause) for path in dict.fromkeys(film.origin for film in ours)]


class _ShapeIds:
    """Names shapes after their film and level, with ids that no shape has or has had."""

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
        """List the ids that begin with `<film>_`, on whichever film. The backtick follows the underscore."""
        select = "SELECT id FROM shapes WHERE id > ? AND id < ?"
        return {
            row[0]
            for row in ([] if self._is_empty else self._store.select(select, (f"{film_id}_", f"{film_id}`")))
        }

    def _id_when_deleted(self, film: PlannedFilm, shape: FoundShape, taken: set[str | None]) -> str | None:
        """Find the id that this outline had when it was deleted.

        Only its digest was kept, so each id that it could have had is tried.
        """
        if not (digests := self._deleted.get(digest(pack(shape.outline)))):
            return None
        ends = [shape.level, *LEVELS, *range(1, len(film.shapes) + 40)]
        names = (f"{film.id}_{end}{again}" for again in ("", "-2", "-3") for end in ends)
        return next((name for name in names if name_digest(name) in digests and name not in taken), None)

    def _is_retired(self, name: str, film: PlannedFilm, shape: FoundShape) -> bool:
        """Tell whether an id was that of another body, which has been deleted.

        A deleted shape's id, which marks and grades kept elsewhere may use, goes to no other body.
        """
        if not (film.stored and self._retired and name_digest(name) in self._retired):
            return False
        return not pair_places([place_of(shape.outline)], deleted_places(self._store, film.id))


def _take_held_ids(film: PlannedFilm, held: Sequence[Row]) -> None:
    """Give each shape that is a body of the collection the id that it has there."""
    has_image = bool(film.picture or (film.stored and film.stored["fingerprint"]))
    paired = held_bodies(film.shapes, held, has_image)
    claimed = set(paired.values())
    for shape in film.shapes:
        name = paired.get(shape, shape.id)
        if name in claimed and shape not in paired:  # Its id has gone to the body that had it before.
            used = {*(row["id"] for row in held), *(each.id for each in film.shapes)}
            name = free_id(str(name), used.__contains__)
        if shape.id and name != shape.id:
            film.file_ids[shape] = shape.id
        shape.id = name
