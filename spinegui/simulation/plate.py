"""The plate that a simulated film is exposed on. As in a radiograph, whatever overlaps adds up.

Places are in millimetres from the top-left corner, and densities run from 0 (black) to about 1 (white).
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image

from spinegui.records import Array
from spinegui.simulation.curves import wander

_SUBCOLUMNS = 4
_TILE = 512


@dataclass(frozen=True, slots=True, eq=False)
class Manner:
    """How a part departs from its drawing: by how much its fills and lines are stronger, and how it is bent."""

    fills: float = 1.0
    lines: float = 1.0
    waves: Array | None = None
    """(k, 5), a row for each wave that moves the points: wave vector, phase, and greatest shift."""

    def bent(self, points: Array) -> Array:
        if self.waves is None:
            return points
        return points + np.sin(points @ self.waves[:, :2].T + self.waves[:, 2]) @ self.waves[:, 3:]


class Layer:
    """Shapes and lines that share one blur. They are gathered first and drawn all at once, for speed."""

    def __init__(self, size: tuple[int, int], field: Array, blur: float) -> None:
        self._size = size
        self._scale = np.divide(size, field)
        self._blur = blur
        self._rings: list[Array] = []
        self._densities: list[float] = []
        self._lines: list[Array] = []
        self._strengths: list[Array] = []
        self.manner = Manner()

    def fill(self, ring: Array, density: float) -> None:
        self._rings.append(self.manner.bent(ring))
        self._densities.append(self.manner.fills * density)

    def stroke(self, curve: Array, strength: Array | float) -> None:
        """The strength, one in all or one a point, is density times width in millimetres."""
        self._lines.append(self.manner.bent(curve))
        self._strengths.append(np.full(len(curve), self.manner.lines * strength))

    def filled(self) -> Array:
        """(h, w) float32: each edge marks where it crosses the columns, and the marks are summed down."""
        width, height = self._size
        if not self._rings:
            return np.zeros((height, width), np.float32)
        counts = np.array([len(ring) for ring in self._rings])
        firsts = np.cumsum(counts) - counts
        start = np.concatenate(self._rings) * self._scale * (_SUBCOLUMNS, 1)
        following = np.arange(1, len(start) + 1)
        following[firsts + counts - 1] = firsts
        end = start[following]
        clockwise = np.sign(np.add.reduceat(start[:, 0] * end[:, 1] - start[:, 1] * end[:, 0], firsts))
        left, right = (np.ceil(p[:, 0] - 0.5).clip(0, width * _SUBCOLUMNS).astype(int) for p in (start, end))
        steps = np.repeat(clockwise * self._densities, counts) * np.sign(right - left) / _SUBCOLUMNS
        edge, along = _expand(np.abs(right - left))
        column = np.minimum(left, right)[edge] + along
        slope = (end[:, 1] - start[:, 1]) / np.where(left == right, 1, end[:, 0] - start[:, 0])
        y = (start[:, 1][edge] + (column + 0.5 - start[:, 0][edge]) * slope[edge]).clip(0, height)
        row = y.astype(int)
        marks = np.zeros((height + 2, width), np.float32)
        for below, share in enumerate((1 - y + row, y - row)):
            places = (row + below) * width + column // _SUBCOLUMNS
            np.add.at(marks.ravel(), places, (steps[edge] * share).astype(np.float32))
        return np.cumsum(marks[:height], axis=0, out=marks[:height])

    def finish(self, picture: Array) -> Array:
        """Adds the lines to a picture of this layer's size, and blurs it."""
        if self._lines:
            self._add_lines(picture)
        return blurred(picture, self._blur * self._scale[0])

    def _add_lines(self, picture: Array) -> None:
        width, height = self._size
        x, y = (np.concatenate(self._lines) * self._scale - 0.5).T
        lengths = np.hypot(np.diff(x), np.diff(y))
        lengths[np.cumsum([len(line) for line in self._lines[:-1]], dtype=int) - 1] = 0
        dots = np.ceil(lengths).astype(int)
        piece, along = _expand(dots)
        at = piece + (along + 0.5) / dots[piece]
        x, y, ink = (np.interp(at, np.arange(len(x)), v) for v in (x, y, np.concatenate(self._strengths)))
        ink *= lengths[piece] / dots[piece] * self._scale[0]
        inside = (x >= 0) & (x < width - 1) & (y >= 0) & (y < height - 1)
        x, y, ink = x[inside], y[inside], ink[inside]
        column, row = x.astype(int), y.astype(int)
        for below, row_share in enumerate((1 - y + row, y - row)):
            for beside, share in enumerate((1 - x + column, x - column)):
                places = (row + below) * width + column + beside
                np.add.at(picture.ravel(), places, (ink * row_share * share).astype(np.float32))


