"""Keeping the decoders' warnings and logs, which can quote a patient's details, from being shown.

Only the thread that reads an image is silenced, and only while it reads. `warnings.catch_warnings` would
act on all threads, and is not safe on several.
"""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

_silent = ContextVar("silent", default=False)


class _WhileSilent:
    """Stands where a warning filter has the pattern of its message."""

    def match(self, message: str) -> bool:
        return _silent.get()


_FILTER = ("ignore", _WhileSilent(), Warning, None, 0)


@contextmanager
def silence() -> Iterator[None]:
    """Hide this thread's warnings, and the logs named to `silence_logs`, within the block."""
    filters: Any = warnings.filters
    token = _silent.set(True)
    filters.insert(0, _FILTER)
    try:
        yield
    finally:
        _silent.reset(token)
        with suppress(ValueError):  # Another thread has reset the filters.
            filters.remove(_FILTER)


def silence_logs(package: str) -> None:
    """Have `silence` cover the logs of an imported package too."""
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] == package:
            logging.getLogger(name).addFilter(lambda record: not _silent.get())
