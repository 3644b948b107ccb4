"""The discs between bodies: which bodies face each other, and what lies between them.

docs/discs.md has the definitions. Landmarks are upright, and the upper body's come first.
"""

from typing import Literal

import numpy as np

from spinegui.geometry.measurements import depths, measure
from spinegui.geometry.outlines import as_complex, unit
from spinegui.geometry.stack import find_stack
from spinegui.records import Array

DISC_MEASUREMENTS: dict[str, Literal["length", "ratio", "degrees"]] = {
    "disc_posterior_height": "length",
    "disc_middle_height": "length",
    "disc_anterior_height": "length",
    "disc_height_ratio": "ratio",
    "disc_angle": "degrees",
    "slip_ratio": "ratio",
    "disc_spur_ratio": "ratio",
}

_OVERLAP, _SURELY_A_DISC, _WIDEST = -0.15, 0.6, 0.7
"""Heights of a gap, in depths. Between the last two it may also be a collapsed body with both its discs."""
_MOST_SLIP, _MOST_DEGREES = 0.8, 50


def find_discs(landmarks: Array, films: Array, levels: Array) -> tuple[Array, Array]:
    """(k,) upper and (k,) lower bodies, from (n, 9, 2) landmarks, (n,) film numbers and (n,) level numbers.

    Bodies are paired by place. The levels, NaN where unknown, only decide about an unusually wide gap.
    """
    column = find_stack(as_complex(landmarks)[:, [0, 2, 5, 3]], films)
    upper, lower = column.upper, column.lower
    measured = measure_discs(landmarks[upper], landmarks[lower])
    gaps = measured["disc_height_ratio"]
    facing = np.flatnonzero(
        (gaps > _OVERLAP)
        & (gaps < np.where(levels[lower] - levels[upper] == 1, _WIDEST, _SURELY_A_DISC))
        & (abs(measured["slip_ratio"]) < _MOST_SLIP)
        & (abs(measured["disc_angle"]) < _MOST_DEGREES)
    )
    # A body that was outlined twice shares its neighbour, which keeps the outline that sits best on it.
    facing = facing[np.argsort(np.hypot(gaps, measured["slip_ratio"])[facing], kind="stable")]
    kept = np.sort(facing[np.unique(lower[facing], return_index=True)[1]])
    return upper[kept], lower[kept]


def disc_frame(upper: Array, lower: Array) -> tuple[Array, Array]:
    """The complex centre of a disc, and its forward direction midway between its two endplates."""
    roof, floor = as_complex(upper)[..., [3, 5]], as_complex(lower)[..., [0, 2]]
    forward = unit(roof[..., 1] - roof[..., 0]) + unit(floor[..., 1] - floor[..., 0])
    return (roof + floor).mean(axis=-1) / 2, unit(forward)


def measure_discs(upper: Array, lower: Array) -> dict[str, Array]:
    """(k,) values for each name in `DISC_MEASUREMENTS`, from two (k, 9, 2) sets of landmarks."""
    roof, floor = as_complex(upper)[:, 3:6], as_complex(lower)[:, :3]
    _, forward = disc_frame(upper, lower)
    with np.errstate(all="ignore"):
        # Across the disc and not from point to point, or a slip would count as height.
        heights = ((floor - roof) / forward[:, None]).imag
        along_floor = floor[:, 2] - floor[:, 0]
        angle = np.angle(along_floor / (roof[:, 2] - roof[:, 0]), deg=True)
        slip = ((roof[:, 0] - floor[:, 0]) / along_floor).real
        spurs = measure(upper)["inferior_spur_ratio"], measure(lower)["superior_spur_ratio"]
        values = [*heights.T, heights.mean(axis=1) / depths(upper), angle, slip, np.minimum(*spurs)]
    return dict(zip(DISC_MEASUREMENTS, values, strict=True))
