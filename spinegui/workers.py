"""Spreading work that releases the GIL over the processor's cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

CORES = min(os.cpu_count() or 1, 8)
_NAME = "spinegui-work"


def in_parallel(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on threads, in order, for work that takes milliseconds or more an item.

    Only a few items are under way at once, so memory stays bounded and a caller that stops reading
    (on Cancel, say) waits for those few alone.
    """
    if threading.current_thread().name.startswith(_NAME):  # The cores are shared out already.
        yield from map(function, items)
        return
    with ThreadPoolExecutor(CORES, thread_name_prefix=_NAME) as pool:
        running: deque[Future[R]] = deque()
        try:
            for item in items:
                running.append(pool.submit(function, item))
                if len(running) > CORES:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()
