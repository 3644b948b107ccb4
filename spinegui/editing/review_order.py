"""What waits for a person to look at it, in the order of what a mistake there would do to a search or a number."""

from collections import defaultdict
from sqlite3 import Row
from typing import NamedTuple

import numpy as np

from spinegui.geometry.frames import upright_matrix
from spinegui.geometry.measurements import measure
from spinegui.records import CORNER_POSITIONS, Array, Corner, Doubt, Film
from spinegui.records.doubts import reason_code
from spinegui.store.corners import SETTLED, UNCLEAR, corners_in
from spinegui.store.store import Store

SPUR = 0.05
"""From this ratio on, a corner counts as a spur that is worth a look."""

_WORST_SPUR, _SPUR_STAKE = 0.3, 10
"""A false spur heads the searches for spurs. Its stake is so many times its ratio, up to the first."""
_USUAL_WEDGE, _WEDGE_STAKE = 0.15, 8
"""A body that is more wedged than this reads as a fracture. Its stake is so many times the excess."""
_UNCLEAR_STAKE, _DOUBTFUL_STAKE, _NO_LEVEL_STAKE = 0.5, 0.6, 0.05
"""What is left out of searches is only missed, which costs less than a wrong match."""

_NOTHING_TO_SEE = ", ".join(
    f"'{reason_code(doubt)}'" for doubt in (Doubt.NO_SPINE, Doubt.NO_RADIOGRAPH, Doubt.FRONT_VIEW)
)
_WAITING = "review != 'checked' AND excluded IS NULL"
_FILMS = f"""SELECT film FROM shapes WHERE {_WAITING} UNION SELECT id FROM films WHERE reason NOT NULL
    EXCEPT SELECT id FROM films WHERE reason IN ({_NOTHING_TO_SEE}) ORDER BY 1"""
_SHAPES = """SELECT shapes.id, film, level, review, doubt, corners, landmarks, facing, turns, pixel_width, pixel_height
    FROM shapes JOIN films ON films.id = film WHERE length(landmarks) = 144"""
_WITH_CORNERS = f"""{_SHAPES} AND excluded IS NULL AND review != 'doubtful' AND facing NOT NULL
    AND (embedded OR image NOT NULL) AND (review = 'unchecked' OR source = 'detected' OR corners)"""


class OpenCorner(NamedTuple):
    """A corner that nobody has answered for."""

    film: str
    shape: str
    corner: Corner


def films_to_review(store: Store, in_order: bool) -> list[str]:
    films = [row[0] for row in store.select(_FILMS)]
    if in_order:
        stakes: dict[str, float] = defaultdict(float)
        rows = store.select(f"{_SHAPES} AND {_WAITING}")
        for row, stake in zip(rows, _stakes(rows).tolist(), strict=True):
            stakes[row["film"]] += stake
        films.sort(key=lambda film: -stakes[film])
    return films


def corners_to_review(store: Store) -> list[OpenCorner]:
    """List the unclear corners film by film; then the spurs from the largest down, those of unchecked shapes first."""
    rows, found = store.select(_WITH_CORNERS), []
    measured = _measured(rows)
    for corner in CORNER_POSITIONS:
        for row, ratio in zip(rows, measured[f"{corner}_spur_ratio"].tolist(), strict=True):
            if corner in _corners(row, SETTLED):
                continue
            if corner in _corners(row, UNCLEAR):
                found.append((0, 0.0, OpenCorner(row["film"], row["id"], corner)))
            elif ratio >= SPUR:
                found.append(
                    (1 + (row["review"] == "checked"), -ratio, OpenCorner(row["film"], row["id"], corner))
                )
    return [each for _, _, each in sorted(found)]


def _stakes(rows: list[Row]) -> Array:
    """Estimate what a mistake in each of these shapes would cost."""
    measured = _measured(rows)
    stakes = _WEDGE_STAKE * (abs(1 - measured["wedge_ratio"]) - _USUAL_WEDGE).clip(0, 0.25)
    stakes[[row["level"] == "C2" for row in rows]] = 0  # Its heights include the dens.
    stakes += [(row["doubt"] or 0) + (0 if row["level"] else _NO_LEVEL_STAKE) for row in rows]
    for corner in CORNER_POSITIONS:
        ratios = measured[f"{corner}_spur_ratio"]
        spurs = _SPUR_STAKE * np.where(ratios >= SPUR, ratios.clip(0, _WORST_SPUR), 0)
        spurs[[corner in _corners(row, UNCLEAR) for row in rows]] = _UNCLEAR_STAKE
        spurs[[corner in _corners(row, SETTLED) for row in rows]] = 0
        stakes += spurs
    return np.where([row["review"] == "doubtful" for row in rows], _DOUBTFUL_STAKE, np.nan_to_num(stakes))


def _measured(rows: list[Row]) -> dict[str, Array]:
    matrices = {
        film: upright_matrix(_pose(row)).T for film, row in {row["film"]: row for row in rows}.items()
    }
    landmarks = np.frombuffer(b"".join(row["landmarks"] for row in rows), "<f8").reshape(-1, 9, 2)
    return measure(landmarks @ np.reshape([matrices[row["film"]] for row in rows], (-1, 2, 2)))


def _corners(row: Row, kind: int) -> frozenset[Corner]:
    return corners_in(row["corners"], _pose(row), kind) if row["corners"] else frozenset()


def _pose(row: Row) -> Film:
    """Make a shape's film, with only what makes it upright."""
    return Film("", "", row["facing"], spacing=(row["pixel_width"], row["pixel_height"]), turns=row["turns"])
