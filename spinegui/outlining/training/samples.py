"""One training picture with its right answers, cut at random from a scene."""

from __future__ import annotations

import numpy as np
import shapely

from spinegui.geometry.outlines import as_complex, as_points
from spinegui.outlining import layout
from spinegui.outlining.layout import Box
from spinegui.outlining.views import View, evened, sampled
from spinegui.records import LEVELS, Array
from spinegui.simulation.curves import between
from spinegui.simulation.exposure import collimate, expose, mix, stretched
from spinegui.simulation.plate import Layer
from spinegui.simulation.scenes import WHITE, Scene, Truth

FINDER_VIEW = (128, 192)
Sample = dict[str, Array]


def finder_sample(scene: Scene, stranger: Scene, rng: np.random.Generator) -> Sample:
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
    turn = rng.normal(0, 0.16) if rng.random() < 0.6 else chosen.tilt + rng.normal(0, 0.12)
    centre = chosen.centre + zoom * complex(*rng.normal(0, (22, 22)))
    if rng.random() < 0.22:
        centre = complex(*rng.uniform(0, (width, height)))
    if not real:  # Mostly within the scene, whose edge is no part of the anatomy.
        margin = np.minimum(0.48 * zoom * np.array(FINDER_VIEW), (width / 2, height / 2))
        centre = complex(*np.clip((centre.real, centre.imag), margin, (width, height) - margin))
    view = View(centre, zoom * np.exp(1j * (turn + pose)), FINDER_VIEW, rng.random() < 0.5)
    picture = _picture(scene, stranger, view, chosen.depth / zoom, rng)

    cells = layout.cell_centres((FINDER_VIEW[1] // layout.STRIDE, FINDER_VIEW[0] // layout.STRIDE))
    shown = _within(view.to_picture(cells), scene)
    if rng.random() < 0.2:
        outwards = np.exp(1j * (np.pi / 2 * rng.integers(4) + rng.normal(0, 0.06)))
        edge = complex(*FINDER_VIEW) / 2 + outwards * rng.uniform(15, 80)
        collimate(picture, as_points(np.array([edge]))[0], as_points(np.array([outwards]))[0], rng)
        shown &= ((cells - edge) / outwards).real < 0

    answers = np.zeros((layout.FINDER_CHANNELS, *cells.shape), np.float32)
    counted, inside = np.full(cells.shape, not real, np.float32), np.zeros(cells.shape, np.float32)
    unsure = np.zeros(cells.shape, bool)
    boxes = view.from_picture(boxes)
    seen = (abs(as_points(boxes) * 2 / FINDER_VIEW - 1) < 1.05).all(axis=2).any(axis=1) & (pose != np.pi / 2)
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


def outliner_sample(scene: Scene, stranger: Scene, rng: np.random.Generator) -> Sample:
    """`mask` is the share of each pixel that is the body, and `known` says whether it and `corners` count."""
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
    picture = _picture(scene, stranger, view, true.depth / abs(view.step), rng)

    corners = view.from_picture(as_complex(body.box))
    if verdict == layout.WHOLE and rng.random() < 0.13:
        outwards = np.exp(1j * (np.pi / 2 * rng.choice((0, 1, 1, 2, 3, 3)) + rng.normal(0, 0.25)))
        cut = rng.uniform(0.1, 0.5) if rng.random() < 0.4 else -rng.uniform(0.04, 0.4)
        edge = outwards * ((corners / outwards).real.max() - cut * layout.CROP_DEPTH)
        collimate(picture, as_points(np.array([edge]))[0], as_points(np.array([outwards]))[0], rng)
        verdict = layout.CUT_OFF if cut > 0 else verdict
    layer = Layer(view.size, np.array(view.size), 0)
    if body.outline is not None:
        layer.fill(as_points(view.from_picture(as_complex(body.outline))), 1)
    mask = layer.filled().clip(0, 1)
    whole = verdict == layout.WHOLE
    return {
        "picture": evened(picture, layout.OUTLINER_CELL)[None],
        "mask": mask,
        "corners": as_points(corners).astype(np.float32),
        "verdict": np.array(verdict),
        "known": np.array([whole and body.outline is not None, whole], np.float32),
    }


def _within(points: Array, scene: Scene) -> Array:
    height, width = scene.spine.shape
    return (points.real > 0) & (points.real < width) & (points.imag > 0) & (points.imag < height)


def _has_dens(body: Truth, box: Box) -> bool:
    return body.outline is not None and shapely.Polygon(body.outline).area > 1.3 * box.depth * box.height


def _picture(scene: Scene, stranger: Scene, view: View, depth: float, rng: np.random.Generator) -> Array:
    spine = _cut(scene.spine, view)
    if scene.around is None:
        return expose(stretched(spine), None, depth, rng, harshness=0.4)
    other = stranger.spine if stranger.around is None else stranger.around
    elsewhere = View(
        complex(*other.shape[::-1]) / 2, rng.uniform(0.6, 1) * np.exp(1j * rng.uniform(0, 7)), view.size
    )
    picture = mix(spine, _cut(scene.around, view), _cut(other, elsewhere), depth, rng)
    return expose(picture, None if scene.metal is None else _cut(scene.metal, view), depth, rng)


def _cut(layer: Array, view: View) -> Array:
    return sampled(layer, view.first_pixels(), view.size) / WHITE
