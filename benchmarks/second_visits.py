"""Real films made into visits: as they are, turned and rescaled, and then with simulated spurs drawn in."""

import json
import runpy
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import shapely
from PIL import Image

from benchmarks.collections import DATA
from spinegui import Collection
from spinegui.formats.tables.writer import write_table

MOST_DEGREES, MOST_SCALE = 6, 1.18
LEAST_DEPTH = 80
"""Spurs are drawn on bodies at least so many pixels deep."""


def make_visits(folder: Path, copies: int, seed: int) -> None:
    """Writes and outlines FOLDER/visits.spine, in which each real film is one subject.

    Visit 0 is the film. Visits from 1 are `copies` of it that are only turned and rescaled, and visits from 101
    as many with spurs too. `truth.json` has each film's pose, and each labelled body with what was drawn on it.
    """
    tool = runpy.run_path(str(DATA.parent / "tools" / "score_corners.py"))
    films, labels = tool["shared_films"]()
    random, truth = np.random.default_rng(seed), dict[str, Any]()
    (folder / "films").mkdir(parents=True)
    for subject, bodies in labels.groupby("film"):
        for visit in (*range(copies + 1), *range(101, 101 + copies)):
            pixels, draw = np.array(films[subject], float), partial(tool["draw_spurs"], rng=random)
            drawn = [
                {"x": body.x, "y": body.y}
                | (draw(pixels, body) if visit > 100 and body.depth >= LEAST_DEPTH else {})
                for _, body in bodies.iterrows()
            ]
            turn = np.radians(random.uniform(-MOST_DEGREES, MOST_DEGREES))
            factor = MOST_SCALE ** random.uniform(-1, 1) * np.exp(1j * turn) if visit else 1 + 0j
            picture, shift = _posed(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), factor)
            picture.save(folder / "films" / f"{subject}_{visit}.png", compress_level=1)
            pose = [factor.real, factor.imag, shift.real, shift.imag]
            truth[f"{subject}_{visit}"] = {"subject": subject, "visit": visit, "pose": pose, "bodies": drawn}
    rows = [(film, each["subject"], each["visit"]) for film, each in truth.items()]
    write_table(folder / "visits.csv", ("film", "subject", "visit"), rows)
    with Collection.create(folder / "visits.spine") as study:
        study.import_sources(folder / "films", metadata=folder / "visits.csv", outline=True)
    (folder / "truth.json").write_text(json.dumps(truth))


def compare_visits(study: Collection, truth: dict[str, Any], visits: Iterable[int]) -> pl.DataFrame:
    """Each searchable body of the real films, against each of these visits.

    Its columns are those of `changes`, missing if it was not paired; `scale`; `found`, if the visit has a searchable
    outline of it; `right`, if it was paired with that; and `superior` and `inferior`, the spurs that were drawn.
    """
    rows = []
    searchable = {
        film: [each for each in study.shapes_on(film) if each.review != "doubtful"] for film in truth
    }
    for visit in visits:
        changes = study.changes(f"visit:0,{visit}").to_polars()
        paired = {row["earlier_id"]: row for row in changes.iter_rows(named=True)}
        for film, facts in ((film, facts) for film, facts in truth.items() if facts["visit"] == visit):
            factor, shift = np.reshape(facts["pose"], (2, 2)) @ [1, 1j]
            for shape in searchable[f"{facts['subject']}_0"]:
                area = shapely.Polygon(shape.outline)
                there = factor * complex(*area.centroid.coords[0]) + shift
                same = [
                    each.id
                    for each in searchable[film]
                    if shapely.contains_xy(shapely.Polygon(each.outline), there.real, there.imag)
                ]
                drawn = next(
                    (each for each in facts["bodies"] if shapely.contains_xy(area, each["x"], each["y"])), {}
                )
                row = paired.get(shape.id, {})
                spurs = {corner: drawn.get(corner, "") for corner in ("superior", "inferior")}
                outcome = {"earlier_id": shape.id, "found": bool(same), "right": row.get("shape_id") in same}
                rows.append(row | spurs | outcome | {"scale": abs(factor)})
    return pl.DataFrame(rows, infer_schema_length=None)


def _posed(picture: Image.Image, factor: complex) -> tuple[Image.Image, complex]:
    """The picture with each point z at `factor * z + shift`, in a frame that is scaled with it, and the shift."""
    size = round(picture.width * abs(factor)), round(picture.height * abs(factor))
    shift = complex(*size) / 2 - factor * complex(*picture.size) / 2
    back, origin = 1 / factor, -shift / factor
    matrix = (back.real, -back.imag, origin.real, back.imag, back.real, origin.imag)
    return picture.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC), shift
