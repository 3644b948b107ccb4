"""Segmentation masks: pairing one with its image, and telling its vertebral bodies from what else it holds."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.labels import names_something_else
from spinegui.formats.levels import is_level, normalise_level
from spinegui.formats.masks.pixels import MaskPicture, Patches
from spinegui.formats.names import film_name, film_of_mask, is_named_as_mask
from spinegui.imaging.info import ImageInfo
from spinegui.records import Array, Note

_DRAWING = "It looks like a chart or a drawing. If it is a mask, end its name in _mask."


@dataclass(frozen=True, slots=True, eq=False)
class _Piece:
    """One connected patch of a mask, with its outline also as a shapely polygon."""

    outline: Array
    label: int
    polygon: Any

    @property
    def thickness(self) -> float:
        """Its mean extent across its longest direction."""
        return self.polygon.area / self.length

    @property
    def length(self) -> float:
        import shapely

        return 2 * float(shapely.minimum_bounding_radius(self.polygon))


def read_mask(path: Path, info: ImageInfo, images: ImageFinder) -> Found | None:
    """Read the bodies of a mask. None if the image is a radiograph."""
    named = is_named_as_mask(path)
    if not _may_be_mask(path, info, named):
        return None
    picture = MaskPicture(path)
    if (patches := picture.patches()) is None or (patches.is_blank and not named):
        return None
    image, label = _partner(path, images)
    trusted = named or image is not None
    if patches.is_drawing and not trusted:
        return _passed_over(path, _DRAWING)
    if names_something_else(label):
        return _passed_over(path, f"It is a mask of {label}, which is no vertebral body.")
    film = FoundFilm(film_name(path.name), path)
    found = Found([film], notes=images.attach(film, image, (info.width, info.height)))
    pieces = _pieces(picture, patches, found) if patches.labels else []
    if not pieces:
        return _passed_over(path, "The mask holds no body, but at most lines or specks.")
    if _are_bars(pieces) and not trusted:
        return _passed_over(path, _DRAWING)
    if discs := _discs(pieces):
        found.notes.append(Note("passed over", str(path), f"Discs between its bodies: {len(discs)}."))
    for piece in (piece for piece in pieces if piece not in discs):
        attributes = {"mask_label": piece.label} if len(patches.labels) > 1 else {}
        found.shapes.append(FoundShape(film, piece.outline, attributes=attributes))
    if (
        image
        and (other := images.info(image))
        and abs(info.width * other.height / (info.height * other.width) - 1) > 0.02
    ):
        for shape in found.shapes:
            shape.doubt = "Its mask has other proportions than its image, so it may be squashed."
    if len(found.shapes) == 1:
        found.shapes[0].level = normalise_level(label)
    if film.image:
        film.name = film_name(film.image.name)
    elif image is None:
        found.notes.append(Note("remark", str(path), "Outlines alone: no image was found for this mask."))
    return found


def has_image(mask: Path, images: ImageFinder) -> bool:
    return _partner(mask, images)[0] is not None


def _passed_over(path: Path, cause: str) -> Found:
    return Found(notes=[Note("passed over", str(path), cause)])


def _partner(path: Path, images: ImageFinder) -> tuple[Path | None, str]:
    """Find the mask's image, and the label in a name such as `a_L3.png` or `a_disc_mask.png`."""
    name = film_of_mask(path)
    film, _, last = name.rpartition("_")
    if image := images.of_mask(path, name):
        return image, last if is_level(last) else ""
    if is_level(last):
        return images.of_mask(path, film), last
    image = images.of_mask(path, film) if film and names_something_else(last) else None
    return image, last if image else ""


def _may_be_mask(path: Path, info: ImageInfo, named: bool) -> bool:
    """Whether an image is worth decoding to find out. Decoding would be most of the time of importing radiographs."""
    try:
        with path.open("rb") as file:
            head = file.read(132)
        size = path.stat().st_size
    except OSError:
        return False
    if head[128:] == b"DICM" or info.simulated:
        return False
    if head.startswith(b"\x89PNG"):
        return named or size < 4096 + info.width * info.height / 8
    return head.startswith((b"II", b"MM", b"BM")) or (named and head.startswith(b"\xff\xd8"))


def _pieces(picture: MaskPicture, patches: Patches, found: Found) -> list[_Piece]:
    """Outline the pieces of a mask that may be bodies, from the top down."""
    import shapely

    from spinegui.formats.masks.outlines import SPECK, find_bodies

    pixels, labels, corner, step = picture.labelled(patches)
    pieces, stray = [], False
    for label in labels:
        outlines, dropped = find_bodies(pixels == label)
        outlines = [outline * step + corner for outline in outlines]
        own = [_Piece(outline, label, shapely.Polygon(outline)) for outline in outlines]
        bodies = own if len(labels) == 1 else _without_arches(own)
        pieces += bodies
        stray |= dropped or len(bodies) < len(own)
    broad = [piece for piece in pieces if piece.length < 20 * piece.thickness]
    least = SPECK * max((piece.polygon.area for piece in broad), default=0)
    kept = [piece for piece in broad if piece.polygon.area >= least]
    if stray or len(kept) < len(pieces):
        found.notes.append(
            Note("repaired", str(found.films[0].origin), "Stray lines or specks were left out.")
        )
    return sorted(kept, key=lambda piece: piece.outline[:, 1].mean())


def _without_arches(pieces: list[_Piece]) -> list[_Piece]:
    """Drop a label's much smaller pieces, as arches or spinous processes, unless they lie between its large ones."""
    import shapely

    largest = max((piece.polygon.area for piece in pieces), default=0)
    large = [piece.polygon for piece in pieces if piece.polygon.area >= largest / 2]
    column = shapely.MultiPolygon(large).convex_hull
    return [piece for piece in pieces if column.intersects(piece.polygon.centroid)]


def _are_bars(pieces: list[_Piece]) -> bool:
    """Whether the pieces are a chart's bars: upright rectangles of one width or height and different lengths."""
    boxes = np.array([piece.polygon.bounds for piece in pieces])
    sides = boxes[:, 2:] - boxes[:, :2]
    filled = np.array([piece.polygon.area for piece in pieces]) > 0.98 * sides.prod(axis=1)
    spread = np.ptp(sides, axis=0)
    return bool(filled.all() and spread.min() <= 2 and spread.max() > 0.1 * sides.max())


def _discs(pieces: list[_Piece]) -> list[_Piece]:
    """Find the discs: flat pieces of a label that lies against a body of another.

    A collapsed body has discs round it.
    """
    if len({piece.label for piece in pieces}) == 1:
        return []
    flat = {piece: piece.thickness for piece in pieces if piece.thickness < 0.4 * piece.length}
    tall = {piece: piece.thickness for piece in pieces if piece not in flat}
    labels = {
        piece.label
        for piece, body in product(flat, tall)
        if piece.label != body.label
        and flat[piece] < 0.65 * tall[body]
        and piece.polygon.distance(body.polygon) < max(2.5, 0.35 * flat[piece])
    }
    return [piece for piece in flat if piece.label in labels]
