"""Tuning a model on real films, among simulated ones that keep it from forgetting what those do not show."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np
import torch

from spinegui.geometry.outlines import as_complex, as_points
from spinegui.outlining.clicks import outline_through
from spinegui.outlining.layout import Box
from spinegui.outlining.model import Model
from spinegui.outlining.picture import Picture
from spinegui.outlining.tally import overlaps
from spinegui.outlining.training.networks import Network
from spinegui.outlining.training.recipes import RECIPES
from spinegui.outlining.training.samples import corners_in
from spinegui.outlining.views import View
from spinegui.records import Array, Progress
from spinegui.simulation.scenes import Scene, Truth, stored
from spinegui.workers import CORES

_SEED = 1
_RATE = 2e-4
_REAL, _SIMULATED = 9, 5
"""Samples of each in a step."""
_AGREEING = 0.78
_SCENES = {"finder": (40, (320, 480)), "outliner": (68, (256, 448))}
"""The depth of a real scene's middle body, and the scene's size. There is one at every other body."""
_CORNER_SCENE = (100, (208, 240))
"""The same for the corner network, which has one at the front of every body."""


@dataclass(slots=True)
class Examples:
    """Real scenes, for each network."""

    model: Model
    scenes: dict[str, list[Scene]] = field(default_factory=lambda: {name: [] for name in RECIPES})

    def add(self, picture: Picture, right: bool, bodies: Sequence[Truth]) -> None:
        """Cuts scenes round the bodies of one film, which are in image pixels and from the top down."""
        bodies = [self._with_outline(picture, right, body) for body in bodies]
        for body in bodies[::2]:
            for name, (depth, size) in _SCENES.items():
                self.scenes[name].append(_scene(picture, right, body, bodies, depth, size))
        for body in bodies:
            if any(body.weights):
                scene = _scene(picture, right, body, [body], *_CORNER_SCENE, ahead=0.55)
                self.scenes["corner"] += len(corners_in(scene)) * [scene]

    def _with_outline(self, picture: Picture, right: bool, body: Truth) -> Truth:
        """Gives four corners the model's outline through them, or else their quadrilateral. Neither tells of spurs."""
        if body.outline is not None:
            return body
        drawn = outline_through(self.model, picture, body.box, "right" if right else "left")
        sound = drawn is not None and overlaps([drawn], [body.box]).item() > _AGREEING
        return replace(body, outline=drawn if sound else body.box, weights=(0, 0))


def _scene(
    picture: Picture,
    right: bool,
    middle: Truth,
    bodies: Sequence[Truth],
    depth: float,
    size: tuple[int, int],
    ahead: float = 0,
) -> Scene:
    box = Box.through(picture.from_image(middle.box))
    centre = box.centre + ahead * box.depth * box.across * (1 if right else -1)
    view = View(centre, complex(box.depth / depth), size, not right)

    def placed(points: Array) -> Array:
        return as_points(view.from_picture(picture.from_image(points)))

    truths = [
        replace(body, box=placed(body.box), outline=None if body.outline is None else placed(body.outline))
        for body in bodies
    ]
    near = [each for each in truths if abs(as_complex(each.box).mean() - complex(*size) / 2) < max(size)]
    return Scene(stored(picture.cut(view)), None, None, tuple(near))


def tune(model: Model, examples: Examples, seconds: float, steps: int | None, progress: Progress) -> Model:
    """Tunes the networks that have examples, all at once, for so many seconds or, if given, so many steps."""
    names = [name for name, scenes in examples.scenes.items() if scenes]
    done, stop, start = dict.fromkeys(names, 0.0), threading.Event(), time.monotonic()

    def schedule(name: str) -> Iterator[float]:
        for step in count():
            done[name] = step / steps if steps else (time.monotonic() - start) / seconds
            if done[name] >= 1 or stop.is_set():
                return
            yield _RATE * min((step + 1) / 30, 1, 1.5 * (1 - done[name]))

    threads = torch.get_num_threads()
    torch.set_num_threads(max(1, CORES // len(names)))
    with ThreadPoolExecutor(len(names), "spinegui-teach") as pool:
        running = {name: pool.submit(_tuned, name, model, examples, schedule(name)) for name in names}
        try:
            while True:
                progress("Teaching the networks", int(1000 * min(1, *done.values())), 1000)
                if not wait(running.values(), 0.25).not_done:
                    break
        finally:
            stop.set()
            torch.set_num_threads(threads)
    return Model(model.graphs | {name: graph.result() for name, graph in running.items()})


def _tuned(name: str, model: Model, examples: Examples, rates: Iterator[float]) -> bytes:
    recipe, rng = RECIPES[name], np.random.default_rng(_SEED)
    network = Network(recipe.design, model.graphs[name])
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, (0.9, 0.99), weight_decay=0, fused=True)
    simulated: deque[Scene] = deque(maxlen=200)
    for step, rate in enumerate(rates):
        if step < 20 or step % 4 == 0:
            simulated.append(recipe.scene((_SEED, step)))
        optimiser.param_groups[0]["lr"] = rate
        pools = (examples.scenes[name], _REAL), (simulated, _SIMULATED)
        chosen = [pool[n] for pool, size in pools for n in rng.integers(len(pool), size=size)]
        recipe.learn(network, optimiser, recipe.batch(chosen, rng))
    return network.to_onnx()
