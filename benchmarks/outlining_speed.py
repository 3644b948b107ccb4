"""The time and memory that outlining takes, on simulated 2500x3000 films and on the real ones.

python -m benchmarks.outlining_speed [FILMS]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.collections import DATA, print_table
from spinegui import Collection
from spinegui.demo.films import simulate_film
from spinegui.detecting.outlining import warm_up
from tests.imaging.dicom_files import write_dicom

_DISTINCT = 8


def write_films(folder: Path, count: int) -> None:
    """Twelve-bit DICOM files. A few anatomies, each shifted in many ways, so that no two files are the same."""
    folder.mkdir()
    for seed in range(min(count, _DISTINCT)):
        film = simulate_film((9200, seed), ("lumbar", "cervical")[seed % 2], size=(2500, 3000), bits=12)
        for number in range(seed, count, _DISTINCT):
            write_dicom(folder / f"{number}.dcm", np.roll(film.pixels, number // _DISTINCT, 1), BitsStored=12)


def each_film(sources: list[Path], folder: Path) -> str:
    """In Python, from decoded pixels to outlines."""
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        Collection.create(Path(scratch) / "a.spine") as study,
    ):
        seconds = []
        for film_id in study.import_sources(sources).film_ids:
            radiograph, start = study.images.read(film_id), time.perf_counter()
            study.outlining.detect(film_id, radiograph)
            seconds.append(time.perf_counter() - start)
    return f"{np.median(seconds):.2f} s median, {max(seconds):.2f} s at worst"


def whole_command(films: Path, collection: Path) -> str:
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "spinegui", "import", str(collection), str(films), "--outline"]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    assert process.returncode == 0
    return f"{time.perf_counter() - start:.0f} s, {peak / 1e9:.2f} GB"


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 800
    warm_up()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_films(films := folder / "films", count)
        rows = [
            ("A simulated 2500x3000 film, decoded", each_film(sorted(films.iterdir())[:16], folder)),
            ("A real bare film, decoded", each_film([DATA / "bare-films"], folder)),
            ("A real whole-spine film, decoded", each_film([DATA / "whole-spine" / "images"], folder)),
            (
                f"`import --outline` of {count} simulated 2500x3000 DICOM films",
                whole_command(films, folder / "a.spine"),
            ),
            (
                "`import --outline` of the 27 real bare films",
                whole_command(DATA / "bare-films", folder / "b.spine"),
            ),
        ]
    print_table("Outlining", ["Work", "Time"], rows)


if __name__ == "__main__":
    main()
