"""What the networks see: a part of a film, turned and scaled, with its local contrast evened out.

Points are complex, x + iy, with (0, 0) the outer corner of the first pixel.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from spinegui.kernels import kernel
from spinegui.records import Array

_FLOOR = 0.002
"""The least spread that counts as contrast, where white is 1: it keeps flat black from turning into noise."""


@dataclass(frozen=True, slots=True)
class View:
    """A rectangle on a picture."""

    centre: complex
    step: complex
    """One of its pixels to the right, on the picture; to the left if it is mirrored."""
    size: tuple[int, int]
    """Width and height, in its own pixels."""
    mirrored: bool = False

    def to_picture(self, points: Array) -> Array:
        own = points - complex(*self.size) / 2
        return self.centre + self.step * (-np.conj(own) if self.mirrored else own)

    def from_picture(self, points: Array) -> Array:
        own = (points - self.centre) / self.step
        return (-np.conj(own) if self.mirrored else own) + complex(*self.size) / 2

    def first_pixels(self) -> Array:
        """On the picture: the centres of its first pixel, of the one beside it, and of the one below it."""
        return self.to_picture(np.array([0, 1, 1j]) + (0.5 + 0.5j))


def sampled(values: Array, first_pixels: Array, size: tuple[int, int]) -> Array:
    """(h, w) float32 under a view, and 0 beyond the values, which should be at most twice as fine as the view."""
    first, beside, below = first_pixels
    return _sampled(values, first - (0.5 + 0.5j), beside - first, below - first, *size)


def resampled(values: Array, source: View, target: View, beyond: float = -30) -> Array:
    """Lays (h, w) values that cover one view, at any fineness, over the pixels of another."""
    floor = np.float32(beyond)
    first_pixels = source.from_picture(target.first_pixels()) * (len(values) / source.size[1])
    return sampled(np.maximum(values, floor) - floor, first_pixels, target.size) + floor


@kernel(fastmath=True)
def _sampled(
    picture: Array, first: complex, across: complex, down: complex, width: int, height: int
) -> Array:
    """Bilinear, at places in which the first pixel's centre is 0."""
    out = np.zeros((height, width), np.float32)
    bottom, right = picture.shape[0] - 1, picture.shape[1] - 1
    for row in range(height):
        for column in range(width):
            place = first + row * down + column * across
            if -0.5 <= place.real <= right + 0.5 and -0.5 <= place.imag <= bottom + 0.5:
                x, y = max(place.real, 0.0), max(place.imag, 0.0)
                left, top = int(x), int(y)
                beside, below = min(left + 1, right), min(top + 1, bottom)
                x, y = x - left, y - top
                upper = picture[top, left] * (1 - x) + picture[top, beside] * x
                out[row, column] = (
                    upper * (1 - y) + (picture[below, left] * (1 - x) + picture[below, beside] * x) * y
                )
    return out


def evened(picture: Array, cell: int) -> Array:
    """(h, w) float32: less its local mean, over its local spread. Both are taken over some four `cell`s."""

    def local(values: Array, sigma: float) -> Array:
        small = gaussian_filter(np.asarray(Image.fromarray(values).reduce(cell)), sigma, truncate=3)
        box = (0, 0, values.shape[1] / cell, values.shape[0] / cell)
        return np.asarray(Image.fromarray(small).resize(values.shape[::-1], Image.Resampling.BILINEAR, box))

    detail = picture - local(picture, 1.8)
    detail /= local(np.abs(detail), 2.5) + np.float32(_FLOOR)
    # Metal and grid lines are cut down to size, so that they do not drown the bone.
    return 2.5 * np.tanh(detail * np.float32(0.3))
