"""What the text of a table's cell means: a column's name, an id, a number, a facing, or nothing."""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from functools import lru_cache

from spinegui.errors import InputError
from spinegui.records import Facing, Value

_MISSING = {"", ".", "na", "n/a", "nan", "null", "<na>"}
_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
_ALIASES = {"shapeid": "shape_id", "film_id": "film", "subject_id": "subject"}
_FACINGS: dict[str, Facing] = {"left": "left", "right": "right"}
_NUMBER_SIGNS = str.maketrans("−–－．，０１２３４５６７８９\u202f\u2009’", "---.,0123456789  '")
_CODE = re.compile(r"[+-]?(0\d|\d{16,}$)|\d+[eE]\d+$")
"""Programs write an exponent with its sign or after a decimal mark, so `1E3` is none of theirs."""
_CODE_COLUMN = re.compile(r"(^|_)(code|id|icd_?\d*|accession|version)$|^(icd|code_)")
_DOTTED_CODE = re.compile(r"\d+(\.\d{1,2}){2,}|[A-Z]\d\d\.\d+")
_DECIMAL = re.compile(r"[+-]?\d+[.,]\d+")

TWO_WAY_NUMBER = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
"""Such as 1,234: its mark may be a decimal mark or may separate thousands."""
_DAY_AND_MONTH = re.compile(r"(\d\d?) ?[/.-] ?(\d\d?) ?[/.-] ?(?=\d)")


def _number_pattern(mark: str, separators: str) -> str:
    grouped = "|".join(f"[1-9][0-9]{{0,2}}([{separator}][0-9]{{3}})+" for separator in separators)
    return f"^[+-]?(([0-9]+|{grouped})([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][+-]?[0-9]+)?$"


NUMBER_PATTERNS = {".": _number_pattern(".", ", '"), ",": _number_pattern(",", ". '")}
"""By decimal mark. They suit both `re` and polars."""

FORMULA_START = r"'*[=+\-@\t\r]"
"""Text that starts so is written to a CSV file behind an apostrophe, or a spreadsheet would run it."""


def plain_number(text: str) -> str:
    """Replace the digits, signs and spaces that other keyboards and locales give by their ASCII forms."""
    return clean_text(text).translate(_NUMBER_SIGNS)


def clean_text(text: str) -> str:
    """Remove what cannot be seen: outer spaces, NULs, no-break spaces and the choice of Unicode form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").strip("\ufeff\u200b")
    return text.replace("\0", "").strip()


def column_key(name: str) -> str:
    """Normalise a column's name: ` Shape ID` becomes `shape_id`, and `X (px)` becomes `x`."""
    key = re.sub(r"[\s_.()\[\]#-]+", "_", unicodedata.normalize("NFKC", clean_text(name)).lower()).strip("_")
    key = re.sub(r"((?:^|_)[xy]_?\d*)_(px|pixels?)$", r"\1", key)
    return _ALIASES.get(key, key)


def keyword(text: str) -> str:
    """Normalise a word from a fixed list, however it was typed."""
    return unicodedata.normalize("NFKC", text).strip().lower().rstrip(".")


def is_summary(text: str) -> bool:
    """Whether a row's first cell says that it sums the others up."""
    return text.lower().rstrip(":") in ("total", "grand total", "sum", "mean", "average")


def is_missing(text: str) -> bool:
    """Whether a cell stands for a missing value. `none` is a value: it is the grade of a corner without a spur."""
    word = text.strip().lower()
    return word in _MISSING or word in _SPREADSHEET_ERRORS


def parse_number(text: str, decimal: str | None = ".") -> float | None:
    """Read the finite number that `text` spells, or None.

    `decimal` is the decimal mark of the table. It matters only for a number such as 1,234, which
    raises InputError if the mark is not known.
    """
    text = plain_number(text)
    if decimal is None and re.match(TWO_WAY_NUMBER, text):
        raise InputError(
            f"{text} could be {text.replace(',', '.')} or {re.sub('[.,]', '', text)}. "
            "Save the table without thousands separators and with decimal points."
        )
    for mark in ",." if decimal == "," else ".,":
        if re.match(NUMBER_PATTERNS[mark], text):
            number = float(re.sub(rf"[^0-9eE+\-{mark}]", "", text).replace(",", "."))
            return number if math.isfinite(number) else None
    return None


