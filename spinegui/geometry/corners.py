"""The four corners of a ring, not yet named.

Nothing here depends on where a ring lies, how it is turned, or which vertices describe it.
"""

import math

import numpy as np

from spinegui.geometry.arcs import Arcs
from spinegui.geometry.outlines import unit
from spinegui.kernels import kernel
from spinegui.records import Array

_SAMPLES = 96
_HEADINGS = np.exp(1j * np.pi * np.arange(12) / 12)
_LEAST_SIDE = 1.5 / _SAMPLES

_WINDOW = np.linspace(-1, 1, 13)
_ARM = 0.04
"""How far back, as a share of the perimeter, a corner's two arms are taken to see where it points."""

# Each pass over the tips has half a window, as a share of the perimeter, and a softness, as a share of that.
_WIDE_PASSES = ((0.06, 0.02), (0.03, 0.05))
_NARROW_PASSES = ((0.02, 0.1), (0.002, 0.1))
_LEANS = np.radians([0, -14, 14, 0])
"""A rounded anterior corner is taken a little towards its endplate, where a spur would start."""

_SPUR_REACH, _SPUR_STEPS, _SPUR_ARM = 0.07, 16, 4
"""How far along the wall a spur is looked for, as a share of the perimeter; in how many steps; and over
how many of them either way a bend is measured."""
_LEAST_BEND = np.radians(45)
_LEAST_JUT = 0.15
"""A bump that juts by less than this share of its distance from the rim is only a bump on the wall."""
_JUT_SAY = 30
"""Radians of bend that a jut of one perimeter, beyond both the rim and the waist, is worth."""


def find_corners(arcs: Arcs) -> Array:
    """(n, 4) arcs of the corners, clockwise from any one of them."""
    return _tips(arcs, _largest_quadrilateral(arcs), _WIDE_PASSES, np.zeros(4))


def settle_corners(arcs: Arcs, corners: Array) -> Array:
    """(n, 4) arcs of landmarks 1, 8, 9 and 4, from the corners in that order."""
    return _tips(arcs, _onto_spurs(arcs, corners), _NARROW_PASSES, _LEANS)


def side_lengths(corners: Array) -> Array:
    """(n, 4) the arc from each corner to the next."""
    return (corners[:, [1, 2, 3, 0]] - corners) % 1


def along_sides(arcs: Arcs, corners: Array, shares: Array) -> Array:
    """(n, 4, m) points at (m,) shares of the way from each corner to the next."""
    return arcs.points_at(corners[..., None] + side_lengths(corners)[..., None] * shares)


def _largest_quadrilateral(arcs: Arcs) -> Array:
    start = arcs.outermost()[:, None]
    z = arcs.points_at(start + np.arange(_SAMPLES) / _SAMPLES)
    ends = np.zeros((len(z), 4), np.int64)
    _find_diagonals(z, _HEADINGS, ends)
    corners = np.sort(ends) / _SAMPLES

    # A triangle has a corner twice: the spare one goes to the middle of the longest side.
    sides = side_lengths(corners)
    short = np.flatnonzero(sides.min(1) < _LEAST_SIDE)
    longest = sides[short].argmax(1)
    corners[short, sides[short].argmin(1)] = (corners[short, longest] + sides[short, longest] / 2) % 1
    return np.sort(corners) + start


