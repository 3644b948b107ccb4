"""Trains the shipped networks, on simulated films alone.

    python -m scripts.train_networks finder|outliner|corner FOLDER [--steps N] [--further]
    python -m scripts.train_networks ship FOLDER

A network starts from random weights or, with `--further`, from the shipped ones. Each training uses one core, keeps a
checkpoint in FOLDER and goes on from it when started again. It prints its loss on scenes that it never learns from.
`ship` puts the networks in FOLDER into the package.
"""

import argparse
import time
from collections import deque
from pathlib import Path

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from spinegui.outlining.model import SHIPPED, Model
from spinegui.outlining.training.losses import Batch
from spinegui.outlining.training.muon import Muon
from spinegui.outlining.training.networks import Network
from spinegui.outlining.training.recipes import RECIPES, Recipe

SEED = 2027
STEPS = {"finder": 14_000, "outliner": 14_000, "corner": 14_000}
BATCH = {"finder": 16, "outliner": 16, "corner": 24}
RATE, DECAY = 0.004, 0.08
FIRST_SCENES, SCENES = 100, 1500
"""So many of the latest scenes are drawn from. Every other step makes a new one."""
VALIDATION_BATCHES = 12
CHECKPOINT = 500


def train(name: str, folder: Path, steps: int, further: bool = False) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    recipe, checkpoint = RECIPES[name], folder / f"{name}.checkpoint"
    network = Network(recipe.design, Model.shipped().graphs[name] if further else None)
    validation = _validation_set(recipe, BATCH[name])
    if further:
        network.unfold(torch.cat([batch["picture"] for batch in validation]))
    optimiser = Muon(network.parameters(), RATE, DECAY)
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(saved["network"])
        first = saved["step"]
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99), use_buffers=True).eval()
    stream = (SEED + further, [*RECIPES].index(name))
    print(f"step {first}: {_validated(recipe, average.module, validation)}", flush=True)
    scenes = deque((recipe.scene((*stream, first + n, 0)) for n in range(FIRST_SCENES)), SCENES)
    for step in range(first, steps):
        rng = np.random.default_rng((*stream, step))
        if step % 2 == 0:
            scenes.append(recipe.scene((*stream, step, 1)))
        optimiser.param_groups[0]["lr"] = RATE * min(
            (step - first + 1) / 50, 1, 0.01 + (1 - step / steps) / 0.6
        )
        chosen = [scenes[n] for n in rng.integers(len(scenes), size=BATCH[name])]
        recipe.learn(network, optimiser, recipe.batch(chosen, rng))
        average.update_parameters(network)
        if (step + 1) % CHECKPOINT == 0 or step + 1 == steps:
            torch.save({"network": network.state_dict(), "step": step + 1}, checkpoint)
            (folder / f"{name}.onnx").write_bytes(average.module.to_onnx())
            losses = _validated(recipe, average.module, validation)
            print(f"step {step + 1}, {time.process_time() / 60:.1f} core-minutes: {losses}", flush=True)


def _validation_set(recipe: Recipe, size: int) -> list[Batch]:
    rng = np.random.default_rng(0)
    scenes = [recipe.scene((0, n)) for n in range(VALIDATION_BATCHES * size // 3)]
    return [recipe.batch([*rng.choice(scenes, size)], rng) for _ in range(VALIDATION_BATCHES)]


@torch.no_grad()
def _validated(recipe: Recipe, network: Network, validation: list[Batch]) -> str:
    losses = [recipe.losses(network, batch) for batch in validation]
    return " ".join(f"{part} {np.mean([each[part].item() for each in losses]):.3f}" for part in losses[0])


def ship(folder: Path) -> None:
    trained = {path.stem: path.read_bytes() for path in folder.glob("*.onnx")}
    SHIPPED.write_bytes(Model(Model.shipped().graphs | trained).to_bytes())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=[*RECIPES, "ship"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--further", action="store_true")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    if given.what == "ship":
        ship(given.folder)
    else:
        train(given.what, given.folder, given.steps or STEPS[given.what], given.further)
