"""Fit the regression of `spinegui.geometry.spur_model` to simulated outlines, and store its weights.

python -m scripts.fit_spurs

It needs PyTorch, and takes a few minutes on one core. Afterwards, raise `LANDMARKS_VERSION` and `INDEX_VERSION`.
"""

from itertools import pairwise

import numpy as np
import torch
from torch import nn

from scripts.spur_outlines import simulate, wavered
from spinegui.geometry.clean_up import clean_outlines
from spinegui.geometry.contour import sample
from spinegui.geometry.landmarks import find_landmarks
from spinegui.geometry.outlines import Outlines, as_complex, as_points
from spinegui.geometry.spur_model import POINTS, WEIGHTS_FILE, corner_inputs
from spinegui.records import Array

BATCHES, BODIES = 80, 2000
WIDTHS = (96, 64, 32)
EPOCHS, BATCH = 14, 256
STEADINESS = 4.0
"""The weight of any difference between the sizes that two tracings of one corner get."""
PLAIN_WEIGHT = 1.5
"""Half the simulated corners have a spur, and far fewer real ones do, so a plain corner counts for more."""
ENDPLATE = 0.94
"""The length from 1 to 3, or from 4 to 6, over that from corner to corner."""


def examples(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Simulates bodies. Gives (m, 2, inputs) two tracings of each corner, and its (m, 2) size and heading."""
    made = simulate(count, rng)
    tracings = np.stack([_points(rings) for rings in (made.rings, wavered(made.rings, rng))], 1)
    found, true = tracings[..., :: POINTS // 4], made.corners
    nearest = abs(found[..., None] - true[:, None, None]).argmin(3)
    usable = (nearest[..., 2:] == [2, 3]).all((1, 2)) & np.isfinite(tracings).all((1, 2))
    sizes = abs(made.spurs) / (ENDPLATE * abs(true[:, [1, 2]] - true[:, [0, 3]]))
    targets = np.stack([sizes, np.angle(made.spurs).clip(-0.3, 1.2)], 2)[usable].reshape(-1, 2)
    inputs = np.stack([corner_inputs(tracings[usable, each]) for each in range(2)], 1)
    return inputs, targets.astype(np.float32)


def _points(rings: Array) -> Array:
    """The points that the regression reads, from corners found as on any outline; NaN for a refused one."""
    cleaned = clean_outlines(Outlines.of(as_points(rings))).rings
    landmarks = find_landmarks(cleaned, np.arange(len(rings)), [None] * len(rings))
    return as_complex(sample(cleaned, landmarks, np.arange(POINTS) * 4 / POINTS))


def loss(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Scores (m, 2, 2) outputs. An error counts for less on a long spur, and a heading only where there is one."""
    (sizes, headings), (true_size, true_heading) = outputs.unbind(2), targets[:, None].unbind(2)
    tolerance = 0.05 + 0.15 * sizes.detach().relu()
    errors = torch.where(true_size > 0, sizes - true_size, sizes.relu()) / tolerance
    weights = torch.where(true_size > 0, 1, PLAIN_WEIGHT)
    in_size = weights * nn.functional.huber_loss(errors, torch.zeros_like(errors), "none", 0.7)
    in_heading = (true_size / 0.08).clamp(max=1) * (headings - true_heading) ** 2
    unsteady = (sizes.relu().diff() / tolerance) ** 2
    return (in_size + 2 * in_heading + STEADINESS * unsteady).mean()


def fit(inputs: Array, targets: Array) -> list[Array]:
    """Gives each layer's weights, with its bias as the last row."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    mean = inputs[:50_000, 0].mean(0, float).astype(np.float32)
    variances, axes = np.linalg.eigh(np.cov(inputs[:50_000, 0].T))
    whitening = (axes / np.sqrt(variances + 0.03**2)).astype(np.float32)
    x, y = torch.from_numpy(inputs - mean) @ torch.from_numpy(whitening), torch.from_numpy(targets)
    widths = (len(mean), *WIDTHS, 2)
    linear = [nn.Linear(before, after) for before, after in pairwise(widths)]
    network = nn.Sequential(*[part for layer in linear for part in (layer, nn.ReLU())][:-1])
    scales = torch.tensor([0.1, 0.5])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, EPOCHS * (len(x) // BATCH), pct_start=0.1)
    for epoch in range(EPOCHS):
        losses = []
        for rows in torch.randperm(len(x))[: len(x) // BATCH * BATCH].view(-1, BATCH):
            cost = loss(scales * network(x[rows]), y[rows])
            optimiser.zero_grad()
            cost.backward()
            optimiser.step()
            schedule.step()
            losses.append(cost.item())
        print(f"Pass {epoch + 1} of {EPOCHS}: loss {np.mean(losses):.4f}", flush=True)
    layers = [np.vstack([each.weight.detach().T, each.bias.detach()]) for each in linear]
    first = whitening @ layers[0][:-1]
    return [np.vstack([first, layers[0][-1] - mean @ first]), *layers[1:-1], layers[-1] * scales.numpy()]


def main() -> None:
    rng = np.random.default_rng(0)
    inputs, targets = map(np.concatenate, zip(*(examples(BODIES, rng) for _ in range(BATCHES)), strict=True))
    layers = fit(inputs, targets)
    with WEIGHTS_FILE.open("wb") as file:
        np.savez(file, *layers)


if __name__ == "__main__":
    main()
