"""Telling by content whether a file is an image, and what its header says.

Messages give the cause and the remedy. The caller, who knows what the file is to the user, names it.
"""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Protocol

import xxhash

from spinegui.errors import InputError, SpineError
from spinegui.imaging import pictures
from spinegui.imaging.info import DAMAGED, ImageInfo
from spinegui.imaging.silence import silence
from spinegui.imaging.window import Window
from spinegui.records import Array

__all__ = ["ImageFile", "ImageInfo", "fingerprint", "open_image", "probe_image"]

_FIRST_DICOM_GROUPS = (b"\x02\x00", b"\x08\x00", b"\x00\x08")


class ImageFile(Protocol):
    """An image whose header has been read and found whole."""

    info: ImageInfo

    def decode(self, longest_side: int | None = None) -> tuple[Array, list[Window]]:
        """The first frame, (h, w) uint8 or uint16 with bone bright, and the file's windows in its units.

        With `longest_side`, the format may give a smaller picture that is at least so large.
        """


def probe_image(source: Path | bytes) -> ImageInfo | None:
    """Describe an image without decoding it. None for what is no image, such as a DICOMDIR or a report.

    Raises InputError for an image that is damaged, over the limit, or compressed in a way we cannot decode.
    """
    with open_image(source) as opened:
        return opened[1] if opened else None


def fingerprint(source: Path | bytes) -> str:
    """A hash of the file's whole content: the same after a move, and another after any change."""
    with _open_stream(source) as stream:
        return _digest(stream)


@contextmanager
def open_image(source: Path | bytes) -> Iterator[tuple[ImageFile, ImageInfo] | None]:
    """The open file and its description. Whatever a decoder raises within becomes an InputError."""
    with _open_stream(source) as stream, silence():
        head = stream.read(132)
        stream.seek(0)
        try:
            file = _parse(head, stream)
            yield (file, replace(file.info, fingerprint=_digest(stream))) if file else None
        except SpineError:
            raise
        except MemoryError:
            raise InputError("There is not enough free memory to read the image.") from None
        except Exception:
            # Decoders raise all kinds of errors, and their messages can quote a patient's details.
            raise InputError(DAMAGED) from None


def _parse(head: bytes, stream: BinaryIO) -> ImageFile | None:
    # DICOM comes first, because its preamble may hold a TIFF header.
    marked = head[128:] == b"DICM"
    if marked or head.startswith(_FIRST_DICOM_GROUPS):
        from spinegui.imaging.dicom.file import open_dicom

        return open_dicom(stream, marked)
    return pictures.open_picture(head, stream)


@contextmanager
def _open_stream(source: Path | bytes) -> Iterator[BinaryIO]:
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from None


def _digest(stream: BinaryIO) -> str:
    stream.seek(0)
    return hashlib.file_digest(stream, xxhash.xxh3_128).hexdigest()  # type: ignore[call-overload]
