"""Where an endplate ends and a spur begins: the place of landmarks 3 and 6.

A spur that points forwards shows as an overhang of the anterior wall, and one that turns towards the disc
as a bend in the endplate. Its root is the hindmost of the two places.
"""

import numpy as np
from numpy.typing import ArrayLike

from spinegui.geometry.outlines import unit
from spinegui.records import Array

STEPS = 40
"""The sides come as this many even steps from corner to corner."""

SETBACKS = (0.3, 0.44)
"""By what share of a plain corner's overhang the landmark lies further behind it than on a flat wall.
From scripts/fit_landmarks.py, on the NHANES 2013-2014 readers' points."""

_FLAT_SETBACK = 0.04
"""How far it lies behind the corner of a flat wall, in depths."""
_LIP, _LIP_AT_SPUR = 0.11, 0.025
"""How much of an overhang, in depths, can be the body's own lip. A spur's base fills in the waist, so little is
allowed beside one."""
_OVERHANGS, _NOTCHES, _UNDERSIDES = (0.14, 0.2), np.radians([47, 60]), np.radians([18, 30])
"""Between these an overhang passes from a lip to a spur: by its length alone, or else by how far the wall turns
beneath it, if its own underside is steep. The wall under a lip is a gentle arc."""
_WAIST = STEPS // 3
"""The waist is looked for over so many double steps of the wall, of which a long spur takes up half."""

_FIRST = STEPS * 3 // 5
"""A bend further back than this step is a fracture of the endplate."""
_ARM = 0.2
"""The share of the arc behind a bend that gives the endplate's line there."""
_BENDS, _RISES, _BASES = np.radians([10, 19]), (0.015, 0.035), (0.28, 0.36)
"""Between these a bend passes from no claw to a claw: by its angle, by how far the tip rises over the
endplate's line, and back again by its distance from the wall. Lengths are in depths."""
_FLUSH, _FLUSH_BEND = np.radians([10, 22]), np.radians(20)
"""The lip under a cervical body is a bend too, but hangs flush with the wall. As an underside passes from the
second slope down to the first, a claw must bend by up to so much more."""
_FOOT = np.radians(5)
"""A claw begins where the outline has left the endplate's line by this angle."""
_BROADEST = 1.7
"""That foot is at most so many times the square of the claw's share of the arc behind the bend."""


def find_roots(plate: Array, wall: Array, other_plate: Array, setback: float) -> Array:
    """(n,) the share of an endplate's arc at which the height is measured.

    All three are (n, STEPS + 1) points. The endplates run from back to front, and `wall` from the tip of
    `plate` to that of the other. `plate` is the upper one, or is mirrored so that it seems to be.
    """
    wall = wall[:, ::2]
    down = _wall_direction(plate, wall, other_plate)
    underside, notch = _slopes(wall, down)
    notched = _ramp(notch, _NOTCHES) * _ramp(underside, _UNDERSIDES)
    behind_overhang = _behind_overhang(plate, wall, -1j * down, notched, setback)
    bend, sureness = _at_bend(plate, wall, _FLUSH_BEND * (1 - _ramp(underside, _FLUSH)))
    return behind_overhang + sureness * np.minimum(bend - behind_overhang, 0)


