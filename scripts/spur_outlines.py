"""Simulated outlines with known spurs, and with all that looks like a spur and is none.

`scripts/fit_spurs.py` fits to them. Points are complex and upright, a body is about 1 deep, and a ring runs
clockwise from its upper posterior corner. Each body has a row in every array, so sizes are (n, 1).
"""

from dataclasses import dataclass

import numpy as np

from spinegui.geometry.outlines import unit
from spinegui.geometry.rings import evenly
from spinegui.records import Array
from spinegui.simulation.spurs import dragged

_SIDE = 64
_POINTS = 4 * _SIDE
_UPPER_BACK, _UPPER, _LOWER, _LOWER_BACK = range(0, _POINTS, _SIDE)
_ALONG = np.arange(_SIDE) / _SIDE
_ARC = np.sin(np.pi * _ALONG)


@dataclass(frozen=True, slots=True)
class SpurredOutlines:
    rings: Array
    """(n, points)."""
    corners: Array
    """(n, 4) the corners that each body had before its spurs grew."""
    lengths: Array
    """(n, 2) how far each spur reaches beyond its corner."""
    headings: Array
    """(n, 2) in radians towards the disc; NaN if not known."""


class _Dice:
    """Draws one value for each body."""

    def __init__(self, count: int, rng: np.random.Generator) -> None:
        self.size, self.rng = (count, 1), rng

    def between(self, low: float | Array, high: float | Array) -> Array:
        return self.rng.uniform(low, high, self.size)

    def about(self, mean: float, spread: float) -> Array:
        return self.rng.normal(mean, spread, self.size)

    def chance(self, share: float | Array) -> Array:
        return self.between(0, 1) < share

    def sometimes(self, share: float, values: Array, otherwise: float | Array = 0) -> Array:
        return np.where(self.chance(share), values, otherwise)


def simulate(count: int, rng: np.random.Generator, traced: bool = False) -> SpurredOutlines:
    """Makes thoracolumbar and cervical bodies, grows spurs on some corners, and outlines them imperfectly.

    An outline that is `traced` along the bone has no sharp corner but a spur's tip. Any other may have.
    """
    dice = _Dice(count, rng)
    cervical = dice.chance(0.25 if traced else 0.17)
    has_dens = cervical & dice.chance(0.2)
    rings = np.where(cervical, _cervical(dice, has_dens), _thoracolumbar(dice, traced))
    rings = _add_posterior_spurs(rings, dice)
    rings = dice.sometimes(1 if traced else 0.65, _blunt_corners(rings, dice), rings)
    rings = _as_traced(rings, dice, cervical) if traced else _round_some_corners(rings, dice)
    corners = rings[:, ::_SIDE]
    rings, upper = _grow_spur(rings, dice, np.where(has_dens, 0, 0.5), traced)
    rings, lower = _grow_spur(_upside_down(rings), dice, 0.5, traced)
    rings = _roughen(_upside_down(rings), dice)
    rings = _blur_evenly(rings, dice.sometimes(0.55 if traced else 0.2, dice.between(0.01, 0.05)))
    spurs = np.hstack([upper, lower])
    return SpurredOutlines(rings, corners, abs(spurs), np.angle(spurs))


def _thoracolumbar(dice: _Dice, traced: bool) -> Array:
    """Bodies from square to collapsed, some with a sunken endplate and some with a very hollow wall."""
    back = dice.sometimes(0.1, dice.between(0.12, 0.7), dice.between(0.6, 1.1))
    front = back * dice.sometimes(0.2, dice.between(0.35, 0.9), dice.about(0.97, 0.09))
    sunken = 0.1 if traced else 0.17
    top, bottom = (
        dice.sometimes(sunken, dice.between(0.06, 0.26) * (back + front), dice.about(0.03, 0.025))
        for _ in range(2)
    )
    wall = dice.sometimes(0.15 if traced else 0.22, dice.between(0.1, 0.27), dice.about(0.065, 0.045)) * front
    hollows = np.hstack([top, wall, bottom, dice.about(0.03, 0.03) + 0.15 * wall])
    hollows *= dice.sometimes(0.08, dice.between(-0.5, 0.5).clip(0), 1)
    rings = _quadrilateral(dice, back, front, dice.about(0, 0.07), dice.about(0.02, 0.08), hollows)
    # A plain corner may stand a little proud of the wall, and the lower one more often does.
    for most in (0.03, 0.04 if traced else 0.055):
        lip = dice.sometimes(0.5, dice.between(0, most))
        pull = _pull(rings, _UPPER, dice.between(0.04, 0.12), dice.between(0.1, 0.25))
        rings = _upside_down(rings + lip * pull)
    return rings


