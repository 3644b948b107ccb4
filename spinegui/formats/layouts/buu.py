"""BUU-LSPINE's tables: no header, and a row `x1,y1,x2,y2,label` for each endplate from L1 down."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from spinegui.errors import InputError
from spinegui.formats.cells import column_key, parse_number, parse_value
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.names import film_name
from spinegui.formats.tables.sheets import HEAD_ROWS, Sheet
from spinegui.formats.vertices import settle_order
from spinegui.records import Note, Value

Rows = list[tuple[int, list[Value | None]]]


def endplate_rows(sheets: Sequence[Sheet]) -> Rows:
    """Give the table's rows of five values, with their numbers. The list is empty if it is not such a table."""
    for sheet in sheets:
        rows = [(number, row) for number, row in enumerate(sheet.head, 1) if "".join(row).strip()]
        if rows and list(map(column_key, rows[0][1][:4])) == ["x1", "y1", "x2", "y2"]:
            del rows[0]
        numeric = sum(None not in _coordinates(row, sheet.delimiter) for _, row in rows)
        shaped = all(len(row) >= 5 and not "".join(row[5:]).strip() for _, row in rows)
        if shaped and numeric > len(rows) / 2 and len(sheet.head) < HEAD_ROWS:
            return [
                (number, [*_coordinates(row, sheet.delimiter), parse_value(row[4])]) for number, row in rows
            ]
    return []


def _coordinates(row: list[str], delimiter: str | None) -> list[float | None]:
    return [parse_number(cell, "," if "," in cell and delimiter != "," else ".") for cell in row[:4]]


def read_buu(path: Path, rows: Rows, images: ImageFinder) -> Found:
    if len(rows) not in (10, 11):
        raise InputError(
            f"A table of endplates has 10 rows for L1 to L5 and one more for S1. This has {len(rows)}, so "
            "their levels are unknown."
        )
    film = FoundFilm(film_name(path.name), path)
    images.attach(film, images.by_name(path, film.name))
    found = Found([film])
    for index in range(5):
        level, pair = f"L{index + 1}", rows[2 * index : 2 * index + 2]
        if bad := [number for number, row in pair if None in row[:4]]:
            cause = f"Shape {level}, row {bad[0]}: a coordinate is not a number."
            found.notes.append(Note("refused", str(path), cause))
            continue
        (_, upper), (_, lower) = pair
        corners = np.array([upper[:2], upper[2:4], lower[2:4], lower[:2]], dtype=np.float64)
        labels = {"upper_label": upper[4], "lower_label": lower[4]}
        attributes = {name: label for name, label in labels.items() if label is not None}
        found.shapes.append(settle_order(FoundShape(film, corners, None, level, "corners only", attributes)))
    if not found.shapes and not film.info:
        found.films.clear()
    return found
