"""Heights, ratios and spurs of vertebral bodies. docs/geometry.md has the definitions."""

from typing import Literal

import numpy as np

from spinegui.geometry.outlines import as_complex, unit
from spinegui.records import Array

MEASUREMENTS: dict[str, Literal["length", "ratio", "degrees"]] = {
    "posterior_height": "length",
    "middle_height": "length",
    "anterior_height": "length",
    "depth": "length",
    "wedge_ratio": "ratio",
    "biconcavity_ratio": "ratio",
    "superior_spur_length": "length",
    "superior_spur_ratio": "ratio",
    "superior_spur_angle": "degrees",
    "inferior_spur_length": "length",
    "inferior_spur_ratio": "ratio",
    "inferior_spur_angle": "degrees",
}


_PLAIN_UPPER, _PLAIN_LOWER = 0.063, 0.08
"""How far, in depths, landmarks 8 and 9 lie from 3 and 6 on an ordinary NHANES body."""
_RISES, _PLAIN_SHARES = (-0.2, -0.06, 0.0, 0.14), (0.5, 1.0, 1.0, 0.4)
"""The further a tip lies from the endplate's line, in depths towards the disc, the less of a plain corner lies
between it and the root."""
_LEAST_SPUR = 0.025
"""A shorter spur, in depths, has no direction to speak of."""


def depths(landmarks: Array) -> Array:
    """(...) the mean length of the two endplates, 1 to 3 and 4 to 6, from (..., 9, 2) landmarks."""
    z = as_complex(landmarks)
    return (abs(z[..., 2] - z[..., 0]) + abs(z[..., 5] - z[..., 3])) / 2


def measure(landmarks: Array) -> dict[str, Array]:
    """(n,) values for each name in `MEASUREMENTS`. Lengths are in the unit of the input.

    Everything follows from the (n, 9, 2) landmarks, so that a user's correction of one always counts.
    """
    z = as_complex(landmarks)
    posterior, middle, anterior = abs(z[:, :3] - z[:, 3:6]).T
    depth = depths(landmarks)
    with np.errstate(all="ignore"):
        values = [posterior, middle, anterior, depth, anterior / posterior, middle / posterior]
        for back, front, tip, plain, sign in ((0, 2, 7, _PLAIN_UPPER, -1), (3, 5, 8, _PLAIN_LOWER, 1)):
            spur = (z[:, tip] - z[:, front]) * unit(z[:, front] - z[:, back]).conj() / depth
            ratio = np.maximum(abs(spur) - plain * np.interp(sign * spur.imag, _RISES, _PLAIN_SHARES), 0)
            angle = np.where(ratio > _LEAST_SPUR, sign * np.angle(spur, deg=True), np.nan)
            values += [ratio * depth, ratio, angle]
    return dict(zip(MEASUREMENTS, values, strict=True))
