"""Which found films and shapes the collection has already, and the ids and subjects of the others."""

import re
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import count
from sqlite3 import Row

from spinegui.collection.edits import free_id
from spinegui.collection.importing.plan import PlannedFilm
from spinegui.collection.rows import digest, pack
from spinegui.collection.store import IN_LIST, Store, listed
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.geometry.frames import upright_matrix
from spinegui.progress import watched
from spinegui.records import Progress

_NAMES_AT_ONCE = 5000


def is_generated_subject(subject: str) -> bool:
    return bool(re.fullmatch("P-[0-9a-f]{12}", subject))


def plan_films(store: Store, found: Found, progress: Progress) -> list[PlannedFilm]:
    shapes: dict[FoundFilm, list[FoundShape]] = {film: [] for film in found.films}
    for shape in watched(found.shapes, "Sorting shapes", progress):
        shapes[shape.film].append(shape)
    stored = _stored_twins(store, shapes, progress)
    taken = {row[0] for row in store.select("SELECT id FROM films")}
    gone: dict[str, dict[str, list[str]]] = {"film": defaultdict(list), "shape": defaultdict(list)}
    for kind, name, mark in store.select("SELECT kind, id, imported FROM deleted WHERE imported != ''"):
        gone[kind][mark].append(name)
    # Grades and tables kept elsewhere may still use a deleted film's id, so no other picture gets it.
    retired = {name for names in gone["film"].values() for name in names} - taken
    taken |= retired
    patients = {
        film.info.patient: row["subject"] for film, row in stored.items() if film.info and film.info.patient
    }
    planned = []
    for film in watched(found.films, "Naming shapes", progress):
        if (row := stored.get(film)) is not None:
            each = _known_film(film, row)
        else:
            if film.name in retired and film.info and film.name in gone["film"][film.info.fingerprint]:
                retired.remove(film.name)
                taken.remove(film.name)
            each = _new_film(film, free_id(film.name, taken.__contains__), patients)
            taken.add(each.id)
        each.shapes = shapes[film]
        if not all(shape.id for shape in each.shapes):
            _name_shapes(each, _outlines_on(store, each.id) if row else {}, gone["shape"])
        planned.append(each)
    return planned


def _new_film(film: FoundFilm, film_id: str, patients: dict[bytes, str]) -> PlannedFilm:
    subject = film.subject or film_id
    if not film.subject and film.info and film.info.patient:
        subject = patients.setdefault(film.info.patient, f"P-{secrets.token_hex(6)}")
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


def _stored_twins(
    store: Store, shapes: Mapping[FoundFilm, Sequence[FoundShape]], progress: Progress
) -> dict[FoundFilm, Row]:
    """A stored film is the twin of at most one found film, which has its name."""
    names = {film.name for film in shapes}
    candidates: dict[str, list[Row]] = defaultdict(list)
    for row in _films_named(store, names, progress):
        for name in {row["name"], row["id"]}:
            candidates[name].append(row)
    outlines_on = cache(partial(_outlines_on, store))

    def in_place(film: FoundFilm, row: Row) -> bool:
        return row["image"] == str(film.image) and _may_be(film, row)

    def same_outline(film: FoundFilm, row: Row) -> bool:
        """This outweighs a subject that was corrected, or an image that was saved again."""
        other_picture = film.info and row["fingerprint"] not in (None, film.info.fingerprint)
        if other_picture and row["image"] != str(film.image):
            return False
        return any(digest(pack(shape.outline)) in outlines_on(row["id"]) for shape in shapes[film])

    twins: dict[FoundFilm, Row] = {}
    claimed = set()
    # Where several films have one name, the surer signs choose first.
    signs: list[Callable[[FoundFilm, Row], bool]] = [in_place, same_outline, _may_be]
    for fits in signs:
        waiting = [film for film in shapes if film.name in candidates and film not in twins]
        for film in watched(waiting, "Looking for known films", progress):
            for row in candidates[film.name]:
                if row["id"] not in claimed and fits(film, row):
                    twins[film] = row
                    claimed.add(row["id"])
                    break
    return twins


def _films_named(store: Store, names: set[str], progress: Progress) -> Iterator[Row]:
    ids = [row[0] for row in store.select("SELECT id, name FROM films") if not names.isdisjoint(row)]
    for start in range(0, len(ids), _NAMES_AT_ONCE):
        progress("Looking for known films", start, len(ids))
        piece = listed(ids[start : start + _NAMES_AT_ONCE])
        yield from store.select(f"SELECT * FROM films WHERE id {IN_LIST} ORDER BY rowid", piece)


def _may_be(film: FoundFilm, row: Row) -> bool:
    if film.info and row["fingerprint"]:
        return film.info.fingerprint == row["fingerprint"]
    if film.subject and row["subject"] not in (film.subject, row["id"]):
        return False
    name = film.image.name if film.image else film.image_name
    return not name or not row["image_name"] or name == row["image_name"]


def _outlines_on(store: Store, film_id: str) -> dict[str, str]:
    """The ids of a film's shapes, by the digests of their outlines: as they are, and as they were read."""
    rows = store.select(
        "SELECT id, imported, outline FROM shapes WHERE film = ? ORDER BY id DESC", (film_id,)
    )
    return {mark: row["id"] for row in rows for mark in (row["imported"], digest(row["outline"])) if mark}


def _name_shapes(film: PlannedFilm, held: Mapping[str, str], deleted: Mapping[str, Sequence[str]]) -> None:
    """An outline that came in before keeps its id, though its label or its place from the top has changed."""
    taken = {shape.id for shape in film.shapes}
    for shape in film.shapes if held or deleted else ():
        mark = digest(pack(shape.outline))
        earlier = [
            held.get(mark),
            *(name for name in deleted.get(mark, ()) if name.startswith(f"{film.id}_")),
        ]
        shape.id = shape.id or next((name for name in earlier if name and name not in taken), None)
        taken.add(shape.id)
    down = upright_matrix(film.film)[1]
    from_top = sorted(film.shapes, key=lambda each: each.outline.mean(0) @ down if len(each.outline) else 0)
    for number, shape in enumerate(from_top, 1):
        if not shape.id and shape.level:
            shape.id = free_id(f"{film.id}_{shape.level}", taken.__contains__)
        elif not shape.id:
            shape.id = next(name for n in count(number) if (name := f"{film.id}_{n}") not in taken)
        taken.add(shape.id)
