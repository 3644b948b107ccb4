"""COCO's JSON: instance segmentations as polygons or run lengths."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from spinegui.errors import InputError
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.json_values import counted, mapping, size_of, text_of
from spinegui.formats.levels import normalise_level
from spinegui.formats.names import file_name, film_name
from spinegui.formats.vertices import as_flat_outline, mark_corners
from spinegui.imaging.info import check_size
from spinegui.records import Array, Note, Progress

_BAD_RUNS = "its run lengths are damaged: they do not fill its image."


def is_coco(document: Any) -> bool:
    return all(isinstance(mapping(document).get(key), list) for key in ("images", "annotations"))


def read_coco(path: Path, document: dict[str, Any], images: ImageFinder, progress: Progress) -> Found:
    found = Found()
    films: dict[str, FoundFilm] = {}
    for done, entry in enumerate(map(mapping, document["images"])):
        progress(f"Finding the images of {path.name}", done, len(document["images"]))
        key, reference = text_of(entry.get("id")), text_of(entry.get("file_name"))
        if key in films:
            raise InputError(f"Two of its images have the id {key}, so their outlines cannot be told apart.")
        name = film_name(reference) or f"{film_name(path.name)}_{key}"
        films[key] = FoundFilm(name, path, image_name=file_name(reference) or None)
        image = images.named(path, reference) if reference else None
        found.notes += images.attach(films[key], image, size_of(entry.get("width"), entry.get("height")))
    categories = document.get("categories")
    labels = {
        text_of(entry.get("id")): text_of(entry.get("name"))
        for entry in map(mapping, categories if isinstance(categories, list) else [])
    }
    others: Counter[str] = Counter()
    for done, entry in enumerate(map(mapping, document["annotations"])):
        progress(f"Reading {path.name}", done, len(document["annotations"]))
        if not (segmentation := entry.get("segmentation")):
            others["box or keypoints"] += 1
            continue
        try:
            if (film := films.get(text_of(entry.get("image_id")))) is None:
                raise InputError("its image_id is not in the list of images.")
            outline = _from_runs(segmentation) if isinstance(segmentation, dict) else _largest(segmentation)
            level = normalise_level(labels.get(text_of(entry.get("category_id")), ""))
            found.shapes.append(mark_corners(FoundShape(film, outline, level=level)))
        except InputError as error:
            name = text_of(entry.get("id")) or str(done + 1)
            found.notes.append(Note("refused", str(path), f"Annotation {name}: {error}"))
    if others:
        found.notes.append(Note("passed over", str(path), f"Marks that are not outlines: {counted(others)}."))
    outlined = {shape.film for shape in found.shapes}
    found.films = [film for film in films.values() if film.info or film in outlined]
    return found


def _largest(parts: Any) -> Array:
    """The body among a segmentation's polygons. Exporters also write specks of one or two vertices."""
    if not isinstance(parts, list) or not isinstance(parts[0], list):
        parts = [parts]
    polygons = [part for part in parts if not isinstance(part, list) or len(part) >= 6] or parts
    return max(map(as_flat_outline, polygons), key=_area)


def _area(ring: Array) -> float:
    x, y = ring.T
    with np.errstate(all="ignore"):
        return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)))


def _from_runs(segmentation: dict[str, Any]) -> Array:
    """Runs go down the columns and start with background."""
    from spinegui.formats.mask_outlines import largest_body

    sides, counts = segmentation.get("size"), segmentation.get("counts")
    size = size_of(*sides) if isinstance(sides, list) and len(sides) == 2 else None
    if size is None:
        raise InputError("its run lengths have no size.")
    height, width = size
    check_size(width, height)
    runs = _unpacked(counts) if isinstance(counts, str) else counts
    if not isinstance(runs, list) or not all(type(run) is int and run >= 0 for run in runs):
        raise InputError(_BAD_RUNS)
    if sum(runs) != width * height:
        raise InputError(_BAD_RUNS)
    return largest_body(np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(width, height).T)


def _unpacked(text: str) -> list[int]:
    """Each run is five bits a character, lowest first; from the fourth, its change from the last but one.

    pycocotools does this in C, and trusts the text not to end in the middle of a run.
    """
    runs: list[int] = []
    value = shift = 0
    for character in text:
        code = ord(character) - ord("0")
        if not 0 <= code < 64 or shift > 35:
            raise InputError(_BAD_RUNS)
        value, shift = value | (code & 31) << shift, shift + 5
        if code < 32:
            signed = value - (1 << shift) if code & 16 else value
            runs.append(signed + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs
