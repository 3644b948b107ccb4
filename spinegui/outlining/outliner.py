"""Running the outliner on a body, and turning its masks into one smooth outline."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import contourpy
import numpy as np
import shapely
from scipy.ndimage import map_coordinates
from scipy.special import expit, softmax

from spinegui.geometry.outlines import as_complex, as_points
from spinegui.geometry.rings import evenly, smoothed
from spinegui.outlining import layout
from spinegui.outlining.layout import Box
from spinegui.outlining.model import Model
from spinegui.outlining.picture import Picture
from spinegui.outlining.views import View, evened, sampled
from spinegui.records import Array

_VERTICES = 160
_BENDS = np.roll(np.eye(_VERTICES), 1, 0) - 2 * np.eye(_VERTICES) + np.roll(np.eye(_VERTICES), -1, 0)
_SUPPLE, _STIFF = 0.5, 120
_BURNT_OUT = 0.035
_SHARP = 3.0
"""The slope of the logits, a pixel, across a clear edge."""
_SHAKES = np.array([1.05, 0.95, 1.1, 0.9]) * np.exp(1j * np.array([0.05, -0.05, -0.08, 0.08]))
"""The crops of one body differ by so much in size and tilt. Where the edge is clear they agree all the same."""


@dataclass(frozen=True, slots=True, eq=False)
class Mask:
    """What the outliner says of one body."""

    box: Box
    view: View
    logits: Array
    """(CROP, CROP) over the view: above 0 is bone."""
    corners: Array
    """(4,) without spurs, from posterior-superior to posterior-inferior."""
    verdicts: Array
    """The chances of `WHOLE`, `CUT_OFF` and `NO_BODY`."""
    blur: float
    """How uncertain its edge is: about its mean width, as a share of the depth."""


def mask_of(model: Model, picture: Picture, box: Box, right: bool, axis: bool = False) -> Mask:
    """A first look corrects the box, and its mask is averaged with those of four more."""
    views = [box.crop(right, axis)]
    masks, [corners], _ = _read(model, picture, views)
    better = Box.through(corners)
    if abs(better.centre - box.centre) < 0.3 * box.depth and abs(np.log(better.depth / box.depth)) < 0.35:
        box = better
    view = box.crop(right, axis)
    views += [replace(view, step=view.step * shake) for shake in _SHAKES]
    more, corners, verdicts = _read(model, picture, views[1:])
    rough, *others = (_resampled(mask, own, view) for mask, own in zip([*masks, *more], views, strict=True))
    logits = (0.5 * rough + np.sum(others, axis=0)) / (0.5 + len(others))
    unsure = expit(-abs(logits)).sum() + ((np.array(others) > 0) != (logits > 0)).sum() * 1.5 / len(others)
    perimeter = 4 * np.sqrt((logits > 0).sum() + 1)
    blur = float(unsure / perimeter / layout.CROP_DEPTH)
    # Where a film is burnt out, the outliner draws a usual body, and much the same one each time.
    blur += _BURNT_OUT * float(np.mean(picture.cut(view)[40:-40, 40:-40] > 0.93))
    return Mask(box, view, logits, corners.mean(axis=0), verdicts.mean(axis=0), blur)


def ring_of(mask: Mask, neighbours: Sequence[Mask] = ()) -> Array | None:
    """(n,) complex, in the picture's frame. Where a neighbour claims the same bone, the surer claim wins."""
    logits = mask.logits.copy()
    for other in neighbours:
        np.minimum(
            logits, (mask.logits - _resampled(other.logits, other.view, mask.view) - 0.6) / 2, out=logits
        )
    logits[[0, -1]] = logits[:, [0, -1]] = -9
    lines: list[Any] = [*contourpy.contour_generator(z=logits, line_type="Separate").lines(0)]
    if not (lines := [line for line in lines if len(line) > 40]):
        return None
    ring = evenly(as_complex(max(lines, key=lambda line: shapely.Polygon(line).area))[:-1], _VERTICES)
    sharpness = map_coordinates(np.hypot(*np.gradient(mask.logits)), [ring.imag, ring.real], order=1)
    ring = _without_wiggles(
        ring + (0.5 + 0.5j), smoothed(sharpness, 1.5), mask.view.from_picture(mask.corners)
    )
    return mask.view.to_picture(ring)


def kept_clear(ring: Array, others: Sequence[Array], picture: Picture) -> Array | None:
    """The ring as a simple polygon within the picture, without what it shares with the others."""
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


def _read(model: Model, picture: Picture, views: Sequence[View]) -> tuple[Array, Array, Array]:
    """For each view: the mask, the four corners on the picture, and the verdicts."""
    crops = np.stack([evened(picture.cut(view), layout.OUTLINER_CELL) for view in views])
    masks, heat, verdicts = model.run("outliner", crops)
    corners = (softmax(heat.astype(float), axis=(2, 3)) * layout.cell_centres(heat.shape[2:])).sum(
        axis=(2, 3)
    )
    corners = np.array([view.to_picture(each) for view, each in zip(views, corners, strict=True)])
    return (
        layout.MASK_GAIN * masks[:, 0],
        corners,
        softmax(verdicts[layout.VERDICT].mean(axis=(2, 3)), axis=1),
    )


def _resampled(logits: Array, source: View, target: View) -> Array:
    """Logits that cover one view, at any fineness, as they lie over the pixels of another."""
    floor = np.float32(-30)
    first_pixels = source.from_picture(target.first_pixels()) * (len(logits) / layout.CROP)
    return sampled(np.maximum(logits, floor) - floor, first_pixels, target.size) + floor


def _without_wiggles(ring: Array, sharpness: Array, corners: Array) -> Array:
    """A smoothing spline, since the matcher would take small wiggles for shape.

    It keeps close to the ring where the mask's edge is sharp, and bends freely only at the corners and along the
    front, where spurs grow.
    """
    depth = abs(corners[2] - corners[3])
    from_corner = abs(ring[:, None] - corners).min(axis=1) / depth
    behind_front = (
        ((corners[1] - ring) / (corners[2] - corners[1])).imag * -abs(corners[2] - corners[1]) / depth
    )
    firmness = np.minimum(
        np.interp(from_corner, (0.07, 0.2), (0, 1)), np.interp(behind_front, (0, 0.15), (0.3, 1))
    )
    stiffness = _SUPPLE * (_STIFF / _SUPPLE) ** smoothed(firmness, 1)
    trust = np.clip(sharpness / _SHARP, 0.1, 1) ** 2
    system = np.diag(trust) + _BENDS.T @ (stiffness[:, None] * _BENDS)
    return as_complex(np.linalg.solve(system, trust[:, None] * as_points(ring)))
