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
from spinegui.outlining.model import FAINTEST, Model
from spinegui.outlining.outliner import mask_of
from spinegui.outlining.picture import Picture
from spinegui.outlining.tally import overlaps
from spinegui.outlining.training.course import COURSES
from spinegui.outlining.training.networks import Network
from spinegui.outlining.views import View
from spinegui.records import Progress
from spinegui.simulation.scenes import Scene, Truth, stored
from spinegui.workers import CORES

_SEED = 1
_RATE = 2e-4
_REAL, _SIMULATED = 9, 5
"""Samples of each in a step."""
_AGREEING = 0.78
_MOST_BLUR = 0.11
"""No teaching makes a body searchable whose edge is fainter."""
_SCENES = {"finder": (40, (320, 480)), "outliner": (68, (256, 448))}
"""The depth of a real scene's middle body, and the scene's size."""


@dataclass(slots=True)
class Examples:
    """Real scenes, for each network."""

    model: Model
    scenes: dict[str, list[Scene]] = field(default_factory=lambda: {name: [] for name in COURSES})
    blurs: list[float] = field(default_factory=list)

    @property
    def faintest(self) -> float:
        """People who check faint bodies want such bodies searched: all but the very faintest of theirs."""
        return float(np.clip(np.percentile(self.blurs, 97), FAINTEST, _MOST_BLUR))

    def add(self, picture: Picture, right: bool, bodies: Sequence[Truth]) -> None:
        """`bodies` are those of one film, in image pixels and from the top down."""
        bodies = [self._with_outline(picture, right, body) for body in bodies]
        for first in range(0, len(bodies), 2):
            box = Box.through(picture.from_image(bodies[first].box))
            self.blurs.append(mask_of(self.model, picture, box, right, bodies[first].level == "C2").blur)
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

    def _with_outline(self, picture: Picture, right: bool, body: Truth) -> Truth:
        """Four corners get the outline that the model draws through them or, where it is lost, their quadrilateral."""
        if body.outline is not None:
            return body
        drawn = outline_through(self.model, picture, body.box, np.empty((0, 2)), "right" if right else "left")
        sound = drawn is not None and overlaps([drawn], [body.box]).item() > _AGREEING
        return replace(body, outline=drawn if sound else body.box)


def tune(model: Model, examples: Examples, seconds: float, steps: int | None, progress: Progress) -> Model:
    """Both networks at once, for so many seconds or, if given, so many steps."""
    done, stop, start = dict.fromkeys(COURSES, 0.0), threading.Event(), time.monotonic()

    def schedule(name: str) -> Iterator[float]:
        for step in count():
            done[name] = step / steps if steps else (time.monotonic() - start) / seconds
            if done[name] >= 1 or stop.is_set():
                return
            yield _RATE * min((step + 1) / 30, 1, 1.5 * (1 - done[name]))

    threads = torch.get_num_threads()
    torch.set_num_threads(max(1, CORES // len(COURSES)))
    with ThreadPoolExecutor(len(COURSES), "spinegui-teach") as pool:
        running = {name: pool.submit(_tuned, name, model, examples, schedule(name)) for name in COURSES}
        try:
            while True:
                progress("Teaching the networks", int(1000 * min(1, *done.values())), 1000)
                if not wait(running.values(), 0.25).not_done:
                    break
        finally:
            stop.set()
            torch.set_num_threads(threads)
    return Model({name: graph.result() for name, graph in running.items()}, examples.faintest)


def _tuned(name: str, model: Model, examples: Examples, rates: Iterator[float]) -> bytes:
    course, rng = COURSES[name], np.random.default_rng(_SEED)
    network = Network(course.design, model.graphs[name])
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, (0.9, 0.99), weight_decay=0, fused=True)
    simulated: deque[Scene] = deque(maxlen=200)
    for step, rate in enumerate(rates):
        if step < 20 or step % 4 == 0:
            simulated.append(course.scene((_SEED, step)))
        optimiser.param_groups[0]["lr"] = rate
        pools = (examples.scenes[name], _REAL), (simulated, _SIMULATED)
        course.step(
            network,
            optimiser,
            [pool[n] for pool, size in pools for n in rng.integers(len(pool), size=size)],
            rng,
        )
    return network.to_onnx()
