"""Where an endplate ends and a spur begins: the place of landmarks 3 and 6.

Points are complex. The endplate is the upper one, or is mirrored so that it seems to be.
"""

import numpy as np

from spinegui.geometry.outlines import unit
from spinegui.records import Array

PLAIN_CORNERS = {"superior": 0.063, "inferior": 0.08}
"""How far landmarks 8 and 9 lie from 3 and 6 on an ordinary NHANES body, as a share of the endplate."""

SETBACKS = (0.14, 0.46)
"""By what share of the wall's hollow a plain corner's root lies further behind it than on a flat wall.
From scripts/fit_landmarks.py, on the NHANES 2013-2014 readers' points."""
_FLAT_SETBACK = 1 / 24
"""How far it lies behind the corner of a flat wall, as a share of the endplate."""
_ONSET = 2.5
"""A spur takes the root back from that plain place so many times as fast as it grows, until it measures in full."""


def spur_step(back: Array, root: Array, tip: Array) -> Array:
    """Gives the step from root to tip, as a share of the endplate: forwards, and towards the disc."""
    return ((tip - root) / (root - back)).conj()


def beyond_plain(step: Array, corner: str) -> Array:
    """Gives how much longer a `spur_step` is than a plain corner's; it is negative for a shorter one.

    A tip that lies down the wall is no further out for that, so only a rise counts.
    """
    return np.hypot(np.maximum(step.real, 0), np.maximum(step.imag, 0)) - PLAIN_CORNERS[corner]


def find_roots(plate: Array, wall: Array, sizes: Array, corner: str, setback: float) -> Array:
    """Finds the (n,) shares of endplates' arcs from which their spurs measure these (n,) sizes.

    `plate` is (n, k) even points from the posterior corner to the tip, and `wall` those from tip to tip.
    """
    hollow = ((wall - wall[:, :1]) * unit(wall[:, -1:] - wall[:, :1]).conj()).imag.max(1)
    plain = _FLAT_SETBACK + setback * hollow / abs(plate[:, -1] - plate[:, 0]) - PLAIN_CORNERS[corner]
    wanted = np.minimum(plain + _ONSET * sizes, sizes)[:, None]

    steps = plate.shape[1] - 1
    from_tip = plate[:, : steps // 3 : -1]
    found = np.maximum.accumulate(beyond_plain(spur_step(plate[:, :1], from_tip, plate[:, -1:]), corner), 1)
    passed = ((wanted - found[:, :-1]) / (np.diff(found) + 1e-12)).clip(0, 1).sum(1)
    return 1 - passed / steps
