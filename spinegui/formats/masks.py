"""Segmentation masks: telling one from a radiograph, and reading its bodies."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from spinegui.errors import InputError
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.formats.image_finder import ImageFinder
from spinegui.formats.levels import normalise_level
from spinegui.formats.names import film_name, is_named_as_mask, masked_film
from spinegui.imaging.info import DAMAGED, ImageInfo
from spinegui.records import LEVELS, Array, Note

_MAX_LABELS = 64


def read_pixels(source: Path | bytes) -> tuple[Array, bool]:
    """(h, w) stored values, a colour as one number, and whether values between two others mean a blend."""
    try:
        with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source) as image:
            lossy = image.format == "JPEG"
            upright = ImageOps.exif_transpose(image.convert("L") if lossy else image)
            pixels = np.asarray(upright)
    except (OSError, ValueError, SyntaxError):
        raise InputError(DAMAGED) from None
    if lossy:
        extreme = ((pixels < 32) | (pixels > 223)).mean() > 0.98
        return (pixels > 127 if extreme else pixels).astype(np.uint8), False
    if pixels.ndim == 2:
        return pixels.astype(np.uint8) if pixels.dtype == bool else pixels, upright.mode != "P"
    packed = np.zeros(pixels.shape[:2], np.uint32)
    for channel in range(pixels.shape[2]):
        packed = packed << 8 | pixels[..., channel]
    return packed, True


def read_mask(path: Path, info: ImageInfo, images: ImageFinder) -> Found | None:
    """None if the image is not a mask."""
    named = is_named_as_mask(path)
    if not _may_be_mask(path, info, named):
        return None
    pixels, blends = read_pixels(path)
    labelled = _labels(pixels, blends)
    if labelled is None or not (labelled[1] or named):
        return None
    pixels, labels = labelled
    film = FoundFilm(film_name(path.name), path)
    image, level = _partner(path, images)
    found = Found(notes=images.attach(film, image, (info.width, info.height)))
    if film.image:
        film.name = film_name(film.image.name)
    _add_bodies(found, film, pixels, labels)
    if not found.shapes:
        return Found(notes=[Note("passed over", str(path), "The mask holds no body.")]) if named else None
    if len(found.shapes) == 1:
        found.shapes[0].level = level
    found.films.append(film)
    return found


def _partner(path: Path, images: ImageFinder) -> tuple[Path | None, str | None]:
    """The mask's image, and the level in a name such as `a_L3.png` or `a_L3_mask.png`."""
    name = masked_film(path)
    film, _, last = name.rpartition("_")
    level = normalise_level(last) if normalise_level(last) in LEVELS else None
    return images.called(path, name) or (images.called(path, film) if level else None), level


def _may_be_mask(path: Path, info: ImageInfo, named: bool) -> bool:
    """Without decoding it, which would be most of the time of importing a folder of radiographs."""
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


def _labels(pixels: Array, blends: bool) -> tuple[Array, list[float]] | None:
    """The pixels and their values other than the background, if the image is flat patches on a background."""
    step = max(1, max(pixels.shape) // 1000)
    sample = pixels[::step, ::step]
    inner = sample[:-1, :-1]
    flat = (inner == sample[1:, :-1]) & (inner == sample[:-1, 1:])
    if not flat.size or flat.mean() < 0.7:
        return None
    edge, counts = np.unique(np.r_[sample[0], sample[-1], sample[:, 0], sample[:, -1]], return_counts=True)
    background = 0 if (sample == 0).mean() > 0.4 else edge[counts.argmax()]
    patches, areas = np.unique(inner[flat & (inner != background)], return_counts=True)
    labels = patches[areas >= 9]
    foreground = inner != background
    if len(labels) > _MAX_LABELS or foreground.mean() > 0.85:
        return None
    if len(labels) and np.isin(inner, labels).sum() < 0.7 * foreground.sum():
        return None
    if len(labels) == 1 and blends:
        # Smoothed edges belong to whichever side they are nearer to.
        middle = (float(labels[0]) + float(background)) / 2
        return pixels > middle if labels[0] > background else pixels < middle, [True]
    return (pixels, labels.tolist()) if len(labels) or not foreground.any() else None


def _add_bodies(found: Found, film: FoundFilm, pixels: Array, labels: list[float]) -> None:
    import shapely

    from spinegui.formats.mask_outlines import SPECK, find_bodies

    bodies, stray = [], False
    for label in labels:
        # Where each vertebra has its own label, a much smaller piece is its arch or spinous process.
        outlines, dropped = find_bodies(pixels == label, SPECK if len(labels) == 1 else 0.5)
        bodies += [(shapely.Polygon(outline).area, outline, label) for outline in outlines]
        stray |= dropped
    least = SPECK * max((area for area, _, _ in bodies), default=0)
    for area, outline, label in sorted(bodies, key=lambda body: body[1][:, 1].mean()):
        if area >= least:
            attributes = {"mask_label": label} if len(labels) > 1 else {}
            found.shapes.append(FoundShape(film, outline, attributes=attributes))
    if stray or len(found.shapes) < len(bodies):
        found.notes.append(Note("repaired", str(film.origin), "Stray lines or specks were left out."))
