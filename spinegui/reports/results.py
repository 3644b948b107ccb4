"""A search's matches as a table, and that table as a file with the settings that made it."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from spinegui.editing.contents import Contents
from spinegui.formats.atomic import replacing, replacing_together
from spinegui.formats.tables.writer import ENDINGS, Row, stage_table
from spinegui.records import Array, Progress, no_progress
from spinegui.reports.columns import MARKS, ExportedMatches, exported_columns, rows_of
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.reports.provenance import collection_record, search_record
from spinegui.reports.targets import check_target
from spinegui.search.matches import Match
from spinegui.search.results import SearchResult
from spinegui.table.data_frames import Cells, column_cells
from spinegui.table.indexed_contents import IndexedContents
from spinegui.table.keys import as_rows
from spinegui.table.shape_table import ShapeTable


@dataclass(frozen=True)
class ExportOptions:
    """Which matches an export holds, and how much it shows of them."""

    marks: Mapping[str, bool] = field(default_factory=dict)
    """A match's key to True (right) or False (wrong), beside those that the query was refined with."""
    only_marked: bool = False
    coded: bool = False
    """Put codes in place of ids and file names, and hold only the values that are known to name nobody."""
    keep: Sequence[str] = ()
    """Further attributes for a coded export to hold."""
    with_burnt_in: bool = False
    """Let a coded figure show the pictures whose header warns of lettering."""

    def disclosure(self, table: ShapeTable) -> Disclosure:
        return Disclosure(table, self.coded, self.keep)

    def marks_of(self, result: SearchResult) -> dict[str, bool]:
        query = result.query
        return {**dict.fromkeys(query.relevant, True), **dict.fromkeys(query.irrelevant, False), **self.marks}


PLAIN = ExportOptions()


def listed_matches(result: SearchResult, options: ExportOptions) -> list[Match]:
    """Lists the ranked matches, and then the marked shapes that are not among them."""
    marks = options.marks_of(result)
    ranked = [match for match in result if match.key in marks or not options.only_marked]
    return ranked + (result.unranked(list(marks)) if marks else [])


def exported_matches(
    result: SearchResult,
    options: ExportOptions,
    disclosure: Disclosure,
    progress: Progress,
    query_number: int | None = None,
    read: Callable[[str, Array], Any] | None = None,
) -> ExportedMatches:
    """Lists a result for the exported columns to read. The table's values are those of `disclosure`, or of `read`."""
    matches, name = (
        listed_matches(result, options),
        disclosure.key(result.table.portable(result.query).shape_id),
    )
    return ExportedMatches(
        rows=as_rows([match.row for match in matches]),
        read=read or disclosure.cells,
        result=result,
        matches=matches,
        marks=options.marks_of(result),
        query_name=f"sketch from {name}" if result.query.sketch else name,
        query_number=query_number,
        progress=progress,
    )


def result_table(
    collection: IndexedContents,
    result: SearchResult,
    options: ExportOptions = PLAIN,
    progress: Progress = no_progress,
) -> tuple[list[str], list[Row]]:
    """Gives a result's columns and rows. A marked shape that is not among the ranked has a distance and no rank."""
    disclosure = options.disclosure(result.table)
    columns = exported_columns(result.table, "matches", disclosure.allows, [result.query.disc])
    rows = rows_of(columns, exported_matches(result, options, disclosure, progress))
    return [column.name for column in columns], list(map(list, rows))


def result_columns(result: SearchResult) -> dict[str, Cells]:
    """Gives the columns of `result_table` for a data frame: the ranked matches alone, and every text as stored."""
    table = result.table

    def read(name: str, rows: Array) -> Cells:
        return table.ids(rows) if name == "shape_id" else column_cells(table.column(name), rows)

    exported = exported_matches(result, PLAIN, Disclosure(table), no_progress, read=read)
    exported = replace(exported, rows=result.rows, matches=result.matches)
    columns = exported_columns(table, "matches", discs=[result.query.disc])
    return {column.name: _typed(column.cells(exported)) for column in columns}


def _typed(cells: Any) -> Cells:
    is_numeric = isinstance(cells, list) and cells and isinstance(cells[0], int | float)
    return np.array(cells) if is_numeric else cells


def export_result(
    collection: IndexedContents,
    result: SearchResult,
    path: Path | str,
    options: ExportOptions = PLAIN,
    progress: Progress = no_progress,
) -> list[Path]:
    """Writes CSV, TSV, XLSX or JSON by the ending of `path`, and returns the files written."""
    disclosure = options.disclosure(result.table)
    record = {
        **collection_record(result.table, disclosure),
        **search_record(result, disclosure),
        "marks": {disclosure.key(key): MARKS[mark] for key, mark in options.marks_of(result).items()},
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
    """Writes a table with `NAME.query.json` beside it, or one JSON file of both. A failure changes neither."""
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
