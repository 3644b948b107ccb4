"""Fit `spinegui.geometry.landmarks.SETBACKS` to the NHANES 2013-2014 readers' landmarks 3 and 6.

python -m scripts.fit_landmarks [DATA_FOLDER]
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.landmarks import DATA, errors, read_nhanes
from spinegui.geometry.landmarks import find_landmarks
from spinegui.records import Array

EVERY = 7
"""Four constants need few outlines, and the rest then show that the fit holds."""


def main(data: Path) -> None:
    nhanes = read_nhanes(data)
    rings, truth = nhanes.rings.take(np.arange(0, len(nhanes.films), EVERY)), nhanes.truth[::EVERY]

    def mean_error(setbacks: Array) -> float:
        landmarks = find_landmarks(
            rings, nhanes.films[::EVERY], nhanes.levels[::EVERY], setbacks.reshape(2, 2)
        )
        return float(errors(landmarks, truth)[:, [2, 5]].mean())

    # NHANES has no flat walls, so it is a bound that keeps 3 and 6 clear of the corners on those.
    fit = minimize(mean_error, [0.04, 0.3] * 2, method="L-BFGS-B", bounds=[(0.04, 0.1), (0, 1)] * 2)
    print(f"SETBACKS = {tuple(map(tuple, fit.x.reshape(2, 2).round(3).tolist()))}, mean error {fit.fun:.2%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DATA)
