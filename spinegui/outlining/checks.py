"""What a film and its other outlines say of outlines that a person made or imported. They are in image pixels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import shapely

from spinegui.outlining import doubts, layout
from spinegui.outlining.clicks import box_round, candidate_at
from spinegui.outlining.model import Model
from spinegui.outlining.outliner import body_mask
from spinegui.outlining.picture import Picture
from spinegui.records import Array, Doubt, Facing

_MOST_ASKED = 4
"""So many bodies of a film are asked for its facing."""


def seen_facing(model: Model, picture: Picture, outlines: Sequence[Array]) -> Facing | None:
    """Returns the way that the bodies under these outlines face, or None if the picture does not make that clear."""
    chosen = outlines[:: -(-len(outlines) // _MOST_ASKED) or 1]
    boxes = [box_round(picture.from_image(outline)) for outline in chosen]
    seen = [candidate_at(model, picture, [box]) for box in boxes if box.depth > 4]
    votes = [(each.score**2, np.clip(each.right, -6, 6)) for each in seen if each and each.inverted < 0]
    odds = sum(weight * right for weight, right in votes) / max(sum(weight for weight, _ in votes), 1)
    return None if abs(odds) < doubts.FACING_ODDS else "right" if odds > 0 else "left"


def clashes(outline: Array, others: Mapping[str, Array]) -> list[str]:
    """Where an outline runs into the film's others, which are given by their labels."""
    shape, found = shapely.Polygon(outline).buffer(0), []
    for label, each in others.items():
        other = shapely.Polygon(each).buffer(0)
        shared = shape.intersection(other).area / max(min(shape.area, other.area), 1e-9)
        if shared > 0.5:
            found.append(f"This body is outlined already, as {label}.")
        elif shared > 0.02:
            found.append(f"The outline crosses into {label}.")
    return found


def misgivings(model: Model, picture: Picture, outline: Array, facing: Facing | None) -> list[str]:
    """What the picture says against an outline."""
    box = box_round(picture.from_image(outline))
    seen = candidate_at(model, picture, [box])
    if seen is None or seen.score < 0.3:
        unseen = body_mask(model, picture, box, facing != "left").verdicts[layout.NO_BODY]
        return [Doubt.NO_BODY] if unseen * (1 - (seen.score if seen else 0)) > 0.5 else []
    if seen.frontal > 1:
        return [Doubt.FRONT_VIEW]
    if facing and seen.right * (1 if facing == "left" else -1) > doubts.FACING_ODDS:
        return [doubts.other_facing(facing)]
    return []
