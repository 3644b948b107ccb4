"""3D Slicer's markups, `.mrk.json` and `.fcsv`: closed curves and points, in millimetres, on an unnamed image."""

import csv
import re
from pathlib import Path
from typing import Any

import numpy as np

from spinegui.errors import InputError
from spinegui.formats.annotations.collector import Collector
from spinegui.formats.cells import keyword
from spinegui.formats.found import Found, FoundFilm
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.json_values import dict_of, list_of, text_of
from spinegui.formats.labels import doubt_of, names_something_else
from spinegui.formats.levels import split_level
from spinegui.formats.names import film_name
from spinegui.formats.text import TextFile, first_bytes
from spinegui.formats.vertices import check_count, parse_points
from spinegui.imaging.silence import silence
from spinegui.records import Array, Note

_ENDING = re.compile(r"(\.mrk)?\.json$|\.fcsv$", re.IGNORECASE)
_DEFAULT_NAME = re.compile(r"(F|C|CC|OC|Markups\w*?|)(_\d+)?")
_UNPLACED = ("undefined", "preview", "missing")
_FCSV_COLUMNS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label"
_SPACING_ELEMENTS = {
    ("COMPUTED RADIOGRAPHY", "DIGITAL X-RAY", "X-RAY ANGIOGRAPHIC", "X-RAY RADIOFLUOROSCOPIC"): (
        "ImagerPixelSpacing",
    ),
    ("SECONDARY CAPTURE",): ("PixelSpacing", "NominalScannedPixelSpacing"),
    ("MULTI-FRAME",): ("NominalScannedPixelSpacing",),
    ("VL PHOTOGRAPHIC",): ("PixelSpacing",),
}
"""By how the SOP class's name begins."""


def is_markups(document: Any) -> bool:
    return isinstance(dict_of(document).get("markups"), list)


def is_fcsv(start: str) -> bool:
    return bool(re.match(r'"?#\s*Markups\sfiducial\sfile', start))


def read_fcsv(file: TextFile, images: ImageFinder) -> Found:
    text = file.read()
    system = re.search(r"CoordinateSystem\s*=\s*(\w+)", text)
    stated = re.search(r"^#\s*columns\s*=\s*(.*)", text, re.MULTILINE)
    columns = [name.strip() for name in (stated[1] if stated else _FCSV_COLUMNS).split(",")]
    lines = (line for line in text.split("\n") if line.strip(", ") and not line.lstrip('"').startswith("#"))
    try:
        rows = list(csv.DictReader(lines, columns))
    except csv.Error as error:
        raise InputError(f"Its points cannot be read: {error}.") from None
    markup = {
        "type": "Fiducial",
        # Slicer wrote a number up to 4.10, and takes a file that says nothing for RAS.
        "coordinateSystem": {"0": "RAS", "1": "LPS"}.get(system[1], system[1]) if system else "RAS",
        "controlPoints": [{"label": row.get("label"), "position": list(map(row.get, "xyz"))} for row in rows],
    }
    return read_markups(file.path, {"markups": [markup]}, images)


def read_markups(path: Path, document: dict[str, Any], images: ImageFinder) -> Found:
    collector = Collector(path)
    film = FoundFilm(_film_name(path) or path.parent.name, path)
    collector.found.films.append(film)
    for number, markup in enumerate(map(dict_of, document["markups"]), 1):
        with collector.refusing(f"Markup {number}"):
            _add(collector, film, markup, text_of(markup.get("name")) or _ENDING.sub("", path.name))
    found = collector.finish()
    if found.shapes and (cause := _place(found, _image(path, images), images)):
        found.notes.append(Note("remark", str(path), f"Outlines alone: {cause}"))
    return found


def _add(collector: Collector, film: FoundFilm, markup: dict[str, Any], name: str) -> None:
    kind = keyword(text_of(markup.get("type")))
    if kind not in ("closedcurve", "fiducial"):
        collector.other(kind or "unknown")
        return
    entries = list(map(dict_of, list_of(markup.get("controlPoints"))))
    entries = [entry for entry in entries if keyword(text_of(entry.get("positionStatus"))) not in _UNPLACED]
    if not entries:
        return
    names = [text_of(entry.get("label")) for entry in entries]
    points = _positions(markup, [list_of(entry.get("position")) for entry in entries])
    label = name if names_something_else(name) or doubt_of(name) else split_level(name)[0] or ""
    if kind == "fiducial":
        collector.keypoints(film, label, points, names, {})
    else:
        check_count(len(points))
        collector.outline(film, label or split_level(names[0])[0] or "", points, {})


