"""Training one network: where its samples come from, and the steps themselves."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from spinegui.outlining.training import losses, networks, samples
from spinegui.outlining.training.networks import Design, Network
from spinegui.simulation.curves import between
from spinegui.simulation.scenes import Scene, simulate_scene


@dataclass(frozen=True, slots=True)
class Course:
    design: Design
    scene: Callable[[Sequence[int]], Scene]
    """From a seed."""
    sample: Callable[[Scene, Scene, np.random.Generator], samples.Sample]
    loss: Callable[[list[Tensor], losses.Batch], dict[str, Tensor]]

    def step(
        self,
        network: Network,
        optimiser: torch.optim.Optimizer,
        scenes: Sequence[Scene],
        rng: np.random.Generator,
    ) -> dict[str, float]:
        """Learns from one sample of each scene, and returns the parts of the loss."""
        drawn = [self.sample(scene, scenes[n - 1], rng) for n, scene in enumerate(scenes)]
        batch = {name: torch.from_numpy(np.stack([each[name] for each in drawn])) for name in drawn[0]}
        # Where the processor lacks bfloat16, PyTorch emulates it, which is far slower than float32.
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            outputs = network(batch["picture"])
        parts = self.loss(outputs, batch)
        optimiser.zero_grad()
        torch.stack([*parts.values()]).sum().backward()
        optimiser.step()
        return {name: part.item() for name, part in parts.items()}


def _finder_scene(seed: Sequence[int]) -> Scene:
    rng = np.random.default_rng([*seed, 1])
    # Sometimes far too near or too far, as the finder also sees every film.
    depth = between(23, 44, rng) if rng.random() < 0.94 else rng.choice((14, 75, 110))
    return simulate_scene(seed, (272, 416), depth, lookalikes=0.1)


def _outliner_scene(seed: Sequence[int]) -> Scene:
    return simulate_scene(seed, (224, 400), np.random.default_rng([*seed, 1]).uniform(60, 76))


COURSES = {
    "finder": Course(networks.finder, _finder_scene, samples.finder_sample, losses.finder_loss),
    "outliner": Course(networks.outliner, _outliner_scene, samples.outliner_sample, losses.outliner_loss),
}
