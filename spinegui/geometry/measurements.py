"""The list of measurements, of bodies and of discs. docs/reference.md has the definitions.

All follow from upright landmarks alone, so that a user's correction of one always counts. To add a
measurement, add an entry to `MEASUREMENTS`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from spinegui.geometry.height_loss import height_loss
from spinegui.geometry.outlines import as_complex, unit
from spinegui.geometry.roots import PLAIN_CORNERS, beyond_plain, spur_step
from spinegui.records import Array, Corner

_POSTERIOR, _MIDDLE, _ANTERIOR = range(3)
"""The rows of landmarks 1, 2 and 3. Those of the lower endplate are 3 more."""
_SPUR_ROWS = {"superior": (0, 2, 7), "inferior": (3, 5, 8)}
"""The posterior corner, the spur's root and its tip."""

_DENS_HEIGHTS = (1.55, 1.8)
"""Between these heights, over the lower endplate's length, a body passes from an ordinary one to C2 with its dens."""
_LEAST_SPUR = 0.025
"""A shorter spur, in depths, has no direction to speak of."""


@dataclass(frozen=True, slots=True)
class Measurement:
    """One number that every shape has."""

    name: str
    title: str
    """What a person reads in place of the name."""
    unit: Literal["length", "ratio", "degrees"]
    """A length is in the film's unit."""
    function: Callable[..., Array]
    """Gives (n,) values from (n, 9, 2) landmarks; for a disc, from those of the upper and of the lower body."""
    corner: Corner | None = None
    """The anterior corner whose spur it measures. A disc's also needs the corner that faces this one."""
    of_disc: bool = False
    """Whether it describes the disc below the shape."""
    of_film: bool = False
    """Whether it needs the film's other bodies. The table of shapes then gives `function` what it takes."""
    of_middle: bool = False
    """Whether it is taken at the middle of the endplates, which a shape of four corners does not have."""


def depths(landmarks: Array) -> Array:
    """Gives the mean length of the two endplates, 1 to 3 and 4 to 6, from (..., 9, 2) landmarks.

    C2 has only the lower one.
    """
    z = as_complex(landmarks)
    top, base = abs(z[..., 2] - z[..., 0]), abs(z[..., 5] - z[..., 3])
    return base + _upper_endplate_share(landmarks) * (top - base) / 2


def _upper_endplate_share(landmarks: Array) -> Array:
    """1 for a body whose top is an endplate, falling to 0 for one so tall that its top is a dens."""
    z = as_complex(landmarks)
    tallest = np.maximum(_height(_POSTERIOR, landmarks), _height(_ANTERIOR, landmarks))
    return np.interp(tallest / (abs(z[..., 5] - z[..., 3]) + 1e-300), _DENS_HEIGHTS, (1, 0))


def _height(place: int, landmarks: Array) -> Array:
    z = as_complex(landmarks)
    return abs(z[..., place] - z[..., place + 3])


def _height_ratio(place: int, landmarks: Array) -> Array:
    return _height(place, landmarks) / _height(_POSTERIOR, landmarks)


def _spur_step(corner: Corner, landmarks: Array) -> Array:
    step = spur_step(*as_complex(landmarks)[:, _SPUR_ROWS[corner]].T)
    return step if corner == "superior" else step.conj()


def _spur_length(corner: Corner, landmarks: Array) -> Array:
    back, root, _ = as_complex(landmarks)[:, _SPUR_ROWS[corner]].T
    length = np.maximum(beyond_plain(_spur_step(corner, landmarks), corner), 0) * abs(root - back)
    return length * _upper_endplate_share(landmarks) if corner == "superior" else length


def _spur_ratio(corner: Corner, landmarks: Array) -> Array:
    return _spur_length(corner, landmarks) / depths(landmarks)


def _spur_angle(corner: Corner, landmarks: Array) -> Array:
    degrees = np.angle(_spur_step(corner, landmarks), deg=True)
    return np.where(_spur_ratio(corner, landmarks) > _LEAST_SPUR, degrees, np.nan)


def disc_frame(upper: Array, lower: Array) -> tuple[Array, Array]:
    """The complex centre of a disc, and its forward direction midway between its two endplates."""
    roof, floor = as_complex(upper)[..., [3, 5]], as_complex(lower)[..., [0, 2]]
    forward = unit(roof[..., 1] - roof[..., 0]) + unit(floor[..., 1] - floor[..., 0])
    return (roof + floor).mean(axis=-1) / 2, unit(forward)


