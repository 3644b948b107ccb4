"""Snapping four corner clicks to the edge of a vertebral body.

Each side is first found on its own, between two clicks and within what is plausible for that side. The whole
ring is then settled on the edge, which rounds the corners and forgives clicks that were a little off.
Points are complex, in the frame of `edges`.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import shapely
from numpy.typing import ArrayLike

from spinegui.errors import InputError
from spinegui.geometry.outline_edits import order_corners, soft_drag
from spinegui.geometry.outlines import as_complex, as_points
from spinegui.geometry.rings import evenly, smoothed
from spinegui.imaging.edges import Edges, Lattice, cheapest_path
from spinegui.records import Array


@dataclass(frozen=True, slots=True)
class _Prior:
    """What is expected of one side. Offsets are from its chord, inwards, in body sizes."""

    reach: tuple[float, float]
    hollow: float
    """The usual offset at its middle."""
    slack: tuple[float, float]
    """How far outside and inside the usual course it strays without much cost."""
    stiffness: float
    spurred: tuple[bool, bool]
    """Whether a spur may make it bend sharply near its start, and near its end."""

    def backwards(self) -> _Prior:
        return replace(self, spurred=self.spurred[::-1])


_ENDPLATE = _Prior((-0.17, 0.3), 0.01, (0.25, 0.3), 0.2, spurred=(False, True))
_ANTERIOR_WALL = _Prior((-0.12, 0.42), 0.06, (0.14, 0.6), 0.05, spurred=(True, True))
_POSTERIOR_WALL = _Prior((-0.06, 0.14), 0.03, (0.06, 0.07), 0.4, spurred=(False, False))
_PRIORS = (_ENDPLATE, _ANTERIOR_WALL, _ENDPLATE.backwards(), _POSTERIOR_WALL)

# The lattice of a side: steps along its chord, steps across it, and the slopes that are tried.
_STATION = 0.025
_PLACE = 0.004
_JUMPS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 22])

# A click pulls gently while the outline is within the usual error of it, and hard beyond.
_CLICK_ERROR = 0.02
_CLICK_COST = 0.015
_PIN_COST = 2000

_VERTICES = 160
_SETTLE_REACH = 0.028
_SETTLE_STIFFNESS = 0.02
_SETTLE_COST = 0.003

_SMALLEST_SIDE = 3  # Image pixels.


def trace_outline(pixels: Array, corners: ArrayLike, upright: Array, pins: ArrayLike | None = None) -> Array:
    """Trace a simple polygon along the bone's edge and through each pin, as (n, 2) image pixels.

    `pixels` has bone bright. `corners` (4, 2), in any order, and `pins` (k, 2) are in image pixels. `upright` is
    the film's matrix from `geometry.frames`; it tells the front from the back.
    """
    clicks, held = checked_clicks(pixels, corners, upright, pins)
    scale = np.linalg.norm(upright, axis=0)
    scale = scale / _size(as_complex(clicks * scale))
    ends, anchors = as_complex(clicks * scale), as_complex(held * scale)
    edges = Edges(pixels, np.concatenate([ends, anchors]), scale)

    # Every side is followed clockwise on the image, which is backwards on a film that faces left.
    chords, priors = np.column_stack([ends, np.roll(ends, -1)]), list(_PRIORS)
    if np.linalg.det(upright) < 0:
        chords, priors = chords[::-1, ::-1], [prior.backwards() for prior in priors[::-1]]
    owners = np.array([_nearest_chord(chords, anchor) for anchor in anchors], int)
    sides = [_trace_side(edges, chords[n], priors[n], anchors[owners == n]) for n in range(4)]
    ring = _settle(edges, _untangled(np.concatenate(sides)), ends, anchors)
    ring = through_pins(_untangled(ring), anchors)
    return np.clip(as_points(ring) / scale, 0, pixels.shape[::-1])


def checked_clicks(
    pixels: Array, corners: ArrayLike, upright: Array, pins: ArrayLike | None
) -> tuple[Array, Array]:
    """The corners as landmarks 1, 8, 9 and 4, and the (k, 2) pins. InputError if they cannot be meant."""
    clicks = _on_image(corners, pixels, "corner")
    held = _on_image(() if pins is None else pins, pixels, "pinned point")
    return _quadrilateral(clicks, upright), held


def _on_image(points: ArrayLike, pixels: Array, name: str) -> Array:
    points = np.asarray(points, float).reshape(-1, 2)
    if not ((points >= 0) & (points <= pixels.shape[::-1])).all():
        raise InputError(f"A {name} lies off the image. Place it on the vertebral body.")
    return points


def _quadrilateral(clicks: Array, upright: Array) -> Array:
    """The clicks as landmarks 1, 8, 9 and 4."""
    if len(clicks) == 4:
        ordered = order_corners(clicks @ upright.T)
        sides = np.roll(as_complex(ordered), -1) - as_complex(ordered)
        turns = np.degrees(np.angle(sides * np.roll(sides, 1).conj()))
        clicks = ordered @ np.linalg.inv(upright).T
        shortest = np.linalg.norm(clicks - np.roll(clicks, 1, axis=0), axis=1).min()
        if shortest >= _SMALLEST_SIDE and turns.min() > 8 and abs(sides).min() > 0.06 * abs(sides).max():
            return clicks
    raise InputError("These points make no quadrilateral. Click the four corners of one vertebral body.")


def _size(corners: Array) -> float:
    """Estimate the body's depth from its diagonals, which holds for collapsed and tall bodies too."""
    return float(abs(corners[:2] - corners[2:]).mean() / 1.25)


