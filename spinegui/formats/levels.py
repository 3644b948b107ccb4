"""Vertebral levels as people type them."""

import re
import unicodedata
from functools import lru_cache

_LEVEL = re.compile(r"(c|th|t|l|s)[\s._-]*0?([1-9]|1[0-3])\.?", re.IGNORECASE)


@lru_cache(maxsize=1024)
def normalise_level(text: str) -> str | None:
    """`L3` for `l3` or `L 3`, and `T12` for `Th12`. Another label is kept as it is; a blank one is None."""
    if match := _LEVEL.fullmatch(unicodedata.normalize("NFKC", text).strip()):
        return match[1][0].upper() + match[2]
    return text.strip() or None
