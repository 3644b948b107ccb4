"""From the pixels of a mask to one smooth outline a body, without its stray lines, cracks and specks."""

import numpy as np
import shapely
from contourpy import contour_generator
from scipy import ndimage

from spinegui.errors import InputError
from spinegui.imaging.info import check_size
from spinegui.records import Array

SPECK = 0.04
"""A piece below this share of the largest one's area is no body. A collapsed body has about 0.15."""

_Box = tuple[slice, ...]

_MIN_AREA = 16
_EIGHT_WAY = np.ones((3, 3), bool)


def largest_body(mask: Array) -> Array:
    """Outline the largest body of an (h, w) boolean mask, as (n, 2) image pixels."""
    bodies, _ = find_bodies(mask, 1.0)
    if not bodies:
        raise InputError("its mask holds no body.")
    return bodies[0]


def from_runs(runs: list[int], width: int, height: int) -> Array:
    """Outline the largest body of a mask whose runs go along its rows and start with background."""
    check_size(width, height)
    if not all(type(run) is int and run >= 0 for run in runs) or sum(runs) != width * height:
        raise InputError("its run lengths are damaged: they do not fill its image.")
    return largest_body(np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(height, width))


def find_bodies(mask: Array, least_share: float = SPECK) -> tuple[list[Array], bool]:
    """Outline the bodies in an (h, w) boolean mask, and tell whether any of its pixels were left out of them."""
    if not mask.any():
        return [], False
    rows, columns = _box(mask)
    mask = np.pad(mask[rows, columns], 1)
    deepest = _depth(mask)
    radius = _line_radius(deepest)
    # Cores are what is thicker than a line, so bodies that a line joins fall apart.
    cores, _ = ndimage.label(~_grown(~mask, radius))
    boxes = dict(enumerate(ndimage.find_objects(cores), 1))
    areas = {number: np.count_nonzero(cores[box] == number) for number, box in boxes.items()}
    least = max(least_share * max(areas.values(), default=0), _MIN_AREA)
    for number in [number for number in boxes if areas[number] < least]:
        small = cores[boxes.pop(number)]
        small[small == number] = 0
    pieces = _Components(mask, cores, boxes)
    bodies, covered = [], np.zeros_like(mask)
    for number, box in boxes.items():
        window = _widened(box, int(25 * radius) + 4)
        own = pieces.own_pixels(number, window)
        tight = _widened(_box(own), 1)
        core = cores[window][tight] == number
        # A collapsed body is thin itself, so less of it counts as a line.
        own_radius = _line_radius(np.sqrt(deepest * min(deepest, _depth(core, 60) + radius)))
        body = _body(own[tight], core, own_radius)
        covered[window][tight] |= body
        top, left = (outer.start + inner.start - 1 for outer, inner in zip(window, tight, strict=True))
        corner = columns.start + left, rows.start + top
        bodies.append(_smooth_outline(body, max(0.8, own_radius / 4)) + corner)
    # A few pixels go from every sharp corner.
    return bodies, bool(np.count_nonzero(mask & ~covered) > 4 * radius * len(bodies))


def _box(mask: Array) -> _Box:
    rows, columns = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def _depth(mask: Array, side: int = 150) -> float:
    """Measure the radius of the largest circle within, judged on about `side` squared of the pixels."""
    step = max(1, int(np.sqrt(np.count_nonzero(mask)) * 2 / side))
    return step * float(ndimage.distance_transform_edt(np.pad(mask[::step, ::step], 1)).max())


def _widened(box: _Box, reach: int) -> _Box:
    return tuple(slice(max(side.start - reach, 0), side.stop + reach) for side in box)


def _line_radius(depth: float) -> float:
    """Give half the width of the thickest stray line, beside a body whose half height is `depth`."""
    return max(0.05 * depth, min(2.0, depth / 4))


