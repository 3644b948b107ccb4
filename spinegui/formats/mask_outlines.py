"""From the pixels of a mask to one smooth outline a body, without its stray lines, cracks and specks."""

import numpy as np
import shapely
from contourpy import contour_generator
from scipy import ndimage

from spinegui.errors import InputError
from spinegui.records import Array

SPECK = 0.04
"""A piece below this share of the largest one's area is no body. A collapsed body has about 0.15."""

_MIN_AREA = 16
_EIGHT_WAY = np.ones((3, 3), bool)


def largest_body(mask: Array) -> Array:
    """(n, 2) image pixels, from an (h, w) boolean mask."""
    bodies, _ = find_bodies(mask, 1.0)
    if not bodies:
        raise InputError("its mask holds no body.")
    return bodies[0]


def find_bodies(mask: Array, least_share: float = SPECK) -> tuple[list[Array], bool]:
    """The outlines in an (h, w) boolean mask, and whether any of its pixels were left out of them."""
    if not mask.any():
        return [], False
    rows, columns = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    mask = np.pad(mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], 1)
    depth = ndimage.distance_transform_edt(mask)
    deepest = depth.max()
    radius = _line_radius(deepest)
    # Cores are what is thicker than a line, so bodies that a line joins fall apart.
    cores, _ = ndimage.label(depth > radius)
    areas = np.bincount(cores.ravel())[1:]
    kept = np.flatnonzero(areas >= max(least_share * areas.max(), _MIN_AREA)) + 1
    cores[~np.isin(cores, kept)] = 0
    bodies, covered = [], np.zeros_like(mask)
    for number, box in enumerate(ndimage.find_objects(cores), 1):
        if box is None:
            continue
        window = _widened(box, int(25 * radius) + 4)
        # A collapsed body is thin itself, so less of it counts as a line.
        own_radius = _line_radius(np.sqrt(deepest * depth[box][cores[box] == number].max()))
        own = _own_pixels(mask[window], cores[window], number)
        # The distance transforms that follow are most of the work, so they see no more than they need.
        (tight,) = ndimage.find_objects(own.astype(np.uint8))
        tight = _widened(tight, 1)
        body = _body(own[tight], cores[window][tight] == number, own_radius)
        covered[window][tight] |= body
        top, left = (outer.start + inner.start - 1 for outer, inner in zip(window, tight, strict=True))
        corner = columns[0] + left, rows[0] + top
        bodies.append(_smooth_outline(body, max(0.8, own_radius / 4)) + corner)
    return bodies, bool((mask & ~covered).any())


def _widened(box: tuple[slice, ...], reach: int) -> tuple[slice, ...]:
    return tuple(slice(max(side.start - reach, 0), side.stop + reach) for side in box)


def _line_radius(depth: float) -> float:
    """Half the width of the thickest stray line, beside a body whose half height is `depth`."""
    return max(0.05 * depth, min(2.0, depth / 4))


def _grown(mask: Array, radius: float) -> Array:
    return ndimage.distance_transform_edt(~mask) <= radius


def _own_pixels(mask: Array, cores: Array, number: int) -> Array:
    """Those that belong to one core, stray lines included."""
    nearest = ndimage.distance_transform_edt(cores == 0, return_distances=False, return_indices=True)
    pieces, _ = ndimage.label(mask, _EIGHT_WAY)
    # The thin end of a collapsed body can be nearer to a neighbour's core than to its own.
    alone = np.setdiff1d(pieces[cores == number], pieces[(cores > 0) & (cores != number)])
    others = np.setdiff1d(pieces[cores > 0], pieces[cores == number])
    return np.isin(pieces, alone) | (mask & (cores[tuple(nearest)] == number) & ~np.isin(pieces, others))


def _body(own: Array, core: Array, radius: float) -> Array:
    """A core's own pixels without their lines and cracks. `radius` is half the width of the thickest line."""
    # Closing hairline cracks gives back the slivers that they cut off.
    crack = max(1.5, radius / 2)
    margin = int(crack) + 2
    closed = ~_grown(~_grown(np.pad(own, margin), crack), crack)[margin:-margin, margin:-margin]
    whole = ndimage.binary_fill_holes(closed | own)
    thick, _ = ndimage.label(~_grown(~whole, radius))
    body = _grown(thick == np.bincount(thick[core])[1:].argmax() + 1, radius) & whole
    return body | _tips(own & ~body, ndimage.distance_transform_edt(~body), radius)


def _tips(thin: Array, distance: Array, radius: float) -> Array:
    """The thin parts that are corners and spurs: short or tapering, which a stray line is not."""
    parts, _ = ndimage.label(thin, _EIGHT_WAY)
    tips = np.zeros_like(thin)
    for number, box in enumerate(ndimage.find_objects(parts), 1):
        part = parts[box] == number
        out = distance[box][part]
        tapers = out.max() <= 14 * radius and (out > out.max() / 2).mean() < 1 / 3
        rooted = (out < 1.5).sum() >= radius
        if rooted and (out.max() <= 2.5 * radius or tapers):
            tips[box] |= part
    return tips


def _smooth_outline(body: Array, blur: float) -> Array:
    """The blur is just enough to hide the pixels' steps, and its half level keeps straight edges in place."""
    margin = int(4 * blur) + 1
    blurred = ndimage.gaussian_filter(np.pad(body, margin).astype(np.float64), blur)
    ring = max(map(np.asarray, contour_generator(z=blurred, line_type="Separate").lines(0.5)), key=len)
    simple = shapely.simplify(shapely.LinearRing(ring), blur / 8)
    # The contour counts from the first pixel's centre, and image pixels from its corner.
    return shapely.get_coordinates(simple)[:-1] - margin + 0.5
