"""An enlarged picture of a body or of one corner: level, and with its contrast evened out. Nothing here knows Qt."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from spinegui.geometry.frames import upright_matrix
from spinegui.geometry.outlines import as_complex, unit
from spinegui.gui.state.open_film import OpenImage, OpenShape
from spinegui.records import Array, Corner

BODY_EXTENT, CORNER_EXTENT = np.array([1.56, 1.18]), np.array([1.1, 1.0])
"""The width and height of what is shown, in depths."""
_SAMPLES = 220
"""Along one depth."""


@dataclass(frozen=True, eq=False)
class CloseUp:
    """A window on a film. Its own coordinates are depths from its upper left corner."""

    matrix: Array
    offset: Array
    extent: Array
    greys: Array | None = None
    """(h, w) uint8 over the whole extent, if the film has an image."""

    def from_pixels(self, pixels: Array) -> Array:
        return pixels @ self.matrix.T + self.offset

    def to_pixels(self, points: Array) -> Array:
        return (points - self.offset) @ np.linalg.inv(self.matrix).T


def close_up(body: OpenShape, corner: Corner | None, picture: OpenImage | None) -> CloseUp:
    """Cut out a body, facing as its film is shown; or one corner, facing right like all others."""
    z = as_complex(body.contour.landmarks)
    upper, lower = z[2] - z[0], z[5] - z[3]
    turn = unit(lower if body.shape.level == "C2" else upper + lower).conj()
    if corner:
        root = z[2 if corner == "superior" else 5] * turn
        extent, size = CORNER_EXTENT, body.contour.depth
        centre = root + size * complex(0.02, 0.08 if corner == "superior" else -0.08)
    else:
        ring = as_complex(body.contour.ring) * turn
        low, high = complex(ring.real.min(), ring.imag.min()), complex(ring.real.max(), ring.imag.max())
        extent, size = BODY_EXTENT, max(body.contour.depth, (high - low).real / 1.3, (high - low).imag / 1.02)
        centre = (low + high) / 2 + 0.06 * size
    mirror = np.array([-1 if corner is None and body.shape.film.shown_facing == "left" else 1, 1]) / size
    turning = np.array([[turn.real, -turn.imag], [turn.imag, turn.real]])
    matrix = mirror[:, None] * turning @ upright_matrix(body.shape.film)
    window = CloseUp(matrix, extent / 2 - mirror * (centre.real, centre.imag), extent)
    return replace(window, greys=_evened(_sampled(picture.levels, window))) if picture else window


def _sampled(levels: list[Array], window: CloseUp) -> Array:
    """Sample (h, w) float32 values under a window, and NaN beyond the image."""
    step = np.linalg.inv(window.matrix) / _SAMPLES
    level = int(np.clip(np.log2(np.linalg.norm(step, axis=0).min() / 0.7), 0, len(levels) - 1))
    corners = window.to_pixels(window.extent * np.array([(0, 0), (1, 0), (0, 1), (1, 1)])) / 2**level
    low, high = (np.maximum(each, 0).astype(int) for each in (corners.min(0) - 2, corners.max(0) + 3))
    part = levels[level][low[1] : high[1], low[0] : high[0]].astype(np.float32)
    width, height = (window.extent * _SAMPLES).round().astype(int).tolist()
    if not part.size:
        return np.full((height, width), np.nan, np.float32)
    affine = np.column_stack([step / 2**level, corners[0] - low]).ravel().tolist()
    cut = Image.fromarray(part).transform(
        (width, height), Image.Transform.AFFINE, affine, Image.Resampling.BICUBIC, fillcolor=np.nan
    )
    return np.asarray(cut)


def _evened(values: Array) -> Array:
    """Take away the slow changes of brightness, and stretch what is left most where it is faint."""
    from scipy.ndimage import gaussian_filter, uniform_filter

    known = np.isfinite(values)
    if not known.any():
        return np.zeros(values.shape, np.uint8)

    def blurred(each: Array) -> Array:
        return uniform_filter(uniform_filter(each, _SAMPLES * 2 // 5), _SAMPLES * 2 // 5)

    weights = blurred(known.astype(np.float32)) + 1e-6
    values = np.where(known, values - np.nanmean(values), 0)
    detail = gaussian_filter(np.where(known, values - 0.85 * blurred(values) / weights, 0), 1.4)
    spread = blurred(abs(detail)) / weights
    greys = 127.5 + 127 * np.tanh(0.42 * detail / (0.6 * spread + 0.4 * spread[known].mean() + 1e-6))
    return np.where(known, greys, 0).astype(np.uint8)
