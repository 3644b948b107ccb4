"""Small DICOM files for tests."""

from pathlib import Path

import numpy as np
from pydicom import Dataset, FileMetaDataset, uid


def write_dicom(path, pixels, *, syntax=uid.ExplicitVRLittleEndian, preamble=True, **tags):
    """Write (h, w) or (frames, h, w) pixels as a radiograph, and return the path.

    Tags go by their DICOM keywords and win over what the pixels imply; None removes one.
    With `SamplesPerPixel=3` the pixels are (h, w, 3).
    """
    pixels = np.asarray(pixels)
    shape = pixels.shape[:-1] if tags.get("SamplesPerPixel") == 3 else pixels.shape
    bits = tags.get("BitsStored", 8 * pixels.itemsize)
    defaults = {
        "SOPClassUID": uid.DigitalXRayImageStorageForPresentation,
        "SOPInstanceUID": uid.generate_uid(),
        "Modality": "DX",
        "Rows": shape[-2],
        "Columns": shape[-1],
        "NumberOfFrames": shape[0] if len(shape) == 3 else None,
        "SamplesPerPixel": 1,
        "PhotometricInterpretation": "MONOCHROME2",
        "BitsAllocated": 8 * pixels.itemsize,
        "BitsStored": bits,
        "HighBit": bits - 1,
        "PixelRepresentation": int(pixels.dtype.kind == "i"),
        "PixelData": pixels.astype(
            pixels.dtype.newbyteorder(">" if syntax == uid.ExplicitVRBigEndian else "<")
        ).tobytes(),
    }
    dataset = Dataset()
    for keyword, value in (defaults | tags).items():
        if value is not None:
            setattr(dataset, keyword, value)
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if preamble:
        dataset.file_meta = FileMetaDataset()
        dataset.file_meta.TransferSyntaxUID = syntax
        dataset.save_as(path, enforce_file_format=True)
    else:
        dataset.save_as(path, implicit_vr=syntax.is_implicit_VR, little_endian=syntax.is_little_endian)
    return path
