"""What every reader does with an outline's vertices: checks them, and puts a few landmarks in order."""

from itertools import combinations
from typing import Any

import numpy as np

from spinegui.errors import InputError, LimitError
from spinegui.formats.found import FoundShape
from spinegui.records import MAX_VERTICES, Array

_NOT_PAIRS = "its points are not all pairs of numbers."
BY_ENDPLATE = [0, 1, 2, 5, 4, 3]
"""Takes six points from ring order, starting at a corner before a middle, to the order of landmarks 1 to 6."""

_QUADRILATERALS = [
    ring for a, b, c, d in combinations(range(6), 4) for ring in ((a, b, c, d), (a, b, d, c), (a, c, b, d))
]


def check_count(count: int) -> None:
    if count > MAX_VERTICES:
        raise LimitError(f"it has {count:,} vertices, and the limit is {MAX_VERTICES:,}. Simplify it.")
    if count < 3:
        raise InputError(f"an outline needs at least 3 vertices, and it has {count}.")


def parse_points(values: Any) -> Array:
    """Parse a list of [x, y] pairs, as JSON gives it, into (n, 2) float64."""
    try:
        points = np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        points = np.empty(0)
    if points.ndim != 2 or points.shape[1] != 2 or not np.isfinite(points).all():
        raise InputError(_NOT_PAIRS)
    return points


def parse_outline(values: Any) -> Array:
    if isinstance(values, list):
        check_count(len(values))
    return parse_points(values)


