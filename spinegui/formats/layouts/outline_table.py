"""The outline table: one row a vertex, or one row a shape with a pair of columns for each point."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

from spinegui.errors import InputError
from spinegui.formats.cells import holds_codes, is_missing, parse_code, parse_value
from spinegui.formats.film_fields import (
    ATTRIBUTE_PREFIX,
    FILM_FIELDS,
    GIVEN_FIELD,
    REVIEW_FIELDS,
    SOURCES,
    apply_film_fields,
    apply_given_field,
    apply_review_fields,
    fill_in,
)
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.layouts.nhanes import participant
from spinegui.formats.layouts.outline_rows import RowGatherer, ShapeRows, id_columns
from spinegui.formats.layouts.point_table import point_columns
from spinegui.formats.levels import normalise_level
from spinegui.formats.names import file_name, film_name
from spinegui.formats.tables.reader import Table
from spinegui.formats.vertices import check_count, in_ring_order, settle_order, unplaced, without_centre
from spinegui.records import Note, Progress, Value

_OWN = {"shape_id", "film", "image", "level", GIVEN_FIELD, *FILM_FIELDS}


def is_header(keys: set[str]) -> bool:
    return bool(id_columns(keys)) and ({"x", "y"} <= keys or bool(point_columns(keys)))


def read_outline_table(table: Table, images: ImageFinder, progress: Progress) -> Found:
    gatherer = RowGatherer(table)
    gatherer.gather(progress)
    builder = _Builder(table, gatherer, images)
    for row, cause in gatherer.nameless:
        builder.note("refused", f"In {table.where(row)}, {cause}")
    for row in gatherer.remarks:
        builder.note("passed over", f"In {table.where(row)} there are units or totals, not a vertex.")
    shapes = list(reversed(gatherer.shapes.values()))
    gatherer.shapes.clear()
    total = len(shapes)
    if not total and not gatherer.nameless:
        raise InputError("The table has a header but no rows.")
    # Each shape's rows are let go as it is made, or a million would need the memory of both.
    while shapes:
        if len(shapes) % 2000 == 0 or builder.has_images:
            progress(f"Collecting the outlines of {table.path.name}", total - len(shapes), total)
        builder.add(shapes.pop())
    return builder.finish()


class _Builder:
    """Makes films and shapes of the rows that a `RowGatherer` has gathered."""

    def __init__(self, table: Table, gatherer: RowGatherer, images: ImageFinder) -> None:
        self.has_images = False
        self._table, self._columns, self._images = table, gatherer.columns, images
        self._found = Found()
        self._films: dict[str, FoundFilm] = {}
        self._stated: dict[str, list[str]] = {}
        self._varying: Counter[str] = Counter()
        own = set(_OWN)
        self._by_seqn = "seqn" in self._columns and "subject" not in self._columns
        if self._by_seqn:
            own.add("seqn")
        if "source" in self._columns:
            place = self._columns.index("source")
            words = {gathered.cells[place] for gathered in gatherer.shapes.values()}
            if all(word.lower() in SOURCES or is_missing(word) for word in words):
                own.add("source")
        # Only our own export has them all. In another table, `excluded` or `review` is the user's attribute.
        self._has_review = set(REVIEW_FIELDS) <= set(self._columns)
        own.update(REVIEW_FIELDS if self._has_review else ())
        self._has_source, self._is_wide = "source" in own, gatherer.is_wide
        self._attribute_columns = [key for key in self._columns if key not in own]
        self._codes = {
            key
            for place, key in enumerate(self._columns)
            if key not in own
            and holds_codes(key, {gathered.cells[place] for gathered in gatherer.shapes.values()})
        }
        self._attributes = lru_cache(maxsize=4096)(self._parse_attributes)
        scale = [key for key in ("pixel_width", "pixel_height") if key in self._columns]
        self._scale_decimal = table.decimal(*scale) if scale and gatherer.shapes else "."

    def note(self, kind: Literal["refused", "passed over", "remark"], cause: str) -> None:
        self._found.notes.append(Note(kind, str(self._table.path), cause))

    def add(self, gathered: ShapeRows) -> None:
        cells = dict(zip(self._columns, gathered.cells, strict=True))
        try:
            self._found.shapes.append(self._shape(gathered, cells))
        except InputError as error:
            name = cells.get("shape_id") or f"{gathered.cells[1]} of {file_name(gathered.cells[0])}"
            row = gathered.fault[0] if gathered.fault else gathered.row
            self.note("refused", f"Shape {name}, {self._table.where(row)}: {error}")

    def finish(self) -> Found:
        for key, count in self._varying.items():
            cause = (
                f"The column {self._table.names[key]} changes from one vertex to the next, so it is no "
                f"attribute of these shapes: {count:,}."
            )
            self.note("remark", cause)
        return self._found

    def _shape(self, gathered: ShapeRows, cells: dict[str, str]) -> FoundShape:
        if gathered.fault:
            raise InputError(gathered.fault[1])
        check_count(gathered.count)
        for key in gathered.varying:
            if key not in self._attribute_columns:
                raise InputError(f"its rows disagree about the {key}. Give each outline its own shape_id.")
            self._varying[key] += 1
            cells[key] = ""
        attributes = self._attributes(*[cells[key] for key in self._attribute_columns])
        if self._by_seqn:
            cells["subject"] = participant(cells["seqn"])
        level = cells.get("level", "")
        outline = gathered.outline()
        if self._is_wide and (missing := unplaced(outline)).any():
            x, y = outline[missing][0]
            raise InputError(
                f"a point of it is at ({x:g}, {y:g}), far from the rest, so it was never placed."
            )
        shape = FoundShape(
            self._film(cells),
            in_ring_order(without_centre(outline)) if self._is_wide else outline,
            cells.get("shape_id"),
            None if is_missing(level) else normalise_level(level),
            SOURCES.get(cells["source"].lower(), "imported") if self._has_source else "imported",
            attributes,
        )
        settle_order(shape, is_in_order=self._is_wide)
        if given := cells.get(GIVEN_FIELD):
            apply_given_field(shape, given)
        if self._has_review:
            apply_review_fields(shape, cells)
        return shape

    def _parse_attributes(self, *cells: str) -> Mapping[str, Value]:
        attributes = {}
        for key, cell in zip(self._attribute_columns, cells, strict=True):
            value = parse_code(cell) if key in self._codes else parse_value(cell, self._table.decimal(key))
            if value is not None:
                attributes[self._table.names[key].removeprefix(ATTRIBUTE_PREFIX)] = value
        return attributes

    def _film(self, cells: dict[str, str]) -> FoundFilm:
        name, reference = cells.get("film", ""), cells.get("image", "")
        # R writes NA for an empty cell.
        name, reference = name if name != "NA" else "", reference if reference != "NA" else ""
        key = name or reference
        known = self._films.get(key)
        film = known or FoundFilm(name or film_name(reference) or cells["shape_id"], self._table.path)
        stated = [reference, *[cells.get(field, "") for field in FILM_FIELDS]]
        if known and stated == self._stated[key]:
            return known
        apply_film_fields(film, cells, self._scale_decimal)
        if reference:
            fill_in(film, {"image_name": file_name(reference)})
        if key and film.image is None:
            find = self._images.by_reference if reference else self._images.by_name
            self._images.attach(film, find(self._table.path, reference or name))
            self.has_images |= film.image is not None
        if key:
            self._films[key], self._stated[key] = film, stated
        if not known:
            self._found.films.append(film)
        return film
