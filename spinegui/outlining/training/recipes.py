"""How each network is trained: where its samples come from, its loss, and one step of learning."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import torch
from torch import Tensor

from spinegui.outlining.training import losses, networks, samples
from spinegui.outlining.training.losses import Batch
from spinegui.outlining.training.networks import Design, Network
from spinegui.simulation.curves import between
from spinegui.simulation.scenes import Scene, simulate_scene


@dataclass(frozen=True, slots=True)
class Recipe:
    design: Design
    scene: Callable[[Sequence[int]], Scene]
    """Simulates one from a seed."""
    sample: Callable[[Scene, Scene, np.random.Generator], samples.Sample]
    """Cuts one from the first scene, with soft tissue from the second too."""
    loss: Callable[[list[Tensor], Batch], dict[str, Tensor]]

    def batch(self, scenes: Sequence[Scene], rng: np.random.Generator) -> Batch:
        """Draws one sample from each scene."""
        drawn = [self.sample(scene, scenes[n - 1], rng) for n, scene in enumerate(scenes)]
        return {name: torch.from_numpy(np.stack([each[name] for each in drawn])) for name in drawn[0]}

    def losses(self, network: Network, batch: Batch) -> dict[str, Tensor]:
        # Where the processor lacks bfloat16, PyTorch emulates it, which is far slower than float32.
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            outputs = network(batch["picture"])
        return self.loss(outputs, batch)

    def learn(self, network: Network, optimiser: torch.optim.Optimizer, batch: Batch) -> None:
        optimiser.zero_grad()
        torch.stack([*self.losses(network, batch).values()]).sum().backward()
        optimiser.step()


def _finder_scene(seed: Sequence[int]) -> Scene:
    rng = np.random.default_rng([*seed, 1])
    # Sometimes far too near or too far, as the finder also sees every film.
    depth = between(23, 44, rng) if rng.random() < 0.94 else rng.choice((14, 75, 110))
    return simulate_scene(seed, (272, 416), depth, lookalikes=0.14)


def _outliner_scene(seed: Sequence[int]) -> Scene:
    return simulate_scene(seed, (224, 400), np.random.default_rng([*seed, 1]).uniform(60, 76))


def _corner_scene(seed: Sequence[int]) -> Scene:
    scenes = (simulate_scene((*seed, attempt), (256, 496), 100, ahead=0.45) for attempt in count())
    return next(scene for scene in scenes if samples.corners_in(scene))


RECIPES = {
    "finder": Recipe(networks.finder, _finder_scene, samples.finder_sample, losses.finder_loss),
    "outliner": Recipe(networks.outliner, _outliner_scene, samples.outliner_sample, losses.outliner_loss),
    "corner": Recipe(networks.corner, _corner_scene, samples.corner_sample, losses.corner_loss),
}
