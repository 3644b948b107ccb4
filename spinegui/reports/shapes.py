"""Exports of a whole collection: its outlines, one row a shape, or its grades."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from spinegui.collection import Collection
from spinegui.collection.disclosure import Disclosure
from spinegui.errors import ExportError, InputError
from spinegui.formats.labelme_writer import write_labelme
from spinegui.formats.outline_table_writer import write_outline_table
from spinegui.formats.table_writer import ENDINGS, Row, write_table
from spinegui.progress import watched
from spinegui.records import Array, Film, Progress, Shape, no_progress
from spinegui.reports.grades import grade_table
from spinegui.reports.results import distinct_names
from spinegui.reports.targets import check_target, clear_folder

Kind = Literal["outlines", "labelme", "shapes", "grades"]

_OWN = ("shape_id", "film", "subject", "level", "source", "facing", "excluded")
_LANDMARKS = tuple(f"landmark_{number}_{axis}" for number in range(1, 10) for axis in "xy")


def export_shapes(
    collection: Collection,
    path: Path | str,
    kind: Kind = "outlines",
    coded: bool = False,
    progress: Progress = no_progress,
    *,
    keep: Sequence[str] = (),
) -> str:
    """`path` is a folder for `labelme`, and otherwise a table whose ending picks its format.

    Returns a sentence on what a coded export has left out, or nothing. `keep` names attributes to hold anyway.
    """
    path = Path(path)
    if kind not in get_args(Kind):
        raise ExportError(f"What is exported is one of {', '.join(get_args(Kind))}, not {kind!r}.")
    if kind != "labelme":
        check_target(collection, path, tuple(e for e in ENDINGS if (kind, e) != ("outlines", ".json")))
    shown = Disclosure(collection, coded, keep, progress)
    if kind == "grades":
        write_table(path, *grade_table(collection, shown, progress), progress)
    elif kind == "shapes":
        write_table(path, *_shape_table(collection, shown, progress))
    elif kind == "outlines":
        shapes = map(shown.shape, _watched(collection, progress))
        write_outline_table(path, shapes, list(filter(shown.allows, _stated_attributes(collection))))
    else:
        clear_folder(
            path, {shown.id(film.id) for film in collection.films() if film.levels} if coded else None
        )
        return _export_labelme(collection, path, shown, progress) or shown.notice
    return shown.notice


def _watched(collection: Collection, progress: Progress) -> Iterator[Shape]:
    return watched(collection.shapes(), "Exporting shapes", progress, every=20, total=len(collection))


def _stated_attributes(collection: Collection) -> list[str]:
    """Without each rater's own column: a `Shape` carries only what most raters said."""
    by_rater = {f"{grade.attribute}@{grade.rater}" for grade in collection.grades.of()}
    return [name for name in collection.catalogue().attribute_names if name not in by_rater]


def _export_labelme(collection: Collection, folder: Path, shown: Disclosure, progress: Progress) -> str:
    """Returns a sentence on the films whose image could not be read, or nothing."""
    from spinegui.imaging.display import render

    stored_ids: dict[str, str] = {}
    unread: list[str] = []

    def shapes() -> Iterator[Shape]:
        for shape in watched(
            collection.shapes(), "Exporting shapes", progress, every=1, total=len(collection)
        ):
            stored_ids[shown.id(shape.film.id)] = shape.film.id
            yield shown.shape(shape)

    def picture(film: Film) -> Array | None:
        try:
            radiograph = collection.images.read(stored_ids[film.id]) if film.has_image else None
        except InputError:
            unread.append(film.id)
            return None
        return render(radiograph.pixels, radiograph.default_window) if radiograph else None

    write_labelme(folder, shapes(), picture)
    more = f" and {len(unread) - 1:,} more" if len(unread) > 1 else ""
    return f"The picture is blank where the image could not be read: {unread[0]}{more}." if unread else ""


def _shape_table(
    collection: Collection, shown: Disclosure, progress: Progress
) -> tuple[list[str], Iterator[Row]]:
    catalogue = collection.catalogue(progress)
    attributes, measurements = (
        list(filter(shown.allows, catalogue.attribute_names)),
        catalogue.measurement_names,
    )
    tail = [*measurements, *_LANDMARKS, "collection"]

    def rows() -> Iterator[Row]:
        for stored in _watched(collection, progress):
            if (row := catalogue.row(stored.id)) is None:  # Added by another program since the export began.
                continue
            shape, at = shown.shape(stored), np.array([row])
            yield [
                *(shape.id, shape.film.id, shape.film.subject, shape.level, shape.source),
                *(shape.film.facing, shape.excluded),
                *(shown.value(name, catalogue.column(name).at(at)[0]) for name in attributes),
                *(catalogue.column(name).at(at)[0] for name in measurements),
                *shape.landmarks.round(3).ravel().tolist(),
                shown.collection_name,
            ]

    return [*_OWN, *distinct_names(attributes, [*_OWN, *tail]), *tail], rows()
