"""Plain values, and the limits on what is read."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
else:
    Array = Any

Value = str | int | float
AnyPath = str | PathLike[str]

MAX_PIXELS = 150_000_000
MAX_VERTICES = 50_000
MAX_JSON_BYTES = 1_000_000_000


def as_list(given: Any) -> list[Any]:
    """Make a list of None, one text or other value, or any list, array or series of them."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None or given == "" else [given]
