"""What goes into the three networks and what comes out: all that training and use must agree on."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from spinegui.outlining.views import View, evened
from spinegui.records import Array

INPUTS = {"finder": 1, "outliner": 1, "corner": 2}
"""The channels that each network takes."""

STRIDE = 4
"""The finder answers for every fourth pixel each way."""
FINDER_CELL, OUTLINER_CELL = 4, 8
"""For `views.evened`."""
DEPTHS = (15, 42)
"""The finder knows bodies whose depth, in the pixels that it sees, is in this range."""
USUAL_DEPTH = 26

KINDS = ("C2", "C3", "cervical", "thoracic", "lumbar", "L5", "S1")

# The finder's channels. All but OFFSET, SIZE and TILT are logits.
CORE = 0
"""This is the middle part of a body."""
OFFSET = slice(1, 3)
"""To the body's centre, in half depths."""
SIZE = slice(3, 5)
"""The logarithms of depth over `USUAL_DEPTH`, and of height over depth."""
TILT = 5
"""Of the endplates, in radians, clockwise."""
RIGHT, FRONTAL, INVERTED = 6, 7, 8
"""The patient faces right; this is a front view; it is upside down."""
KIND = slice(9, 9 + len(KINDS))
FINDER_CHANNELS = KIND.stop

CROP = 128
CROP_DEPTH = 58
"""The outliner sees a square with the body upright, facing right and this deep."""
_AHEAD = 0.06
"""The square's centre lies so many depths before the body's, to leave room for claws."""

# The outliner gives the logit of bone for each pixel, a heat map for each corner, and these logits.
WHOLE, CUT_OFF, NO_BODY = range(3)
VERDICT = np.s_[:, :, 2:6, 2:6]
"""The cells over the body, whose mean is the verdict."""
MASK_GAIN = 4

CORNER_CROP = CORNER_DEPTH = 96
"""The corner network sees a square one depth wide, with the corner as the upper one of a body that faces right."""
CORNER_PLACE = 40 + 44j
"""Where in that square the corner would lie without its spur."""
CORNER_CELLS = (8, 3)
"""It is shown the square evened twice: the finer keeps a hairline of cortex under gas."""
# It gives the logit of bone for each pixel, as four channels at half the size, and the logit of a wrong tip.


@dataclass(frozen=True, slots=True)
class Box:
    """Where a body lies, without its spurs, and whichever way it faces."""

    centre: complex
    depth: float
    height: float
    tilt: float

    @classmethod
    def through(cls, corners: Array) -> Box:
        """From (4,) complex corners: the two upper ones, then the two lower ones going back."""
        along = (corners[1] - corners[0] + corners[2] - corners[3]) / 2
        down = (corners[3] - corners[0] + corners[2] - corners[1]) / 2
        tilt = float(np.arctan(along.imag / (along.real or 1e-9)))
        return cls(
            complex(corners.mean()), float(abs(along)), float(abs((down / along).imag * abs(along))), tilt
        )

    @property
    def across(self) -> complex:
        """The unit step along its endplates, to the right."""
        return complex(np.exp(1j * self.tilt))

    def radius(self, points: Array) -> Array:
        """0 at the centre, and about 1 on the walls and endplates."""
        own = (points - self.centre) / self.across
        x, y = 2 * own.real / self.depth, 2 * own.imag / max(self.height, 0.5 * self.depth)
        return np.sqrt(np.sqrt((x * x) ** 2 + (y * y) ** 2))

    def crop(self, right: bool, axis: bool = False) -> View:
        """The outliner's view. That of the `axis`, C2, also holds its dens."""
        shift = _AHEAD * (1 if right else -1) - 0.68j * axis
        step = self.across * self.depth / CROP_DEPTH * (1.6 if axis else 1)
        return View(self.centre + shift * self.depth * self.across, step, (CROP, CROP), not right)

    def corner_crop(self, corner: complex, right: bool, upper: bool) -> View:
        """The corner network's view of an anterior corner. A lower corner is turned over."""
        step = self.across * self.depth / CORNER_DEPTH * (1 if upper else -1)
        view = View(0, step, (CORNER_CROP, CORNER_CROP), mirrored=right != upper)
        return replace(view, centre=corner - complex(view.to_picture(np.array(CORNER_PLACE))))


def corner_input(crop: Array) -> Array:
    """Turns an (h, w) crop into the corner network's (2, h, w) input."""
    return np.stack([evened(crop, cell) for cell in CORNER_CELLS])


def kind_of(level: str) -> int:
    """The index into `KINDS`."""
    return KINDS.index(
        level if level in KINDS else {"C": "cervical", "T": "thoracic", "L": "lumbar"}[level[0]]
    )


def cell_centres(shape: tuple[int, ...], stride: int = STRIDE) -> Array:
    """(h, w) complex: the pixel that each answer of a network is about."""
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return ((columns + 0.5 + 1j * (rows + 0.5)) * stride).astype(np.complex64)
