"""Turning a body's mask into one smooth ring that keeps clear of its neighbours. Rings are complex."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import contourpy
import numpy as np
import shapely
from scipy.ndimage import map_coordinates

from spinegui.geometry.outlines import as_complex, as_points
from spinegui.geometry.rings import evenly, smoothed
from spinegui.outlining.outliner import FINENESS, Mask
from spinegui.outlining.picture import Picture
from spinegui.outlining.views import resampled
from spinegui.records import Array

_VERTICES = 160
_BENDS = np.roll(np.eye(_VERTICES), 1, 0) - 2 * np.eye(_VERTICES) + np.roll(np.eye(_VERTICES), -1, 0)
_SUPPLE, _STIFF = 0.15, 120
_SHARP = 3.0 / FINENESS
"""The slope of the logits, a pixel, across a clear edge."""


def ring_of(mask: Mask, neighbours: Sequence[Mask] = ()) -> Array | None:
    """Traces a mask, in the picture's frame. Where a neighbour claims the same bone, the surer claim wins."""
    logits = mask.logits.copy()
    for other in neighbours:
        np.minimum(
            logits, (mask.logits - resampled(other.logits, other.view, mask.view) - 0.6) / 2, out=logits
        )
    logits[[0, -1]] = logits[:, [0, -1]] = -9
    lines: list[Any] = [*contourpy.contour_generator(z=logits, line_type="Separate").lines(0)]
    if not (lines := [line for line in lines if len(line) > 40 * FINENESS]):
        return None
    ring = evenly(as_complex(max(lines, key=lambda line: shapely.Polygon(line).area))[:-1], _VERTICES)
    sharpness = map_coordinates(np.hypot(*np.gradient(mask.logits)), [ring.imag, ring.real], order=1)
    corners = mask.view.from_picture(mask.corners)
    return mask.view.to_picture(_without_wiggles(ring + (0.5 + 0.5j), smoothed(sharpness, 1.5), corners))


def kept_clear(ring: Array, others: Sequence[Array], picture: Picture) -> Array | None:
    """Returns the ring as a simple polygon within the picture, without what it shares with the others."""
    shape = shapely.Polygon(as_points(ring))
    gap = 0.004 * np.sqrt(shape.area)
    taken = [shapely.Polygon(as_points(each)).buffer(0) for each in others]
    taken = [other.buffer(gap) for other in taken if other.dwithin(shape.convex_hull, gap)]
    if shape.is_valid and picture.margin(ring).min() >= 0 and not shapely.intersects(shape, taken).any():
        return ring
    half = complex(picture.width, picture.height) / 2
    field = shapely.box(*as_points(np.array([picture.centre - half, picture.centre + half])).ravel())
    rest = shape.buffer(0).difference(shapely.union_all(taken)).intersection(field)
    parts = shapely.get_parts(rest.buffer(-2 * gap).buffer(1.9 * gap, 3))
    if not len(parts) or shapely.area(parts).max() < 0.5 * shape.area:
        return None
    return as_complex(np.array(parts[shapely.area(parts).argmax()].exterior.coords[:-1]))


def _without_wiggles(ring: Array, sharpness: Array, corners: Array) -> Array:
    """Fits a smoothing spline, since the matcher would take small wiggles for shape.

    It keeps close to the ring where the mask's edge is sharp, and bends freely only at the corners and along the
    front, where spurs grow.
    """
    depth = abs(corners[2] - corners[3])
    from_corner = abs(ring[:, None] - corners).min(axis=1) / depth
    behind_front = (
        ((corners[1] - ring) / (corners[2] - corners[1])).imag * -abs(corners[2] - corners[1]) / depth
    )
    firmness = np.minimum(
        np.interp(from_corner, (0.07, 0.2), (0, 1)),
        np.interp(behind_front, (-0.08, -0.02, 0, 0.15), (0, 0.3, 0.3, 1)),
    )
    stiffness = _SUPPLE * (_STIFF / _SUPPLE) ** smoothed(firmness, 1)
    trust = np.clip(sharpness / _SHARP, 0.1, 1) ** 2
    system = np.diag(trust) + _BENDS.T @ (stiffness[:, None] * _BENDS)
    return as_complex(np.linalg.solve(system, trust[:, None] * as_points(ring)))
