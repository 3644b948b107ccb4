"""A search's matches as a table, and that table as a file with the settings that made it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from spinegui.editing.contents import Contents
from spinegui.formats.atomic import replacing, replacing_together
from spinegui.formats.tables.writer import ENDINGS, Row, stage_table
from spinegui.geometry.measurements import DISC_MEASUREMENTS
from spinegui.records import Disc, Progress, Span, no_progress
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.reports.provenance import collection_record, methods_sentence, search_record, simulated_label
from spinegui.reports.targets import check_target
from spinegui.search.matches import Match
from spinegui.search.results import SearchResult
from spinegui.store.attribute_names import MEASURED
from spinegui.table.data_frames import Cells, table_columns
from spinegui.table.indexed_contents import IndexedContents
from spinegui.table.shape_table import ShapeTable

__all__ = [
    "ExportOptions",
    "Tabulator",
    "distinct_names",
    "export_result",
    "listed_matches",
    "methods_sentence",
    "result_table",
    "write_with_record",
]

MARKS = {True: "right", False: "wrong", None: None}
_DESCRIBING = ("film", "subject", "level", "source")
_OF_DISC = [name for name, (measurement, _) in MEASURED.items() if measurement in DISC_MEASUREMENTS]


@dataclass(frozen=True)
class ExportOptions:
    marks: Mapping[str, bool] = field(default_factory=dict)
    """A match's key to True (right) or False (wrong), beside those that the query was refined with."""
    only_marked: bool = False
    coded: bool = False
    """Put codes in place of ids and file names, and hold only the values that are known to name nobody."""
    keep: Sequence[str] = ()
    """Further attributes for a coded export to hold."""

    def disclosure(self, table: ShapeTable) -> Disclosure:
        return Disclosure(table, self.coded, self.keep)

    def marks_of(self, result: SearchResult) -> dict[str, bool]:
        query = result.query
        return {**dict.fromkeys(query.relevant, True), **dict.fromkeys(query.irrelevant, False), **self.marks}


PLAIN = ExportOptions()


def listed_matches(result: SearchResult, options: ExportOptions) -> list[Match]:
    """The ranked matches, and then the marked shapes that are not among them."""
    marks = options.marks_of(result)
    ranked = [match for match in result if match.key in marks or not options.only_marked]
    return ranked + (result.unranked(list(marks)) if marks else [])


def distinct_names(names: Iterable[str], ours: Iterable[str]) -> list[str]:
    """Users' column names, lengthened where they would be taken for one of ours."""
    taken, distinct = {name.casefold() for name in ours}, []
    for name in names:
        while name.casefold() in taken:
            name += "_imported"
        taken.add(name.casefold())
        distinct.append(name)
    return distinct


class Tabulator:
    """Turns any number of results from one table into rows under the same columns."""

    def __init__(
        self, table: ShapeTable, disclosure: Disclosure, discs: Iterable[Disc | None], numbered: bool = False
    ) -> None:
        """`discs` are those of the queries. With `numbered`, a column tells the queries of a batch apart."""
        self._shown, discs = disclosure, set(discs)
        attributes = list(filter(disclosure.allows, table.attribute_names))
        self._names = ["review", *attributes, *table.measurement_names]
        self._paired = any(discs)
        # A body's own disc measurements are of the disc below it.
        self._above = [name for name in _OF_DISC if name in table.measurement_names and "above" in discs]
        self._label = [label] if (label := simulated_label(table)) else []
        head = ["rank", "shape_id", "distance", *["query_number"] * numbered, *_DESCRIBING, "span"]
        head += [*["neighbour", "neighbour_review"] * self._paired, "closeness", "review"]
        tail = [*table.measurement_names, *(f"above_{name}" for name in self._above), "mark"]
        tail += ["query", "query_span", "collection", "mode", "method", *["data"] * len(self._label)]
        self.columns = [*head, *distinct_names(attributes, [*head, *tail]), *tail]

    def rows(
        self, result: SearchResult, options: ExportOptions, progress: Progress, number: int | None = None
    ) -> list[Row]:
        shown, query = self._shown, result.query
        matches, marks = listed_matches(result, options), options.marks_of(result)
        at, count = np.array([match.row for match in matches], np.int64), len(matches)
        across = result.table.neighbours(query.disc)[at] if query.disc else at
        blank = [None] * count
        asked = "sketch from " * bool(query.sketch) + shown.key(result.table.portable(query).shape_id)
        columns: list[Iterable[Any]] = [
            [match.rank for match in matches],
            shown.cells("shape_id", at),
            [match.distance for match in matches],
            *([] if number is None else [[number] * count]),
            *(shown.cells(name, at) for name in _DESCRIBING),
            _matched_spans(matches, progress),
            *(shown.cells(n, across) if query.disc else blank for n in ("shape_id", "review") * self._paired),
            result.closeness(matches),
            *(shown.cells(name, at) for name in self._names),
            *(shown.cells(name, across) if query.disc == "above" else blank for name in self._above),
            [MARKS[marks.get(match.key)] for match in matches],
            *([text] * count for text in (asked, _span_cell(query.spans, True))),
            shown.cells("collection", at),
            *([text] * count for text in (result.mode, query.method, *self._label)),
        ]
        return list(map(list, zip(*columns, strict=True)))


