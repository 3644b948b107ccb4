"""Fit the regression of `spinegui.geometry.spur_model` to simulated outlines, and store its weights.

python -m scripts.fit_spurs

It needs PyTorch, and takes a few minutes on one core. No two fits are quite alike, so afterwards set the scale in
`spur_model` until `tests/geometry` passes, and raise `LANDMARKS_VERSION` and `INDEX_VERSION`.
"""

from collections.abc import Callable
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

BODIES = 2000
WIDTHS = (96, 64, 32)
SCALES = np.array([0.1, 0.5], np.float32)
"""About how large a size and a heading are."""
BATCH = 256
HOLD = 2.0
"""The weight, in the second fit, of keeping to the answers of the first."""
PLAIN_WEIGHT = 1.5
"""Half the simulated corners have a spur, and far fewer real ones do, so a plain corner counts for more."""
ENDPLATE = 0.94
"""The length from 1 to 3, or from 4 to 6, over that from corner to corner."""


def examples(rounds: int, rng: np.random.Generator, traced: bool) -> tuple[Array, Array]:
    """Simulates BODIES a round. Gives (m, 2, k) two tracings of each corner, and its (m, 2) size and heading."""
    inputs, targets = zip(*(_examples(rng, traced) for _ in range(rounds)), strict=True)
    return np.concatenate(inputs), np.concatenate(targets)


def _examples(rng: np.random.Generator, traced: bool) -> tuple[Array, Array]:
    made = simulate(BODIES, rng, traced)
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


def loss(outputs: torch.Tensor, targets: torch.Tensor, steadiness: float) -> torch.Tensor:
    """Scores (m, 2, 2) outputs. A heading counts only where there is a spur.

    `steadiness` weighs any difference between the sizes that two tracings of one corner get.
    """
    (sizes, headings), (true_size, true_heading) = outputs.unbind(2), targets[:, None].unbind(2)
    tolerance = _tolerance(sizes.detach())
    errors = torch.where(true_size > 0, sizes - true_size, sizes.relu()) / tolerance
    weights = torch.where(true_size > 0, 1, PLAIN_WEIGHT)
    in_size = weights * nn.functional.huber_loss(errors, torch.zeros_like(errors), "none", 0.7)
    in_heading = (true_size / 0.08).clamp(max=1) * (headings - true_heading) ** 2
    unsteady = (sizes.relu().diff() / tolerance) ** 2
    return (in_size + 2 * in_heading + steadiness * unsteady).mean()


def _tolerance(sizes: torch.Tensor) -> torch.Tensor:
    """Gives the error that counts as 1, which is larger on a long spur."""
    return 0.05 + 0.15 * sizes.relu()


class Regression(nn.Module):
    """The regression in PyTorch. It learns on whitened inputs, and its `layers` take plain ones."""

    def __init__(self, inputs: Array, finest: float, layers: list[Array] | None = None) -> None:
        """Whitens the variations of (m, k) inputs that exceed `finest`. It starts from `layers`, or at random."""
        super().__init__()
        self.mean = inputs.mean(0, float).astype(np.float32)
        variances, axes = np.linalg.eigh(np.cov(inputs.T))
        self.whitening = (axes / np.sqrt(variances + finest**2)).astype(np.float32)
        widths = (len(self.mean), *WIDTHS, 2)
        self.linear = [nn.Linear(before, after) for before, after in pairwise(widths)]
        self.network = nn.Sequential(*[part for layer in self.linear for part in (layer, nn.ReLU())][:-1])
        if layers:
            weights, bias = layers[0][:-1], layers[0][-1]
            first = np.vstack([np.linalg.solve(self.whitening, weights), bias + self.mean @ weights])
            for linear, layer in zip(self.linear, [first, *layers[1:-1], layers[-1] / SCALES], strict=True):
                linear.load_state_dict(
                    {"weight": torch.tensor(layer[:-1].T), "bias": torch.tensor(layer[-1])}
                )

    def whitened(self, inputs: Array) -> torch.Tensor:
        return torch.from_numpy((inputs - self.mean) @ self.whitening)

    def forward(self, whitened: torch.Tensor) -> torch.Tensor:
        return torch.from_numpy(SCALES) * self.network(whitened)

    def learn(self, cost: Callable[[], torch.Tensor], steps: int, rate: float) -> None:
        optimiser = torch.optim.AdamW(self.parameters(), weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.1)
        for _ in range(steps):
            optimiser.zero_grad()
            cost().backward()
            optimiser.step()
            schedule.step()

    def layers(self) -> list[Array]:
        """Gives each layer's weights, with its bias as the last row."""
        layers = [np.vstack([each.weight.detach().T, each.bias.detach()]) for each in self.linear]
        first = self.whitening @ layers[0][:-1]
        return [np.vstack([first, layers[0][-1] - self.mean @ first]), *layers[1:-1], layers[-1] * SCALES]


def fit(inputs: Array, targets: Array) -> list[Array]:
    """Fits the regression from random weights."""
    regression = Regression(inputs[:50_000, 0], finest=0.03)
    x, y = regression.whitened(inputs), torch.from_numpy(targets)

    def cost() -> torch.Tensor:
        rows = torch.randint(len(x), (BATCH,))
        return loss(regression(x[rows]), y[rows], steadiness=4)

    regression.learn(cost, steps=16_000, rate=5e-3)
    return regression.layers()


def refit(layers: list[Array], inputs: Array, targets: Array, others: Array) -> list[Array]:
    """Fits the regression further to traced outlines, while it holds to its answers for the (m, k) `others`.

    On a traced outline a sharp corner is a spur, and on a clicked polygon it is not. One fit to both kinds
    measures hollow walls as spurs.
    """
    regression = Regression(np.concatenate([inputs[:30_000, 0], others[:20_000]]), 0.01, layers)
    x, y, held = regression.whitened(inputs), torch.from_numpy(targets), regression.whitened(others)
    answers = regression(held).detach()

    def cost() -> torch.Tensor:
        rows, held_rows = torch.randint(len(x), (BATCH,)), torch.randint(len(held), (BATCH,))
        sizes, headings = (regression(held[held_rows]) - answers[held_rows]).unbind(1)
        drift = (sizes / _tolerance(answers[held_rows, 0])) ** 2 + headings**2
        return loss(regression(x[rows]), y[rows], steadiness=8) + HOLD * drift.mean()

    regression.learn(cost, steps=2000, rate=2e-3)
    return regression.layers()


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    rng = np.random.default_rng(0)
    inputs, targets = examples(80, rng, traced=False)
    layers = refit(fit(inputs, targets), *examples(22, rng, traced=True), inputs[:80_000, 0])
    with WEIGHTS_FILE.open("wb") as file:
        np.savez(file, *layers)


if __name__ == "__main__":
    main()
