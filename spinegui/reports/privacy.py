"""What an export may say of ids, file names and attributes, any of which can hold a patient's name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from spinegui.collection import Collection
from spinegui.collection.filters import Filter
from spinegui.formats.names import file_name, film_name
from spinegui.records import Progress, Query, Shape, Value, no_progress

_ROOTED_PATH = re.compile(r"(?<![\w/\\.])(?:[A-Za-z]:[\\/]|\\\\|~/|\.\.?[\\/]|/(?=[^/\s]+/))(?:.*[\\/])?")
_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS = 12
_LEAST_LENGTH = 3
"""A shorter id inside a longer text is more likely a coincidence than a mention."""
_LEAST_NUMBER = 10_000
"""A smaller number is more likely a grade, an age or a year than somebody's id."""


class Disclosure:
    """Takes folders out of every text and, if `coded`, puts codes in place of ids and file names."""

    def __init__(self, collection: Collection, coded: bool, progress: Progress = no_progress) -> None:
        self.coded = coded
        self._collection = collection
        self._catalogue = collection.catalogue(progress)
        self._text = cache(self._safe_text)
        self._holds_ids = cache(self._repeats_an_id)

    def id(self, text: str) -> str:
        """A shape's, film's or subject's id, or a file's name."""
        return self._collection.coded(text) if self.coded else _without_folders(text)

    @property
    def collection_name(self) -> str:
        return self.id(self._collection.path.name)

    def value(self, name: str, value: Value | None) -> Value | None:
        """An attribute's or measurement's value."""
        if value is None or name in ("region", "source"):
            return value
        if self.coded and self._holds_ids(name):
            return self.id(str(value))
        if isinstance(value, str):
            return self._text(value)
        if self.coded and isinstance(value, int) and value >= _LEAST_NUMBER and self._is_id(str(value)):
            return self.id(str(value))
        return value

    def shape(self, shape: Shape) -> Shape:
        film = shape.film
        image = None if self.coded else film.image
        return replace(
            shape,
            id=self.id(shape.id),
            film=replace(
                film, id=self.id(film.id), subject=self.id(film.subject), image=image, attributes={}
            ),
            level=shape.level and self._text(shape.level),
            attributes={n: v for n, own in shape.attributes.items() if (v := self.value(n, own)) is not None},
            excluded=shape.excluded and self._text(shape.excluded),
        )

    def query(self, query: Query) -> Query:
        return replace(
            query,
            shape_id=self.id(query.shape_id),
            where=tuple(map(self._filter, query.where)),
            relevant=tuple(map(self.id, query.relevant)),
            irrelevant=tuple(map(self.id, query.irrelevant)),
            skip=tuple(map(self.id, query.skip)),
        )

    def remarks(self, remarks: Iterable[str]) -> Iterator[str]:
        """Without those that quote a filter on ids, which go on to list the ids that there are."""
        names = [name for name in self._catalogue.names if self.coded and self._holds_ids(name)]
        return (self._text(text) for text in remarks if not any(f" {name}=" in text for name in names))

    def _filter(self, text: str) -> str:
        rule = Filter.parse(text, self._catalogue.names)
        name = self._catalogue.resolve(rule.name)
        values = tuple(typed and str(self.value(name, typed)) for typed in rule.values)
        return text if values == rule.values else str(Filter(name, rule.sign, values))

    def _safe_text(self, text: str) -> str:
        text = _without_folders(text)
        if not self.coded:
            return text
        if self._is_id(text) or _is_file(text):
            return self.id(text)
        words = list(_WORD.finditer(text))
        pieces, copied = [], 0
        for number, first in enumerate(words):
            for last in reversed(words[number : number + _MOST_WORDS] if first.start() >= copied else []):
                run = text[first.start() : last.end()]
                if len(run) >= _LEAST_LENGTH and (self._is_id(run) or (" " not in run and _is_file(run))):
                    pieces += [text[copied : first.start()], self.id(run)]
                    copied = last.end()
                    break
        return "".join([*pieces, text[copied:]])

    @cached_property
    def _film_and_subject_ids(self) -> set[str]:
        columns = (self._catalogue.coded("film"), self._catalogue.coded("subject"))
        return {str(value).casefold() for column in columns for value in column.values}

    def _is_id(self, text: str) -> bool:
        return text.casefold() in self._film_and_subject_ids or self._catalogue.row(text) is not None

    def _repeats_an_id(self, name: str) -> bool:
        """Whether a column is the film's, the subject's or the shape's id, under whatever name."""
        catalogue = self._catalogue
        column = catalogue.column(name)
        rows = np.flatnonzero(catalogue.present & ~column.missing)
        rows = rows[:: len(rows) // 200 + 1]
        texts = list(map(str, column.at(rows)))
        ids = (catalogue.coded("film").at(rows), catalogue.coded("subject").at(rows), catalogue.ids(rows))
        return bool(texts) and texts in ids


def _is_file(text: str) -> bool:
    return len(film_name(text)) < len(file_name(text)) and "." in text


def _without_folders(text: str) -> str:
    if "/" not in text and "\\" not in text:
        return text
    return file_name(text) if _is_file(text) else _ROOTED_PATH.sub("", text)
