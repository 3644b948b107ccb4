"""What is known of an image file without decoding it."""

import hmac
from dataclasses import dataclass, field

from spinegui.errors import InputError, LimitError
from spinegui.records import MAX_PIXELS, Facing, Unit, Value

SIMULATED_MARK = b"SIMULATED radiograph, made by spinegui"
"""The comment inside each of the demo's image files."""

OLDEST = 90
"""Few people are older, so a greater age could identify someone."""

TOO_LARGE = f"The image is over the limit of {MAX_PIXELS // 1_000_000} megapixels. Crop it or scale it down."
DAMAGED = "The image is truncated or damaged. Copy or export it again."


@dataclass(frozen=True, slots=True)
class ImageInfo:
    """An image's size, pose and origin. It holds no patient's name, id or birth date."""

    width: int
    height: int
    """Both after EXIF orientation."""
    spacing: tuple[float, float] = (1.0, 1.0)
    """Width and height of a pixel, in `unit`. For `px` the width is 1."""
    unit: Unit = "px"
    facing: Facing | None = None
    turns: int = 0
    """Both as in `records.Film`."""
    unfit: str | None = None
    """Why the header shows that this is no lateral radiograph of a spine, if it does."""
    burned_in: bool = False
    """The header says that the pixels have lettering which identifies the patient."""
    frames: int = 1
    patient: bytes | None = field(default=None, repr=False)
    """Equal for one patient's files. A guessed name could be tried against it, so store `patient_code`."""
    age: int | None = None
    """In years, and at most 90."""
    sex: str | None = None
    fingerprint: str = ""
    simulated: bool = False
    exported: bool = False
    """A figure or other picture that spinegui wrote, and named itself the `Software` of."""

    @property
    def attributes(self) -> dict[str, Value]:
        """What the header gives to its film."""
        return {name: value for name, value in (("age", self.age), ("sex", self.sex)) if value is not None}

    def patient_code(self, secret: bytes) -> str | None:
        """Twelve hex digits that are equal for one patient and one secret, and tell nothing without it."""
        return hmac.digest(secret, self.patient, "sha256")[:6].hex() if self.patient else None


def check_size(width: int, height: int) -> None:
    """Refuse an image that is empty or over the limit."""
    if width * height > MAX_PIXELS:
        raise LimitError(TOO_LARGE)
    if min(width, height) < 1:
        raise InputError(DAMAGED)
