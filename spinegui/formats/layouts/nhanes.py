"""The vertebral fracture assessment of NHANES 2013-2014: tables DXXT4_H to DXXL4_H, and DEMO_H."""

import re

import numpy as np
import polars as pl

from spinegui.errors import InputError
from spinegui.formats.cells import clean_text, is_missing, parse_value
from spinegui.formats.found import Found, FoundFilm, FoundShape, Metadata
from spinegui.formats.levels import normalise_level
from spinegui.formats.tables.reader import ROW, Table
from spinegui.formats.vertices import BY_ENDPLATE
from spinegui.records import Array, Note, Value

RING = [11, *range(80, 93), 0, 8, 1, *range(12, 23), 2, 9, 3, *range(37, 52), 10, *range(60, 65)]
"""Which of the 93 points make the outline, clockwise on screen from the upper posterior corner."""

_HEIGHTS = ["dxxposth", "dxxmidh", "dxxanteh"]
_SEXES: dict[Value | None, str] = {1: "male", 2: "female"}
_SURVEY_DESIGN = {"wtmec2yr": "survey_weight", "sdmvstra": "survey_stratum", "sdmvpsu": "survey_psu"}
"""The weight is that of the examination, at which the scans were taken."""


def is_outlines(keys: set[str]) -> bool:
    return keys >= {"seqn", "dxxlabel", "dxxspx"}


def is_demographics(keys: set[str]) -> bool:
    return keys >= {"seqn", "riagendr", "ridageyr"}


def participant(seqn: str) -> str:
    """Give the subject that a SEQN names. SAS holds SEQN as a float, so tables converted from it often say 73557.0."""
    return re.sub(r"\.0+$", "", clean_text(seqn))


def read_demographics(table: Table) -> Metadata:
    rows: dict[str, dict[str, Value]] = {}
    design = [key for key in _SURVEY_DESIGN if key in table.names]
    for block in table.blocks():
        for seqn, sex, age, *cells in block.select("seqn", "riagendr", "ridageyr", *design).iter_rows():
            values = {"age": parse_value(age), "sex": _SEXES.get(parse_value(sex))}
            values |= {
                _SURVEY_DESIGN[key]: parse_value(cell) for key, cell in zip(design, cells, strict=True)
            }
            rows[participant(seqn)] = {name: value for name, value in values.items() if value is not None}
    return Metadata(table.path, "subject", rows, partial=True)


def read_outlines(table: Table) -> Found:
    keys = list(table.names)
    # The published names are three places off: the coordinates start three columns after DXXSPX.
    coordinates = keys[keys.index("dxxspx") + 3 :][: 2 * (6 + 93)]
    if len(coordinates) < 2 * (6 + 93) or not {*_HEIGHTS, "dxxsqscr"} <= set(keys):
        raise InputError("Some columns of this NHANES table are missing. Import it as it was published.")
    found, films, without = Found(), dict[str, FoundFilm](), 0
    for block in table.blocks(numeric={*coordinates, *_HEIGHTS}):
        points = table.numbers(block, coordinates).reshape(len(block), -1, 2)
        whole = np.isfinite(points.sum(axis=(1, 2)))
        _check_layout(points[whole, :6], table.numbers(block, _HEIGHTS)[whole])
        mistyped = _mistyped(table, block, coordinates, points)
        found.notes += mistyped
        without += int((~whole).sum()) - len(mistyped)
        rows = block.select(ROW, "seqn", "dxxlabel", "dxxsqscr").filter(whole).iter_rows()
        outlines, landmarks = points[whole, 6:][:, RING], points[whole, :6][:, BY_ENDPLATE]
        for (row, seqn, label, grade), outline, given in zip(rows, outlines, landmarks, strict=True):
            name, level, genant = participant(seqn), normalise_level(label), parse_value(grade)
            if not (name and level):
                found.notes.append(_refusal(table, row, "SEQN or DXXLABEL is empty."))
                continue
            if name not in films:
                films[name] = FoundFilm(name, table.path, subject=name, facing="right")
            attributes = {} if genant is None else {"genant": genant}
            found.shapes.append(
                FoundShape(
                    films[name],
                    outline.copy(),
                    f"{name}_{level}",
                    level,
                    "NHANES DXA",
                    attributes,
                    given=given,
                )
            )
    found.films += films.values()
    if without:
        found.notes.append(
            Note("passed over", str(table.path), f"Rows without a whole outline: {without:,}.")
        )
    return found


def _refusal(table: Table, row: int, cause: str) -> Note:
    return Note("refused", str(table.path), f"In {table.where(row)}, {cause}")


def _mistyped(table: Table, block: pl.DataFrame, keys: list[str], points: Array) -> list[Note]:
    """Refuse the rows that have numbers, and text where another number should be."""
    gaps = np.isnan(points).reshape(len(block), -1)
    notes = []
    for row in np.flatnonzero(gaps.any(axis=1) & ~gaps.all(axis=1)).tolist():
        cells = block.row(row, named=True)
        texts = (cells[keys[column]] for column in np.flatnonzero(gaps[row]))
        if text := next((text for text in texts if isinstance(text, str) and not is_missing(text)), None):
            notes.append(_refusal(table, cells[ROW], f"the coordinate {text!r} is not a number."))
    return notes


def _check_layout(points: Array, heights: Array) -> None:
    """Raise InputError unless the points give the heights that the table states.

    Read at the wrong place, the columns give a plausible, wrong shape; only the heights show it.
    `points` is (n, 6, 2), along the upper endplate from the back and then the lower from the front.
    """
    measured = np.linalg.norm(points[:, :3] - points[:, :2:-1], axis=2)
    given = heights > 0
    if given.any() and np.median(np.abs(measured[given] / heights[given] - 1)) > 0.05:
        raise InputError(
            "Its points do not give the heights that it states, so its columns are not in the order that "
            "NHANES published. Import the table as it was downloaded."
        )
