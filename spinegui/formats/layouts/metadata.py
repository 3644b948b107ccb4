"""Metadata tables: attributes that join on a shape, a film, an image or a subject."""

from pathlib import Path, PureWindowsPath

from spinegui.errors import InputError
from spinegui.formats.cells import holds_codes, is_missing, parse_code, parse_facing, parse_value
from spinegui.formats.found import Metadata, MetadataKey
from spinegui.formats.layouts import nhanes
from spinegui.formats.levels import normalise_level
from spinegui.formats.names import file_name
from spinegui.formats.tables.reader import Table, find_tables, naming, open_sheets
from spinegui.formats.text import TextFile
from spinegui.progress import watched
from spinegui.records import Progress, Value, no_progress

_KEYS: dict[str, MetadataKey] = {
    "shape_id": "shape_id",
    "film": "film",
    "image": "image",
    "subject": "subject",
    "seqn": "subject",
    "record_id": "subject",  # REDCap's.
}
"""By column, the most particular first."""

_Row = tuple[str, str, dict[str, Value]]
"""Where it is, its key and its values."""


def is_header(keys: set[str]) -> bool:
    return len(keys) > 1 and not keys.isdisjoint(_KEYS)


def read_metadata(path: Path, progress: Progress = no_progress, encoding: str | None = None) -> Metadata:
    """Read a metadata table. Raises InputError if the file is no such table, or if two rows disagree about one key."""
    file = TextFile(path, encoding)
    with naming(path):
        tables = find_tables(path, open_sheets(file), is_header)
        if not tables:
            raise InputError(
                "It is not a metadata table, which has a header row with one of the columns shape_id, film, "
                "image, subject, SEQN or record_id, and at least one other."
            )
        if nhanes.is_demographics(set(tables[0].names)):
            return nhanes.read_demographics(tables[0])
        keys = {_KEYS[_key_column(table)] for table in tables}
        if len(keys) > 1:
            raise InputError(
                f"Its sheets join on different columns ({', '.join(sorted(keys))}). Save each on its own."
            )
        key, rows = keys.pop(), [row for table in tables for row in _rows(table, progress)]
        if not rows:
            raise InputError("The table has a header but no rows.")
        rows, owners = _by_level(key, _by_file_name(rows) if key == "image" else rows)
        guess = file.encoding if file.is_guessed else None
        return Metadata(
            path, key, _merged(key, rows), owners=owners, notes=tuple(file.notes), guessed_encoding=guess
        )


def _key_column(table: Table) -> str:
    return next(column for column in _KEYS if column in table.names)


def _rows(table: Table, progress: Progress) -> list[_Row]:
    key_column = _key_column(table)
    rows: list[_Row] = []
    stage = f"Reading {table.path.name}"
    typed = list(watched(table.rows(), stage, progress))
    codes = {key for key in table.names if holds_codes(key, {cells[key] for _, cells in typed})}
    for number, cells in watched(typed, stage, progress):
        where, key = table.where(number), cells.pop(key_column)
        if not key:
            # Kept under a key that matches nothing, so that the import lists the row.
            rows.append((where, f"({where} has no {table.names[key_column]})", {}))
            continue
        try:
            rows.append(
                (
                    where,
                    nhanes.participant(key) if key_column == "seqn" else key,
                    _values(table, cells, codes),
                )
            )
        except InputError as error:
            raise InputError(f"In {where}, {error}") from None
    return rows


def _values(table: Table, cells: dict[str, str], codes: set[str]) -> dict[str, Value]:
    values: dict[str, Value | None] = {}
    for column, text in cells.items():
        if column == "facing":
            values[column] = parse_facing(text)
        elif is_missing(text) or column in ("film", "image"):
            continue
        elif column == "level":
            values[column] = normalise_level(text)
        elif column == "subject":
            values[column] = text
        elif column == "seqn" and "subject" not in table.names:
            values["subject"] = nhanes.participant(text)
        elif column in codes:
            values[table.names[column]] = parse_code(text)
        else:
            values[table.names[column]] = parse_value(text, table.decimal(column))
    return {name: value for name, value in values.items() if value is not None}


def _by_level(key: MetadataKey, rows: list[_Row]) -> tuple[list[_Row], dict[str, str]]:
    """Name the rows apart if a key has one for each level. Also returns `Metadata.owners`."""
    pairs = {(name, values["level"]) for _, name, values in rows if "level" in values}
    if key == "shape_id" or len(pairs) == len({name for name, _ in pairs}):
        return rows, {}
    named = [(where, f"{name}_{values.get('level', '')}", values) for where, name, values in rows]
    return named, {new[1]: old[1] for new, old in zip(named, rows, strict=True)}


def _by_file_name(rows: list[_Row]) -> list[_Row]:
    """Shorten the keys that are absolute paths to file names.

    An absolute path is often another computer's, so its folders go unless they tell two images apart.
    """
    rows = [(where, name.replace("\\", "/"), values) for where, name, values in rows]
    paths = {name for _, name, _ in rows}
    if len(set(map(file_name, paths))) < len(paths):
        return rows
    return [
        (where, file_name(name) if PureWindowsPath(name).root else name, values)
        for where, name, values in rows
    ]


def _merged(key: MetadataKey, rows: list[_Row]) -> dict[str, dict[str, Value]]:
    merged: dict[str, dict[str, Value]] = {}
    for where, name, values in rows:
        known = merged.setdefault(name, {})
        for column, value in values.items():
            if known.setdefault(column, value) != value:
                first = next(place for place, other, given in rows if other == name and column in given)
                raise InputError(
                    f"The {key} {name} has the {column} {known[column]} in {first} but {value} in {where}. "
                    "Keep one of them."
                )
    return merged
