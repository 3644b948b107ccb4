"""Which way the patient faces, from the outlines of a film."""

from collections.abc import Sequence

import numpy as np

from spinegui.geometry.arcs import Arcs
from spinegui.geometry.corner_names import Bodies
from spinegui.geometry.outlines import Outlines
from spinegui.records import Array, Facing

_SURE = 3.5
"""The log odds from which a facing is given."""
_BODY_SAY = 5.0
_DISC_SAY = 2.0
_PER_DISC_DEGREE = 0.2
_SHARED = 0.3
"""How far the errors of a film's bodies go together: they have one posture and one person's outlining."""


def guess_facing(
    rings: Outlines, films: Array, levels: Sequence[str | None], sure: float = _SURE
) -> dict[int, Facing | None]:
    """Guesses which way each film faces; None is unsure. The rings have superior up and are not mirrored."""
    names, odds = _odds(rings, films, levels)
    return {
        name: "right" if odd > sure else "left" if odd < -sure else None
        for name, odd in zip(names.tolist(), odds.tolist(), strict=True)
    }


def _odds(rings: Outlines, films: Array, levels: Sequence[str | None]) -> tuple[Array, Array]:
    """The distinct films, and the log odds that each faces right."""
    names, film = np.unique(films, return_inverse=True)
    kept = np.flatnonzero(rings.counts)
    if not len(kept):
        return names, np.zeros(len(names))
    film, arcs = film[kept], Arcs(rings.take(kept))
    bodies = Bodies(arcs, film, [levels[index] for index in kept.tolist()])
    corners, right = bodies.named()
    other_corners, left = bodies.named(facing_left=True)
    odds = np.clip(right - left, -_BODY_SAY, _BODY_SAY)

    # Discs open to the front in the neck and the low back, and hardly at all between.
    stack = bodies.stack
    for z in (arcs.points_at(corners), arcs.points_at(other_corners)):
        above, below = z[stack.upper, 2] - z[stack.upper, 3], z[stack.lower, 1] - z[stack.lower, 0]
        opening = np.angle(below * above.conj(), deg=True) * (stack.trust == 1)
        odds[stack.upper] += np.clip(_PER_DISC_DEGREE * opening, -_DISC_SAY, _DISC_SAY) / 2

    counts = np.bincount(film, minlength=len(names))
    return names, np.bincount(film, odds, len(names)) / (1 + _SHARED * (counts - 1))