def _cervical(dice: _Dice, has_dens: Array) -> Array:
    """Bodies whose top slopes to a blunt corner, and whose arched bottom ends in a lip that may flare."""
    back = np.where(has_dens, dice.between(1.7, 3), dice.between(0.55, 1.25))
    front = back * np.where(has_dens, dice.about(0.98, 0.05), dice.between(0.65, 1.1))
    narrowing = np.where(has_dens, dice.between(0.3, 0.7), dice.about(0.1, 0.08))
    top = np.where(has_dens, dice.between(-0.3, -0.1), dice.about(-0.01, 0.04))
    hollows = np.hstack([top, dice.about(0.015, 0.045), dice.between(0, 0.18), dice.about(0.02, 0.04)])
    rings = _quadrilateral(dice, back, front, dice.about(-0.08, 0.13), narrowing, hollows)
    slope = dice.sometimes(0.6, dice.between(0, 0.18) * np.exp(1j * dice.between(1.3, 2.3)))
    rings = _upside_down(rings + slope * _pull(rings, _UPPER, dice.between(0.12, 0.35), 0.2))
    lip = dice.sometimes(0.7, dice.between(0, 0.24) * np.exp(-1j * dice.between(1.5, 2.3)))
    pull = _pull(rings, _UPPER, dice.between(0.15, 0.35), dice.between(0.15, 0.5), dice.between(1.2, 2.5))
    rings = _upside_down(rings + lip * pull)
    flare = _pull(rings, _LOWER, dice.between(0.2, 0.5), dice.between(0.15, 0.35))
    return rings + dice.sometimes(0.5, dice.between(0, 0.11)) * flare


def _quadrilateral(
    dice: _Dice, back: Array, front: Array, shear: Array, narrowing: Array, hollows: Array
) -> Array:
    """A ring with these heights, whose top is shorter than its bottom, and whose (n, 4) sides curve in."""
    corners = np.hstack(
        [
            (narrowing - 1 - 1j * back) / 2 + shear * back,
            (1 - narrowing - 1j * front) / 2 + shear * (back + front) / 2,
            (1 + 1j * front) / 2 + shear * (back - front) / 2,
            (-1 + 1j * back) / 2,
        ]
    )
    sides = []
    for side, (start, end) in enumerate(zip(corners.T, np.roll(corners.T, -1, 0), strict=True)):
        chord, hollow = (end - start)[:, None], hollows[:, [side]]
        # A deep wall of any other form than an arc is the wall between two spurs.
        freedom = np.interp(hollow / front, (0.1, 0.2), (1, 0.25)) if side == 1 else 1
        sag = _ARC + freedom * (_sag(dice) - _ARC)
        sides.append(start[:, None] + chord * _ALONG + 1j * unit(chord) * hollow * sag)
    return np.hstack(sides)


def _sag(dice: _Dice) -> Array:
    """(n, _SIDE) the profile of a hollow, from 0 at its ends to 1: a V, a bowl, a bell or a trough."""
    deepest = dice.about(0.5, 0.08).clip(0.25, 0.75)
    off_centre = np.maximum((deepest - _ALONG) / deepest, (_ALONG - deepest) / (1 - deepest))
    bowl = 1 - off_centre ** dice.sometimes(0.25, dice.between(1, 1.6), dice.between(1.6, 3))
    return bowl ** dice.sometimes(0.4, dice.between(1, 2), 1)


def _add_posterior_spurs(rings: Array, dice: _Dice) -> Array:
    for _ in range(2):
        spur = dice.sometimes(0.3, dice.between(0, 0.09) * -np.exp(1j * dice.between(-0.3, 1.6)))
        pull = _pull(rings, _UPPER_BACK, dice.between(0.05, 0.2), dice.between(0.05, 0.2))
        rings = _upside_down(rings + spur * pull)
    return rings


