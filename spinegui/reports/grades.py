"""Grades as one row a shape, corner and rater: out to a table, and in from a colleague's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from spinegui.editing.contents import Contents
from spinegui.editing.kept_work import Fingerprinted, placed
from spinegui.errors import InputError
from spinegui.formats.cells import column_key, keyword, parse_time, parse_value, settled_dates
from spinegui.formats.film_fields import ATTRIBUTE_PREFIX
from spinegui.formats.tables.writer import Row
from spinegui.formats.text import TextFile
from spinegui.identity.fingerprints import BodyFingerprint
from spinegui.progress import watched
from spinegui.records import Array, Note, Progress, Value, counted, no_progress
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.store.attribute_names import folded
from spinegui.store.grades import (
    CORNER_GRADES,
    GRADED_CORNERS,
    SCALES,
    WITHOUT_SEVERITY,
    Grade,
    timestamp,
    vote_of,
)
from spinegui.table.indexed_contents import IndexedContents
from spinegui.table.shape_table import ShapeTable

_KEY = ("shape_id", "corner", "rater")
_TAIL = ("withdrawn", "time", "bone_code", "source", "collection")
_EXACT_TIME = re.compile(r"[\d-]{10}T[\d:]{8}\.\d{3}(Z|\+00:00)")
"""A time as spinegui writes it. Any other was typed, or rounded by a spreadsheet."""


def grade_table(
    table: ShapeTable, wanted: Array, member: int, disclosure: Disclosure, progress: Progress = no_progress
) -> tuple[list[str], list[Row]]:
    """Lists the grades of the `wanted` rows, which are all of one `member` of the table.

    `time` is that of the row's latest grade. `withdrawn` names those that the rater has taken back.
    """
    collection = table.collections[member]
    sources = dict(zip(table.ids(wanted), table.values("source", wanted), strict=True))
    groups: dict[tuple[str, str, str], dict[str, Grade]] = defaultdict(dict)
    for grade in collection.grades.of():
        if grade.shape in sources and disclosure.allows(grade.attribute):
            groups[grade.shape, grade.corner, grade.rater][grade.name] = grade
    names = [*SCALES, *sorted({name for group in groups.values() for name in group} - set(SCALES))]
    fingerprints = collection.grades.fingerprints({shape_id for shape_id, _, _ in groups})
    rows: list[Row] = [
        [
            *(disclosure.id(shape_id, member), corner or None, rater),
            *(disclosure.value(grades[n].attribute, grades[n].value) if n in grades else None for n in names),
            ";".join(name for name, grade in grades.items() if grade.value is None) or None,
            max(grade.time for grade in grades.values()),
            *(str(fingerprints[shape_id]), sources[shape_id], disclosure.collection_names[member]),
        ]
        for (shape_id, corner, rater), grades in watched(sorted(groups.items()), "Exporting grades", progress)
    ]
    return [*_KEY, *map(_column_name, names), *_TAIL], rows


def _column_name(name: str) -> str:
    return ATTRIBUTE_PREFIX + name if column_key(name) in ("", *_KEY, *_TAIL) else name


def import_grades(
    collection: IndexedContents, path: Path | str, encoding: str | None = None
) -> tuple[int, list[Note]]:
    """Takes in a table of grades, or a colleague's `.spine` file. Returns how many were new, and what was refused.

    `encoding` is that of a table that is not Unicode. Without it, the notes also name the one that was guessed.
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    with path.open("rb") as file:
        is_collection = file.read(16) == b"SQLite format 3\0"
    notes: list[Note] = []
    fingerprints: dict[Grade, BodyFingerprint] = {}
    typed: set[Grade] = set()
    saved = min(timestamp(datetime.fromtimestamp(path.stat().st_mtime, UTC)), timestamp())
    if is_collection:
        with Contents.open(path, read_only=True) as theirs:
            grades = list(fingerprints := theirs.grades.fingerprinted())
    else:
        grades = list(_read_table(text := TextFile(path, encoding), saved, notes, fingerprints, typed))
        notes += text.notes
        collection.note_source(path)
    ours = _ids_of_codes(collection, {grade.shape for grade in grades})
    now = timestamp()
    if ahead := sum(grade.time > now for grade in grades):
        cause = f"A time in the future counts as when the file was saved: {counted(ahead, 'grade')}."
        notes.append(Note("remark", path.name, cause))
    names = _our_spellings(collection, {grade.name for grade in grades if not grade.corner})
    taken = {
        grade: replace(
            grade,
            shape=ours.get(grade.shape, grade.shape),
            name=grade.name if grade.corner else names[grade.name],
            time=saved if grade.time > now else grade.time,
        )
        for grade in grades
    }
    fingerprints = {taken[grade]: read for grade, read in fingerprints.items()}
    count, refused = collection.grades.merge(taken.values(), fingerprints)
    settled = {note.subject for note in refused}
    unsure = [new for old, new in taken.items() if old in typed and new.shape not in settled]
    return count, [*notes, *refused, *_outdated(collection, unsure, fingerprints)]