def _positions(markup: dict[str, Any], positions: list[list[Any]]) -> Array:
    """Convert positions on a 2D image to (n, 2) millimetres right and down from the first pixel's centre."""
    system = text_of(markup.get("coordinateSystem")).upper() or "LPS"
    if system not in ("LPS", "RAS"):
        raise InputError(f"its coordinate system is {system}, not LPS or RAS.")
    points = parse_points([position[:2] for position in positions])
    depths = parse_points([position[2:] * 2 for position in positions])
    if np.ptp(depths) > 0.05 * np.ptp(points, axis=0).max():
        raise InputError("it was drawn in a volume, and not on one radiograph in the red view.")
    return points * (-1 if system == "RAS" else 1) * (1e-3 if markup.get("coordinateUnits") == "um" else 1)


def _film_name(path: Path) -> str:
    """Give the film's name, `p1` for `p1_L3.mrk.json`.

    It is empty if only a level, a structure or Slicer's default is left.
    """
    rest = split_level(name := _ENDING.sub("", path.name))[1]
    return "" if _DEFAULT_NAME.fullmatch(rest) or names_something_else(name) else rest


def _image(path: Path, images: ImageFinder) -> Path | None:
    """Find the image that is named as the file is, or the only one in a folder whose markups are of one film."""
    name = _film_name(path)
    if image := images.by_name(path, _ENDING.sub("", path.name)) or (name and images.by_name(path, name)):
        return image
    beside = images.files_in(path.parent)
    films = (_film_name(other) for other in beside if other.name.lower().endswith((".mrk.json", ".fcsv")))
    first = next(filter(None, films), "")
    pictures = [] if any(film not in ("", first) for film in films) else list(filter(images.info, beside))
    return pictures[0] if len(pictures) == 1 else None


def _place(found: Found, image: Path | None, images: ImageFinder) -> str | None:
    """Put the shapes on the image, in its pixels. Returns the cause if that cannot be done."""
    if image is None or (info := images.info(image)) is None:
        return "markups do not name their image. Keep each film and its markups in a folder of their own."
    with silence():
        spacing = _spacing(image)
    if spacing is None:
        return f"it cannot be told how 3D Slicer laid out {image.name}."

    def in_pixels(points: Array) -> Array:
        # Slicer counts from the first pixel's centre, and image pixels from its corner.
        return points / spacing + 0.5

    vertices = in_pixels(np.concatenate([shape.outline for shape in found.shapes]))
    if (abs(vertices / (info.width, info.height) - 0.5) > 0.55).any():
        return f"they lie outside {image.name}, so its origin or spacing was another in 3D Slicer."
    for shape in found.shapes:
        shape.to_pixels(in_pixels)
    images.attach(found.films[0], image)
    found.films[0].name = film_name(image.name)
    return None


def _spacing(image: Path) -> tuple[float, float] | None:
    """Read a pixel's width and height as ITK, Slicer's reader, takes them. None if that is not sure."""
    from PIL import ExifTags, Image

    head = first_bytes(image, 4096)
    if head[128:132] == b"DICM":
        return _dicom_spacing(image)
    try:
        with Image.open(image) as picture:
            kind, dpi = picture.format, picture.info.get("dpi")
            turned = kind != "PNG" and picture.getexif().get(ExifTags.Base.Orientation, 1) != 1
            # Pillow makes a resolution up where a JPEG file has no unit for it, or a TIFF file none at all.
            stated = picture.info.get("jfif_unit") if kind == "JPEG" else kind == "TIFF" and dpi != (1, 1)
    except OSError:
        return None
    if turned or (kind == "PNG" and b"sCAL" in head.partition(b"IDAT")[0]):
        return None
    return (25.4 / float(dpi[0]), 25.4 / float(dpi[1])) if stated and dpi and all(dpi) else (1.0, 1.0)


def _dicom_spacing(image: Path) -> tuple[float, float] | None:
    """Give the spacing that ITK takes. GDCM's `ImageHelper` chooses the element by the SOP class, or takes 1."""
    import pydicom

    from spinegui.imaging.dicom.elements import numbers, sop_class

    header = pydicom.dcmread(image, stop_before_pixels=True)
    kind = sop_class(header)
    elements = next((names for start, names in _SPACING_ELEMENTS.items() if kind.startswith(start)), None)
    if elements is None or any(numbers(header, "ImagePositionPatient")[:2]):
        return None
    steps = next(filter(None, (numbers(header, name) for name in elements)), [1.0])
    return (steps[-1], steps[0]) if all(steps) else None