def _slopes(wall: Array, down: Array) -> tuple[Array, Array]:
    """(n,) the steepest that the wall runs backwards under the tip, and how far it turns forwards from that."""
    slopes = np.angle((wall[:, 2:-4] - wall[:, :-6]) * down.conj())
    underside = slopes[:, : STEPS // 5].max(1)
    return underside, underside - slopes[:, STEPS // 10 :].min(1)


def _behind_overhang(plate: Array, wall: Array, ahead: Array, notched: Array, setback: float) -> Array:
    back = plate[:, :1]
    # How far points lie in front of the posterior corner, square to the wall.
    on_wall, on_plate = (((each - back) * ahead.conj()).real for each in (wall[:, : _WAIST + 1], plate))
    tip = on_wall[:, 0]
    # A wall that merely slopes forward has no overhang: it must be hollow too.
    hollow = abs(((wall - wall[:, :1]) * unit(wall[:, -1:] - wall[:, :1]).conj()).imag).max(1)
    overhang = np.minimum(tip - on_wall.min(1), 2 * hollow)
    depth = tip - overhang
    share = overhang / (abs(depth) + 1e-300)
    spurred = np.maximum(notched, _ramp(share, _OVERHANGS))
    lip = (1 - spurred) * np.minimum(share, _LIP) + spurred * np.minimum(share, _LIP_AT_SPUR)
    target = np.minimum(depth * (1 - _FLAT_SETBACK + lip * (1 - setback)), tip)

    rows, half = np.arange(len(plate)), STEPS // 2
    step = half + (on_plate[:, half + 1 :] >= target[:, None]).argmax(1)
    before, after = on_plate[rows, step], on_plate[rows, step + 1]
    return (step + ((target - before) / (abs(after - before) + 1e-300)).clip(0, 1)) / STEPS


def _wall_direction(plate: Array, wall: Array, other_plate: Array) -> Array:
    """(n, 1) the way that the anterior wall would run without spurs: the middle one of three estimates."""
    own_way, other_way = (unit(each[:, STEPS * 2 // 3] - each[:, 0]) for each in (plate, other_plate))
    square = 1j * unit(own_way + other_way)
    edges = np.diff(wall) * square.conj()[:, None]
    # Only what runs nearly square to the endplates counts, and a spur's sides do not.
    own = np.angle((edges * np.maximum(unit(edges).real, 0) ** 64).sum(1))
    posterior = np.angle((other_plate[:, 0] - plate[:, 0]) * square.conj())
    return (square * np.exp(1j * np.clip(own, np.minimum(posterior, 0), np.maximum(posterior, 0))))[:, None]


def _at_bend(plate: Array, wall: Array, lip_bend: Array) -> tuple[Array, Array]:
    """(n,) the share of the arc at which the endplate turns towards the disc, and from 0 to 1 how surely."""
    tip = plate[:, -1]
    behind = plate[:, STEPS // 2]
    for _ in range(2):  # The second chord is shorter, so that the endplate's own hollow has less say.
        share = _lowest(plate, tip - behind)
        root, behind = _along(plate, share), _along(plate, share - _ARM)
    depth = abs(root - plate[:, 0]) + 1e-300
    claw = ((tip - root) * unit(root - behind).conj()).conj() / depth
    base = abs(wall - root[:, None]).min(1) / depth
    sureness = _ramp(np.angle(claw) - lip_bend, _BENDS) * _ramp(claw.imag, _RISES) * (1 - _ramp(base, _BASES))
    # Where the endplate dips before the claw, the foot is the bottom of that dip.
    leaving, dip = _lowest(plate, (root - behind) * np.exp(-1j * _FOOT)), _lowest(plate, root - plate[:, 0])
    return np.clip(np.maximum(leaving, dip), share - _BROADEST * (1 - share) ** 2, share), sureness


def _lowest(plate: Array, heading: Array) -> Array:
    """(n,) the share of the arc at which a line with this heading touches the endplate's front from within."""
    length = abs(plate[:, -1] - plate[:, 0]) + 1e-300
    below = ((plate[:, _FIRST:] - plate[:, -1:]) * (unit(heading).conj() / length)[:, None]).imag
    weights = np.exp((below - below.max(1, keepdims=True)) / 0.002)
    return weights @ np.arange(_FIRST, STEPS + 1) / weights.sum(1) / STEPS


def _along(plate: Array, shares: Array) -> Array:
    step = np.minimum(np.nan_to_num(shares * STEPS).astype(int), STEPS - 1)
    rows = np.arange(len(plate))
    return plate[rows, step] + (shares * STEPS - step) * (plate[rows, step + 1] - plate[rows, step])


def _ramp(values: Array, limits: ArrayLike) -> Array:
    """0 up to the first limit, and 1 from the second."""
    return np.interp(values, np.asarray(limits), (0, 1))
