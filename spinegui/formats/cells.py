"""What the text of a table's cell means: a column's name, an id, a number, a facing, or nothing."""

import math
import re
import unicodedata
from functools import lru_cache

from spinegui.errors import InputError
from spinegui.records import Facing, Value

_MISSING = {"", ".", "na", "n/a", "nan", "null", "<na>"}
_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
_ALIASES = {"shapeid": "shape_id", "film_id": "film", "subject_id": "subject"}
_FACINGS: dict[str, Facing] = {"left": "left", "right": "right"}
_NUMBER_SIGNS = str.maketrans("−–－．，０１２３４５６７８９\u202f\u2009’", "---.,0123456789  '")

TWO_WAY_NUMBER = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
"""Such as 1,234: its mark may be a decimal mark or may separate thousands."""


def _number_pattern(mark: str, separators: str) -> str:
    grouped = "|".join(f"[1-9][0-9]{{0,2}}([{separator}][0-9]{{3}})+" for separator in separators)
    return f"^[+-]?(([0-9]+|{grouped})([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][+-]?[0-9]+)?$"


NUMBER_PATTERNS = {".": _number_pattern(".", ", '"), ",": _number_pattern(",", ". '")}
"""By decimal mark. They suit both `re` and polars."""

FORMULA_START = r"'*[=+\-@\t\r]"
"""Text that starts so is written to a CSV file behind an apostrophe, or a spreadsheet would run it."""


def plain_number(text: str) -> str:
    """With the ASCII forms of the digits, signs and spaces that other keyboards and locales give."""
    return clean_text(text).translate(_NUMBER_SIGNS)


def clean_text(text: str) -> str:
    """Without what cannot be seen: outer spaces, NULs, no-break spaces and the choice of Unicode form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").strip("\ufeff\u200b")
    return text.replace("\0", "").strip()


def column_key(name: str) -> str:
    """`shape_id` for ` Shape ID`, and `x` for `X (px)`."""
    key = re.sub(r"[\s_.()\[\]#-]+", "_", unicodedata.normalize("NFKC", clean_text(name)).lower()).strip("_")
    key = re.sub(r"^([xy][1-4]?)_(px|pixels?)$", r"\1", key)
    return _ALIASES.get(key, key)


def keyword(text: str) -> str:
    """A word from a fixed list, however it was typed."""
    return unicodedata.normalize("NFKC", text).strip().lower().rstrip(".")


def is_missing(text: str) -> bool:
    """`none` is a value: it is the grade of a corner without a spur."""
    word = text.strip().lower()
    return word in _MISSING or word in _SPREADSHEET_ERRORS


def parse_number(text: str, decimal: str | None = ".") -> float | None:
    """The finite number that `text` spells, or None.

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
    """A number where `text` is plainly one, None where it is missing, and otherwise the text.

    Codes stay text: `007`, and runs of digits that are too long for a float to hold.
    """
    text = clean_text(text)
    if is_missing(text):
        return None
    if text.lower() in ("true", "false"):
        return text.lower()
    number = None if re.match(r"[+-]?(0\d|\d{16,}$)", text) else parse_number(text, decimal)
    if number is None:
        return text
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def facing_word(text: str) -> str:
    word = keyword(text)
    return {"l": "left", "r": "right"}.get(word, word)


@lru_cache(maxsize=64)
def parse_facing(text: str) -> Facing | None:
    """None where it is missing or `unknown`. Any other word raises InputError: no guess is safe."""
    word = facing_word(text)
    if is_missing(word) or word == "unknown":
        return None
    if word not in _FACINGS:
        raise InputError(f"the facing is {text!r}. Write left or right: the side of the patient's front.")
    return _FACINGS[word]
