"""Fit `spinegui.geometry.height_loss.USUAL_HEIGHTS` to the NHANES 2013-2014 participants with even numbers.

python -m scripts.fit_heights
"""

import polars as pl

from benchmarks.collections import collection_path
from spinegui import Collection
from spinegui.records import level_order

HEIGHTS = [f"{place}_height_px" for place in ("posterior", "middle", "anterior")]


def main() -> None:
    with Collection.open(collection_path()) as nhanes:
        shapes = nhanes.to_polars().filter(pl.col("subject").cast(int) % 2 == 0)
    logs = shapes.select("film", "level", pl.col(HEIGHTS).log())
    relative = logs.with_columns(pl.col(HEIGHTS) - pl.mean_horizontal(HEIGHTS).mean().over("film"))
    medians = relative.group_by("level").agg(pl.col(HEIGHTS).median().round(3)).rows()
    for level, *heights in sorted(medians, key=lambda row: level_order(row[0])):
        print(f'    "{level}": {tuple(heights)},')


if __name__ == "__main__":
    main()
