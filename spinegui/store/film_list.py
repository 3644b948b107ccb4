"""The list of a collection's films, kept in memory so that it can be narrowed at each keystroke."""

import threading
from functools import lru_cache
from typing import NamedTuple

from spinegui.store.store import IN_LIST, State, Store, listed

_PIECE = 5000
_SELECT = f"""
    SELECT films.id, embedded OR image NOT NULL, subject,
        group_concat(iif(shapes.id IS NULL, NULL, coalesce(level, '')), char(31)),
        group_concat(shapes.id, char(31)),
        count(iif(review = 'unchecked' AND excluded IS NULL, 1, NULL)),
        count(iif(review = 'doubtful' AND excluded IS NULL, 1, NULL))
    FROM films LEFT JOIN shapes ON shapes.film = films.id
    WHERE {{}} GROUP BY films.id ORDER BY films.id LIMIT {_PIECE}"""


class FilmEntry(NamedTuple):
    """A film as a line of a list."""

    id: str
    levels: tuple[str, ...]
    """One for each of its shapes, empty where a shape has none."""
    has_image: bool
    unchecked: int = 0
    doubtful: int = 0
    """Both count shapes that wait for a person."""


_Lines = dict[str, tuple[FilmEntry, str]]
"""By id, each film with the text in which it is looked for."""


class FilmList:
    """Lists a store's films, and reads again only those that have changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._state: State | None = None
        self._lines: _Lines = {}

    def containing(self, text: str) -> list[FilmEntry]:
        text = _folded(text)
        with self._lock:
            if (state := self._store.state()) != self._state:
                self._catch_up()
                self._state = state
            return [entry for entry, words in self._lines.values() if text in words]

    def _catch_up(self) -> None:
        if self._state and self._store.has_been(self._state):
            changed = self._store.changed("film", self._state.number, _PIECE)
            if len(changed) < _PIECE:
                fresh = self._read(f"films.id {IN_LIST}", listed(changed))
                gained = any(film_id not in self._lines for film_id in fresh)
                for film_id in set(changed) - fresh.keys():
                    self._lines.pop(film_id, None)
                self._lines |= fresh
                if gained:
                    self._lines = {film_id: self._lines[film_id] for film_id in sorted(self._lines)}
                return
        self._state, self._lines = None, {}
        while piece := self._read("films.id > ?", (next(reversed(self._lines), ""),)):
            self._lines |= piece

    def _read(self, condition: str, parameters: tuple[str]) -> _Lines:
        return {
            film: (
                FilmEntry(film, _levels(levels), bool(image), *waiting),
                _folded(
                    "\x1f".join([film, subject, ids or "", *(f"{film} {each}" for each in _levels(levels))])
                ),
            )
            for film, image, subject, levels, ids, *waiting in self._store.select(
                _SELECT.format(condition), parameters
            )
        }


def _folded(text: str) -> str:
    """Fold a text for searching, so that `F000_L2` finds the label `F000 L2`."""
    return text.casefold().replace("_", " ")


@lru_cache(maxsize=1024)
def _levels(text: str | None) -> tuple[str, ...]:
    return () if text is None else tuple(text.split("\x1f"))
