"""Vertebral levels as people type them."""

import re
import unicodedata
from functools import lru_cache

from spinegui.records import LEVELS

_LEVEL = re.compile(r"(c|th|t|l|s)[\s._-]*0?([1-9]|1[0-3])\.?", re.IGNORECASE)
_LEVEL_WITHIN = re.compile(r"(?<![a-z0-9])(c|th|t|l|s)[ _]?0?(1[0-3]|[1-9])(?![0-9])", re.IGNORECASE)
_ALL = {*LEVELS, "T13", "L6"}
_BETWEEN = " _.-"


@lru_cache(maxsize=1024)
def normalise_level(text: str) -> str | None:
    """Spell a level our way: `L3` for `l3` or `L 3`, and `T12` for `Th12`. Another label stays; a blank one is None."""
    if match := _LEVEL.fullmatch(unicodedata.normalize("NFKC", text).strip()):
        return match[1][0].upper() + match[2]
    return text.strip() or None


def is_level(text: str) -> bool:
    return normalise_level(text) in _ALL


@lru_cache(maxsize=1024)
def split_level(text: str) -> tuple[str | None, str]:
    """Give the first level in a name, and the rest of the name: `L3` and `TF` for `L3TF`."""
    text = unicodedata.normalize("NFKC", text)
    for match in _LEVEL_WITHIN.finditer(text):
        level = match[1][0].upper() + match[2]
        if level in _ALL:
            return (
                level,
                f"{text[: match.start()].rstrip(_BETWEEN)} {text[match.end() :].lstrip(_BETWEEN)}".strip(),
            )
    return None, text.strip()
