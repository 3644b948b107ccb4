"""The values of a DICOM header's optional elements."""

import math
from typing import Any

from pydicom import Dataset
from pydicom.multival import MultiValue


def numbers(header: Dataset, keyword: str) -> list[float]:
    """An element's values as numbers. The list is empty if it is absent, empty or not all finite numbers."""
    try:
        found = [float(each.replace(",", ".")) for each in texts(header, keyword)]
    except ValueError:
        return []
    return found if all(map(math.isfinite, found)) else []


def values(header: Dataset, keyword: str) -> list[Any]:
    """An element's values. A malformed optional element counts as absent: it is no reason to refuse the image."""
    try:
        value = header.get(keyword)
    except (ValueError, TypeError, OverflowError):
        return []
    if isinstance(value, MultiValue | list) or keyword.endswith("Sequence"):
        return list(value or ())
    return [] if value is None or value == "" else [value]


def texts(header: Dataset, keyword: str) -> list[str]:
    """An element's values as texts, without their padding."""
    return [str(value).strip() for value in values(header, keyword)]


def text(header: Dataset, keyword: str) -> str:
    """All of an element's values, in upper case; empty if it has none."""
    return " ".join(texts(header, keyword)).upper()


def orientation(header: Dataset) -> str:
    """Where the image's right and its bottom mainly point on the patient, as two letters such as `AF`."""
    return "".join(letters[:1] for letters in texts(header, "PatientOrientation")).upper()


def sop_class(header: Dataset) -> str:
    """The standard's name for the kind of object, in upper case."""
    return " ".join(getattr(each, "name", "") for each in values(header, "SOPClassUID")).upper()
