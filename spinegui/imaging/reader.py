"""Reading a radiograph's pixels, at full depth and with bone bright."""

from pathlib import Path

import numpy as np
from PIL import Image

from spinegui.errors import InputError
from spinegui.imaging.display import percentile_window, render, usable_windows
from spinegui.imaging.image_file import open_image
from spinegui.imaging.info import ImageInfo
from spinegui.imaging.radiograph import Radiograph
from spinegui.records import Array


def read_radiograph(source: Path | bytes) -> Radiograph:
    """Decode an image. Raises InputError with the cause. Safe to call from several threads."""
    return _read(source, None)


def read_preview(source: Path | bytes, longest_side: int) -> tuple[Array, ImageInfo]:
    """The whole image as (h, w) uint8 in its default window, shrunk to at most `longest_side`."""
    small = _read(source, longest_side)
    scale = min(1, longest_side / max(small.info.width, small.info.height))
    size = (max(1, round(small.info.width * scale)), max(1, round(small.info.height * scale)))
    # Four samples each way are enough to average the noise out of a preview's pixel.
    step = max(1, max(small.pixels.shape) // (4 * longest_side))
    grey = render(small.pixels[step // 2 :: step, step // 2 :: step], small.default_window)
    return np.array(Image.fromarray(grey).resize(size, Image.Resampling.HAMMING)), small.info


def _read(source: Path | bytes, longest_side: int | None) -> Radiograph:
    with open_image(source) as opened:
        if opened is None:
            raise InputError("The file is not an image. DICOM, PNG, TIFF, JPEG, BMP and WebP can be opened.")
        file, info = opened
        pixels, stated = file.decode(longest_side)
    windows = usable_windows(pixels, stated)
    default = windows[0] if windows else percentile_window(pixels)
    return Radiograph(np.ascontiguousarray(pixels), windows, default, info)
