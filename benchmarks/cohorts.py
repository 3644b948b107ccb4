"""A whole cohort from Python and the command line: sorting, the map, discs and several collections.

python -m benchmarks.cohorts [--sizes 8500 85000 850000]

Each timing from Python is the first of its kind on a collection that has just been opened.
"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.collections import collection_path, print_table, sizes_asked
from benchmarks.everywhere import python, typed
from spinegui import Collection

SPURS = "superior_spur_ratio"


def _sort(study: Collection, by: str) -> None:
    table = study.table()
    table.sort(table.where("level!=T4"), by, descending=True)


def in_python(path: Path, other: Path, shape_id: str) -> dict[str, float]:
    def search(study: Collection, part: str = "anterior", both: bool = False) -> object:
        return study.search(shape_id, part=part, within=[study, other] if both else None)

    first: dict[str, Callable[[Collection], object]] = {
        "Filter, and sort by a measurement": partial(_sort, by=SPURS),
        "Filter, and sort by film": partial(_sort, by="film"),
        "Filter, and sort by `unusual`": partial(_sort, by="unusual"),
        "The map of `anterior`": lambda study: study.table().modes("anterior"),
        "The map of `disc-below`": lambda study: study.table().modes("disc-below"),
        "Search by `anterior`": search,
        "Search by `disc-below`": partial(search, part="disc-below"),
        "Search with NHANES beside it": partial(search, both=True),
        "Search, and grade in words": lambda study: study.search(shape_id, part="anterior").closeness(),
        "A pandas frame": Collection.to_pandas,
    }
    seconds = {}
    for name, work in first.items():
        with Collection.open(path) as warm, Collection.open(path) as study:
            work(warm)  # Loads the kernels and libraries.
            study.table()
            seconds[name] = python(partial(work, study))
            if name.startswith("Search"):
                seconds[f"{name}, again"] = min(python(partial(work, study)) for _ in range(5))
    return seconds


def typed_in(path: Path, other: Path, shape_id: str, folder: Path) -> dict[str, float]:
    search = ("search", path, shape_id, "--part")
    gallery = ("export", path, folder / "g.csv", "--as", "shapes", "--where", "level!=T4", "--top", 100)
    commands = {
        "The first 100 by a measurement": (*gallery, "--descending", "--sort", SPURS),
        "The first 100 by `unusual`": (*gallery, "--descending", "--sort", "unusual"),
        "The map of `anterior`, as PNG": ("map", path, folder / "m.png", "--part", "anterior"),
        "Search by `anterior`": (*search, "anterior"),
        "Search by `disc-below`": (*search, "disc-below"),
        "Search with NHANES beside it": (*search, "anterior", "--in", path, other),
    }
    return {name: typed(*words) for name, words in commands.items()}


def main() -> None:
    sizes, other = sizes_asked(__doc__, (8500, 85_000, 850_000)), collection_path()
    timings: dict[str, list[dict[str, float]]] = {"Python": [], "Command line": []}
    for path in map(collection_path, sizes):
        with Collection.open(path) as study:
            shape_id = study.table().ids(study.table().where("disc_height_ratio>0")[:1])[0]
        timings["Python"].append(in_python(path, other, shape_id))
        with tempfile.TemporaryDirectory() as folder:
            timings["Command line"].append(typed_in(path, other, shape_id, Path(folder)))
    for interface, by_size in timings.items():
        rows = [(name, *(f"{1000 * each[name]:,.1f} ms" for each in by_size)) for name in by_size[0]]
        print_table(interface, ("Work", *(f"{size:,} shapes" for size in sizes)), rows)


if __name__ == "__main__":
    main()