@kernel()
def _find_diagonals(rings: Array, headings: Array, ends: Array) -> None:
    """Each diagonal of the largest inscribed quadrilateral joins the two extremes along some heading."""
    count = rings.shape[1]
    z, extremes = np.empty(count, np.complex128), np.zeros((len(headings), 2), np.int64)
    for ring in range(len(rings)):
        centre = elongation = 0j
        for i in range(count):
            centre += rings[ring, i] * (1 / count)
        first, spread = rings[ring, 0] - centre, 0.0
        turn = first.conjugate() * (1 / (first * first.conjugate()).real)
        for i in range(count):
            z[i] = (rings[ring, i] - centre) * turn
            elongation += z[i] * z[i]
            spread += (z[i] * z[i].conjugate()).real
        # Squashed to round, a dens or a collapsed body has its corners as far apart in heading as a square's.
        elongation *= 1 / spread
        room = 1 - (elongation * elongation.conjugate()).real
        squash = elongation * (1 / (1 + math.sqrt(room if room > 0 else 0.0)))
        for i in range(count):
            z[i] -= squash * z[i].conjugate()

        for k in range(len(headings)):
            most, least, back = -math.inf, math.inf, headings[k].conjugate()
            for i in range(count):
                reach = (z[i] * back).real
                if reach > most:
                    most, extremes[k, 0] = reach, i
                if reach < least:
                    least, extremes[k, 1] = reach, i
        largest = -math.inf
        for j in range(len(headings)):
            for k in range(len(headings)):
                a, b, c, d = extremes[j, 0], extremes[j, 1], extremes[k, 0], extremes[k, 1]
                area = ((z[a] - z[b]) * (z[c] - z[d]).conjugate()).imag
                if area > largest:
                    largest = area
                    ends[ring, 0], ends[ring, 1], ends[ring, 2], ends[ring, 3] = a, b, c, d


def _onto_spurs(arcs: Arcs, corners: Array) -> Array:
    """Move each anterior corner along its wall to where the outline bends and juts out most.

    A traction spur stands clear of the endplate, whose own rim may span the larger quadrilateral.
    """
    wall = side_lengths(corners)[:, 1:2]
    step = np.minimum(_SPUR_REACH, 0.35 * wall) / _SPUR_STEPS * np.array([1, -1])
    steps = np.arange(-_SPUR_ARM, _SPUR_STEPS + _SPUR_ARM + 1)
    z = arcs.points_at(corners[:, 1:3, None] + step[..., None] * steps)
    chords = z[..., _SPUR_ARM:] - z[..., :-_SPUR_ARM]
    bends = np.angle(chords[..., _SPUR_ARM:] * chords[..., :-_SPUR_ARM].conj()) * np.sign(step)[..., None]

    one, waist, four = arcs.points_at(
        np.hstack([corners[:, :1], corners[:, 1:2] + wall / 2, corners[:, 3:]])
    ).T
    across = (unit(one - four).conj() / arcs.perimeters)[:, None, None]
    forward = ((z[..., _SPUR_ARM:-_SPUR_ARM] - waist[:, None, None]) * across).imag
    juts = np.minimum(forward, forward - forward[..., :1])
    from_rim = abs(step)[..., None] * np.arange(_SPUR_STEPS + 1)
    scores = np.where(
        (juts > _LEAST_JUT * from_rim) & (bends > _LEAST_BEND), bends + _JUT_SAY * juts, -np.inf
    )
    scores[..., 0] = bends[..., 0]
    moved = corners.copy()
    moved[:, 1:3] += step * scores.argmax(2)
    return moved


def _tips(arcs: Arcs, corners: Array, passes: tuple[tuple[float, float], ...], leans: Array) -> Array:
    """Move each corner to the place that reaches furthest the way the corner points.

    A soft maximum puts it in the middle of a blunt tip, where a hard one would jump from end to end.
    """
    for width, softness in passes:
        sides = side_lengths(corners)
        room = 0.4 * np.minimum(sides, sides[:, [3, 0, 1, 2]])[..., None]
        arms = corners[..., None] + np.minimum(room, _ARM) * np.array([-1, 0, 1])
        before, tip, after = arcs.points_at(arms).transpose(2, 0, 1)
        into, out_of = unit(tip - before), unit(after - tip)
        # A blunt corner leans less, or it would slide along its side.
        squareness = np.minimum(abs(out_of - into) ** 2 / 2, 1)
        outward = -1j * unit(into + out_of) * np.exp(1j * leans * squareness)

        half = np.minimum(room, width)
        steps = half * _WINDOW
        reach = (arcs.points_at(corners[..., None] + steps) * outward.conj()[..., None]).real
        scale = softness * half * arcs.perimeters[:, None, None]
        weights = np.exp((reach - reach.max(2, keepdims=True)) / scale)
        corners = corners + (weights * steps).sum(2) / weights.sum(2)
    return corners
