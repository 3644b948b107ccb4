"""A film as the networks are shown it: with square pixels and superior up, at any size."""

from __future__ import annotations

import copy

import numpy as np

from spinegui.geometry.frames import display_matrix
from spinegui.geometry.outlines import as_complex, as_points
from spinegui.imaging.display import percentile_window, pyramid
from spinegui.outlining.views import View, sampled
from spinegui.records import Array, Film


class Picture:
    """Its points are complex, and as far apart as the image's pixels are wide."""

    def __init__(self, pixels: Array, spacing: tuple[float, float] = (1, 1), turns: int = 0) -> None:
        """`pixels` are (h, w) uint8 or uint16, with bone bright. The rest is as in `records.Film`."""
        self.pixels = pixels
        # Averaging eight bits into eight would lose the faintest edges.
        self._levels = pyramid(pixels if pixels.itemsize > 1 else np.left_shift(pixels, 8, dtype=np.uint16))
        self._window = percentile_window(self._levels[0])
        self._spacing = spacing
        self._turn(turns)

    def turned(self, quarters: int) -> Picture:
        turned = copy.copy(self)
        turned._turn(self.turns + quarters)
        return turned

    def inverted(self) -> Picture:
        """Returns the picture with black and white exchanged."""
        return Picture(self.pixels.max() - self.pixels, self._spacing, self.turns)

    def _turn(self, turns: int) -> None:
        self.turns = turns % 4
        self._matrix = display_matrix(Film("", "", spacing=self._spacing, turns=turns))
        self._inverse = np.linalg.inv(self._matrix)
        diagonal = complex(self.from_image(self._levels[0].shape[::-1]))
        self.centre = diagonal / 2
        self.width, self.height = abs(diagonal.real), abs(diagonal.imag)

    def from_image(self, points: Array | tuple[float, ...]) -> Array:
        return as_complex(np.asarray(points, float) @ self._matrix.T)

    def to_image(self, points: Array) -> Array:
        return as_points(points) @ self._inverse.T

    def margin(self, points: Array) -> Array:
        """How far inside the picture's edge each point lies."""
        own = points - self.centre
        return np.minimum(self.width / 2 - abs(own.real), self.height / 2 - abs(own.imag))

    def cut(self, view: View) -> Array:
        """(h, w) float32, from about 0 to 1."""
        level = int(np.clip(np.floor(np.log2(abs(view.step) / 0.85)), 0, len(self._levels) - 1))
        values = sampled(
            self._levels[level], as_complex(self.to_image(view.first_pixels())) / 2**level, view.size
        )
        values -= self._window.centre - self._window.width / 2
        values /= self._window.width
        return values.clip(-0.2, 1.2, out=values)
