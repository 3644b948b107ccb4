"""The columns that are exported for matches and for shapes. To add one, add an entry to `_all_columns`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from spinegui.geometry.measurements import DISC_MEASUREMENTS
from spinegui.records import CORNER_COLUMNS, Array, Disc, Progress, Shape, Span
from spinegui.reports.provenance import simulated_label
from spinegui.search.matches import Match
from spinegui.search.results import SearchResult
from spinegui.store.attribute_names import MEASURED
from spinegui.table.shape_table import ShapeTable

MARKS = {True: "right", False: "wrong", None: None}
Subject = Literal["matches", "shapes"]

_OF_DISC = [name for name, (measurement, _) in MEASURED.items() if measurement in DISC_MEASUREMENTS]


@dataclass(frozen=True, eq=False)
class ExportedRows:
    """Some rows of a table of shapes, on their way out."""

    rows: Array
    read: Callable[[str, Array], Any]
    """Gives `shape_id` or a column of the table for some rows, as this export may show it."""


@dataclass(frozen=True, eq=False)
class ExportedShapes(ExportedRows):
    """The rows of an export of shapes, with the shapes as they are stored."""

    shapes: Sequence[Shape]

    @cached_property
    def landmarks(self) -> Array:
        return np.array([shape.landmarks for shape in self.shapes]).round(3).reshape(-1, 9, 2)


@dataclass(frozen=True, eq=False)
class ExportedMatches(ExportedRows):
    """The rows of an export of matches, with the search that found them."""

    result: SearchResult
    matches: Sequence[Match]
    marks: Mapping[str, bool]
    query_name: str
    query_number: int | None
    progress: Progress

    def repeated(self, value: Any) -> list[Any]:
        return [value] * len(self.rows)

    def across(self, name: str, discs: Collection[Disc] = ("below", "above")) -> Any:
        """Reads a column for the bodies on the other side of the matched discs, if the query is one of `discs`."""
        if (disc := self.result.query.disc) is None or disc not in discs:
            return self.repeated(None)
        return self.read(name, self.result.table.neighbours(disc)[self.rows])


@dataclass(frozen=True)
class ExportedColumn:
    """One column of an export: its name, and how its cells are read."""

    name: str
    cells: Callable[[Any], Any]
    """Gives one value for each of the `ExportedRows`."""
    only: Subject | None = None
    """The kind of export that has it, if not both."""
    present: bool = True
    """A column that is absent from this export still keeps users' attributes off its name."""
    is_attribute: bool = False


def _all_columns(table: ShapeTable, discs: Collection[Disc | None], is_batch: bool) -> list[ExportedColumn]:
    simulated = simulated_label(table)
    return [
        _of_matches("rank", lambda each: [match.rank for match in each.matches]),
        _stored("shape_id"),
        _of_matches("distance", lambda each: [match.distance for match in each.matches]),
        _of_matches("query_number", lambda each: each.repeated(each.query_number), is_batch),
        *map(_stored, ("film", "subject", "level", "source")),
        _of_shapes("facing", lambda each: [shape.film.facing for shape in each.shapes]),
        _of_matches("span", lambda each: list(_matched_spans(each.matches, each.progress))),
        _of_matches("neighbour", lambda each: each.across("shape_id"), any(discs)),
        _of_matches("neighbour_review", lambda each: each.across("review"), any(discs)),
        _of_matches("closeness", lambda each: each.result.closeness(each.matches)),
        _stored("excluded", only="shapes"),
        _stored("review"),
        _stored("reason", only="shapes"),
        _stored("doubt"),
        *map(_stored, CORNER_COLUMNS),
        _stored("region"),
        *(replace(_stored(name), is_attribute=True) for name in table.attribute_names),
        *map(_stored, table.measurement_names),
        *(_of_disc_above(name, "above" in discs) for name in _OF_DISC if name in table.measurement_names),
        *(_landmark(number, axis) for number in range(1, 10) for axis in "xy"),
        _of_matches("mark", lambda each: [MARKS[each.marks.get(match.key)] for match in each.matches]),
        _of_matches("query", lambda each: each.repeated(each.query_name)),
        _of_matches("query_span", lambda each: each.repeated(_span_cell(each.result.query.spans, True))),
        _stored("collection"),
        _of_matches("mode", lambda each: each.repeated(each.result.mode)),
        _of_matches("method", lambda each: each.repeated(each.result.query.method)),
        _of_matches("data", lambda each: each.repeated(simulated), bool(simulated)),
    ]


def exported_columns(
    table: ShapeTable,
    subject: Subject,
    allows: Callable[[str], bool] = lambda attribute: True,
    discs: Collection[Disc | None] = (),
    is_batch: bool = False,
) -> list[ExportedColumn]:
    """Lists an export's columns in order. `discs` are those of its queries.

    An attribute whose name this kind of export has for a column of its own gets the ending `_imported`.
    """
    columns = [each for each in _all_columns(table, discs, is_batch) if each.only in (None, subject)]
    taken, chosen = {each.name.casefold() for each in columns if not each.is_attribute}, []
    for column in columns:
        if column.is_attribute and allows(name := column.name):
            while name.casefold() in taken:
                name += "_imported"
            taken.add(name.casefold())
            chosen.append(replace(column, name=name))
        elif column.present and not column.is_attribute:
            chosen.append(column)
    return chosen


def rows_of(columns: Iterable[ExportedColumn], exported: ExportedRows) -> Iterator[tuple[Any, ...]]:
    """Reads the cells of some columns, row by row."""
    return zip(*(column.cells(exported) for column in columns), strict=True)


def _stored(name: str, only: Subject | None = None) -> ExportedColumn:
    return ExportedColumn(name, lambda each: each.read(name, each.rows), only)


def _of_matches(name: str, cells: Callable[[ExportedMatches], Any], present: bool = True) -> ExportedColumn:
    return ExportedColumn(name, cells, "matches", present)


def _of_shapes(name: str, cells: Callable[[ExportedShapes], Any]) -> ExportedColumn:
    return ExportedColumn(name, cells, "shapes")


def _of_disc_above(name: str, present: bool) -> ExportedColumn:
    """Makes the column of a measurement of the disc above. A body's own are of the disc below it."""
    return _of_matches(f"above_{name}", lambda each: each.across(name, ["above"]), present)


def _landmark(number: int, axis: str) -> ExportedColumn:
    return _of_shapes(
        f"landmark_{number}_{axis}", lambda each: each.landmarks[:, number - 1, "xy".index(axis)].tolist()
    )


def _matched_spans(matches: Sequence[Match], progress: Progress) -> Iterator[str]:
    """Says where each match was matched. It is slow for a long result of `anywhere`, which has to align each."""
    for done, match in enumerate(matches, 1):
        if done % 100 == 0:
            progress("Placing the matches", done, len(matches))
        yield _span_cell(match.spans)


def _span_cell(spans: Sequence[Span], weights: bool = False) -> str:
    """Writes spans with decimals, since a spreadsheet takes 1:2 for a time of day."""
    if spans[0].disc:
        return str(spans[0].part)
    return ";".join(
        f"{span.start:.3f}:{span.end:.3f}" + (f"@{span.weight:g}" if weights and span.weight != 1 else "")
        for span in spans
    )
