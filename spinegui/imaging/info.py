"""What is known of an image file without decoding it."""

from dataclasses import dataclass

from spinegui.errors import InputError, LimitError
from spinegui.records import MAX_PIXELS, Facing, Unit

SIMULATED_MARK = b"SIMULATED radiograph, made by spinegui"
"""The comment inside each of the demo's image files."""

TOO_LARGE = f"The image is over the limit of {MAX_PIXELS // 1_000_000} megapixels. Crop it or scale it down."
DAMAGED = "The image is truncated or damaged. Copy or export it again."


@dataclass(frozen=True, slots=True)
class ImageInfo:
    """Holds no patient detail, so any of it may be shown or logged."""

    width: int
    height: int
    """Both after EXIF orientation."""
    spacing: tuple[float, float] = (1.0, 1.0)
    """Width and height of a pixel, in `unit`. For `px` the width is 1."""
    unit: Unit = "px"
    facing: Facing | None = None
    turns: int = 0
    """Both as in `records.Film`."""
    frontal: bool = False
    frames: int = 1
    patient: str | None = None
    """Equal for one patient's files within this process, and meaningless outside it."""
    fingerprint: str = ""
    simulated: bool = False


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise LimitError(TOO_LARGE)
    if min(width, height) < 1:
        raise InputError(DAMAGED)
