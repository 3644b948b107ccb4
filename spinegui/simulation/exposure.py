"""From a scene's layers to a picture, as any of many machines, patients and cameras might give it.

What carries over to real films is how varied this is. Pictures are (h, w) float32, black 0 and white 1.
"""

from __future__ import annotations

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from spinegui.records import Array
from spinegui.simulation.curves import between
from spinegui.simulation.plate import blurred, noise_tile, random_field, resized

_GRAINS = (0.5, 0.8, 1.3, 2.2, 4.0, 7.0)


def mix(spine: Array, around: Array, elsewhere: Array, depth: float, rng: np.random.Generator) -> Array:
    """Adds up a scene's layers, and the soft tissue of a scene `elsewhere`. `depth` is a body's, in pixels."""
    shape = spine.shape
    bone = spine * np.exp(rng.uniform(0.1, 0.6) * random_field(shape, between(0.8, 4, rng) * depth, rng))
    trabeculae = _texture(shape, between(0.012, 0.05, rng) * depth, rng)
    bone += trabeculae * between(0.015, 0.16, rng) * np.minimum(bone, 0.12)
    tissue = around * between(0.45, 1.5, rng)
    # Thick tissue scatters the beam, which washes out the bone behind it.
    bone *= np.exp(-rng.uniform(0, 3) * np.maximum(around - around.mean(), -0.1))
    picture = bone * between(0.6, 1.9, rng) + tissue
    if rng.random() < 0.5:
        picture += elsewhere * rng.uniform(-0.4, 0.8)
    for grain in (0.025, 0.06, 0.15):
        texture = _texture(shape, grain * depth * between(0.5, 2, rng), rng)
        if rng.random() < 0.3:  # Veins and pockets, in place of clouds.
            texture = float(rng.choice((-1.6, 1.6))) * np.abs(texture)
        picture += between(0.0007, 0.012, rng) * texture * np.exp(0.5 * random_field(shape, 2 * depth, rng))
    return stretched(picture)


