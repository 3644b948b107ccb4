"""What a DICOM header says of the pixels' size, the patient's pose, and how to show the image."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from pydicom import Dataset

from spinegui.imaging.dicom.elements import numbers, orientation, sop_class, text, texts, values
from spinegui.imaging.dicom.patient import age_of, patient_digest, sex_of
from spinegui.imaging.dicom.views import why_unfit
from spinegui.imaging.info import ImageInfo
from spinegui.imaging.window import Window
from spinegui.records import Array, Facing, Unit

_ROUNDING = 0.01
"""Spacings that differ by less are one spacing written twice: a spine is magnified by several per cent."""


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
    """Gather all that is kept of a header."""
    facing, turns = _POSES.get(orientation(header), (None, 0))
    return ImageInfo(
        header.Columns,
        header.Rows,
        *_spacing(header),
        facing=facing,
        turns=turns,
        unfit=why_unfit(header),
        burned_in=text(header, "BurnedInAnnotation") == "YES",
        frames=int(max([1, *numbers(header, "NumberOfFrames")])),
        patient=patient_digest(header),
        age=age_of(header),
        sex=sex_of(header),
    )


def is_negative(header: Dataset, slope: float) -> bool:
    """Whether bone has the lower stored values."""
    raw = "FOR PROCESSING" in (text(header, "PresentationIntentType"), sop_class(header).rpartition("- ")[2])
    # PS3.3 C.8.11.3.1.2. Such an image has not been prepared for viewing, so only its physics tells.
    if raw and (sign := numbers(header, "PixelIntensityRelationshipSign")):
        return sign[0] > 0
    shown_inverted = (
        header.PhotometricInterpretation == "MONOCHROME1" or text(header, "PresentationLUTShape") == "INVERSE"
    )
    return shown_inverted != (slope < 0)


def padding(header: Dataset, samples: Array) -> Array | None:
    """Mark the (h, w) stored values that are no part of the picture (PS3.3 C.7.5.1.1.2). None if all or none are."""
    ends = numbers(header, "PixelPaddingValue")
    if not ends or samples.dtype.kind == "f":
        return None
    ends += numbers(header, "PixelPaddingRangeLimit")
    # Writers confuse the signed and the unsigned form of these two elements.
    limits = np.array(ends, np.int64).astype(np.int16 if samples.dtype.kind == "i" else np.uint16)
    padded = (samples >= limits.min()) & (samples <= limits.max())
    return padded if padded.any() and not padded.all() else None


def stated_windows(header: Dataset) -> Iterator[Window]:
    """The header's windows, then its VOI LUTs, in rescaled units. Malformed ones are skipped."""
    sigmoid = texts(header, "VOILUTFunction") == ["SIGMOID"]
    names = dict(enumerate(texts(header, "WindowCenterWidthExplanation")))
    pairs = zip(numbers(header, "WindowCenter"), numbers(header, "WindowWidth"), strict=False)
    for index, (centre, width) in enumerate(pairs):
        if width > 0:
            yield Window(centre, width, names.get(index) or f"Window {index + 1}", sigmoid)
    for index, table in enumerate(values(header, "VOILUTSequence")):
        with suppress(AttributeError, TypeError, ValueError):
            yield _table_window(table, f"Table {index + 1}", header.original_encoding[1] is not False)


def _spacing(header: Dataset) -> tuple[tuple[float, float], Unit]:
    def size(keyword: str) -> tuple[float, float] | None:
        steps = numbers(header, keyword)  # The distance between rows comes first.
        return (steps[-1], steps[0]) if len(steps) in (1, 2) and min(steps) > 0 else None

    calibrated = bool(texts(header, "PixelSpacingCalibrationType"))
    # Converters write 1\1 where they know no spacing. No radiograph's pixels are exactly so large.
    in_patient, imager, scanned = (
        None if size(keyword) == (1, 1) and not calibrated else size(keyword)
        for keyword in ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing")
    )
    at_detector = imager or scanned
    if in_patient and at_detector:
        # PS3.3 10.7.1.1: another spacing than the detector's says that magnification has been corrected for.
        # But that makes a pixel smaller, never larger.
        ratios = np.divide(in_patient, at_detector)
        calibrated = ratios.max() <= 1 + _ROUNDING and (calibrated or ratios.min() < 1 - _ROUNDING)
    if in_patient and calibrated:
        return in_patient, "mm"
    if uncorrected := at_detector or in_patient:
        return uncorrected, "mm at detector"
    width, height = size("PixelAspectRatio") or (1, 1)
    return (1.0, height / width), "px"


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
    return Window(first + width / 2, width, "".join(texts(table, "LUTExplanation")) or name, curve=curve)
