"""What makes a film or a detected body doubtful, and the words for it."""

import numpy as np

from spinegui.outlining import layout
from spinegui.outlining.model import Model
from spinegui.outlining.outliner import Mask
from spinegui.outlining.picture import Picture
from spinegui.records import Array, Facing, opposite

NO_SPINE = "No spine was found on it."
FRONT_VIEW = "It looks like a front view, and only lateral views can be searched."
FACING_UNSURE = "It is not clear on which side the patient's front lies."
NOT_UPRIGHT = "The film seems to be upside down or on its side. Turn it, and outline it again."
ALL_DOUBTFUL = "None of its bodies is clear enough to be searched unchecked."
CUT_OFF = "The body is cut off by the edge of the film."
FAINT = "Its edge is faint, so the outline is partly a guess."
NO_BODY = "This may not be a vertebral body."
PAST_THE_END = "This may be part of the sacrum, or lie above C2."

FRONT_VIEW_ODDS = 0.0
FACING_ODDS = 1.5
"""Limits on the mean log odds of a film's bodies."""

DOUBTFUL, HOPELESS = 0.5, 0.97
"""From these doubts on, a body is kept out of searches, and not kept at all."""


def other_facing(facing: Facing) -> str:
    return f"The film is set to face {facing}, but the patient seems to face {opposite(facing)}."


def weigh(
    model: Model, picture: Picture, mask: Mask, ring: Array, score: float = 1, beyond: float = 0
) -> tuple[float, str | None]:
    """The doubt about a body, from 0 to 1, and its reason if that makes it doubtful.

    `score` is the finder's, and `beyond` the chance that it lies past an end of the column.
    """
    outside = -picture.margin(mask.corners).min() / mask.box.depth
    at_edge = picture.margin(ring).min() < 0.01 * mask.box.depth
    doubts = {
        CUT_OFF: np.interp(outside, (0, 0.1), (0.7, 1)) if at_edge else 0.9 * mask.verdicts[layout.CUT_OFF],
        NO_BODY: max(
            np.interp(score, (0.1, 0.35, 1), (1, DOUBTFUL, 0)),
            np.interp(mask.verdicts[layout.NO_BODY], (0, 0.7, 1), (0, DOUBTFUL, 0.9)),
        ),
        PAST_THE_END: np.interp(beyond, (0, 0.35, 1), (0, DOUBTFUL, 0.9)),
        FAINT: np.interp(mask.blur / model.faintest, (0.13, 1, 1.9), (0, DOUBTFUL, 1)),
    }
    doubt = float(max(doubts.values()))
    return doubt, next((reason for reason, each in doubts.items() if each >= DOUBTFUL), None)
