"""Time of checking, backing up, restoring and packing a collection, and of importing files that share a name.

python -m benchmarks.safekeeping [--sizes 4200 42000]
"""

import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.collections import collection_path, print_table, sizes_asked
from spinegui import Collection
from tests.making import column, write_labelme


def seconds(work: Callable[[], object]) -> str:
    started = time.perf_counter()
    work()
    return f"{time.perf_counter() - started:.2f}"


def keeping(size: int, folder: Path) -> list[object]:
    with Collection.open(shutil.copy(collection_path(size), folder / "study.spine")) as study:
        study.prepare_index()
        backup = folder / "backup.spine"
        jobs: list[Callable[[], object]] = [
            study.check,
            lambda: study.back_up(backup),
            lambda: study.restore(backup),
            lambda: study.pack(folder / "pack.spine"),
        ]
        return [f"{size:,}", *map(seconds, jobs)]


def namesakes(count: int, folder: Path) -> list[object]:
    for n in range(2 * count):
        write_labelme(folder / "ab"[n % 2] / str(n) / "IM0001.json", {k: o + n for k, o in column(n).items()})
    with Collection.create(folder / "study.spine") as study:
        jobs = [lambda name=name: study.import_sources(folder / name, facing="right") for name in "aab"]
        return [f"{count:,}", *map(seconds, jobs)]


def main() -> None:
    sizes = sizes_asked(__doc__, (4200, 42_000))
    for title, header, job, counts in (
        ("Keeping safe, s", ["Shapes", "Check", "Back up", "Restore", "Pack"], keeping, sizes),
        (
            "Files named IM0001.json, s",
            ["Files", "Import", "Again", "As many others"],
            namesakes,
            [n // 10 for n in sizes],
        ),
    ):
        rows = []
        for count in counts:
            with tempfile.TemporaryDirectory() as folder:
                rows.append(job(count, Path(folder)))
        print_table(title, header, rows)


if __name__ == "__main__":
    main()
