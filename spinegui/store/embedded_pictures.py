"""Pictures that are kept inside a collection, without the text and tags that may name a patient."""

import io
from collections.abc import Iterator

from PIL import ExifTags, Image

from spinegui.imaging.info import SIMULATED_MARK
from spinegui.imaging.reader import read_radiograph
from spinegui.imaging.silence import silence
from spinegui.records import Array

_PNG_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_ADOBE, _SCAN = 0xEE, 0xDA


def without_tags(embedded: bytes) -> bytes:
    """Strip a picture down to its pixels. An upright JPEG or PNG keeps its data; all else becomes a PNG."""
    pieces = _png_pieces if embedded.startswith(b"\x89PNG") else _jpeg_pieces
    if embedded.startswith((b"\x89PNG", b"\xff\xd8")) and not _is_turned(embedded):
        return b"".join(pieces(embedded))
    return as_png(read_radiograph(embedded).pixels)


def as_png(pixels: Array) -> bytes:
    Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def _is_turned(content: bytes) -> bool:
    has_tags = b"eXIf" in content or b"Exif" in content or b"Orientation" in content
    with silence():
        return has_tags and Image.open(io.BytesIO(content)).getexif().get(ExifTags.Base.Orientation, 1) != 1


def _png_pieces(content: bytes) -> Iterator[bytes]:
    yield content[:8]
    start, kind = 8, b""
    while start < len(content) and kind != b"IEND":
        end, kind = start + 12 + int.from_bytes(content[start : start + 4]), content[start + 4 : start + 8]
        if kind in _PNG_CHUNKS or content[start + 8 : end - 4] == b"comment\0" + SIMULATED_MARK:
            yield content[start:end]
        start = end


def _jpeg_pieces(content: bytes) -> Iterator[bytes]:
    """Yield the segments of a JPEG that its pixels need.

    Markers from 0xE0 up are tags and comments. Adobe's says how colours are stored.
    """
    yield content[:2]
    start = 2
    while 0 <= (start := content.find(b"\xff", start)) < len(content) - 3 and content[start + 1] != _SCAN:
        if (marker := content[start + 1]) in (0, 0xFF):  # Padding.
            start += 1
            continue
        end = start + 2 + int.from_bytes(content[start + 2 : start + 4])
        if marker < 0xE0 or marker == _ADOBE or content[start + 4 : end] == SIMULATED_MARK:
            yield content[start:end]
        start = end
    yield content[start:].partition(b"\xff\xd9")[0] + b"\xff\xd9"
