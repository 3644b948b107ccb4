"""Which of an import's films the collection has already under the same name.

A film is known by its image's content. Without one, a name alone says nothing, since every hospital has an
IM0001: the outlines, their ids, the subject or the place that they came from must agree as well.
"""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from sqlite3 import Row

import numpy as np

from spinegui.formats.found import FoundFilm, FoundShape
from spinegui.formats.names import comparable_name
from spinegui.identity.bodies import shape_rows
from spinegui.identity.places import are_copies, pair_outlines, place_of
from spinegui.progress import watched
from spinegui.records import Array, Progress
from spinegui.store.rows import digest, pack, unpack
from spinegui.store.store import IN_LIST, Store, listed

Shapes = Mapping[FoundFilm, Sequence[FoundShape]]

_NAMES_AT_ONCE = 5000
_NEAREST = 8


def origin_of(film: FoundFilm) -> str:
    """Give a digest of where a film came from: its file, or for a table its folder."""
    return _path_digest(film.scope or str(film.origin))


@lru_cache(maxsize=64)
def _path_digest(path: str) -> str:
    return digest(os.fsencode(os.path.normcase(path)))


class _HeldFilm:
    """A film of the collection."""

    def __init__(self, store: Store, row: Row) -> None:
        self._store, self.row = store, row

    @cached_property
    def shapes(self) -> list[Row]:
        return shape_rows(self._store, self.row["id"])

    @cached_property
    def outlines(self) -> list[Array]:
        return [unpack(shape["outline"]) for shape in self.shapes]

    @cached_property
    def digests(self) -> set[str]:
        """The digests of its outlines, as they are and as they were read."""
        return {mark for row in self.shapes for mark in (row["imported"], digest(row["outline"])) if mark}


def stored_namesakes(store: Store, shapes: Shapes, progress: Progress) -> dict[FoundFilm, Row]:
    """Find the row of each film that the collection has under its name. No row is given twice."""
    films: dict[str, list[FoundFilm]] = defaultdict(list)
    for film in shapes:
        films[film.name].append(film)
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in _films_named(store, set(films), progress):
        for name in {row["name"], row["id"]} & films.keys():
            rows[name].append(row)
    pairing = _Pairing(shapes, progress)
    for name in watched(sorted(rows), "Looking for known films", progress):
        pairing.pair(films[name], [_HeldFilm(store, row) for row in rows[name]])
    if foreign := [film for film in shapes if not film.name.isascii() and film not in pairing.rows]:
        # Format 1 took all text that is not Unicode for Windows-1252, so it may have other letters in a name.
        early = store.select("SELECT * FROM films WHERE origin IS NULL AND name GLOB '*[^ -~]*'")
        pairing.pair_by_outlines(foreign, [_HeldFilm(store, row) for row in early])
    return pairing.rows


def _films_named(store: Store, names: set[str], progress: Progress) -> Iterator[Row]:
    ids = [row[0] for row in store.select("SELECT id, name FROM films") if not names.isdisjoint(row)]
    for start in range(0, len(ids), _NAMES_AT_ONCE):
        progress("Looking for known films", start, len(ids))
        piece = listed(ids[start : start + _NAMES_AT_ONCE])
        yield from store.select(f"SELECT * FROM films WHERE id {IN_LIST} ORDER BY rowid", piece)


