"""The processor time of a summary and of `changes`, from Python, the command line and the window."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle, groupby, islice
from pathlib import Path

import numpy as np

from benchmarks.collections import DATA, bent, cached, print_table
from benchmarks.everywhere import typed
from benchmarks.timed_window import timed_window
from spinegui import Collection
from spinegui.formats.found import Found, FoundFilm
from spinegui.formats.sources import read_sources

SIZES = (8500, 25_400, 85_000)
"""The second is that of 1,000 people."""
COUNT, BY = "superior_spur_ratio>=0.02", ("level", "sex", "age:50,60,70")
FILTERS = [f"age>={age}" for age in range(41, 46)]


def _fill(size: int, collection: Collection) -> None:
    """NHANES spines, each at two visits at which its outlines are bent at random."""
    shapes = sorted(read_sources([DATA / "nhanes-2013"]).shapes, key=lambda shape: shape.film.name)
    spines = [list(each) for _, each in groupby(shapes, lambda shape: shape.film.name)]
    found, random = Found(), np.random.default_rng(0)
    for person, spine in enumerate(islice(cycle(spines), size)):
        for visit in (1, 2):
            film = FoundFilm(f"p{person}v{visit}", spine[0].film.origin, subject=f"p{person}", facing="right")
            facts = {
                "visit": visit,
                "age": 40 + person % 41 + 2 * visit,
                "sex": ("female", "male")[person % 2],
            }
            outlines = bent(np.array([shape.outline for shape in spine]), random)
            found.films.append(film)
            found.shapes += [
                replace(
                    shape,
                    film=film,
                    outline=each,
                    id=None,
                    source="simulated",
                    attributes=facts,
                )
                for shape, each in zip(spine, outlines, strict=True)
            ]
        if len(found.shapes) >= size:
            break
    collection.add(found)


def _seconds(work: Callable[[], object]) -> float:
    """The processor time of this program and those that it starts."""
    started = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - started


def _mean_seconds(work: Callable[[str], object]) -> float:
    """The clock ticks only every 10 ms, so this is the mean over all the filters."""
    return _seconds(lambda: list(map(work, FILTERS))) / len(FILTERS)


def _timings(path: Path, folder: Path) -> dict[str, float]:
    with Collection.open(path) as warm, Collection.open(path) as study:
        warm.summary(COUNT).figure()  # Loads the libraries.
        warm.changes("visit")
        study.table()
        seconds = {
            "Python: the first summary": _seconds(partial(study.summary, COUNT, by=BY)),
            "Python: a summary with another filter": _mean_seconds(
                lambda rule: study.summary(COUNT, by=BY, where=rule)
            ),
            "Python: the same, per subject": _mean_seconds(
                lambda rule: study.summary(COUNT, by=BY, where=rule, per="subject")
            ),
            "Python: `changes`": _seconds(partial(study.changes, "visit")),
        }
    summary = ("summary", path, "--count", COUNT, "--by", *BY, "--output")
    commands = {
        "a summary as CSV": (*summary, folder / "s.csv"),
        "a summary as PDF": (*summary, folder / "s.pdf"),
        "`changes` as CSV": ("changes", path, folder / "c.csv", "--order", "visit"),
    }
    seconds |= {f"Command line: {name}": _seconds(partial(typed, *words)) for name, words in commands.items()}
    with timed_window(path) as app:
        app.command("show_summary")
        app.timed(lambda: app.window.summary.panel.state.change(count=(COUNT,), by=BY))
        seconds["Window: a summary follows a filter"] = _mean_seconds(
            lambda rule: app.timed(lambda: app.search.ask(where=(rule,)))
        )
        app.command("compare_visits")
        seconds["Window: visits are paired and listed"] = _seconds(partial(app.press, "OK"))
    return seconds


def print_speeds() -> None:
    with tempfile.TemporaryDirectory() as folder:
        by_size = [_timings(cached(f"visits-{size}", partial(_fill, size)), Path(folder)) for size in SIZES]
    rows = [(name, *(f"{1000 * each[name]:,.0f} ms" for each in by_size)) for name in by_size[0]]
    print_table("Processor time", ("Work", *(f"{size:,} shapes" for size in SIZES)), rows)
