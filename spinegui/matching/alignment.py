"""Explaining a match: where the query's spans lie on it, which points correspond, and what each term costs."""

from dataclasses import dataclass, replace

import numpy as np

from spinegui.matching.blocks import pack
from spinegui.matching.probe import Probe
from spinegui.matching.sampling import STOPS, position_of
from spinegui.matching.scoring import best_placements
from spinegui.matching.spurs import spur_traits
from spinegui.matching.stretch import FORM_TERMS, Stretch, features_at
from spinegui.matching.triangles import ENDS, MARGIN, REACHES
from spinegui.records import MIN_SPAN, Array, Span


@dataclass(frozen=True, slots=True, eq=False)
class Alignment:
    """One span of the query, laid on a candidate."""

    span: Span
    """On the candidate."""
    pairs: Array
    """(k, 2) a position on the query and its partner on the candidate. A merged point has none."""
    terms: dict[str, float]
    """The terms of all of a match's alignments add up to its distance."""


def align(probe: Probe, candidate_samples: Array) -> tuple[Alignment, ...]:
    """Lays each of the query's spans on a shape's (SAMPLES, 2) samples."""
    candidate = np.asarray(candidate_samples, np.float32)
    return tuple(_align_stretch(probe, stretch, candidate) for stretch in probe.stretches)


def _align_stretch(probe: Probe, stretch: Stretch, candidate: Array) -> Alignment:
    shift = 0
    if len(probe.shifts) > 1:
        shift = int(best_placements(pack(candidate[None]), np.zeros(1, np.int64), probe, stretch)[1][0])
    candidate = np.roll(candidate, -shift, axis=0)
    blocks = pack(candidate[None])
    own, partners, terms = stretch.stops, stretch.stops, {}
    for name, alone in zip(FORM_TERMS, np.diag(stretch.form_weights).tolist(), strict=True):
        if any(alone):
            term = replace(stretch, form_weights=tuple(alone), lesson=None)
            terms[name] = float(term.form(blocks, stretch.pairs)[0])
    if stretch.lesson:
        terms["marks"] = float(stretch.lesson.costs(blocks, stretch.pairs)[0, 0])
    if probe.method != "procrustes":
        points, columns, path_terms = _cheapest_path(stretch, candidate)
        terms |= path_terms
        own, partners = (
            stretch.stops[ENDS + _with_ends(points)],
            stretch.columns[MARGIN + _with_ends(columns)],
        )
    if stretch.spur_factor:
        curves = stretch.form(blocks, stretch.pairs)[0] + stretch.path(blocks, stretch.column_pairs)[0]
        terms["spur"] = float(curves * (stretch.spur_factor.of(spur_traits(candidate[None]))[0] - 1))
    elif probe.compares_spurs:
        terms["spur"] = 0.0
    partners = partners + 2 * shift
    return Alignment(_span_between(stretch, partners[0], partners[-1]), _positions(own, partners), terms)


def _cheapest_path(stretch: Stretch, candidate: Array) -> tuple[Array, Array, dict[str, float]]:
    """The paired points and columns, read backwards from the DP's table, and what they cost."""
    features = features_at(candidate, stretch.columns)
    costs = stretch.table(candidate)
    merge_point, merge_column = (
        stretch.merging[0] + stretch.merging[1] * np.abs(curve[:, 0])
        for curve in (stretch.features, features)
    )
    point = len(stretch.features) - 1
    column = len(features) - 1 if stretch.starts == 1 else int(costs[:, point].argmin())
    path, merging = [(point, column)], 0.0
    while point:
        moves = [(1, 1, 0.0), (2, 1, merge_point[point - 1]), (1, 2, merge_column[column - 1])]
        up, back, price = min(
            (move for move in moves if move[0] <= point),
            key=lambda move: costs[column - move[1], point - move[0]] + move[2],
        )
        point, column, merging = point - up, column - back, merging + float(price)
        path.append((point, column))
    points, columns = np.array(path[::-1]).T
    paid = (stretch.weights[points] * np.abs(features[columns] - stretch.features[points])).sum(axis=0)
    angles, lengths = float(paid[: len(REACHES)].sum()), float(paid[len(REACHES) :].sum())
    return points, columns, {"angles": angles, "lengths": lengths, "merging": merging}


def _with_ends(path: Array) -> Array:
    """Adds a span's end points to a path. They have no triangles, so they are paired in step with the nearest."""
    return np.concatenate([path[0] + np.arange(-ENDS, 0), path, path[-1] + np.arange(1, ENDS + 1)])


def _positions(own: Array, partners: Array) -> Array:
    return np.column_stack([position_of(own), position_of(partners)])


def _span_between(stretch: Stretch, first: int, last: int) -> Span:
    """The query's span with each end moved as far as its stop was."""
    span = stretch.span
    moved_start, moved_end = (first - stretch.stops[0]) * 4 / STOPS, (last - stretch.stops[-1]) * 4 / STOPS
    if moved_start % 4 == 0 and moved_start == moved_end:
        return span
    length = max(span.length + moved_end - moved_start, MIN_SPAN)
    if length >= 4:
        return Span(0.0, 4.0, span.weight)
    start = round(float(span.start + moved_start), 10) % 4
    return Span(start, round(float(start + length), 10) % 4 or 4.0, span.weight)
