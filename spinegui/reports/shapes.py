"""Exports of a collection, or of some of its shapes: their outlines, one row a shape, or their grades."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from spinegui.errors import ExportError, InputError
from spinegui.formats.annotations.labelme_writer import write_labelme
from spinegui.formats.layouts.outline_table_writer import SHAPE_FIELDS, OutlineBatch, write_outline_table
from spinegui.formats.tables.writer import ENDINGS, Row, write_table
from spinegui.records import CORNER_COLUMNS, Array, Film, Progress, Shape, Span, no_progress
from spinegui.reports.columns import ExportedShapes, exported_columns, rows_of
from spinegui.reports.grades import grade_table
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.reports.privacy.pixels import BURNT_IN
from spinegui.reports.targets import check_target, clear_folder
from spinegui.store.rows import read_outlines
from spinegui.table.indexed_contents import IndexedContents, table_of
from spinegui.table.keys import Rows, as_rows
from spinegui.table.shape_table import ShapeTable

Kind = Literal["outlines", "labelme", "shapes", "grades"]

_AT_ONCE = 1000


def export_shapes(
    collection: IndexedContents | ShapeTable,
    path: Path | str,
    kind: Kind = "outlines",
    coded: bool = False,
    progress: Progress = no_progress,
    *,
    keep: Sequence[str] = (),
    where: str | Iterable[str] = (),
    shape_ids: Iterable[str] | None = None,
    rows: Rows | None = None,
    with_burnt_in: bool = False,
) -> str:
    """Writes shapes to `path`, which is a folder for `labelme`, and otherwise a table whose ending picks its format.

    It holds every shape, or those given as `shape_ids` or as a table's `rows`, that passes the filters `where`.
    Returns a sentence on what was left out, or nothing. `keep` names attributes for a coded export to hold.
    A LabelMe picture is blank if its header warns of lettering, unless `with_burnt_in`.
    """
    path = Path(path)
    if kind not in get_args(Kind):
        raise ExportError(f"What is exported is one of {', '.join(get_args(Kind))}, not {kind!r}.")
    table = table_of(collection, progress)
    if kind != "labelme":
        check_target(table.collections, path, tuple(e for e in ENDINGS if (kind, e) != ("outlines", ".json")))
    disclosure, chosen = Disclosure(table, coded, keep), chosen_rows(table, where, shape_ids, rows)
    if table.count and not len(chosen):
        raise ExportError("No shape is selected and passes the filters, so there is nothing to export.")
    if kind == "shapes":
        if rows is None and shape_ids is None:
            chosen = _by_film(table, chosen)
        write_table(path, *_shape_table(table, chosen, disclosure, progress))
        return disclosure.notice
    if len(members := np.unique(table.member_numbers[chosen]).tolist() or [0]) > 1:
        raise ExportError(
            "These shapes are in several collections, whose ids could clash. Export one row a shape, or the "
            "shapes of one collection at a time."
        )
    chosen, member = _by_film(table, np.unique(chosen)), members[0]
    if kind == "labelme":
        return (
            _export_labelme(table, chosen, member, path, disclosure, with_burnt_in, progress)
            or disclosure.notice
        )
    if kind == "grades":
        write_table(path, *grade_table(table, chosen, member, disclosure, progress), progress)
    else:
        # Who said what travels in a table of grades.
        by_rater = {f"{grade.attribute}@{grade.rater}" for grade in table.collections[member].grades.of()}
        names = [name for name in table.attribute_names if name not in by_rater and disclosure.allows(name)]
        if table.unclear([Span.parse("whole")], chosen).any():
            names += CORNER_COLUMNS
        write_outline_table(path, _batches(table, chosen, member, names, disclosure, progress), names)
    return disclosure.notice


def chosen_rows(
    table: ShapeTable, where: str | Iterable[str], shape_ids: Iterable[str] | None, rows: Rows | None
) -> Array:
    """Picks the rows that pass the filters: of those that are given, in their order, or else of all."""
    passing = table.where(where)
    if rows is None and shape_ids is None:
        return passing
    given = np.concatenate(
        [as_rows([] if rows is None else rows), table.rows(() if shape_ids is None else shape_ids)]
    )
    return given[np.isin(given, passing)]


def _by_film(table: ShapeTable, rows: Array) -> Array:
    """Sorts rows by collection, film and id."""
    keys = list(
        zip(table.member_numbers[rows].tolist(), table.values("film", rows), table.ids(rows), strict=True)
    )
    return rows[sorted(range(len(rows)), key=keys.__getitem__)]


def _pieces(rows: Array, progress: Progress) -> Iterator[Array]:
    for start in range(0, len(rows), _AT_ONCE):
        progress("Exporting shapes", start, len(rows))
        yield rows[start : start + _AT_ONCE]
    progress("Exporting shapes", len(rows), len(rows))


def _stored_shapes(table: ShapeTable, rows: Array, progress: Progress) -> Iterator[tuple[Array, list[Shape]]]:
    """Reads the shapes piece by piece, without those that another program has deleted since the export began."""
    for piece in _pieces(rows, progress):
        shapes = table.shapes(piece)
        yield piece[[shape is not None for shape in shapes]], [shape for shape in shapes if shape]


def _batches(
    table: ShapeTable,
    rows: Array,
    member: int,
    names: Sequence[str],
    disclosure: Disclosure,
    progress: Progress,
) -> Iterator[OutlineBatch]:
    """Reads the outlines piece by piece, likewise without deleted shapes."""
    for piece in _pieces(rows, progress):
        ids = table.ids(piece)
        if not (stored := read_outlines(table.members[member].store, ids)):
            continue
        piece, ids = piece[[i in stored for i in ids]], [i for i in ids if i in stored]
        films, outlines, corrected, given = zip(*map(stored.__getitem__, ids), strict=True)
        yield OutlineBatch(
            [disclosure.id(shape_id, member) for shape_id in ids],
            [disclosure.film(film, member) for film in films],
            outlines,
            corrected,
            given,
            [disclosure.cells(name, piece) for name in (*SHAPE_FIELDS, *names)],
        )


def _export_labelme(
    table: ShapeTable,
    rows: Array,
    member: int,
    folder: Path,
    disclosure: Disclosure,
    with_burnt_in: bool,
    progress: Progress,
) -> str:
    """Writes LabelMe files. Returns sentences on the pictures that had to stay blank, or nothing."""
    from spinegui.imaging.display import render

    films = {disclosure.id(str(film), member): str(film) for film in set(table.values("film", rows))}
    clear_folder(folder, films if disclosure.coded else None)
    done, unread, burnt_in = count(), [], []

    def picture(film: Film) -> Array | None:
        progress("Writing LabelMe files", next(done), len(films))
        try:
            radiograph = table.collections[member].images.read(films[film.id]) if film.has_image else None
        except InputError:
            unread.append(film.id)
            return None
        if radiograph and radiograph.info.burned_in and not with_burnt_in:
            burnt_in.append(film.id)
            return None
        return render(radiograph.pixels, radiograph.default_window) if radiograph else None

    shapes = (
        disclosure.shape(each, member)
        for _, piece in _stored_shapes(table, rows, no_progress)
        for each in piece
    )
    write_labelme(folder, map(_with_corners, shapes), picture)
    sentences = []
    if unread:
        sentences.append(f"The picture is blank where the image could not be read: {_some(unread)}.")
    if burnt_in:
        sentences.append(f"The picture is blank for {_some(burnt_in)}. {BURNT_IN}")
    return " ".join(sentences)


def _some(ids: Sequence[str]) -> str:
    return f"{ids[0]} and {len(ids) - 1:,} more" if ids[1:] else ids[0]


def _with_corners(shape: Shape) -> Shape:
    """Puts a shape's unclear corners among its attributes, where an import finds them again."""
    unclear = {name: "unclear" for name, corner in CORNER_COLUMNS.items() if corner in shape.unclear}
    return replace(shape, attributes={**shape.attributes, **unclear}) if unclear else shape


def _shape_table(
    table: ShapeTable, rows: Array, disclosure: Disclosure, progress: Progress
) -> tuple[list[str], Iterator[Row]]:
    columns = exported_columns(table, "shapes", disclosure.allows)
    pieces = (
        ExportedShapes(piece, disclosure.cells, shapes)
        for piece, shapes in _stored_shapes(table, rows, progress)
    )
    return [column.name for column in columns], (row for each in pieces for row in rows_of(columns, each))
