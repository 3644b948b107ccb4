"""A fresh, self-contained collection for a colleague, which holds nothing that a coded export may not."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from spinegui.errors import ExportError
from spinegui.formats.atomic import remove_drafts, replacing
from spinegui.imaging.display import percentile_window, render
from spinegui.imaging.image_file import fingerprint
from spinegui.progress import watched
from spinegui.records import Array, Note, Progress, Shape, counted
from spinegui.records.doubts import reason_code
from spinegui.reports.privacy.disclosure import Disclosure
from spinegui.reports.privacy.pixels import NO_BODY, is_in_use, read_sendable, surroundings
from spinegui.safekeeping.backups import check_new_collection
from spinegui.safekeeping.migrations import create_store
from spinegui.store.checksums import Connection, checksum, keep_checksums
from spinegui.store.corners import SETTLED, UNCLEAR, corner_bits
from spinegui.store.embedded_pictures import as_png
from spinegui.store.failures import cause_of, journal_of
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


@dataclass
class PackReport:
    """What went into a pack, and what was withheld."""

    films: int = 0
    shapes: int = 0
    pictures: int = 0
    notice: str = ""
    """Which attributes were left out, as a sentence. Empty if none were."""
    notes: list[Note] = field(default_factory=list)
    """The films and shapes whose pixels were withheld, each with the cause."""

    def __str__(self) -> str:
        counts = f"Packed {counted(self.shapes, 'shape')} on {counted(self.films, 'film')}, "
        counts += f"{self.pictures:,} with a picture."
        return f"{counts} {self.notice}".strip()


@dataclass(frozen=True)
class _PackedFilm:
    """A film's shapes, and what is packed of its image."""

    shapes: list[Shape]
    notes: list[Note] = field(default_factory=list)
    pixels: Array | None = None
    corner: tuple[int, int] = (0, 0)
    burnt_in: bool = False


def pack_pictures(collection: IndexedContents, progress: Progress) -> Iterator[tuple[str, Array, bool]]:
    """Gives each film's id, the (h, w) uint8 picture that a pack could hold, and whether its header warns of it."""
    films = [film.id for film in collection.films() if film.has_image]
    cuts = in_parallel(lambda film_id: _cut(collection, film_id, with_burnt_in=True), films)
    for cut in watched(cuts, "Cutting pictures", progress, 1, len(films)):
        if cut.pixels is not None:
            yield cut.shapes[0].film.id, render(cut.pixels, percentile_window(cut.pixels)), cut.burnt_in


def pack_collection(
    collection: IndexedContents,
    store: Store,
    output: Path,
    keep: Iterable[str],
    without_pictures: Iterable[str],
    with_burnt_in: bool,
    overwrite: bool,
    progress: Progress,
) -> PackReport:
    """Writes a coded copy of a collection, with only the pixels round its vertebral bodies."""
    if output.suffix.lower() != ".spine":
        raise ExportError(f"A pack is a collection, so {output.name} must end in .spine.")
    check_new_collection(store, output, overwrite)
    disclosure = Disclosure(collection, True, keep, progress)
    report = PackReport(notice=disclosure.notice)
    by_code = {disclosure.id(film_id): film_id for film_id in outlined_films(store)}
    hidden = {by_code.get(typed) or collection.film(typed).id for typed in without_pictures}
    # In the order of the codes, since that of the ids would tell something of them.
    films = [by_code[code] for code in sorted(by_code)]

    def prepare(film_id: str) -> tuple[_PackedFilm, bytes | None]:
        if film_id in hidden:
            return _PackedFilm(collection.shapes_on(film_id)), None
        cut = _cut(collection, film_id, with_burnt_in)
        return cut, None if cut.pixels is None else as_png(cut.pixels)

    with _new_collection(output) as db:
        if collection.is_demo:
            put(db, "settings", [{"name": "demo", "value": "yes"}])
        for cut, png in watched(in_parallel(prepare, films), "Packing", progress, 1, len(films)):
            if cut.shapes:
                _put_film(db, disclosure, cut, png)
                _put_shapes(db, collection, store, disclosure, cut)
                report.films += 1
                report.shapes += len(cut.shapes)
                report.pictures += png is not None
                report.notes += cut.notes
    return report


