"""Running the finder over a film: first at several sizes, then closely along the column that it found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_softmax

from spinegui.outlining import layout
from spinegui.outlining.layout import Box
from spinegui.outlining.model import Model
from spinegui.outlining.picture import Picture
from spinegui.outlining.views import View, evened
from spinegui.records import Array
from spinegui.workers import in_parallel

SURVEY_SIDES = (380, 190, 95)
FINE_SIDE = 760
"""A film is seen whole with so many pixels along the side of a square of its area."""

_LEAST_SCORE = 0.08
_TILE = 640
_CLOSE_VIEW = (128, 256)


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """What may be a body, in the picture's frame."""

    box: Box
    score: float
    """The chance that it is one."""
    right: float
    frontal: float
    inverted: float
    """These three are log odds."""
    kinds: Array
    """The log chance of each of `layout.KINDS`."""

    @property
    def kind(self) -> str:
        return layout.KINDS[self.kinds.argmax()]


@dataclass(frozen=True, slots=True, eq=False)
class Votes:
    """What the finder saw in one view."""

    view: View
    weight: float
    found: Array
    """(n, channels), with the score, the centre, log depth and log height, and the tilt in the picture's frame."""


def survey(model: Model, picture: Picture, sides: Sequence[float]) -> list[Votes]:
    views = []
    for side in sides:
        step = np.sqrt(picture.width * picture.height) / side
        across, down = (_tiles(length / step) for length in (picture.width, picture.height))
        views += [
            View(picture.centre + step * complex(x, y), step, (w, h)) for x, w in across for y, h in down
        ]
    return list(in_parallel(lambda view: _votes(model, picture, view, 1), views))


def look_closely(model: Model, picture: Picture, boxes: Sequence[Box]) -> list[Votes]:
    """Round each box, turned to it and at the finder's best size, and mirrored too."""
    views = [
        View(box.centre, box.across * box.depth / layout.USUAL_DEPTH * zoom, _CLOSE_VIEW, mirrored)
        for box in boxes
        for zoom, mirrored in ((1.08, False), (0.88, True))
    ]
    return list(in_parallel(lambda view: _votes(model, picture, view, 2), views))


def combine(looks: Sequence[Votes]) -> list[Candidate]:
    """One candidate for each place. A view that should have seen a body there, and did not, counts against it."""
    found = np.concatenate([look.found for look in looks])
    owners = np.repeat(np.arange(len(looks)), [len(look.found) for look in looks])
    centres, depths = found[:, 1] + 1j * found[:, 2], np.exp(found[:, 3])
    trust = np.array([look.weight * _clarity(look.view, centres, depths) for look in looks])
    weights = found[:, 0] * (trust[owners, np.arange(len(found))] + 0.01)
    candidates = []
    for group in _groups(centres, depths, weights):
        mean = np.average(found[group], axis=0, weights=weights[group])
        scores = np.zeros(len(looks))
        np.maximum.at(scores, owners[group], found[group, 0])
        able = trust[:, group[0]]
        depth, height = np.exp(mean[layout.SIZE])
        box = Box(complex(mean[1], mean[2]), depth, height, mean[layout.TILT])
        right, frontal, inverted = mean[layout.RIGHT : layout.INVERTED + 1]
        score = float(scores @ able / max(able.sum(), 0.7))
        candidates.append(Candidate(box, score, right, frontal, inverted, log_softmax(mean[layout.KIND])))
    return [each for each in candidates if each.score > _LEAST_SCORE]


def _tiles(length: float) -> list[tuple[float, int]]:
    """The middles and lengths of overlapping stretches that cover a length, which bounds the memory."""
    count = max(1, int(np.ceil((length - 64) / (_TILE - 64))))
    size = 32 * int(np.ceil((length + 64 * (count - 1)) / count / 32))
    return [(middle, size) for middle in np.linspace(-1, 1, count) * (length - size) / 2 * (count > 1)]


def _votes(model: Model, picture: Picture, view: View, weight: float) -> Votes:
    answers = model.run("finder", evened(picture.cut(view), layout.FINDER_CELL)[None, None])[0][0]
    chance = expit(answers[layout.CORE])
    voting = chance > _LEAST_SCORE / 2
    votes = answers[:, voting].T.astype(float)
    depths = layout.USUAL_DEPTH * np.exp(votes[:, 3].clip(-1.5, 1.5))
    centres = layout.cell_centres(chance.shape)[voting] + (votes[:, 1] + 1j * votes[:, 2]) * depths / 2
    centres, scaled = view.to_picture(centres), depths * abs(view.step)
    sign = -1 if view.mirrored else 1
    votes[:, :5] = np.column_stack(
        [chance[voting], centres.real, centres.imag, np.log(scaled), np.log(scaled) + votes[:, 4]]
    )
    votes[:, layout.TILT] = sign * votes[:, layout.TILT] + np.angle(view.step)
    votes[:, layout.RIGHT] *= sign
    found = []
    for group in _groups(centres, scaled, votes[:, 0]):
        mean = np.average(votes[group], axis=0, weights=votes[group, 0] ** 2)
        # The score is that of as many cells as lie in the very middle of a body.
        middle = max(1, round((0.38 * depths[group[0]] / layout.STRIDE) ** 2))
        mean[0] = votes[group[:middle], 0].sum() / middle
        found.append(mean)
    return Votes(view, weight, np.reshape(found, (-1, layout.FINDER_CHANNELS)))


def _groups(centres: Array, depths: Array, weights: Array) -> list[Array]:
    """The indices of those that mean one body, the heaviest first."""
    left, groups = np.argsort(-weights), []
    while len(left):
        same = (abs(centres[left] - centres[left[0]]) < 0.3 * depths[left[0]]) & (
            abs(np.log(depths[left] / depths[left[0]])) < 0.4
        )
        groups.append(left[same])
        left = left[~same]
    return groups


def _clarity(view: View, centres: Array, depths: Array) -> Array:
    """From 0 to 1: whether bodies of these sizes, in these places, show well in the view."""
    depths, places = depths / abs(view.step), view.from_picture(centres) - complex(*view.size) / 2
    least, most = layout.DEPTHS
    inside = np.minimum(view.size[0] / 2 - abs(places.real), view.size[1] / 2 - abs(places.imag)) / depths
    return np.interp(depths, (0.85 * least, 1.3 * least, 0.9 * most, 1.15 * most), (0, 1, 1, 0)) * np.interp(
        inside, (0, 0.5, 1.5), (0, 0.4, 1)
    )
