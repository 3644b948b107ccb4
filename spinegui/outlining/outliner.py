"""Running the outliner on a body, and turning its masks into one smooth outline."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import contourpy
import numpy as np
import shapely
from scipy.special import softmax

from spinegui.geometry.outlines import as_complex, as_points
from spinegui.geometry.rings import evenly, smoothed
from spinegui.outlining import layout
from spinegui.outlining.layout import Box
from spinegui.outlining.model import Model
from spinegui.outlining.picture import Picture
from spinegui.outlining.views import View, evened, sampled
from spinegui.records import Array

_VERTICES = 160
_SHAKES = (1.05 * np.exp(0.05j), 0.95 * np.exp(-0.05j))
"""Two crops of one body differ by so much in size and tilt. Where the edge is clear they agree all the same."""


@dataclass(frozen=True, slots=True, eq=False)
class Mask:
    """What the outliner says of one body."""

    box: Box
    view: View
    logits: Array
    """(CROP, CROP) over the view: above 0 is bone."""
    verdicts: Array
    """The chances of `WHOLE`, `CUT_OFF` and `NO_BODY`."""
    blur: float
    """How uncertain its edge is, on average, as a share of the depth."""


def mask_of(
    model: Model, picture: Picture, box: Box, right: bool, axis: bool = False, move: bool = True
) -> Mask:
    """With `move`, a first look corrects the box."""
    if move:
        view = box.crop(right, axis)
        better = _read(model, picture, [view])[1][0]
        if abs(better.centre - box.centre) < 0.3 * box.depth and abs(np.log(better.depth / box.depth)) < 0.35:
            box = better
    view = box.crop(right, axis)
    views = [replace(view, step=view.step * shake) for shake in _SHAKES]
    masks, _, verdicts = _read(model, picture, views)
    first, second = (_resampled(mask, own, view) for mask, own in zip(masks, views, strict=True))
    logits = (first + second) / 2
    unsure = np.minimum(1 / (1 + np.exp(abs(logits))), 0.5).sum() + ((first > 0) != (second > 0)).sum()
    depth = box.depth / abs(view.step)
    return Mask(
        box,
        view,
        logits,
        verdicts.mean(axis=0),
        float(unsure / (4 * np.sqrt((logits > 0).sum() + 1)) / depth),
    )


def ring_of(mask: Mask, neighbours: Sequence[Mask] = ()) -> Array | None:
    """(n,) complex, in the picture's frame. Where a neighbour claims the same bone, the surer claim wins."""
    logits = mask.logits.copy()
    for other in neighbours:
        np.minimum(
            logits, (mask.logits - _resampled(other.logits, other.view, mask.view) - 0.6) / 2, out=logits
        )
    logits[[0, -1]] = logits[:, [0, -1]] = -9
    lines: list[Any] = [
        line
        for line in contourpy.contour_generator(z=logits, line_type="Separate").lines(0)
        if len(line) > 40
    ]
    if not lines:
        return None
    largest = max(lines, key=lambda line: shapely.Polygon(line).area)
    return mask.view.to_picture(_without_wiggles(evenly(as_complex(np.add(largest, 0.5))[:-1], _VERTICES)))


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


def _read(model: Model, picture: Picture, views: Sequence[View]) -> tuple[Array, list[Box], Array]:
    crops = np.stack([evened(picture.cut(view), layout.OUTLINER_CELL) for view in views])
    masks, heat, verdicts = model.run("outliner", crops)
    corners = (softmax(heat.astype(float), axis=(2, 3)) * layout.cell_centres(heat.shape[2:])).sum(
        axis=(2, 3)
    )
    boxes = [Box.through(view.to_picture(each)) for view, each in zip(views, corners, strict=True)]
    return layout.MASK_GAIN * masks[:, 0], boxes, softmax(verdicts[layout.VERDICT].mean(axis=(2, 3)), axis=1)


def _resampled(logits: Array, source: View, target: View) -> Array:
    """Logits that cover one view, at any fineness, as they lie over the pixels of another."""
    floor = np.float32(-30)
    first_pixels = source.from_picture(target.first_pixels()) * (len(logits) / layout.CROP)
    return sampled(np.maximum(logits, floor) - floor, first_pixels, target.size) + floor


def _without_wiggles(ring: Array) -> Array:
    """Small wiggles go, since the matcher would take them for shape. Corners and spurs stay sharp."""
    fine, coarse = smoothed(ring, 0.6), smoothed(ring, 3.5)
    # Smoothing what the smoothing took away gives a gentle curve its depth back.
    coarse += smoothed(ring - coarse, 3.5)
    heading = np.roll(fine, -3) - fine
    bend = abs(np.angle(heading / np.roll(heading, 3)))
    corner = np.clip(2 * smoothed(np.clip((bend - 0.25) / 0.3, 0, 1), 2.5), 0, 1)
    return coarse + corner * (fine - coarse)
