"""How often a match is right, by its grade in words. Right is the same type and severity of simulated spur.

python -m benchmarks.closeness

The limits of the grades come from NHANES alone (the first table). The formula was chosen with every fourth
spur as a query, so the queries here are the others.
"""

from collections import defaultdict
from typing import Any, get_args

import numpy as np

from benchmarks.collections import DATA, cached, collection_path, print_table
from spinegui import Collection
from spinegui.search.closeness import CLOSE, DISTANT, Closeness, remoteness

PARTS = ("anterior-superior", "anterior-inferior", "anterior", "whole", "disc-below")


def shares_within_limits(nhanes: Collection, part: str) -> list[str]:
    table, ratios = nhanes.table(), []
    for shape_id in table.ids(np.random.default_rng(0).choice(np.flatnonzero(table.below >= 0), 300)):
        result = nhanes.search(shape_id, part=part)
        ratios += remoteness(result.table, result.query, result.form, result.rows).tolist()
    return [f"{np.mean(np.array(ratios) <= limit):.1%}" for limit in (CLOSE, DISTANT)]


def right_by_grade(spurs: Collection, **settings: Any) -> list[str]:
    right, table = defaultdict(list), spurs.table()
    for corner in ("superior", "inferior"):
        names = f"{corner}_type", f"{corner}_severity"
        for row in table.where(f"{names[0]}!="):
            if row % 4 == 0:
                continue
            result = spurs.search(
                table.ids([row])[0], part=f"anterior-{corner}", other_subjects=True, **settings
            )
            wanted = tuple(table.values(name, [row])[0] for name in names)
            for grade, *labels in zip(result.closeness(), *map(result.values, names), strict=True):
                right[grade].append(tuple(labels) == wanted)
    return [
        f"{np.mean(right[g]):.0%} of {len(right[g]):,}" if right[g] else "none" for g in get_args(Closeness)
    ]


def main() -> None:
    folder = DATA / "spurs"
    path = cached(
        "spurs", lambda new: new.import_sources(folder / "outlines.csv", metadata=folder / "labels.csv")
    )
    with Collection.open(path) as spurs, Collection.open(collection_path()) as nhanes:
        print_table(
            "The top 20 of NHANES shapes",
            ("Part", "Close", "Close or fair"),
            [(part, *shares_within_limits(nhanes, part)) for part in PARTS],
        )
        ids = spurs.table().ids(spurs.table().where())
        most = [shape_id for number, shape_id in enumerate(ids) if number % 10]
        print_table(
            "Matches of simulated spurs that are right",
            ("Searched", *get_args(Closeness)),
            [
                ("All the spurs", *right_by_grade(spurs)),
                ("NHANES and all the spurs", *right_by_grade(spurs, within=[spurs, nhanes])),
                ("NHANES and a tenth of them", *right_by_grade(spurs, within=[spurs, nhanes], skip=most)),
            ],
        )


if __name__ == "__main__":
    main()
