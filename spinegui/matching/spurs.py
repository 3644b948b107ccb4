"""The part of the default distance that compares spurs: how long they are, and how claw-like.

Two curves can be alike although only one has a spur, and a radiologist looks at the spur first. Unlike spurs
therefore multiply the distance. They are not added to it, so that a part still finds its twin on another body,
whose spur may be estimated a little differently.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from spinegui.geometry.outlines import as_complex
from spinegui.geometry.spur_model import estimate_spurs
from spinegui.kernels import kernel
from spinegui.records import CORNER_POSITIONS, Array, Span

SLIGHT = 0.025
"""Sizes are compared by their ratio above this one, and by their difference below it, where a heading fades."""
CLAW_FROM, CLAW_SPREAD = 0.25, 0.2
"""In radians. About this heading, and within so much of it, a traction spur passes into a claw."""
WEIGHTS = (4.0, 2.75)
"""Of a difference in the two traits: length, and claw."""
MARGINS = (0.0, 0.1)
"""A corner counts in full when it lies as far as the second inside the span."""
LENGTHS = (1.5, 2.0)
"""Between these lengths a span passes from a question about a corner to one about the body."""


def spur_traits(samples: Array) -> Array:
    """Gives (4, n) float32 traits of (n, SAMPLES, 2) samples: length and claw above, and then below."""
    sizes, headings = estimate_spurs(as_complex(samples), smooth=True)
    claws = np.tanh((headings - CLAW_FROM) / CLAW_SPREAD) * np.minimum(sizes / SLIGHT, 1)
    traits = np.stack([np.log1p(sizes / SLIGHT), claws], axis=2)
    return np.ascontiguousarray(traits.reshape(-1, 4).T, np.float32)


def trait_weights(span: Span) -> Array:
    """Gives the (4,) weights of the traits for a span: 0 for a corner that it is not about."""
    inside = (np.array([*CORNER_POSITIONS.values()]) - span.start) % 4
    shares = np.interp(np.minimum(inside, span.length - inside), MARGINS, (0, 1))
    return np.outer(shares * np.interp(span.length, LENGTHS, (1, 0)), WEIGHTS).ravel()


@dataclass(frozen=True, slots=True, eq=False)
class SpurFactor:
    """The query's (4,) traits, and the (4,) weights of a candidate's differences from them."""

    traits: Array
    weights: Array

    def of(self, traits: Array) -> Array:
        """Gives the factor, from 1 up, for each shape of (4, n) traits."""
        return 1 + (self.weights[:, None] * abs(traits - self.traits[:, None])).sum(axis=0)

    def multiply(self, bounds: Array, traits: Array, first: int) -> None:
        """Multiplies float32 bounds by the factors of the shapes from `first` on."""
        _multiply(bounds, traits, first, self.traits.astype(np.float32), self.weights.astype(np.float32))


@kernel()
def _multiply(bounds: Array, traits: Array, first: int, query: Array, weights: Array) -> None:
    upper, upper_claw = traits[0, first:], traits[1, first:]
    lower, lower_claw = traits[2, first:], traits[3, first:]
    for i in range(min(len(bounds), len(upper))):
        above = weights[0] * abs(upper[i] - query[0]) + weights[1] * abs(upper_claw[i] - query[1])
        below = weights[2] * abs(lower[i] - query[2]) + weights[3] * abs(lower_claw[i] - query[3])
        bounds[i] *= np.float32(1) + above + below
