"""Listing the files of an import."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from spinegui.errors import InputError
from spinegui.records import Note, Progress

_SYSTEM = re.compile(r"\..*|~\$.*|thumbs\.db|desktop\.ini|__macosx", re.IGNORECASE | re.DOTALL)
_OURS = re.compile(r".*\.spine(-journal|-wal|-shm|-index)?", re.IGNORECASE | re.DOTALL)


def expand(paths: Sequence[Path]) -> list[Path]:
    """Replace patterns by the files that `*` and `?` stand for, which Windows' shells leave to the program."""
    found: list[Path] = []
    for path in map(Path, paths):
        is_pattern = not os.path.lexists(path) and re.search(r"[*?]", str(path))
        matches = glob.glob(str(path).replace("[", "[[]"), recursive=True) if is_pattern else []  # noqa: PTH207
        if is_pattern and not matches:
            raise InputError(f"There is no file or folder {path}.")
        found += sorted(map(Path, matches)) or [path]
    return found


def list_files(paths: Sequence[Path], progress: Progress) -> tuple[dict[Path, bool], list[Note]]:
    """List the files by absolute path, each once and in a fixed order, with whether the user named the file itself."""
    files: dict[Path, bool] = {}
    notes: list[Note] = []
    seen: set[str] = set()
    for given in expand(paths):
        path = Path(os.path.normpath(Path(given).absolute()))
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a folder that we may not enter)
            raise InputError(f"There is no file or folder {given}.")
        pending = [path]
        while pending:
            progress("Looking for files", len(files), 0)
            entry = pending.pop()
            try:
                if _OURS.fullmatch(entry.name):
                    notes.append(Note("passed over", str(entry), "It is part of a collection."))
                elif entry != path and _SYSTEM.fullmatch(entry.name):
                    notes.append(Note("passed over", str(entry), "It is hidden, or the system's own."))
                elif entry.is_file():
                    files[entry] = files.get(entry, False) or entry == path
                elif not entry.is_dir():
                    notes.append(Note("refused", str(entry), "It is a broken link, or not an ordinary file."))
                elif (real := os.path.realpath(entry)) not in seen:
                    seen.add(real)
                    pending += sorted(entry.iterdir(), key=lambda child: child.name, reverse=True)
            except OSError as error:
                notes.append(Note("refused", str(entry), f"It cannot be read: {error.strerror}."))
    return files, notes
