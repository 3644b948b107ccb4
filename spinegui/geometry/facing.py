"""Which way the patient faces, from the outlines of a film."""

from collections.abc import Sequence

import numpy as np

from spinegui.geometry.landmarks import find_landmarks
from spinegui.geometry.measurements import measure
from spinegui.geometry.outlines import Outlines
from spinegui.records import Array, Facing


def guess_facing(rings: Outlines, films: Array, levels: Sequence[str | None]) -> dict[int, Facing | None]:
    """For each value in `films`; None is unsure. The cleaned rings have superior up and are not mirrored."""
    wedge = np.log(measure(rings, find_landmarks(rings, films, levels))["wedge_ratio"])
    names, film = np.unique(films, return_inverse=True)
    means = np.bincount(film, wedge) / np.bincount(film)
    return {
        int(name): "right" if mean < -0.02 else "left" if mean > 0.02 else None
        for name, mean in zip(names, means, strict=True)
    }
