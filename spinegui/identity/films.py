"""Which films are the same: those with one image, under any name, and namesakes that agree in more than the name."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from sqlite3 import Row
from typing import Any

import numpy as np

from spinegui.errors import InputError
from spinegui.formats.film_fields import fill_in_from
from spinegui.formats.found import FoundFilm, FoundShape
from spinegui.identity.bodies import shape_rows
from spinegui.identity.namesakes import stored_namesakes
from spinegui.identity.places import is_copy, pair_outlines
from spinegui.progress import watched
from spinegui.records import Array, Note, Progress
from spinegui.store.rows import unpack
from spinegui.store.store import IN_LIST, Store, listed


@dataclass
class FilmMatches:
    """What the films of an import are to the collection, and to each other."""

    stored: dict[FoundFilm, Row]
    """The collection's row of each film that it has already."""
    same_subject: dict[FoundFilm, FoundFilm | Row] = field(default_factory=dict)
    """A film that outlines the bodies of another's image differently stays apart, but is of that one's subject."""
    notes: list[Note] = field(default_factory=list)


def match_films(store: Store, shapes: dict[FoundFilm, list[FoundShape]], progress: Progress) -> FilmMatches:
    """Find the films that the collection has. A copy of another film of the import is merged into that, in `shapes`."""
    matches = FilmMatches(stored := stored_namesakes(store, shapes, progress))
    films: dict[str, list[FoundFilm]] = defaultdict(list)
    for film in sorted(shapes, key=lambda film: (film not in stored, not shapes[film], len(film.name))):
        if film.info:
            films[film.info.fingerprint].append(film)
    select = f"SELECT * FROM films WHERE fingerprint {IN_LIST} ORDER BY rowid DESC"
    rows = {row["fingerprint"]: row for row in store.select(select, listed(films))}
    claimed = {row["id"] for row in stored.values()}
    for fingerprint in watched(films, "Looking for copies", progress):
        first, *others = films[fingerprint]
        others = [film for film in others if film not in stored]
        row = rows.get(fingerprint) if first not in stored else None
        if not (row or others) or _is_blank(first):
            continue
        if row:
            held = [unpack(shape["outline"]) for shape in shape_rows(store, row["id"])]
            other_person = first.subject and row["subject"] not in (first.subject, row["id"])
            if row["id"] in claimed or other_person or _differ(shapes[first], held):
                matches.same_subject[first] = row
            else:
                stored[first] = row
                matches.notes.append(Note("remark", first.name, f"its image is that of the film {row['id']}"))
        for film in others:
            if _differ(shapes[film], [shape.outline for shape in shapes[first]]) or not _join(first, film):
                matches.same_subject[film] = first
                continue
            for shape in shapes.pop(film):
                shape.film = first
                if not any(is_copy(shape.outline, other.outline) for other in shapes[first]):
                    shapes[first].append(shape)
            cause = f"its image is a copy of that of {first.name}"
            matches.notes.append(Note("passed over", str(film.image or film.origin), cause))
    return matches


def same_film(store: Store, film: Mapping[str, Any]) -> Row | None:
    """Find the stored film with this one's picture, at best at the same path; without one, with its name."""
    rows = store.select(
        "SELECT * FROM films WHERE fingerprint IS ?1 AND (?1 NOT NULL OR name = ?3)"
        " ORDER BY image IS ?2 DESC, name = ?3 DESC, id LIMIT 1",
        (film["fingerprint"], film["image"], film["name"]),
    )
    return rows[0] if rows else None


def _is_blank(film: FoundFilm) -> bool:
    """Tell whether a film's image is all one grey: a stand-in, which says nothing of whose film it is."""
    from spinegui.imaging.reader import read_preview

    with suppress(InputError):
        return not np.ptp(read_preview(film.image or film.embedded or b"", 256)[0])
    return False


def _differ(shapes: Sequence[FoundShape], outlines: Sequence[Array]) -> bool:
    """Tell whether some body is outlined in both, and differently."""
    pairs = pair_outlines((shape.outline for shape in shapes), outlines)
    return not all(is_copy(shapes[n].outline, outlines[k]) for n, k in pairs.items())


def _join(first: FoundFilm, copy: FoundFilm) -> bool:
    """Give a film what its copy states. False, with nothing changed, if the two disagree."""
    try:
        fill_in_from(first, copy)
    except InputError:
        return False
    return True