class _Pairing:
    """Pairs found films with held ones, by one sign after another.

    The surer signs choose first. Each is a look-up, so that thousands of films may share a name.
    """

    def __init__(self, shapes: Shapes, progress: Progress) -> None:
        self._shapes, self._progress = shapes, progress
        self._claimed: set[str] = set()
        self._films: list[FoundFilm] = []
        self._held: list[_HeldFilm] = []
        self.rows: dict[FoundFilm, Row] = {}

    def pair_by_outlines(self, films: list[FoundFilm], held: list[_HeldFilm]) -> None:
        self._films, self._held = films, held
        self._pair_by(self._digests, lambda h: h.digests, _has_no_other_picture)

    def _digests(self, film: FoundFilm) -> Iterator[str]:
        return (digest(pack(shape.outline)) for shape in self._shapes[film])

    def pair(self, films: list[FoundFilm], held: list[_HeldFilm]) -> None:
        self._films, self._held, shapes = films, held, self._shapes
        self._pair_by(lambda f: [str(f.image)], lambda h: [h.row["image"]], _may_be_same)
        self._pair_by(
            lambda f: ((origin_of(f), each) for each in self._digests(f)),
            lambda h: ((h.row["origin"], each) for each in h.digests),
            _has_no_other_picture,
        )
        self._pair_by(self._digests, lambda h: h.digests, _has_no_other_picture)
        self._pair_by(
            lambda f: [f.info.fingerprint] if f.info else [], lambda h: [h.row["fingerprint"]], _may_be_same
        )
        self._pair_by_near_outlines()
        self._pair_by(
            lambda f: (s.id for s in shapes[f]), lambda h: (s["id"] for s in h.shapes), self._owns_ids
        )
        self._pair_by(lambda f: [f.subject] if f.subject else [], lambda h: [h.row["subject"]], _may_be_same)
        self._pair_by(lambda f: [origin_of(f)], lambda h: [h.row["origin"]], self._is_redrawn)
        self._pair_by(self._kinds_completed, _kinds_of, _may_be_same)

    def _pair_by(
        self,
        of_film: Callable[[FoundFilm], Iterable[Hashable]],
        of_held: Callable[[_HeldFilm], Iterable[Hashable]],
        fits: Callable[[FoundFilm, _HeldFilm], bool],
    ) -> None:
        """Pair each film with the first free held one that shares a key with it, and `fits`."""
        if not self._keep_unpaired():
            return
        index: dict[Hashable, deque[_HeldFilm]] = defaultdict(deque)
        for held in self._held:
            for key in of_held(held):
                index[key].append(held)
        for film in self._films:
            self._take(
                film, (held for key in of_film(film) for held in self._unclaimed(index.get(key))), fits
            )

    def _pair_by_near_outlines(self) -> None:
        if not self._keep_unpaired():
            return
        from scipy.spatial import KDTree

        places = [(held, place_of(outline)) for held in self._held for outline in held.outlines]
        if not (places := [(held, place) for held, place in places if np.isfinite(place).all()]):
            return
        tree, count = KDTree([place for _, place in places]), min(_NEAREST, len(places))
        for film in watched(self._films, "Looking for known films", self._progress):
            wanted = np.array([place_of(shape.outline) for shape in self._shapes[film]]).reshape(-1, 3)
            nearest = tree.query(wanted[np.isfinite(wanted).all(1)], count)[1].T.ravel().tolist()
            self._take(film, dict.fromkeys(places[n][0] for n in nearest if n < len(places)), self._is_copy)

    def _keep_unpaired(self) -> bool:
        """Drop what has been paired, and tell whether both sides still have a film."""
        self._films = [film for film in self._films if film not in self.rows]
        self._held = [held for held in self._held if held.row["id"] not in self._claimed]
        return bool(self._films and self._held)

    def _unclaimed(self, queue: deque[_HeldFilm] | None) -> Iterable[_HeldFilm]:
        while queue and queue[0].row["id"] in self._claimed:
            queue.popleft()
        return queue or ()

    def _take(
        self, film: FoundFilm, among: Iterable[_HeldFilm], fits: Callable[[FoundFilm, _HeldFilm], bool]
    ) -> None:
        for held in among:
            if held.row["id"] not in self._claimed and fits(film, held):
                self.rows[film] = held.row
                self._claimed.add(held.row["id"])
                return

    def _is_copy(self, film: FoundFilm, held: _HeldFilm) -> bool:
        outlines = [shape.outline for shape in self._shapes[film]]
        fits = _has_no_other_picture(film, held) and _has_its_size(film, held.row)
        return fits and are_copies(outlines, held.outlines)

    def _owns_ids(self, film: FoundFilm, held: _HeldFilm) -> bool:
        """Tell whether the shape ids that two films share mean the same bodies.

        Another folder's IM0001 has the id IM0001_L3 too, and its other bodies must not join this person's.
        """
        if not _may_be_same(film, held):
            return False
        if film.info or film.subject or held.row["origin"] == origin_of(film):
            return True
        ids = {row["id"] for row in held.shapes}
        shared = [shape for shape in self._shapes[film] if shape.id in ids]
        return len(shared) == len(self._shapes[film]) or all(
            pair_outlines([shape.outline], held.outlines) for shape in shared
        )

    def _is_redrawn(self, film: FoundFilm, held: _HeldFilm) -> bool:
        """Tell whether a film from the same origin is still the same film.

        One folder's tables add to each other. A file with all its bodies elsewhere has been written over.
        """
        outlines = (shape.outline for shape in self._shapes[film])
        return _may_be_same(film, held) and bool(film.scope or pair_outlines(outlines, held.outlines))

    def _kinds_completed(self, film: FoundFilm) -> list[tuple[str, bool]]:
        """List the kinds of held film that this one would complete.

        An image meets the outlines that came without it, and outlines meet a bare film.
        """
        kinds = ["bare" if self._shapes[film] else "any"]
        if self._shapes[film] and film.scope:
            kinds.append("of unknown origin")
        return [(kind, pictured) for kind in kinds for pictured in ([False] if film.info else [False, True])]


def _kinds_of(held: _HeldFilm) -> list[tuple[str, bool]]:
    """List the kinds of film that a held one is, each with whether it has an image, to meet `_kinds_completed`."""
    kinds = ["any"]
    if not held.shapes:
        kinds.append("bare")
    if not held.row["origin"]:
        kinds.append("of unknown origin")
    return [(kind, bool(held.row["fingerprint"])) for kind in kinds]


def _has_no_other_picture(film: FoundFilm, held: _HeldFilm) -> bool:
    """True unless the two films have different images, at different paths."""
    row = held.row
    return (
        not film.info
        or row["fingerprint"] in (None, film.info.fingerprint)
        or row["image"] == str(film.image)
    )


def _has_its_size(film: FoundFilm, row: Row) -> bool:
    size = (film.info.width, film.info.height) if film.info else film.size
    return not size or not row["width"] or size == (row["width"], row["height"])


def _may_be_same(film: FoundFilm, held: _HeldFilm) -> bool:
    """Tell whether two films have one image or, if either has none, agree in subject, image name and size."""
    row = held.row
    if film.info and row["fingerprint"]:
        return film.info.fingerprint == row["fingerprint"]
    if film.subject and row["subject"] not in (film.subject, row["id"]):
        return False
    name = film.image.name if film.image else film.image_name
    same_name = (
        not name or not row["image_name"] or comparable_name(name) == comparable_name(row["image_name"])
    )
    return same_name and _has_its_size(film, row)
