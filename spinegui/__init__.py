"""Partial shape search for vertebrae on lateral spine X-rays."""

from typing import TYPE_CHECKING, Any

from spinegui.errors import SpineError

if TYPE_CHECKING:
    from spinegui.collection import Collection

__version__ = "0.1.0"
__all__ = ["Collection", "SpineError", "__version__"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `spinegui --help` does not wait for NumPy and numba.
    if name == "Collection":
        from spinegui.collection import Collection

        return Collection
    raise AttributeError(f"module 'spinegui' has no attribute {name!r}")
