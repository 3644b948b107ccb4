"""Reporting progress from a loop."""

from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from spinegui.records import Progress

T = TypeVar("T")


def watched(
    items: Iterable[T], stage: str, progress: Progress, every: int = 200, total: int = 0
) -> Iterator[T]:
    """The items, with progress reported at `every` so many. `total` is for items that have no length."""
    total = len(items) if isinstance(items, Sized) else total
    for done, item in enumerate(items):
        if done % every == 0:
            progress(stage, done, total)
        yield item
