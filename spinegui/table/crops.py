"""The square of X-ray round each body and each disc, cut once and kept, since decoding a film is slow.

A crop is named by the digests of its shapes, so a changed outline, pose or image never finds an old one.
"""

from __future__ import annotations

import io
from collections.abc import Set
from contextlib import suppress
from functools import cache

import numpy as np
from PIL import Image

from spinegui.editing.images import Images, bone_bright
from spinegui.errors import SpineError
from spinegui.geometry.contour import Contour
from spinegui.geometry.frames import upright_matrix
from spinegui.imaging.display import crop
from spinegui.imaging.reader import Radiograph
from spinegui.records import Array, Disc, Film, Progress, no_progress
from spinegui.store.attribute_names import IMAGE_COLUMN
from spinegui.store.rows import read_shapes
from spinegui.store.store import Store
from spinegui.store.upright import contour_of, to_pixels
from spinegui.table.crop_square import Square, body_square, disc_square
from spinegui.table.index.crop_file import CropFile
from spinegui.table.index.pairs import Pairs
from spinegui.table.index.segment import derive
from spinegui.table.shape_columns import ShapeColumns
from spinegui.workers import in_parallel

BODY_SIZE, DISC_SIZE, _LEAST_SIZE = 300, 224, 160
"""In pixels. Between the least and the others, a crop has as many as the film has there."""
_QUALITY = 75
_MOST_WHILE_WAITING = 16
"""A film with more crops takes longer to cut than to decode, so someone who waits gets only those asked for."""


class Crops:
    """A collection's kept crops. `ShapeTable.crops` reads them."""

    def __init__(self, store: Store, images: Images, file: CropFile) -> None:
        self._store, self._images, self.file = store, images, file

    def keep(self, film_id: str, radiograph: Radiograph | None) -> None:
        """Cut what a film lacks, now that its image is at hand."""
        if radiograph:
            with suppress(SpineError):
                self.cut(film_id, radiograph)

    def prepare(self, table: ShapeColumns, progress: Progress = no_progress) -> None:
        """Cut all that the collection's own table lacks, and drop the crops of changed or deleted shapes."""
        held = self.file.names()
        rows = np.flatnonzero(table.present & ~table.unusable & ~table.categories(IMAGE_COLUMN).missing)
        films = table.values("film", rows) * 2
        names = [*_names(table, rows, None), *_names(table, rows, "below")]
        self.file.remove(held - set(names))
        lacking = {film: None for name, film in zip(names, films, strict=True) if name and name not in held}
        for done, film_id in enumerate(lacking):
            progress("Cutting thumbnails", done, len(lacking))
            with suppress(SpineError):  # Opening the film says what is wrong with its image.
                if self.cut(str(film_id)) and self.file.failing:
                    return

    def cut(
        self, film_id: str, radiograph: Radiograph | None = None, needed: Set[str | None] | None = None
    ) -> dict[str, bytes]:
        """Cut a film's crops, all or at least those `needed`, and return them as JPEG by name.

        The image is read only if one is not kept.
        """
        with self._store.reading():
            shapes = sorted(read_shapes(self._store, "film", [film_id]), key=lambda shape: shape.id)
            segment, bodies = derive(self._store, [shape.id for shape in shapes], no_progress)
        digests, below = segment.arrays["digests"].tolist(), Pairs.find(bodies, no_progress).below.tolist()
        usable = np.flatnonzero(~segment.arrays["unusable"]).tolist()
        wanted = [[row] for row in usable] + [[row, below[row]] for row in usable if below[row] >= 0]
        by_name = {_name(*(digests[row] for row in rows)): rows for rows in wanted}
        pictures = self.file.read(by_name)
        lacking = by_name.keys() - pictures.keys()
        if needed is not None and len(lacking) > _MOST_WHILE_WAITING:
            lacking = {name for name in lacking if name in needed}
        if not lacking:
            return pictures
        film = shapes[0].film
        radiograph = radiograph or self._images.read(film_id)
        if radiograph is None or not (film.embedded or radiograph.info.fingerprint == film.fingerprint):
            return pictures
        radiograph = bone_bright(radiograph, film.negative)
        contour = cache(lambda row: contour_of(shapes[row]))
        for name in lacking:
            pictures[name] = _jpeg(radiograph, film, *map(contour, by_name[name]))
        self.file.write(film_id, pictures)
        return pictures


def table_crops(
    table: ShapeColumns, rows: Array, disc: Disc | None, cut: bool, progress: Progress
) -> list[Array | None]:
    """Read the rows' crops for `ShapeTable.crops`. With `cut`, those that are not kept are cut first."""
    names, numbers = _names(table, rows, disc), table.member_numbers[rows].tolist()
    pictures: dict[str | None, bytes] = {}
    for number in set(numbers):
        wanted = (name for name, each in zip(names, numbers, strict=True) if name and each == number)
        pictures.update(table.members[number].crop_file.read(wanted).items())
    lacking = {
        (number, str(film)): None
        for name, number, film in zip(names, numbers, table.values("film", rows), strict=True)
        if cut and name and name not in pictures
    }

    def cut_film(film: tuple[int, str]) -> dict[str, bytes]:
        number, film_id = film
        member, images = table.members[number], table.collections[number].images
        with suppress(SpineError):
            return Crops(member.store, images, member.crop_file).cut(film_id, needed=set(names))
        return {}

    for done, found in enumerate(in_parallel(cut_film, lacking) if lacking else ()):
        progress("Reading films", done, len(lacking))
        pictures.update((name, found[name]) for name in names if name in found)
    return [np.array(Image.open(io.BytesIO(pictures[name]))) if name in pictures else None for name in names]


def upright_crop(radiograph: Radiograph, film: Film, square: Square, size: int) -> Array:
    """(size, size) uint8: the film under an upright square."""
    ends = to_pixels(np.array([square.corner, square.corner + square.side]), film)
    (x0, y0), (x1, y1) = ends.min(0).tolist(), ends.max(0).tolist()
    grey, _ = crop(radiograph, (x0, y0, x1, y1), size)
    matrix = upright_matrix(film)
    if matrix[0, 0] == 0:
        grey, matrix = grey.T, matrix[:, ::-1]
    grey = grey[:: int(np.sign(matrix[1, 1])), :: int(np.sign(matrix[0, 0]))]
    return np.array(
        Image.fromarray(np.ascontiguousarray(grey)).resize((size, size), Image.Resampling.BICUBIC)
    )


def _jpeg(radiograph: Radiograph, film: Film, body: Contour, below: Contour | None = None) -> bytes:
    square, most = (disc_square(body, below), DISC_SIZE) if below else (body_square(body), BODY_SIZE)
    size = int(np.clip(square.side / min(film.spacing), _LEAST_SIZE, most))
    Image.fromarray(upright_crop(radiograph, film, square, size)).save(
        data := io.BytesIO(), "JPEG", quality=_QUALITY, optimize=True
    )
    return data.getvalue()


def _names(table: ShapeColumns, rows: Array, disc: Disc | None) -> list[str | None]:
    """The name of each row's crop, or None if it has no image or no such disc."""
    having, bodies = ~table.categories(IMAGE_COLUMN).missing[rows] & ~table.unusable[rows], [rows]
    if disc:
        across = table.neighbours(disc)[rows]
        having, bodies = having & (across >= 0), [rows, across] if disc == "below" else [across, rows]
    digests = zip(*(table.digests[each].tolist() for each in bodies), strict=True)
    return [_name(*each) if has else None for each, has in zip(digests, having, strict=True)]


def _name(*digests: int) -> str:
    return "-".join(f"{digest:x}" for digest in digests)
