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
import orjson
from PIL import Image, PngImagePlugin

from spinegui.errors import ExportError, InputError
from spinegui.formats.atomic import replacing_together, unwritable
from spinegui.formats.film_fields import GIVEN_FIELD, REVIEW_FIELDS, film_fields, given_text, review_fields
from spinegui.formats.names import comparable_name
from spinegui.imaging.image_file import probe_image
from spinegui.records import Array, Film, Progress, Shape, no_progress

OUR_KEY = "spinegui"
NO_LEVEL = "(no level)"
"""LabelMe needs a label for every shape."""

_PNG_HEADER_BYTES = 33
_OUR_ENTRY = f', "{OUR_KEY}": '.encode()
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def write_labelme(
    folder: Path,
    shapes: Iterable[Shape],
    picture: Callable[[Film], Array | None],
    progress: Progress = no_progress,
) -> None:
    """Write a LabelMe file and a picture for each film.

    `shapes` come grouped by film. `picture` gives a film's (h, w) uint8 pixels, or None for a blank one. Changes no
    file, and raises ExportError, if one of the names is that of a file with someone's work in it.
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
                content = _blank(*_extent(members)) if pixels is None else _png(pixels)
                stage(picture_path, content)
            size = None if pixels is None else pixels.shape[::-1]
            stage(text_path, _document(members, picture_path.name, size))


def _free_stem(film_id: str, taken: set[str]) -> str:
    """Make a file name that every system allows and none confuses with one in `taken`, to which it is added."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^[.~]', "_", film_id).encode()[:150].decode(errors="ignore")
    stem = f"_{stem}" if _WINDOWS_DEVICE.match(stem) or not stem else stem
    names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    name = next(name for name in names if comparable_name(name) not in taken)
    taken.add(comparable_name(name))
    return name


def _png(pixels: Array) -> bytes:
    """Encode (h, w) uint8 pixels as a marked PNG file."""
    from imagecodecs import PNG, png_encode

    # Pillow tries every filter on each row, and takes over twice as long for a file that is no smaller.
    content = bytes(png_encode(pixels, level=1, filter=PNG.FILTER.UP, strategy=PNG.STRATEGY.RLE))
    return _marked(content)


def _marked(png: bytes) -> bytes:
    """Name us as the picture's software, so that no import takes this copy for another film."""
    mark = io.BytesIO()
    PngImagePlugin.putchunk(mark, b"tEXt", b"Software\0spinegui")
    return b"".join([png[:_PNG_HEADER_BYTES], mark.getvalue(), png[_PNG_HEADER_BYTES:]])


def _extent(shapes: list[Shape]) -> list[int]:
    """Give a width and height that hold the outlines, rounded so that many films share one blank picture."""
    far = np.concatenate([shape.outline for shape in shapes]).T.copy().max(axis=1)  # Along rows is quicker.
    return (256 * np.ceil(np.clip(1.05 * far, 1, 8192) / 256)).astype(int).tolist()


@lru_cache(maxsize=256)
def _blank(width: int, height: int) -> bytes:
    Image.new("1", (width, height)).save(content := io.BytesIO(), "PNG", compress_level=1)
    return _marked(content.getvalue())


def _is_replaceable_picture(path: Path, film: Film) -> bool:
    """Whether a picture may be written to `path`.

    False for the film's own image, which LabelMe can open where it is. Raises ExportError for any other.
    """
    if not path.exists():
        return True
    with suppress(InputError):
        if (info := probe_image(path)) and (info.exported or info.fingerprint == film.fingerprint):
            return info.exported
    raise ExportError(f"{path} is not from an export and would be lost. Export to an empty folder.")


def _checksum(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:16]


def _check_replaceable(path: Path) -> None:
    """Raise ExportError unless the file is as we wrote it. LabelMe keeps our key, so only the checksum tells."""
    if not path.exists():
        return
    labelmes, _, ours = path.read_bytes().rpartition(_OUR_ENTRY)
    if _checksum(labelmes + b"}").encode() not in ours:
        raise ExportError(
            f"{path} was written or changed by another program and would be lost. Export to an empty folder."
        )


def _document(shapes: list[Shape], picture: str, size: tuple[int, ...] | None) -> bytes:
    """Write a film's file: LabelMe's entries, and last ours, with a checksum of all that stands before it."""
    film = shapes[0].film
    document: dict[str, Any] = {
        "version": "5.0.1",
        "flags": {},
        "shapes": list(map(_polygon, shapes)),
        "imagePath": picture,
        "imageData": None,
        "imageHeight": size and size[1],
        "imageWidth": size and size[0],
    }
    stated = {name: value for name, value in film_fields(film).items() if value is not None}
    # Spelling the coordinates is most of the work, and orjson does it twenty times as fast as json.
    text = orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY)
    image = film.image.name if film.image else ""
    ours = {"film": film.id, "image": image, "size": size, **stated, "checksum": _checksum(text)}
    return b"".join([text[:-1], _OUR_ENTRY, json.dumps(ours).encode(), b"}"])


def _polygon(shape: Shape) -> dict[str, Any]:
    ours: dict[str, Any] = {"id": shape.id, "source": shape.source, "attributes": dict(shape.attributes)}
    ours |= {name: text for name, text in zip(REVIEW_FIELDS, review_fields(shape), strict=True) if text}
    if shape.given is not None:
        ours[GIVEN_FIELD] = given_text(shape.given)
    return {
        "label": shape.level or NO_LEVEL,
        "points": np.ascontiguousarray(shape.outline),
        "group_id": None,
        "description": "",
        "shape_type": "polygon",
        "flags": {},
        # Users' values may be beyond orjson, such as huge numbers.
        OUR_KEY: orjson.Fragment(json.dumps(ours)),
    }
