"""What every reader does with an outline's vertices: checks them, and recognises four bare corners."""

from typing import Any

import numpy as np

from spinegui.errors import InputError, LimitError
from spinegui.formats.found import FoundShape
from spinegui.records import MAX_VERTICES, Array

_NOT_PAIRS = "its points are not all pairs of numbers."


def check_count(count: int) -> None:
    if count > MAX_VERTICES:
        raise LimitError(f"it has {count:,} vertices, and the limit is {MAX_VERTICES:,}. Simplify it.")
    if count < 3:
        raise InputError(f"an outline needs at least 3 vertices, and it has {count}.")


def as_points(values: Any) -> Array:
    """(n, 2) float64 from a list of [x, y] pairs, as JSON gives it."""
    try:
        points = np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        points = np.empty(0)
    if points.ndim != 2 or points.shape[1] != 2 or not np.isfinite(points).all():
        raise InputError(_NOT_PAIRS)
    return points


def as_outline(values: Any) -> Array:
    if isinstance(values, list):
        check_count(len(values))
    return as_points(values)


def as_flat_outline(values: Any) -> Array:
    """From a list x1, y1, x2, y2 and so on."""
    if not isinstance(values, list) or len(values) % 2:
        raise InputError(_NOT_PAIRS)
    check_count(len(values) // 2)
    return as_points(list(zip(values[::2], values[1::2], strict=True)))


def mark_corners(shape: FoundShape) -> FoundShape:
    """An imported outline of four distinct vertices becomes `corners only`, in ring order."""
    if shape.source in ("imported", "corners only") and len(shape.outline) <= 10:
        corners = list(dict.fromkeys(map(tuple, shape.outline.tolist())))
        if len(corners) == 4:
            shape.source = "corners only"
            for order in ([0, 2, 1, 3], [0, 1, 3, 2]):
                # At most one of the three rings through four points is convex; the other two cross.
                if _is_convex(ring := np.array(corners)[order]):
                    shape.outline = ring
    return shape


def _is_convex(ring: Array) -> bool:
    edges = np.roll(ring, -1, axis=0) - ring
    with np.errstate(all="ignore"):
        turns = edges[:, 0] * np.roll(edges[:, 1], -1) - edges[:, 1] * np.roll(edges[:, 0], -1)
    return bool((turns > 0).all() or (turns < 0).all())