def parse_flat_outline(values: Any) -> Array:
    """Parse an outline from a list x1, y1, x2, y2 and so on."""
    if not isinstance(values, list) or len(values) % 2:
        raise InputError(_NOT_PAIRS)
    check_count(len(values) // 2)
    return parse_points(list(zip(values[::2], values[1::2], strict=True)))


def parse_keypoints(values: list[Any], step: int) -> Array:
    """Parse (n, 2) points from a list of x, y and, if `step` is 3, visibility. One that was not placed is NaN."""
    if len(values) % step:
        raise InputError("its keypoints are not all an x, a y and a visibility.")
    if len(values) > step * MAX_VERTICES:
        check_count(len(values) // step)
    points = parse_points(list(zip(values[::step], values[1::step], strict=True)))
    hidden = parse_points([[flag, flag] for flag in values[2::3]])[:, 0] == 0 if step == 3 else False
    points[hidden | ~points.any(axis=1)] = np.nan
    return points


def signed_area(ring: Array) -> float:
    x, y = ring.T
    with np.errstate(all="ignore"):
        return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def area(ring: Array) -> float:
    return abs(signed_area(ring))


def is_box(outline: Array) -> bool:
    """Whether it is a rectangle, upright or turned, as exporters write for a mark that has no outline."""
    corners = outline[:4]
    if len(outline) not in (4, 5) or (len(outline) == 5 and not np.allclose(outline[0], outline[4])):
        return False
    a, b, c, d = by_angle(corners) @ (1, 1j)
    # A rectangle's diagonals halve each other and are equally long. Exporters round each corner on its own.
    return bool(max(abs(a + c - b - d), abs(abs(a - c) - abs(b - d))) < 0.003 * abs(a - c))


def unplaced(points: Array) -> Array:
    """Mark, as (n,) bool, the landmarks far from their body at (0, 0) or (-1, -1), which stands for missing."""
    marked = (points[:, 0] == points[:, 1]) & ((points[:, 0] == 0) | (points[:, 0] == -1))
    if not marked.any() or marked.all():
        return marked
    apart = np.linalg.norm(points - points[~marked].mean(axis=0), axis=1)
    return marked & (apart > 2 * apart[~marked].max())


def without_centre(points: Array) -> Array:
    """Drop the fifth of five landmarks if it lies in the middle of the other four."""
    if len(points) != 5:
        return points
    nearest = int(np.linalg.norm(points - points.mean(axis=0), axis=1).argmin())
    corners = np.delete(points, nearest, axis=0)
    shortest = np.linalg.norm(np.diff(by_angle(corners)[[0, 1, 2, 3, 0]], axis=0), axis=1).min()
    return corners if np.linalg.norm(points[nearest] - corners.mean(axis=0)) < 0.25 * shortest else points


def by_angle(points: Array) -> Array:
    """Sort points clockwise on screen round their middle, from the left."""
    return points[np.argsort(np.arctan2(*(points - points.mean(axis=0)).T[::-1]))]


def in_ring_order(points: Array) -> Array:
    """Put up to twelve landmarks in order round their body, if they were listed in another."""
    if not 4 < len(points) <= 12:
        return points
    if (six := six_point_ring(points)) is not None:
        return six
    import shapely

    listed, turned = shapely.LinearRing(points), by_angle(points)
    # Two points that have changed places need not make the ring cross itself, but they make it double back.
    return points if listed.is_simple and listed.length < 1.1 * shapely.LinearRing(turned).length else turned


def six_point_ring(points: Array) -> Array | None:
    """Put the six points of morphometry in ring order: four corners, and the middles of two opposite sides.

    None for any other points. Those that are in ring order already stay as they are.
    """
    if (ring := six_point_order(points)) is None:
        return None
    if {(ring[k] - ring[k - 1]) % 6 for k in range(6)} in ({1}, {5}):
        return points
    angles = np.arctan2(*(points - points.mean(axis=0)).T[::-1])
    return points[np.roll(ring, -angles[ring].argmin())]  # It starts where `by_angle` would.


def six_point_order(points: Array) -> list[int] | None:
    """Find the ring order of the six points of morphometry, from a corner before a middle. None for other points."""
    if len(points) != 6:
        return None
    z = [complex(x, y) for x, y in points.tolist()]
    if len(set(z)) < 6:
        return None
    # The corners span the largest quadrilateral, whose area is half the cross product of its diagonals.
    areas = [((z[c] - z[a]).conjugate() * (z[d] - z[b])).imag for a, b, c, d in _QUADRILATERALS]
    largest = max(areas, key=abs)
    corners = _QUADRILATERALS[areas.index(largest)]
    a, b, c, d = corners if largest > 0 else corners[::-1]
    middles = [n for n in range(6) if n not in corners]
    rings = [
        (p, m, q, r, n, s) for p, q, r, s in ((a, b, c, d), (b, c, d, a)) for m, n in (middles, middles[::-1])
    ]
    ring = min(rings, key=lambda r: sum(abs(z[r[k]] + z[r[k + 2]] - 2 * z[r[k + 1]]) for k in (0, 3)))
    if not all(
        0.25 < ((z[ring[k + 1]] - z[ring[k]]) / (z[ring[k + 2]] - z[ring[k]])).real < 0.75 for k in (0, 3)
    ):
        return None
    return list(ring)


def give_landmarks(shape: FoundShape, points: Array) -> bool:
    """Make six points beside an outline its landmarks, if they are those of morphometry. Says whether they are."""
    if (ring := six_point_order(points)) is None or len(shape.outline) <= 6:
        return False
    shape.given = points[ring][BY_ENDPLATE]
    return True


def settle_order(shape: FoundShape, is_in_order: bool = False) -> FoundShape:
    """Put four corners or six landmarks in ring order. Four distinct vertices make a shape `corners only`.

    `is_in_order` spares the work on six that have been through `in_ring_order`.
    """
    if shape.source in ("imported", "corners only") and len(shape.outline) <= 10:
        corners = list(dict.fromkeys(map(tuple, shape.outline.tolist())))
        if len(corners) == 4:
            shape.source = "corners only"
            for order in ([0, 2, 1, 3], [0, 1, 3, 2]):
                # At most one of the three rings through four points is convex; the other two cross.
                if _is_convex(ring := np.array(corners)[order]):
                    shape.outline = ring
        elif not is_in_order and (six := six_point_ring(shape.outline)) is not None:
            shape.outline = six
    return shape


def _is_convex(ring: Array) -> bool:
    edges = np.roll(ring, -1, axis=0) - ring
    with np.errstate(all="ignore"):
        turns = edges[:, 0] * np.roll(edges[:, 1], -1) - edges[:, 1] * np.roll(edges[:, 0], -1)
    return bool((turns > 0).all() or (turns < 0).all())
