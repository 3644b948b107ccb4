"""YOLO's segmentation labels: a text file an image, with a class and a polygon, as fractions, a row."""

import re
from pathlib import Path

from spinegui.errors import InputError
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.json_values import mapping, text_of
from spinegui.formats.levels import normalise_level
from spinegui.formats.names import film_name
from spinegui.formats.text import TextFile
from spinegui.formats.vertices import as_flat_outline, mark_corners
from spinegui.records import Note

_ROW = re.compile(
    r"^[ \t]*\d{1,4}(\.0+)?([ \t]+-?([01](\.\d*)?|\.\d+|\d(\.\d+)?e-\d+)(?!\S)){4}", re.MULTILINE
)
_SETTINGS = ("data.yaml", "data.yml", "dataset.yaml")
CLASS_FILES = (*_SETTINGS, "classes.txt")


def is_yolo(start: str) -> bool:
    """`start` is the beginning of a text file. One row may be damaged."""
    return len(_ROW.findall(start)) >= max(1, (len(start.strip().split("\n")) + 1) // 2)


class YoloReader:
    """Reads the class names of each folder once."""

    def __init__(self, images: ImageFinder) -> None:
        self._images = images
        self._classes: dict[Path, dict[str, str] | None] = {}

    def read(self, path: Path) -> Found:
        if path.parent not in self._classes:
            self._classes[path.parent] = _class_names(path.parent)
        names = self._classes[path.parent]
        if names is None:
            return Found(notes=[Note("passed over", str(path), "It holds YOLO keypoints, not outlines.")])
        film = FoundFilm(film_name(path.name), path)
        self._images.attach(film, self._images.called(path, film.name))
        if film.info is None:
            raise InputError(
                f"YOLO gives fractions of an image's size, and not exactly one image named {film.name} was "
                "found beside it or in the images folder."
            )
        found, boxes = Found([film]), 0
        for row, line in enumerate(TextFile(path).read().split("\n"), 1):
            cells = line.split()
            if len(cells) in (5, 6):
                boxes += 1
            elif cells:
                try:
                    # A prediction may end in its confidence.
                    fractions = as_flat_outline(cells[1 : None if len(cells) % 2 else -1])
                    if abs(fractions - 0.5).max() > 1:
                        raise InputError("its coordinates are not fractions of the image's size.")
                except InputError as error:
                    found.notes.append(Note("refused", str(path), f"In row {row}, {error}"))
                    continue
                outline = fractions * (film.info.width, film.info.height)
                level = normalise_level(names.get(cells[0].partition(".")[0], ""))
                found.shapes.append(mark_corners(FoundShape(film, outline, level=level)))
        if boxes:
            found.notes.append(Note("passed over", str(path), f"Marks that are not outlines: {boxes:,} box."))
        return found


def _class_names(folder: Path) -> dict[str, str] | None:
    """By class number, from the nearest `data.yaml` or `classes.txt`. None for a data set of keypoints."""
    import yaml

    for above in [folder, *folder.parents][:4]:
        for path in filter(Path.is_file, (above / name for name in _SETTINGS)):
            try:
                settings = mapping(yaml.safe_load(TextFile(path).read()))
            except (yaml.YAMLError, RecursionError, ValueError):
                raise InputError(f"Its levels are in {path.name}, which is not valid YAML.") from None
            names = settings.get("names")
            pairs = enumerate(names) if isinstance(names, list) else mapping(names).items()
            return None if "kpt_shape" in settings else {str(key): text_of(name) for key, name in pairs}
        if (path := above / "classes.txt").is_file():
            return {str(number): name for number, name in enumerate(TextFile(path).read().split("\n"))}
    return {}