class Plate:
    """Three layers: `sharp` for bone, `soft` for organs and thickened bone, `broad` for the body's bulk."""

    def __init__(self, size: tuple[int, int], pixel: float, grain: float, rng: np.random.Generator) -> None:
        """`size` is width and height in pixels; `grain`, the width of a trabecula, is the finest detail."""
        self.rng = rng
        self.field = np.multiply(size, pixel)
        self._size = size
        self._grain = grain / pixel
        self.sharp = Layer(size, self.field, 0.7 * grain)
        self.soft = Layer(self._cells(3.5 * grain), self.field, 2.5 * grain)
        self.broad = Layer(self._cells(10 * grain), self.field, 20 * grain)

    def bone(self, ring: Array, density: float, cortex: Array | float) -> None:
        """A bone whose cortex, of one strength or one a point, comes and goes as it meets the beam."""
        self.sharp.fill(ring, density)
        self.ridge(ring, cortex)

    def ridge(self, curve: Array, strength: Array | float) -> None:
        strength = strength * np.maximum(1 + 0.55 * wander(len(curve), 9, self.rng), 0)
        self.sharp.stroke(curve, 0.6 * strength)
        self.soft.stroke(curve, 0.9 * strength)

    def vary(self, fills: float = 1.0, lines: float = 1.0, bend: float = 0.0, reach: float = 30.0) -> None:
        """From now on, strengthen fills and lines, and move points by about `bend` in waves `reach` long."""
        spread = (4 / reach, 4 / reach, np.pi, 0.7 * bend, 0.7 * bend)
        manner = Manner(fills, lines, self.rng.normal(0, spread, (4, 5)) if bend else None)
        self.sharp.manner = self.soft.manner = self.broad.manner = manner

    def shadow(self) -> Array:
        """(h, w) float32 sum of the layers, without texture, scatter or noise."""
        picture = self.sharp.finish(self.sharp.filled())
        return picture + resized(self._tissue(), picture.shape)

    def _tissue(self) -> Array:
        broad = self.broad.finish(self.broad.filled())
        soft = self.soft.finish(self.soft.filled())
        return soft + resized(broad, soft.shape)

    def develop(self, noise: float) -> Array:
        """(h, w) float32 density."""
        soft = self._tissue()
        clouds = 0.012 * self._texture(soft.shape, 7, 9) + 0.006 * self._texture(soft.shape, 1.6, 2.4)
        soft += clouds * np.clip(3 * soft, 0, 1)
        picture = self.sharp.filled()
        trabeculae = self._texture(picture.shape, 0.7 * self._grain, 1.5 * self._grain)
        trabeculae += 0.5 * self._texture(picture.shape, 2.5 * self._grain, 2 * self._grain)
        trabeculae *= np.clip(picture, 0, 0.13)
        trabeculae *= 0.13
        picture += trabeculae
        picture = self.sharp.finish(picture)
        tissue = resized(soft, picture.shape)
        # Thick tissue scatters the beam, which washes out the bone behind it.
        picture *= np.clip(1.75 - 2 * tissue, 0.2, 1)
        picture += tissue
        picture += noise * self._texture(picture.shape, 0.45, 0.45)
        return picture

    def _cells(self, size: float) -> tuple[int, int]:
        return math.ceil(self.field[0] / size), math.ceil(self.field[1] / size)

    def _texture(self, shape: tuple[int, ...], across: float, down: float) -> Array:
        """Noise of unit spread, blurred by so many pixels. It is cut from a tile, for speed."""
        top, left = self.rng.integers(_TILE, size=2)
        rows = noise_tile(across, down).take(np.arange(top, top + shape[0]), axis=0, mode="wrap")
        return np.tile(rows, math.ceil((left + shape[1]) / _TILE))[:, left : left + shape[1]]


def blurred(picture: Array, sigma: float) -> Array:
    """Nearly Gaussian, by passes of the kernel 1 2 1 in place. The border is kept as it is."""
    for _ in range(max(1, round(2 * sigma**2))):
        for view in (picture, picture.T):
            pairs = view[1:] + view[:-1]
            np.add(pairs[1:], pairs[:-1], out=view[1:-1])
            view[1:-1] *= 0.25
    return picture


def resized(picture: Array, shape: tuple[int, ...]) -> Array:
    return np.asarray(Image.fromarray(picture).resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def random_field(shape: tuple[int, ...], reach: float, rng: np.random.Generator) -> Array:
    """Returns values of about unit spread that change over `reach` pixels."""
    knots = rng.standard_normal([round(side / reach) + 2 for side in shape], np.float32)
    return np.asarray(Image.fromarray(knots).resize((shape[1], shape[0]), Image.Resampling.BICUBIC)) * 0.85


def _expand(counts: Array) -> tuple[Array, Array]:
    """For counts 2, 3: the owners 0 0 1 1 1, and their own indices 0 1 0 1 2."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


@lru_cache(maxsize=32)
def noise_tile(across: float, down: float) -> Array:
    white = np.fft.rfft2(np.random.default_rng(0).normal(size=(_TILE, _TILE)))
    waves = (across * np.fft.rfftfreq(_TILE)) ** 2 + (down * np.fft.fftfreq(_TILE)[:, None]) ** 2
    tile = np.fft.irfft2(white * np.exp(-2 * np.pi**2 * waves))
    return (tile / tile.std()).astype(np.float32)
