"""Partial shape search for vertebrae on lateral spine X-rays."""

from typing import TYPE_CHECKING, Any

from spinegui.errors import Cancelled, SpineError
from spinegui.records import DISCS, PARTS, Film, Query, Shape, Span
from spinegui.version import __version__

if TYPE_CHECKING:
    from spinegui.collection import Collection, Match, Modes, Result, ShapeTable

__all__ = [
    "DISCS",
    "PARTS",
    "Cancelled",
    "Collection",
    "Film",
    "Match",
    "Modes",
    "Query",
    "Result",
    "Shape",
    "ShapeTable",
    "Span",
    "SpineError",
    "__version__",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `spinegui --help` does not wait for NumPy and numba.
    if name in __all__:
        from spinegui import collection

        return getattr(collection, name)
    raise AttributeError(f"module 'spinegui' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
