"""Bringing a decoder's samples to one unsigned grey channel."""

import numpy as np

from spinegui.records import Array

_LUMA = np.array([0.299, 0.587, 0.114])


def luminance(colours: Array) -> Array:
    """Turn (h, w, 3 or 4) colours into (h, w) greys of the same dtype.

    A grey picture stored as colour keeps its values.
    """
    weights = _LUMA.astype(np.result_type(np.float32, colours))
    greys = np.empty(colours.shape[:2], colours.dtype)
    for row, line in zip(greys, colours, strict=True):  # A whole scan as floats would take gigabytes.
        row[:] = np.rint(line[:, :3] @ weights)
    return greys


def to_unsigned(samples: Array) -> tuple[Array, float, float]:
    """Convert samples to uint8 or uint16. Returns (pixels, gain, offset), where pixels = samples * gain + offset.

    Whole numbers that span at most 16 bits are only shifted, so nothing is lost.
    """
    if samples.dtype.kind == "u" and samples.itemsize <= 2:
        return samples.astype(f"u{samples.itemsize}", copy=False), 1.0, 0.0
    if samples.dtype.kind == "f":
        finite = np.isfinite(samples)
        samples = np.where(finite, samples, samples[finite].min())
    low, high = float(samples.min()), float(samples.max())
    if samples.dtype.kind != "f" and high - low <= 0xFFFF:
        low = 0 if low >= 0 and high <= 0xFFFF else low
        return samples.astype(np.uint16) - np.uint16(int(low) % 0x10000), 1.0, -low
    gain = 0xFFFF / (high - low or 1)
    return np.rint((samples - low) * gain).astype(np.uint16), gain, -low * gain
