"""Writing shapes as an outline table that imports again unchanged."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from pathlib import Path

from spinegui.errors import ExportError
from spinegui.formats.cells import column_key
from spinegui.formats.film_fields import ATTRIBUTE_PREFIX, FILM_FIELDS, VERTEX_NUMBERS, film_fields
from spinegui.formats.table_writer import DELIMITERS, Row, table_line, write_table, writing_text
from spinegui.records import Progress, Shape, no_progress

_COLUMNS = ("shape_id", "x", "y", "film", "image", "level", "source", *FILM_FIELDS)


def write_outline_table(
    path: Path, shapes: Iterable[Shape], attribute_names: Sequence[str], progress: Progress = no_progress
) -> None:
    """One row a vertex, as CSV, TSV or XLSX by the ending of `path`."""
    columns = [*_COLUMNS, *map(_column_name, attribute_names)]
    described = _described(shapes, attribute_names, f"Writing {path.name}", progress)
    if delimiter := DELIMITERS.get(path.suffix.lower()):
        with writing_text(path) as file:
            file.write(table_line(columns, delimiter))
            # All but x and y are the same in a shape's rows, and are formatted once.
            for shape, rest in described:
                start, end = table_line([shape.id], delimiter)[:-1], table_line(rest, delimiter)
                rows = (delimiter.join((start, repr(x), repr(y), end)) for x, y in shape.outline.tolist())
                file.write("".join(rows))
    elif path.suffix.lower() == ".xlsx":
        cells = ((shape.id, *point, *rest) for shape, rest in described for point in shape.outline.tolist())
        write_table(path, columns, cells)
    else:
        raise ExportError(f"The name of an outline table ends in .csv, .tsv or .xlsx, unlike {path.name}.")


def _described(
    shapes: Iterable[Shape], attribute_names: Sequence[str], stage: str, progress: Progress
) -> Iterator[tuple[Shape, Row]]:
    """Each shape with its cells from `film` on."""
    total = len(shapes) if isinstance(shapes, Sized) else 0
    for done, shape in enumerate(shapes):
        if done % 20 == 0:
            progress(stage, done, total)
        film = shape.film
        own = film.id, film.image.name if film.image else None, shape.level, shape.source
        yield shape, (*own, *film_fields(film).values(), *map(shape.attributes.get, attribute_names))


def _column_name(attribute: str) -> str:
    taken = column_key(attribute) in ("", *_COLUMNS, *VERTEX_NUMBERS) or attribute.startswith(
        ATTRIBUTE_PREFIX
    )
    return ATTRIBUTE_PREFIX + attribute if taken else attribute
