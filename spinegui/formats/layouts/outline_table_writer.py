"""Writing shapes as an outline table that imports again unchanged."""

import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spinegui.errors import ExportError
from spinegui.formats.atomic import replacing
from spinegui.formats.cells import FORMULA_START, column_key
from spinegui.formats.film_fields import (
    ATTRIBUTE_PREFIX,
    FILM_FIELDS,
    GIVEN_FIELD,
    REVIEW_FIELDS,
    VERTEX_NUMBERS,
    film_fields,
    given_text,
    landmarks_text,
)
from spinegui.formats.tables.writer import DELIMITERS, Row, table_line, write_table
from spinegui.records import Array, Film, Value
from spinegui.workers import in_parallel

_COLUMNS = ("shape_id", "x", "y", "film", "image", "level", "source", *FILM_FIELDS, *REVIEW_FIELDS)
_PLAIN = re.compile(r"\w[\w .:-]*")
SHAPE_FIELDS = ("level", "source", *REVIEW_FIELDS[:-1])


class OutlineBatch(NamedTuple):
    """Some hundreds of shapes, column by column."""

    ids: Sequence[str]
    films: Sequence[Film]
    outlines: Sequence[Array]
    corrected: Sequence[Mapping[int, Array]]
    """The landmarks that a person placed, by number."""
    given: Sequence[Array | None]
    """Those that a file gave. They are long, so only a shape's first row has them, in the last column."""
    columns: Sequence[Row]
    """One for each of `SHAPE_FIELDS`, and then for each attribute."""


def write_outline_table(path: Path, batches: Iterable[OutlineBatch], attribute_names: Sequence[str]) -> None:
    """Write one row a vertex, as CSV, TSV or XLSX by the ending of `path`."""
    header = [*_COLUMNS, *map(_column_name, attribute_names), GIVEN_FIELD]
    if delimiter := DELIMITERS.get(path.suffix.lower()):
        with replacing(path) as draft, draft.open("wb") as file:
            file.write(table_line(header, delimiter).encode(errors="replace"))
            file.writelines(in_parallel(partial(_lines, delimiter=delimiter), batches))
    elif path.suffix.lower() == ".xlsx":
        rows = (
            (shape_id, *point, *rest, None if number else given_text(given))
            for batch in batches
            for shape_id, outline, given, *rest in zip(
                batch.ids, batch.outlines, batch.given, *_columns(batch), strict=True
            )
            for number, point in enumerate(outline.tolist())
        )
        write_table(path, header, rows)
    else:
        raise ExportError(f"The name of an outline table ends in .csv, .tsv or .xlsx, unlike {path.name}.")


def _columns(batch: OutlineBatch) -> list[Row]:
    """Give a batch's columns from `film` on, with one cell a shape."""
    stated = {
        key: (film.id, film.image.name if film.image else None, *film_fields(film).values())
        for key, film in {id(film): film for film in batch.films}.items()
    }
    of_films = list(zip(*(stated[id(film)] for film in batch.films), strict=True))
    own, attributes = batch.columns[: len(SHAPE_FIELDS)], batch.columns[len(SHAPE_FIELDS) :]
    corrected = list(map(landmarks_text, batch.corrected))
    return [*of_films[:2], *own[:2], *of_films[2:], *own[2:], corrected, *attributes]


def _lines(batch: OutlineBatch, delimiter: str) -> memoryview:
    """Format a batch as lines of text.

    All but x and y are the same in a shape's rows, and are formatted once. polars spells the numbers.
    """
    import polars as pl

    points = np.concatenate(batch.outlines)
    owners = pl.Series(np.repeat(np.arange(len(batch.ids), dtype=np.uint32), list(map(len, batch.outlines))))
    starts = pl.Series(_cells(batch.ids, delimiter))
    texts = (_cells(column, delimiter) for column in _columns(batch))
    ends = pl.Series(list(map(delimiter.join, zip(*texts, strict=True))))
    rows = pl.DataFrame({"start": starts[owners], "x": points[:, 0], "y": points[:, 1], "end": ends[owners]})
    given = pl.Series([given_text(each) for each in batch.given], dtype=pl.String)
    given = given.str.replace(f"^({FORMULA_START})", "'${1}")
    rows = rows.with_columns(given=pl.when(owners.ne_missing(owners.shift())).then(given[owners]))
    rows.write_csv(content := io.BytesIO(), include_header=False, separator=delimiter, quote_style="never")
    return content.getbuffer()


def _cells(column: Row, delimiter: str) -> list[str]:
    return list(map({value: _cell(value, delimiter) for value in set(column)}.__getitem__, column))


def _cell(value: Value | None, delimiter: str) -> str:
    """Format one cell as `table_line` does, which takes too long for every id."""
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return value
    if value is None:
        return ""
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return repr(value)
    return table_line([value, None], delimiter)[:-2].encode(errors="replace").decode()


def _column_name(attribute: str) -> str:
    taken = column_key(attribute) in ("", *_COLUMNS, GIVEN_FIELD, *VERTEX_NUMBERS) or attribute.startswith(
        ATTRIBUTE_PREFIX
    )
    return ATTRIBUTE_PREFIX + attribute if taken else attribute
