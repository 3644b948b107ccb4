"""DICOM files, through pydicom: finding the image, checking that it is whole, and decoding it."""

import io
from typing import BinaryIO

import numpy as np
import pydicom
from pydicom import Dataset, uid
from pydicom.dataelem import RawDataElement
from pydicom.pixels import apply_color_lut, apply_modality_lut, get_decoder
from pydicom.pixels.decoders.base import Decoder

from spinegui.errors import InputError
from spinegui.imaging.dicom import jpeg
from spinegui.imaging.dicom.elements import numbers
from spinegui.imaging.dicom.header import describe, is_negative, padding, stated_windows
from spinegui.imaging.dicom.views import why_unfit
from spinegui.imaging.greys import luminance, to_unsigned
from spinegui.imaging.info import DAMAGED, check_size
from spinegui.imaging.silence import silence_logs
from spinegui.imaging.window import Window
from spinegui.records import Array

silence_logs("pydicom")

_PIXEL_KEYWORDS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
_UNDEFINED_LENGTH = 0xFFFFFFFF


def open_dicom(stream: BinaryIO, marked: bool) -> "Dicom | None":
    """Open a DICOM image.

    None for a DICOM file with no image, and for a file not `marked` with "DICM" that is no DICOM.
    """
    try:
        header = pydicom.dcmread(stream, force=True, defer_size="16 KB")
    except Exception:
        if marked:
            raise
        return None
    if any(keyword in header for keyword in _PIXEL_KEYWORDS):
        return Dicom(header, stream.seek(0, io.SEEK_END))
    if why_unfit(header):  # Whole or not, it would be of no use.
        return None
    kind = header.get("SOPClassUID") or header.file_meta.get("MediaStorageSOPClassUID")
    # pydicom gives an empty data set when the file ends within compressed pixels.
    if "Image Storage" in getattr(kind, "name", "") or (marked and not kind):
        raise InputError(DAMAGED)
    return None


class Dicom:
    """A DICOM image, as an `ImageFile`."""

    def __init__(self, header: Dataset, file_size: int) -> None:
        self._header = header
        check_size(header.Columns, header.Rows)
        if not header.file_meta.get("TransferSyntaxUID"):
            implicit, little = header.original_encoding
            explicit = uid.ExplicitVRLittleEndian if little else uid.ExplicitVRBigEndian
            header.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if implicit else explicit
        self._syntax = header.file_meta.TransferSyntaxUID
        self._decoder = _decoder(self._syntax)
        self._check_whole(file_size)
        self.info = describe(header)

    def decode(self, longest_side: int | None = None) -> tuple[Array, list[Window]]:
        header = self._header
        header.add_new("NumberOfFrames", "IS", self.info.frames)  # The file's own may be malformed.
        samples = jpeg.reduced_frame(header, longest_side) if longest_side else None
        # A reduced frame blends padding into the anatomy beside it.
        if samples is None or padding(header, samples) is not None:
            plugin = "pydicom" if self._syntax == uid.RLELossless else ""
            samples = self._decoder.as_array(header, index=0, decoding_plugin=plugin)[0]
        if header.PhotometricInterpretation == "PALETTE COLOR":
            return luminance(apply_color_lut(samples, header)), []
        if header.SamplesPerPixel > 1:
            return to_unsigned(luminance(samples))[0], []

        padded = padding(header, samples)
        slope = next(iter(numbers(header, "RescaleSlope")), 1) or 1
        intercept = next(iter(numbers(header, "RescaleIntercept")), 0)
        if header.get("ModalityLUTSequence"):
            samples, slope, intercept = apply_modality_lut(samples.astype(np.int32), header), 1, 0
        pixels, gain, offset = to_unsigned(samples)
        if is_negative(header, slope):
            top = 2 ** max(int(pixels.max()).bit_length(), min(header.get("BitsStored", 0), 16)) - 1
            pixels, gain, offset = top - pixels, -gain, top - offset
        if padded is not None:
            pixels = np.where(padded, pixels[~padded].min(), pixels)
        # The file's windows are in rescaled units: sample * slope + intercept.
        gain /= slope
        return pixels, [window.mapped(gain, offset - intercept * gain) for window in stated_windows(header)]

    def _check_whole(self, file_size: int) -> None:
        header = self._header
        element = header.get_item(next(key for key in _PIXEL_KEYWORDS if key in header), keep_deferred=True)
        # A deflated file has been inflated by now, and compressed pixels have been followed to their end.
        if not isinstance(element, RawDataElement) or element.length == _UNDEFINED_LENGTH:
            return
        frame = header.Rows * header.Columns * header.BitsAllocated // 8
        cut = not self._syntax.is_deflated and element.value_tell + element.length > file_size
        if cut or (not self._syntax.is_encapsulated and element.length < frame):
            raise InputError(DAMAGED)


def _decoder(syntax: uid.UID) -> Decoder:
    if jpeg.is_available(syntax):
        return jpeg.jpeg_decoder(syntax)
    if syntax in (*uid.UncompressedTransferSyntaxes, uid.RLELossless):
        return get_decoder(syntax)
    raise InputError(
        f"The transfer syntax {syntax.name if syntax.is_valid else 'of the file'} cannot be decoded. "
        "Export the image uncompressed, or as JPEG, JPEG-LS or JPEG 2000."
    )
