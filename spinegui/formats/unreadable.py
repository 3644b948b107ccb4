"""Formats that people bring and that cannot be imported: their names, and what to do instead."""

import re
from typing import Any

from spinegui.formats.json_values import dict_of, list_of

_UNPACK = "Unpack it, and import the folder."
_AS_PICTURES = "Save the radiograph as DICOM, PNG or TIFF, and each mask as PNG."
_AS_COCO = "Export it in COCO format."

_BY_BYTES = {
    # First, since a DICOM file's preamble may be any other format's header. Images never get this far.
    rb".{128}DICM.*1\.2\.840\.10008\.5\.1\.4\.1\.1\.11\.": (
        "a DICOM presentation state, which says how to show an image and holds none. Import the image itself."
    ),
    rb".{128}DICM.*1\.2\.840\.10008\.5\.1\.4\.1\.1\.88\.": "a DICOM report, which holds no image.",
    rb".{128}DICM.*1\.2\.840\.10008\.1\.3\.10": "a DICOMDIR, which only lists images. Import its folder.",
    rb".{128}DICM": "a DICOM file that holds no radiograph and no table.",
    rb"PAR1|ARROW1|RD[XAB][23]\n|X\n\0\0\0[\2\3]": "a Parquet, Arrow or R data file. Save the table as CSV.",
    rb"%PDF-": "a PDF file. Save a table as CSV, and a radiograph as DICOM, PNG or TIFF.",
    rb"7z\xbc\xaf": f"a 7-Zip archive. {_UNPACK}",
    rb"Rar!\x1a": f"a RAR archive. {_UNPACK}",
    rb".{257}ustar": f"a tar archive. {_UNPACK}",
    rb".{344}n[+i]1\0|.{4}n[+i]2\0": f"a NIfTI image. {_AS_PICTURES}",
    rb"NRRD000": f"an NRRD image. {_AS_PICTURES}",
    rb"ObjectType ?= ?Image": f"a MetaImage file. {_AS_PICTURES}",
    rb"\x89HDF|MATLAB \d|\x93NUMPY": "an HDF5, MATLAB or NumPy file. Save outlines as a table, and masks as PNG.",
    rb"Iout\0": "an ImageJ selection. Save it with File > Save As > XY Coordinates, or as a mask.",
    rb".{4}ftyp(hei[cx]|mif1|avif)": "a HEIC or AVIF picture. Save it as PNG or JPEG.",
    rb"(\xef\xbb\xbf)?(<\?xml.*?\?>)?\s*<annotation[\s>]": "a Pascal VOC file, whose boxes are no outlines.",
}

ZIP = f"It is a zip archive. {_UNPACK}"


def unreadable_by_bytes(start: bytes) -> str | None:
    """Name the format from a file's first 512 bytes, decompressed, if it is one of these."""
    return next((f"It is {what}" for how, what in _BY_BYTES.items() if re.match(how, start, re.DOTALL)), None)


def unreadable_by_json(document: Any) -> str | None:
    """Name the format of a parsed JSON file, if it is one of these."""
    first = dict_of(next(iter(list_of(document)), None))
    if first.keys() >= {"annotations", "data"}:
        return f"It is a Label Studio export. {_AS_COCO}"
    if first.keys() >= {"image_id", "category_id"}:
        return (
            "It is a list of COCO results, which names no images. Add them to a COCO file as its annotations."
        )
    if dict_of(document).keys() >= {"objects", "size"}:
        return f"It is a Supervisely annotation. {_AS_COCO}"
    return None
