"""Accuracy and cost of landmarks, heights and automatic facing.

python -m benchmarks.landmarks [DATA_FOLDER]
"""

import sys
import time
import timeit
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from spinegui.formats.layouts.nhanes import RING
from spinegui.geometry.clean_up import clean_outlines
from spinegui.geometry.contour import sample
from spinegui.geometry.facing import guess_facing
from spinegui.geometry.landmarks import find_landmarks
from spinegui.geometry.measurements import depths, measure
from spinegui.geometry.outlines import Outlines
from spinegui.geometry.verdicts import judge
from spinegui.records import Array

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
HEIGHTS = {"posterior_height": "DXXPOSTH", "middle_height": "DXXMIDH", "anterior_height": "DXXANTEH"}


@dataclass(frozen=True)
class Sample:
    """Outlines that face right, with what is known of them."""

    outlines: Outlines
    films: Array
    levels: list[str | None]
    truth: Array
    """(n, 9, 2) landmarks; NaN where they are not known."""
    heights: Array | None = None

    @cached_property
    def rings(self) -> Outlines:
        return clean_outlines(self.outlines).rings

    @cached_property
    def landmarks(self) -> Array:
        return find_landmarks(self.rings, self.films, self.levels)


def read_nhanes(data: Path) -> Sample:
    tables = [pd.read_csv(path) for path in sorted((data / "nhanes-2013").glob("DXX*"))]
    table = pd.concat(tables).sort_values("SEQN", kind="stable")
    first = list(table.columns).index("DXXSPX") + 3
    points = table.iloc[:, first : first + 2 * 99].to_numpy(float).reshape(-1, 99, 2)
    whole = np.isfinite(points).all((1, 2))
    table, points = table[whole], points[whole]
    truth = np.full((len(table), 9, 2), np.nan)
    truth[:, :6] = points[:, [0, 1, 2, 5, 4, 3]]
    return Sample(
        Outlines.of(points[:, 6:][:, RING]),
        table["SEQN"].to_numpy(int),
        list(table["DXXLABEL"].str.strip()),
        truth,
        table[list(HEIGHTS.values())].to_numpy(),
    )


def read_table(folder: Path) -> Sample:
    table = pd.read_csv(folder / "outlines.csv")
    shapes = table.groupby("shape_id", sort=False)
    heads = shapes.first()
    mirror = np.ones((len(heads), 1, 2))
    if "facing" in heads:
        mirror[heads["facing"] == "left", :, 0] = -1
    truth = np.full((len(heads), 9, 2), np.nan)
    if (folder / "labels.csv").exists():
        labels = pd.read_csv(folder / "labels.csv", index_col="shape_id").loc[heads.index]
        tips = [f"{corner}_tip_{axis}" for corner in ("superior", "inferior") for axis in "xy"]
        truth[:, 7:] = labels[tips].to_numpy().reshape(-1, 2, 2) * mirror
    outlines = [rows[["x", "y"]].to_numpy() * signs for (_, rows), signs in zip(shapes, mirror, strict=True)]
    films = pd.factorize(heads.get("film", heads.index))[0]
    return Sample(Outlines.of(outlines), films, list(heads["level"]), truth)


def errors(landmarks: Array, truth: Array) -> Array:
    """(n, 9) distances as a share of the body's depth: the true one where that is known."""
    depth = np.where(np.isnan(depths(truth)), depths(landmarks), depths(truth))
    return np.linalg.norm(landmarks - truth, axis=2) / depth[:, None]


def height_errors(bodies: Sample) -> Array:
    """(4,) median relative errors: in the order of `HEIGHTS`, and then of all three together."""
    measured = measure(bodies.landmarks)
    error = abs(np.stack([measured[name] for name in HEIGHTS], 1) / bodies.heights - 1)
    return np.append(np.nanmedian(error, 0), np.nanmedian(error))


def planted_spurs(data: Path, nhanes: Sample) -> pd.DataFrame:
    """By corner, type and severity: the median of measured over planted length, and of the wedge ratio's rise
    over that of the NHANES body on which the spur was planted."""
    folder = data / "spurs"
    ids = pd.read_csv(folder / "outlines.csv")["shape_id"].unique()
    labels, planted = (
        pd.read_csv(folder / name, index_col=0).loc[ids] for name in ("labels.csv", "planted.csv")
    )
    bodies = pd.Index([f"{film}_{level}" for film, level in zip(nhanes.films, nhanes.levels, strict=True)])
    spurred = measure(read_table(folder).landmarks)
    hosts = measure(nhanes.landmarks[bodies.get_indexer(planted["host"])])
    corners = [
        pd.DataFrame(
            {
                "corner": corner,
                "type": labels[f"{corner}_type"],
                "severity": labels[f"{corner}_severity"],
                "length": spurred[f"{corner}_spur_length"] / planted[f"{corner}_planted_px"],
                "wedge": spurred["wedge_ratio"] - hosts["wedge_ratio"],
            }
        )
        for corner in ("superior", "inferior")
    ]
    return pd.concat(corners).groupby(["corner", "type", "severity"]).median()


