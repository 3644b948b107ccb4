"""Simulated files in each format that can be imported, for timing."""

import json
import lzma
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image, ImageDraw

from benchmarks.collections import DATA
from spinegui.demo.films import simulate_film
from tests import making
from tests.imaging.dicom_files import write_dicom


def outline_table(folder: Path, films: int) -> None:
    making.write_outlines(folder / "outlines.csv", making.shape_rows(films))


def nhanes(folder: Path, films: int) -> None:
    """The one real format: the first so many participants."""
    for table in (DATA / "nhanes-2013").iterdir():
        rows = pl.read_csv(lzma.decompress(table.read_bytes()), infer_schema=False)
        (rows if table.name.startswith("DEMO") else rows.head(films)).write_csv(folder / table.stem)


def labelme(folder: Path, films: int, step: int = 1) -> None:
    for number in range(films):
        bodies = making.column(number)
        making.write_picture(folder / f"{number}.png", bodies.values(), seed=number)
        making.write_labelme(
            folder / f"{number}.json", {level: body[::step] for level, body in bodies.items()}
        )


def namesakes(folder: Path, films: int) -> None:
    """Every file is called IM0001, as on hospital discs."""
    for number in range(films):
        (folder / str(number)).mkdir()
        making.write_labelme(folder / str(number) / "IM0001.json", making.column(number))


def corners(folder: Path, films: int) -> None:
    labelme(folder, films, step=12)


def coco(folder: Path, films: int) -> None:
    width, height = making.SIZE
    content = {
        "images": [
            {"id": n, "file_name": f"{n}.png", "width": width, "height": height} for n in range(films)
        ],
        "categories": [{"id": n, "name": level} for n, level in enumerate(making.LEVELS)],
        "annotations": [
            {"id": 4 * film + n, "image_id": film, "category_id": n, "segmentation": [body.ravel().tolist()]}
            for film in range(films)
            for n, body in enumerate(making.column(film).values())
        ],
    }
    (folder / "coco.json").write_text(json.dumps(content))


def yolo(folder: Path, films: int) -> None:
    (folder / "data.yaml").write_text(f"names: {list(making.LEVELS)}")
    (folder / "labels").mkdir()
    for number in range(films):
        bodies = making.column(number).values()
        making.write_picture(folder / "images" / f"{number}.png", bodies, seed=number)
        lines = (" ".join(map(str, [n, *(body / making.SIZE).ravel()])) for n, body in enumerate(bodies))
        (folder / "labels" / f"{number}.txt").write_text("\n".join(lines))


def masks(folder: Path, films: int) -> None:
    for number in range(films):
        mask = Image.new("1", (4 * making.SIZE[0], 4 * making.SIZE[1]))
        for body in making.column(number).values():
            ImageDraw.Draw(mask).polygon((4 * body).ravel().tolist(), 1)
        mask.save(folder / f"{number}_mask.png")


def dicom(folder: Path, films: int, size: tuple[int, int] = (2500, 3000), outlined: bool = False) -> None:
    """One anatomy, with another edge on each film, since equal images would be one film.

    If `outlined`, each film has one outline, a little different.
    """
    film = simulate_film(0, size=size, bits=12)
    for number in range(films):
        film.pixels[:, 0] = number
        write_dicom(folder / f"{number}.dcm", film.pixels, BitsStored=12)
    if outlined:
        outline = film.vertebrae[2].outline
        shapes = [
            {"shape_id": f"{n}_L3", "image": f"{n}.dcm", "facing": "right", "source": "simulated"}
            | {"outline": outline + np.random.default_rng(n).normal(0, size[0] / 5000, outline.shape)}
            for n in range(films)
        ]
        making.write_outlines(folder / "outlines.csv", shapes)


IMPORTS: dict[str, tuple[Callable[[Path, int], None], int]] = {
    "outline table": (outline_table, 500),
    "NHANES tables": (nhanes, 250),
    "LabelMe with images": (labelme, 100),
    "LabelMe, all of one name": (namesakes, 400),
    "corners, traced": (corners, 10),
    "COCO": (coco, 500),
    "YOLO": (yolo, 100),
    "masks": (masks, 20),
    "full-size DICOM": (dicom, 30),
}
"""What writes each kind, and a usual number of films."""
