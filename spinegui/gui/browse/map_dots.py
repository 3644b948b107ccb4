"""Any number of points as one picture. Arrays only, so that a worker thread can draw it."""

from dataclasses import dataclass, replace

import numpy as np

from spinegui.records import Array

_ZOOMS = (1.0, 1e6)


@dataclass(frozen=True, eq=False)
class Viewport:
    """Which scores are on screen. Every array is (..., 2), and the second score rises upwards."""

    size: Array
    centre: Array
    zoom: float
    """Pixels to one unit of either score."""

    def to_screen(self, scores: Array) -> Array:
        return (scores - self.centre) * (self.zoom, -self.zoom) + self.size / 2

    def to_scores(self, screen: Array) -> Array:
        return (screen - self.size / 2) / (self.zoom, -self.zoom) + self.centre

    def panned(self, by: Array) -> "Viewport":
        return replace(self, centre=self.to_scores(self.size / 2 - by))

    def zoomed(self, factor: float, about: Array) -> "Viewport":
        """Zoom by a factor, keeping the screen point `about` where it is."""
        zoomed = replace(self, zoom=float(np.clip(self.zoom * factor, *_ZOOMS)))
        return zoomed.panned(about - zoomed.to_screen(self.to_scores(about)))

    def framing(self, corners: Array) -> "Viewport":
        extent = np.maximum(np.ptp(corners, axis=0), 1e-3) * 1.12
        return replace(self, centre=corners.mean(0), zoom=float((self.size / extent).min()))


@dataclass(frozen=True, eq=False)
class Dots:
    """A picture of the map's points, with the viewport that it was drawn for."""

    viewport: Viewport
    ratio: float
    """The picture's pixels to one of the viewport's."""
    pixels: Array
    """(h, w) uint32, as 0xAARRGGBB."""
    topmost: Array
    """(h, w): the number of the last point that fell on each pixel, or -1."""

    def nearest(self, scores: Array, reach: int) -> int | None:
        """The number of the drawn point that is nearest to these scores, within `reach` screen pixels."""
        at, reach = (self.viewport.to_screen(scores) * self.ratio).astype(int), int(reach * self.ratio)
        (left, top), (right, bottom) = np.maximum([at - reach, at + reach + 1], 0).tolist()
        near = self.topmost[top:bottom, left:right]
        ys, xs = np.nonzero(near >= 0)
        if not len(xs):
            return None
        best = np.hypot(xs + left - at[0], ys + top - at[1]).argmin()
        return int(near[ys[best], xs[best]])


def draw_dots(scores: Array, colours: Array, viewport: Viewport, ratio: float) -> Dots:
    """Draw (n, 2) scores in their (n,) 0xRRGGBB colours. Later points lie on top, and a crowd is more opaque."""
    width, height = np.maximum(viewport.size * ratio, 1).astype(int).tolist()
    x, y = (viewport.to_screen(scores) * ratio).T
    seen = np.flatnonzero((x >= 0) & (x < width) & (y >= 0) & (y < height))
    places = y[seen].astype(np.intp) * width + x[seen].astype(np.intp)
    topmost = np.full(height * width, -1, np.int32)
    topmost[places] = seen
    counts = np.bincount(places, minlength=height * width).astype(np.float32)
    crowd = np.log10(max(len(seen), 1))
    radius = float(np.interp(crowd, (2, 3.5, 5), (3.6, 2, 1.1))) * ratio
    above, cover = _spread(topmost.reshape(height, width), counts.reshape(height, width), radius)
    opacity = 255 * (1 - np.exp(cover * np.float32(-np.interp(crowd, (2, 5, 6), (2.2, 0.7, 0.35)))))
    pixels = np.append(colours, np.uint32(0))[above] | opacity.astype(np.uint32) << 24
    return Dots(viewport, ratio, pixels, topmost.reshape(height, width))


def _spread(topmost: Array, counts: Array, radius: float) -> tuple[Array, Array]:
    """Widen each point to a disc with a soft edge. Give the last that covers each pixel, and how many do."""
    reach = int(radius + 0.5)
    height, width = topmost.shape
    numbers, weights = np.pad(topmost, reach, constant_values=-1), np.pad(counts, reach)
    above, cover = topmost.copy(), np.zeros_like(counts)
    for down, right in np.ndindex(2 * reach + 1, 2 * reach + 1):
        if (share := min(radius + 0.5 - float(np.hypot(down - reach, right - reach)), 1)) > 0:
            part = np.s_[down : down + height, right : right + width]
            np.maximum(above, numbers[part], out=above)
            cover += share * weights[part]
    return above, cover
