"""Precision at 20 of each method, beside a plain reading of the paper: 36 even points, DP alone.

python -m benchmarks.relevance

The spurs are simulated; the fractures are the NHANES readers' grades. A query's subject is left out.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.collections import DATA, cached, collection_path, print_table
from spinegui import Collection
from spinegui.kernels import kernel
from spinegui.records import Array, Span
from spinegui.store.upright import contour_of

TOP = 20
EVEN_POINTS = 36
SETTINGS = {
    "`combined`, the default": {},
    "`dp`": {"method": "dp"},
    "`procrustes`": {"method": "procrustes"},
    "`--paper`": {"mode": "indexed", "method": "dp"},
}

Ranker = Callable[[int, str], Array]
"""From a query's number and part to the numbers of its matches."""


@dataclass(frozen=True, eq=False)
class Study:
    """A collection, with its shapes numbered."""

    collection: Collection
    ids: list[str]

    @classmethod
    def of(cls, collection: Collection) -> "Study":
        return cls(collection, [shape.id for shape in collection.shapes()])

    def labels(self, name: str) -> Array:
        return np.array(
            ["" if value is None else str(value) for value in self.collection.values(name, self.ids)]
        )

    def ranker(self, **settings: str) -> Ranker:
        numbers = {shape_id: number for number, shape_id in enumerate(self.ids)}

        def rank(query: int, part: str) -> Array:
            found = self.collection.search(
                self.ids[query], part=part, top=TOP, other_subjects=True, **settings
            )
            return np.array([numbers[match.shape_id] for match in found])

        return rank


def baseline(study: Study) -> Ranker:
    """Points evenly spaced from landmark 1; those within the part are matched by DP with merging."""
    fine, subjects = np.linspace(0, 4, 401), study.labels("subject")
    points, positions = [], []
    for shape in study.collection.shapes():
        ring = contour_of(shape).points_at(fine) @ [1, 1j]
        arcs = np.concatenate([[0], np.abs(np.diff(ring)).cumsum()])
        even = np.arange(EVEN_POINTS) * arcs[-1] / EVEN_POINTS
        points.append(np.interp(even, arcs, ring))
        positions.append(np.interp(even, arcs, fine))
    rings = np.array(points)
    turns = np.stack(
        [(np.roll(rings, -k, 1) - rings) / (rings - np.roll(rings, k, 1)) for k in (1, 2, 3)], -1
    )
    angles, ratios = np.angle(turns), np.log(np.abs(turns))

    @cache
    def inner_points(part: str) -> Array:
        span = Span.parse(part)
        return np.abs(np.array(positions)[..., None] - [span.start, span.end]).argmin(axis=1) + np.array(
            [1, 0]
        )

    def rank(query: int, part: str) -> Array:
        costs = _plain_dp(angles, ratios, inner_points(part), query)
        return np.argsort(np.where(subjects == subjects[query], np.inf, costs))[:TOP]

    return rank


@kernel()
def _plain_dp(angles: Array, ratios: Array, ranges: Array, query: int) -> Array:
    costs, table = np.empty(len(angles)), np.empty((EVEN_POINTS + 2, EVEN_POINTS + 2))
    first, stop = ranges[query]
    for shape in range(len(angles)):
        start, end = ranges[shape]
        table[first : stop + 2, start : end + 2] = np.inf
        table[first + 1, start + 1] = 0
        for i in range(first, stop):
            triangles = min(3, i - first + 1, stop - i)
            for j in range(start, end):
                cost = 0.0
                for k in range(triangles):
                    cost += abs(angles[query, i, k] - angles[shape, j, k])
                    cost += 0.5 * abs(ratios[query, i, k] - ratios[shape, j, k])
                table[i + 2, j + 2] = cost / triangles + min(
                    table[i + 1, j + 1],
                    table[i, j + 1] + 0.1 + abs(angles[query, i - 1, 0]),
                    table[i + 1, j] + 0.1 + abs(angles[shape, j - 1, 0]),
                )
        costs[shape] = table[stop + 1, end + 1]
    return costs


def precisions(spurs: Study, on_spurs: Ranker, nhanes: Study, on_nhanes: Ranker) -> list[Array]:
    """Each query's precision, for severity, type and fracture."""
    severities, types = [], []
    for corner in ("superior", "inferior"):
        severity, kind = spurs.labels(f"{corner}_severity"), spurs.labels(f"{corner}_type")
        for query in np.flatnonzero(kind != ""):
            found = on_spurs(query, f"anterior-{corner}")
            severities.append(np.mean(severity[found] == severity[query]))
            types.append(np.mean(kind[found] == kind[query]))
    fractured = ~np.isin(nhanes.labels("genant"), ["", "0"])
    fractures = [fractured[on_nhanes(query, "anterior")].mean() for query in np.flatnonzero(fractured)]
    return [np.array(each) for each in (severities, types, fractures)]


def spurs_path() -> Path:
    folder = DATA / "spurs"
    return cached(
        "spurs", lambda new: new.import_sources([folder / "outlines.csv"], metadata=[folder / "labels.csv"])
    )


def main() -> None:
    with Collection.open(spurs_path()) as simulated, Collection.open(collection_path()) as real:
        spurs, nhanes = Study.of(simulated), Study.of(real)
        found = {
            "Baseline: 36 even points, DP alone": precisions(spurs, baseline(spurs), nhanes, baseline(nhanes))
        }
        for name, settings in SETTINGS.items():
            found[name] = precisions(spurs, spurs.ranker(**settings), nhanes, nhanes.ranker(**settings))
    tasks = ("Simulated spurs, severity", "Simulated spurs, type", "NHANES, fractured")
    print_table(
        "Precision at 20 (in brackets, the first and the second half of the queries)",
        [
            "Method",
            *(f"{task}, {len(each):,} queries" for task, each in zip(tasks, found["`dp`"], strict=True)),
        ],
        [(name, *map(_with_halves, figures)) for name, figures in found.items()],
    )


def _with_halves(values: Array) -> str:
    first, second = np.array_split(values, 2)
    return f"{values.mean():.3f} ({first.mean():.3f}, {second.mean():.3f})"


if __name__ == "__main__":
    main()
