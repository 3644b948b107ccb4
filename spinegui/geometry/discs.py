"""Which bodies face each other across a disc. docs/method.md has the rules."""

import numpy as np

from spinegui.geometry.measurements import measure_discs
from spinegui.geometry.outlines import as_complex
from spinegui.geometry.stack import find_stack
from spinegui.records import Array

_OVERLAP, _SURELY_A_DISC, _WIDEST = -0.15, 0.6, 0.7
"""Heights of a gap, in depths. Between the last two it may also be a collapsed body with both its discs."""
_STANDING_OUT = 0.22
"""A gap that is so much higher than those above and below it holds a flat body, unless the levels deny it."""
_MOST_SLIP, _MOST_DEGREES = 0.8, 50


def find_discs(landmarks: Array, films: Array, levels: Array) -> tuple[Array, Array]:
    """Pairs bodies by place, from (n, 9, 2) landmarks, (n,) film numbers and (n,) level numbers or NaN.

    Gives the (k,) upper and the (k,) lower bodies. Two that may have a body between them are no pair.
    """
    column = find_stack(as_complex(landmarks)[:, [0, 2, 5, 3]], films)
    upper, lower = column.upper, column.lower
    measured = measure_discs(landmarks[upper], landmarks[lower])
    gaps, steps = measured["disc_height_ratio"], levels[lower] - levels[upper]
    facing = np.flatnonzero(
        (gaps > _OVERLAP)
        & (gaps < np.where(steps == 1, _WIDEST, _SURELY_A_DISC))
        & ~(steps > 1)
        & (abs(measured["slip_ratio"]) < _MOST_SLIP)
        & (abs(measured["disc_angle"]) < _MOST_DEGREES)
    )
    # A body that was outlined twice shares its neighbour, which keeps the outline that sits best on it.
    facing = facing[np.argsort(np.hypot(gaps, measured["slip_ratio"])[facing], kind="stable")]
    kept = np.sort(facing[np.unique(lower[facing], return_index=True)[1]])
    upper, lower, gaps, steps = upper[kept], lower[kept], gaps[kept], steps[kept]

    gap_above, gap_below = np.full((2, len(landmarks)), np.nan)
    gap_above[lower], gap_below[upper] = gaps, gaps
    stands_out = (gaps - np.fmax(gap_above[upper], gap_below[lower]) > _STANDING_OUT) & (steps != 1)
    return upper[~stands_out], lower[~stands_out]
