"""Mending an outline that touches or crosses itself."""

import shapely

from spinegui.errors import InputError
from spinegui.records import Array


def repair(ring: Array) -> tuple[Array, str | None]:
    """The body's ring and what was done to it, if anything. Raises `InputError` if there is no one body."""
    valid = shapely.make_valid(shapely.Polygon(ring), method="structure", keep_collapsed=False)
    parts = sorted(shapely.get_parts(valid), key=lambda part: -part.area)
    if not parts or parts[0].area == 0:
        raise InputError("The outline encloses no area.")
    if len(parts) > 1 and parts[1].area > 0.1 * parts[0].area:
        raise InputError("The outline crosses itself in a figure-of-eight. Put its vertices in order.")
    return shapely.get_coordinates(parts[0].exterior), "A tiny loop or stray line was removed."
