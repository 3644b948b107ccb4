"""Many queries, from a table of queries to one table of results."""

import difflib
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spinegui.editing.contents import Contents
from spinegui.errors import InputError, LimitError, QueryError
from spinegui.formats.cells import is_missing, keyword, parse_number
from spinegui.formats.tables.writer import Row
from spinegui.records import Note, Progress, Query, as_list, no_progress
from spinegui.reports.columns import exported_columns, rows_of
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.reports.provenance import collection_record, search_record
from spinegui.reports.results import PLAIN, exported_matches, write_with_record
from spinegui.search.engine import run_query
from spinegui.search.results import SearchResult
from spinegui.table.indexed_contents import IndexedContents
from spinegui.table.shape_table import ShapeTable
from spinegui.workers import in_parallel

_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(
    ("no", "n", "false", "0"), False
)


def _flag(text: str) -> bool:
    if keyword(text) not in _ANSWERS:
        raise QueryError(f"{text!r} is neither yes nor no.")
    return _ANSWERS[keyword(text)]


def _number(text: str) -> float:
    # A distance such as 0,125 has no thousands, whichever mark the table uses.
    if (number := parse_number(text.replace(",", "."))) is None:
        raise QueryError(f"{text!r} is not a number.")
    return number


def _count(text: str) -> int:
    if (number := parse_number(text, None)) is None or number != math.floor(number):
        raise QueryError(f"{text!r} is not a whole number.")
    return int(number)


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(";") if item.strip()]


def _spans(text: str) -> list[str]:
    """Splits a cell into spans. A comma before a digit is a decimal mark. A part's name may be typed with spaces."""
    named = re.sub(r"(?<=[a-z])[ _]+(?=[a-z])", "-", text.lower())
    return _items(re.sub(r",(?!\d)", ";", named))


_SETTINGS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("anywhere", "other_subjects", "one_per_subject", "corners_only"), _flag),
    **dict.fromkeys(("where", "relevant", "irrelevant"), _items),
    **dict.fromkeys(("mode", "method"), keyword),
    "top": _count,
    "max_distance": _number,
}


def read_queries(path: Path | str, defaults: Mapping[str, Any] | None = None) -> list[Query | Note]:
    """Reads a table of queries. Each row gives its query, or a note that says why it is none.

    `defaults` are keywords of `Query.of`, for the cells that are empty. Their filters hold beside a row's own.
    """
    from spinegui.formats.tables.reader import read_rows

    path, defaults = Path(path), defaults or {}
    rows = read_rows(path, {"shape_id"})
    if not rows:
        raise InputError(f"{path.name} has no rows below its header.")
    if not {"part", "span"} & set(rows[0][1]) and not any(map(defaults.get, ("part", "span", "spans"))):
        raise InputError(f"{path.name} has no part or span column. Add one, or give one part for all rows.")
    _check_spelling(path, list(rows[0][1]))
    entries: list[Query | Note] = []
    for row, cells in rows:
        try:
            entries.append(_query_of(cells, defaults))
        except (InputError, QueryError) as error:
            entries.append(Note("refused", f"row {row}", str(error)))
    return entries


def _check_spelling(path: Path, columns: Sequence[str]) -> None:
    """Refuses a misspelt column, which would be ignored and so change the search without a word."""
    unused = [name for name in (*_SETTINGS, "part", "span") if name not in columns]
    for column in columns:
        if column not in _SETTINGS and (close := difflib.get_close_matches(column, unused, 1, 0.8)):
            raise InputError(
                f"{path.name} has a column {column}. Name it {close[0]}, or something less like that."
            )


def _query_of(cells: Mapping[str, str], defaults: Mapping[str, Any]) -> Query:
    if not cells["shape_id"]:
        raise QueryError("It has no shape_id.")
    given = {name: text for name, text in cells.items() if not is_missing(text)}
    settings = {**defaults, **{name: read(given[name]) for name, read in _SETTINGS.items() if name in given}}
    if "where" in given:
        settings["where"] = [*as_list(defaults.get("where")), *settings["where"]]
    if spans := _spans(f"{given.get('part', '')};{given.get('span', '')}"):
        settings |= {"part": None, "span": None, "spans": spans}
    return Query.of(cells["shape_id"], **settings)


@dataclass(frozen=True)
class BatchResult:
    """The matches of many queries, in one table."""

    columns: list[str]
    rows: list[Row]
    """`query_number` counts the entries that were given, from 1, refused ones too."""
    record: dict[str, Any]
    """The settings of every query that ran."""
    refused: list[Note]
    notice: str = ""
    """What was left out, if the batch is coded."""
    collections: Sequence[Contents] = field(default=(), repr=False)
    """Those that were searched, whose files its export must spare."""

    @property
    def ran(self) -> int:
        return len(self.record["queries"])

    @property
    def remarks(self) -> list[str]:
        return list(dict.fromkeys(remark for each in self.record["queries"] for remark in each["remarks"]))


def run_batch(
    collection: IndexedContents,
    queries: Sequence[Query | Note],
    progress: Progress = no_progress,
    coded: bool = False,
    keep: Sequence[str] = (),
) -> BatchResult:
    """Runs the queries. One that cannot run is listed in `refused`, and the rest run."""
    asked = [query for query in queries if isinstance(query, Query)]
    table = collection.table_for(dict.fromkeys(path for query in asked for path in query.within), progress)
    disclosure = Disclosure(table, coded, keep)
    columns = exported_columns(
        table, "matches", disclosure.allows, {query.disc for query in asked}, is_batch=True
    )

    def search(entry: tuple[int, Query | Note]) -> SearchResult | Note:
        number, query = entry
        try:
            if isinstance(query, Note):
                return query
            return run_query(table, _with_keys(table, query))
        except (QueryError, LimitError) as error:
            return Note("refused", f"query {number}", str(error))

    rows: list[Row] = []
    records, refused = [], []
    for number, result in enumerate(in_parallel(search, enumerate(queries, 1)), 1):
        progress("Searching", number - 1, len(queries))
        if isinstance(result, Note):
            refused.append(result)
        else:
            rows += map(list, rows_of(columns, exported_matches(result, PLAIN, disclosure, progress, number)))
            records.append({"query_number": number, **search_record(result, disclosure)})
    record = {**collection_record(table, disclosure), "refused": len(refused), "queries": records}
    return BatchResult(
        [column.name for column in columns], rows, record, refused, disclosure.notice, table.collections
    )


def _with_keys(table: ShapeTable, query: Query) -> Query:
    """Finds the marked shapes, which may be named by their id alone in any searched collection."""
    if not query.within:
        return query
    right, wrong = (
        tuple(table.key_meant(i, query.within) for i in ids) for ids in (query.relevant, query.irrelevant)
    )
    return replace(query, relevant=right, irrelevant=wrong)


def export_batch(
    collection: IndexedContents, batch: BatchResult, path: Path | str, progress: Progress = no_progress
) -> list[Path]:
    """Writes a batch as `export_result` writes one search, and returns the files written."""
    return write_with_record(
        [collection, *batch.collections], Path(path), batch.columns, batch.rows, batch.record, progress
    )
