"""The networks' help where a person points: one click in a body, or four on its corners.

Points and outlines are in image pixels.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import ArrayLike

from spinegui.errors import InputError
from spinegui.geometry.frames import upright_matrix
from spinegui.geometry.outline_edits import order_corners, soft_drag
from spinegui.geometry.outlines import as_complex, as_points
from spinegui.imaging.tracing import checked_clicks, through_pins, trace_outline
from spinegui.outlining import doubts, layout
from spinegui.outlining.finder import Candidate, combine, look_closely
from spinegui.outlining.layout import Box
from spinegui.outlining.model import Model
from spinegui.outlining.outliner import mask_of
from spinegui.outlining.picture import Picture
from spinegui.outlining.rings import kept_clear, ring_of
from spinegui.records import Array, DetectedBody, Facing, Film

NOTHING_THERE = "No vertebral body was found there. Click nearer its middle, or click its four corners."

_SHARES = (1 / 42, 1 / 24, 1 / 13, 1 / 7)
"""The depths that are tried on a film without outlines, as shares of its size."""
_CLICK_ERROR, _CLICK_REACH = 0.05, 0.16
"""In depths: a corner click this near the outline is on it, and one further away means another outline."""


def body_at(
    model: Model, picture: Picture, point: Array, facing: Facing | None, others: Sequence[Array]
) -> DetectedBody:
    place, rings = complex(picture.from_image(point)), [picture.from_image(each) for each in others]
    if not picture.margin(np.array(place)) >= 0:
        raise InputError("The point lies off the image. Place it on the vertebral body.")
    if any(shapely.Polygon(each).contains(shapely.Point(point)) for each in others):
        raise InputError("That body is outlined already.")
    if rings:
        guesses = [replace(box_round(min(rings, key=lambda ring: abs(ring.mean() - place))), centre=place)]
    else:
        depths = np.sqrt(picture.width * picture.height) * np.array(_SHARES)
        guesses = [Box(place, depth, 0.8 * depth, 0) for depth in depths]
    seen = candidate_at(model, picture, guesses)
    if seen is None and not (rings and facing):
        raise InputError(NOTHING_THERE)
    right = facing == "right" if facing else seen is not None and seen.right > 0
    mask = mask_of(
        model, picture, seen.box if seen else guesses[0], right, seen is not None and seen.kind == "C2"
    )
    ring = ring_of(mask)
    doubted = mask.verdicts[layout.NO_BODY] > 0.5 and (seen is None or seen.score < 0.5)
    if ring is None or doubted or (ring := kept_clear(ring, rings, picture)) is None:
        raise InputError(NOTHING_THERE)
    return doubts.judged(picture, mask, ring)


def trace_body(
    model: Model, picture: Picture, film: Film, corners: ArrayLike, pins: ArrayLike | None = None
) -> Array:
    """The outline of the body with these four corners, through every pin.

    It is the outliner's where that agrees with the clicks, and otherwise follows the plain edges between them.
    """
    upright = upright_matrix(film)
    corners, pins = checked_clicks(picture.pixels, corners, upright, pins)
    outline = outline_through(model, picture, corners, pins, film.facing)
    return trace_outline(picture.pixels, corners, upright, pins) if outline is None else outline


def outline_through(
    model: Model, picture: Picture, corners: Array, pins: Array, facing: Facing | None
) -> Array | None:
    """The outliner's outline, bent to the corners and pins. None if it does not see the body that is meant."""
    clicks = as_complex(order_corners(as_points(picture.from_image(corners))))
    box = Box.through(clicks)
    mask = mask_of(model, picture, box, facing != "left")
    if (ring := ring_of(mask)) is None or mask.verdicts[layout.WHOLE] < 0.5:
        return None
    for click in clicks:
        nearest = ring[abs(ring - click).argmin()]
        miss = abs(click - nearest) / box.depth
        if miss > _CLICK_REACH:
            return None
        if miss > _CLICK_ERROR:
            grabbed, offset = as_points(
                np.array([nearest, (click - nearest) * (1 - _CLICK_ERROR / 2 / miss)])
            )
            ring = as_complex(soft_drag(as_points(ring), grabbed, offset, 0.3 * box.depth))
    held = picture.from_image(pins)
    if (ring := kept_clear(ring, [], picture)) is None or any(
        abs(ring - pin).min() > _CLICK_REACH * box.depth for pin in held
    ):
        return None
    return picture.to_image(through_pins(ring / box.depth, held / box.depth, 0.25) * box.depth)


def box_round(ring: Array) -> Box:
    """Roughly, from a complex outline alone."""
    rectangle = shapely.oriented_envelope(shapely.MultiPoint(as_points(ring)).buffer(0.5))
    box = Box.through(as_complex(order_corners(shapely.get_coordinates(rectangle)[:4])))
    return replace(box, depth=0.92 * box.depth)


def candidate_at(model: Model, picture: Picture, guesses: Sequence[Box]) -> Candidate | None:
    place = np.array(guesses[0].centre)
    holding = [each for each in combine(look_closely(model, picture, guesses)) if each.box.radius(place) < 1]
    return max(holding, key=lambda each: each.score, default=None)