def _our_spellings(collection: IndexedContents, names: set[str]) -> dict[str, str]:
    """Maps the names of scales to those that the collection has, so that `Genant` is no second `genant`."""
    held = collection.table().attribute_names
    ours = {folded(name): name for name in held}
    return {name: name if name in held else ours.setdefault(folded(name), name) for name in sorted(names)}


def _outdated(collection: Contents, grades: Sequence[Grade], fingerprints: Fingerprinted) -> Iterator[Note]:
    """Lists the grades that lost to a later one of their rater's, since they may have been meant to correct it."""
    held = {(g.shape, g.corner, g.rater, g.name): g for g in collection.grades.of({g.shape for g in grades})}
    ours = collection.grades.fingerprints({grade.shape for grade in grades})
    for grade in filter(None, (placed(g, fingerprints.get(g, ours[g.shape]), ours[g.shape]) for g in grades)):
        later = held.get((grade.shape, grade.corner, grade.rater, grade.name), grade)
        if later.time > grade.time and vote_of(later.value) != vote_of(grade.value):
            cause = (
                f"{grade.rater}'s {grade.attribute} stays {_words(later)}, which was given later than "
                f"{_words(grade)}. To correct it, empty the row's time and save the table again."
            )
            yield Note("refused", grade.shape, cause)


def _words(grade: Grade) -> str:
    return "empty" if grade.value is None else repr(grade.value)


def _read_table(
    file: TextFile,
    saved: str,
    notes: list[Note],
    fingerprints: dict[Grade, BodyFingerprint],
    typed: set[Grade],
) -> Iterator[Grade]:
    """Reads a table's grades. Those without a time count as of `saved`.

    It adds the refused rows to `notes`, each grade's `bone_code` to `fingerprints`, and to `typed` the grades whose
    time is not as spinegui wrote it.
    """
    from spinegui.formats.tables.reader import find_tables, naming, open_sheets

    path = file.path
    with naming(path):
        tables = find_tables(path, open_sheets(file), lambda keys: {"shape_id", "rater"} <= keys)
        if not tables:
            raise InputError("It is neither a collection nor a table with the columns shape_id and rater.")
        for table in tables:
            names = {
                key: key if key in (*SCALES, *CORNER_GRADES) else name.removeprefix(ATTRIBUTE_PREFIX)
                for key, name in table.names.items()
                if key not in (*_KEY, *_TAIL)
            }
            rows = list(table.rows())
            times = settled_dates([cells.get("time", "") for _, cells in rows])
            for (row, cells), text in zip(rows, times, strict=True):
                try:
                    values = {
                        name: parse_value(cells[key], table.decimal(key)) for key, name in names.items()
                    }
                    grades = _row_grades(cells, values, timestamp(parse_time(text)) if text else saved)
                    if code := cells.get("bone_code"):
                        if not (read := BodyFingerprint.parse(code)):
                            raise InputError("Its bone_code is not as spinegui wrote it.")
                        fingerprints |= dict.fromkeys(grades, read)
                    if not _EXACT_TIME.fullmatch(text):
                        typed.update(grades)
                    yield from grades
                except InputError as error:
                    notes.append(Note("refused", f"{path.name}, {table.where(row)}", str(error)))


def _row_grades(cells: Mapping[str, str], values: Mapping[str, Value | None], time: str) -> list[Grade]:
    """Makes a row's grades. An empty cell says nothing, and a column such as `superior_type` names its corner."""
    corner = keyword(str(parse_value(cells.get("corner", "")) or ""))
    given: dict[str, Value | None] = dict.fromkeys(filter(None, cells.get("withdrawn", "").split(";")))
    given |= {name: value for name, value in values.items() if value is not None}
    said = {CORNER_GRADES.get(name, (corner, name)): value for name, value in given.items()}
    for (place, name), value in list(said.items()):
        if place and name in SCALES and value is not None:
            said[place, name] = keyword(str(value))
    for place in GRADED_CORNERS:
        if said.get((place, "type")) in WITHOUT_SEVERITY:
            said[place, "severity"] = None
    return [
        Grade(cells["shape_id"], place, cells["rater"], name, value, time)
        for (place, name), value in said.items()
    ]


def _ids_of_codes(collection: IndexedContents, ids: set[str]) -> dict[str, str]:
    """Maps codes to ids, if any of `ids` is unknown. Codes fit the collection that they came from, and its copies."""
    table = collection.table()
    if all(table.row(shape_id) is not None for shape_id in ids):
        return {}
    # An id that is a code, as after a coded export was imported, stands for itself.
    codes = {collection.coded(shape_id): shape_id for shape_id in table.ids(table.where())}
    return {code: codes[code] for code in ids if code in codes and table.row(code) is None}