def _disc_heights(upper: Array, lower: Array) -> Array:
    """(n, 3) the heights across the disc, from the back. From point to point, a slip would count as height."""
    _, forward = disc_frame(upper, lower)
    return ((as_complex(lower)[:, :3] - as_complex(upper)[:, 3:6]) * forward.conj()[:, None]).imag


def _disc_height(place: int, upper: Array, lower: Array) -> Array:
    return _disc_heights(upper, lower)[:, place]


def _disc_height_ratio(upper: Array, lower: Array) -> Array:
    return _disc_heights(upper, lower).mean(axis=1) / depths(upper)


def _disc_angle(upper: Array, lower: Array) -> Array:
    above, below = as_complex(upper), as_complex(lower)
    return np.angle((below[:, 2] - below[:, 0]) / (above[:, 5] - above[:, 3]), deg=True)


def _slip_ratio(upper: Array, lower: Array) -> Array:
    """Gives Taillard's slip, over the whole endplate: past landmark 3 to the corner, but not up a spur."""
    above, below = as_complex(upper), as_complex(lower)
    to_corner = _spur_step("superior", lower).real.clip(0, PLAIN_CORNERS["superior"])
    return ((above[:, 3] - below[:, 0]) / (below[:, 2] - below[:, 0])).real / (1 + to_corner)


def _disc_spur_ratio(upper: Array, lower: Array) -> Array:
    return np.minimum(_spur_ratio("inferior", upper), _spur_ratio("superior", lower))


_of_disc = partial(Measurement, of_disc=True)

MEASUREMENTS = {each.name: each for each in (
    Measurement("posterior_height", "Posterior height", "length", partial(_height, _POSTERIOR)),
    Measurement("middle_height", "Middle height", "length", partial(_height, _MIDDLE), of_middle=True),
    Measurement("anterior_height", "Anterior height", "length", partial(_height, _ANTERIOR)),
    Measurement("depth", "Depth", "length", depths),
    Measurement("wedge_ratio", "Wedge ratio", "ratio", partial(_height_ratio, _ANTERIOR)),
    Measurement("biconcavity_ratio", "Biconcavity ratio", "ratio", partial(_height_ratio, _MIDDLE), of_middle=True),
    Measurement("height_loss", "Height loss", "ratio", height_loss, of_film=True),
    Measurement("superior_spur_length", "Upper spur length", "length", partial(_spur_length, "superior"), "superior"),
    Measurement("superior_spur_ratio", "Upper spur ÷ depth", "ratio", partial(_spur_ratio, "superior"), "superior"),
    Measurement("superior_spur_angle", "Upper spur angle", "degrees", partial(_spur_angle, "superior"), "superior"),
    Measurement("inferior_spur_length", "Lower spur length", "length", partial(_spur_length, "inferior"), "inferior"),
    Measurement("inferior_spur_ratio", "Lower spur ÷ depth", "ratio", partial(_spur_ratio, "inferior"), "inferior"),
    Measurement("inferior_spur_angle", "Lower spur angle", "degrees", partial(_spur_angle, "inferior"), "inferior"),
    _of_disc("disc_posterior_height", "Posterior disc height", "length", partial(_disc_height, _POSTERIOR)),
    _of_disc("disc_middle_height", "Middle disc height", "length", partial(_disc_height, _MIDDLE), of_middle=True),
    _of_disc("disc_anterior_height", "Anterior disc height", "length", partial(_disc_height, _ANTERIOR)),
    _of_disc("disc_height_ratio", "Disc height ÷ depth", "ratio", _disc_height_ratio),
    _of_disc("disc_angle", "Disc angle", "degrees", _disc_angle),
    _of_disc("slip_ratio", "Slip ratio", "ratio", _slip_ratio),
    _of_disc("disc_spur_ratio", "Lesser disc spur ÷ depth", "ratio", _disc_spur_ratio, "inferior"),
)}  # fmt: skip
BODY_MEASUREMENTS = {name: each for name, each in MEASUREMENTS.items() if not (each.of_disc or each.of_film)}
DISC_MEASUREMENTS = {name: each for name, each in MEASUREMENTS.items() if each.of_disc}


@np.errstate(all="ignore")
def measure(landmarks: Array) -> dict[str, Array]:
    """Takes every measurement of bodies, from their (n, 9, 2) landmarks. Lengths keep the landmarks' unit."""
    return {name: each.function(landmarks) for name, each in BODY_MEASUREMENTS.items()}


@np.errstate(all="ignore")
def measure_discs(upper: Array, lower: Array) -> dict[str, Array]:
    """Takes every measurement of discs, from the (n, 9, 2) landmarks of the bodies above and below them."""
    return {name: each.function(upper, lower) for name, each in DISC_MEASUREMENTS.items()}
