"""Grades as one row a shape, corner and rater: out to a table, and in from a colleague's."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from spinegui.editing.contents import Contents
from spinegui.errors import InputError
from spinegui.formats.cells import column_key, keyword, parse_time, parse_value
from spinegui.formats.film_fields import ATTRIBUTE_PREFIX
from spinegui.formats.tables.writer import Row
from spinegui.formats.text import TextFile
from spinegui.identity.bones import is_same_bone
from spinegui.progress import watched
from spinegui.records import Array, Note, Progress, Value, no_progress
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.store.grades import SCALES, Grade, timestamp
from spinegui.table.indexed_contents import IndexedContents
from spinegui.table.shape_table import ShapeTable

_KEY = ("shape_id", "corner", "rater")
_TAIL = ("withdrawn", "time", "bone_code", "source", "collection")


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
    bones = collection.grades.bones({shape_id for shape_id, _, _ in groups})
    rows: list[Row] = [
        [
            *(shown.id(shape_id, member), corner or None, rater),
            *(shown.value(grades[n].attribute, grades[n].value) if n in grades else None for n in names),
            ";".join(name for name, grade in grades.items() if grade.value is None) or None,
            max(grade.time for grade in grades.values()),
            *(bones.get(shape_id), sources[shape_id], shown.collection_names[member]),
        ]
        for (shape_id, corner, rater), grades in watched(sorted(groups.items()), "Exporting grades", progress)
    ]
    columns = [ATTRIBUTE_PREFIX * (column_key(name) in ("", *_KEY, *_TAIL)) + name for name in names]
    return [*_KEY, *columns, *_TAIL], rows


def import_grades(
    collection: IndexedContents, path: Path | str, encoding: str | None = None
) -> tuple[int, list[Note]]:
    """From a table of grades or a colleague's `.spine` file. Returns how many were new, and what was refused.

    `encoding` is that of a table that is not Unicode. Without it, the notes also name the one that was guessed.
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    with path.open("rb") as file:
        is_collection = file.read(16) == b"SQLite format 3\0"
    notes: list[Note] = []
    bones: dict[str, str] = {}
    if is_collection:
        with Contents.open(path, read_only=True) as theirs:
            grades = theirs.grades.of()
            bones = theirs.grades.bones({grade.shape for grade in grades})
    else:
        grades = list(_read_table(text := TextFile(path, encoding), notes, bones))
        notes += text.notes
        collection.note_source(path)
    ours = _decoding(collection, {grade.shape for grade in grades})
    count, refused = collection.grades.merge(
        [replace(grade, shape=ours.get(grade.shape, grade.shape)) for grade in grades],
        {ours.get(shape_id, shape_id): bone for shape_id, bone in bones.items()},
    )
    return count, notes + refused


def _read_table(file: TextFile, notes: list[Note], bones: dict[str, str]) -> Iterator[Grade]:
    """Adds the refused rows to `notes`, and each shape's `bone_code` to `bones`."""
    from spinegui.formats.tables.reader import find_tables, naming, open_sheets

    path = file.path
    saved = timestamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
    with naming(path):
        tables = find_tables(path, open_sheets(file), lambda keys: {"shape_id", "rater"} <= keys)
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
                    if (bone := cells.get("bone_code")) and not _is_first_bone(
                        bones, cells["shape_id"], bone
                    ):
                        raise InputError(f"An earlier row gives the id {cells['shape_id']} to another bone.")
                    yield from _row_grades(cells, values, saved)
                except InputError as error:
                    notes.append(Note("refused", f"{path.name}, {table.where(row)}", str(error)))


def _is_first_bone(bones: dict[str, str], shape_id: str, bone: str) -> bool:
    first = bones.setdefault(shape_id, bone)
    return first == bone or is_same_bone(first, bone)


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


def _decoding(collection: IndexedContents, ids: set[str]) -> dict[str, str]:
    """Code to id, if any of `ids` is unknown. Codes fit the collection that they came from, and every copy of it."""
    table = collection.table()
    if all(table.row(shape_id) is not None for shape_id in ids):
        return {}
    # An id that is a code, as after a coded export was imported, stands for itself.
    codes = {collection.coded(shape_id): shape_id for shape_id in table.ids(table.where())}
    return {code: codes[code] for code in ids if code in codes and table.row(code) is None}
