"""A pydicom plugin that decodes JPEG, JPEG-LS and JPEG 2000 through imagecodecs.

pydicom's own plugins do not serve: GDCM aborts the process on some damaged files and holds the GIL, which
freezes the window, and pylibjpeg-libjpeg is under the GPL.
"""

from __future__ import annotations

import io
from contextlib import suppress

import numpy as np
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import get_frame
from pydicom.pixels.decoders.base import Decoder, DecodeRunner
from pydicom.pixels.utils import get_j2k_parameters

from spinegui.records import Array
from spinegui.workers import CORES

_SYNTAXES = {
    *uid.JPEGTransferSyntaxes,
    *uid.JPEGLSTransferSyntaxes,
    *(uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K),
}


def is_available(syntax: str) -> bool:
    """Whether this plugin decodes a transfer syntax. pydicom calls it by this name."""
    return syntax in _SYNTAXES


def jpeg_decoder(syntax: uid.UID) -> Decoder:
    """Make a decoder that has this plugin alone."""
    decoder = Decoder(syntax)
    decoder.add_plugin("imagecodecs", (__name__, decode_frame.__name__))
    return decoder


def reduced_frame(header: Dataset, longest_side: int) -> Array | None:
    """The first frame's samples from JPEG 2000's coarse levels alone, or None if the file has none to give."""
    halvings = min(3, (max(header.Rows, header.Columns) // longest_side).bit_length() - 1)
    wavelets = header.file_meta.TransferSyntaxUID in uid.JPEG2000TransferSyntaxes
    if not wavelets or halvings < 1 or header.SamplesPerPixel > 1 or header.PixelRepresentation:
        return None
    frame = get_frame(header.PixelData, 0, number_of_frames=header.NumberOfFrames)
    coding = get_j2k_parameters(frame)
    try:
        image = Image.open(io.BytesIO(frame), formats=["JPEG2000"])
        if image.size != (header.Columns, header.Rows) or coding.get("is_signed", True):
            return None
        # Pillow rounds the reduced size to the nearest and OpenJPEG rounds it up, and the two must agree.
        image._size = (-(-image.width >> halvings) << halvings, -(-image.height >> halvings) << halvings)
        image.reduce = halvings  # type: ignore[assignment, method-assign]
        image.load()
    except OSError:
        return None
    samples = np.asarray(image)
    return samples >> (8 * samples.itemsize - coding["precision"])


def decode_frame(frame: bytes, runner: DecodeRunner) -> bytes:
    """Decode one frame for pydicom."""
    shape = (runner.rows, runner.columns, 3)[: 2 + (runner.samples_per_pixel > 1)]
    runner.set_option("planar_configuration", 0)
    # Decoding into an array of the header's size stops a frame that claims more from taking the memory.
    # Its type is the frame's own affair, and the codec refuses a wrong one before it starts.
    for dtype in ("u2", "u1", "i2", "i1"):
        with suppress(ValueError):
            samples = _decode(frame, runner, np.empty(shape, dtype)).astype(runner.pixel_dtype, copy=False)
            break
    else:
        raise ValueError("The frame does not fit the header.")
    if runner.pixel_representation and runner.transfer_syntax in uid.JPEGTransferSyntaxes:
        # JPEG knows no sign, and pydicom restores it only for the other two.
        unused = runner.bits_allocated - runner.bits_stored
        samples = samples << unused >> unused
    return samples.tobytes()


def _decode(frame: bytes, runner: DecodeRunner, out: Array) -> Array:
    import imagecodecs

    if runner.transfer_syntax in uid.JPEGLSTransferSyntaxes:
        return imagecodecs.jpegls_decode(frame, out=out)
    if runner.transfer_syntax in uid.JPEG2000TransferSyntaxes:
        return imagecodecs.jpeg2k_decode(frame, numthreads=CORES, out=out)
    # Colours are left as they are stored, for pydicom to convert by the header.
    stored = "RGB" if out.ndim == 3 else None
    return imagecodecs.jpeg_decode(frame, colorspace=stored, outcolorspace=stored, out=out)
