"""How well fractures and changes between visits are found, and how long a summary and `changes` take.

python -m benchmarks.study [fractures] [visits] [speed] [--copies 3] [--seed 0] [--keep FOLDER]

`visits` outlines 1 + 2 * COPIES versions of each real film afresh, unless `--keep` names a folder that has them.
"""

import argparse
import json
import math
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.collections import collection_path, print_table
from benchmarks.feedback import found_by_page
from benchmarks.second_visits import compare_visits, make_visits
from spinegui import Collection
from spinegui.geometry.measurements import MEASUREMENTS
from spinegui.store.attribute_names import MEASURED

CORNERS = ("superior", "inferior")
SEEN_FROM = 0.05


def _share(passing: pl.Series) -> str:
    count = passing.fill_null(False).sum()
    return f"{count / len(passing):.1%} ({count:,} of {len(passing):,})"


def fractures() -> None:
    with Collection.open(collection_path()) as nhanes:
        shapes = nhanes.to_polars().sort("height_loss", descending=True, nulls_last=True)
    is_even = pl.col("subject").cast(int) % 2 == 0
    groups = {"Even, fitted on": shapes.filter(is_even), "Odd": shapes.filter(~is_even), "All": shapes}
    print_table(
        "The readers' fractures that are among the first 5% of NHANES by `height_loss`",
        ("Participants", "Fractures"),
        [
            (name, _share(each.with_row_index().filter(pl.col("genant") > 0)["index"] < len(each) // 20))
            for name, each in groups.items()
        ],
    )


def feedback() -> None:
    """As benchmarks.feedback, within each half of the participants. Its constants were chosen on the even ones."""
    rows = []
    with Collection.open(collection_path()) as nhanes:
        for (is_odd,), shapes in nhanes.to_polars().sort("subject").group_by(pl.col("subject").cast(int) % 2):
            fractured = set(shapes.filter(pl.col("genant") > 0)["shape_id"])
            tasks = [(query, "anterior", fractured) for query in sorted(fractured)]
            found = partial(
                found_by_page, nhanes, tasks, where=[f"subject={','.join(shapes['subject'].unique())}"]
            )
            with patch("spinegui.search.height_lesson.WEIGHT", 0):
                without, outline_alone = found(marking=False).sum(), found(marking=True).sum()
            gains = (f"{each / without:.2f}x" for each in (outline_alone, found(marking=True).sum()))
            rows.append(("Odd" if is_odd else "Even, tuned on", len(tasks), *gains))
    header = ("Participants", "Queries", "Marks teach the outline", "And `height_loss`")
    print_table("Fractures found in three pages with feedback, against without", header, sorted(rows))


def visits(folder: Path, copies: int, seed: int) -> None:
    if not (folder / "truth.json").exists():
        make_visits(folder, copies, seed)
    truth = json.loads((folder / "truth.json").read_text())
    numbers = sorted({facts["visit"] for facts in truth.values()} - {0})
    with Collection.open(folder / "visits.spine") as study:
        turned = compare_visits(study, truth, [visit for visit in numbers if visit < 100])
        drawn = compare_visits(study, truth, [visit for visit in numbers if visit > 100])
        limits = _print_movements(study, turned.filter("right"))
    _print_reach(drawn, limits)
    print(
        "\nThese two tables stand in docs/accuracy.md, and this one in spinegui/study/limits.py:\n\nLIMITS = {"
    )
    print(*(f'    "{name}": {limit},' for name, limit in limits.items()), "}", sep="\n")


def _print_movements(study: Collection, pairs: pl.DataFrame) -> dict[str, float]:
    """The films have no millimetres, so a length is compared in pixels, less the known scale, over the depth."""
    limits, rows = {}, []
    for name, (measurement, unit) in MEASURED.items():
        if unit not in (None, "px"):
            continue
        old, new = (np.array(study.values(name, pairs[ids]), float) for ids in ("earlier_id", "shape_id"))
        depths = np.array(study.values("depth_px", pairs["earlier_id"]))
        moved = abs(new / pairs["scale"].to_numpy() - old) / depths if unit else abs(new - old)
        moved = moved[~np.isnan(moved)]
        digits = 1 if MEASUREMENTS[measurement].unit == "degrees" else 3
        median, most, nearly_all = np.percentile(moved, (50, 95, 99))
        limits[measurement] = math.ceil(nearly_all * 10**digits) / 10**digits
        figures = (f"{each:.{digits}f}" for each in (median, most, limits[measurement]))
        rows.append((f"`{measurement}`{' ÷ depth' if unit else ''}", len(moved), *figures))
    header = ("Measurement", "Pairs", "Median", "95%", "99%, the limit")
    print_table("How far a number moves when a real film is turned and rescaled", header, rows)
    return limits


def _print_reach(bodies: pl.DataFrame, limits: dict[str, float]) -> None:
    corners = pl.concat(
        bodies.select(
            "right", spur=corner, change=f"{corner}_spur_ratio_change", limit=limits[f"{corner}_spur_ratio"]
        )
        for corner in CORNERS
    )
    new = corners.filter(pl.col("spur").is_in(["moderate", "severe"]))
    others = corners.filter(pl.col("spur") == "", "right")
    rows = {
        "Bodies paired with themselves, of all that are searchable at first": bodies["right"],
        "The same, of those that are searchable at both visits": bodies.filter("found")["right"],
        "Pairs that are wrong": ~bodies.drop_nulls("shape_id")["right"],
        f"New moderate and severe spurs with a change of {SEEN_FROM} or more": new["right"]
        & (new["change"] >= SEEN_FROM),
        "The same, beyond the 99% limit": new["right"] & (new["change"] > new["limit"]),
        "The same, unpaired or unclear": new["change"].is_null(),
        f"Other corners that move by {SEEN_FROM} or more": others["change"].drop_nulls().abs() >= SEEN_FROM,
        "Other corners that cannot be compared": others["change"].is_null(),
    }
    title = "Real films against a second visit with simulated spurs"
    print_table(title, ("What", "Share"), [(name, _share(passing)) for name, passing in rows.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["fractures", "visits", "speed"])
    parser.add_argument("--copies", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path)
    given = parser.parse_args()
    if "fractures" in given.parts:
        fractures()
        feedback()
    if "visits" in given.parts:
        with tempfile.TemporaryDirectory() as scratch:
            visits(given.keep or Path(scratch), given.copies, given.seed)
    if "speed" in given.parts:
        from benchmarks.study_speed import print_speeds

        print_speeds()


if __name__ == "__main__":
    main()
