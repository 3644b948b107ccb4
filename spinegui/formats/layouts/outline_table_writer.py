"""Writing shapes as an outline table that imports again unchanged."""

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice, repeat
from pathlib import Path

import numpy as np

from spinegui.errors import ExportError
from spinegui.formats.atomic import replacing
from spinegui.formats.cells import column_key
from spinegui.formats.film_fields import (
    ATTRIBUTE_PREFIX,
    FILM_FIELDS,
    REVIEW_FIELDS,
    VERTEX_NUMBERS,
    film_fields,
    review_fields,
)
from spinegui.formats.tables.writer import DELIMITERS, Row, table_line, write_table
from spinegui.progress import watched
from spinegui.records import Film, Progress, Shape, Value, no_progress
from spinegui.workers import in_parallel

_COLUMNS = ("shape_id", "x", "y", "film", "image", "level", "source", *FILM_FIELDS, *REVIEW_FIELDS)
_SHAPES_AT_ONCE = 500
_PLAIN = re.compile(r"\w[\w .:-]*")


def write_outline_table(
    path: Path, shapes: Iterable[Shape], attribute_names: Sequence[str], progress: Progress = no_progress
) -> None:
    """One row a vertex, as CSV, TSV or XLSX by the ending of `path`."""
    columns = [*_COLUMNS, *map(_column_name, attribute_names)]
    described = _described(shapes, attribute_names, f"Writing {path.name}", progress)
    if delimiter := DELIMITERS.get(path.suffix.lower()):
        with replacing(path) as draft, draft.open("wb") as file:
            file.write(table_line(columns, delimiter).encode(errors="replace"))
            batches = iter(lambda: list(islice(described, _SHAPES_AT_ONCE)), [])
            file.writelines(in_parallel(partial(_lines, delimiter=delimiter), batches))
    elif path.suffix.lower() == ".xlsx":
        cells = ((shape.id, *point, *rest) for shape, rest in described for point in shape.outline.tolist())
        write_table(path, columns, cells)
    else:
        raise ExportError(f"The name of an outline table ends in .csv, .tsv or .xlsx, unlike {path.name}.")


def _lines(described: list[tuple[Shape, Row]], delimiter: str) -> bytes:
    """All but x and y are the same in a shape's rows, and are formatted once. polars spells the numbers."""
    import polars as pl

    points = np.concatenate([shape.outline for shape, _ in described])
    owners = np.repeat(np.arange(len(described)), [len(shape.outline) for shape, _ in described])
    starts = pl.Series([_cell(shape.id, delimiter) for shape, _ in described])
    ends = pl.Series([delimiter.join(map(_cell, rest, repeat(delimiter))) for _, rest in described])
    rows = pl.DataFrame({"start": starts[owners], "x": points[:, 0], "y": points[:, 1], "end": ends[owners]})
    rows.write_csv(content := io.BytesIO(), include_header=False, separator=delimiter, quote_style="never")
    return content.getvalue()


@lru_cache(maxsize=4096, typed=True)
def _cell(value: Value | None, delimiter: str) -> str:
    """As `table_line` writes it, which takes too long for every id."""
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return value
    if type(value) is float and math.isfinite(value):
        return repr(value)
    return table_line([value, None], delimiter)[:-2].encode(errors="replace").decode()


def _described(
    shapes: Iterable[Shape], attribute_names: Sequence[str], stage: str, progress: Progress
) -> Iterator[tuple[Shape, Row]]:
    """Each shape with its cells from `film` on."""
    film: Film | None = None
    stated: Row = ()
    for shape in watched(shapes, stage, progress, every=20):
        if film is None or shape.film is not film:
            film = shape.film
            stated = tuple(film_fields(film).values())
        own = film.id, film.image.name if film.image else None, shape.level, shape.source
        yield shape, (*own, *stated, *review_fields(shape), *map(shape.attributes.get, attribute_names))


def _column_name(attribute: str) -> str:
    taken = column_key(attribute) in ("", *_COLUMNS, *VERTEX_NUMBERS) or attribute.startswith(
        ATTRIBUTE_PREFIX
    )
    return ATTRIBUTE_PREFIX + attribute if taken else attribute
