"""What a reader of a summary must know beside its numbers: who is not in them, and what they are no source for."""

from dataclasses import dataclass

import numpy as np

from spinegui.records import Array, Span, counted
from spinegui.study.outcomes import Outcome, measurement_of
from spinegui.table.filters import Filtered
from spinegui.table.shape_table import ShapeTable

UNWEIGHTED = "The NHANES figures are unweighted: they describe its participants, not the US population."
SMOOTH = "The smooth outlines of NHANES are no source for how common spurs are."


@dataclass(frozen=True, eq=False)
class Coverage:
    """Which shapes a summary has taken in."""

    selection: Filtered
    repeats: int
    rows: Array
    undecided: int
    """People who would be a no, but for a shape that cannot be told."""


def summary_remarks(table: ShapeTable, outcome: Outcome, coverage: Coverage) -> tuple[str, ...]:
    """Says who is not in a summary's numbers, and what those are no source for."""
    rows, selection = coverage.rows, coverage.selection
    known = ~np.isnan(outcome.values[rows])
    measurements = [each for each in map(measurement_of, outcome.names) if each]
    doubtful = ~table.included[rows]
    corners = [
        "disc-below" if each.of_disc else f"anterior-{each.corner}" for each in measurements if each.corner
    ]
    unclear = ~known & ~doubtful & table.unclear(list(map(Span.parse, corners)), rows)
    shapes = {
        "Missing, since the corner is unclear: {}.": unclear.sum(),
        "Missing, since the outline is doubtful: {}.": doubtful.sum(),
        "Missing, for want of a value: {}.": (~known & ~doubtful & ~unclear).sum(),
        "Included, but outlined automatically and unchecked: {}.": (
            known & table.categories("review").among(["unchecked"])[rows]
        ).sum(),
        "Left out as excluded: {}.": (selection.passing & ~table.categories("excluded").missing).sum(),
        "Left out for want of a value to filter on: {}.": selection.unknown.sum(),
        "Left out so that nobody counts twice: {} on people's further films.": coverage.repeats,
    }
    remarks = [text.format(counted(int(number), "shape")) for text, number in shapes.items() if number]
    if coverage.undecided:
        subjects = counted(coverage.undecided, "subject")
        remarks.append(f"Missing, since no shape of theirs passes and one cannot be told: {subjects}.")
    if table.categories("source").among(["NHANES DXA"])[rows].any():
        remarks += [UNWEIGHTED, SMOOTH] if corners else [UNWEIGHTED]
    return (*selection.remarks, *outcome.remarks, *remarks)
