"""Turning a radiograph's pixels into the greys of the screen: windows, pyramid, enhancement and crops."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image

from spinegui.imaging.radiograph import Radiograph
from spinegui.imaging.window import Window
from spinegui.records import Array

Box = tuple[float, float, float, float]

_SMALLEST_LEVEL = 256
_BLOCK = 1 << 16
"""Pixels looked up at a time: NumPy widens indices to 64 bits, and this many stay in the cache."""


def percentile_window(pixels: Array) -> Window:
    """A window over all but the darkest and brightest few pixels."""
    values = _sample(pixels)
    if pixels.itemsize > 1:
        # Burnt-in labels and collimator masks sit at the ends of a range that the anatomy may hardly use.
        inner = values[(values > values.min()) & (values < values.max())]
        values = inner if inner.size > values.size / 10 and np.ptp(inner) > 0 else values
    low, high = np.percentile(values, (0.2, 99.8))
    if low == high:
        low, high = pixels.min(), pixels.max()
    return Window((float(low) + float(high)) / 2, max(float(high) - float(low), 1.0), "Automatic")


def usable_windows(pixels: Array, windows: Sequence[Window]) -> tuple[Window, ...]:
    """Keep the windows that do not show these pixels as one nearly flat grey."""
    values = np.percentile(_sample(pixels), np.linspace(0.5, 99.5, 21)) if windows else np.zeros(1)
    return tuple(window for window in windows if np.ptp(window.greys(values)) >= 24 or np.ptp(values) == 0)


def render(pixels: Array, window: Window, invert: bool = False) -> Array:
    """Apply a window to any view of uint8 or uint16 pixels. The result is (h, w) uint8, C-contiguous."""
    table = _grey_table(window, pixels.itemsize, invert)
    greys = np.empty(pixels.shape, np.uint8)
    rows = max(1, _BLOCK // max(1, pixels.shape[1]))
    for top in range(0, len(pixels), rows):
        table.take(pixels[top : top + rows], out=greys[top : top + rows], mode="wrap")
    return greys


def pyramid(pixels: Array) -> list[Array]:
    """Halve an image again and again.

    Level 0 is `pixels`. A pixel of level k is the mean of 2**k by 2**k of them; odd sizes round up.
    """
    levels = [pixels]
    while max(levels[-1].shape) > _SMALLEST_LEVEL:
        level = levels[-1]
        if level.shape[0] % 2 or level.shape[1] % 2:
            level = np.pad(level, [(0, size % 2) for size in level.shape], mode="edge")
        rows = np.add(level[::2], level[1::2], dtype=f"u{2 * pixels.itemsize}")
        levels.append(((rows[:, ::2] + rows[:, 1::2] + 2) >> 2).astype(pixels.dtype))
    return levels


def enhance(pixels: Array) -> Array:
    """Evens out brightness across the film and raises faint detail, within the range that it had."""
    from scipy.ndimage import gaussian_filter

    step = max(1, max(pixels.shape) // 400)
    small = pixels[step // 2 :: step, step // 2 :: step] if min(pixels.shape) > step else pixels
    small = small.astype(np.float32)
    window = percentile_window(pixels)
    radius = max(small.shape) / 40
    mean = gaussian_filter(small, radius)
    contrast = np.sqrt(gaussian_filter((small - mean) ** 2, radius))
    # Strong edges get no gain, which keeps halos off them; flat areas get at most 4, which limits noise.
    gain = np.clip(0.14 * window.width / (contrast + 0.025 * window.width), 1, 4)
    offset = window.centre + 0.55 * (mean - window.centre) - gain * mean + 0.5
    gain, offset = (
        np.asarray(Image.fromarray(part).resize(pixels.shape[::-1], Image.Resampling.BILINEAR))
        for part in (gain, offset)
    )
    result = pixels * gain
    result += offset
    return np.clip(result, pixels.min(), pixels.max(), out=result).astype(pixels.dtype)


def crop(radiograph: Radiograph, box: Box, longest_side: int) -> tuple[Array, Box]:
    """Cut out (x0, y0, x1, y1), in image pixels. Returns a uint8 picture and the box that it covers exactly.

    The picture has a window of its own, and is black beyond the image's border.
    """
    pixels = radiograph.pixels
    origin, extent = np.array(box[:2], float), np.maximum(np.subtract(box[2:], box[:2]), 1e-6)
    scale = longest_side / extent.max()
    size = np.maximum(np.ceil(extent * scale - 1e-6), 1).astype(int)
    picture = np.zeros(size[::-1], np.uint8)
    first = np.maximum(np.ceil(-origin * scale - 1e-6), 0).astype(int)
    last = np.minimum(np.floor((pixels.shape[::-1] - origin) * scale + 1e-6), size).astype(int)
    if (last > first).all():
        values = resample(pixels, origin + first / scale, origin + last / scale, last - first)
        low, high = np.percentile(_sample(values), (0.5, 99.7))
        # A little room at each end keeps the cortex from burning out and the discs from going black.
        window = Window(float(low + high) / 2, max(1.15 * float(high - low), 1.0))
        picture[first[1] : last[1], first[0] : last[0]] = window.greys(values)
    right, bottom = origin + size / scale
    return picture, (float(box[0]), float(box[1]), float(right), float(bottom))


def resample(pixels: Array, start: Array, stop: Array, size: Array) -> Array:
    """Resample the image between the corners `start` and `stop` to float32 of `size` (width, height), antialiased."""
    margin = math.ceil(2 * max(1, *((stop - start) / size)))
    corner = np.maximum(start.astype(int) - margin, 0)
    right, bottom = stop.astype(int) + margin + 1
    part = Image.fromarray(pixels[corner[1] : bottom, corner[0] : right].astype(np.float32))
    x0, y0, x1, y1 = np.clip([start - corner, stop - corner], 0, part.size).ravel().tolist()
    width, height = size.tolist()
    return np.asarray(
        part.resize((width, height), Image.Resampling.BICUBIC, (x0, y0, x1, y1), reducing_gap=2)
    )


def _sample(pixels: Array) -> Array:
    """About 40,000 of the values, from all over the image."""
    step = max(1, math.isqrt(pixels.size // 40_000))
    return pixels[::step, ::step].ravel()


@lru_cache(maxsize=8)
def _grey_table(window: Window, item_size: int, invert: bool) -> Array:
    greys = window.greys(np.arange(256**item_size, dtype=np.float32))
    return 255 - greys if invert else greys
