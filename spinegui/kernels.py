"""How every numba kernel is compiled.

Kernels are serial and release the GIL, and run on our own threads (see `workers`): numba's
`parallel=True` aborts the process on macOS when two threads call it.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[F], F]:
    """Decorator: `numba.njit` with the given options, cached on disk wherever a cache can be written."""

    def compile_lazily(function: F) -> F:
        compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
        with suppress(RuntimeError):  # Neither the installation nor the home folder is writable.
            compiled.enable_caching()
        return compiled

    return compile_lazily
