"""Which part of a film is on screen."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spinegui.geometry.frames import display_matrix, upright_matrix
from spinegui.records import Array, Film

_ZOOMS = (1e-3, 1e4)


@dataclass(frozen=True, eq=False)
class Camera:
    """Maps between a film and the screen, in the widget's logical pixels. Every array is (..., 2)."""

    film: Film
    size: Array
    centre: Array
    """The image pixel in the middle of the widget."""
    zoom: float = 1.0
    """Screen pixels to the width of an image pixel."""

    @cached_property
    def matrix(self) -> Array:
        return self.zoom * display_matrix(self.film)

    @cached_property
    def offset(self) -> Array:
        return self.size / 2 - self.matrix @ self.centre

    @cached_property
    def _from_upright(self) -> Array:
        return self.matrix @ np.linalg.inv(upright_matrix(self.film))

    @property
    def scale(self) -> float:
        """Screen pixels to one upright unit."""
        return self.zoom / self.film.spacing[0]

    def from_pixels(self, points: Array) -> Array:
        return points @ self.matrix.T + self.offset

    def to_pixels(self, screen: Array) -> Array:
        return (screen - self.offset) @ np.linalg.inv(self.matrix).T

    def from_upright(self, points: Array) -> Array:
        return points @ self._from_upright.T + self.offset

    def to_upright(self, screen: Array) -> Array:
        return (screen - self.offset) @ np.linalg.inv(self._from_upright).T

    def framing(self, pixels: Array, room: float = 1.0) -> "Camera":
        """Centre on the bounds of these points, with `room` times their extent in view."""
        low, high = pixels.min(0), pixels.max(0)
        extent = abs(display_matrix(self.film) @ (high - low)) * room
        return replace(
            self, centre=(low + high) / 2, zoom=float((self.size / np.maximum(extent, 1e-9)).min())
        )

    def panned(self, by: Array) -> "Camera":
        return replace(self, centre=self.to_pixels(self.size / 2 - by))

    def zoomed(self, factor: float, about: Array) -> "Camera":
        """Zoom by a factor, keeping the screen point `about` where it is."""
        zoomed = replace(self, zoom=float(np.clip(self.zoom * factor, *_ZOOMS)))
        return zoomed.panned(about - zoomed.from_pixels(self.to_pixels(about)))
