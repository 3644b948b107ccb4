"""Which of a body's four corners is the posterior-superior one.

Three things have a say, in units of log likelihood: how far each naming would have the body tilted,
how much it would look like a vertebra, and whether its endplates would face its neighbours.
"""

from collections.abc import Sequence

import numpy as np

from spinegui.geometry.arcs import Arcs
from spinegui.geometry.corners import find_corners
from spinegui.geometry.form import KINDS, NAMINGS, TILTS, fits, forms, mirrored
from spinegui.geometry.stack import Stack, find_stack
from spinegui.records import Array, region_of

_TILT_SPREAD = np.radians(24)
_FORM_SAY = 6.0
"""Less than a quarter turn costs, so that an upright body is read as upright however odd its form."""
_COLUMN_SAY = 5.5
_SHEAR_SPREAD = np.radians(16)


class Bodies:
    """Rings, none of them empty, with their corners found and ready to be named."""

    def __init__(self, arcs: Arcs, films: Array, levels: Sequence[str | None]) -> None:
        self._levels = levels
        self._corners = find_corners(arcs)
        self._forms, self._fronts = forms(arcs, self._corners)
        self.stack = find_stack(arcs.points_at(self._corners), films)
        # A large claw, turned by a quarter, looks like the broad top of S1, which is never outlined alone.
        self._not_sacral = np.array([region_of(level) != "sacral" for level in levels])
        self._not_sacral[self.stack.lower] = False
        self._column_scores = _COLUMN_SAY * _agreement(self.stack, self._fronts)

    def named(self, facing_left: bool = False) -> tuple[Array, Array]:
        """Names the corners. Gives their (n, 4) arcs from the top left, and the form's (n,) log likelihoods."""
        fit = fits(mirrored(self._forms) if facing_left else self._forms, self._levels)
        fit[self._not_sacral, :, list(KINDS).index("sacral")] = -np.inf
        tilts = np.angle(self._fronts)[..., None] * (-1 if facing_left else 1)
        best = fit.max((1, 2), keepdims=True)
        form_scores = np.where(np.isfinite(fit), np.maximum(fit - best, -_FORM_SAY), -np.inf)
        scores = (form_scores - ((tilts - TILTS) / _TILT_SPREAD) ** 2 / 2).max(2) + self._column_scores
        rows, naming = np.arange(len(fit)), scores.argmax(1)
        return self._corners[rows[:, None], NAMINGS[naming]], np.logaddexp.reduce(fit[rows, naming], 1)


def _agreement(stack: Stack, fronts: Array) -> Array:
    """Scores the (n, 4) namings: 1 if the endplates would face the neighbours, and -1 if the walls would."""
    bodies = np.stack([stack.upper, stack.lower])
    off_axis = stack.down[:, None] / (1j * fronts[bodies])
    # However the spine curves, the line between true neighbours runs about midway between their axes.
    shear = np.angle(off_axis[..., 0] ** 4).mean(0) / 4
    weights = (stack.trust * np.exp(-((shear / _SHEAR_SPREAD) ** 2)))[:, None]
    agreement, total = np.zeros(fronts.shape), np.zeros((len(fronts), 1))
    for body, off in zip(bodies, off_axis, strict=True):
        np.add.at(agreement, body, weights * (off**2).real)
        np.add.at(total, body, weights)
    return agreement / np.maximum(total, 1)