def facing_counts(bodies: Sample, levels: list[str | None]) -> tuple[int, int, int]:
    """How many films are wrong, are unsure, and there are, with half of them mirrored at random."""
    names, film = np.unique(bodies.films, return_inverse=True)
    left = np.random.default_rng(0).random(len(names)) < 0.5
    matrices = np.where(left[film, None, None], np.diag([-1.0, 1.0]), np.eye(2))
    guesses = guess_facing(clean_outlines(bodies.outlines.transformed(matrices)).rings, film, levels)
    wrong = sum(guess == ("right" if left[number] else "left") for number, guess in guesses.items())
    return wrong, list(guesses.values()).count(None), len(names)


def caught(bodies: Sample, levels: list[str | None], quarter_turns: int = 0) -> int:
    """How many outlines are passed over or doubtful, once their films are turned."""
    turn = np.linalg.matrix_power(np.array([[0, -1], [1, 0]]), quarter_turns)
    verdicts = judge(bodies.rings.transformed(np.tile(turn, (len(levels), 1, 1))), bodies.films, levels)
    return len(verdicts.passed_over) + len(verdicts.doubtful)


def moved_by_turning(bodies: Sample, levels: list[str | None], degrees: float) -> int:
    """How many outlines, turned and alone on a film, get a landmark that is 1% of the depth away."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.array([[cos, -sin], [sin, cos]])
    rings = clean_outlines(bodies.outlines.transformed(np.tile(turn, (len(levels), 1, 1)))).rings
    turned = find_landmarks(rings, np.arange(len(levels)), levels) @ turn
    return int((errors(turned, bodies.landmarks).max(1) > 0.01).sum())


def print_costs(bodies: Sample) -> None:
    chunk = slice(10_000)
    outlines = bodies.outlines.take(np.arange(len(bodies.films))[chunk])
    films, levels = bodies.films[chunk], bodies.levels[chunk]
    rings = clean_outlines(outlines).rings
    landmarks = find_landmarks(rings, films, levels)
    steps = {
        "clean-up": lambda: clean_outlines(outlines),
        "landmarks": lambda: find_landmarks(rings, films, levels),
        "36 samples": lambda: sample(rings, landmarks, np.arange(36) / 9),
        "measurements": lambda: measure(landmarks),
        "judging": lambda: judge(rings, films, levels),
        "facing": lambda: guess_facing(rings, films, levels),
    }
    for name, step in steps.items():
        least = min(timeit.repeat(step, timer=time.process_time, repeat=3, number=1))
        print(f"{name}: {least / len(rings) * 1e6:.1f} microseconds of CPU a shape")


def main(data: Path) -> None:
    nhanes = read_nhanes(data)
    sets = {
        "NHANES": nhanes,
        "simulated spurs": read_table(data / "spurs"),
        "cervical": read_table(data / "cervical"),
    }
    for name, bodies in sets.items():
        print(f"\n{name}, {len(bodies.films):,} outlines")
        for number, error in enumerate(errors(bodies.landmarks, bodies.truth).T, 1):
            if np.isfinite(error).all():
                print(f"landmark {number}: median {np.median(error):.2%}, 95% {np.quantile(error, 0.95):.2%}")
        for label, levels in (("with", bodies.levels), ("without", [None] * len(bodies.levels))):
            wrong, unsure, films = facing_counts(bodies, levels)
            moved = [moved_by_turning(bodies, levels, degrees) for degrees in (-30, 30)]
            print(f"{label} levels: facing of {films:,} films, {wrong} wrong, {unsure} unsure")
            turned = [caught(bodies, levels, turns) for turns in range(4)]
            print(f"{label} levels: passed over or doubtful after 0 to 3 quarter turns: {turned}")
            print(f"{label} levels: landmarks moved by turning 30 degrees either way, alone: {moved}")
    print("\nNHANES")
    for name, error in zip([*HEIGHTS, "all heights"], height_errors(nhanes), strict=True):
        print(f"{name}: median error {error:.2%}")
    for name in ("superior_spur_ratio", "inferior_spur_ratio"):
        print(f"{name}: median and 95% {np.quantile(measure(nhanes.landmarks)[name], [0.5, 0.95]).round(3)}")
    print(f"\nSimulated spurs\n{planted_spurs(data, nhanes).round(3)}\n")
    print_costs(nhanes)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DATA)
