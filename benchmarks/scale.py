"""Time and peak memory of importing an outline table, of opening the collection, and of working in it.

The outlines are simulated by perturbing NHANES's. A million need 5 GB of temporary disk space.
Linux and macOS only.

python -m benchmarks.scale [--sizes 4200 42000 85000 420000 1000000]
"""

import multiprocessing
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.collections import perturbed, print_table, sizes_asked
from spinegui import Collection, matching

QUERY = "73557v0_L3"
MAXRSS_PER_GB = 1e9 if sys.platform == "darwin" else 1e9 / 1024
FIRST_SEARCH = f"""
import resource, sys, time, spinegui
spinegui.Collection.open(sys.argv[1]).search({QUERY!r}, part="anterior-superior")
print(time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def write_table(path: Path, size: int) -> None:
    import polars as pl

    with path.open("wb") as file:
        for found in perturbed(size):
            shapes = pl.DataFrame(
                {"shape_id": s.id, "film": s.film.name, "level": s.level, "source": s.source, **s.attributes}
                for s in found.shapes
            )
            outlines = np.array([shape.outline for shape in found.shapes])
            x, y = outlines.reshape(-1, 2).round(3).T
            vertices = shapes[np.arange(len(shapes)).repeat(outlines.shape[1])].with_columns(x=x, y=y)
            vertices.write_csv(file, include_header=not file.tell())
            file.flush()


def import_table(table: Path, path: Path) -> dict[str, str]:
    calls = [(time.perf_counter(), "Starting")]
    with Collection.create(path) as collection:
        report = collection.import_sources(
            table, facing="right", progress=lambda stage, *_: calls.append((time.perf_counter(), stage))
        )
    calls.append((time.perf_counter(), ""))
    pause, stage = max((end - start, stage) for (start, stage), (end, _) in pairwise(calls))
    return {
        "Shapes imported": f"{report.shapes:,}",
        "Import and index, s": f"{calls[-1][0] - calls[0][0]:.1f}",
        "its processor time, s": f"{time.process_time():.1f}",
        "its peak memory, GB": f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MAXRSS_PER_GB:.2f}",
        "its longest wait for Cancel, s": f"{pause:.2f} ({stage.lower()})",
    }


def open_and_search(path: Path) -> dict[str, str]:
    started = time.perf_counter()
    seconds, peak = map(float, subprocess.check_output([sys.executable, "-c", FIRST_SEARCH, path]).split())
    return {
        "Start Python, open and search, s": f"{time.perf_counter() - started:.2f}",
        "that processor time, s": f"{seconds:.2f}",
        "that peak memory, GB": f"{peak / MAXRSS_PER_GB:.2f}",
    }


def work(path: Path) -> dict[str, str]:
    with Collection.open(path) as study:

        def search(**settings: Any) -> None:
            study.search(QUERY, part="anterior-superior", **settings)

        def edit(number: int) -> None:
            study.edit.set_outline(QUERY, study.shape(QUERY).outline + number + 1)

        search()
        return {
            "Search, ms": milliseconds(lambda _: search(), 50),
            "of which outside the matcher, ms": f"{1000 * statistics.median(map(overhead, [search] * 50)):.2f}",
            "Search with a new filter, ms": milliseconds(
                lambda n: search(where=[f"wedge_ratio<0.9{n}", "level=L3"])
            ),
            "First list of films, ms": milliseconds(lambda _: study.films(), 1),
            "Films that contain a text, ms": milliseconds(lambda n: study.films(f"735{n}")),
            "Edit and search, ms": milliseconds(lambda n: (edit(n), search())),
            "Edit and list the films, ms": milliseconds(lambda n: (edit(n), study.films())),
        }


def overhead(search: Callable[[], None]) -> float:
    """The seconds of one search that are spent neither preparing the probe nor ranking."""
    inside = []

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            started = time.perf_counter()
            outcome = function(*arguments)
            inside.append(time.perf_counter() - started)
            return outcome

        return call

    with (
        patch.object(matching, "search", timed(matching.search)),
        patch.object(matching.Probe, "make", timed(matching.Probe.make)),
    ):
        timed(search)()
    return inside.pop() - sum(inside)


def milliseconds(action: Callable[[int], object], times: int = 9) -> str:
    """The median."""
    seconds = []
    for number in range(times):
        started = time.perf_counter()
        action(number)
        seconds.append(time.perf_counter() - started)
    return f"{1000 * statistics.median(seconds):.2f}"


def measure(size: int) -> dict[str, str]:
    """Each step has a process of its own, so that its peak memory is its own."""
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        table, path = Path(folder, "outlines.csv"), Path(folder, "scale.spine")
        pool.submit(write_table, table, size).result()
        rows = pool.submit(import_table, table, path).result() | open_and_search(path)
        return rows | pool.submit(work, path).result()


def main() -> None:
    sizes = sizes_asked(__doc__, (4200, 42_000, 85_000, 420_000, 1_000_000))
    measure(100)  # Compiles the kernels.
    columns = [measure(size) for size in sizes]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table("Importing, opening and working, by size", ["", *(f"{size:,}" for size in sizes)], rows)


if __name__ == "__main__":
    main()
