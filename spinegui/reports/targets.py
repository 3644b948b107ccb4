"""The files that an export must never replace."""

from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path

from spinegui.editing.contents import Contents
from spinegui.errors import ExportError
from spinegui.formats.atomic import is_draft, remove_drafts, unwritable
from spinegui.formats.tables.writer import ENDINGS


def check_target(collections: Contents | Iterable[Contents], path: Path, endings: tuple[str, ...]) -> None:
    """Raises ExportError unless `path` has one of the endings and is no part of any of the collections.

    It also deletes the draft that a killed export to `path` has left, which need not have been coded.
    """
    collections = [collections] if isinstance(collections, Contents) else list(dict.fromkeys(collections))
    if any(_same_file(path, collection.path) for collection in collections):
        raise ExportError(f"{path.name} is the collection itself. Choose another name.")
    if path.suffix.lower() not in endings:
        raise ExportError(
            f"The ending picks the format, so {path.name} must end in one of {', '.join(endings)}."
        )
    if not path.parent.is_dir():
        raise ExportError(f"There is no folder {path.parent}. Create it, or choose another place.")
    for collection in collections if path.is_file() else ():
        if (film_id := collection.film_with_image(path)) is not None:
            raise ExportError(f"{path.name} is the image of the film {film_id}. Choose another name.")
        if collection.came_from(path):
            raise ExportError(f"{path.name} is one of the files that were imported. Choose another name.")
    remove_drafts(path)


def check_batch_target(collection: Contents, path: Path, queries: Path) -> None:
    """Checks the target of a batch, whose results may not replace its table of queries either."""
    if _same_file(path, queries):
        raise ExportError(f"{path.name} is the table of queries itself. Choose another name.")
    check_target(collection, path, ENDINGS)


def clear_folder(folder: Path, codes: Container[str] | None) -> None:
    """Ready a folder for one file a film, by deleting the drafts that a killed export has left.

    For a coded export, `codes` are its films'. Whatever else lay in the folder would be sent along with it.
    """
    if folder.is_file():
        raise ExportError(
            f"LabelMe files go into a folder, and {folder.name} is a file. Choose another name."
        )
    try:
        entries = sorted(folder.iterdir()) if folder.is_dir() else []
        for path in entries:
            is_ours = codes is None or (path.stem in codes and path.suffix in (".json", ".png"))
            if not (is_ours or is_draft(path)):
                raise ExportError(
                    f"{folder} holds {path.name}, which is no part of this coded export and would be sent "
                    "along with it. Choose an empty folder."
                )
        for path in filter(is_draft, entries):
            path.unlink()
    except OSError as error:
        raise unwritable(folder, error) from None


def _same_file(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.samefile(other)
    return False
