"""Grades as one row a shape, corner and rater: out to a table, and in from a colleague's."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from spinegui.collection import Collection, ShapeTable
from spinegui.collection.disclosure import Disclosure
from spinegui.collection.grading import SCALES, Grade, timestamp
from spinegui.errors import InputError
from spinegui.formats.cells import column_key, keyword, parse_time, parse_value
from spinegui.formats.film_fields import ATTRIBUTE_PREFIX
from spinegui.formats.table_writer import Row
from spinegui.progress import watched
from spinegui.records import Array, Note, Progress, Value, no_progress

_KEY = ("shape_id", "corner", "rater")
_TAIL = ("withdrawn", "time", "source", "collection")


def grade_table(
    table: ShapeTable, wanted: Array, member: int, shown: Disclosure, progress: Progress = no_progress
) -> tuple[list[str], list[Row]]:
    """Of the `wanted` rows, which are all of one `member` of the table.

    `time` is that of the row's latest grade. `withdrawn` names those that the rater has taken back.
    """
    collection = table.collections[member]
    sources = dict(zip(table.ids(wanted), table.values("source", wanted), strict=True))
    groups: dict[tuple[str, str, str], dict[str, Grade]] = defaultdict(dict)
    for grade in collection.grades.of():
        if grade.shape in sources and shown.allows(grade.attribute):
            groups[grade.shape, grade.corner, grade.rater][grade.name] = grade
    names = [*SCALES, *sorted({name for group in groups.values() for name in group} - set(SCALES))]
    rows: list[Row] = [
        [
            *(shown.id(shape_id, member), corner or None, rater),
            *(shown.value(grades[n].attribute, grades[n].value) if n in grades else None for n in names),
            ";".join(name for name, grade in grades.items() if grade.value is None) or None,
            max(grade.time for grade in grades.values()),
            *(sources[shape_id], shown.collection_names[member]),
        ]
        for (shape_id, corner, rater), grades in watched(sorted(groups.items()), "Exporting grades", progress)
    ]
    columns = [ATTRIBUTE_PREFIX * (column_key(name) in ("", *_KEY, *_TAIL)) + name for name in names]
    return [*_KEY, *columns, *_TAIL], rows


def import_grades(collection: Collection, path: Path | str) -> tuple[int, list[Note]]:
    """From a table of grades or a colleague's `.spine` file. Returns how many were new, and what was refused."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    with path.open("rb") as file:
        is_collection = file.read(16) == b"SQLite format 3\0"
    notes: list[Note] = []
    if is_collection:
        with Collection.open(path) as theirs:
            grades = theirs.grades.of()
    else:
        grades = _decoded(collection, list(_read_table(path, notes)))
    count, unknown = collection.grades.merge(grades)
    return count, notes + unknown


def _read_table(path: Path, notes: list[Note]) -> Iterator[Grade]:
    from spinegui.formats.tables import find_tables, naming, open_sheets

    saved = timestamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
    with naming(path):
        tables = find_tables(path, open_sheets(path), lambda keys: {"shape_id", "rater"} <= keys)
        if not tables:
            raise InputError("It is neither a collection nor a table with the columns shape_id and rater.")
        for table in tables:
            names = {
                key: key if key in SCALES else name.removeprefix(ATTRIBUTE_PREFIX)
                for key, name in table.names.items()
                if key not in (*_KEY, *_TAIL)
            }
            for row, cells in table.rows():
                try:
                    values = {
                        name: parse_value(cells[key], table.decimal(key)) for key, name in names.items()
                    }
                    yield from _row_grades(cells, values, saved)
                except InputError as error:
                    notes.append(Note("refused", f"{path.name}, {table.where(row)}", str(error)))


def _row_grades(cells: Mapping[str, str], values: Mapping[str, Value | None], saved: str) -> list[Grade]:
    """An empty cell says nothing. A row without a time counts as of `saved`, when the file was."""
    time = timestamp(parse_time(cells["time"])) if cells.get("time") else saved
    corner = keyword(str(parse_value(cells.get("corner", "")) or ""))
    said: dict[str, Value | None] = dict.fromkeys(filter(None, cells.get("withdrawn", "").split(";")))
    for name, value in values.items():
        if value is not None:
            said[name] = keyword(str(value)) if corner and name in SCALES else value
    if corner and said.get("type") in ("none", "unreadable"):
        said["severity"] = None
    return [
        Grade(cells["shape_id"], corner, cells["rater"], name, value, time) for name, value in said.items()
    ]


def _decoded(collection: Collection, grades: list[Grade]) -> list[Grade]:
    """A table with coded ids fits the collection that it came from, and every copy of it."""
    table = collection.table()
    if any(table.row(grade.shape) is not None for grade in grades):
        return grades
    ids = {collection.coded(shape_id): shape_id for shape_id in table.ids(np.flatnonzero(table.present))}
    return [replace(grade, shape=ids.get(grade.shape, grade.shape)) for grade in grades]
