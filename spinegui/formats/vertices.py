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


def as_keypoints(values: list[Any], step: int) -> Array:
    """(n, 2) from a list of x, y and, if `step` is 3, visibility. NaN for a point that was not placed."""
    if len(values) % step:
        raise InputError("its keypoints are not all an x, a y and a visibility.")
    if len(values) > step * MAX_VERTICES:
        check_count(len(values) // step)
    points = as_points(list(zip(values[::step], values[1::step], strict=True)))
    hidden = as_points([[flag, flag] for flag in values[2::3]])[:, 0] == 0 if step == 3 else False
    points[hidden | ~points.any(axis=1)] = np.nan
    return points


def signed_area(ring: Array) -> float:
    x, y = ring.T
    with np.errstate(all="ignore"):
        return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def area(ring: Array) -> float:
    return abs(signed_area(ring))


def is_box(outline: Array) -> bool:
    """Whether it is an upright rectangle, as exporters write for a mark that has no outline."""
    if len(outline) > 5:
        return False
    # Exporters work out each corner on its own, so their last digits may differ.
    corners = set(map(tuple, outline.round(3).tolist()))
    return len(corners) == 4 and all(len(set(side)) == 2 for side in zip(*corners, strict=True))


def unplaced(points: Array) -> Array:
    """(n,) bool: the landmarks far from their body at (0, 0) or (-1, -1), which stands for one that is missing."""
    marked = (points[:, 0] == points[:, 1]) & ((points[:, 0] == 0) | (points[:, 0] == -1))
    if not marked.any() or marked.all():
        return marked
    apart = np.linalg.norm(points - points[~marked].mean(axis=0), axis=1)
    return marked & (apart > 2 * apart[~marked].max())


def without_centre(points: Array) -> Array:
    """Of five landmarks, the four corners if the other lies in their middle."""
    if len(points) != 5:
        return points
    nearest = int(np.linalg.norm(points - points.mean(axis=0), axis=1).argmin())
    corners = np.delete(points, nearest, axis=0)
    shortest = np.linalg.norm(np.diff(by_angle(corners)[[0, 1, 2, 3, 0]], axis=0), axis=1).min()
    return corners if np.linalg.norm(points[nearest] - corners.mean(axis=0)) < 0.25 * shortest else points


def by_angle(points: Array) -> Array:
    """Clockwise on screen round their middle, from the left."""
    return points[np.argsort(np.arctan2(*(points - points.mean(axis=0)).T[::-1]))]


def untangled(points: Array) -> Array:
    """A few landmarks in ring order, if they were listed otherwise: one endplate after the other, say."""
    import shapely

    return points if not 4 < len(points) <= 12 or shapely.LinearRing(points).is_simple else by_angle(points)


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