def _blunt_corners(rings: Array, dice: _Dice) -> Array:
    """Lets the rims of endplates fall away, and cuts some corners off."""
    for _ in range(2):
        for corner, widths in ((_UPPER, 1), (_UPPER_BACK, -1)):
            fall = dice.sometimes(0.6, abs(dice.about(0, 0.045)))
            on_plate, on_wall = fall + dice.between(0.03, 0.16), fall + dice.between(0.05, 0.25)
            pull = _pull(rings, corner, *(on_plate, on_wall)[::widths], dice.between(1, 2))
            rings = (
                rings + 1j * fall * pull * abs(rings[:, [_LOWER]] - rings[:, [_UPPER]]).clip(max=0.7) / 0.7
            )
        before, after = (dice.between(2, 14).astype(int) for _ in range(2))
        start, end = (np.take_along_axis(rings, _UPPER + steps, 1) for steps in (-before, after))
        along = (np.arange(_POINTS) - _UPPER + before) / (before + after)
        cut = (along > 0) & (along < 1) & dice.chance(0.15)
        rings = _upside_down(np.where(cut, start + along * (end - start), rings))
    return rings


def _round_some_corners(rings: Array, dice: _Dice) -> Array:
    return _rounded(rings, dice, dice.sometimes(0.7, dice.between(0.01, 0.08)), (-5, -0.3, -0.3, -5))


def _as_traced(rings: Array, dice: _Dice, cervical: Array) -> Array:
    """Rounds every corner, and adds the far rims that an oblique beam shows."""
    for _ in range(2):
        place = _UPPER - dice.between(8, 22).astype(int)
        rim = _pull(rings, place, dice.between(0.12, 0.35), dice.between(0.1, 0.22), 2)
        rim = dice.sometimes(0.15, dice.between(0.02, 0.12)) * rim
        dome = dice.between(-0.01, 0.04) * np.append(_ARC, np.zeros(_POINTS - _SIDE))
        rings = _upside_down(rings - 1j * (rim + dome * ~cervical))
    return _rounded(rings, dice, dice.between(0.04, 0.1), (0.4, 0.8, 0.8, 0.4))