def stretched(picture: Array) -> Array:
    """With all but its extremes from 0 to 1."""
    values = np.sort(picture[::5, ::5], axis=None)
    low, high = values[len(values) // 100], values[-1 - len(values) // 100]
    return (picture - low) / max(high - low, np.float32(0.03))


def expose(
    picture: Array, metal: Array | None, depth: float, rng: np.random.Generator, harshness: float = 1
) -> Array:
    """Blur, noise, a tone curve, sharpening, and all that gets between a patient and a file."""
    shape = picture.shape
    if metal is not None:
        picture = picture + metal * (
            np.maximum(rng.uniform(0.8, 1.5) - picture, 0.15) if rng.random() < 0.7 else 0.3
        )
    if rng.random() < 0.4 * harshness:
        picture = blurred(picture.copy(), between(0.008, 0.032, rng) * depth)
    noise = (
        harshness
        * between(0.00005, 0.0008, rng)
        * depth
        * _texture(shape, between(0.3, max(0.9, 0.014 * depth), rng), rng, even=True)
    )
    picture = picture + noise * np.exp(0.4 * random_field(shape, 3 * depth, rng))
    if rng.random() < 0.22 * harshness:  # A small file, enlarged.
        coarse = np.multiply(shape, min(1, rng.uniform(22, 80) / depth)).astype(int)
        picture = resized(resized(picture, tuple(coarse)), shape)
    if rng.random() < 0.04 * harshness:  # Some machines emboss.
        picture = picture + rng.normal(0, 0.03 * depth) * (picture - np.roll(picture, 1, rng.integers(2)))
    if rng.random() < 0.5:
        sharpening = between(0.2, 2.5, rng) * harshness
        picture = picture + sharpening * (picture - _smooth(picture, rng.choice((1, 2, 4, 8))))
    if rng.random() < 0.25 * harshness:  # Glare, or uneven light behind a photographed film.
        picture = picture + rng.uniform(0.05, 0.25) * random_field(shape, 4 * depth, rng)
    slope, middle = between(1.2, 6.5, rng), rng.uniform(0.25, 0.75)
    picture = 1 / (1 + np.exp(np.clip(slope * (middle - picture), -20, 20)))
    if rng.random() < 0.1 * harshness:
        picture = np.clip(
            picture, *np.percentile(picture[::4, ::4], rng.uniform((0, 80), (25, 100))).tolist()
        )
    contrast = between(0.25, 1, rng)
    picture = picture * contrast + rng.uniform(0, 1 - contrast)
    if rng.random() < 0.25 * harshness:
        _rule(picture, depth, rng)
    if rng.random() < 0.06 * harshness:
        _letter(picture, depth, rng)
    if rng.random() < 0.15 * harshness:
        picture = _compressed(picture, rng)
    return picture.astype(np.float32)


def collimate(picture: Array, edge: complex, outwards: complex, rng: np.random.Generator) -> Array:
    """Blanks, in place, all beyond the straight line through `edge`, and returns the pixels that this hides."""
    rows, columns = np.ogrid[: picture.shape[0], : picture.shape[1]]
    beyond = (columns + 0.5 - edge.real) * outwards.real + (rows + 0.5 - edge.imag) * outwards.imag
    cover = np.clip(beyond / between(0.7, 4, rng) + 0.5, 0, 1)
    picture += cover * (rng.choice((0, 0, 0, 1, rng.random())) - picture)
    return beyond > 0


def _rule(picture: Array, depth: float, rng: np.random.Generator) -> None:
    """The wires of a measuring grid, and the seam between two stitched exposures."""
    pitch, strength, slant = (
        rng.uniform(1.1, 3.2) * depth,
        between(0.04, 0.6, rng),
        rng.normal(0, 0.012) * int(rng.choice((1, 1, 10))),
    )
    width = max(0.55, rng.uniform(0.012, 0.035) * depth)
    rows, columns = (axis.astype(np.float32) for axis in np.ogrid[: picture.shape[0], : picture.shape[1]])
    for across in (rows + slant * columns, columns - slant * rows):
        away = np.abs((across + rng.uniform(0, pitch)) % pitch - pitch / 2)
        picture += strength * np.clip(1.3 - away / (1.3 * width), 0, 1) * (1.05 - picture)
    if rng.random() < 0.25:
        seam = rng.integers(len(picture))
        picture[seam:] += rng.normal(0, 0.06)
        stripes = picture[seam : seam + round(rng.uniform(0.1, 1) * depth)]
        stripes += rng.normal(0, 0.03, (len(stripes), 1))


def _letter(picture: Array, depth: float, rng: np.random.Generator) -> None:
    ink = Image.new("L", picture.shape[::-1])
    text = "".join(rng.choice(list("LRABDEOHM0123456789 "), rng.integers(1, 12)))
    font = ImageFont.load_default(round(between(0.25, 1.3, rng) * depth) + 4)
    ImageDraw.Draw(ink).text(tuple(rng.uniform(0, ink.size)), text, 255, font)
    picture += np.asarray(ink) / 255 * (rng.choice((0, 1, 1)) - picture)


def _compressed(picture: Array, rng: np.random.Generator) -> Array:
    """Returns the picture as it comes back from a JPEG file."""
    file = io.BytesIO()
    Image.fromarray((255 * picture.clip(0, 1)).astype(np.uint8)).save(
        file, "JPEG", quality=int(rng.integers(70, 96))
    )
    return np.asarray(Image.open(file)) / 255


def _texture(shape: tuple[int, ...], grain: float, rng: np.random.Generator, even: bool = False) -> Array:
    nearest = min(range(len(_GRAINS)), key=lambda n: abs(np.log(_GRAINS[n] / grain)))
    across, down = _GRAINS[nearest], _GRAINS[nearest] * (1 if even else rng.choice((1, 2.2)))
    tile = noise_tile(across, float(down))
    tile = tile.T if rng.random() < 0.3 else tile
    top, left = rng.integers(np.subtract(tile.shape, shape))
    return tile[top : top + shape[0], left : left + shape[1]]


def _smooth(picture: Array, step: int) -> Array:
    return resized(blurred(np.array(Image.fromarray(picture).reduce(int(step))), 1), picture.shape)
