"""How one simulated person's bone shows on a film."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from spinegui.records import Array
from spinegui.simulation.curves import between


@dataclass(frozen=True, slots=True)
class Look:
    """How one person's bone shows."""

    density: float
    cortex: float
    walls: tuple[float, float]
    """The anterior and posterior cortex, against the endplates'."""
    line: float
    """The cortex's thickness, as a share of depth."""
    arches: tuple[float, float]
    """The strength of their fills and lines."""
    parallax: Array
    """Half the shift between the left and the right side of the arches."""
    mottling: float
    front: float
    """How much of a body's density is left at its anterior wall: on many films hardly any."""

    @classmethod
    def at_random(cls, rng: np.random.Generator) -> Look:
        cortex, arches = between(0.03, 0.22, rng), between(0.6, 2.4, rng)
        return cls(
            between(0.04, 0.16, rng),
            cortex,
            (between(0.08, 0.8, rng), between(0.04, 0.8, rng)),
            between(0.008, 0.04, rng),
            (arches, arches * between(0.4, 2.2, rng)),
            rng.normal(0, between(0.6, 3.4, rng), 2),
            between(0.1, 1.3, rng),
            min(rng.uniform(0.05, 1.7), 1),
        )
