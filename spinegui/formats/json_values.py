"""Reading the values of a JSON or YAML document, whose types nothing guarantees."""

from collections import Counter
from typing import Any

from spinegui.formats.cells import clean_text


def dict_of(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


def list_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def text_of(value: Any) -> str:
    """Give a text or a number as clean text, and anything else as empty."""
    if type(value) not in (str, int, float):
        return ""
    # JSON can spell half of a surrogate pair, which no file or database can hold.
    return clean_text(str(value).encode(errors="replace").decode())


def size_of(width: Any, height: Any) -> tuple[int, int] | None:
    if all(type(side) in (int, float) and 1 <= side < 2**31 for side in (width, height)):
        return int(width), int(height)
    return None


def tally(kinds: Counter[str]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in sorted(kinds.items()))
