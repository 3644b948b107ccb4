"""What marks teach about `height_loss`, which the outline of one body cannot show."""

from __future__ import annotations

import numpy as np

from spinegui.matching.lesson import SCALE, trust
from spinegui.records import Array, Query
from spinegui.table.shape_table import ShapeTable

WEIGHT = 3.0
"""Against the lesson of the span's points."""
LEAST_T = 2.0
"""Marks that follow `height_loss` less clearly than this, by Student's t, teach nothing. They may be about spurs."""


def height_costs(table: ShapeTable, query: Query) -> Array | None:
    """(rows,) what to add to each distance: how far a line through the marks puts a shape short of being right.

    None unless most marks are wrong, and `height_loss` tells them from the right ones.
    """
    right, wrong = (table.rows(sorted(set(keys))).tolist() for keys in (query.relevant, query.irrelevant))
    if query.method == "dp" or not (taken := trust(len(right), len(wrong))):
        return None
    if query.sketch is None and (own := table.row(query.shape_id)) is not None:
        right.append(own)
    losses = table.column("height_loss").numbers
    marked, labels = losses[right + wrong], np.arange(len(right + wrong)) < len(right)
    marked, labels = marked[~np.isnan(marked)], labels[~np.isnan(marked)]
    if len(marked) < 3 or not (np.ptp(marked) and labels.std()):
        return None
    fit = np.corrcoef(marked, labels)[0, 1]
    if (clarity := fit**2 * (len(marked) - 2)) <= (chance := LEAST_T**2 * (1 - fit**2)):
        return None
    slope = fit * labels.std() / marked.std() / 2  # Halved, as the ridge of the other lesson would.
    predicted = labels.mean() + slope * np.nan_to_num(losses - marked.mean())
    return SCALE * WEIGHT * taken * (1 - chance / clarity) * np.maximum(1 - predicted, 0)
