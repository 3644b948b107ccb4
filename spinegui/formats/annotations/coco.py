"""COCO's JSON: instance segmentations as polygons or run lengths, and keypoints."""

from pathlib import Path
from typing import Any

import numpy as np

from spinegui.errors import InputError
from spinegui.formats.annotations.collector import Collector, label_and_attributes
from spinegui.formats.annotations.keypoints import find_keypoint_bodies
from spinegui.formats.found import Found, FoundFilm
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.json_values import dict_of, list_of, size_of, text_of
from spinegui.formats.levels import split_level
from spinegui.formats.names import film_name
from spinegui.formats.vertices import area, give_landmarks, is_box, parse_flat_outline, parse_keypoints
from spinegui.records import Array, Progress

_CVAT_STATES = ("occluded", "rotation", "keyframe", "track_id")
_HALF, _CRACK = 0.35, 0.15
"""A second polygon so large, and so near in shares of the first's side, is the rest of the body and no process."""


def is_coco(document: Any) -> bool:
    return all(isinstance(dict_of(document).get(key), list) for key in ("images", "annotations"))


def read_coco(path: Path, document: dict[str, Any], images: ImageFinder, progress: Progress) -> Found:
    collector = Collector(path)
    films: dict[str, FoundFilm] = {}
    for done, entry in enumerate(map(dict_of, document["images"])):
        progress(f"Finding the images of {path.name}", done, len(document["images"]))
        key, size = text_of(entry.get("id")), size_of(entry.get("width"), entry.get("height"))
        if key in films:
            raise InputError(f"Two of its images have the id {key}, so their outlines cannot be told apart.")
        films[key] = collector.film(text_of(entry.get("file_name")), images, size)
        films[key].name = films[key].name or f"{film_name(path.name)}_{key}"
    categories = {text_of(each.get("id")): each for each in map(dict_of, list_of(document.get("categories")))}
    for done, entry in enumerate(map(dict_of, document["annotations"])):
        progress(f"Reading {path.name}", done, len(document["annotations"]))
        with collector.refusing(f"Annotation {text_of(entry.get('id')) or done + 1}"):
            if (film := films.get(text_of(entry.get("image_id")))) is None:
                raise InputError("its image_id is not in the list of images.")
            _add(collector, film, entry, categories.get(text_of(entry.get("category_id")), {}))
    return collector.finish()


def _add(collector: Collector, film: FoundFilm, entry: dict[str, Any], category: dict[str, Any]) -> None:
    """Add an annotation's outline, or its keypoints if the outline is only their box or they are of several levels."""
    values = {
        name: value for name, value in dict_of(entry.get("attributes")).items() if name not in _CVAT_STATES
    }
    label, attributes = label_and_attributes(film, text_of(category.get("name")), values)
    names = list(map(text_of, list_of(category.get("keypoints"))))
    points = _keypoints(list_of(entry.get("keypoints")), len(names))
    several = points is not None and len({split_level(name)[0] for name in names} - {None}) > 1
    outline = None if several else _outline(entry.get("segmentation"))
    if outline is not None and points is not None and len(np.unique(outline, axis=0)) == 4:
        outline = None  # Their box, perhaps turned.
    if outline is not None and not (is_box(outline) and "bbox" in entry):
        shape = collector.outline(film, label, outline, attributes)
        if points is not None:
            for body in find_keypoint_bodies(label, points, names):
                if body.outline is not None:
                    give_landmarks(shape, body.outline)
    elif points is not None:
        collector.keypoints(film, label, points, names, attributes)
    else:
        collector.other("box")


def _keypoints(values: list[Any], count: int) -> Array | None:
    """Parse an annotation's keypoints, or give None if none is placed.

    Some programs write a list for each point, or leave out its visibility.
    """
    if values and all(isinstance(value, list) for value in values):
        count, values = len(values), [number for value in values for number in value]
    points = parse_keypoints(values, 2 if len(values) == 2 * count else 3) if values else None
    return None if points is None or np.isnan(points).all() else points


def _outline(parts: Any) -> Array | None:
    """Choose the body among a segmentation's polygons. Exporters also write specks of one or two vertices."""
    if not parts or (isinstance(parts, list) and all(part == [] for part in parts)):
        return None
    if isinstance(parts, dict):
        return _from_runs(parts)
    if not isinstance(parts, list) or not isinstance(parts[0], list):
        parts = [parts]
    polygons = [part for part in parts if not isinstance(part, list) or len(part) >= 6] or parts
    body, *others = sorted(map(parse_flat_outline, polygons), key=area, reverse=True)
    if others and area(others[0]) > _HALF * area(body) and _gap(body, others[0]) < _CRACK * area(body) ** 0.5:
        raise InputError("its segmentation is split into two large pieces. Join them into one polygon.")
    return body


def _gap(one: Array, other: Array) -> float:
    import shapely

    return float(shapely.LinearRing(one).distance(shapely.LinearRing(other)))


def _from_runs(segmentation: dict[str, Any]) -> Array:
    """Outline a mask that is given as run lengths. Runs go down the columns."""
    from spinegui.formats.masks.outlines import from_runs

    sides, counts = list_of(segmentation.get("size")), segmentation.get("counts")
    if len(sides) != 2 or (size := size_of(*sides)) is None:
        raise InputError("its run lengths have no size.")
    return from_runs(_unpacked(counts) if isinstance(counts, str) else list_of(counts), *size)[:, ::-1].copy()


def _unpacked(text: str) -> list[int]:
    """Decode COCO's compressed run lengths.

    Each run is five bits a character, lowest first; from the fourth, its change from the last but one. pycocotools
    does this in C, and trusts the text not to end in the middle of a run.
    """
    runs: list[int] = []
    value = shift = 0
    for character in text:
        code = ord(character) - ord("0")
        if not 0 <= code < 64 or shift > 35:
            raise InputError("its run lengths are damaged.")
        value, shift = value | (code & 31) << shift, shift + 5
        if code < 32:
            signed = value - (1 << shift) if code & 16 else value
            runs.append(signed + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs
