"""Outlining a whole film: its bodies, their levels, its facing, and what there is to doubt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from spinegui.outlining import doubts
from spinegui.outlining.levels import count_levels
from spinegui.outlining.model import Model
from spinegui.outlining.outliner import mask_of
from spinegui.outlining.picture import Picture
from spinegui.outlining.rings import kept_clear, ring_of
from spinegui.outlining.spine import LEAST_STRENGTH, Spine, find_spine
from spinegui.records import Array, DetectedBody, Detection, Doubt, Facing
from spinegui.workers import in_parallel

_BEYOND = 0.75
"""What is so likely to be sacrum, or to lie above C2, is not outlined."""
_LONGEST_SHAPE = 12
"""A picture that is so many times longer than wide is no film."""


def detect(
    model: Model, picture: Picture, facing: Facing | None = None, others: Sequence[Array] = ()
) -> Detection:
    """Finds and outlines a film's bodies. One whose `facing` is not known may also be turned.

    `others` are outlines, in image pixels, that the new ones keep clear of.
    """
    sides = sorted((picture.width, picture.height))
    if sides[0] < 32 or sides[1] > _LONGEST_SHAPE * sides[0]:
        return Detection(turns=picture.turns, reason=Doubt.NO_SPINE)
    spine = find_spine(model, picture)
    if spine.strength < LEAST_STRENGTH:
        return Detection(turns=picture.turns, reason=Doubt.NO_SPINE)
    if spine.frontal:
        return Detection(turns=picture.turns, reason=Doubt.FRONT_VIEW)
    odds, turns = spine.odds("right"), spine.upright_turns(picture.turns)
    seen: Facing = "right" if odds > 0 else "left"
    sure = abs(odds) > doubts.FACING_ODDS
    reason = None
    if facing is None:
        reason = None if sure else Doubt.FACING_UNSURE
    elif turns != picture.turns:
        reason = Doubt.NOT_UPRIGHT
    elif sure and seen != facing:
        reason = doubts.other_facing(facing)
    else:
        seen = facing
    bodies = _outlined(model, spine, seen == "right", [spine.picture.from_image(each) for each in others])
    if reason := reason or _no_radiograph(bodies):
        bodies = [replace(body, level=None, doubt=1.0, reason=reason) for body in bodies]
    elif all(body.reason for body in bodies):
        reason = Doubt.ALL_DOUBTFUL
    facing, turns = (seen, turns) if facing is None and sure else (facing, picture.turns)
    notes = () if spine.alone else (Doubt.SECOND_SPINE,)
    return Detection(tuple(bodies), facing, turns, reason, notes, spine.negative)


def _no_radiograph(bodies: Sequence[DetectedBody]) -> Doubt | None:
    """Doubts a whole column of which few bodies pass, and none with a clear corner, as on an MR slice."""
    passing = [body for body in bodies if not body.reason]
    are_odd = 0 < 2 * len(passing) < len(bodies) and all(len(body.unclear) == 2 for body in passing)
    return Doubt.NO_RADIOGRAPH if are_odd else None


def _outlined(model: Model, spine: Spine, right: bool, others: list[Array]) -> list[DetectedBody]:
    picture = spine.picture
    counts = count_levels(spine.chain)
    kept = [pair for pair in zip(spine.chain, counts, strict=True) if pair[1].beyond < _BEYOND]
    masks = list(in_parallel(lambda pair: mask_of(model, picture, pair[0].box, right, pair[1].axis), kept))
    bodies = []
    for n, ((candidate, count), mask) in enumerate(zip(kept, masks, strict=True)):
        neighbours = [masks[near] for near in (n - 1, n + 1) if 0 <= near < len(masks)]
        ring = ring_of(mask, neighbours)
        if ring is not None and (ring := kept_clear(ring, others, picture)) is not None:
            body = doubts.judged(picture, mask, ring, candidate.score, count.beyond, neighbours)
            if body.doubt < doubts.HOPELESS:
                others = [*others, ring]
                bodies.append(replace(body, level=count.level))
    return bodies
