"""What a DICOM header says of the pixels' size, the patient's pose, and how to show the image."""

import hashlib
import math
import secrets
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from pydicom import Dataset
from pydicom.multival import MultiValue

from spinegui.imaging.display import Window
from spinegui.imaging.info import ImageInfo
from spinegui.records import Facing, Unit

_SALT = secrets.token_bytes(32)
_NOBODY = {b"", b"anonymous", b"anonymized", b"anonymised", b"anon", b"unknown", b"none"}
_FRONT_VIEWS = {"AP", "PA", "ANTERO-POSTERIOR", "POSTERO-ANTERIOR"}

# PatientOrientation names where the image's right and its bottom point: Anterior, Posterior, Head or Feet.
_POSES: dict[str, tuple[Facing, int]] = {
    "AF": ("right", 0),
    "PF": ("left", 0),
    "FP": ("right", 1),
    "FA": ("left", 1),
    "PH": ("right", 2),
    "AH": ("left", 2),
    "HA": ("right", 3),
    "HP": ("left", 3),
}


def describe(header: Dataset) -> ImageInfo:
    pose = "".join(letters[:1] for letters in _texts(header, "PatientOrientation")).upper()
    facing, turns = _POSES.get(pose, (None, 0))
    views = _texts(header, "ViewPosition") or [
        meaning for code in _values(header, "ViewCodeSequence") for meaning in _texts(code, "CodeMeaning")
    ]
    return ImageInfo(
        header.Columns,
        header.Rows,
        *_spacing(header),
        facing=facing,
        turns=turns,
        frontal=any(view.upper() in _FRONT_VIEWS for view in views),
        frames=int(max([1, *numbers(header, "NumberOfFrames")])),
        patient=_patient_token(header),
    )


def stated_windows(header: Dataset) -> Iterator[Window]:
    """The header's windows, then its VOI LUTs, in rescaled units. Malformed ones are skipped."""
    sigmoid = _texts(header, "VOILUTFunction") == ["SIGMOID"]
    names = dict(enumerate(_texts(header, "WindowCenterWidthExplanation")))
    pairs = zip(numbers(header, "WindowCenter"), numbers(header, "WindowWidth"), strict=False)
    for index, (centre, width) in enumerate(pairs):
        if width > 0:
            yield Window(centre, width, names.get(index) or f"Window {index + 1}", sigmoid)
    for index, table in enumerate(_values(header, "VOILUTSequence")):
        with suppress(AttributeError, TypeError, ValueError):
            yield _table_window(table, f"Table {index + 1}", header.original_encoding[1] is not False)


def numbers(header: Dataset, keyword: str) -> list[float]:
    """Empty for an element that is absent, empty or not all finite numbers."""
    try:
        values = [float(text.replace(",", ".")) for text in _texts(header, keyword)]
    except ValueError:
        return []
    return values if all(map(math.isfinite, values)) else []


def _values(header: Dataset, keyword: str) -> list[Any]:
    """A malformed optional element counts as absent: it is no reason to refuse the image."""
    try:
        value = header.get(keyword)
    except (ValueError, TypeError, OverflowError):
        return []
    if isinstance(value, MultiValue | list) or keyword.endswith("Sequence"):
        return list(value or ())
    return [] if value is None or value == "" else [value]


def _texts(header: Dataset, keyword: str) -> list[str]:
    return [str(value).strip() for value in _values(header, keyword)]


def _spacing(header: Dataset) -> tuple[tuple[float, float], Unit]:
    def size(keyword: str) -> tuple[float, float] | None:
        values = numbers(header, keyword)  # The distance between rows comes first.
        return (values[-1], values[0]) if len(values) in (1, 2) and min(values) > 0 else None

    in_patient = size("PixelSpacing")
    at_detector = size("ImagerPixelSpacing") or size("NominalScannedPixelSpacing")
    # PS3.3 section 10.7.1.1: when the two are equal, magnification has not been corrected for.
    if in_patient and (in_patient != at_detector or _texts(header, "PixelSpacingCalibrationType")):
        return in_patient, "mm"
    if at_detector:
        return at_detector, "mm at detector"
    width, height = size("PixelAspectRatio") or (1, 1)
    return (1.0, height / width), "px"


def _patient_token(header: Dataset) -> str | None:
    # Anonymisers often give everybody one id or one name, so it takes all three to tell people apart.
    # They stay raw bytes: what pydicom never parses, it cannot quote in a warning.
    elements = [
        header.get_item(key, keep_deferred=True) for key in ("PatientID", "PatientName", "PatientBirthDate")
    ]
    details = [(getattr(element, "value", None) or b"").strip(b"^ \0").lower() for element in elements]
    if _NOBODY.issuperset(details[:2]):
        return None
    return hashlib.blake2b(b"\\".join(details), key=_SALT, digest_size=12).hexdigest()


def _table_window(table: Dataset, name: str, little_endian: bool) -> Window:
    count, first, _ = table.LUTDescriptor
    count = count % 0x10000 or 0x10000
    if isinstance(table.LUTData, bytes):
        # Entries of 8 bits come packed or one to a word, and only the length tells which.
        word = "<u2" if little_endian else ">u2"
        entries = np.frombuffer(table.LUTData, word if len(table.LUTData) >= 2 * count else "u1")
    else:
        entries = np.array(table.LUTData, np.uint16, ndmin=1)
        if len(entries) < count:
            entries = entries.astype("<u2").view("u1")
    entries = entries[:count]
    # The stated depth is often more than the entries use, which would leave the picture dark.
    white = 2 ** max(1, int(entries.max()).bit_length()) - 1
    curve = np.rint(entries * (255 / white)).astype(np.uint8).tobytes()
    width = max(1, len(curve) - 1)
    return Window(first + width / 2, width, "".join(_texts(table, "LUTExplanation")) or name, curve=curve)
