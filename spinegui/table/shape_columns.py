"""The columns, masks and forms of a table of shapes, which its filters, orders and modes are worked out from."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property, reduce
from typing import Any, TypeVar

import numpy as np

from spinegui.editing.contents import Contents
from spinegui.errors import QueryError
from spinegui.geometry.height_loss import ODD_LEVELS, height_loss, usual_heights
from spinegui.geometry.measurements import DISC_MEASUREMENTS, MEASUREMENTS
from spinegui.geometry.stack import MOST_BODIES
from spinegui.matching import ShapeIndex
from spinegui.records import (
    CLARITIES,
    CORNER_COLUMNS,
    CORNER_POSITIONS,
    Array,
    Corner,
    Disc,
    Span,
    Value,
    region_of,
)
from spinegui.records.doubts import reason_sentence
from spinegui.store.attribute_names import (
    DESCRIPTIVE,
    IMAGE_COLUMN,
    MEASURED,
    UNIT_COLUMN,
    folded,
)
from spinegui.table.columns import CategoryColumn, Column, NumberColumn
from spinegui.table.index.member import Member
from spinegui.table.index.pairs import Pairs
from spinegui.table.keys import Keys, Rows, as_rows

T = TypeVar("T")
_REMEMBERED = 16


class ShapeColumns(Keys):
    """The arrays of a `ShapeTable`, each with one entry a row, joined from those of its members."""

    def __init__(
        self, collections: Sequence[Contents], members: Sequence[Member], added: Mapping[str, Array] = {}
    ) -> None:
        super().__init__(collections, members)
        self.index = ShapeIndex(tuple(shard for member in members for shard in member.index.shards))
        self.present = np.concatenate([member.present for member in members])
        """Which rows are shapes. The others are earlier versions of shapes that have been edited."""
        self.count = int(np.count_nonzero(self.present))
        self._added = added
        self._columns: dict[str, Column] = {}
        self._remembered: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return self.count

    @cached_property
    def attribute_names(self) -> list[str]:
        """Imported attributes and grades that at least one shape has."""
        ours = {*DESCRIPTIVE, "excluded", "reason", UNIT_COLUMN, IMAGE_COLUMN}
        names: list[str] = []
        for member in self.members:
            earlier = set(map(folded, names))
            names += [name for name in member.column_names if folded(name) not in earlier]
        return self._with_values(name for name in names if name not in ours)

    @cached_property
    def measurement_names(self) -> list[str]:
        """The measurements in the units that occur, then any columns from `with_columns`."""
        units = {None, *self.categories(UNIT_COLUMN).counts(self.present)}
        return [*(name for name, (_, unit) in MEASURED.items() if unit in units), *self._added]

    @cached_property
    def names(self) -> list[str]:
        """All that can be filtered on, shown or exported."""
        place = ["collection"] if len(self.members) > 1 else []
        own = [*place, *DESCRIPTIVE, *self._with_values(["doubt", "reason"])]
        return [*own, *self.attribute_names, *self.measurement_names]

    def resolve(self, typed: str) -> str:
        """The name meant by one typed in any case."""
        names = [*self.names, "collection", "doubt", "reason", "excluded", "unusual"]
        if typed in names:
            return typed
        known = {name.casefold(): name for name in reversed(names)}
        if typed.casefold() in known:
            return known[typed.casefold()]
        close = difflib.get_close_matches(typed.casefold(), known, n=1)
        guess = f" Did you mean {known[close[0]]}?" if close else ""
        raise QueryError(f"There is no attribute {typed!r}.{guess} The names are: {', '.join(self.names)}.")

    def column(self, name: str) -> Column:
        """The column of this exact name. It is made when first asked for."""
        if name not in self._columns:
            self._columns[name] = self._make_column(name)
        return self._columns[name]

    def categories(self, name: str) -> CategoryColumn:
        """The column of a label. Raises QueryError for a measurement."""
        if not isinstance(column := self.column(name), CategoryColumn):
            raise QueryError(f"{name} is a measurement, not a label.")
        return column

    def values(self, name: str, rows: Rows) -> list[Value | None]:
        """An attribute or measurement of each row."""
        return self.column(self.resolve(name)).at(as_rows(rows))

    @cached_property
    def unusable(self) -> Array:
        """Which rows are shapes whose stored outline or landmarks this version cannot use."""
        return self.present & self._stacked("unusable")

    @cached_property
    def included(self) -> Array:
        """Which rows are usable shapes that are neither excluded nor doubtful."""
        kept_out = ~self.categories("excluded").missing | self.categories("review").among(["doubtful"])
        return self.present & ~kept_out & ~self.unusable

    @cached_property
    def outlined(self) -> Array:
        """Which of the included shapes are more than four corners."""
        return self.included & ~self.categories("source").among(["corners only"])

    def unclear(self, spans: Iterable[Span], rows: Array | slice = slice(None)) -> Array:
        """Which rows, or which of these, have an unclear corner in any of the spans. A disc has one on each body."""
        found = np.zeros_like(self.present[rows])
        for span in spans:
            for corner in span.corners:
                found |= self._unclear[corner][rows]
            if span.disc:
                across = self.neighbours(span.disc)[rows]
                for corner in span.opposite.corners:
                    found |= (across >= 0) & self._unclear[corner][across]
        return found

    @cached_property
    def _unclear(self) -> dict[Corner, Array]:
        return {corner: self._stacked(f"unclear/{corner}") for corner in CORNER_POSITIONS}

    @cached_property
    def digests(self) -> Array:
        """A number for each row that changes with its outline, landmarks, image or pose."""
        return self._stacked("digests")

    @cached_property
    def centres(self) -> Array:
        """How far down its upright film each row's body lies."""
        return self._stacked("centres")

    @cached_property
    def films(self) -> Array:
        """A number for each row that is equal for the shapes of one film. Two collections may use one name."""
        return self.categories("film").codes.astype(np.int64) * len(self.members) + self.member_numbers

    def down_the_films(self, wanted: Array) -> Array:
        """The (rows,) wanted rows, film by film from the top down. A crowded film is no one spine, and has none."""
        rows = np.flatnonzero(wanted)
        rows = rows[np.bincount(self.films[rows])[self.films[rows]] <= MOST_BODIES]
        return rows[np.lexsort((self.centres[rows], self.films[rows]))]

    @cached_property
    def pairs(self) -> Pairs:
        parts = [member.pairs for member in self.members]
        return Pairs.joined(parts) if parts[1:] else parts[0]

    @property
    def below(self) -> Array:
        """For each row, that of the next body down, or -1."""
        return self.pairs.below

    @property
    def above(self) -> Array:
        """For each row, that of the next body up, or -1."""
        return self.pairs.above

    def neighbours(self, disc: Disc) -> Array:
        """For each row, that of the body across its disc on one side, or -1."""
        return self.below if disc == "below" else self.above

    def disc_numbers(self, disc: Disc) -> Array:
        """For each row, the number in `pairs` of its disc on that side, or -1."""
        numbers = self.pairs.numbers
        return numbers if disc == "below" else self.remember(disc, lambda: np.append(numbers, -1)[self.above])

    def measured(self, measurement: str) -> Array:
        """(rows,) values of a body's measurement, unrounded and in whatever unit its film has."""
        return self._stacked(f"measured/{measurement}")

    def heights(self, rows: Array) -> Array:
        """(k, 3) the posterior, middle and anterior heights, as `measured` gives them."""
        places = ("posterior", "middle", "anterior")
        return np.stack([self.measured(f"{place}_height")[rows] for place in places], axis=1)

    def samples(self, rows: Rows) -> Array:
        """(k, 64, 2) upright outlines, centred and of unit radius: 16 points a side, from landmark 1."""
        return self.index.samples(as_rows(rows))

    def forms(self, rows: Rows, disc: Disc | None = None) -> Array:
        """What a search compares: the rows' samples, or the forms of their discs, which they must have."""
        return self.pairs.forms_of(self.disc_numbers(disc)[as_rows(rows)]) if disc else self.samples(rows)

    def sample_of(self, wanted: Array, count: int) -> Array:
        """A sample of at most `count` rows of the mask `wanted`.

        Their content chooses them, so edits hardly change it.
        """
        rows = np.flatnonzero(wanted)
        return (
            np.sort(rows[np.argpartition(self.digests[rows], count)[:count]]) if len(rows) > count else rows
        )

    def simulated(self, rows: Array) -> str:
        """The label of these rows, or this mask: `simulated`, `partly simulated`, or empty if none is."""

        def marked() -> Array:
            on_film = "simulated" in self.attribute_names and self.column("simulated").among(["yes"])
            return self.categories("source").among(["simulated"]) | on_film

        simulated = self.remember("simulated", marked)[rows]
        return "" if not simulated.any() else "simulated" if simulated.all() else "partly simulated"

    def remember(self, key: Hashable, make: Callable[[], T]) -> T:
        """Call `make`, or give what it gave for this key if that is among the last few: a drag repeats itself."""
        found = kept[key] if key in (kept := self._remembered) else make()
        others = [entry for entry in self._remembered.items() if entry[0] != key]
        self._remembered = dict([*others[1 - _REMEMBERED :], (key, found)])
        return found

    def _with_values(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if (self.present & ~self.column(name).missing).any()]

    def _stacked(self, name: str) -> Array:
        return np.concatenate([s.arrays[name] for member in self.members for s in member.segments])

    def _height_losses(self) -> Array:
        levels, films = self.categories("level"), self.films
        rows = self.down_the_films(self.included & ~levels.among(ODD_LEVELS))
        usual = usual_heights([*levels.values, None])[levels.codes[rows]]
        losses = np.full(len(films), np.nan)
        losses[rows] = height_loss(self.heights(rows), usual, films[rows])
        return losses

    def _make_column(self, name: str) -> Column:
        if name in self._added:
            return NumberColumn(self._added[name])
        if name == "collection":
            return CategoryColumn(self.member_numbers, self.collection_names)
        if name == "region":
            return self.categories("level").mapped(region_of)
        if name == "doubt":
            return NumberColumn(self._stacked("doubts"))
        if name in CORNER_COLUMNS:
            return CategoryColumn(self._unclear[CORNER_COLUMNS[name]].astype(np.int32), CLARITIES)
        if name == "height_loss":
            return NumberColumn(self._height_losses())
        if name not in MEASURED:
            column = reduce(CategoryColumn.joined, (member.column(name) for member in self.members))
            return column.mapped(reason_sentence) if name == "reason" else column
        measurement, unit = MEASURED[name]
        of_disc = measurement in DISC_MEASUREMENTS
        numbers = self.pairs.measurement(measurement) if of_disc else self.measured(measurement)
        if corner := MEASUREMENTS[measurement].corner:
            numbers[self.unclear([Span.parse("disc-below" if of_disc else f"anterior-{corner}")])] = np.nan
        if MEASUREMENTS[measurement].of_middle:
            are_corners = self.categories("source").among(["corners only"])
            numbers[are_corners | are_corners[self.below] if of_disc else are_corners] = np.nan
        if unit:
            numbers[~self.categories(UNIT_COLUMN).among([unit])] = np.nan
        return NumberColumn(numbers)
