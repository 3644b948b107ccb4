"""What SQLite's errors mean to a user."""

import os
import sqlite3
import sys
from pathlib import Path

READ_ONLY = "it is read-only. Copy it to a folder that you can write to"
_IN_USE = "another program is still using it. Try again when that has finished"
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Nothing was changed; free some space and try again",
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_READONLY_DBMOVED: "it has been moved, replaced or deleted since it was opened. Open it again",
    sqlite3.SQLITE_CONSTRAINT: "another program has just added the same ids. Nothing was changed; try again",
    sqlite3.SQLITE_BUSY: _IN_USE,
    sqlite3.SQLITE_NOTADB: "it is not a spinegui collection",
    sqlite3.SQLITE_CORRUPT: (
        "the file is damaged. Restore a backup with spinegui restore, or from File > Backups. "
        "One that is copied into place by hand is damaged by any leftover {journal}"
    ),
    sqlite3.SQLITE_CANTOPEN: "the file or its folder is read-only or out of reach",
    sqlite3.SQLITE_IOERR: "the disk is full or failing. Nothing was changed",
}
_DENIED = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM)


def journal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def damage(path: Path) -> str:
    return _CAUSES[sqlite3.SQLITE_CORRUPT].format(journal=journal_of(path).name)


def cause_of(error: sqlite3.Error, path: Path) -> str:
    code = _code(error)
    if is_denied(error) and _is_held(path):
        return _IN_USE
    if code & 0xFF == sqlite3.SQLITE_CORRUPT:
        return damage(path)
    if str(error).startswith("Could not decode"):  # Its own message quotes the text.
        return "some of its text is damaged. Run spinegui check to see where"
    return _CAUSES.get(code) or _CAUSES.get(code & 0xFF, str(error))


def is_denied(error: BaseException | None) -> bool:
    return _code(error) & 0xFF in _DENIED


def is_full(error: BaseException | None) -> bool:
    return _code(error) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


def _code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0)


def _is_held(path: Path) -> bool:
    """Tell whether another program holds the file open.

    On Windows, SQLite takes a file that a backup or sync program holds open for a read-only one.
    """
    if sys.platform != "win32" or not os.access(path, os.W_OK):
        return False
    import _winapi

    try:
        sharing = 7  # Reading, writing and deleting.
        access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
        _winapi.CloseHandle(_winapi.CreateFile(str(path), access, sharing, 0, _winapi.OPEN_EXISTING, 0, 0))
    except OSError as error:
        return error.winerror == 32  # ERROR_SHARING_VIOLATION
    return False