@contextmanager
def _new_collection(output: Path) -> Iterator[Connection]:
    """Gives an empty collection to fill, which becomes `output` if the block succeeds.

    Until then it is a temporary database of SQLite's, which has no name and goes with the program, even a killed
    one. The draft of the last copy is all that a kill can leave, and the next attempt deletes that.
    """
    remove_drafts(output)
    try:
        with closing(sqlite3.connect("", factory=Connection)) as db:
            with (
                TemporaryDirectory() as folder,
                closing(create_store(Path(folder, "empty.spine"))) as empty,
                empty.reading() as source,
            ):
                source.backup(db)
            db.create_function("checksum", -1, checksum)
            keep_checksums(db)
            yield db
            db.commit()
            with replacing(output) as draft, closing(sqlite3.connect(draft)) as file:
                file.execute("PRAGMA journal_mode = OFF")
                db.backup(file)
                journal_of(output).unlink(missing_ok=True)
    except sqlite3.Error as error:
        raise ExportError(f"Cannot write {output.name}: {cause_of(error, output)}.") from error


def _cut(collection: IndexedContents, film_id: str, with_burnt_in: bool) -> _PackedFilm:
    film = read_sendable(collection, film_id, with_burnt_in)
    if film.withheld:
        return _PackedFilm(film.shapes, [Note("remark", film_id, f"outlines alone. {film.withheld}")])
    if film.radiograph is None:
        return _PackedFilm(film.shapes)
    others = [shape for shape in film.shapes if is_in_use(shape) and shape not in film.bodies]
    notes = [Note("remark", shape.id, f"no pixels. {NO_BODY}") for shape in others]
    info = film.radiograph.info
    mask = surroundings([shape.outline for shape in film.bodies], info.width, info.height)
    if (box := mask.getbbox()) is None:
        if film.bodies:
            notes.append(Note("remark", film_id, "outlines alone. They lie outside its image."))
        return _PackedFilm(film.shapes, notes)
    kept, pixels = np.asarray(mask.crop(box)), film.radiograph.pixels[box[1] : box[3], box[0] : box[2]]
    return _PackedFilm(
        film.shapes, notes, np.where(kept, pixels, pixels[kept].min()), box[:2], info.burned_in
    )


def _put_film(db: Connection, disclosure: Disclosure, cut: _PackedFilm, png: bytes | None) -> None:
    film = disclosure.film(cut.shapes[0].film)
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
    db: Connection, collection: IndexedContents, store: Store, disclosure: Disclosure, cut: _PackedFilm
) -> None:
    ids, film = [shape.id for shape in cut.shapes], cut.shapes[0].film
    fingerprints = collection.grades.fingerprints(ids)
    # Without the grades, which are packed as grades so that the colleague's are counted with them.
    own = own_attributes(store, film.id)
    for shape in sorted(cut.shapes, key=lambda shape: disclosure.id(shape.id)):
        attributes = {**film.attributes, **own.get(shape.id, {})}
        safe = disclosure.shape(replace(shape, attributes=attributes))
        row = new_shape_row(safe.id, safe.film.id, safe.outline - cut.corner, safe.level, safe.source)
        row |= {name: getattr(safe, name) for name in ("excluded", "review", "doubt")}
        row |= {
            "reason": reason_code(safe.reason),
            "corners": corner_bits(film, safe.unclear, UNCLEAR) | corner_bits(film, safe.answered, SETTLED),
            "attributes": attributes_text(safe.attributes),
            "corrected": corrected_bits(safe.corrected),
            "landmarks": pack(safe.landmarks - cut.corner),
            "given": None if safe.given is None else pack(safe.given - cut.corner),
            "body_fingerprint": str(fingerprints[shape.id]),
        }
        put(db, "shapes", [row])
    for grade in collection.grades.of(ids):
        if grade.value is not None and disclosure.value(grade.attribute, grade.value) == grade.value:
            put(db, "grades", [asdict(replace(grade, shape=disclosure.id(grade.shape)))])
