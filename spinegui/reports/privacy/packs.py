"""A fresh, self-contained collection for a colleague, which holds nothing that a coded export may not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image, ImageDraw
from scipy.spatial import ConvexHull

from spinegui.errors import ExportError, InputError
from spinegui.formats.atomic import replacing
from spinegui.identity.places import place_of
from spinegui.imaging.display import percentile_window, render
from spinegui.imaging.image_file import fingerprint
from spinegui.progress import watched
from spinegui.records import Array, Note, Progress, Shape, counted
from spinegui.records.doubts import reason_code
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.safekeeping.backups import check_new_collection
from spinegui.safekeeping.migrations import create_store
from spinegui.store.corners import SETTLED, UNCLEAR, corner_bits
from spinegui.store.embedded_pictures import as_png
from spinegui.store.failures import journal_of
from spinegui.store.rows import (
    attributes_text,
    corrected_bits,
    new_shape_row,
    outlined_films,
    own_attributes,
    pack,
)
from spinegui.store.store import Store, put
from spinegui.workers import in_parallel

if TYPE_CHECKING:
    from spinegui.table.indexed_contents import IndexedContents

MARGIN = 0.4
"""The pixels that are kept round a body, as a share of its size: enough for its discs and spurs."""
_CIRCLE = np.exp(2j * np.pi * np.arange(16) / 16)[:, None].view(np.float64)


@dataclass
class PackReport:
    films: int = 0
    shapes: int = 0
    pictures: int = 0
    notice: str = ""
    """Which attributes were left out, as a sentence. Empty if none were."""
    notes: list[Note] = field(default_factory=list)
    """The films that went without a picture because their image could not be read."""

    def __str__(self) -> str:
        counts = f"Packed {counted(self.shapes, 'shape')} on {counted(self.films, 'film')}, "
        counts += f"{self.pictures:,} with a picture."
        return f"{counts} {self.notice}".strip()


@dataclass(frozen=True)
class _Cut:
    """A film's shapes, and what is packed of its image."""

    shapes: list[Shape]
    pixels: Array | None = None
    corner: tuple[int, int] = (0, 0)
    trouble: str | None = None


def pack_pictures(
    collection: IndexedContents, store: Store, progress: Progress
) -> Iterator[tuple[str, Array]]:
    """Each film's id, with the (h, w) uint8 picture that a pack would hold."""
    films = outlined_films(store, with_image=True)
    for cut in watched(
        in_parallel(lambda i: _cut(collection, i), films), "Cutting pictures", progress, 1, len(films)
    ):
        if cut.pixels is not None:
            yield cut.shapes[0].film.id, render(cut.pixels, percentile_window(cut.pixels))


def pack_collection(
    collection: IndexedContents,
    store: Store,
    output: Path,
    keep: Iterable[str],
    without_pictures: Iterable[str],
    overwrite: bool,
    progress: Progress,
) -> PackReport:
    if output.suffix.lower() != ".spine":
        raise ExportError(f"A pack is a collection, so {output.name} must end in .spine.")
    check_new_collection(store, output, overwrite)
    hidden = {collection.film(film_id).id for film_id in without_pictures}
    shown = Disclosure(collection, True, keep, progress)
    report = PackReport(notice=shown.notice)
    # In the order of the codes, since that of the ids would tell something of them.
    films = sorted(outlined_films(store), key=shown.id)

    def prepare(film_id: str) -> tuple[_Cut, bytes | None]:
        cut = _Cut(collection.shapes_on(film_id)) if film_id in hidden else _cut(collection, film_id)
        return cut, None if cut.pixels is None else as_png(cut.pixels)

    with replacing(output) as draft:
        draft.unlink()
        with closing(create_store(draft)) as target, target.writing() as db:
            put(db, "settings", [{"name": "demo", "value": "yes"}] * collection.is_demo)
            for cut, png in watched(in_parallel(prepare, films), "Packing", progress, 1, len(films)):
                if cut.shapes:
                    _put_film(db, shown, cut, png)
                    _put_shapes(db, collection, store, shown, cut)
                    report.films += 1
                    report.shapes += len(cut.shapes)
                    report.pictures += png is not None
                if cut.trouble:
                    report.notes.append(
                        Note("remark", cut.shapes[0].film.id, f"outlines alone. {cut.trouble}")
                    )
        journal_of(output).unlink(missing_ok=True)
    return report


