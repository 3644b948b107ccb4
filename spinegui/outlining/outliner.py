"""Running the outliner on a body, and the corner network on its two anterior corners."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, softmax

from spinegui.outlining import layout
from spinegui.outlining.layout import Box
from spinegui.outlining.model import Model
from spinegui.outlining.picture import Picture
from spinegui.outlining.views import View, evened, resampled
from spinegui.records import Array, Corner

FINENESS = 2
"""A mask has so many pixels along one of the outliner's crop."""

_BODY_JITTERS = np.array([1.06, 0.94]) * np.exp(1j * np.array([0.06, -0.06]))
_CORNER_JITTERS = np.array([1.07, 0.93]) * np.exp(1j * np.array([-0.05, 0.05]))
"""The crops of one thing differ by so much in size and tilt. Where the edge is clear they agree all the same."""
_CORNER_SAY = 0.6
"""The corner network's share of the mask at a corner. The outliner has the rest."""
_BURNT_OUT = 0.035
_SUREST = 9
"""Logits are held within this before they are averaged, so that no one crop overrules the others."""


@dataclass(frozen=True, slots=True, eq=False)
class Mask:
    """What the networks say of one body."""

    box: Box
    view: View
    logits: Array
    """(h, w) over the view: above 0 is bone."""
    corners: Array
    """(4,) without spurs, from posterior-superior to posterior-inferior."""
    verdicts: Array
    """The chances of `WHOLE`, `CUT_OFF` and `NO_BODY`."""
    blur: float
    """How uncertain its edge is: about its mean width, as a share of the depth."""
    brightness: float
    """Of the body's middle, from about 0 to 1 over the film's greys."""
    wrong_tips: dict[Corner, float]
    """For each corner that had a close look, the chance that its tip lies elsewhere."""


def mask_of(model: Model, picture: Picture, box: Box, right: bool, axis: bool = False) -> Mask:
    """Masks a whole body, and then its anterior corners more finely. The `axis`, C2, has only a lower one."""
    mask = body_mask(model, picture, box, right, axis)
    corners: tuple[Corner, ...] = ("inferior",) if axis else ("superior", "inferior")
    weights, logits, wrong_tips = zip(
        *(_corner_mask(model, picture, mask, right, corner) for corner in corners), strict=True
    )
    rest = 1 - np.max(weights, axis=0)
    blended = (rest * mask.logits + np.sum(np.multiply(weights, logits), axis=0)) / (rest + sum(weights))
    return replace(mask, logits=blended, wrong_tips=dict(zip(corners, wrong_tips, strict=True)))


def body_mask(model: Model, picture: Picture, box: Box, right: bool, axis: bool = False) -> Mask:
    """Masks a body with the outliner alone. A first crop corrects the box, and is averaged with two more."""
    views = [box.crop(right, axis)]
    masks, [corners], _ = _run_outliner(model, picture, views)
    better = Box.through(corners)
    if abs(better.centre - box.centre) < 0.3 * box.depth and abs(np.log(better.depth / box.depth)) < 0.35:
        box = better
    view = box.crop(right, axis)
    views += [replace(view, step=view.step * jitter) for jitter in _BODY_JITTERS]
    more, corners, verdicts = _run_outliner(model, picture, views[1:])
    each = np.array([resampled(mask, own, view) for mask, own in zip([*masks, *more], views, strict=True)])
    logits = np.average(each, axis=0, weights=(0.6, 1, 1)).astype(np.float32)
    unsure = expit(-abs(logits)).sum() + 1.8 * ((each > 0) != (logits > 0)).sum() / len(each)
    perimeter = 4 * np.sqrt((logits > 0).sum() + 1)
    blur = float(unsure / perimeter / layout.CROP_DEPTH)
    # Where a film is burnt out, the outliner draws a usual body, and much the same one each time.
    middle = picture.cut(view)[42:-42, 38:-46]
    blur += _BURNT_OUT * float(np.mean(middle > 0.93))
    fine = replace(view, step=view.step / FINENESS, size=(FINENESS * layout.CROP,) * 2)
    logits = resampled(logits, view, fine).clip(-_SUREST, _SUREST)
    return Mask(
        box, fine, logits, corners.mean(axis=0), verdicts.mean(axis=0), blur, float(np.median(middle)), {}
    )


def _run_outliner(model: Model, picture: Picture, views: Sequence[View]) -> tuple[Array, Array, Array]:
    """Returns, for each view, the mask, the four corners on the picture, and the verdicts."""
    crops = np.stack([evened(picture.cut(view), layout.OUTLINER_CELL) for view in views])
    masks, heat, verdicts = model.run("outliner", crops[:, None])
    shares = softmax(heat.astype(float), axis=(2, 3))
    corners = (shares * layout.cell_centres(heat.shape[2:])).sum(axis=(2, 3))
    return (
        layout.MASK_GAIN * masks[:, 0],
        np.array([view.to_picture(each) for view, each in zip(views, corners, strict=True)]),
        softmax(verdicts[layout.VERDICT].mean(axis=(2, 3)), axis=1),
    )


def _corner_mask(
    model: Model, picture: Picture, body: Mask, right: bool, corner: Corner
) -> tuple[Array, Array, float]:
    """Looks closely at a corner. Returns its weight and logits over the body's view, and the chance of a wrong tip."""
    upper = corner == "superior"
    view = body.box.corner_crop(complex(body.corners[1 if upper else 2]), right, upper)
    views = [replace(view, step=view.step * jitter) for jitter in _CORNER_JITTERS]
    cells, wrong = model.run("corner", np.stack([layout.corner_input(picture.cut(each)) for each in views]))
    masks = cells.reshape(len(views), 2, 2, *cells.shape[2:]).transpose(0, 3, 1, 4, 2)
    masks = layout.MASK_GAIN * masks.reshape(len(views), *view.size)
    each = [resampled(mask, own, body.view) for mask, own in zip(masks, views, strict=True)]
    # It has the say from some way behind the corner to halfway down the wall.
    offsets = (np.arange(layout.CORNER_CROP) + 0.5) / layout.CORNER_DEPTH
    place = layout.CORNER_PLACE / layout.CORNER_DEPTH
    halfway = min(0.5 * body.box.height / body.box.depth, 0.38)
    weights = np.outer(
        np.interp(offsets - place.imag, (halfway - 0.05, halfway + 0.08), (1, 0)),
        np.interp(offsets - place.real, (-0.37, -0.25), (0, 1)),
    )
    weights = resampled(weights.astype(np.float32), view, body.view, beyond=0)
    logits = np.clip(each, -_SUREST, _SUREST).mean(axis=0)
    return _CORNER_SAY * weights, logits, float(expit(wrong.mean(axis=(1, 2, 3))).mean())
