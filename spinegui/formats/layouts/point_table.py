"""Tables of keypoints: a pair of columns for each, such as `x1`, `y1` or `top_left_x`, or a row for each."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from spinegui.errors import InputError
from spinegui.formats.annotations.collector import Collector, label_and_attributes
from spinegui.formats.annotations.keypoints import is_on_outline
from spinegui.formats.cells import clean_text, is_missing, is_summary, parse_number
from spinegui.formats.film_fields import VERTEX_NUMBERS
from spinegui.formats.found import Found, FoundFilm
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.json_values import size_of
from spinegui.formats.levels import split_level
from spinegui.formats.tables.reader import ROW, SURPLUS, SURPLUS_CAUSE, Table
from spinegui.records import Array, Progress

_IMAGE_COLUMNS = (
    *("image", "film", "filename", "file_name", "fname", "file"),
    *("image_name", "image_path", "image_id", "img"),
)
_SIZE_COLUMNS = (("x_dim", "y_dim"), ("image_width", "image_height"), ("img_width", "img_height"))
_NAME_COLUMNS = ("label", "name", "landmark", "keypoint", "corner", *VERTEX_NUMBERS)
_GROUP_COLUMNS = ("group_id", "group", "instance", "body", "vertebra")
_AXIS = re.compile(r"(?<![a-z])x|x(?![a-z])")
_MIDDLE = re.compile(r"m(id|ed|itt|il|_?\d)")
_NUMBERED = re.compile(r"(\D*)(\d{1,6})(\D*)")


def is_header(keys: set[str]) -> bool:
    return not keys.isdisjoint(_IMAGE_COLUMNS) and ({"x", "y"} <= keys or bool(point_columns(keys)))


def read_point_table(table: Table, images: ImageFinder, progress: Progress) -> Found:
    """Read a table with one row a film, or one row a point. Nothing in it need say which points are one body's."""
    collector, columns = Collector(table.path), point_columns(table.names)
    axes = point_axes(table) if columns else ["x", "y"]
    image = next(key for key in _IMAGE_COLUMNS if key in table.names)
    sizes = next((pair for pair in _SIZE_COLUMNS if set(pair) <= set(table.names)), ())
    names = [] if columns else [key for key in _NAME_COLUMNS if key in table.names]
    others = [key for key in table.names if key not in (*axes, *sizes, *names, *_IMAGE_COLUMNS)]
    films: dict[str, FoundFilm] = {}
    for cells, numbers in _rows(table, axes, progress):
        with collector.refusing(f"In {table.where(cells[ROW])}"):
            reference = clean_text(cells[image])
            if is_summary(reference) or (not reference and np.isnan(numbers).all()):
                collector.other("row of units or totals")
                continue
            _check_row(table, cells, image, [axes[index] for index in np.flatnonzero(np.isnan(numbers))])
            if reference not in films:
                size = size_of(*(parse_number(cells[key]) for key in sizes)) if sizes else None
                films[reference] = collector.film(reference, images, size)
            film = films[reference]
            level, attributes = label_and_attributes(
                film, "", {table.names[key]: cells[key] for key in others}
            )
            if columns:
                collector.keypoints(film, level, numbers.reshape(-1, 2), list(columns), attributes)
            else:
                name = " ".join([level, *(clean_text(cells[key]) for key in names)]).strip()
                group = next((clean_text(cells[key]) for key in _GROUP_COLUMNS if key in cells), "")
                collector.point(film, name, numbers, attributes, group or None)
    return collector.finish()


def _rows(table: Table, axes: list[str], progress: Progress) -> Iterator[tuple[dict[str, Any], Array]]:
    for block in table.blocks(progress):
        for row in zip(block.iter_rows(named=True), table.numbers(block, axes), strict=True):
            progress(f"Reading {table.path.name}", 0, 0)
            yield row


def _check_row(table: Table, cells: dict[str, Any], image: str, unread: list[str]) -> None:
    """Raise InputError for a faulty row. `unread` are its coordinates that are no numbers."""
    if cells[SURPLUS]:
        raise InputError(SURPLUS_CAUSE)
    if not clean_text(cells[image]):
        raise InputError(f"{table.names[image]} is empty.")
    for key in unread:
        if not is_missing(cells[key]):
            raise InputError(f"{table.names[key]} is {cells[key]!r}, not a number.")


def point_columns(keys: Collection[str]) -> dict[str, tuple[str, str]]:
    """Find the keys of x and y by each point's name, in order. Empty unless there are at least four points."""
    known = set(keys)
    families: dict[str, list[tuple[int, str, tuple[str, str]]]] = defaultdict(list)
    for key in keys:
        for axis in _AXIS.finditer(key):
            before, after = key[: axis.start()], key[axis.end() :]
            name, pair = f"{before} {after}".strip("_ "), (key, f"{before}y{after}")
            if pair[1] not in known:
                continue
            if is_on_outline(split_level(name)[1]) or all(split_level(name)):
                families["named"].append((0, name, pair))
                continue
            if _MIDDLE.match(name):
                families["middles"].append((0, name, pair))
            if numbered := _NUMBERED.fullmatch(name):
                families[f"{numbered[1]}#{numbered[3]}"].append((int(numbered[2]), numbered[2], pair))
    if (len(families["named"]), len(families["middles"])) == (4, 2):
        families["named"] += families["middles"]
    largest = max([[], *families.values()], key=len)
    points = sorted(largest, key=lambda point: point[0])
    return {name: pair for _, name, pair in points} if len(points) >= 4 else {}


def point_axes(table: Table) -> list[str]:
    """List the keys of each point's x and y in turn. Raises InputError if a further point has only one of them."""
    axes = [key for pair in point_columns(table.names).values() for key in pair]
    forms = {re.sub(r"\d+", "#", key) for key in axes}
    for key, name in table.names.items():
        if key not in axes and re.sub(r"\d+", "#", key) in forms:
            raise InputError(f"The column {name} has no partner. Each point needs an x and a y.")
    return axes