def _cut(collection: IndexedContents, film_id: str) -> _Cut:
    """What is excluded or doubtful may be no bone at all, so no pixels are kept for it."""
    shapes = collection.shapes_on(film_id)
    bodies = [shape.outline for shape in shapes if not shape.excluded and shape.review != "doubtful"]
    if not bodies or not shapes[0].film.has_image:
        return _Cut(shapes)
    try:
        radiograph = collection.images.read(film_id)
    except InputError as error:
        return _Cut(shapes, trouble=str(error))
    assert radiograph is not None
    mask = _surroundings(bodies, radiograph.pixels.shape)
    if (box := mask.getbbox()) is None:
        return _Cut(shapes, trouble="Its outlines lie outside its image.")
    kept, pixels = np.asarray(mask.crop(box)), radiograph.pixels[box[1] : box[3], box[0] : box[2]]
    return _Cut(shapes, np.where(kept, pixels, pixels[kept].min()), box[:2])


def _surroundings(outlines: Sequence[Array], size: tuple[int, ...]) -> Image.Image:
    mask = Image.new("1", (size[1], size[0]))
    for outline in outlines:
        if (side := place_of(outline).side) > 0:
            points = (outline[:, None] + MARGIN * side * _CIRCLE).reshape(-1, 2)
            ImageDraw.Draw(mask).polygon(points[ConvexHull(points).vertices].ravel().tolist(), 1)
    return mask


def _put_film(db: Connection, shown: Disclosure, cut: _Cut, png: bytes | None) -> None:
    film = shown.film(cut.shapes[0].film)
    row: dict[str, Any] = {
        name: getattr(film, name) for name in ("id", "subject", "facing", "unit", "turns", "flipped")
    }
    row |= {"name": film.id, "pixel_width": film.spacing[0], "pixel_height": film.spacing[1]}
    row |= {"embedded": png is not None, "attributes": "{}", "patient": ""}
    if png and cut.pixels is not None:
        row |= {"fingerprint": fingerprint(png), "width": cut.pixels.shape[1], "height": cut.pixels.shape[0]}
        put(db, "pictures", [{"film": film.id, "data": png}])
    put(db, "films", [row])


def _put_shapes(
    db: Connection, collection: IndexedContents, store: Store, shown: Disclosure, cut: _Cut
) -> None:
    ids, film = [shape.id for shape in cut.shapes], cut.shapes[0].film
    bones = collection.grades.bones(ids)
    # Without the grades, which are packed as grades so that the colleague's are counted with them.
    own = own_attributes(store, film.id)
    for shape in sorted(cut.shapes, key=lambda shape: shown.id(shape.id)):
        attributes = {**film.attributes, **own.get(shape.id, {})}
        safe = shown.shape(replace(shape, attributes=attributes))
        row = new_shape_row(safe.id, safe.film.id, safe.outline - cut.corner, safe.level, safe.source)
        row |= {name: getattr(safe, name) for name in ("excluded", "review", "doubt")}
        row |= {
            "reason": reason_code(safe.reason),
            "corners": corner_bits(film, safe.unclear, UNCLEAR) | corner_bits(film, safe.unreadable, SETTLED),
            "attributes": attributes_text(safe.attributes),
            "corrected": corrected_bits(safe.corrected),
            "landmarks": pack(safe.landmarks - cut.corner),
            "bone": bones.get(shape.id),
        }
        put(db, "shapes", [row])
    for grade in collection.grades.of(ids):
        if grade.value is not None and shown.value(grade.attribute, grade.value) == grade.value:
            put(db, "grades", [asdict(replace(grade, shape=shown.id(grade.shape)))])
