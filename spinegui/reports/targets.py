"""The files that an export must never replace."""

from contextlib import suppress
from pathlib import Path

from spinegui.collection import Collection
from spinegui.errors import ExportError, InputError
from spinegui.formats.table_writer import ENDINGS


def check_target(collection: Collection, path: Path, endings: tuple[str, ...]) -> None:
    """Raises ExportError unless `path` has one of the endings and is no part of the collection."""
    if _same_file(path, collection.path):
        raise ExportError(f"{path.name} is the collection itself. Choose another name.")
    if path.suffix.lower() not in endings:
        raise ExportError(
            f"The ending picks the format, so {path.name} must end in one of {', '.join(endings)}."
        )
    if not path.parent.is_dir():
        raise ExportError(f"There is no folder {path.parent}. Create it, or choose another place.")
    if not path.is_file():
        return
    for entry in collection.films() if _may_be_image(path) else ():
        if entry.has_image and (image := collection.film(entry.id).image) and _same_file(path, image):
            raise ExportError(f"{path.name} is the image of the film {entry.id}. Choose another name.")
    if collection.came_from(path):
        raise ExportError(f"{path.name} is one of the files that were imported. Choose another name.")


def check_batch_target(collection: Collection, path: Path, queries: Path) -> None:
    """Before a batch runs: its results may not replace its table of queries either."""
    if _same_file(path, queries):
        raise ExportError(f"{path.name} is the table of queries itself. Choose another name.")
    check_target(collection, path, ENDINGS)


def _same_file(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.samefile(other)
    return False


def _may_be_image(path: Path) -> bool:
    """Spares a table that is being written again the look through every film."""
    from spinegui.imaging.probing import probe_image

    with suppress(InputError):
        return probe_image(path) is not None
    return True
