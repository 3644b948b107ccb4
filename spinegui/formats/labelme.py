"""LabelMe's JSON: polygons, painted masks, and corner points named as in the CSXA atlas."""

import base64
import math
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from spinegui.errors import InputError
from spinegui.formats.cells import clean_text, keyword
from spinegui.formats.film_fields import SOURCES, state_fields
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.json_values import counted, mapping, size_of, text_of
from spinegui.formats.labelme_writer import NO_LEVEL, OUR_KEY
from spinegui.formats.levels import normalise_level
from spinegui.formats.names import file_name, film_name
from spinegui.formats.vertices import as_outline, as_points, mark_corners
from spinegui.imaging.probing import probe_image
from spinegui.records import Array, Note, Value

_CORNER = re.compile(
    r"(.+?)[\s_-]+(top|upper|superior|bottom|lower|inferior)[\s_-]+(left|right|anterior|posterior)", re.I
)
_Corners = dict[str | None, list[tuple[str, Array]]]


def is_labelme(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("shapes"), list)


def read_labelme(path: Path, document: dict[str, Any], images: ImageFinder) -> Found:
    found = Found()
    film = _film(path, document, images, found.notes)
    corners: _Corners = defaultdict(list)
    others: Counter[str] = Counter()
    for number, entry in enumerate(map(mapping, document["shapes"]), 1):
        label, kind = text_of(entry.get("label")), keyword(text_of(entry.get("shape_type"))) or "polygon"
        try:
            if kind == "polygon":
                found.shapes.append(_shape(film, label, as_outline(entry.get("points")), entry))
            elif kind == "mask":
                found.shapes.append(_shape(film, label, _painted(entry), entry))
            elif kind == "point" and (named := _CORNER.fullmatch(label)):
                place = f"{named[2]} {named[3]}".lower()
                corners[normalise_level(named[1])].append((place, as_points(entry.get("points"))[0]))
            else:
                others[kind] += 1
        except InputError as error:
            found.notes.append(Note("refused", str(path), f"Shape {number} ({label or 'no label'}): {error}"))
    _add_corners(film, corners, found)
    if others:
        found.notes.append(Note("passed over", str(path), f"Marks that are not outlines: {counted(others)}."))
    if found.shapes or film.info:
        found.films.append(film)
    elif not found.notes:
        found.notes.append(Note("passed over", str(path), "It has no outlines, and its image was not found."))
    return found


def _film(path: Path, document: dict[str, Any], images: ImageFinder, notes: list[Note]) -> FoundFilm:
    reference, ours = text_of(document.get("imagePath")), mapping(document.get(OUR_KEY))
    film = FoundFilm("", path, image_name=file_name(reference) or None)
    try:
        state_fields(film, {name: text_of(value) for name, value in ours.items()})
    except InputError as error:
        raise InputError(f"In its {OUR_KEY} entry, {error}") from None
    data = document.get("imageData")
    image = images.named(path, reference) if reference else None
    # An image that was renamed with its annotation is still found, by the annotation's own name.
    image = image or images.called(path, film_name(path.name))
    notes += images.attach(film, image, size_of(document.get("imageWidth"), document.get("imageHeight")))
    if film.image is None and data:
        try:
            content = _decoded(data)
            if (info := probe_image(content)) is None:
                raise InputError("It is no image.")
            film.embedded, film.info = content, info
        except InputError as error:
            notes.append(Note("remark", str(path), f"Its imageData is not used. {error}"))
    film.name = text_of(ours.get("film")) or film_name(film.image.name if film.image else reference)
    film.name = film.name or film_name(path.name)
    return film


def _decoded(data: Any) -> bytes:
    try:
        return base64.b64decode(data)
    except (TypeError, ValueError):
        raise InputError("It is not base64.") from None


def _shape(film: FoundFilm, label: str, outline: Array, entry: dict[str, Any]) -> FoundShape:
    ours = mapping(entry.get(OUR_KEY))
    attributes: dict[str, Value] = {
        clean_text(flag): str(state).lower()
        for flag, state in mapping(entry.get("flags")).items()
        if isinstance(state, bool) and text_of(flag) == flag != ""
    }
    if description := text_of(entry.get("description")):
        attributes["description"] = description
    for name, value in mapping(ours.get("attributes")).items():
        if isinstance(value, str) or (type(value) in (int, float) and abs(value) < math.inf):
            attributes[name] = value
    return mark_corners(
        FoundShape(
            film,
            outline,
            text_of(ours.get("id")) or None,
            None if label == NO_LEVEL else normalise_level(label),
            SOURCES.get(text_of(ours.get("source")).lower(), "imported"),
            attributes,
        )
    )


def _painted(entry: dict[str, Any]) -> Array:
    """A mask shape is a small PNG file, and the corners of the box that it fills."""
    from spinegui.formats.mask_outlines import largest_body
    from spinegui.formats.masks import read_pixels

    content = _decoded(entry.get("mask"))
    if probe_image(content) is None:
        raise InputError("its mask is no image.")
    return largest_body(read_pixels(content)[0] > 0) + np.floor(as_points(entry.get("points")).min(axis=0))


def _add_corners(film: FoundFilm, corners: _Corners, found: Found) -> None:
    for level, points in corners.items():
        places = {place for place, _ in points}
        if len(places) < len(points) or len(points) > 4:
            found.notes.append(Note("refused", str(film.origin), f"A corner of {level} is marked twice."))
        elif len(points) < 4:
            cause = f"{level} has {len(points)} of its four corners."
            found.notes.append(Note("passed over", str(film.origin), cause))
        else:
            ring = np.array([point for _, point in points])
            ring = ring[np.argsort(np.arctan2(*(ring - ring.mean(axis=0)).T[::-1]))]
            found.shapes.append(FoundShape(film, ring, level=level, source="corners only"))
