"""One simulated lateral film of the cervical or lumbar spine, with the true outlines of its bodies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from spinegui.records import Array, Facing
from spinegui.simulation import cervical, lumbar
from spinegui.simulation.bodies import Spur, stack_bodies
from spinegui.simulation.plate import Plate

Region = Literal["cervical", "lumbar"]

OUTLINED = {"cervical": ("C3", "C4", "C5", "C6", "C7"), "lumbar": ("L1", "L2", "L3", "L4", "L5")}


@dataclass(frozen=True, slots=True)
class _View:
    field_height: float
    middle: tuple[float, float]
    """Where the column's centre lies: as a share of the width, and of the height."""
    grain: float


_VIEWS = {"cervical": _View(200, (0.53, 0.62), 0.22), "lumbar": _View(290, (0.47, 0.43), 0.32)}


@dataclass(frozen=True, slots=True, eq=False)
class SimulatedVertebra:
    """One body of a simulated film, with what is true of it."""

    level: str
    outline: Array
    """(n, 2) in image pixels."""
    corners: Array
    """(4, 2): landmarks 1, 8, 9 and 4, so on the tips of any spurs."""
    depth: float
    """Of the body without its spurs, in pixels."""
    superior: Spur
    inferior: Spur


@dataclass(frozen=True, slots=True, eq=False)
class SimulatedFilm:
    """A simulated radiograph with its bodies."""

    pixels: Array
    """(h, w), bone bright."""
    spacing: float
    """Millimetres a pixel, either way."""
    facing: Facing
    vertebrae: tuple[SimulatedVertebra, ...]
    """C3 to C7, or L1 to L5."""


def simulate_film(
    seed: int | Sequence[int],
    region: Region = "lumbar",
    facing: Facing = "right",
    *,
    size: tuple[int, int] = (660, 920),
    bits: int = 8,
    wear: float = 0.45,
    stature: float = 1.0,
    spurs: Mapping[str, tuple[Spur, Spur]] | None = None,
) -> SimulatedFilm:
    """Make a simulated film.

    The same seed gives the same anatomy at any `size` (width, height) and depth in `bits` (8 to 16).

    `wear`, from 0 to 1, narrows the discs and grows the spurs; `spurs` fixes those of some levels.
    """
    rng = np.random.default_rng(seed)
    view, anatomy = _VIEWS[region], {"cervical": cervical, "lumbar": lumbar}[region]
    pixel = view.field_height / size[1]
    plate = Plate(size, pixel, view.grain, rng)
    middle = plate.field * rng.normal(view.middle, (0.015, 0.008))
    bodies = stack_bodies(anatomy.BUILDS, middle, wear, stature, dict(spurs or {}), rng)
    anatomy.expose(plate, bodies)
    exposure, noise = rng.uniform(1.08, 1.22), rng.uniform(0.007, 0.011)
    density = plate.develop(noise)

    # The shoulder of a film's curve: dense parts crowd towards white without reaching it.
    density *= exposure
    density -= 0.35 * np.square(np.maximum(density - 0.55, 0))
    white = 2**bits - 1
    pixels = np.clip(density * white + 0.02 * white, 0, white).astype(np.uint8 if bits == 8 else np.uint16)
    if facing == "left":
        pixels = np.ascontiguousarray(pixels[:, ::-1])
    _burn_in_mark(pixels, white)

    vertebrae = []
    for body in bodies:
        if body.level in OUTLINED[region]:
            outline = body.on_plate(body.ring) / pixel
            if facing == "left":
                outline[:, 0] = size[0] - outline[:, 0]
            vertebrae.append(
                SimulatedVertebra(body.level, outline, outline[body.corners], body.depth / pixel, *body.spurs)
            )
    return SimulatedFilm(pixels, pixel, facing, tuple(vertebrae))


def _burn_in_mark(pixels: Array, white: int) -> None:
    ink = _mark(max(8, round(len(pixels) / 60)))[: len(pixels), : pixels.shape[1]]
    corner = pixels[-len(ink) :, : ink.shape[1]]
    corner[:] = ink * 0.85 * white


@lru_cache(maxsize=4)
def _mark(height: int) -> Array:
    font = ImageFont.load_default(height)
    label = Image.new("L", (round(font.getlength("SIMULATED")) + height, round(1.7 * height)))
    ImageDraw.Draw(label).text((height / 2, height / 4), "SIMULATED", 255, font)
    return np.asarray(label) / 255
