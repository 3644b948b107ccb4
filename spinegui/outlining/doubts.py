"""What makes a film or a detected body doubtful. `records.Doubt` has the words for it."""

import numpy as np

from spinegui.outlining import layout
from spinegui.outlining.model import Model
from spinegui.outlining.outliner import Mask
from spinegui.outlining.picture import Picture
from spinegui.records import Array, Doubt, Facing

FRONT_VIEW_ODDS = 0.0
FACING_ODDS = 1.5
"""Limits on the mean log odds of a film's bodies."""

DOUBTFUL, HOPELESS = 0.5, 0.97
"""From these doubts on, a body is kept out of searches, and not kept at all."""


def other_facing(facing: Facing) -> Doubt:
    """The doubt about a film that is set to this facing, and seems to have the other."""
    return Doubt.FACES_LEFT if facing == "right" else Doubt.FACES_RIGHT


def weigh(
    model: Model, picture: Picture, mask: Mask, ring: Array, score: float = 1, beyond: float = 0
) -> tuple[float, Doubt | None]:
    """The doubt about a body, from 0 to 1, and its reason if that makes it doubtful.

    `score` is the finder's, and `beyond` the chance that it lies past an end of the column.
    """
    outside = -picture.margin(mask.corners).min() / mask.box.depth
    at_edge = picture.margin(ring).min() < 0.01 * mask.box.depth
    doubts = {
        Doubt.CUT_OFF: np.interp(outside, (0, 0.1), (0.7, 1))
        if at_edge
        else 0.9 * mask.verdicts[layout.CUT_OFF],
        Doubt.NO_BODY: max(
            np.interp(score, (0.1, 0.35, 1), (1, DOUBTFUL, 0)),
            np.interp(mask.verdicts[layout.NO_BODY], (0, 0.7, 1), (0, DOUBTFUL, 0.9)),
        ),
        Doubt.PAST_THE_END: np.interp(beyond, (0, 0.35, 1), (0, DOUBTFUL, 0.9)),
        Doubt.FAINT: np.interp(mask.blur / model.faintest, (0.13, 1, 1.9), (0, DOUBTFUL, 1)),
    }
    doubt = float(max(doubts.values()))
    return doubt, next((reason for reason, each in doubts.items() if each >= DOUBTFUL), None)
