"""Writing a LabelMe file and a picture for each film, with what LabelMe has no field for under a key of our own."""

import hashlib
import io
import json
import re
from collections.abc import Callable, Iterable, Sized
from contextlib import suppress
from functools import lru_cache
from itertools import count, groupby
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, PngImagePlugin

from spinegui.errors import ExportError, InputError
from spinegui.formats.atomic import replacing_together, unwritable
from spinegui.formats.film_fields import REVIEW_FIELDS, film_fields, review_fields
from spinegui.formats.json_values import mapping
from spinegui.formats.names import folded
from spinegui.formats.text import TextFile
from spinegui.imaging.image_file import probe_image
from spinegui.records import Array, Film, Progress, Shape, no_progress

OUR_KEY = "spinegui"
NO_LEVEL = "(no level)"
"""LabelMe needs a label for every shape."""

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def write_labelme(
    folder: Path,
    shapes: Iterable[Shape],
    picture: Callable[[Film], Array | None],
    progress: Progress = no_progress,
) -> None:
    """`shapes` come grouped by film. `picture` gives a film's (h, w) uint8 pixels, or None for a blank one.

    Changes no file, and raises ExportError, if one of the names is that of a file with someone's work in it.
    """
    total, done, stems = len(shapes) if isinstance(shapes, Sized) else 0, 0, set[str]()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(folder, error) from None
    with replacing_together() as stage:
        for _, group in groupby(shapes, lambda shape: shape.film.id):
            progress("Writing LabelMe files", done, total)
            members = list(group)
            film, done = members[0].film, done + len(members)
            stem = _free_stem(film.id, stems)
            text_path, picture_path = folder / f"{stem}.json", folder / f"{stem}.png"
            _check_replaceable(text_path)
            pixels = picture(film)
            if _is_replaceable_picture(picture_path, film):
                content = _blank(*_extent(members)) if pixels is None else _png(Image.fromarray(pixels))
                stage(picture_path).write_bytes(content)
            size = None if pixels is None else pixels.shape[::-1]
            stage(text_path).write_text(_document(members, picture_path.name, size), encoding="ascii")


def _free_stem(film_id: str, taken: set[str]) -> str:
    """A file name that every system allows and none confuses with one in `taken`, to which it is added."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^[.~]', "_", film_id).encode()[:150].decode(errors="ignore")
    stem = f"_{stem}" if _WINDOWS_DEVICE.match(stem) or not stem else stem
    names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    name = next(name for name in names if folded(name) not in taken)
    taken.add(folded(name))
    return name


def _png(image: Image.Image) -> bytes:
    """Marked as ours, so that no import takes this copy for another film."""
    content, mark = io.BytesIO(), PngImagePlugin.PngInfo()
    mark.add_text("Software", "spinegui")
    image.save(content, "PNG", compress_level=1, pnginfo=mark)
    return content.getvalue()


def _extent(shapes: list[Shape]) -> list[int]:
    """A width and height that hold the outlines, rounded so that many films share one blank picture."""
    far = np.concatenate([shape.outline for shape in shapes]).max(axis=0)
    return (256 * np.ceil(np.clip(1.05 * far, 1, 8192) / 256)).astype(int).tolist()


@lru_cache(maxsize=256)
def _blank(width: int, height: int) -> bytes:
    return _png(Image.new("1", (width, height)))


def _is_replaceable_picture(path: Path, film: Film) -> bool:
    """False for the film's own image, which LabelMe can open where it is. Raises ExportError for any other."""
    if not path.exists():
        return True
    with suppress(InputError):
        if (info := probe_image(path)) and (info.exported or info.fingerprint == film.fingerprint):
            return info.exported
    raise ExportError(f"{path} is not from an export and would be lost. Export to an empty folder.")


def _checksum(text: str) -> str:
    """Of a document without our key, as JSON with sorted keys."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _check_replaceable(path: Path) -> None:
    """LabelMe keeps our key when it saves, so only the checksum shows that a file is still as we wrote it."""
    if not path.exists():
        return
    try:
        document = mapping(TextFile(path).json())
    except InputError:
        document = {}
    if mapping(document.pop(OUR_KEY, None)).get("checksum") != _checksum(
        json.dumps(document, sort_keys=True)
    ):
        raise ExportError(
            f"{path} was written or changed by another program and would be lost. Export to an empty folder."
        )


def _document(shapes: list[Shape], picture: str, size: tuple[int, ...] | None) -> str:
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
                OUR_KEY: {
                    "id": shape.id,
                    "source": shape.source,
                    "attributes": dict(shape.attributes),
                    **{
                        name: text
                        for name, text in zip(REVIEW_FIELDS, review_fields(shape), strict=True)
                        if text
                    },
                },
            }
            for shape in shapes
        ],
        "imagePath": picture,
        "imageData": None,
        "imageHeight": size and size[1],
        "imageWidth": size and size[0],
    }
    stated = {name: value for name, value in film_fields(film).items() if value is not None}
    text, image = json.dumps(document, sort_keys=True), film.image.name if film.image else ""
    ours = {"film": film.id, "image": image, "size": size, **stated, "checksum": _checksum(text)}
    # Spelling the coordinates is most of the work, so the text that was summed is the one that is written.
    return f"{text[:-1]}, {json.dumps({OUR_KEY: ours})[1:]}"
