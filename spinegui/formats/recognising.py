"""Telling by content what a file that is no image holds, and choosing its reader."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from spinegui.errors import InputError, LimitError
from spinegui.formats import coco, labelme, yolo
from spinegui.formats.found import Found
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.text import TextFile
from spinegui.records import Note, Progress

_UNKNOWN = "It is not an image, an outline table, an NHANES table, or a LabelMe, COCO or YOLO file."
_OUR_ENDINGS = {".csv", ".tsv", ".xlsx", ".xpt", ".json"}
_IMAGE_ENDINGS = {".dcm", ".png", ".jpg", ".jpeg", ".tif", ".tiff"}


@dataclass(frozen=True, slots=True)
class Reading:
    """A recognised file. Short ones have been read by now, on a worker thread; long ones need progress."""

    finish: Callable[[Progress], Found]
    scope: Hashable = None
    """As in `Merger.add`."""


def _done(found: Found, scope: Hashable = None) -> list[Reading]:
    return [Reading(lambda progress: found, scope)]


class Recogniser:
    def __init__(self, images: ImageFinder, encoding: str | None) -> None:
        self._images, self._encoding = images, encoding
        self._yolo = yolo.YoloReader(images)

    def recognise(self, path: Path, named: bool) -> list[Reading]:
        """`named`: the user chose this very file, so it is a failure if we cannot read it."""
        file, ending = TextFile(path, self._encoding), path.suffix.lower()
        try:
            start = file.start(4096).lstrip()
        except InputError:
            # Any binary file fails as text; the table reader says more if it is one of its own.
            start = "\0"
        if not start and ending in _OUR_ENDINGS | _IMAGE_ENDINGS:
            raise InputError("The file is empty.")
        if ending == ".json" or (start.startswith("{") and start[1:].lstrip().startswith('"')):
            outcome = self._json(file, named or ending == ".json")
        elif path.name in yolo.CLASS_FILES:
            outcome = "It only names the levels of the YOLO labels in its folder."
        elif yolo.is_yolo(start):
            outcome = _done(self._yolo.read(path))
        else:
            outcome = self._table(file, named or not _OUR_ENDINGS.isdisjoint(map(str.lower, path.suffixes)))
        if isinstance(outcome, list):
            return outcome + _done(Found(notes=file.notes))
        return _done(Found(notes=[Note("refused" if named else "passed over", str(path), outcome)]))

    def _json(self, file: TextFile, expected: bool) -> list[Reading] | str:
        path = file.path
        try:
            document = file.json()
        except InputError as error:
            if expected or isinstance(error, LimitError):
                raise
            return _UNKNOWN
        if labelme.is_labelme(document):
            return _done(labelme.read_labelme(path, document, self._images))
        if coco.is_coco(document):
            return [Reading(partial(coco.read_coco, path, document, self._images))]
        return "It is JSON, but neither a LabelMe nor a COCO file."

    def _table(self, file: TextFile, expected: bool) -> list[Reading] | str:
        """A reading for each sheet, or why the file is of no use."""
        from spinegui.formats import buu, metadata, nhanes, outline_table
        from spinegui.formats.tables import find_tables, open_sheets

        path = file.path
        try:
            sheets = open_sheets(file)
        except InputError as error:
            if expected or isinstance(error, LimitError):
                raise
            return _UNKNOWN
        if tables := find_tables(path, sheets, nhanes.is_outlines):
            return [reading for table in tables for reading in _done(nhanes.read_outlines(table), "NHANES")]
        if tables := find_tables(path, sheets, outline_table.is_header):
            read = outline_table.read_outline_table
            return [Reading(partial(read, table, self._images), path.parent) for table in tables]
        if tables := find_tables(path, sheets, nhanes.is_demographics):
            return _done(Found(metadata=[nhanes.read_demographics(table) for table in tables]))
        if rows := buu.endplate_rows(sheets):
            return _done(buu.read_buu(path, rows, self._images))
        if find_tables(path, sheets, lambda keys: {"x", "y"} <= keys):
            raise InputError(
                "The table has x and y but no column shape_id, which tells one outline from the next."
            )
        if find_tables(path, sheets, metadata.is_header):
            return "The table has no columns x and y. To join it to shapes, add it as a metadata table (--metadata)."
        return f"{_UNKNOWN} An outline table has the columns shape_id, x and y." if expected else _UNKNOWN
