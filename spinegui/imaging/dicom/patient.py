"""What may be kept of a DICOM header's patient: a digest that tells people apart, their age and their sex."""

import hashlib
import re
import unicodedata
from datetime import date

from pydicom import Dataset

from spinegui.imaging.dicom.elements import text
from spinegui.imaging.info import OLDEST

_PER_YEAR = {"Y": 1, "M": 12, "W": 52, "D": 365, "": 1}
_SEXES = {"F": "female", "FEMALE": "female", "M": "male", "MALE": "male"}

_PLACEHOLDER = re.compile(
    r"(?:AN[OÓÔ]N[A-Z]*+|(?:DE)?IDENTIFIED|UNIDENTIFIED|UNKNOWN|REMOVED|REDACTED|HIDDEN|NONE|DEID|PHI|PSEUDONYM"
    r"|NOTAVAILABLE|UNBEKANNT|INCONNUE?|DESCONOCID[OA]|АНОНИМ[А-Я]*+|匿名化?|未知|不明|익명"
    r"|NULL|EMPTY|BLANK|DUMMY|DEFAULT|TEST|PATIENT|SUBJECT|FIRST|LAST|NAME|ID|NO|NA|NN|JOHNDOE|JANEDOE|DOEJOHN"
    r"|DOEJANE|X|0|9{4,}+|1{4,}+|12345(?:6(?:7(?:89?)?)?)?)*+"
)
"""What anonymisers write for everybody, in any combination, once punctuation is taken out."""


def patient_digest(header: Dataset) -> bytes | None:
    """Hash what identifies the patient. None if the header tells nothing that sets this patient apart from others."""
    number, name = _unless_placeholder(text(header, "PatientID")), _unless_placeholder(_name(header))
    sex = sex_of(header) or ""
    if number and (birthday := _birthday(header)):
        details = [number, str(birthday)]  # A name may be spelt anew from visit to visit.
    elif number or name:
        # Anonymisers often give everybody one id or one name, so it takes all there is to tell people apart.
        details = [number, name, text(header, "PatientBirthDate"), sex]
    elif study := text(header, "StudyInstanceUID"):
        details = [study, sex, str(age_of(header))]
    else:
        return None
    return hashlib.sha256("\\".join(details).encode(errors="replace")).digest()


def age_of(header: Dataset) -> int | None:
    """The patient's age in whole years on the day of the study, capped at 90."""
    stated = re.fullmatch(r"0*([1-9][0-9]{0,2}) ?([YMWD]?)", text(header, "PatientAge"))
    if stated:
        return min(int(stated[1]) // _PER_YEAR[stated[2]], OLDEST)
    born, seen = _birthday(header), _date(header, "StudyDate")
    if born and seen and born < seen:
        return min(seen.year - born.year - ((seen.month, seen.day) < (born.month, born.day)), OLDEST)
    return None


def sex_of(header: Dataset) -> str | None:
    """The patient's sex, as `female` or `male`, or None."""
    return _SEXES.get(text(header, "PatientSex"))


def _name(header: Dataset) -> str:
    """Read the patient's name in the first of its up to three scripts, with single spaces between its parts."""
    spelling = unicodedata.normalize("NFKC", text(header, "PatientName")).lstrip("=").partition("=")[0]
    return " ".join(re.findall(r"\w+", spelling))


def _unless_placeholder(value: str) -> str:
    return "" if _PLACEHOLDER.fullmatch(re.sub(r"[\W_]", "", value)) else value


def _birthday(header: Dataset) -> date | None:
    """Read the birth date, unless it is a first of January, which anonymisers write for a year alone."""
    born = _date(header, "PatientBirthDate")
    return born if born and born.year > 1900 and (born.month, born.day) != (1, 1) else None


def _date(header: Dataset, keyword: str) -> date | None:
    try:
        return date.fromisoformat(text(header, keyword).replace(".", ""))
    except ValueError:
        return None