@lru_cache(maxsize=65536)
def parse_value(text: str, decimal: str | None = ".") -> Value | None:
    """Read a cell as a number where it is plainly one, as None where it is missing, and otherwise as text.

    Codes stay text: `007`, `1E3`, and runs of digits that are too long for a float to hold.
    """
    text = clean_text(text)
    if is_missing(text):
        return None
    if text.lower() in ("true", "false"):
        return text.lower()
    number = None if _CODE.match(text) else parse_number(text, decimal)
    if number is None:
        return text
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def holds_codes(key: str, cells: Collection[str]) -> bool:
    """Whether the distinct `cells` of a column are labels such as `1.10`, which is not `1.1`."""
    decimals = [cell for cell in cells if _DECIMAL.fullmatch(cell)]
    if not decimals or _CODE_COLUMN.search(key):
        return bool(decimals)
    # A program writes one number in one way. Whole numbers prove nothing: joined tables mix 1 and 1.0.
    broken = [cell for cell in decimals if not cell.rstrip("0").endswith((".", ","))]
    respelt = len({cell.rstrip("0") for cell in broken}) < len(broken)
    coded = sum(bool(_CODE.match(cell) or _DOTTED_CODE.fullmatch(cell)) for cell in cells)
    return respelt or coded > len(cells) / 5


def parse_code(text: str) -> Value | None:
    """Read a cell of a column of codes. It is a number only if that number is written in the very same way."""
    text = clean_text(text)
    return None if is_missing(text) else int(text) if re.fullmatch("0|[1-9][0-9]{0,14}", text) else text


def parse_time(text: str) -> datetime:
    """Read a date, with or without its time, as programs and spreadsheets write it.

    One with dots starts with its day.
    """
    from dateutil.parser import parse

    text = clean_text(text)
    if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):  # A spreadsheet's date that has lost its format.
        return datetime(1899, 12, 30) + timedelta(seconds=round(86400 * float(text.replace(",", "."))))
    text = re.sub(r"^(\d{4})[年년] ?(\d+)[月월] ?(\d+)[日일]", r"\1-\2-\3 ", text)
    year_first = bool(re.match(r"\d{4}", text))
    orders = [False] if year_first else [True] if re.match(r"\d+\. ?\d+\.", text) else [False, True]
    try:
        # What the text leaves out is taken from the default, so two defaults show that it is incomplete.
        whole = len({parse(text, default=datetime(2000 + n, n, n)).date() for n in (1, 3)}) == 1
        readings = {parse(text, dayfirst=day_first, yearfirst=year_first) for day_first in orders}
    except (ValueError, OverflowError):
        whole = False
    if not whole:
        raise InputError(f"{text!r} is not a date. Write it as 2026-03-31T14:05.")
    if len(readings) > 1:
        one, other = (f"{reading.day} {reading:%B}" for reading in sorted(readings))
        raise InputError(f"{text!r} could be {one} or {other}. Write it as 2026-03-31T14:05.")
    return readings.pop()


def settled_dates(texts: Sequence[str]) -> list[str]:
    """Rewrite a column's dates such as 03/04/2026 for `parse_time`, if one such as 30/03/2026 shows their order."""
    found = [_DAY_AND_MONTH.match(text) for text in texts]
    pairs = [(int(each[1]), int(each[2])) for each in found if each]
    days = {
        1 if first > 12 else 2 for first, second in pairs if min(first, second) <= 12 < max(first, second)
    }
    if len(days) != 1:
        return list(texts)
    day = days.pop()
    return [
        f"{each[day]}.{each[3 - day]}.{text[each.end() :]}" if each else text
        for text, each in zip(texts, found, strict=True)
    ]


def facing_word(text: str) -> str:
    word = keyword(text)
    return {"l": "left", "r": "right"}.get(word, word)


@lru_cache(maxsize=64)
def parse_facing(text: str) -> Facing | None:
    """Read a facing, or None where it is missing or `unknown`. Any other word raises InputError: no guess is safe."""
    word = facing_word(text)
    if is_missing(word) or word == "unknown":
        return None
    if word not in _FACINGS:
        raise InputError(f"the facing is {text!r}. Write left or right: the side of the patient's front.")
    return _FACINGS[word]
