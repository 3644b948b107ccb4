"""Checking a collection, backing it up and restoring it."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from spinegui.errors import CollectionError, DamageError, ExportError
from spinegui.formats.atomic import replacing
from spinegui.progress import watched
from spinegui.records import Note, Progress
from spinegui.safekeeping.migrations import names_beside, open_store
from spinegui.store.checksums import KEYS, damaged_rows
from spinegui.store.failures import journal_of
from spinegui.store.store import Store

_WHAT = {
    "films": "this film's record",
    "pictures": "this film's picture",
    "shapes": "this shape's outline, landmarks or attributes",
    "grades": "a grade of this shape",
    "queries": "this saved query",
    "models": "this taught model",
}
_UNREADABLE = """SELECT id, 'shapes' FROM shapes WHERE NOT json_valid(attributes) OR length(landmarks) != 144
        OR length(outline) % 16 OR film NOT IN (SELECT id FROM films)
    UNION ALL SELECT id, 'films' FROM films WHERE NOT json_valid(attributes)"""
"""Damage from before the rows had checksums."""


def find_damage(store: Store, progress: Progress) -> list[Note]:
    """Read the whole file, and give a note for each thing in it that is damaged."""
    found: list[tuple[str, str]] = []
    try:
        progress("Checking the file", 0, 0)
        if not store.is_whole():
            found.append((store.path.name, "the structure of the file is damaged"))
        for table in watched(KEYS, "Checking what it holds", progress, 1):
            with store.reading() as db:
                for key, is_there in damaged_rows(db, table):
                    what = f"{'damage to' if is_there else 'loss of'} {_WHAT[table]}"
                    found.append((key.partition("\x1f")[0], what))
        found += [(key, f"damage to {_WHAT[table]}") for key, table in store.select(_UNREADABLE)]
    except CollectionError:
        if not found:
            raise
    return [Note("refused", subject, cause) for subject, cause in dict.fromkeys(found)]


def back_up(store: Store, target: Path, replace: bool, progress: Progress) -> None:
    """Check a collection and copy it. A damaged one is refused, so that it never takes the place of a sound backup."""
    check_new_collection(store, target, replace)
    _refuse_if_damaged(store, progress, "so it was not backed up. Restore an earlier backup")
    progress("Backing up", 0, 0)
    with replacing(target) as draft:
        store.copy_to(draft)
        journal_of(target).unlink(missing_ok=True)


def check_new_collection(store: Store, target: Path, replace: bool) -> None:
    """Raise ExportError unless a collection may be written to `target`. Only another is ever replaced."""
    if not target.parent.is_dir():
        raise ExportError(f"There is no folder {target.parent}. Create it, or choose another place.")
    if not target.exists():
        return
    if target.samefile(store.path):
        raise ExportError(f"{target.name} is the collection itself. Choose another name.")
    if not replace:
        raise ExportError(f"{target.name} exists already. Choose another name.")
    try:
        Store(target, read_only=True).close()
    except CollectionError:
        raise ExportError(
            f"{target.name} is no collection, so it is not replaced. Choose another name."
        ) from None


def restore(backup: Path, path: Path, progress: Progress) -> Path | None:
    """Make `path` what the backup holds. Returns where the collection that was there is kept, if one was."""
    if path.exists() and backup.exists() and backup.samefile(path):
        raise CollectionError(f"{backup.name} is the collection itself. Choose a backup of it.")
    with closing(open_store(backup, True, progress)) as source:
        _refuse_if_damaged(source, progress, "so nothing was restored. Choose another backup")
        progress("Restoring", 0, 0)
        kept = next(name for name in names_beside(path, "before-restoring") if not os.path.lexists(name))
        try:
            present = Store(path)
        except CollectionError as error:
            if path.is_file() and not _is_ruined(path, error):
                raise
            return _restore_in_place_of(source, path, kept)
        with closing(present):
            with replacing(kept) as draft:
                present.copy_to(draft)
            present.take_over(source)  # Through SQLite, so that programs which have it open follow.
        return kept


def _is_ruined(path: Path, error: CollectionError) -> bool:
    """Tell whether a file that cannot be opened is a ruined collection.

    One with another ending that is no collection was more likely named by mistake.
    """
    code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
    return isinstance(error, DamageError) or (path.suffix == ".spine" and code in (0, sqlite3.SQLITE_NOTADB))


def _restore_in_place_of(source: Store, path: Path, kept: Path) -> Path | None:
    """Restore where there is no file, or one that cannot be opened. Its journal must not meet the new one."""
    was_there = path.is_file()
    with replacing(path) as draft:
        source.copy_to(draft)
        if was_there:
            path.rename(kept)
        with suppress(FileNotFoundError):
            journal_of(path).rename(journal_of(kept))
    return kept if was_there else None


def _refuse_if_damaged(store: Store, progress: Progress, outcome: str) -> None:
    if notes := find_damage(store, progress):
        raise DamageError(f"{store.path.name} is damaged ({notes[0]}), {outcome}.")
