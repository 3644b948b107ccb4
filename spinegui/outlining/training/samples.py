"""One training picture with its right answers, cut at random from a scene."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter, gaussian_laplace

from spinegui.geometry.outlines import as_complex, as_points
from spinegui.outlining import layout
from spinegui.outlining.layout import Box
from spinegui.outlining.views import View, evened, sampled
from spinegui.records import LEVELS, Array
from spinegui.simulation.curves import between
from spinegui.simulation.exposure import collimate, expose, mix, stretched
from spinegui.simulation.plate import Layer
from spinegui.simulation.scenes import WHITE, Scene, Truth
from spinegui.simulation.shadows import cover, shadows_across, stud

FINDER_VIEW = (128, 192)
_SPUR_REACH = 0.45
"""In depths: so far round a corner that is not known, nothing is taught."""
_VISIBLE = (0.35, 0.7)
"""Between these values of `_visibility`, a spur passes from unseen to plain to see."""
Sample = dict[str, Array]


def finder_sample(scene: Scene, other: Scene, rng: np.random.Generator) -> Sample:
    """`answers` has the finder's channels, with the kind's index in the first of `KIND`, or -1.

    `counted` weighs each answer about `CORE`, and `inside` those about the rest.
    """
    height, width = scene.spine.shape
    real = scene.around is None
    boxes = as_complex(np.reshape([body.box for body in scene.bodies], (-1, 4, 2)))
    near = boxes[_within(boxes.mean(axis=1), scene)]
    chosen = Box.through(rng.choice(near)) if len(near) else Box(complex(width, height) / 2, 32, 26, 0)
    zoom = chosen.depth / between(*layout.DEPTHS, rng) if real else between(0.95, 1.6, rng)
    pose = rng.choice((0, np.pi, np.pi / 2), p=(1, 0, 0) if real else (0.925, 0.06, 0.015))
    turn = (
        rng.normal(0, rng.choice((0.16, 0.4), p=(0.8, 0.2)))
        if rng.random() < 0.6
        else chosen.tilt + rng.normal(0, 0.12)
    )
    centre = chosen.centre + zoom * complex(*rng.normal(0, (22, 22)))
    if rng.random() < 0.22:
        centre = complex(*rng.uniform(0, (width, height)))
    if not real:  # Mostly within the scene, whose edge is no part of the anatomy.
        margin = np.minimum(0.48 * zoom * np.array(FINDER_VIEW), (width / 2, height / 2))
        centre = complex(*np.clip((centre.real, centre.imag), margin, (width, height) - margin))
    view = View(centre, zoom * np.exp(1j * (turn + pose)), FINDER_VIEW, rng.random() < 0.5)
    picture, _ = _picture(scene, other, view, chosen.depth / zoom, rng)
    # In a negative it must see nothing, so that a film and its negative are told apart.
    if negative := rng.random() < (0.07 if scene.bodies else 0.5):
        picture = 1 - picture

    cells = layout.cell_centres((FINDER_VIEW[1] // layout.STRIDE, FINDER_VIEW[0] // layout.STRIDE))
    shown = _within(view.to_picture(cells), scene)
    if rng.random() < 0.2:
        outwards = np.exp(1j * (np.pi / 2 * rng.integers(4) + rng.normal(0, 0.06)))
        edge = complex(*FINDER_VIEW) / 2 + outwards * rng.uniform(15, 80)
        collimate(picture, edge, outwards, rng)
        shown &= ((cells - edge) / outwards).real < 0

    answers = np.zeros((layout.FINDER_CHANNELS, *cells.shape), np.float32)
    counted, inside = np.full(cells.shape, not real, np.float32), np.zeros(cells.shape, np.float32)
    unsure = np.zeros(cells.shape, bool)
    boxes = view.from_picture(boxes)
    seen = (abs(as_points(boxes) * 2 / FINDER_VIEW - 1) < 1.05).all(axis=2).any(axis=1)
    seen &= pose != np.pi / 2 and not negative
    for index in np.flatnonzero(seen):
        body, box = scene.bodies[index], Box.through(boxes[index])
        radius = box.radius(cells)
        if real:  # Beside a known body there is no other; above and below it there may be.
            counted[abs(((cells - box.centre) / box.across).imag) < 0.5 * box.height + 0.3 * box.depth] = 1
        if not 0.8 * layout.DEPTHS[0] < box.depth < 1.2 * layout.DEPTHS[1]:
            unsure |= radius < 1
            continue
        here = (radius < 0.85) & shown
        offset = (box.centre - cells[here]) / (box.depth / 2)
        answers[layout.CORE, here] = np.clip((0.8 - radius[here]) / 0.3, 0, 1)
        answers[layout.OFFSET, here] = offset.real, offset.imag
        answers[layout.SIZE, here] = np.log([[box.depth / layout.USUAL_DEPTH], [box.height / box.depth]])
        answers[layout.TILT, here] = box.tilt
        answers[layout.RIGHT, here] = 0.5 if scene.frontal else view.mirrored == (pose != 0)
        answers[layout.FRONTAL, here], answers[layout.INVERTED, here] = scene.frontal, pose != 0
        known = body.level in LEVELS[1:] and not scene.frontal and not pose
        answers[layout.KIND.start, here] = layout.kind_of(str(body.level)) if known else -1
        # A small body has fewer cells, and matters as much.
        inside[here] = np.clip(layout.USUAL_DEPTH / box.depth, 0.7, 1.5) * (1.1 - radius[here])
    counted[unsure] = 0
    return {
        "picture": evened(picture, layout.FINDER_CELL)[None],
        "answers": answers,
        "counted": counted,
        "inside": inside,
    }


def outliner_sample(scene: Scene, other: Scene, rng: np.random.Generator) -> Sample:
    """Cuts out one body. `mask` is the share of each pixel that is the body, and `counted` where that is known."""
    height, _width = scene.spine.shape
    real = scene.around is None
    bodies = [body for body in scene.bodies if body.level != "S1"]
    away = np.array([abs(body.box[:, 1].mean() / height - 0.5) for body in bodies])
    body = bodies[rng.choice(np.flatnonzero(away <= (1 if real else max(0.33, away.min()))))]
    true = Box.through(as_complex(body.box))
    # As far off as the finder is: mostly a little, and sometimes a lot.
    error = rng.normal(size=4) * rng.choice((0.5, 1, 2), p=(0.4, 0.45, 0.15))
    centre = true.centre + 0.05 * true.depth * complex(*error[:2])
    verdict = layout.WHOLE
    if rng.random() < 0.08:
        verdict = layout.NO_BODY
        aside = rng.choice((-1, 1)) * rng.uniform(0.8, 1.6) + 1j * rng.uniform(-0.6, 0.6)
        on_disc = 0.5j * rng.choice((-1, 1)) * (true.height / true.depth + 0.2)
        centre = true.centre + true.depth * true.across * (aside if rng.random() < 0.75 else on_disc)
    box = Box(centre, true.depth * np.exp(0.065 * error[2]), true.height, true.tilt + 0.065 * error[3])
    view = box.crop(right=True, axis=body.level == "C2" and (not real or _has_dens(body, true)))
    corners = view.from_picture(as_complex(body.box))
    wall = complex(corners[1] + rng.uniform(0, 0.7) * (corners[2] - corners[1]))
    picture, hidden = _picture(scene, other, view, true.depth / abs(view.step), rng, wall)

    mask = _mask(body.box if body.outline is None else body.outline, view)
    if (mask * hidden).sum() > 0.55 * mask.sum() > 0:
        verdict = layout.NO_BODY
    if verdict == layout.WHOLE and rng.random() < 0.13:
        outwards = np.exp(1j * (np.pi / 2 * rng.choice((0, 1, 1, 2, 3, 3)) + rng.normal(0, 0.25)))
        cut = rng.uniform(0.1, 0.9) if rng.random() < 0.45 else -rng.uniform(0.04, 0.4)
        collimate(
            picture, outwards * ((corners / outwards).real.max() - cut * layout.CROP_DEPTH), outwards, rng
        )
        verdict = layout.CUT_OFF if cut > 0 else verdict
    counted = np.ones_like(mask)
    for corner, weight in zip(corners[1:3], body.weights, strict=True):
        if not weight:
            counted[abs(layout.cell_centres(mask.shape, 1) - corner) < _SPUR_REACH * layout.CROP_DEPTH] = 0
    return {
        "picture": evened(picture, layout.OUTLINER_CELL)[None],
        "mask": mask,
        "counted": counted,
        "corners": as_points(corners).astype(np.float32),
        "verdict": np.array(verdict),
    }


def corner_sample(scene: Scene, other: Scene, rng: np.random.Generator) -> Sample:
    """Cuts out one corner.

    `plain` is how far forward it would lie without a spur, `hidden` whether something covers it, and `weight` how
    much its outline counts: little where it has a spur that does not show, which would teach the network to guess.
    """
    body, upper = (choices := corners_in(scene))[rng.integers(len(choices))]
    true, corner = Box.through(as_complex(body.box)), complex(*body.box[1 if upper else 2])
    error = rng.normal(size=4) * rng.choice((0.6, 1, 2), p=(0.45, 0.45, 0.1))
    box = replace(true, depth=true.depth * np.exp(0.08 * error[2]), tilt=true.tilt + 0.09 * error[3])
    # Now and then the outliner puts a corner well into the disc or the body, and only the picture can say so.
    miss = complex(*rng.normal(0, (0.08, 0.13))) if rng.random() < 0.2 else 0.04 * complex(*error[:2])
    view = box.corner_crop(corner + true.depth * true.across * miss, True, upper)
    place, depth = complex(view.from_picture(np.array(corner))), true.depth / abs(view.step)
    picture, hidden = _picture(scene, other, view, depth, rng, place)
    if rng.random() < 0.06:
        outwards = np.exp(1j * rng.normal(-0.5, 0.9))
        hidden |= collimate(picture, place + outwards * rng.uniform(-0.1, 0.5) * depth, outwards, rng)
    assert body.outline is not None
    shown, mask = layout.corner_input(picture), _mask(body.outline, view)
    offsets = (layout.cell_centres(mask.shape, 1) - place) / depth
    near = abs(offsets - 0.02) < 0.09
    beyond_plain = (offsets.real > 0.03) | (offsets.imag < -0.03)
    spur = mask * (beyond_plain & (offsets.real > -0.15) & (offsets.imag < 0.25))
    visibility = _visibility(shown[0], _cut(scene.spine, view), spur) if spur.sum() > 10 else 1
    return {
        "picture": shown,
        "mask": mask,
        "weight": np.array(np.interp(visibility, _VISIBLE, (0.05, 1)), np.float32),
        "plain": np.array((place - layout.CORNER_PLACE).real / layout.CORNER_DEPTH, np.float32),
        "hidden": np.array(hidden[near].sum() > 0.3 * near.sum(), np.float32),
    }


def _visibility(picture: Array, bone: Array, part: Array) -> float:
    """Correlates a picture's edges with those of its bone alone, in and around a part."""
    near = gaussian_filter(part, 3)
    seen, true = (gaussian_laplace(each, 2) for each in (picture, bone))
    return float(
        (near * seen * true).sum() / np.sqrt((near * seen**2).sum() * (near * true**2).sum() + 1e-20)
    )


