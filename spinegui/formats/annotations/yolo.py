"""YOLO's labels: a text file an image, with a class and a polygon or keypoints, as fractions, a row."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from spinegui.errors import InputError
from spinegui.formats.annotations.collector import Collector
from spinegui.formats.found import Found, FoundFilm
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.json_values import dict_of, list_of, text_of
from spinegui.formats.names import film_name
from spinegui.formats.text import TextFile
from spinegui.formats.vertices import is_box, parse_flat_outline, parse_keypoints
from spinegui.records import Array, Note

_ROW = re.compile(
    r"^[ \t]*\d{1,4}(\.0+)?([ \t]+-?([01](\.\d*)?|\.\d+|\d(\.\d+)?e-\d+)(?!\S)){4}",
    re.MULTILINE | re.IGNORECASE,
)
_SETTINGS = ("data.yaml", "data.yml", "dataset.yaml")
_NAME_LISTS = ("classes.txt", "obj.names")


def is_yolo(start: str) -> bool:
    """Whether a text file that begins with `start` holds YOLO's labels. One row may be damaged."""
    rows = [row for row in start.split("\n") if row.strip()]
    return len(_ROW.findall(start)) >= max(1, (len(rows) + 1) // 2)


def names_classes(path: Path, start: str) -> bool:
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    return path.name in _SETTINGS + _NAME_LISTS or (
        is_yaml and bool(re.search("^names *:", start, re.MULTILINE))
    )


@dataclass(frozen=True, slots=True)
class _DataSet:
    """What a data set's settings say of its classes and keypoints."""

    names: dict[str, str] = field(default_factory=dict)
    """By class number."""
    keypoints: tuple[int, int] | None = None
    """How many a row has, and the numbers of each."""
    keypoint_names: dict[str, list[str]] = field(default_factory=dict)


class YoloReader:
    """Reads the settings of each folder once."""

    def __init__(self, images: ImageFinder, encoding: str | None) -> None:
        self._images, self._encoding = images, encoding
        self._data_set = cache(self._find_data_set)

    def read(self, file: TextFile) -> Found:
        path, collector = file.path, Collector(file.path)
        data_set = self._data_set(path.parent)
        film = FoundFilm(film_name(path.name), path)
        self._images.attach(film, self._images.by_name(path, film.name))
        if film.info is None:
            raise InputError(
                f"YOLO gives fractions of an image's size, and not exactly one image named {film.name} was "
                "found beside it or in the images folder."
            )
        collector.found.films.append(film)
        for row, line in enumerate(file.read().split("\n"), 1):
            try:
                if cells := line.split():
                    _add(collector, film, cells, data_set, np.array([film.info.width, film.info.height]))
            except InputError as error:
                collector.found.notes.append(Note("refused", str(path), f"In row {row}, {error}"))
        return collector.finish()

    def _find_data_set(self, folder: Path) -> _DataSet:
        """Read the classes from the nearest YAML file that has `names`, or the nearest list of classes."""
        for above in [folder, *folder.parents][:4]:
            files = self._images.files_in(above)
            yamls = [path for path in files if path.suffix.lower() in (".yaml", ".yml")]
            usual = [path for path in yamls if path.name in _SETTINGS][:1]
            sets = {path.name: each for path in usual or yamls if (each := self._read_yaml(path))}
            if sets and any(each != next(iter(sets.values())) for each in sets.values()):
                raise InputError(f"Its classes differ in {' and '.join(sets)}. Name the right one data.yaml.")
            if sets:
                return next(iter(sets.values()))
            for path in (path for path in files if path.name in _NAME_LISTS):
                lines = TextFile(path, self._encoding).read().split("\n")
                return _DataSet({str(number): name for number, name in enumerate(lines)})
        return _DataSet()

    def _read_yaml(self, path: Path) -> _DataSet | None:
        import yaml

        try:
            settings = dict_of(yaml.safe_load(TextFile(path, self._encoding).read()))
        except (yaml.YAMLError, RecursionError, ValueError, InputError):
            if path.name in _SETTINGS:
                raise InputError(f"Its levels are in {path.name}, which is not valid YAML.") from None
            return None
        if path.name not in _SETTINGS and not (
            "names" in settings and settings.keys() & {"train", "val", "nc", "path", "kpt_shape"}
        ):
            return None
        shape = list_of(settings.get("kpt_shape"))
        valid = len(shape) == 2 and isinstance(shape[0], int) and shape[1] in (2, 3)
        return _DataSet(
            {key: text_of(name) for key, name in _numbered(settings.get("names")).items()},
            (shape[0], int(shape[1])) if valid else None,
            {
                key: list(map(text_of, list_of(names)))
                for key, names in _numbered(settings.get("kpt_names")).items()
            },
        )


def _numbered(values: Any) -> dict[str, Any]:
    pairs = enumerate(values) if isinstance(values, list) else dict_of(values).items()
    return {str(key): value for key, value in pairs}


def _add(collector: Collector, film: FoundFilm, cells: list[str], data_set: _DataSet, size: Array) -> None:
    """Add one row. A prediction may end in its confidence, which is one number more."""
    key, numbers = cells[0].partition(".")[0], cells[1:]
    label = data_set.names.get(key, "")
    if len(numbers) in (4, 5):
        collector.other("box")
        return
    if data_set.keypoints:
        count, step = data_set.keypoints
        if len(numbers) - 4 - count * step not in (0, 1):
            raise InputError(f"it is not a box with the {count} keypoints that kpt_shape states.")
        points = parse_keypoints(numbers[4 : 4 + count * step], step)
    elif (unstated := _keypoints_in_box(numbers)) is not None:
        points = unstated
    else:
        outline = _checked(parse_flat_outline(numbers[: len(numbers) & ~1])) * size
        if is_box(outline):
            collector.other("box")
        else:
            collector.outline(film, label, outline, {})
        return
    names = data_set.keypoint_names.get(key) or data_set.keypoint_names.get(label, [])
    collector.keypoints(film, label, _checked(points) * size, names, {})


def _checked(fractions: Array) -> Array:
    if (abs(fractions - 0.5) > 1).any():
        raise InputError("its coordinates are not fractions of the image's size.")
    return fractions


def _keypoints_in_box(numbers: list[str]) -> Array | None:
    """Parse the keypoints, if the row starts with their box. A polygon's first vertex is not in its middle."""
    for step in (3, 2):
        count, left_over = divmod(len(numbers) - 4, step)
        if left_over > 1 or count < 2:
            continue
        centre, size = parse_keypoints(numbers[:4], 2)
        points = parse_keypoints(numbers[4 : 4 + count * step], step)
        if step == 3 and {cell.rstrip("0").rstrip(".") for cell in numbers[6::3]} - {"", "1"} == {"2"}:
            return points
        if len(placed := points[np.isfinite(points).all(axis=1)]) >= 2:
            low, high = placed.min(axis=0), placed.max(axis=0)
            fits = (abs(high - low - 0.85 * size) <= 0.35 * size).all()
            if fits and (abs((low + high) / 2 - centre) <= 0.2 * (high - low)).all():
                return points
    return None
