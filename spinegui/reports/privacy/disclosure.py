"""What an export may say of ids, file names and attributes, any of which can hold a patient's name."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, lru_cache

from spinegui.errors import ExportError
from spinegui.formats.names import file_name, film_name
from spinegui.imaging.info import OLDEST
from spinegui.records import Film, Progress, Query, Shape, Value, no_progress
from spinegui.records.queries import FIRST
from spinegui.reports.privacy.safe_values import RULES, Rule, is_number, whole_years
from spinegui.table.columns import CategoryColumn
from spinegui.table.filters import Filter
from spinegui.table.indexed_contents import IndexedContents, table_of
from spinegui.table.keys import Rows, as_rows
from spinegui.table.shape_table import ShapeTable

IDS = ("shape_id", "film", "subject", "collection")
WITHHELD_FILTER = "(a filter that is left out)"

_REASONS = {"excluded": "excluded", "reason": "doubtful"}
"""The columns that say why a shape is left out of searches, each with the word that a coded export has instead."""
_ROOTED_PATH = re.compile(r"(?<![\w/\\.])(?:[A-Za-z]:[\\/]|\\\\|~/|\.\.?[\\/]|/(?=[^/\s]+/))(?:.*[\\/])?")
_PLAIN_REMARK = re.compile(r"Left out because [a-z ',]+: [\d,]+\.|The (trees|query's corner) [a-z ,]+\.")


class Disclosure:
    """What an export shows of a collection, or of a table of several. No export shows a folder.

    A `coded` one has codes in place of ids and file names, and holds only the values that are known to name
    nobody, and the attributes that are named in `keep`.
    """

    def __init__(
        self,
        source: IndexedContents | ShapeTable,
        coded: bool = False,
        keep: Iterable[str] = (),
        progress: Progress = no_progress,
    ) -> None:
        self.coded = coded
        self._table = table_of(source, progress)
        self._kept = {self._keepable(name) for name in ([keep] if isinstance(keep, str) else keep)}
        self._rules: dict[str, Rule | None] = {}
        self._film: tuple[Film, Film] | None = None

    def id(self, text: str, member: int = 0) -> str:
        """Shows a shape's, film's or subject's id, or a file's name. Each collection has its own codes."""
        return self._table.collections[member].coded(text) if self.coded else _without_folders(text)

    def key(self, key: str) -> str:
        member, shape_id = self._table.split(key)
        shown = self.id(shape_id, member)
        return f"{self.collection_names[member]}:{shown}" if member else shown

    @cached_property
    def collection_names(self) -> list[str]:
        return [self.id(name, member) for member, name in enumerate(self._table.collection_names)]

    @property
    def collection_name(self) -> str:
        return self.collection_names[0]

    def cells(self, name: str, rows: Rows) -> list[Value | None]:
        """Shows `shape_id`, or any column of the table, for some rows."""
        table, rows = self._table, as_rows(rows)
        if name == "shape_id":
            return list(map(self.id, table.ids(rows), table.member_numbers[rows].tolist()))
        values = (column := table.column(name)).at(rows)
        if name in IDS:
            places = list(zip(map(str, values), table.member_numbers[rows].tolist(), strict=True))
            return list(map({place: self.id(*place) for place in set(places)}.__getitem__, places))
        if not isinstance(column, CategoryColumn):
            return values
        return list(map({value: self.value(name, value) for value in set(values)}.__getitem__, values))

    def labels(self, rows: Rows) -> list[str]:
        """Names each row by its film and level, as `Shape.label` does."""
        cells = (self.cells(name, rows) for name in ("shape_id", "film", "level"))
        return [f"{film} {level}" if level else str(i) for i, film, level in zip(*cells, strict=True)]

    def allows(self, name: str) -> bool:
        """Tells whether an export has a column for this attribute or measurement."""
        return not self.coded or name in IDS or self._is_kept(name) or self._rule(name) is not None

    def value(self, name: str, value: Value | None) -> Value | None:
        """Shows an attribute's, grade's or measurement's value. None if it is withheld."""
        if value is None:
            return None
        if not self.coded or self._is_kept(name):
            return _without_folders(value) if isinstance(value, str) else value
        if name in IDS:
            names = self._table.collection_names
            return self.id(str(value), names.index(value) if name == "collection" and value in names else 0)
        if name in _REASONS:
            return _REASONS[name]
        if not ((rule := self._rule(name)) and rule(value)):
            return None
        return whole_years(value) if self.is_age(name) else value

    def is_age(self, name: str) -> bool:
        """Tells whether this column is cut to whole years."""
        return self.coded and self._without_rater(name).casefold() == "age" and not self._is_kept(name)

    def shape(self, shape: Shape, member: int = 0) -> Shape:
        """Shows a shape. It is built field by field, so that no field is passed on unawares."""
        attributes = {name: self.value(name, value) for name, value in shape.attributes.items()}
        return Shape(
            id=self.id(shape.id, member),
            film=self.film(shape.film, member),
            level=self._text("level", shape.level),
            source=shape.source,
            outline=shape.outline,
            landmarks=shape.landmarks,
            attributes={name: value for name, value in attributes.items() if value is not None},
            corrected=shape.corrected,
            given=shape.given,
            excluded=self._text("excluded", shape.excluded),
            review=shape.review,
            reason=self._text("reason", shape.reason),
            doubt=shape.doubt,
            unclear=shape.unclear,
            unreadable=shape.unreadable,
            answered=shape.answered,
        )

    def film(self, film: Film, member: int = 0) -> Film:
        """Shows a film without its attributes, which its shapes carry."""
        last = self._film
        if last is None or last[0] is not film:
            shown = Film(
                id=self.id(film.id, member),
                subject=self.id(film.subject, member),
                facing=film.facing,
                image=None if self.coded else film.image,
                embedded=film.embedded and not self.coded,
                spacing=film.spacing,
                unit=film.unit,
                turns=film.turns,
                flipped=film.flipped,
                fingerprint=None if self.coded else film.fingerprint,
            )
            self._film = last = film, shown
        return last[1]

    def query(self, query: Query) -> Query:
        return replace(
            query,
            shape_id=self.key(query.shape_id),
            where=tuple(map(self._filter, query.where)),
            relevant=tuple(map(self.key, query.relevant)),
            irrelevant=tuple(map(self.key, query.irrelevant)),
            skip=tuple(map(self.key, query.skip)),
            within=tuple(self.collection_names[n] if n else FIRST for n in self._table.searched(query.within))
            if query.within
            else (),
        )

    def remarks(self, remarks: Iterable[str]) -> list[str]:
        """Shows a search's remarks: if coded, only those that are known to quote no id or value."""
        if not self.coded:
            return list(map(_without_folders, remarks))
        withheld = "A remark is left out, since it may name somebody. Search without codes to see it."
        return list(dict.fromkeys(text if _PLAIN_REMARK.fullmatch(text) else withheld for text in remarks))

    @cached_property
    def left_out(self) -> list[str]:
        """The attributes of which some or all values are withheld or changed. `keep` brings them back."""
        names = dict.fromkeys(["level", *self._table.attribute_names, *_REASONS]) if self.coded else ()
        lost = [name for name in names if any(self.value(name, v) != v for v in self._values(name))]
        return list(dict.fromkeys(map(self._without_rater, lost)))

    @cached_property
    def sent_whole(self) -> list[str]:
        """The attributes that go out as they are."""
        names = dict.fromkeys(map(self._without_rater, self._table.attribute_names))
        return [name for name in names if name not in self.left_out]

    @cached_property
    def sent_in_part(self) -> dict[str, str]:
        """For those of `left_out` that still go out, the words that say how."""
        ways = {name: self._way_out(name) for name in self.left_out}
        return {name: way for name, way in ways.items() if way}

    @property
    def notice(self) -> str:
        """`left_out` as sentences for the user. Empty if there is nothing to say."""
        sentences = [f"{name} goes out {way}." for name, way in self.sent_in_part.items()]
        if withheld := [name for name in self.left_out if name not in self.sent_in_part]:
            sentences.insert(0, f"Left out of the coded export: {', '.join(withheld)}.")
        return " ".join(sentences)

    def _way_out(self, name: str) -> str:
        if name in _REASONS:
            return f"as the one word {_REASONS[name]}"
        rule = self._rule(name)
        passing = [rule is not None and rule(value) for value in self._values(name)]
        ways = []
        if any(passing) and self.is_age(name):
            ways.append(f"in whole years, and as {OLDEST} above that")
        if any(passing) and not all(passing):
            ways.append("without the values that are not known to be safe")
        return ", ".join(ways)

    def _values(self, name: str) -> Iterable[Value]:
        column = self._table.column(name)
        return column.counts(self._table.present) if isinstance(column, CategoryColumn) else ()

    def _keepable(self, typed: str) -> str:
        if not self.coded:
            raise ExportError(f"Only a coded export leaves attributes out. Code it, or do not keep {typed}.")
        name = typed if typed in (*IDS, *_REASONS) else self._table.resolve(typed)
        if name in IDS:
            raise ExportError(f"A coded export has a code for every {name}, so that cannot be kept.")
        return name

    def _text(self, name: str, text: str | None) -> str | None:
        shown = self.value(name, text)
        return None if shown is None else str(shown)

    def _is_kept(self, name: str) -> bool:
        return bool(self._kept) and not self._kept.isdisjoint((name, self._without_rater(name)))

    def _without_rater(self, name: str) -> str:
        return self._graded.get(name, name) if "@" in name else name

    def _rule(self, name: str) -> Rule | None:
        """Gives the test of this column's safe values. None for a column that is left out."""
        if name not in self._rules:
            self._rules[name] = self._find_rule(name)
        return self._rules[name]

    def _find_rule(self, name: str) -> Rule | None:
        if rule := RULES.get(self._without_rater(name).casefold()):
            return rule
        is_measurement = not isinstance(self._table.column(name), CategoryColumn)
        return is_number if is_measurement else None

    @cached_property
    def _graded(self) -> dict[str, str]:
        """The columns that grades make, each with the attribute that is graded."""
        grades = (grade for collection in self._table.collections for grade in collection.grades.of())
        return {name: g.attribute for g in grades for name in (g.attribute, f"{g.attribute}@{g.rater}")}

    def _filter(self, text: str) -> str:
        typed = Filter.parse(text, self._table.names)
        name = self._table.resolve(typed.name)
        if not self.coded or name in IDS or self._is_kept(name):
            values = tuple(value and str(self.value(name, value)) for value in typed.values)
            return text if values == typed.values else str(Filter(name, typed.sign, values))
        is_safe = all(str(self.value(name, each)) == each for each in typed.values if each)
        return text if self._rule(name) and is_safe else WITHHELD_FILTER


@lru_cache(maxsize=4096)
def _without_folders(text: str) -> str:
    if "/" not in text and "\\" not in text:
        return text
    is_file = len(film_name(text)) < len(file_name(text)) and "." in text
    return file_name(text) if is_file else _ROOTED_PATH.sub("", text)
