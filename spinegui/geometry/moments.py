"""What the area within a ring says of it, whether or not it has four corners."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from spinegui.geometry.arcs import Arcs
from spinegui.geometry.outlines import Outlines
from spinegui.records import Array

_SAMPLES = 48


@dataclass(frozen=True, slots=True, eq=False)
class Moments:
    """The size and form of n rings, as (n,) arrays. Lengths are of the rectangle with the same second moments."""

    centre: Array
    """Complex, as is `axis`."""
    axis: Array
    """The unit direction of the length, either way."""
    length: Array
    width: Array
    fill: Array
    """The area over the rectangle's: 1.05 for an ellipse, 0.87 for a triangle, and less with limbs or a neck."""
    cornered: Array
    """How much the radius varies once the ring is squashed to round: 0 for an ellipse, 0.11 for a box."""
    tail: Array
    """How much further it reaches behind its centre than in front, over its whole reach from back to front."""

    @classmethod
    def of(cls, rings: Outlines) -> Moments:
        """Takes the moments of cleaned, upright rings, none of them empty."""
        z = Arcs(rings).points_at(np.tile(np.arange(_SAMPLES) / _SAMPLES, (len(rings), 1)))
        origin = z.mean(1)
        z -= origin[:, None]
        after = np.roll(z, -1, 1)
        # Sums over the triangles that each edge makes with the origin.
        shares, product, both = (z.conj() * after).imag, z * after, z + after
        area = shares.sum(1) / 2
        shares /= 2 * area[:, None]
        centre = (shares * both).sum(1) / 3
        spread = (shares * (both * both.conj() - z * after.conj()).real).sum(1) / 6 - abs(centre) ** 2
        stretch = (shares * (both * both - product)).sum(1) / 6 - centre**2
        length, width = (
            np.sqrt(6 * np.maximum(spread + sign * abs(stretch), 1e-12 * spread)) for sign in (1, -1)
        )
        axis = np.exp(0.5j * np.angle(stretch))
        z -= centre[:, None]
        back, front = -z.real.min(1), z.real.max(1)
        z *= axis.conj()[:, None]
        radii = np.sqrt((z.real / length[:, None]) ** 2 + (z.imag / width[:, None]) ** 2)
        fill, cornered = area / (length * width), radii.std(1) / radii.mean(1)
        return cls(origin + centre, axis, length, width, fill, cornered, (back - front) / (back + front))

    @property
    def size(self) -> Array:
        return np.sqrt(self.length * self.width)

    @property
    def standing(self) -> Array:
        """Whether it is much taller than deep, as C2 is with its dens."""
        return (abs(self.axis.imag) > abs(self.axis.real)) & (self.length > 1.5 * self.width)

    @property
    def depth(self) -> Array:
        """A size that neither a collapse nor a dens changes."""
        return np.where(self.standing, self.width, self.length)

    def extent(self, rows: Array, direction: Array) -> Array:
        """How large some rings are along unit directions, one for each."""
        turn = self.axis[rows] * direction.conj()
        return np.hypot(self.length[rows] * turn.real, self.width[rows] * turn.imag)
