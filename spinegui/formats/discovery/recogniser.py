"""Telling by content what a file that is no image holds, and choosing its reader."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from spinegui.errors import InputError, LimitError
from spinegui.formats.annotations import coco, cvat, labelme, slicer, via, yolo
from spinegui.formats.discovery import own_exports, roboflow
from spinegui.formats.found import Found
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.text import TextFile, first_bytes
from spinegui.formats.unreadable import ZIP, unreadable_by_bytes, unreadable_by_json
from spinegui.records import Note, Progress

_TOOLS = "LabelMe, COCO, YOLO, VIA, CVAT or 3D Slicer"
_UNKNOWN = f"It is not an image, an outline table, an NHANES table, or a {_TOOLS} file."
_OUR_ENDINGS = {".csv", ".tsv", ".xlsx", ".xpt", ".sav", ".dta", ".json"}
_IMAGE_ENDINGS = {".dcm", ".png", ".jpg", ".jpeg", ".tif", ".tiff"}


@dataclass(frozen=True, slots=True)
class PendingRead:
    """A recognised file. Short ones have been read by now, on a worker thread; long ones need progress."""

    finish: Callable[[Progress], Found]
    scope: Hashable = None
    """As in `Merger.add`."""


def _already_read(found: Found, scope: Hashable = None) -> list[PendingRead]:
    return [PendingRead(lambda progress: found, scope)]


class Recogniser:
    """Chooses the reader for each file of one import."""

    def __init__(self, images: ImageFinder, encoding: str | None) -> None:
        self._images, self._encoding = images, encoding
        self._yolo = yolo.YoloReader(images, encoding)

    def recognise(self, path: Path, named: bool) -> list[PendingRead]:
        """Tell what a file holds. If the user `named` this very file, one that we cannot read is refused."""
        file = TextFile(path, self._encoding)
        outcome = self._choose(file, named)
        if isinstance(outcome, list):
            if file.is_guessed:
                outcome += _already_read(Found(notes=file.notes, guessed_encodings={path: file.encoding}))
            return outcome
        # A wildcard names our exports too, and they are no fault.
        is_fault = named and outcome != own_exports.CAUSE
        return _already_read(
            Found(notes=[Note("refused" if is_fault else "passed over", str(path), outcome)])
        )

    def _choose(self, file: TextFile, named: bool) -> list[PendingRead] | str:
        """Choose a file's reader, or say why the file is of no use."""
        path, ending = file.path, file.path.suffix.lower()
        if path in self._images.exported:
            return own_exports.CAUSE
        try:
            if cause := unreadable_by_bytes(first_bytes(path, 512)):
                return cause
            start = file.start(4096).lstrip()
        except InputError:
            # Any binary file fails as text; the table reader says more if it is one of its own.
            start = "\0"
        if not start and ending in _OUR_ENDINGS | _IMAGE_ENDINGS:
            raise InputError("The file is empty.")
        if not start:
            return "The file is empty."
        if ending == ".json" or (start.startswith("{") and start[1:].lstrip().startswith('"')):
            return self._json(file, named or ending == ".json")
        if yolo.names_classes(path, start):
            return "It only names the levels of the YOLO labels in its folder."
        if path.name == roboflow.README:
            return "It only says how Roboflow made the export in its folder."
        if cvat.is_cvat(start):
            return [PendingRead(partial(cvat.read_cvat, file, self._images))]
        if slicer.is_fcsv(start):
            return _already_read(slicer.read_fcsv(file, self._images), path.parent)
        if yolo.is_yolo(start):
            return _already_read(self._yolo.read(file))
        return self._table(file, named)

    def _json(self, file: TextFile, expected: bool) -> list[PendingRead] | str:
        path = file.path
        try:
            document = file.json()
        except InputError as error:
            if expected or isinstance(error, LimitError):
                raise
            return _UNKNOWN
        if labelme.is_labelme(document):
            return _already_read(labelme.read_labelme(path, document, self._images))
        if coco.is_coco(document):
            return [PendingRead(partial(coco.read_coco, path, document, self._images))]
        if via.is_via(document):
            return [PendingRead(partial(via.read_via, path, document, self._images), path.parent)]
        if slicer.is_markups(document):
            return _already_read(slicer.read_markups(path, document, self._images), path.parent)
        if own_exports.is_report(document):
            return own_exports.CAUSE
        return unreadable_by_json(document) or f"It is JSON, but not a {_TOOLS} file."

    def _table(self, file: TextFile, named: bool) -> list[PendingRead] | str:
        """Choose a reader for each sheet of a table, or say why the file is of no use."""
        from spinegui.formats.layouts import buu, metadata, nhanes, outline_table, point_table
        from spinegui.formats.tables.reader import find_tables, open_sheets

        path = file.path
        expected = named or not _OUR_ENDINGS.isdisjoint(map(str.lower, path.suffixes))
        try:
            sheets = open_sheets(file)
        except InputError as error:
            if expected or isinstance(error, LimitError):
                raise
            return _UNKNOWN
        if not sheets and first_bytes(path, 2) == b"PK":
            return ZIP
        if tables := find_tables(path, sheets, nhanes.is_outlines):
            return [
                reading
                for table in tables
                for reading in _already_read(nhanes.read_outlines(table), "NHANES")
            ]
        # An outline table may have attributes of any name, but no report has both its x and its y.
        if find_tables(
            path, sheets, lambda keys: own_exports.is_report_header(keys) and not keys >= {"x", "y"}
        ):
            return own_exports.CAUSE
        for is_header, read in (
            (outline_table.is_header, outline_table.read_outline_table),
            (point_table.is_header, point_table.read_point_table),
            (via.is_header, via.read_via_table),
        ):
            if tables := find_tables(path, sheets, is_header):
                return [PendingRead(partial(read, table, self._images), path.parent) for table in tables]
        if tables := find_tables(path, sheets, nhanes.is_demographics):
            return _already_read(Found(metadata=[nhanes.read_demographics(table) for table in tables]))
        if rows := buu.endplate_rows(sheets):
            return _already_read(buu.read_buu(path, rows, self._images))
        if find_tables(
            path, sheets, lambda keys: {"x", "y"} <= keys or bool(point_table.point_columns(keys))
        ):
            raise InputError(
                "The table has x and y but no column shape_id, which tells one outline from the next."
            )
        if find_tables(path, sheets, metadata.is_header):
            cause = "The table has no columns x and y. To join it to shapes, add it as a metadata table (--metadata)."
            note = Note("refused" if named else "passed over", str(path), cause)
            return _already_read(Found(notes=[note], spare_tables=[path]))
        return f"{_UNKNOWN} An outline table has the columns shape_id, x and y." if expected else _UNKNOWN
