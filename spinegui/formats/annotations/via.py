"""The VGG Image Annotator: the JSON and CSV exports and the project files of VIA 1 and 2, and VIA 3's projects."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spinegui.errors import InputError
from spinegui.formats.annotations.collector import Collector, label_and_attributes
from spinegui.formats.cells import column_key, keyword
from spinegui.formats.found import Found, FoundFilm
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.json_values import dict_of, list_of, text_of
from spinegui.formats.labels import doubt_of, names_something_else
from spinegui.formats.levels import split_level
from spinegui.formats.text import parse_json
from spinegui.formats.vertices import parse_outline, parse_points
from spinegui.progress import watched
from spinegui.records import Progress

if TYPE_CHECKING:
    from spinegui.formats.tables.reader import Table

_Entry = dict[str, Any]
"""One image as VIA 2 exports it: `filename`, `file_attributes` and `regions`."""

_LABELS = ("label", "name", "class", "category", "structure", "object", "region", "type")
_VIA_3_KINDS = {1: "point", 2: "rect", 3: "circle", 4: "ellipse", 5: "line", 6: "polyline", 7: "polygon"}


def is_via(document: Any) -> bool:
    document = dict_of(document)
    first = dict_of(next(iter(document.values()), None))
    return "_via_img_metadata" in document or _is_via_3(document) or first.keys() >= {"filename", "regions"}


def is_header(keys: set[str]) -> bool:
    return keys >= {"filename", "region_shape_attributes"}


def _is_via_3(document: dict[str, Any]) -> bool:
    return all(isinstance(document.get(key), dict) for key in ("project", "file", "view", "metadata"))


def read_via(path: Path, document: dict[str, Any], images: ImageFinder, progress: Progress) -> Found:
    if _is_via_3(document):
        return _read(path, _via_3_entries(document), images, progress)
    entries = dict_of(document.get("_via_img_metadata", document)).values()
    options = {
        name: dict_of(dict_of(attribute).get("options"))
        for name, attribute in dict_of(dict_of(document.get("_via_attributes")).get("region")).items()
    }
    return _read(path, map(dict_of, entries), images, progress, options)


def read_via_table(table: Table, images: ImageFinder, progress: Progress) -> Found:
    """Read VIA's CSV export, which has one row a region and JSON in its cells."""
    entries: dict[tuple[str, str], _Entry] = {}
    refusals = Collector(table.path)
    for row, cells in table.rows():
        with refusals.refusing(table.where(row).capitalize()):
            film, shape, region = (
                parse_json(cells.get(key) or "{}")
                for key in ("file_attributes", "region_shape_attributes", "region_attributes")
            )
            new = {"filename": cells["filename"], "file_attributes": film, "regions": []}
            entry = entries.setdefault((cells["filename"], cells.get("file_size", "")), new)
            if shape:
                entry["regions"].append({"shape_attributes": shape, "region_attributes": region})
    found = _read(table.path, entries.values(), images, progress)
    found.extend(refusals.found)
    return found


def _read(
    path: Path,
    entries: Iterable[_Entry],
    images: ImageFinder,
    progress: Progress,
    options: Mapping[str, Mapping[str, Any]] | None = None,
) -> Found:
    collector = Collector(path)
    for entry in watched(list(entries), f"Reading {path.name}", progress, every=10):
        if not (reference := text_of(entry.get("filename"))):
            continue
        film, regions = collector.film(reference, images), entry.get("regions")
        # VIA 1 numbers the regions in an object.
        for number, region in enumerate(map(dict_of, list_of(regions) or dict_of(regions).values()), 1):
            values = {**dict_of(entry.get("file_attributes")), **dict_of(region.get("region_attributes"))}
            chosen = {name: _chosen(value, (options or {}).get(name, {})) for name, value in values.items()}
            with collector.refusing(f"Region {number} of {film.name}"):
                _add(collector, film, dict_of(region.get("shape_attributes")), chosen)
    return collector.finish()


def _chosen(value: Any, options: Mapping[str, Any]) -> str:
    """Give an attribute's value as text.

    Ticked boxes are an object. A choice that is only a number stands for its option's text.
    """
    keys = [key for key, ticked in value.items() if ticked] if isinstance(value, dict) else [text_of(value)]
    return ", ".join((key.isdigit() and text_of(options.get(key))) or key for key in keys)


def _add(collector: Collector, film: FoundFilm, shape: dict[str, Any], values: dict[str, str]) -> None:
    """Add one region. VIA has no field for a label, so it is the attribute that looks most like one."""
    named = [values[name] for key in _LABELS for name in values if column_key(name) == key and values[name]]
    kind, elsewhere = (
        keyword(text_of(shape.get("name"))),
        [text for text in named if names_something_else(text)],
    )
    label, attributes = label_and_attributes(film, elsewhere[0] if elsewhere else "", values)
    if kind == "point":
        rest = sorted(map(str, attributes.values()), key=lambda text: split_level(text)[0] is None)
        collector.point(
            film, " ".join([label, *rest]), parse_points([[shape.get("cx"), shape.get("cy")]])[0], attributes
        )
    elif kind == "polygon":
        xs, ys = list_of(shape.get("all_points_x")), list_of(shape.get("all_points_y"))
        if len(xs) != len(ys):
            raise InputError(f"it has {len(xs)} values of x but {len(ys)} of y.")
        texts = attributes.values()
        label = label or next((text for text in named if doubt_of(text)), "")
        label = label or next((str(text) for text in texts if names_something_else(str(text))), "")
        collector.outline(film, label, parse_outline(list(zip(xs, ys, strict=True))), attributes)
    else:
        collector.other(kind or "unknown")


def _via_3_entries(document: dict[str, Any]) -> Iterator[_Entry]:
    """Recast a VIA 3 project as VIA 2's entries.

    A region's `xy` is the number of its kind, and then its coordinates. Its `av` holds ids.
    """
    entries: dict[str, _Entry] = {}
    for view_id, view in document["view"].items():
        if len(files := list_of(dict_of(view).get("fid_list"))) == 1:
            name = dict_of(document["file"].get(text_of(files[0]))).get("fname")
            entries[view_id] = {"filename": name, "file_attributes": {}, "regions": []}
    for region in map(dict_of, document["metadata"].values()):
        if (entry := entries.get(text_of(region.get("vid")))) is None:
            continue
        values = {}
        for key, value in dict_of(region.get("av")).items():
            attribute = dict_of(dict_of(document.get("attribute")).get(key))
            options = dict_of(attribute.get("options"))
            picked = [text_of(options.get(each)) for each in text_of(value).split(",")]
            values[text_of(attribute.get("aname")) or key] = ", ".join(picked) if all(picked) else value
        if not (xy := list_of(region.get("xy"))):
            entry["file_attributes"] |= values
            continue
        shape = {
            "all_points_x": xy[1::2],
            "all_points_y": xy[2::2],
            **dict(zip(("cx", "cy"), xy[1:], strict=False)),
        }
        shape["name"] = _VIA_3_KINDS.get(xy[0]) if isinstance(xy[0], int) else None
        entry["regions"].append({"shape_attributes": shape, "region_attributes": values})
    yield from entries.values()
