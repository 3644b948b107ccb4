"""The ids and subjects of an import's films, and of their shapes."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from sqlite3 import Row

from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.formats.names import copied_film
from spinegui.identity.copies import drop_doubles, join_copies
from spinegui.identity.known_films import stored_namesakes
from spinegui.importing.known_shapes import Namer
from spinegui.importing.plan import PlannedFilm
from spinegui.progress import watched
from spinegui.records import Note, Progress
from spinegui.store.rows import code_of, name_digest
from spinegui.store.store import Store

_CODE = re.compile("X[0-9a-f]{14}")


def plan_films(store: Store, found: Found, progress: Progress) -> tuple[list[PlannedFilm], list[Note]]:
    shapes: dict[FoundFilm, list[FoundShape]] = {film: [] for film in found.films}
    for shape in watched(found.shapes, "Sorting shapes", progress):
        shapes[shape.film].append(shape)
    notes = _drop_own_codes(store, shapes)
    stored = stored_namesakes(store, shapes, progress)
    copies = join_copies(store, shapes, stored, progress)
    ids, namer, secret = _FilmIds(store), Namer(store), store.secret
    planned: dict[FoundFilm, PlannedFilm] = {}
    for film in watched(shapes, "Naming shapes", progress):
        row = stored.get(film)
        planned[film] = each = _known_film(film, row) if row else _new_film(film, ids.new(film), secret)
        each.shapes = shapes[film]
        if film.info and len(each.shapes) > 1:
            notes += drop_doubles(each.shapes)
        namer.name(each)
    for film, fellow in copies.fellows.items():
        other = planned[fellow].subject if isinstance(fellow, FoundFilm) else fellow["subject"]
        planned[film].subject = film.subject or other
    return list(planned.values()), notes + copies.notes


class _FilmIds:
    """A second film of one name becomes `IM0001-2`."""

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
    """A coded export of this collection holds its own shapes under other ids."""

    def coded(own: Sequence[FoundShape]) -> bool:
        return bool(own and own[0].id and _CODE.fullmatch(own[0].id))

    if not (films := [film for film in shapes if coded(shapes[film])]):
        return []
    secret = store.secret
    codes = {code_of(secret, row[0]) for row in store.select("SELECT id FROM shapes")}
    ours = [film for film in films if any(shape.id in codes for shape in shapes[film])]
    for film in ours:
        del shapes[film]
    cause = "it is a coded export of this collection"
    return [Note("passed over", str(path), cause) for path in dict.fromkeys(film.origin for film in ours)]
