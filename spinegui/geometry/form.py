"""A body's form in eight numbers, and how well it fits each kind of vertebra.

Corners are named, and a film's facing is told, by which reading of a body fits best.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spinegui.geometry.arcs import Arcs
from spinegui.geometry.corners import along_sides
from spinegui.geometry.outlines import unit
from spinegui.records import Array, region_of

NAMINGS = (np.arange(4)[:, None] + np.arange(4)) % 4
"""Row k takes corner k for the posterior-superior one."""


@dataclass(frozen=True, slots=True)
class Kind:
    """What anatomy leads one to expect. The spreads are wide, since people outline in different styles."""

    tilt: float
    """Degrees by which the front points down on a standing film."""
    rarity: float
    """Minus the log of its odds."""
    form: tuple[float, ...]
    spread: tuple[float, ...]


# The form's columns. Log ratios: depth to height, front to back, bottom to top, and the diagonal that falls
# towards the front to the other. Then how far top, front, bottom and back curve in, over the mean side.
KINDS = {
    # Wider than tall, a little lower in front, with a waist in the anterior wall.
    "thoracolumbar": Kind(
        0, 0,
        (0.30, -0.09, 0.02, 0.025, 0.03, 0.06, 0.015, 0.02),
        (0.14, 0.10, 0.07, 0.05, 0.035, 0.035, 0.035, 0.03),
    ),
    # L4 and L5 carry the lordosis, so they are no lower in front, and often taller.
    "low lumbar": Kind(
        15, 1,
        (0.30, 0.06, 0.00, 0.045, 0.025, 0.055, 0.02, 0.02),
        (0.14, 0.12, 0.07, 0.05, 0.035, 0.035, 0.035, 0.03),
    ),
    # Spurs grow in front: they deepen the waist, and one alone pulls the body out of square.
    "spurred": Kind(
        0, 1.5,
        (0.28, -0.02, 0.01, 0.03, 0.04, 0.14, 0.025, 0.01),
        (0.15, 0.15, 0.12, 0.09, 0.05, 0.05, 0.05, 0.025),
    ),
    # A fracture takes height, from the front most.
    "collapsed": Kind(
        0, 3,
        (0.80, -0.60, 0.00, 0.02, 0.06, 0.03, 0.03, 0.00),
        (0.40, 0.45, 0.10, 0.08, 0.06, 0.04, 0.05, 0.04),
    ),
    # S1 narrows downwards.
    "sacral": Kind(
        40, 3,
        (0.00, 0.15, -0.40, 0.05, 0.00, 0.02, 0.00, 0.02),
        (0.25, 0.20, 0.20, 0.15, 0.05, 0.05, 0.05, 0.05),
    ),
    # The top slopes down to a blunt front corner, and the arched bottom ends in a lip.
    "cervical": Kind(
        15, 0,
        (0.15, -0.12, 0.10, 0.15, 0.00, 0.01, 0.07, 0.02),
        (0.22, 0.20, 0.14, 0.11, 0.05, 0.05, 0.05, 0.05),
    ),
    # C2 with its dens is a peg, whose upper corners say little.
    "dens": Kind(
        5, 2,
        (-1.00, 0.05, 0.50, 0.03, -0.05, 0.00, 0.03, 0.00),
        (0.35, 0.12, 0.40, 0.08, 0.05, 0.06, 0.04, 0.06),
    ),
}  # fmt: skip

TILTS = np.radians([kind.tilt for kind in KINDS.values()])
_RARITIES = np.array([kind.rarity for kind in KINDS.values()], float)
_FORMS = np.array([kind.form for kind in KINDS.values()])
_SPREADS = np.array([kind.spread for kind in KINDS.values()])
_FREEDOM = 4  # Student's t: a spur or a fracture puts a few numbers far out, and must not decide alone.
_SHARES = np.array([0.0, 0.3, 0.5, 0.7])


def forms(arcs: Arcs, corners: Array) -> tuple[Array, Array]:
    """The (n, 4, 8) form and the (n, 4) unit direction of the front, under each of the `NAMINGS`."""
    points = along_sides(arcs, corners, _SHARES)
    z = points[..., 0]
    chords = z[:, NAMINGS[1]] - z
    size = abs(chords).mean(1, keepdims=True)
    sags = ((points[..., 1:] - z[..., None]).mean(2) * unit(chords).conj()).imag / size
    top, front, bottom, back = (abs(chords[:, naming]) / size + 1e-9 for naming in NAMINGS)
    diagonals = abs(z[:, NAMINGS[2]] - z) / size + 1e-9
    ratios = [
        (top + bottom) / (front + back),
        front / back,
        bottom / top,
        diagonals / diagonals[:, NAMINGS[1]],
    ]
    along = chords - chords[:, NAMINGS[2]]
    form = np.concatenate([np.log(np.stack(ratios, 2)), sags[:, NAMINGS]], 2)
    return form, unit(along - 1j * along[:, NAMINGS[1]])


def mirrored(form: Array) -> Array:
    """The form with front and back exchanged."""
    return form[..., [0, 1, 2, 3, 4, 7, 6, 5]] * [1, -1, 1, -1, 1, 1, 1, 1]


def fits(form: Array, levels: Sequence[str | None]) -> Array:
    """(n, 4, kinds) log likelihoods of (n, 4, 8) forms; minus infinity for a kind that the level rules out."""
    odds = {level: _log_odds(level) for level in set(levels)}
    misfit = (1 + ((form[:, :, None] - _FORMS) / _SPREADS) ** 2 / _FREEDOM).prod(3)
    likelihood = -(_FREEDOM + 1) / 2 * np.log(misfit) - np.log(_SPREADS).sum(1)
    return likelihood + np.array([odds[level] for level in levels])[:, None]


def _log_odds(level: str | None) -> Array:
    region = region_of(level)
    if region is None:
        return -_RARITIES
    if region == "cervical":
        kinds = {"cervical", "dens"} if level == "C2" else {"cervical"}
    elif region == "sacral":
        kinds = {"sacral"}
    else:
        kinds = {"low lumbar" if level in ("L4", "L5", "L6") else "thoracolumbar", "spurred", "collapsed"}
    return np.where([name in kinds for name in KINDS], -_RARITIES, -np.inf)
