"""Mending a ring that crosses or touches itself."""

import numpy as np
import shapely

from spinegui.errors import InputError
from spinegui.geometry.arcs import Arcs
from spinegui.geometry.outlines import Outlines, as_complex, as_points
from spinegui.geometry.tangles import find_tangles
from spinegui.records import Array

_LOBE = 0.05
"""A loop with more than this share of the body's area is too much to throw away."""
_SLIVER = 1e-5
"""An area below this share of the squared perimeter is none."""
_MOST_STEPS = 100


def repair(ring: Array) -> Array:
    """Removes a ring's small loops and stray lines. Raises `InputError` if it is not one body.

    The ring is empty if nothing with an area is left.
    """
    for _ in range(_MOST_STEPS):
        arcs = Arcs(Outlines.of([ring]))
        tangles = find_tangles(arcs)
        if tangles.hopeless[0]:
            break
        if tangles.crossed[0] and not shapely.is_simple(shapely.linearrings(ring)):
            ring = _largest_part(ring)
        elif tangles.neck_detour[0]:
            ring = _cut(arcs, tangles.neck_start[0], tangles.neck_detour[0])
        else:
            return ring
        if len(ring) < 3:
            return ring[:0]
    raise InputError("The outline is too tangled to be one body. Check that its vertices are in order.")


def _largest_part(ring: Array) -> Array:
    parts = shapely.get_parts(_filled(ring))
    areas = shapely.area(parts)
    if not areas.any():
        return ring[:0]
    _check_loss(areas.sum() - areas.max(), areas.max())
    return shapely.get_coordinates(parts[areas.argmax()].exterior)[:-1]


def _cut(arcs: Arcs, start: float, detour: float) -> Array:
    """The larger of the two loops that meet at a neck."""
    sides = [arcs.stretch(start, detour), arcs.stretch(start + detour, 1 - detour)]
    areas = [_filled(side) for side in sides]
    body = int(areas[1].area >= areas[0].area)
    if areas[body].area < _SLIVER * arcs.perimeters[0] ** 2:
        return np.empty((0, 2))
    # What lies inside the body is a hole at the end of a bridge, and no loss.
    _check_loss(areas[1 - body].difference(areas[body]).area, areas[body].area)
    z = as_complex(sides[body])
    return as_points(z[abs(z - np.roll(z, 1)) > 1e-9 * arcs.perimeters[0]])


def _filled(ring: Array) -> shapely.Geometry:
    polygon = shapely.polygons(ring) if len(ring) > 2 else shapely.Polygon()
    return shapely.make_valid(polygon, method="structure", keep_collapsed=False)


def _check_loss(lost: float, kept: float) -> None:
    if lost > _LOBE * kept:
        raise InputError(
            "The outline crosses or meets itself in a figure-of-eight, so it is not one body. "
            "Put its vertices in order, or give each body its own outline."
        )
