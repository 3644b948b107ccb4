"""The collections that benchmarks search: NHANES, and larger ones simulated by perturbing its outlines.

They are made once and kept in the system's temporary folder. Delete FOLDER to make them afresh.

python -m benchmarks.collections [--sizes 31378 85000 1000000]
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from spinegui import Collection
from spinegui.formats.found import Found, FoundFilm, FoundShape
from spinegui.formats.sources import read_sources
from spinegui.records import Array

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
FOLDER = Path(tempfile.gettempdir()) / "spinegui-benchmarks"
NHANES = 31_378
SIZES = (NHANES, 85_000, 1_000_000)

WAVES = np.arange(-8, 9)
WOBBLE = 0.012
"""The displacement by the longest waves, in radii of the body. Shorter waves displace less."""


def collection_path(size: int = NHANES) -> Path:
    """The NHANES collection for its own size; for any other, so many shapes of `perturbed`."""
    if size == NHANES:
        return cached("nhanes", lambda collection: collection.import_sources([DATA / "nhanes-2013"]))

    def fill(collection: Collection) -> None:
        for found in perturbed(size):
            collection.run_import(collection.plan_import(found), index=False)

    return cached(f"perturbed-{size}", fill)


def cached(name: str, fill: Callable[[Collection], object]) -> Path:
    """The path of a collection, which `fill` fills the first time. Its index is ready."""
    folder = FOLDER / name
    if not folder.exists():
        print(f"Making the collection {name} ...", file=sys.stderr)
        FOLDER.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
            draft = Path(scratch) / name
            draft.mkdir()
            with Collection.create(draft / f"{name}.spine") as collection:
                fill(collection)
            shutil.move(draft, folder)
    with Collection.open(folder / f"{name}.spine") as collection:
        collection.prepare_index()
    return folder / f"{name}.spine"


def perturbed(size: int) -> Iterator[Found]:
    """Copy after copy of the NHANES films, each outline bent smoothly at random, to `size` shapes in all."""
    originals = sorted(read_sources([DATA / "nhanes-2013"]).shapes, key=lambda shape: shape.film.name)
    outlines = np.array([shape.outline for shape in originals])
    for copy, first in enumerate(range(0, size, len(originals))):
        found, films = Found(), dict[str, FoundFilm]()
        sketched = bent(outlines[: size - first], np.random.default_rng(copy))
        for shape, outline in zip(originals, sketched, strict=False):
            name = f"{shape.film.name}v{copy}"
            if name not in films:
                films[name] = FoundFilm(name, shape.film.origin, subject=name, facing="right")
            shape_id = f"{name}_{shape.level}"
            found.shapes.append(
                FoundShape(films[name], outline, shape_id, shape.level, "simulated", shape.attributes)
            )
        found.films += films.values()
        yield found


def bent(outlines: Array, random: np.random.Generator) -> Array:
    rings = outlines @ [1, 1j]
    centred = rings - rings.mean(axis=1, keepdims=True)
    radii, bearings = centred.std(axis=1, keepdims=True), centred / np.abs(centred)
    for wave in WAVES:
        amplitudes = random.normal(size=(len(rings), 1, 2)) @ [1, 1j] * WOBBLE / max(abs(wave), 1)
        rings += radii * amplitudes * bearings**wave
    return np.stack([rings.real, rings.imag], axis=-1)


def sizes_asked(description: str | None, default: Sequence[int] = SIZES) -> list[int]:
    """The --sizes of the command line."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=list(default), help="shapes in each collection"
    )
    return parser.parse_args().sizes


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown."""
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def main() -> None:
    for size in sizes_asked(__doc__):
        started = time.perf_counter()
        print(f"{collection_path(size)}: {size:,} shapes, ready in {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    main()
