"""The derived arrays on disk, in a folder beside the collection, memory-mapped for a quick opening.

A file is named after the state that it was built from, and is never changed. It ends with its table of
contents, the length of that, and a checksum of all before. One that fails the check is not used.
"""

import json
import mmap
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import xxhash
from xxhash import xxh32_hexdigest

from spinegui.errors import ExportError
from spinegui.formats.atomic import replacing
from spinegui.geometry.measurements import MEASUREMENTS
from spinegui.matching import INDEX_VERSION
from spinegui.records import Array, Progress
from spinegui.store.store import State, Store
from spinegui.version import __version__

_ALIGNMENT = 64
_PIECE = 1 << 25
_LAYOUT = 7
"""Raised whenever a segment's arrays change their meaning."""
_MEASURED = xxh32_hexdigest(" ".join(MEASUREMENTS).encode())
"""An index that lacks a new measurement is built again."""
_ENDING = f"_{__version__}_{_LAYOUT}.{INDEX_VERSION}.{_MEASURED}.arrays"


def index_folder(collection: Path) -> Path:
    """The folder beside a collection that holds its index and its crops."""
    return collection.with_name(f"{collection.name.removesuffix('.spine')}.spine-index")


def load_arrays(store: Store, after: int = -1) -> tuple[State, dict[str, Array]] | None:
    """The newest sound index of a state, later than `after`, that this collection has been in."""
    states = []
    for path in index_folder(store.path).glob(f"*{_ENDING}"):
        with suppress(ValueError, TypeError):
            states.append((State(*map(int, path.name.removesuffix(_ENDING).split("_"))), path))
    for state, path in sorted(states, reverse=True):
        if state.number > after and store.has_been(state):
            with suppress(OSError, ValueError):
                return state, _mapped(path)
    return None


def save_arrays(store: Store, state: State, arrays: Mapping[str, Array], progress: Progress) -> None:
    """Where the folder is read-only or the disk full, nothing is saved: the index can be built again."""
    if store.read_only:
        return
    with suppress(OSError, ExportError):
        index_folder(store.path).mkdir(exist_ok=True)
        remove_indexes(store.path)
        with replacing(_path(store, state)) as draft:
            _write(draft, arrays, progress)


def remove_indexes(collection: Path) -> None:
    """Deletes every saved index of a collection, and any draft of one."""
    remove(list(index_folder(collection).glob("*.arrays*")))


def outdated_files(store: Store, state: State) -> list[Path]:
    """The indexes that are older than that of this state."""
    with suppress(OSError):
        saved = _path(store, state).stat().st_mtime_ns
        files = () if store.read_only else index_folder(store.path).glob("*.arrays")
        return [path for path in files if path != _path(store, state) and path.stat().st_mtime_ns <= saved]
    return []


def remove(paths: list[Path]) -> list[Path]:
    """Delete files, and return those that stay: Windows keeps one for as long as any program has it mapped."""
    staying = []
    for path in paths:
        try:
            path.unlink(missing_ok=True)
        except OSError:
            staying.append(path)
    return staying


def _path(store: Store, state: State) -> Path:
    return index_folder(store.path) / f"{state.number}_{state.token}{_ENDING}"


def _write(path: Path, arrays: Mapping[str, Array], progress: Progress) -> None:
    checksum = xxhash.xxh3_64()
    contents = {}
    total = sum(array.nbytes for array in arrays.values())
    with path.open("wb") as file:

        def append(data: bytes | memoryview) -> None:
            checksum.update(data)
            file.write(data)

        for name, array in arrays.items():
            append(bytes(-file.tell() % _ALIGNMENT))
            contents[name] = (array.dtype.str, array.shape, file.tell())
            data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
            for start in range(0, len(data), _PIECE):
                progress("Saving the index", min(file.tell(), total), total)
                append(data[start : start + _PIECE])
        table = json.dumps(contents).encode()
        append(table + len(table).to_bytes(8))
        file.write(checksum.digest())


def _mapped(path: Path) -> dict[str, Array]:
    with path.open("rb") as file:
        data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    if xxhash.xxh3_64_digest(data[:-8]) != data[-8:]:
        raise ValueError("the index is damaged")
    contents = json.loads(bytes(data[-16 - int.from_bytes(data[-16:-8]) : -16]))
    return {name: np.ndarray(shape, dtype, data, offset) for name, (dtype, shape, offset) in contents.items()}
