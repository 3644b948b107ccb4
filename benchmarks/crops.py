"""The kept crops of real films: their size on disk, and the time that they save.

python -m benchmarks.crops

The films are JPEG files, which decode several times as fast as the JPEG 2000 of hospital archives.
"""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.collections import DATA, print_table
from benchmarks.everywhere import python
from spinegui import Collection
from spinegui.table.index.index_file import index_folder

PAGE = 20


def measure(source: Path, folder: Path) -> list[str]:
    """A page takes its shapes from as many films as there are."""
    with Collection.create(folder / f"{source.name}.spine") as study:
        study.import_sources(source, metadata=source.glob("films.csv"))
        table = study.table()
        rows = table.sort(table.where(), "level")[:PAGE]
        decoding = sum(
            python(partial(study.images.read, str(film))) for film in set(table.values("film", rows))
        )
        first, kept = (python(partial(table.crops, rows)) for _ in range(2))
        study.prepare_crops()
        size = sum(path.stat().st_size for path in index_folder(study.path).glob("crops*"))
        times = (f"{1000 * seconds:,.0f} ms" for seconds in (decoding, first, kept))
        return [f"`{source.name}`", str(len(rows)), *times, f"{size / len(table) / 1000:.0f} kB"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [measure(DATA / name, Path(folder)) for name in ("whole-spine", "films")]
    header = (
        "Films",
        "Pictures",
        "Decoding their films",
        "Cutting them first",
        "Once kept",
        "A shape, with its disc",
    )
    print_table("A page of pictures", header, rows)


if __name__ == "__main__":
    main()
