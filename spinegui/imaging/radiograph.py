"""A decoded radiograph."""

from dataclasses import dataclass

from spinegui.imaging.info import ImageInfo
from spinegui.imaging.window import Window
from spinegui.records import Array


@dataclass(frozen=True, slots=True, eq=False)
class Radiograph:
    """An image's pixels, with its windows and what its header says."""

    pixels: Array
    """(h, w) uint8 or uint16, C-contiguous, bone bright: the file's first frame."""
    windows: tuple[Window, ...]
    """Those of the file's own windows that show a picture, in the units of `pixels`."""
    default_window: Window
    info: ImageInfo
