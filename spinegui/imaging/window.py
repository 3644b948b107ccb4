"""A window: the mapping from a radiograph's pixel values to the greys of the screen."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from spinegui.records import Array


@dataclass(frozen=True, slots=True)
class Window:
    """Which pixel values span the greys from black to white."""

    centre: float
    width: float
    name: str = ""
    sigmoid: bool = False
    curve: bytes = field(default=b"", repr=False)
    """A VOI LUT: greys spread evenly over the width. Empty for a straight ramp."""

    def adjusted(self, centre: float, width: float) -> Window:
        """The same kind of curve over other values. It is no longer the preset, so it has no name."""
        return replace(self, centre=float(centre), width=max(float(width), 1.0), name="")

    def dragged(self, right: float, down: float) -> Window:
        """This window after a drag of so many screen pixels. Right widens it; down raises the level, which darkens."""
        return self.adjusted(self.centre + down * self.width / 400, self.width * 1.004**right)

    def mapped(self, gain: float, offset: float) -> Window:
        """This window for values * gain + offset. With a negative gain it shows the negative picture."""
        curve = self.curve if gain > 0 else bytes(255 - grey for grey in reversed(self.curve))
        return replace(self, centre=self.centre * gain + offset, width=self.width * abs(gain), curve=curve)

    def greys(self, values: Array) -> Array:
        """Map pixel values to uint8 greys, in an array of the same shape."""
        ramp = (values - np.float32(self.centre)) / np.float32(max(self.width, 1e-6))
        ramp = 0.5 + 0.5 * np.tanh(2 * ramp) if self.sigmoid else np.clip(ramp + 0.5, 0, 1)
        if self.curve:
            return np.frombuffer(self.curve, np.uint8)[(ramp * (len(self.curve) - 1) + 0.5).astype(np.intp)]
        return (ramp * 255 + 0.5).astype(np.uint8)
