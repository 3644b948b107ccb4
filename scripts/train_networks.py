"""Trains the shipped networks from random weights, on simulated films alone.

    python -m scripts.train_networks finder FOLDER
    python -m scripts.train_networks outliner FOLDER
    python -m scripts.train_networks ship FOLDER

Each training uses one core, keeps a checkpoint in FOLDER and goes on from it when started again.
`ship` puts the two results into the package.
"""

import argparse
import time
from collections import Counter, deque
from pathlib import Path

import numpy as np
import torch

from spinegui.outlining.training.course import COURSES
from spinegui.outlining.training.muon import Muon
from spinegui.outlining.training.networks import Network

SEED = 2027
STEPS = {"finder": 14_000, "outliner": 14_000}
BATCH = 16
RATE, DECAY = 0.004, 0.08
FIRST_SCENES, SCENES = 100, 1500
"""So many of the latest scenes are drawn from. Every other step makes a new one."""
CHECKPOINT = 500


def train(name: str, folder: Path, steps: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    course, checkpoint = COURSES[name], folder / f"{name}.checkpoint"
    network = Network(course.design)
    optimiser = Muon(network.parameters(), RATE, DECAY)
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(saved["network"])
        first = saved["step"]
    stream = (SEED, [*COURSES].index(name))
    scenes = deque((course.scene((*stream, first + n, 0)) for n in range(FIRST_SCENES)), SCENES)
    totals: Counter[str] = Counter()
    for step in range(first, steps):
        rng = np.random.default_rng((*stream, step))
        if step % 2 == 0:
            scenes.append(course.scene((*stream, step, 1)))
        optimiser.param_groups[0]["lr"] = RATE * min(
            (step - first + 1) / 50, 1, 0.01 + (1 - step / steps) / 0.7
        )
        totals.update(
            course.step(network, optimiser, [scenes[n] for n in rng.integers(len(scenes), size=BATCH)], rng)
        )
        if (step + 1) % CHECKPOINT == 0 or step + 1 == steps:
            torch.save({"network": network.state_dict(), "step": step + 1}, checkpoint)
            (folder / f"{name}.onnx").write_bytes(network.to_onnx())
            parts = " ".join(
                f"{part} {total / (step % CHECKPOINT + 1):.3f}" for part, total in totals.items()
            )
            print(f"step {step + 1}, {time.process_time() / 60:.1f} core-minutes: {parts}", flush=True)
            totals.clear()


def ship(folder: Path) -> None:
    from spinegui.outlining.model import SHIPPED, Model

    SHIPPED.write_bytes(Model({name: (folder / f"{name}.onnx").read_bytes() for name in COURSES}).to_bytes())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=[*COURSES, "ship"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    if given.what == "ship":
        ship(given.folder)
    else:
        train(given.what, given.folder, given.steps or STEPS[given.what])
