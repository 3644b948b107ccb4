"""The point table: one row a film, with a pair of columns for each keypoint of its spine."""

import numpy as np

from spinegui.errors import InputError
from spinegui.formats.annotations.marks import Marks, described
from spinegui.formats.cells import clean_text, is_missing, is_summary
from spinegui.formats.found import Found
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.layouts.point_columns import point_axes, point_columns
from spinegui.formats.tables.reader import ROW, SURPLUS, SURPLUS_CAUSE, Table
from spinegui.records import Progress

_IMAGE_COLUMNS = ("image", "film", "filename", "file_name", "file", "image_name", "image_id")


def is_header(keys: set[str]) -> bool:
    return not keys.isdisjoint(_IMAGE_COLUMNS) and bool(point_columns(keys))


def read_point_table(table: Table, images: ImageFinder, progress: Progress) -> Found:
    marks, columns = Marks(table.path), point_columns(table.names)
    axes = point_axes(table)
    image = next(key for key in _IMAGE_COLUMNS if key in table.names)
    others = [key for key in table.names if key not in (*axes, *_IMAGE_COLUMNS)]
    films = {}
    for block in table.blocks(progress):
        for cells, numbers in zip(block.iter_rows(named=True), table.numbers(block, axes), strict=True):
            progress(f"Reading {table.path.name}", 0, 0)
            with marks.refusing(f"In {table.where(cells[ROW])}"):
                if cells[SURPLUS]:
                    raise InputError(SURPLUS_CAUSE)
                reference = clean_text(cells[image])
                if is_summary(reference) or (not reference and np.isnan(numbers).all()):
                    marks.other("row of units or totals")
                    continue
                if not reference:
                    raise InputError(f"{table.names[image]} is empty.")
                for key in (axes[index] for index in np.flatnonzero(np.isnan(numbers))):
                    if not is_missing(cells[key]):
                        raise InputError(f"{table.names[key]} is {cells[key]!r}, not a number.")
                if reference not in films:
                    films[reference] = marks.film(reference, images)
                values = {table.names[key]: cells[key] for key in others}
                label, attributes = described(films[reference], "", values)
                marks.keypoints(films[reference], label, numbers.reshape(-1, 2), list(columns), attributes)
    return marks.finish()
