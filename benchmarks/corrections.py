"""How far the corrections reach: spurs are taken away, and one click on the tip brings them back.

python -m benchmarks.corrections [--films N] [--seed N] [COLLECTION]

The spurs are the true ones of simulated films, or those of a collection, which is left as it was.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.collections import print_table
from spinegui import Collection
from spinegui.demo.films import simulate_film
from spinegui.errors import InputError
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.geometry.corrections import TIP_ROWS
from spinegui.geometry.measurements import measure
from spinegui.imaging.image_file import probe_image
from spinegui.records import CORNER_POSITIONS, Corner, Shape
from spinegui.store.upright import contour_of

MODERATE, CLICK_ERROR = 0.11, 0.01
"""The least ratio of a moderate spur, and the standard deviation of a click along each axis, in depths."""


def simulated(folder: Path, films: int, seed: int) -> Collection:
    study = Collection.create(folder / "simulated.spine")
    for number in range(films):
        film = simulate_film((seed, number), "lumbar" if number % 3 else "cervical", wear=0.85)
        Image.fromarray(film.pixels).save(path := folder / f"{number}.png", compress_level=0)
        found = FoundFilm(str(number), path, image=path, info=probe_image(path))
        shapes = [FoundShape(found, each.outline, level=each.level) for each in film.vertebrae]
        study.add(Found([found], shapes), facing="right")
    return study


def ratio(shape: Shape, corner: Corner) -> float:
    return float(measure(contour_of(shape).landmarks[None])[f"{corner}_spur_ratio"][0])


def milliseconds(do: Callable[..., None], *arguments: object) -> float:
    start = time.process_time()
    do(*arguments)
    return 1000 * (time.process_time() - start)


def trials(study: Collection) -> Iterator[tuple[float, ...]]:
    """For each spur: its ratio, that without it, that after the click, and the time of both corrections."""
    rng = np.random.default_rng(0)
    for shape in [shape for shape in study.shapes() if shape.review != "doubtful"]:
        for corner in CORNER_POSITIONS:
            if (before := ratio(shape, corner)) < MODERATE:
                continue
            depth = contour_of(shape).depth / shape.film.spacing[0]
            click = shape.landmarks[TIP_ROWS[corner]] + rng.normal(0, CLICK_ERROR * depth, 2)
            removing = milliseconds(study.edit.remove_spur, shape.id, corner)
            without = ratio(study.shape(shape.id), corner)
            try:
                placing = milliseconds(study.edit.place_tip, shape.id, corner, click)
            except InputError:
                placing = np.nan
            yield before, without, ratio(study.shape(shape.id), corner), removing, placing
            while study.history.timeline.done and study.history.timeline.done[-1].label in (
                "Remove spur",
                "Place tip",
            ):
                study.history.undo()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", nargs="?", type=Path)
    parser.add_argument("--films", type=int, default=30)
    parser.add_argument("--seed", type=int, default=8200)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        path, folder = given.collection, Path(name)
        with Collection.open(path) if path else simulated(folder, given.films, given.seed) as study:
            before, without, after, *times = np.array(list(trials(study))).T
    rows = [
        ("Moderate and severe spurs", f"{len(before)}"),
        ("Under 0.02 once removed", f"{np.mean(without < 0.02):.0%}"),
        ("Within 0.05 after one click", f"{np.mean(abs(after - before) <= 0.05):.0%}"),
        ("Median error", f"{np.median(abs(after - before)):.3f}"),
        *(
            (
                f"{name}: median and 95th percentile, ms",
                "{:.0f}, {:.0f}".format(*np.nanpercentile(each, (50, 95))),
            )
            for name, each in zip(("Removing", "Placing"), times, strict=True)
        ),
    ]
    print_table("Corrections", ["", "Result"], rows)


if __name__ == "__main__":
    main()
