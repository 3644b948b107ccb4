"""How every numba kernel is compiled and cached.

Kernels are serial and release the GIL, and run on our own threads (see `workers`): numba's
`parallel=True` aborts the process on macOS when two threads call it.
"""

import hashlib
import inspect
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import caching
from numba.extending import is_jitted

F = TypeVar("F", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[F], F]:
    """Decorator: `numba.njit` with the given options, cached on disk wherever a cache can be written."""

    def compile_lazily(function: F) -> F:
        compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
        with suppress(RuntimeError):  # Neither the installation nor the home folder is writable.
            compiled._cache = _Cache(function)
        return compiled

    return compile_lazily


class _WritingOnce:
    """numba tries a folder with `tempfile`, which on Windows tries again for ever if it may not write there."""

    get_cache_path: Callable[[], str]

    def ensure_cache_path(self) -> None:
        folder = Path(self.get_cache_path())
        folder.mkdir(parents=True, exist_ok=True)
        trial = folder / uuid.uuid4().hex
        trial.touch(exist_ok=False)
        trial.unlink()


class _Locating(caching.CompileResultCacheImpl):
    _locator_classes: list[Any] = [  # noqa: RUF012
        type(each.__name__, (_WritingOnce, each), {}) for each in caching.CacheImpl._locator_classes
    ]


class _Cache(caching.FunctionCache):
    """numba's own notices a change only in the file that defines a kernel."""

    _impl_class = _Locating

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        digest = hashlib.sha256(b"\0".join(_ingredients(self._py_func, set()))).hexdigest()
        return (*super()._index_key(sig, codegen), digest)


def _ingredients(function: Any, seen: set[Any]) -> Iterator[bytes]:
    """All that is compiled into a kernel: its file, the constants that it reads and the kernels that it calls."""
    seen.add(function)
    yield _sources(Path(inspect.getfile(function)))
    for name in function.__code__.co_names:
        value = function.__globals__.get(name)
        if is_jitted(value):
            if value.py_func not in seen:
                yield from _ingredients(value.py_func, seen)
        elif isinstance(value, np.ndarray):
            yield value.tobytes()
        elif isinstance(value, int | float | complex | str | tuple | np.generic):
            yield repr(value).encode()


@cache
def _sources(file: Path) -> bytes:
    """A digest of a kernel's file, of this one, and of those beside it that teach numba a type or a function."""
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for path in sorted(file.parent.glob("*.py")):
        source = path.read_bytes()
        if path == file or b"\nfrom numba" in source:
            digest.update(source)
    return digest.digest()
