"""Writing shapes as an outline table that imports again unchanged."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from pathlib import Path

from spinegui.errors import ExportError
from spinegui.formats.cells import column_key
from spinegui.formats.film_fields import ATTRIBUTE_PREFIX, FILM_FIELDS, VERTEX_NUMBERS, film_fields
from spinegui.formats.table_writer import Row, write_table
from spinegui.records import Progress, Shape, no_progress

_COLUMNS = ("shape_id", "x", "y", "film", "image", "level", "source", *FILM_FIELDS)


def write_outline_table(
    path: Path, shapes: Iterable[Shape], attribute_names: Sequence[str], progress: Progress = no_progress
) -> None:
    """One row a vertex, as CSV, TSV or XLSX by the ending of `path`."""
    if path.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        raise ExportError(f"The name of an outline table ends in .csv, .tsv or .xlsx, unlike {path.name}.")
    total = len(shapes) if isinstance(shapes, Sized) else 0

    def rows() -> Iterator[Row]:
        for done, shape in enumerate(shapes):
            if done % 50 == 0:
                progress(f"Writing {path.name}", done, total)
            film = shape.film
            rest = (
                film.id,
                film.image.name if film.image else None,
                shape.level,
                shape.source,
                *film_fields(film).values(),
                *map(shape.attributes.get, attribute_names),
            )
            for x, y in shape.outline.tolist():
                yield shape.id, x, y, *rest

    write_table(path, [*_COLUMNS, *map(_column_name, attribute_names)], rows())


def _column_name(attribute: str) -> str:
    taken = column_key(attribute) in ("", *_COLUMNS, *VERTEX_NUMBERS) or attribute.startswith(
        ATTRIBUTE_PREFIX
    )
    return ATTRIBUTE_PREFIX + attribute if taken else attribute
