"""Tuning a model on real films, among simulated ones that keep it from forgetting what those do not show."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
import torch

from spinegui.geometry.outlines import as_complex, as_points
from spinegui.outlining.layout import Box
from spinegui.outlining.model import Model
from spinegui.outlining.picture import Picture
from spinegui.outlining.training.course import COURSES
from spinegui.outlining.training.networks import Network
from spinegui.outlining.views import View
from spinegui.records import Progress
from spinegui.simulation.scenes import Scene, Truth, stored

_SEED = 1
_RATE = 2e-4
_REAL, _SIMULATED = 9, 5
"""Samples of each in a step."""
_SHARES = {"finder": 0.6, "outliner": 0.4}
"""Of the time."""
_SCENES = {"finder": (40, (320, 480)), "outliner": (68, (256, 448))}
"""The depth of a real scene's middle body, and the scene's size."""


@dataclass(slots=True)
class Lessons:
    """Real scenes, for each network."""

    scenes: dict[str, list[Scene]] = field(default_factory=lambda: {name: [] for name in COURSES})

    def add(self, picture: Picture, right: bool, bodies: Sequence[Truth]) -> None:
        """`bodies` are those of one film, in image pixels and from the top down."""
        for first in range(0, len(bodies), 2):
            box = Box.through(picture.from_image(bodies[first].box))
            for name, (depth, size) in _SCENES.items():
                view = View(box.centre, complex(box.depth / depth), size, not right)

                def placed(points: np.ndarray, view: View = view) -> np.ndarray:
                    return as_points(view.from_picture(picture.from_image(points)))

                truths = [
                    Truth(b.level, placed(b.box), None if b.outline is None else placed(b.outline))
                    for b in bodies
                ]
                near = [
                    each
                    for each in truths
                    if abs(as_complex(each.box).mean() - complex(*size) / 2) < max(size)
                ]
                self.scenes[name].append(Scene(stored(picture.cut(view)), None, None, tuple(near)))


def tune(model: Model, lessons: Lessons, seconds: float, steps: int | None, progress: Progress) -> Model:
    """For so many seconds or, if given, so many steps of each network."""
    graphs, before = {}, 0.0
    for name, course in COURSES.items():
        network = Network(course.design, model.graphs[name])
        optimiser = torch.optim.AdamW(network.parameters(), _RATE, (0.9, 0.99), weight_decay=0)
        rng, real, start = np.random.default_rng(_SEED), lessons.scenes[name], time.monotonic()
        simulated: list[Scene] = []
        for step in count():
            done = step / steps if steps else (time.monotonic() - start) / (seconds * _SHARES[name])
            if done >= 1:
                break
            progress("Teaching the networks", int(1000 * (before + done * _SHARES[name])), 1000)
            if step < 20 or step % 3 == 0:
                simulated.append(course.scene((_SEED, step)))
            optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / 30, 1, 1.5 * (1 - done))
            batch = [
                pool[n]
                for pool, size in ((real, _REAL), (simulated, _SIMULATED))
                for n in rng.integers(len(pool), size=size)
            ]
            course.step(network, optimiser, batch, rng)
        graphs[name], before = network.to_onnx(), before + _SHARES[name]
    return Model(graphs)
