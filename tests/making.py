"""Simulated outlines, outline tables, pictures and collections, made in milliseconds, for any test.

with make_collection(tmp_path, films=10) as study:
    study.search("F000_L3", part="anterior")
"""

import csv
import json
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from spinegui import Collection

LEVELS = ("L1", "L2", "L3", "L4")
SIZE = (240, 480)
"""Width and height of a film that holds four bodies."""

_ALONG = np.arange(12) / 12


def body(seed=0, centre=(120, 80), facing="right", spur=None):
    """(48, 2) a vertebral body about 100 deep and 70 high. `spur` is its upper spur's length in pixels."""
    random = np.random.default_rng(seed)
    corners = np.array([-50 - 35j, 50 - 35j, 50 + 35j, -50 + 35j]) + random.normal(0, 2, (4, 2)) @ [1, 1j]
    sides = (np.roll(corners, -1) - corners)[:, None]
    hollows = random.uniform(0.02, 0.08, (4, 1)) * np.sin(np.pi * _ALONG) ** 2
    z = (corners[:, None] + sides * (_ALONG + 1j * hollows)).ravel()
    z = (np.roll(z, 1) + 4 * z + np.roll(z, -1)) / 6
    length = random.uniform(0, 6) if spur is None else spur
    z[11:14] += length * np.array([0.4, 1, 0.3]) * (0.95 - 0.3j)
    return np.stack([z.real if facing == "right" else -z.real, z.imag], axis=1).round(3) + centre


def column(seed=0, facing="right", levels=LEVELS):
    """Level to outline, for bodies one above the other."""
    return {level: body((seed, n), (120, 80 + 100 * n), facing) for n, level in enumerate(levels)}


def shape_rows(films=6, levels=LEVELS, seed=0, prefix="F"):
    """One dict a shape, for `write_outlines`: `F000_L1` and so on.

    Two films share a subject, odd films face left, and the shapes of every fifth film have no `age`.
    """
    rows = []
    for number in range(films):
        film, facing, person = f"{prefix}{number:03}", ("right", "left")[number % 2], number // 2
        for level, outline in column(seed * 100_000 + number, facing, levels).items():
            rows.append(
                {
                    "shape_id": f"{film}_{level}",
                    "film": film,
                    "subject": f"{prefix}S{person:03}",
                    "level": level,
                    "facing": facing,
                    "source": "simulated",
                    "age": None if number % 5 == 4 else 40 + 7 * person % 45,
                    "sex": ("female", "male")[person % 2],
                    "outline": outline,
                }
            )
    return rows


def write_rows(path, rows):
    """Dicts as a CSV file, such as a metadata table. Returns the path."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_outlines(path, shapes):
    """An outline table of dicts that each have an `outline` and any other columns. Returns the path."""
    rows = []
    for shape in shapes:
        cells = {name: value for name, value in shape.items() if name != "outline"}
        rows += [{**cells, "x": x, "y": y} for x, y in np.asarray(shape["outline"]).tolist()]
    return write_rows(path, rows)


def pixels_of(outlines=(), size=SIZE, seed=0):
    """(h, w) uint8: bright bodies on a dark, noisy ground. Each seed gives another picture."""
    picture = Image.new("L", size, 50)
    for outline in outlines:
        ImageDraw.Draw(picture).polygon((np.asarray(outline) - 0.5).ravel().tolist(), 170)
    noise = np.random.default_rng(seed).normal(0, 8, size[::-1])
    return (np.asarray(picture) + noise).clip(0, 255).astype(np.uint8)


def write_picture(path, outlines=(), size=SIZE, seed=0):
    """`pixels_of` as a PNG, JPEG or TIFF file. Returns the path."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels_of(outlines, size, seed)).save(path, compress_level=0)
    return path


def write_labelme(path, outlines, image=None, **fields):
    """A LabelMe file of {label: outline}. `image` is its imagePath. Returns the path."""
    shapes = [
        {"label": label, "points": np.asarray(outline).tolist(), "shape_type": "polygon"}
        for label, outline in outlines.items()
    ]
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    content = {"version": "5.4.1", "shapes": shapes, "imagePath": image or f"{path.stem}.png", **fields}
    path.write_text(json.dumps(content), encoding="utf-8")
    return path


def make_collection(folder, films=6, levels=LEVELS, seed=0, images=False, name="study.spine"):
    """An open collection of `shape_rows`. With `images`, each film has one in FOLDER/images."""
    folder = Path(folder)
    rows = shape_rows(films, levels, seed)
    for number, film in enumerate(dict.fromkeys(row["film"] for row in rows) if images else ()):
        own = [row for row in rows if row["film"] == film]
        size = (SIZE[0], 80 + 100 * len(levels))
        write_picture(folder / "images" / f"{film}.png", [row["outline"] for row in own], size, number)
        for row in own:
            row["image"] = f"images/{film}.png"
    table = write_outlines(folder / "outlines.csv", rows)
    collection = Collection.create(folder / name)
    report = collection.run_import(collection.plan_import(table), trust_facing=True)
    assert report.shapes == len(rows), report.notes
    return collection
