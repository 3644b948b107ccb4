"""Discs on NHANES: the pairs found, their height beside the readers', and how alike a search's matches are.

python -m benchmarks.discs
"""

import time

import numpy as np

from benchmarks.collections import DATA, collection_path, print_table
from benchmarks.landmarks import read_nhanes
from spinegui import Collection
from spinegui.collection import ShapeTable
from spinegui.records import LEVELS, Array

QUERIES = 500
COMPARED = ("disc_height_ratio", "slip_ratio", "disc_angle")


def readers_heights(table: ShapeTable) -> tuple[Array, Array, Array]:
    """The rows of every two bodies at adjacent levels, and the height ratio from the readers' six points."""
    nhanes = read_nhanes(DATA)
    ids = [f"{film}_{level}" for film, level in zip(nhanes.films, nhanes.levels, strict=True)]
    numbers = {shape_id: number for number, shape_id in enumerate(ids)}
    next_down = (
        f"{f}_{LEVELS[LEVELS.index(v) + 1]}" for f, v in zip(nhanes.films, nhanes.levels, strict=True)
    )
    upper, lower = np.array([(n, numbers[each]) for n, each in enumerate(next_down) if each in numbers]).T
    points, rows = nhanes.truth @ [1, 1j], table.rows(ids)
    depths = (abs(points[upper, 2] - points[upper, 0]) + abs(points[upper, 5] - points[upper, 3])) / 2
    return rows[upper], rows[lower], abs(points[upper, 3:6] - points[lower, :3]).mean(axis=1) / depths


def main() -> None:
    with Collection.open(collection_path()) as study:
        table, random = study.table(), np.random.default_rng(1)
        upper, lower, heights = readers_heights(table)
        found, ours = table.below[upper] == lower, table.column("disc_height_ratio").numbers[upper]
        agreement = np.corrcoef(ours[found], heights[found])[0, 1]
        figures = [
            ("Bodies at adjacent levels that are paired", f"{found.sum():,} of {len(found):,}"),
            ("Other pairs", np.count_nonzero(table.below >= 0) - found.sum()),
            (
                "r of `disc_height_ratio` with the readers' points",
                f"{agreement:.3f}",
            ),
        ]
        queries = random.choice(upper[found], QUERIES, replace=False)
        seconds, matches = {}, {}
        for part in ("anterior", "disc-below"):
            study.search(table.ids(queries)[0], part=part)
            started = time.perf_counter()
            matches[part] = [study.search(i, part=part, other_subjects=True).rows for i in table.ids(queries)]
            seconds[part] = (time.perf_counter() - started) / QUERIES
        for name in COMPARED:
            values = table.column(name).numbers
            near, chance = (
                abs(values[rows] - values[queries, None]).mean()
                for rows in (np.array(matches["disc-below"]), random.choice(upper[found], (QUERIES, 20)))
            )
            figures.append(
                (f"Top 20's difference in `{name}`, over that of random pairs", f"{near / chance:.2f}")
            )
        figures += [(f"A search by `{part}`", f"{1000 * taken:.2f} ms") for part, taken in seconds.items()]
    print_table(f"Discs of NHANES, {QUERIES} queries", ("Figure", "Value"), figures)


if __name__ == "__main__":
    main()