def corners_in(scene: Scene) -> list[tuple[Truth, bool]]:
    """Lists a scene's known anterior corners, as often as each counts: its body, and whether it is the upper."""
    found = []
    for body in scene.bodies:
        margin = 0.4 * np.hypot(*(body.box[2] - body.box[3]))
        for upper, corner, weight in zip((True, False), body.box[1:3], body.weights, strict=True):
            inside = (corner > margin).all() and (corner + margin < scene.spine.shape[::-1]).all()
            spurless = (body.level, upper) in (("C2", True), ("S1", False))
            if inside and body.outline is not None and not spurless:
                found += weight * [(body, upper)]
    return found


def _mask(outline: Array, view: View) -> Array:
    layer = Layer(view.size, np.array(view.size), 0)
    layer.fill(as_points(view.from_picture(as_complex(outline))), 1)
    return layer.filled().clip(0, 1)


def _within(points: Array, scene: Scene) -> Array:
    height, width = scene.spine.shape
    return (points.real > 0) & (points.real < width) & (points.imag > 0) & (points.imag < height)


def _has_dens(body: Truth, box: Box) -> bool:
    return body.outline is not None and shapely.Polygon(body.outline).area > 1.3 * box.depth * box.height


def _picture(
    scene: Scene,
    other: Scene,
    view: View,
    depth: float,
    rng: np.random.Generator,
    place: complex | None = None,
) -> tuple[Array, Array]:
    """Exposes a view of a scene, with shadows across `place`. Also returns the pixels that metal or a label hides."""
    picture = _cut(scene.spine, view)
    if scene.around is not None:
        tissue = other.spine if other.around is None else other.around
        elsewhere = View(
            complex(*tissue.shape[::-1]) / 2, rng.uniform(0.6, 1) * np.exp(1j * rng.uniform(0, 7)), view.size
        )
        picture = mix(picture, _cut(scene.around, view), _cut(tissue, elsewhere), depth, rng)
    if place is not None:
        picture = shadows_across(picture, place, depth, rng)
    metal = None if scene.metal is None else _cut(scene.metal, view)
    if metal is None and place is not None and rng.random() < 0.05:
        metal = stud(picture.shape, place, depth, rng)
    picture = expose(stretched(picture), metal, depth, rng, harshness=0.4 if scene.around is None else 1)
    hidden = np.zeros(picture.shape, bool) if metal is None else metal > 0.6
    if place is not None and rng.random() < 0.04:
        hidden |= cover(picture, place, depth, rng)
    return picture, hidden


def _cut(layer: Array, view: View) -> Array:
    return sampled(layer, view.first_pixels(), view.size) / WHITE