def _matched_spans(matches: Sequence[Match], progress: Progress) -> Iterator[str]:
    """Slow for a long result of `anywhere`, where each match has to be aligned."""
    for done, match in enumerate(matches, 1):
        if done % 100 == 0:
            progress("Placing the matches", done, len(matches))
        yield _span_cell(match.spans)


def _span_cell(spans: Sequence[Span], weights: bool = False) -> str:
    """Always with decimals, since a spreadsheet takes 1:2 for a time of day."""
    if spans[0].disc:
        return str(spans[0].part)
    return ";".join(
        f"{span.start:.3f}:{span.end:.3f}" + (f"@{span.weight:g}" if weights and span.weight != 1 else "")
        for span in spans
    )


def result_table(
    collection: IndexedContents,
    result: SearchResult,
    options: ExportOptions = PLAIN,
    progress: Progress = no_progress,
) -> tuple[list[str], list[Row]]:
    """Columns and rows. A marked shape that is not among the ranked has a distance and no rank."""
    tabulator = Tabulator(result.table, options.disclosure(result.table), [result.query.disc])
    return tabulator.columns, tabulator.rows(result, options, progress)


def export_result(
    collection: IndexedContents,
    result: SearchResult,
    path: Path | str,
    options: ExportOptions = PLAIN,
    progress: Progress = no_progress,
) -> list[Path]:
    """Writes CSV, TSV, XLSX or JSON by the ending of `path`, and returns the files written."""
    shown = options.disclosure(result.table)
    record = {
        **collection_record(result.table, shown),
        **search_record(result, shown),
        "marks": {shown.key(key): MARKS[mark] for key, mark in options.marks_of(result).items()},
        "only_marked": options.only_marked,
    }
    columns, rows = result_table(collection, result, options, progress)
    return write_with_record(
        [collection, *result.table.collections], Path(path), columns, rows, record, progress
    )


def write_with_record(
    collections: Sequence[Contents],
    path: Path,
    columns: Sequence[str],
    rows: Sequence[Row],
    record: Mapping[str, Any],
    progress: Progress,
) -> list[Path]:
    """A table with `NAME.query.json` beside it, or one JSON file that holds both. A failure changes neither."""
    check_target(collections, path, ENDINGS)
    if path.suffix.lower() == ".json":
        with replacing(path) as temporary:
            _write_json(temporary, record, [dict(zip(columns, row, strict=True)) for row in rows], progress)
        return [path]
    beside = path.with_suffix(".query.json")
    check_target(collections, beside, ENDINGS)
    with replacing_together() as stage:
        _write_json(stage(beside), record, None, progress)
        stage_table(stage, path, columns, rows, progress)
    return [path, beside]


def _write_json(
    path: Path, record: Mapping[str, Any], matches: list[dict[str, Any]] | None, progress: Progress
) -> None:
    document = record if matches is None else {**record, "matches": matches}
    with path.open("w", encoding="ascii") as file:
        for number, piece in enumerate(json.JSONEncoder(indent=1).iterencode(document)):
            if number % 50_000 == 0:
                progress("Writing JSON", 0, 0)
            file.write(piece)


def result_columns(result: SearchResult) -> dict[str, Cells]:
    own: dict[str, Cells] = {
        "rank": np.arange(1, len(result) + 1),
        "shape_id": [match.shape_id for match in result],
        "distance": np.array([match.distance for match in result]),
        "closeness": result.closeness(),
        "collection": [match.collection for match in result],
    }
    columns = table_columns(result.table, result.rows)
    if "closeness" in columns:
        columns["closeness_imported"] = columns["closeness"]
    return own | {name: cells for name, cells in columns.items() if name not in (*own, "excluded")}
