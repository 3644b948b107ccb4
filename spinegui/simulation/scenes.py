"""A scene: one simulated field of view with the truth about it, from which many training pictures are cut."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spinegui.records import Array
from spinegui.simulation.bones import expose_column
from spinegui.simulation.column import BUILDS, stack_column
from spinegui.simulation.implants import expose_implants
from spinegui.simulation.lookalikes import expose_front_view, expose_no_spine, expose_slice
from spinegui.simulation.plate import Plate
from spinegui.simulation.surroundings import expose_surroundings

WHITE = 8192
"""A scene keeps its layers as int16, in which this is a density of 1."""

_INTEREST = np.array([{"C": 1.6, "T": 0.9, "L": 2.0, "S": 2.5}[build.level[0]] for build in BUILDS])
"""How often each level is in the middle of a scene."""


@dataclass(frozen=True, slots=True, eq=False)
class Truth:
    """One body of a scene, in its pixels."""

    level: str | None
    box: Array
    """(4, 2) its corners without spurs, from posterior-superior clockwise."""
    outline: Array | None
    """(n, 2), unless only the corners are known."""
    weights: tuple[int, int] = (1, 1)
    """How many times the upper and the lower anterior corner count; 0 where the outline is not known."""


@dataclass(frozen=True, slots=True, eq=False)
class Scene:
    """The layers are (h, w) densities, kept apart so that each picture can mix them anew. The front is to the right."""

    spine: Array
    around: Array | None
    """None for a real film, which is all in `spine` and may have more bodies than are known."""
    metal: Array | None
    """From 0 to 1."""
    bodies: tuple[Truth, ...]
    frontal: bool = False


def stored(densities: Array) -> Array:
    return (densities.clip(-3.9, 3.9) * WHITE).astype(np.int16)


def simulate_scene(
    seed: int | Sequence[int], size: tuple[int, int], depth: float, lookalikes: float = 0, ahead: float = 0
) -> Scene:
    """`size` is width and height, and `depth` that of the middle body, in pixels.

    `lookalikes` is the chance of a front view, an MR slice or no spine at all. The scene's middle lies `ahead` of
    that body's by so many depths.
    """
    rng = np.random.default_rng(seed)
    focus = int(rng.choice(len(BUILDS), p=_INTEREST / _INTEREST.sum()))
    pixel = BUILDS[focus].depth / depth
    spine, around, metal = (Plate(size, pixel, 0.6 * pixel, rng) for _ in range(3))
    kind = rng.random()
    truths: list[Truth] = []
    implants = None
    reach = round(0.9 * size[1] / depth) + 1
    if kind < 0.17 * lookalikes:
        expose_no_spine(spine, around)
    elif kind < 0.45 * lookalikes:
        expose_slice(spine, focus, reach)
    elif kind < lookalikes:
        truths = [Truth(level, box / pixel, None) for level, box in expose_front_view(spine, around, focus)]
    else:
        middle = spine.field / 2 - (ahead * BUILDS[focus].depth, 0)
        if (
            lookalikes and rng.random() < 0.25
        ):  # Towards the skull or the hips, where there is much to mistake.
            middle = middle * (rng.uniform(0.5, 1.5), {"C": 1.7, "S": 0.25}.get(BUILDS[focus].level[0], 1))
        bodies, vertebrae = stack_column(focus, reach, middle, rng)
        seen = [
            each
            for each in vertebrae
            if abs(each.body.centre[1] / spine.field[1] - 0.5) < 0.5 + depth / size[1]
            or each.body.level in ("C2", "S1")
        ]
        truths = [
            Truth(each.body.level, each.box / pixel, each.outline / pixel)
            for each in expose_column(spine, seen)
        ]
        expose_surroundings(around, bodies)
        expose_implants(metal, [each.body for each in seen])
        if (shadow := metal.shadow()).any():
            implants = stored(shadow.clip(0, 1))
    layers = (stored(plate.shadow()) for plate in (spine, around))
    return Scene(next(layers), next(layers), implants, tuple(truths), frontal=kind < lookalikes)
