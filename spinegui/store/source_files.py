"""Which files a collection was imported from, so that no export takes the place of one.

A file is known by its path, by its content, and by its identity on disk, so also after it has been moved,
renamed or edited. Only digests are kept, since a path can hold a patient's name.
"""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from spinegui.errors import InputError
from spinegui.store.rows import digest
from spinegui.store.store import IN_LIST, Store, listed


def file_digests(path: Path) -> list[str]:
    """Make digests of a file's path and, if it is there, of its content and of its identity on disk."""
    from spinegui.imaging.image_file import fingerprint

    real = Path(os.path.realpath(path))
    digests = [f"path {digest(os.fsencode(os.path.normcase(real)))}"]
    with suppress(OSError, InputError):
        if real.is_file() and (status := real.stat()).st_size:
            digests.append(fingerprint(real))
            # With the name, since a deleted file's number is soon given to another.
            identity = f"{status.st_dev} {status.st_ino} {real.name.casefold()}"
            if status.st_ino:
                digests.append(f"file {digest(os.fsencode(identity))}")
    return digests


def note_sources(db: sqlite3.Connection, digests: Iterable[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO sources VALUES (?)", ((each,) for each in digests))


def is_known(store: Store, digests: Iterable[str]) -> bool:
    """Tell whether any of these digests is that of an imported file, or of a film's image."""
    sources = f"SELECT 1 FROM sources WHERE mark {IN_LIST}"
    images = f"SELECT 1 FROM films WHERE fingerprint {IN_LIST} AND NOT embedded"
    return bool(store.select(f"{sources} UNION ALL {images}", listed(digests) * 2))
