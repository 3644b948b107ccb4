"""The JSON of LabelMe and X-AnyLabeling: polygons, painted masks, and corner points."""

import base64
import math
from pathlib import Path
from typing import Any

import numpy as np

from spinegui.errors import InputError
from spinegui.formats.annotations.collector import Collector, label_and_attributes
from spinegui.formats.annotations.labelme_writer import NO_LEVEL, OUR_KEY
from spinegui.formats.cells import clean_text, keyword
from spinegui.formats.film_fields import (
    GIVEN_FIELD,
    SOURCES,
    apply_film_fields,
    apply_given_field,
    apply_review_fields,
)
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.json_values import dict_of, list_of, size_of, text_of
from spinegui.formats.names import file_name, film_name
from spinegui.formats.vertices import parse_outline, parse_points, settle_order
from spinegui.imaging.image_file import probe_image
from spinegui.records import Array, Note, Value


def is_labelme(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("shapes"), list)


def read_labelme(path: Path, document: dict[str, Any], images: ImageFinder) -> Found:
    collector = Collector(path)
    film = _film(path, document, images, collector.found.notes)
    collector.found.films.append(film)
    for number, entry in enumerate(map(dict_of, document["shapes"]), 1):
        label, kind = text_of(entry.get("label")), keyword(text_of(entry.get("shape_type"))) or "polygon"
        group = text_of(entry.get("group_id")) or None
        with collector.refusing(f"Shape {number} ({label or 'no label'})"):
            label, attributes = label_and_attributes(film, label, _more_attributes(entry))
            attributes = {**attributes, **_attributes(entry)}
            if kind in ("polygon", "quadrilateral", "mask"):
                outline = _painted(entry) if kind == "mask" else parse_outline(entry.get("points"))
                shape = collector.outline(
                    film, "" if label == NO_LEVEL else label, outline, attributes, group
                )
                if ours := dict_of(entry.get(OUR_KEY)):
                    _restore(shape, outline, ours)
            elif kind == "point":
                collector.point(film, label, parse_points(entry.get("points"))[0], attributes, group)
            elif kind == "points":
                collector.keypoints(film, label, parse_points(entry.get("points")), (), attributes)
            else:
                collector.other(kind, film, label, group)
    return collector.finish()


def _film(path: Path, document: dict[str, Any], images: ImageFinder, notes: list[Note]) -> FoundFilm:
    reference, ours = text_of(document.get("imagePath")), dict_of(document.get(OUR_KEY))
    size = size_of(document.get("imageWidth"), document.get("imageHeight"))
    if "image" in ours:
        # The picture beside our own export is a copy for LabelMe to show, and not the film's image.
        reference, size = text_of(ours["image"]), size_of(*[*list_of(ours.get("size")), None, None][:2])
    film = FoundFilm("", path, image_name=file_name(reference) or None)
    try:
        apply_film_fields(film, {name: text_of(value) for name, value in ours.items()})
    except InputError as error:
        raise InputError(f"In its {OUR_KEY} entry, {error}") from None
    data = document.get("imageData")
    image = images.by_reference(path, reference) if reference else None
    # An image that was renamed with its annotation is still found, by the annotation's own name.
    image = image or images.by_name(path, film_name(path.name))
    notes += images.attach(film, image, size)
    if film.image is None and data:
        try:
            content = _decoded(data)
            if (info := probe_image(content)) is None:
                raise InputError("It is no image.")
            if not info.exported:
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


def _more_attributes(entry: dict[str, Any]) -> dict[str, Any]:
    """Give what X-AnyLabeling adds to a shape. It writes `difficult` and `score` whether they are set or not."""
    return {name: entry[name] for name in ("difficult", "score") if entry.get(name)} | dict_of(
        entry.get("attributes")
    )


def _attributes(entry: dict[str, Any]) -> dict[str, Value]:
    attributes: dict[str, Value] = {
        clean_text(flag): str(state).lower()
        for flag, state in dict_of(entry.get("flags")).items()
        if isinstance(state, bool) and text_of(flag) == flag != ""
    }
    if description := text_of(entry.get("description")):
        attributes["description"] = description
    for name, value in dict_of(dict_of(entry.get(OUR_KEY)).get("attributes")).items():
        if isinstance(value, str) or (type(value) in (int, float) and abs(value) < math.inf):
            attributes[name] = value
    return attributes


def _restore(shape: FoundShape, outline: Array, ours: dict[str, Any]) -> None:
    """Give the shape what our own export says of it."""
    shape.id, shape.outline = text_of(ours.get("id")) or None, outline
    shape.source = SOURCES.get(text_of(ours.get("source")).lower(), "imported")
    apply_given_field(shape, text_of(ours.get(GIVEN_FIELD)))
    apply_review_fields(settle_order(shape), {name: text_of(value) for name, value in ours.items()})


def _painted(entry: dict[str, Any]) -> Array:
    """Outline a painted mask. A mask shape is a small PNG file, and the corners of the box that it fills."""
    from spinegui.formats.masks.outlines import largest_body
    from spinegui.formats.masks.pixels import MaskPicture

    content = _decoded(entry.get("mask"))
    if probe_image(content) is None:
        raise InputError("its mask is no image.")
    return largest_body(MaskPicture(content).whole() > 0) + np.floor(
        parse_points(entry.get("points")).min(axis=0)
    )
