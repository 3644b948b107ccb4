"""CVAT's own XML, "CVAT for images 1.1": polygons, masks, points and skeletons."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from spinegui.errors import InputError
from spinegui.formats.annotations.collector import Collector, label_and_attributes
from spinegui.formats.found import Found, FoundFilm
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.json_values import size_of, text_of
from spinegui.formats.text import TextFile
from spinegui.formats.vertices import parse_outline, parse_points
from spinegui.progress import watched
from spinegui.records import Array, Progress


def is_cvat(start: str) -> bool:
    return start.startswith("<") and bool(re.search(r"<annotations[\s>]", start))


def read_cvat(file: TextFile, images: ImageFinder, progress: Progress) -> Found:
    try:
        root = ElementTree.fromstring(file.read().lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"It is not valid XML: {error}. Export it again from CVAT.") from None
    if root.find("image") is None and root.find("track") is not None:
        raise InputError("It is CVAT's format for video, which names no images. Export as CVAT for images.")
    collector = Collector(file.path)
    for image in watched(root.findall("image"), f"Reading {file.path.name}", progress, every=10):
        # A project's export keeps each subset's images in a folder of their own.
        reference = "/".join(filter(None, (image.get("subset"), text_of(image.get("name")))))
        film = collector.film(reference, images, size_of(*_whole_numbers(image, "width", "height")))
        film.name = film.name or f"{file.path.stem}_{image.get('id')}"
        of_film = {name: value for tag in image.findall("tag") for name, value in _values(tag).items()}
        for number, element in enumerate((each for each in image if each.tag != "tag"), 1):
            with collector.refusing(f"Shape {number} of {film.name}"):
                _add(collector, film, element, of_film | _values(element))
    return collector.finish()


def _add(collector: Collector, film: FoundFilm, element: Element, values: dict[str, str]) -> None:
    label, attributes = label_and_attributes(film, text_of(element.get("label")), values)
    group = element.get("group_id")
    if element.tag == "polygon":
        collector.outline(film, label, parse_outline(_pairs(element)), attributes, group)
    elif element.tag == "mask":
        collector.outline(film, label, _painted(element), attributes, group)
    elif element.tag == "skeleton" and (parts := element.findall("points")):
        points = [
            [np.nan] * 2 if part.get("outside") == "1" else parse_points(_pairs(part))[0] for part in parts
        ]
        collector.keypoints(
            film, label, np.array(points), [text_of(part.get("label")) for part in parts], attributes
        )
    elif element.tag == "points":
        placed = parse_points(_pairs(element))
        if len(placed) >= 4:
            collector.keypoints(film, label, placed, (), attributes)
        else:
            for point in placed:
                collector.point(film, label, point, attributes, group)
    else:
        collector.other(element.tag, film, label, group)


def _values(element: Element) -> dict[str, str]:
    return {each.get("name", ""): each.text or "" for each in element.findall("attribute")}


def _pairs(element: Element) -> list[list[str]]:
    return [pair.split(",") for pair in element.get("points", "").split(";") if pair.strip()]


def _whole_numbers(element: Element, *names: str) -> list[int | None]:
    texts = (element.get(name, "").strip() for name in names)
    return [int(text) if re.fullmatch(r"-?[0-9]{1,9}", text) else None for text in texts]


def _painted(element: Element) -> Array:
    """Outline a painted mask. Runs go along the rows of the mask's own box."""
    from spinegui.formats.masks.outlines import from_runs

    left, top, width, height = _whole_numbers(element, "left", "top", "width", "height")
    if left is None or top is None or (size := size_of(width, height)) is None:
        raise InputError("its mask has no place or size.")
    runs = [int(run) for run in re.findall(r"[0-9]{1,10}", element.get("rle", ""))]
    return from_runs(runs, *size) + np.array([left, top])
