"""Telling a mask from a radiograph and from a chart by its pixels, and taking the part that is labelled."""

import io
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from spinegui.errors import InputError
from spinegui.imaging.info import DAMAGED
from spinegui.imaging.silence import silence
from spinegui.records import Array

_MAX_LABELS = 64
_SAMPLE_SIDE = 500
_MOST_PIXELS = 8_000_000
"""A labelled part with more is thinned out, which still leaves a body hundreds of pixels."""
_VOC_VOID = 0xE0E0C0


@dataclass(frozen=True, slots=True, eq=False)
class Patches:
    """A picture that is flat patches on a background."""

    background: int
    labels: list[int]
    """The values of the patches."""
    is_blank: bool
    is_drawing: bool
    """It is drawn on white, in colours or greys, as charts and figures are."""


class MaskPicture:
    """A picture's stored values, with a colour as one number."""

    def __init__(self, source: Path | bytes) -> None:
        try:
            with silence(), Image.open(io.BytesIO(source) if isinstance(source, bytes) else source) as image:
                self._lossy = image.format == "JPEG"
                self._image = image.convert("L") if self._lossy else image
                self._image.load()
                ImageOps.exif_transpose(self._image, in_place=True)
        except (OSError, ValueError, SyntaxError):
            raise InputError(DAMAGED) from None
        self._step = max(1, max(self._image.size) // _SAMPLE_SIDE)
        self._sample = self._values((0, 0, *self._image.size), self._step)
        if self._lossy and ((self._sample < 32) | (self._sample > 223)).mean() > 0.98:
            self._image = self._image.point(lambda grey: 255 * (grey > 127))
            self._sample = self._values((0, 0, *self._image.size), self._step)

    def whole(self) -> Array:
        return self._values((0, 0, *self._image.size), 1)

    def patches(self) -> Patches | None:
        """Find the flat patches of a mask or a drawing. None for a radiograph, even one of few greys."""
        sample, inner = self._sample, self._sample[:-1, :-1]
        flat = (inner == sample[1:, :-1]) & (inner == sample[:-1, 1:])
        if not flat.size or flat.mean() < 0.7:
            return None
        edge, counts = np.unique(
            np.r_[sample[0], sample[-1], sample[:, 0], sample[:, -1]], return_counts=True
        )
        background = 0 if (sample == 0).mean() > 0.4 else edge[counts.argmax()].item()
        foreground = inner != background
        values, areas = np.unique(inner[flat & foreground], return_counts=True)
        labels, share = values[areas >= 9], foreground.mean()
        rest = foreground & ~np.isin(inner, labels)
        solid = len(labels) <= _MAX_LABELS and rest.sum() <= 0.3 * foreground.sum()
        if share > 0.85 or not (solid or (share < 0.2 and _is_lines(rest))):
            return None
        if len(labels) >= 4 and _is_shaded(sample):
            return None
        is_drawing = self._is_white(background) and not (solid and self._is_black(labels.tolist()))
        return Patches(
            background, self._without_void(labels.tolist()) if solid else [], not share, is_drawing
        )

    def labelled(self, patches: Patches) -> tuple[Array, list[int], Array, int]:
        """Cut out the patches: (h, w) values, their labels there, and the cut's corner and step in image pixels."""
        marked = self._sample != patches.background
        rows, columns = (np.flatnonzero(marked.any(axis=axis)) * self._step for axis in (1, 0))
        # The margin is for a spur's tip, which may pass between the sample's pixels.
        margin, (width, height) = 8 * self._step, self._image.size
        left, top = max(int(columns[0]) - margin, 0), max(int(rows[0]) - margin, 0)
        right, bottom = min(int(columns[-1]) + margin, width), min(int(rows[-1]) + margin, height)
        step = math.ceil(math.sqrt((right - left) * (bottom - top) / _MOST_PIXELS))
        pixels, labels = self._values((left, top, right, bottom), step), patches.labels
        if len(labels) == 1 and self._image.mode != "P":
            # Smoothed edges belong to whichever side they are nearer to.
            middle = (labels[0] + patches.background) / 2
            nearer = pixels > middle if labels[0] > patches.background else pixels < middle
            pixels, labels = nearer & (pixels != self._void(labels)), [True]
        return pixels, labels, np.array([left, top]), step

    def _values(self, box: tuple[int, int, int, int], step: int) -> Array:
        """Sample the box, at the middle pixel of each square of `step` pixels."""
        width, height = max((box[2] - box[0]) // step, 1), max((box[3] - box[1]) // step, 1)
        box = (*box[:2], min(box[0] + width * step, box[2]), min(box[1] + height * step, box[3]))
        pixels = np.asarray(self._image.resize((width, height), Image.Resampling.NEAREST, box))
        if pixels.ndim == 2:
            return pixels.astype(np.uint8) if pixels.dtype == bool else pixels
        packed = np.zeros(pixels.shape[:2], np.uint32)
        for channel in range(pixels.shape[2]):
            packed = packed << 8 | pixels[..., channel]
        return packed

    def _colour(self, value: int) -> tuple[int, ...]:
        """Give a stored value's red, green and blue."""
        mode = self._image.mode
        if mode == "P":
            return tuple((self._image.getpalette() or [])[3 * value : 3 * value + 3])
        if mode in ("RGB", "RGBA"):
            return tuple(value.to_bytes(len(mode))[:3])
        return (255 * value if mode == "1" else value,) * 3

    def _is_white(self, value: int) -> bool:
        return self._colour(value) == (255, 255, 255)

    def _is_black(self, labels: list[int]) -> bool:
        return len(labels) == 1 and not any(self._colour(labels[0]))

    def _void(self, labels: list[int]) -> int | None:
        """Give the value with which Pascal VOC draws a border round each body, and marks what was not labelled."""
        if self._image.mode in ("RGB", "RGBA"):
            return _VOC_VOID if self._image.mode == "RGB" else _VOC_VOID << 8 | 255
        others = [label for label in labels if label != 255]
        return 255 if others and max(others) <= _MAX_LABELS else None

    def _without_void(self, labels: list[int]) -> list[int]:
        return [label for label in labels if label != self._void(labels)]


def _is_shaded(sample: Array) -> bool:
    """Whether borders lie between one grey and the next, as in a radiograph of few greys.

    In a mask, every label also borders on the background.
    """
    ranks = np.unique(sample, return_inverse=True)[1].reshape(sample.shape)
    steps = np.abs(np.r_[np.diff(ranks, axis=0).ravel(), np.diff(ranks, axis=1).ravel()])
    return bool((steps == 1).sum() > 0.75 * np.count_nonzero(steps))


def _is_lines(marked: Array) -> bool:
    """Whether nearly all of what is marked is under five pixels wide."""
    within = marked[2:-2, 2:-2] & marked[:-4, 2:-2] & marked[4:, 2:-2] & marked[2:-2, :-4] & marked[2:-2, 4:]
    return bool(within.sum() < 0.15 * marked.sum())
