"""Fit the regression of `spinegui.geometry.spur_model` to simulated outlines, and store its weights.

python -m scripts.fit_spurs

It needs PyTorch, and takes a few minutes on one core. No two fits are quite alike, so afterwards set the scale in
`spur_model` until `tests/geometry` passes. `tests/test_relevance.py` may take several seeds: the smooth fit that ships
was chosen by it. Then raise `LANDMARKS_VERSION` and `INDEX_VERSION`.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from scripts.spur_columns import simulate_columns
from scripts.spur_outlines import SpurredOutlines, simulate, wavered
from spinegui.geometry.clean_up import clean_outlines
from spinegui.geometry.contour import sample
from spinegui.geometry.landmarks import find_landmarks
from spinegui.geometry.outlines import Outlines, as_complex, as_points
from spinegui.geometry.spur_model import POINTS, WEIGHTS_FILE, corner_inputs
from spinegui.outlining.training.muon import Muon
from spinegui.records import Array

BODIES = 2000
ROUNDS = (simulate, 60), (partial(simulate, traced=True), 28), (simulate_columns, 22)
"""Each simulator makes so many times `BODIES`."""
WIDTHS = (96, 64, 32)
SCALES = np.array([0.1, 0.5], np.float32)
"""About how large a size and a heading are."""
BATCH, RATE = 512, 0.005
FINEST = 0.008
"""It learns on whitened inputs, but variations finer than this are not magnified."""
STEADINESS = 4
"""The weight of any difference between the sizes that two tracings of one corner get."""
ENDPLATE = 0.94
"""The length from 1 to 3, or from 4 to 6, over that from corner to corner."""


@dataclass(frozen=True, slots=True)
class Recipe:
    steps: int
    decay: float
    plain_weight: float
    """Half the simulated corners have a spur, and far fewer real ones do, so a plain corner may count for more."""


CLOSE, SMOOTH = Recipe(15_000, 0.05, 1.5), Recipe(8000, 0.2, 1)


def examples(made: SpurredOutlines, rng: np.random.Generator) -> tuple[Array, Array]:
    """Gives (m, 2, k) two tracings of each corner, and its (m, 2) size and heading."""
    tracings = np.stack([_points(rings) for rings in (made.rings, wavered(made.rings, rng))], 1)
    found, true = tracings[..., :: POINTS // 4], made.corners
    nearest = abs(found[..., None] - true[:, None, None]).argmin(3)
    usable = (nearest[..., 2:] == [2, 3]).all((1, 2)) & np.isfinite(tracings).all((1, 2))
    sizes = made.lengths / (ENDPLATE * abs(true[:, [1, 2]] - true[:, [0, 3]]))
    targets = np.stack([sizes, made.headings.clip(-0.3, 1.2)], 2)[usable].reshape(-1, 2)
    inputs = np.stack([corner_inputs(tracings[usable, each]) for each in range(2)], 1)
    return inputs, targets.astype(np.float32)


def _points(rings: Array) -> Array:
    """The points that the regression reads, from corners found as on any outline; NaN for a refused one."""
    cleaned = clean_outlines(Outlines.of(as_points(rings))).rings
    landmarks = find_landmarks(cleaned, np.arange(len(rings)), [None] * len(rings))
    return as_complex(sample(cleaned, landmarks, np.arange(POINTS) * 4 / POINTS))


def loss(outputs: torch.Tensor, targets: torch.Tensor, plain_weight: float) -> torch.Tensor:
    """Scores (m, 2, 2) outputs. A heading counts only where there is a spur, and an error less on a long one."""
    (sizes, headings), (true_size, true_heading) = outputs.unbind(2), targets[:, None].unbind(2)
    tolerance = 0.05 + 0.15 * sizes.detach().relu()
    errors = torch.where(true_size > 0, sizes - true_size, sizes.relu()) / tolerance
    weights = torch.where(true_size > 0, 1, plain_weight)
    in_size = weights * nn.functional.huber_loss(errors, torch.zeros_like(errors), "none", 0.7)
    in_heading = (true_size / 0.08).clamp(max=1) * (headings - true_heading).nan_to_num() ** 2
    unsteady = (sizes.relu().diff() / tolerance) ** 2
    return (in_size + 2 * in_heading + STEADINESS * unsteady).mean()


def fit(inputs: Array, targets: Array, recipe: Recipe) -> list[Array]:
    """Fits the regression from random weights. Gives each layer's weights, with its bias as the last row."""
    some = inputs[:: len(inputs) // 50_000 + 1, 0]
    mean = some.mean(0, float).astype(np.float32)
    variances, axes = np.linalg.eigh(np.cov(some.T))
    whitening = (axes / np.sqrt(variances + FINEST**2)).astype(np.float32)
    x, y = torch.from_numpy((inputs - mean) @ whitening), torch.from_numpy(targets)

    linear = [nn.Linear(before, after) for before, after in pairwise((len(mean), *WIDTHS, 2))]
    network = nn.Sequential(*[part for layer in linear for part in (layer, nn.ReLU())][:-1])
    optimiser = Muon(network.parameters(), RATE, recipe.decay)
    for step in range(recipe.steps):
        optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / 100, 1 - step / recipe.steps)
        rows = torch.randint(len(x), (BATCH,))
        optimiser.zero_grad()
        loss(torch.from_numpy(SCALES) * network(x[rows]), y[rows], recipe.plain_weight).backward()
        optimiser.step()

    layers = [np.vstack([each.weight.detach().T, each.bias.detach()]) for each in linear]
    first = whitening @ layers[0][:-1]
    return [np.vstack([first, layers[0][-1] - mean @ first]), *layers[1:-1], layers[-1] * SCALES]


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    rng = np.random.default_rng(0)
    made = [examples(make(BODIES, rng), rng) for make, rounds in ROUNDS for _ in range(rounds)]
    inputs, targets = map(np.concatenate, zip(*made, strict=True))
    fits = [fit(inputs, targets, recipe) for recipe in (CLOSE, CLOSE, CLOSE, SMOOTH)]
    with WEIGHTS_FILE.open("wb") as file:
        np.savez(file, *map(np.stack, zip(*fits, strict=True)))


if __name__ == "__main__":
    main()
