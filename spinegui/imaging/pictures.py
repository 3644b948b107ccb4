"""PNG, TIFF, JPEG, BMP and WebP files, through Pillow."""

from __future__ import annotations

import io
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, TiffImagePlugin

from spinegui.errors import InputError, LimitError
from spinegui.imaging.greys import luminance, to_unsigned
from spinegui.imaging.info import DAMAGED, SIMULATED_MARK, TOO_LARGE, ImageInfo, check_size
from spinegui.imaging.window import Window
from spinegui.records import MAX_PIXELS, Array

# Pillow's own limit is lower than ours.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS

_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP")
_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_OTHER_BYTE_ORDER = {";16B": ";16L", ";16L": ";16B", ";16N": ";16B" if np.little_endian else ";16L"}
_Tag = ExifTags.Base


def open_picture(head: bytes, stream: BinaryIO) -> PillowImage | None:
    """Open an image through Pillow. None unless the stream, which starts with `head`, holds one of our formats."""
    if not (head.startswith(_SIGNATURES) or head[8:12] == b"WEBP" or head[:2] + head[6:10] == b"BM\0\0\0\0"):
        return None
    try:
        check_size(*Image.open(stream, formats=_FORMATS).size)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise LimitError(TOO_LARGE) from None
    stream.seek(0)
    return PillowImage(stream.read())


class PillowImage:
    """A PNG, TIFF, JPEG, BMP or WebP image, as an `ImageFile`."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        image = self._open()
        width, height = image.size
        # Pillow gives a TIFF's size already turned, but not that of the other formats.
        if image.format != "TIFF" and self._orientation(image) in (5, 6, 7, 8):
            width, height = height, width
        software = getattr(image, "tag_v2", {}).get(_Tag.Software) or image.info.get("Software")
        self.info = ImageInfo(
            width,
            height,
            frames=getattr(image, "n_frames", 1) if image.format != "MPO" else 1,
            simulated=image.info.get("comment") == SIMULATED_MARK,
            exported=str(software).startswith("spinegui"),
        )
        self._check_whole(self._open())

    def decode(self, longest_side: int | None = None) -> tuple[Array, list[Window]]:
        image = self._open()
        scale = min(1, longest_side / max(image.size)) if longest_side else 1
        image.draft("L", (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
        low_bytes = self._low_bytes() if image.mode in ("RGB", "RGBA") else None
        negative = isinstance(image, TiffImagePlugin.TiffImageFile) and (
            image.tag_v2.get(_Tag.PhotometricInterpretation) == 0
        )
        ImageOps.exif_transpose(image, in_place=True)
        if low_bytes is not None:
            return luminance(np.asarray(image).astype(np.uint16) << 8 | low_bytes), []
        if not image.mode.startswith(("I", "F")):
            return np.array(image.convert("L")), []
        pixels = to_unsigned(np.array(image))[0]
        # Pillow honours a TIFF's "white is zero" only up to 8 bits.
        return pixels.max() - pixels if negative else pixels, []

    def _open(self) -> ImageFile.ImageFile:
        return Image.open(io.BytesIO(self._content), formats=_FORMATS)

    def _orientation(self, image: Image.Image) -> int | None:
        # Pillow decodes a whole PNG to look for EXIF data behind the pixels.
        undecoded = image.format == "PNG" and b"eXIf" not in self._content
        return (Image.Image.getexif(image) if undecoded else image.getexif()).get(_Tag.Orientation)

    def _check_whole(self, image: ImageFile.ImageFile) -> None:
        if image.format == "PNG":
            image.verify()
        elif isinstance(image, TiffImagePlugin.TiffImageFile):
            tags = image.tag_v2
            starts = tags.get(_Tag.StripOffsets) or tags[_Tag.TileOffsets]
            lengths = tags.get(_Tag.StripByteCounts) or tags.get(_Tag.TileByteCounts, ())
            if max(map(sum, zip(starts, lengths, strict=False)), default=0) > len(self._content):
                raise InputError(DAMAGED)
        elif not (image.format == "JPEG" and self._content.endswith(b"\xff\xd9")):
            image.draft("L", (1, 1))
            image.load()

    def _low_bytes(self) -> Array | None:
        """Decode the (h, w, channels) low bytes of 16-bit colours, of which Pillow keeps the high bytes alone.

        Decoding the picture in the other byte order gives them.
        """
        image = self._open()
        for index, tile in enumerate(image.tile):
            raw_mode, *rest = (tile.args,) if isinstance(tile.args, str) else tile.args or ("",)
            if raw_mode == "LA;16B":  # Read as they lie, the four bytes have the grey's low one second.
                image.tile[index] = tile._replace(args="RGBA")
                return np.asarray(ImageOps.exif_transpose(image))[..., 1:2]
            if not raw_mode.startswith("RGB") or raw_mode[-4:] not in _OTHER_BYTE_ORDER:
                return None
            swapped = raw_mode[:-4] + _OTHER_BYTE_ORDER[raw_mode[-4:]]
            image.tile[index] = tile._replace(args=(swapped, *rest) if rest else swapped)
        return np.asarray(ImageOps.exif_transpose(image)) if image.tile else None
