"""Fit `spinegui.geometry.roots.SETBACKS` to the NHANES 2013-2014 readers' landmarks 3 and 6.

python -m scripts.fit_landmarks [DATA_FOLDER]
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.landmarks import DATA, errors, read_nhanes
from spinegui.geometry.landmarks import find_landmarks

EVERY = 7
"""Two constants need few outlines, and the rest then show that the fit holds."""


def main(data: Path) -> None:
    nhanes = read_nhanes(data)
    rings, truth = nhanes.rings.take(np.arange(0, len(nhanes.films), EVERY)), nhanes.truth[::EVERY]

    films, levels = nhanes.films[::EVERY], nhanes.levels[::EVERY]
    tried = np.arange(31) / 50
    means = [errors(find_landmarks(rings, films, levels, (x, x)), truth)[:, [2, 5]].mean(0) for x in tried]
    print(f"SETBACKS = {tuple(tried[np.argmin(means, 0)].tolist())}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DATA)