def _nearest_chord(chords: Array, point: complex) -> int:
    start, along = chords[:, 0], chords[:, 1] - chords[:, 0]
    share = ((point - start) / along).real.clip(0, 1)
    return int(abs(start + share * along - point).argmin())


def _trace_side(edges: Edges, chord: Array, prior: _Prior, pins: Array) -> Array:
    start, end = chord
    length = abs(end - start)
    forward = (end - start) / length
    along = np.linspace(0, 1, max(5, round(length / _STATION)))
    pins = (pins - start) / forward
    pins = pins[pins.real.argsort()]
    low, high = min([prior.reach[0], *pins.imag - 0.05]), max([prior.reach[1], *pins.imag + 0.05])
    offsets = np.arange(low, high, max(_PLACE, (high - low) / 300))

    usual = prior.hollow * np.sin(np.pi * along)
    pinned = np.rint(pins.real / length * (len(along) - 1)).clip(0, len(along) - 1).astype(int)
    usual += np.interp(along, [0, *along[pinned], 1], [0, *(pins.imag - usual[pinned]), 0])
    strayed = offsets - usual[:, None]
    costs = _STATION * (strayed / np.where(strayed < 0, *prior.slack)) ** 2
    missed = (offsets / _CLICK_ERROR) ** 2
    costs[[0, -1]] = _CLICK_COST * (missed + missed**2)
    costs[pinned] = _PIN_COST * (offsets - pins.imag[:, None]) ** 2

    points = start + forward * (along[:, None] * length + 1j * offsets)
    first, last = (0.15 if spurred else 1 for spurred in prior.spurred)
    stiffness = prior.stiffness * np.interp(along, (0, 0.25, 0.75, 1), (first, 1, 1, last))
    jumps = np.concatenate([-_JUMPS[::-1], [0], _JUMPS])
    path = cheapest_path(edges, Lattice(points, costs, stiffness, jumps))
    return points[np.arange(len(path)), path]


def _settle(edges: Edges, rough: Array, clicks: Array, pins: Array) -> Array:
    guide = smoothed(evenly(rough, _VERTICES), 1.0)
    forward = smoothed(np.roll(guide, -1) - np.roll(guide, 1), 1.0)
    offsets = np.linspace(-1, 1, 23)
    points = guide[:, None] + 1j * (forward / (abs(forward) + 1e-12))[:, None] * offsets * _SETTLE_REACH
    costs = np.tile(_SETTLE_COST * offsets**2, (_VERTICES, 1))
    # The sides are on their edges already: what is left to do lies near the clicks.
    away = np.minimum(abs(guide[:, None] - clicks).min(axis=1) / 0.2, 1)
    costs *= 1 + 12 * away[:, None] ** 2
    stiffness = _SETTLE_STIFFNESS * (0.5 + 3 * away**2)
    for places, weight in ((clicks, _CLICK_COST / _CLICK_ERROR**2), (pins, _PIN_COST)):
        for place in places:
            station = abs(guide - place).argmin()
            costs[station] += weight * abs(points[station] - place) ** 2
    # Going a little further than once round lets the two ends agree.
    lap = np.arange(-12, _VERTICES + 12) % _VERTICES
    path = cheapest_path(edges, Lattice(points[lap], costs[lap], stiffness[lap], np.arange(-5, 6)))
    return smoothed(points[lap, path][12:-12], 0.6)


def through_pins(ring: Array, pins: Array, reach: float = 0.08) -> Array:
    """The ring with a vertex on each pin. It gives way over `reach`, and further for a distant pin."""
    taken: list[int] = []
    for pin in pins:
        distances = abs(ring - pin)
        distances[taken] = np.inf
        taken.append(int(distances.argmin()))
        miss = pin - ring[taken[-1]]
        grabbed, offset = as_points(np.array([ring[taken[-1]], miss]))
        ring = as_complex(soft_drag(as_points(ring), grabbed, offset, reach + abs(miss)))
        ring[taken] = pins[: len(taken)]
    if not shapely.LinearRing(as_points(ring)).is_simple:
        raise InputError("The outline would cross itself to pass through these pins. Move or remove one.")
    return ring


def _untangled(ring: Array) -> Array:
    """Make a ring clockwise, and remove the small loops that form where two sides overlap at a corner."""
    parts = shapely.get_parts(shapely.Polygon(as_points(ring)).buffer(0))
    return as_complex(shapely.orient_polygons(parts[shapely.area(parts).argmax()]).exterior.coords[:-1])
