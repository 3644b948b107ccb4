"""A scale on which whole bodies are graded, with one key for each of its values."""

from typing import NamedTuple

from spinegui.errors import InputError
from spinegui.formats.cells import parse_value
from spinegui.records import Value


class Key(NamedTuple):
    """One value of a scale, with the digit that gives it and the text of its button."""

    digit: int
    value: Value
    text: str


Scale = tuple[Key, ...]

DIGITS: Scale = tuple(Key(digit, digit, str(digit)) for digit in range(10))
GENANT = "0 normal, 1 mild, 2 moderate, 3 severe"


def parse_scale(text: str) -> Scale:
    """Read a scale from values between commas.

    If each starts with a digit, that is its key and its value. Otherwise the keys count from 1.
    """
    texts = [" ".join(part.split()) for part in text.split(",") if part.strip()]
    if not 2 <= len(texts) <= 10:
        raise InputError(f"A scale has from 2 to 10 values between commas, not {text.strip()!r}.")
    firsts = [each.split()[0] for each in texts]
    if all(first in [key.text for key in DIGITS] for first in firsts):
        keys = [Key(int(first), int(first), each) for first, each in zip(firsts, texts, strict=True)]
    else:
        keys = [Key(n % 10, _value(each), f"{n % 10} {each}") for n, each in enumerate(texts, 1)]
    values = [str(key.value).casefold() for key in keys]
    if twice := [value for value in values if values.count(value) > 1]:
        raise InputError(f"The scale has {twice[0]} twice.")
    return tuple(keys)


def _value(text: str) -> Value:
    """Read one value of a scale. A word such as `NA`, which in a table is missing, is a grade here."""
    return text if (value := parse_value(text)) is None else value