def _rounded(rings: Array, dice: _Dice, width: Array, least: tuple[float, ...]) -> Array:
    """Blurs each of the four corners by its own share, which is drawn from its `least` on."""
    shares = np.hstack([dice.between(each, 1.8).clip(0, 1) for each in least])
    return rings + (_blur(rings, width) - rings) * np.roll(np.repeat(shares, _SIDE, 1), -_SIDE // 2, 1)


def _grow_spur(rings: Array, dice: _Dice, share: float | Array, traced: bool) -> tuple[Array, Array]:
    """Draws some upper anterior corners out into claws, traction spurs, prows, and upright or blunt spurs."""
    length = np.where(dice.chance(share), 0.045 + 0.38 * dice.between(0, 1) ** 1.9, 0)
    heading = np.radians(dice.sometimes(0.5, dice.about(-4, 11), dice.between(15, 65)))
    upright = (length > 0.13) & dice.chance(0.16)
    heading = np.where(upright, np.radians(dice.between(60, 100)), heading)
    # A prow's base fills half the wall, and the rim slopes down to it.
    prow = ~upright & (length < 0.22) & dice.chance(0.17)
    heading = np.where(prow, np.radians(dice.between(-45, -10)), heading)
    curl = dice.between(0, 1) * np.clip(heading, 0, 0.6)

    below = np.where(dice.chance(np.where(heading < 0.25, 0.45, 0.15)), dice.between(0, 0.16), 0)
    arcs = _arcs_from(rings, _UPPER)
    height = arcs[:, _LOWER, None]
    start = abs(arcs - np.minimum(below, 0.25 * height)).argmin(1, keepdims=True)
    on_plate = dice.between(0.015, 0.09) + dice.between(0, 0.2) * length
    on_wall = dice.between(0.02, 0.1) + dice.between(0.08, 0.55) * length
    on_plate = np.where(upright, dice.between(0.04, 0.26), on_plate)
    on_plate = np.where(prow, dice.between(0.08, 0.3), on_plate)
    on_wall = np.where(prow, dice.between(0.12, 0.28), on_wall)
    on_wall = np.minimum(np.where(upright, dice.between(0.04, 0.4), on_wall), 0.4 * height)
    power = dice.sometimes(0.4, dice.between(2, 3.5), dice.between(1, 2))
    spike = ~upright & ~prow & (below == 0) & dice.chance(0 if traced else 0.35)
    on_wall, power = np.where(spike, (0.65 * on_wall, dice.between(0.9, 1.3)), (on_wall, power))
    pull = _pull(rings, start, on_plate, on_wall, power)

    forward = unit(rings[:, [_UPPER]] - rings[:, [_UPPER_BACK]])
    grown = rings + length * pull * forward * np.exp(-1j * (heading - curl * (1 - pull)))
    if traced:
        drawn_out = _drawn_out(rings, start, length * forward * np.exp(-1j * heading), curl, dice)
        grown = np.where(dice.chance(0.55) & ~upright & ~prow, drawn_out, grown)
    step = ((np.take_along_axis(grown, start, 1) - rings[:, [_UPPER]]) / forward).conj()
    reach = np.hypot(step.real.clip(0), step.imag.clip(0))
    return grown, np.minimum(reach, length) * np.exp(1j * heading)


def _drawn_out(rings: Array, start: Array, step: Array, curl: Array, dice: _Dice) -> Array:
    """Drags one point of each ring along a curved path."""
    width = dice.between(0.03, 0.07) + dice.between(0.05, 0.25) * abs(step)
    turns = np.linspace(1, -1, 8)[:, None, None]
    return dragged(rings, start, step / len(turns) * np.exp(1j * turns * curl), width)


def _roughen(rings: Array, dice: _Dice) -> Array:
    """Adds what tracing adds: bumps and dents on the sides, a waver, a mask's steps and straight edges."""
    rings = rings * np.exp(1j * dice.about(0, 0.2))
    outward = -1j * unit(_blur(np.roll(rings, -1, 1) - np.roll(rings, 1, 1), 0.06))
    for side, share in ((0, 0.12), (1, 0.2), (1, 0.2), (2, 0.12), (3, 0.2)):
        place = (_SIDE * (side + dice.between(0.2, 0.8))).astype(int)
        pull = _pull(rings, place, dice.between(0.03, 0.12), dice.between(0.03, 0.12))
        rings = rings + outward * pull * dice.sometimes(share, dice.between(-0.07, 0.07))
    for width in (0.02, 0.07):
        waver = _blur(dice.rng.normal(size=rings.shape), width).real
        rings = (
            rings
            + outward * waver / waver.std(1, keepdims=True) * dice.between(-0.02, 0.07).clip(0) * width**0.7
        )
    cell = dice.between(0.015, 0.045)
    rings = dice.sometimes(0.15, _blur(np.round(rings / cell) * cell, cell / 2), rings)
    for step in (8, 16):
        ends = rings[:, ::step, None]
        edges = ends + (np.roll(ends, -1, 1) - ends) * np.arange(step) / step
        rings = dice.sometimes(0.04, edges.reshape(rings.shape), rings)
    return rings


def wavered(rings: Array, rng: np.random.Generator) -> Array:
    """Moves every point by up to about 1% of the depth, as a second tracing would."""
    waver = _blur(rng.normal(size=rings.shape) + 1j * rng.normal(size=rings.shape), 0.07)
    return rings + 0.006 * waver / waver.std(1, keepdims=True)


def _upside_down(rings: Array) -> Array:
    """Mirrors rings so that the lower corners are the upper ones."""
    return rings[:, (_LOWER_BACK - np.arange(_POINTS)) % _POINTS].conj()


def _arcs_from(rings: Array, start: int | Array) -> Array:
    """(n, points) the signed distance along each ring from one of its points, by the shorter way."""
    arcs = abs(rings - np.roll(rings, 1, 1)).cumsum(1)
    perimeters = arcs[:, -1:]
    away = arcs - np.take_along_axis(arcs, np.broadcast_to(start, perimeters.shape), 1)
    return away - perimeters * np.round(away / perimeters)


def _pull(
    rings: Array, start: int | Array, before: float | Array, after: float | Array, power: float | Array = 1.6
) -> Array:
    """(n, points) how far each point follows one that is pulled: from 1 there, fading over two distances."""
    arcs = _arcs_from(rings, start)
    return np.exp(-((abs(arcs) / np.where(arcs < 0, before, after)) ** power))


def _blur(rings: Array, width: float | Array) -> Array:
    """Smooths rings with a Gaussian of this width, taking every side to be 1 long."""
    waves = np.fft.fftfreq(_POINTS, 1 / _SIDE)
    return np.fft.ifft(np.fft.fft(rings) * np.exp(-2 * (np.pi * waves * width) ** 2))


def _blur_evenly(rings: Array, width: Array) -> Array:
    """As `_blur`, by true distance, so that a spur, whose points lie far apart, is no more blunted than a corner."""
    even = np.array([evenly(ring, _POINTS) for ring in rings])
    return np.where(width > 0, _blur(even, width * 4 / abs(np.diff(even)).sum(1, keepdims=True)), rings)
