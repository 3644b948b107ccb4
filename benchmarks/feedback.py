"""How many more right shapes relevance feedback finds, with the grades as the user, and how long it takes.

python -m benchmarks.feedback

Three pages of 20, of other subjects, with no shape shown twice. From each fractured NHANES body, by the part
`anterior`, any fracture is right. From each simulated spur, by its corner, the same type and severity is.
"""

import timeit
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from benchmarks.collections import collection_path, print_table
from benchmarks.relevance import Study, spurs_path
from spinegui import Collection
from spinegui.records import Array

PAGE, PAGES = 20, 3

Task = tuple[str, str, set[str]]
"""The query, its part, and the shapes that are right."""


def fracture_tasks(study: Study) -> list[Task]:
    fractured = set(np.array(study.ids)[~np.isin(study.labels("genant"), ["", "0"])].tolist())
    return [(query, "anterior", fractured) for query in sorted(fractured)]


def spur_tasks(study: Study) -> Iterator[Task]:
    for corner in ("superior", "inferior"):
        labels = np.char.add(study.labels(f"{corner}_type"), study.labels(f"{corner}_severity"))
        for label in np.unique(labels[labels != ""]):
            alike = set(np.array(study.ids)[labels == label].tolist())
            yield from ((query, f"anterior-{corner}", alike) for query in sorted(alike))


def found_by_page(
    collection: Collection, tasks: Sequence[Task], marking: bool, where: Sequence[str] = ()
) -> Array:
    """(tasks, PAGES) how many shapes were right."""
    found = []
    for query, part, right in tasks:
        seen: list[str] = []
        for _ in range(PAGES):
            marked = seen if marking else []
            page = collection.search(
                query,
                part=part,
                top=PAGE,
                other_subjects=True,
                where=where,
                skip=seen,
                relevant=[shape_id for shape_id in marked if shape_id in right],
                irrelevant=[shape_id for shape_id in marked if shape_id not in right],
            )
            seen += [match.shape_id for match in page]
        assert len(set(seen)) == PAGE * PAGES
        found.append([shape_id in right for shape_id in seen])
    return np.reshape(found, (len(tasks), PAGES, PAGE)).sum(axis=2)


def print_gain(title: str, collection: Collection, tasks: Sequence[Task]) -> None:
    without, helped = (found_by_page(collection, tasks, marking) for marking in (False, True))
    print_table(
        f"{title}, the mean of {len(tasks):,} queries",
        ["Search", *(f"Page {number + 1}" for number in range(PAGES)), "In all", "Ratio"],
        [
            (
                name,
                *(f"{mean:.1f}" for mean in (*found.mean(0), found.sum(1).mean())),
                f"{found.sum() / without.sum():.2f}x",
            )
            for name, found in (("Without feedback", without), ("With feedback", helped))
        ],
    )


def print_times(collection: Collection, query: str) -> None:
    ids = [match.shape_id for match in collection.search(query, part="anterior", top=600)]
    rows = []
    for marks in (0, 20, 60, 600):
        search = partial(
            collection.search,
            query,
            part="anterior",
            relevant=ids[: marks // 10],
            irrelevant=ids[marks // 10 : marks],
        )
        rows.append((marks, f"{1000 * np.median(timeit.repeat(search, repeat=21, number=1)):.1f} ms"))
    print_table("One search of NHANES, with nine marks in ten wrong", ["Marks", "Time"], rows)


def main() -> None:
    with Collection.open(collection_path()) as nhanes, Collection.open(spurs_path()) as spurs:
        fractures = fracture_tasks(Study.of(nhanes))
        print_gain("Fractures found", nhanes, fractures)
        print_gain("Simulated spurs of the same type and severity", spurs, list(spur_tasks(Study.of(spurs))))
        print_times(nhanes, fractures[0][0])


if __name__ == "__main__":
    main()
