"""Which bodies face each other across a disc. docs/discs.md has the rules."""

import numpy as np

from spinegui.geometry.measurements import measure_discs
from spinegui.geometry.outlines import as_complex
from spinegui.geometry.stack import find_stack
from spinegui.records import Array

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
