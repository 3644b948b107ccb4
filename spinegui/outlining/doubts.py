"""What makes a film or a detected body doubtful. `records.Doubt` has the words for it."""

from collections.abc import Sequence

import numpy as np

from spinegui.outlining import layout
from spinegui.outlining.outliner import Mask
from spinegui.outlining.picture import Picture
from spinegui.records import Array, DetectedBody, Doubt, Facing

FACING_ODDS = 1.5
"""From these mean log odds of a film's bodies on, its facing is sure."""

DOUBTFUL, HOPELESS = 0.5, 0.97
"""From these doubts on, a body is kept out of searches, and not kept at all."""

_MOST_BLUR = 0.125
"""A body whose edge is more blurred is doubtful."""
_UNCLEAR = 0.36
"""A corner is unclear from this chance on that its tip lies elsewhere."""
_LOST = 0.7
"""From this chance on at every corner, nothing bears the finder out, and so it must be surer."""


def other_facing(facing: Facing) -> Doubt:
    """The doubt about a film that is set to this facing, and seems to have the other."""
    return Doubt.FACES_LEFT if facing == "right" else Doubt.FACES_RIGHT


def judged(
    picture: Picture,
    mask: Mask,
    ring: Array,
    score: float = 1,
    beyond: float = 0,
    neighbours: Sequence[Mask] = (),
) -> DetectedBody:
    """Makes a body of a ring, with its doubt from 0 to 1, the reason if that makes it doubtful, and unclear corners.

    `score` is the finder's, and `beyond` the chance that it lies past an end of the column.
    """
    outside = -picture.margin(mask.corners).min() / mask.box.depth
    at_edge = picture.margin(ring).min() < 0.01 * mask.box.depth
    glare = mask.brightness - max((each.brightness for each in neighbours), default=1)
    least_score = 0.8 if min(mask.wrong_tips.values(), default=0) > _LOST else 0.35
    doubts = {
        Doubt.CUT_OFF: np.interp(outside, (0, 0.1), (0.7, 1))
        if at_edge
        else 0.9 * mask.verdicts[layout.CUT_OFF],
        Doubt.IMPLANT: np.interp(glare if mask.brightness > 0.8 else 0, (0.1, 0.22, 0.5), (0, DOUBTFUL, 0.9)),
        Doubt.NO_BODY: max(
            np.interp(score, (0.1, least_score, 1), (1, DOUBTFUL, 0)),
            np.interp(mask.verdicts[layout.NO_BODY], (0, 0.7, 1), (0, DOUBTFUL, 0.9)),
        ),
        Doubt.PAST_THE_END: np.interp(beyond, (0, 0.35, 1), (0, DOUBTFUL, 0.9)),
        Doubt.FAINT: np.interp(mask.blur / _MOST_BLUR, (0.13, 1, 1.9), (0, DOUBTFUL, 1)),
    }
    return DetectedBody(
        picture.to_image(ring),
        doubt=float(max(doubts.values())),
        reason=next((reason for reason, each in doubts.items() if each >= DOUBTFUL), None),
        unclear=frozenset(corner for corner, chance in mask.wrong_tips.items() if chance > _UNCLEAR),
    )
