"""How many more fractures relevance feedback finds, with the NHANES readers' grades as the user.

python -m benchmarks.feedback

From each fractured vertebra: part `anterior`, other subjects, three pages of 20, no shape shown twice.
"""

import numpy as np

from benchmarks.collections import collection_path, print_table
from spinegui import Collection

PAGE, PAGES = 20, 3


def found_by_page(collection: Collection, query: str, fractured: set[str], marking: bool) -> list[int]:
    seen: list[str] = []
    for _ in range(PAGES):
        marked = seen if marking else []
        page = collection.search(
            query,
            part="anterior",
            top=PAGE,
            other_subjects=True,
            skip=seen,
            relevant=[shape_id for shape_id in marked if shape_id in fractured],
            irrelevant=[shape_id for shape_id in marked if shape_id not in fractured],
        )
        seen += [match.shape_id for match in page]
    assert len(set(seen)) == PAGE * PAGES
    return [len(fractured.intersection(seen[first : first + PAGE])) for first in range(0, len(seen), PAGE)]


def main() -> None:
    with Collection.open(collection_path()) as collection:
        fractured = {shape.id for shape in collection.shapes() if shape.attributes.get("genant")}
        without, helped = (
            np.array([found_by_page(collection, query, fractured, marking) for query in sorted(fractured)])
            for marking in (False, True)
        )
    print_table(
        f"Fractures found, the mean of {len(fractured)} queries",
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


if __name__ == "__main__":
    main()
