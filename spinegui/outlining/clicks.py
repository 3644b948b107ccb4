"""The networks' help where a person points: one click in a body, or four on its corners.

Points and outlines are in image pixels.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import ArrayLike

from spinegui.errors import InputError
from spinegui.geometry.contour import Contour
from spinegui.geometry.corrections import TIP_ROWS, contour_round, without_spur
from spinegui.geometry.frames import upright_matrix
from spinegui.geometry.outline_edits import order_corners, soft_drag
from spinegui.geometry.outlines import as_complex, as_points
from spinegui.imaging.tips import through_tip
from spinegui.imaging.tracing import checked_clicks, through_pins, trace_outline
from spinegui.outlining import doubts, layout
from spinegui.outlining.finder import Candidate, combine, look_closely
from spinegui.outlining.layout import Box
from spinegui.outlining.model import Model
from spinegui.outlining.outliner import mask_of
from spinegui.outlining.picture import Picture
from spinegui.outlining.rings import kept_clear, ring_of
from spinegui.records import CORNER_POSITIONS, Array, Corner, DetectedBody, Facing, Film

NOTHING_THERE = "No vertebral body was found there. Click nearer its middle, or click its four corners."

_SHARES = (1 / 42, 1 / 24, 1 / 13, 1 / 7)
"""The depths that are tried on a film without outlines, as shares of its size."""
_CLICK_ERROR, _CLICK_REACH = 0.03, 0.16
"""In depths: a corner click this near the outline is on it, and one further away means another outline."""
_OTHER_TIP = 0.1
"""A click that is so many depths from a corner's tip means another tip, even if it is on the outline."""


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
    """Outline the body with these four corners, through every pin.

    It is the outliner's where that agrees with the person's points, and otherwise follows the plain edges.
    """
    pixels, upright = picture.pixels, upright_matrix(film)
    to_image = np.linalg.inv(upright).T
    corners, pins = checked_clicks(pixels, corners, upright, pins)
    if (outline := outline_through(model, picture, corners, film.facing)) is None:
        return trace_outline(pixels, corners, upright, pins)
    contour, held = contour_round(outline @ upright.T), pins @ upright.T
    for row, corner in enumerate(CORNER_POSITIONS, 1):
        if _juts_beyond(contour, corner, click := upright @ corners[row]):
            with suppress(InputError):  # The click is at a corner that the outline calls otherwise.
                contour = contour_round(through_tip(contour, corner, click, pixels, upright))
        if (tip := _pinned_tip(contour, corner, held)) is not None:
            contour = contour_round(through_tip(contour, corner, tip, pixels, upright))
            corners[row] = tip @ to_image
    ring, depth = as_complex(contour.ring), contour.depth
    if any(abs(ring - pin).min() > _CLICK_REACH * depth for pin in as_complex(held)):
        return trace_outline(pixels, corners, upright, pins)
    return as_points(through_pins(ring / depth, as_complex(held) / depth, 0.25) * depth) @ to_image


def outline_through(model: Model, picture: Picture, corners: Array, facing: Facing | None) -> Array | None:
    """Bend the outliner's outline to the corners. None if it does not see the body that is meant."""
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
    return None if (ring := kept_clear(ring, [], picture)) is None else picture.to_image(ring)


def _juts_beyond(contour: Contour, corner: Corner, click: Array) -> bool:
    """Tell whether a corner reaches out further than the click that says where its tip is."""
    tip, centre = contour.landmarks[TIP_ROWS[corner]], contour.landmarks[:6].mean(axis=0)
    outwards = (tip - centre) / np.linalg.norm(tip - centre)
    beyond, apart = (tip - click) @ outwards, np.linalg.norm(tip - click)
    return bool(beyond > _CLICK_ERROR * contour.depth or apart > _OTHER_TIP * contour.depth)


def _pinned_tip(contour: Contour, corner: Corner, pins: Array) -> Array | None:
    """Find where a corner's tip lies if a pin says that the edge runs behind its spur; otherwise None."""
    drawn, reach = shapely.Polygon(contour.ring), _CLICK_ERROR * contour.depth
    inside = [pin for pin in shapely.points(pins) if drawn.dwithin(pin, reach / 3)]
    if not inside:
        return None
    plain = contour_round(without_spur(contour, corner))
    base = plain.landmarks[TIP_ROWS[corner]]
    axis = shapely.LineString([base, contour.landmarks[TIP_ROWS[corner]]])
    for pin in reversed(inside):
        if axis.dwithin(pin, reach) or pin.dwithin(shapely.Point(base), 2 * reach):
            return shapely.get_coordinates(pin)[0]
        if shapely.LinearRing(plain.ring).distance(pin) < drawn.exterior.distance(pin) - reach / 2:
            return base
    return None


def box_round(ring: Array) -> Box:
    """Roughly, from a complex outline alone."""
    rectangle = shapely.oriented_envelope(shapely.MultiPoint(as_points(ring)).buffer(0.5))
    box = Box.through(as_complex(order_corners(shapely.get_coordinates(rectangle)[:4])))
    return replace(box, depth=0.92 * box.depth)


def candidate_at(model: Model, picture: Picture, guesses: Sequence[Box]) -> Candidate | None:
    place = np.array(guesses[0].centre)
    holding = [each for each in combine(look_closely(model, picture, guesses)) if each.box.radius(place) < 1]
    return max(holding, key=lambda each: each.score, default=None)
