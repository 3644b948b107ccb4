"""Which found films the collection has already, and the ids and subjects of the others."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from sqlite3 import Row

from spinegui.collection.edits import free_id
from spinegui.collection.importing.plan import PlannedFilm
from spinegui.collection.store import IN_LIST, Store, listed
from spinegui.formats.found import Found, FoundFilm
from spinegui.geometry.frames import upright_matrix
from spinegui.records import Progress


def plan_films(store: Store, found: Found, progress: Progress) -> list[PlannedFilm]:
    stored = _stored_twins(store, found.films)
    taken = {row[0] for row in store.select("SELECT id FROM films")}
    patients = {
        film.info.patient: row["subject"] for film, row in stored.items() if film.info and film.info.patient
    }
    planned: dict[FoundFilm, PlannedFilm] = {}
    for film in found.films:
        if (row := stored.get(film)) is not None:
            planned[film] = _known_film(film, row)
            continue
        taken.add(film_id := free_id(film.name, taken.__contains__))
        subject = film.subject or film_id
        if not film.subject and film.info and film.info.patient:
            subject = patients.setdefault(film.info.patient, f"P-{secrets.token_hex(4)}")
        facing = film.facing or (film.info.facing if film.info else None)
        turns = film.turns if film.turns is not None else film.info.turns if film.info else 0
        planned[film] = PlannedFilm(film_id, film, None, subject, facing, facing and "data", turns)
    for shape in found.shapes:
        planned[shape.film].shapes.append(shape)
    for done, each in enumerate(planned.values()):
        progress("Naming shapes", done, len(planned))
        _name_shapes(each)
    return list(planned.values())


def _known_film(film: FoundFilm, row: Row) -> PlannedFilm:
    if film.facing:
        return PlannedFilm(row["id"], film, row, row["subject"], film.facing, "data", row["turns"])
    facing = row["facing"]
    return PlannedFilm(row["id"], film, row, row["subject"], facing, facing and "collection", row["turns"])


def _stored_twins(store: Store, films: Sequence[FoundFilm]) -> dict[FoundFilm, Row]:
    """A stored film is the twin of at most one found film: one of its name, with nothing against it."""
    names = listed({film.name for film in films})
    candidates: dict[str, list[Row]] = defaultdict(list)
    for row in store.select(
        f"SELECT * FROM films WHERE name {IN_LIST} OR id {IN_LIST} ORDER BY rowid", names * 2
    ):
        for name in {row["name"], row["id"]}:
            candidates[name].append(row)
    twins: dict[FoundFilm, Row] = {}
    claimed = set()
    # Where two folders hold the same name, each file first gets the film that it gave before.
    for same_place in (True, False):
        for film in films:
            for row in () if film in twins else candidates.get(film.name, ()):
                in_place = row["image"] == str(film.image)
                if row["id"] not in claimed and (in_place or not same_place) and _may_be(film, row):
                    twins[film] = row
                    claimed.add(row["id"])
                    break
    return twins


def _may_be(film: FoundFilm, row: Row) -> bool:
    if film.info and row["fingerprint"]:
        return film.info.fingerprint == row["fingerprint"]
    if film.subject and row["subject"] not in (film.subject, row["id"]):
        return False
    name = film.image.name if film.image else film.image_name
    return not name or not row["image_name"] or name == row["image_name"]


def _name_shapes(film: PlannedFilm) -> None:
    if all(shape.id for shape in film.shapes):
        return
    down = upright_matrix(film.film)[1]
    taken = {shape.id for shape in film.shapes}
    from_top = sorted(
        film.shapes, key=lambda shape: shape.outline.mean(0) @ down if len(shape.outline) else 0
    )
    for number, shape in enumerate(from_top, 1):
        if not shape.id:
            shape.id = free_id(f"{film.id}_{shape.level or number}", taken.__contains__)
            taken.add(shape.id)