def _grown(mask: Array, radius: float) -> Array:
    """Widen a mask by `radius`. Shifting whole rows is many times quicker than a distance transform."""
    grown, wide, reach = np.zeros_like(mask), mask.copy(), 0
    for down in range(min(int(radius), len(mask) - 1), -1, -1):
        while (reach + 1) ** 2 + down**2 <= radius**2:
            reach += 1
            wide[:, reach:] |= mask[:, :-reach]
            wide[:, :-reach] |= mask[:, reach:]
        grown[down:] |= wide[: len(mask) - down]
        grown[: len(mask) - down] |= wide[down:]
    return grown


class _Components:
    """The connected pieces of a mask, and the cores in them."""

    def __init__(self, mask: Array, cores: Array, boxes: dict[int, _Box]) -> None:
        self._mask, self._cores = mask, cores
        self._pieces, count = ndimage.label(mask, _EIGHT_WAY)
        self._of_core = {n: self._pieces[box][cores[box] == n][0] for n, box in boxes.items()}
        self._core_counts = np.bincount(list(self._of_core.values()), minlength=count + 1)

    def own_pixels(self, number: int, window: _Box) -> Array:
        """Mark the pixels in `window` that belong to one core, stray lines included."""
        piece, pieces = self._of_core[number], self._pieces[window]
        own = pieces == piece
        # The thin end of a collapsed body can be nearer to a neighbour's core than to its own.
        alone = self._core_counts[piece] == 1
        open_to_all = np.zeros_like(own) if alone else own.copy()
        if not self._core_counts[1:].all():
            open_to_all |= self._mask[window] & (self._core_counts == 0)[pieces]
        if not open_to_all.any():
            return own
        cores = self._cores[window]
        nearest = ndimage.distance_transform_edt(cores == 0, return_distances=False, return_indices=True)
        return (own & alone) | (open_to_all & (cores[tuple(nearest)] == number))


def _body(own: Array, core: Array, radius: float) -> Array:
    """Give a core's own pixels without their lines and cracks. `radius` is half the width of the thickest line."""
    # Closing hairline cracks gives back the slivers that they cut off.
    crack = max(1.5, radius / 2)
    margin = int(crack) + 2
    around, _ = ndimage.label(_grown(~_grown(np.pad(own, margin), crack), crack))
    whole = (around != around[0, 0])[margin:-margin, margin:-margin]
    thick, count = ndimage.label(~_grown(~whole, radius))
    main = np.bincount(thick[core], minlength=2)[1:].argmax() + 1 if count > 1 else 1
    body = _grown(thick == main, radius) & whole | core
    return body | _tips(own & ~body, body, radius)


def _tips(thin: Array, body: Array, radius: float) -> Array:
    """Mark the thin parts that are corners and spurs: short or tapering, which a stray line is not."""
    parts, count = ndimage.label(thin, _EIGHT_WAY)
    numbers = parts[thin]
    rooted = np.bincount(numbers[_grown(body, 1.45)[thin]], minlength=count + 1) >= radius
    long = np.bincount(numbers[~_grown(body, 2.5 * radius)[thin]], minlength=count + 1) > 0
    if (rooted & long).any():
        distances = ndimage.distance_transform_edt(~body)[thin]
        for number in np.flatnonzero(rooted & long):
            out = distances[numbers == number]
            rooted[number] = out.max() <= 14 * radius and (out > out.max() / 2).mean() < 1 / 3
    tips = np.zeros_like(thin)
    tips[thin] = rooted[numbers]
    return tips


def _smooth_outline(body: Array, blur: float) -> Array:
    """Outline a body's pixels.

    The blur is just enough to hide the pixels' steps, and its half level keeps straight edges in place.
    """
    margin = int(4 * blur) + 1
    blurred = ndimage.gaussian_filter(np.pad(body, margin).astype(np.float64), blur)
    ring = max(map(np.asarray, contour_generator(z=blurred, line_type="Separate").lines(0.5)), key=len)
    simple = shapely.simplify(shapely.LinearRing(ring), blur / 8)
    # The contour counts from the first pixel's centre, and image pixels from its corner.
    return shapely.get_coordinates(simple)[:-1] - margin + 0.5
