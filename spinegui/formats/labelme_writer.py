"""Writing one LabelMe file a film, with what LabelMe has no field for under a key of our own."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Sized
from itertools import count, groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spinegui.errors import ExportError, InputError
from spinegui.formats.atomic import unwritable
from spinegui.formats.film_fields import film_fields
from spinegui.formats.json_values import mapping
from spinegui.formats.names import folded
from spinegui.formats.text import TextFile
from spinegui.records import Film, Progress, Shape, no_progress

OUR_KEY = "spinegui"
NO_LEVEL = "(no level)"
"""LabelMe needs a label for every shape."""

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def write_labelme(
    folder: Path,
    shapes: Iterable[Shape],
    image_size: Callable[[Film], tuple[int, int] | None],
    progress: Progress = no_progress,
) -> None:
    """`shapes` come grouped by film; `image_size` gives a film's width and height.

    Changes no file, and raises ExportError, if one of the names is that of a file with someone's work in it.
    """
    total = len(shapes) if isinstance(shapes, Sized) else 0
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=folder, ignore_cleanup_errors=True) as scratch:
            names: dict[str, str] = {}
            done = 0
            for _, group in groupby(shapes, lambda shape: shape.film.id):
                progress("Writing LabelMe files", done, total)
                members = list(group)
                name = _free_name(members[0].film.id, names)
                _check_replaceable(folder / name)
                document = _document(members, image_size(members[0].film))
                Path(scratch, name).write_text(json.dumps(document), encoding="ascii")
                done += len(members)
            for name in names.values():
                Path(scratch, name).replace(folder / name)
    except OSError as error:
        raise unwritable(folder, error) from None


def _free_name(film_id: str, taken: dict[str, str]) -> str:
    """A file name that every system allows and none confuses with one in `taken`, to which it is added."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^[.~]', "_", film_id).encode()[:150].decode(errors="ignore")
    stem = f"_{stem}" if _WINDOWS_DEVICE.match(stem) or not stem else stem
    names = (f"{stem}.json" if number == 1 else f"{stem}_{number}.json" for number in count(1))
    name = next(name for name in names if folded(name) not in taken)
    taken[folded(name)] = name
    return name


def _checksum(document: dict[str, Any]) -> str:
    drawn = {key: value for key, value in document.items() if key != OUR_KEY}
    return hashlib.sha256(json.dumps(drawn, sort_keys=True).encode()).hexdigest()[:16]


def _check_replaceable(path: Path) -> None:
    """LabelMe keeps our key when it saves, so only the checksum shows that a file is still as we wrote it."""
    if not path.exists():
        return
    try:
        document = mapping(TextFile(path).json())
    except InputError:
        document = {}
    if mapping(document.get(OUR_KEY)).get("checksum") != _checksum(document):
        raise ExportError(
            f"{path} was written or changed by another program and would be lost. Export to an empty folder."
        )


def _document(shapes: list[Shape], size: tuple[int, int] | None) -> dict[str, Any]:
    film = shapes[0].film
    document: dict[str, Any] = {
        "version": "5.0.1",
        "flags": {},
        "shapes": [
            {
                "label": shape.level or NO_LEVEL,
                "points": shape.outline.tolist(),
                "group_id": None,
                "description": "",
                "shape_type": "polygon",
                "flags": {},
                OUR_KEY: {"id": shape.id, "source": shape.source, "attributes": dict(shape.attributes)},
            }
            for shape in shapes
        ],
        "imagePath": film.image.name if film.image else "",
        "imageData": None,
        "imageHeight": size and size[1],
        "imageWidth": size and size[0],
    }
    stated = {name: value for name, value in film_fields(film).items() if value is not None}
    return {**document, OUR_KEY: {"film": film.id, **stated, "checksum": _checksum(document)}}
