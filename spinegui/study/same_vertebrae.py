"""Finding the same vertebra on a person's earlier film, by its shape and its place in the column.

One column is slid along the other, a body at a time. At each shift, every two bodies that meet give evidence by
how much more alike they are than is usual for those two films. Levels only tip the balance, since they may be
missing or miscounted.
"""

from dataclasses import dataclass

import numpy as np

from spinegui.geometry.outlines import as_complex
from spinegui.matching.procrustes import standardise
from spinegui.records import LEVELS, Array
from spinegui.study.groups import combine
from spinegui.table.shape_table import ShapeTable

_BACK = np.r_[40:64:2, 0:9:2]
"""The samples of the posterior half of an outline, which a new spur leaves alone."""
_USUAL_DISC = 0.3
"""In depths."""
_MOST_FILMS_BACK = 12

_USUAL_DISTANCE, _USUAL_WEIGHT = 0.12, 2
"""Between two different vertebrae. It counts as so many pairs, for films that have too few to tell."""
_EVIDENCE = (-0.7, 2.0)
"""The least and the most that one body can give. A new fracture must not outweigh its neighbours."""
_SAME_LEVEL, _FAR_LEVEL, _FAR = 0.1, -1.0, 3
"""Added to a body's evidence where the levels are equal, and where they are more than `_FAR` apart."""
_LEVELS_LEAD, _LEAST_EVIDENCE = 0.4, 1.5
"""The head start of a shift at which levels agree, and the evidence that any other shift needs."""


@dataclass(frozen=True, eq=False)
class _Bodies:
    """n bodies, listed film by film from the top down."""

    levels: Array
    """Numbers from the top down, or NaN."""
    places: Array
    """Whole numbers that rise by 1 from a body to the next, and by more across one that is not outlined."""
    backs: Array
    proportions: Array

    @classmethod
    def of(cls, table: ShapeTable, rows: Array) -> "_Bodies":
        names = table.categories("level")
        levels = np.array([LEVELS.index(n) if n in LEVELS else np.nan for n in [*names.values, None]])
        levels, rings = levels[names.codes[rows]], as_complex(table.samples(rows))
        heights, depths = table.heights(rows), table.measured("depth")[rows]
        wall = rings[:, 48] - rings[:, 0]
        strides = (heights.mean(axis=1) + _USUAL_DISC * depths) * np.maximum(wall.imag / abs(wall), 0.5)
        proportions = np.log(np.maximum(heights / depths[:, None], 1e-3))
        places = _places(table, rows, levels, strides)
        return cls(levels, places, standardise(rings[:, _BACK]).astype(np.complex64), proportions)

    def log_distances(self, first: Array, second: Array) -> Array:
        """The mean logarithm of two distances: between the posterior halves, and between heights over depth."""
        products = np.einsum("ij,ij->i", self.backs[first], self.backs[second].conj())
        outlines = np.maximum(1 - abs(products) ** 2, 1e-6)
        heights = np.maximum(((self.proportions[first] - self.proportions[second]) ** 2).sum(axis=1), 1e-6)
        return np.log(outlines * heights) / 4


def pair_vertebrae(table: ShapeTable, wanted: Array, times: Array) -> tuple[Array, Array]:
    """(k,) earlier and (k,) later rows, among the (rows,) wanted ones, which have (rows,) `times`.

    Each later body is paired with itself at the latest earlier visit that shows it.
    """
    rows = table.down_the_films(wanted)
    starts = np.unique(table.films[rows], return_index=True)[1]
    old, new = _film_pairs(table.subjects[rows[starts]], times[rows[starts]])
    if not len(old):
        return rows[:0], rows[:0]
    sizes, bodies = np.diff(starts, append=len(rows)), _Bodies.of(table, rows)
    meeting = np.repeat(np.arange(len(old)), counts := sizes[old] * sizes[new])
    down_old, down_new = np.divmod(
        np.arange(len(meeting)) - (counts.cumsum() - counts)[meeting], sizes[new][meeting]
    )
    earlier, later = starts[old][meeting] + down_old, starts[new][meeting] + down_new
    evidence, kept = _best_shifts(bodies, meeting, earlier, later)
    kept = kept[np.lexsort((-evidence[kept], -times[rows[earlier[kept]]]))]
    kept = kept[np.sort(np.unique(later[kept], return_index=True)[1])]
    # A body that was outlined twice has one place, and keeps the outline that is more alike.
    kept = kept[np.unique(earlier[kept] * len(old) + meeting[kept], return_index=True)[1]]
    return rows[earlier[kept]], rows[later[kept]]


def _places(table: ShapeTable, rows: Array, levels: Array, strides: Array) -> Array:
    """Numbers the bodies down their films. `strides` say how far down each body and its disc reach."""
    steps = np.rint(2 * np.diff(table.centres[rows]) / (strides[1:] + strides[:-1]))
    steps[table.below[rows[:-1]] == rows[1:]] = 1
    # Outlines that came without a common frame have no discs, and only their levels place them.
    films = table.films[rows]
    by_level = ~np.isin(films[1:], films[table.below[rows] >= 0]) & ~np.isnan(np.diff(levels))
    steps[by_level] = np.diff(levels)[by_level]
    return np.append(0, np.clip(np.nan_to_num(steps), -len(LEVELS), len(LEVELS)).astype(np.int64).cumsum())


def _film_pairs(people: Array, times: Array) -> tuple[Array, Array]:
    """Every two films of one person of which the first is earlier."""
    order = np.lexsort((times, people))
    old = np.concatenate([order[:-back] for back in range(1, _MOST_FILMS_BACK + 1)])
    new = np.concatenate([order[back:] for back in range(1, _MOST_FILMS_BACK + 1)])
    wanted = (people[old] == people[new]) & (times[old] < times[new])
    return old[wanted], new[wanted]


def _best_shifts(bodies: _Bodies, meeting: Array, earlier: Array, later: Array) -> tuple[Array, Array]:
    """The evidence of each two bodies of two films, and the places of those that meet at their films' best shift."""
    logs = bodies.log_distances(earlier, later)
    usual = np.bincount(meeting, logs) + _USUAL_WEIGHT * np.log(_USUAL_DISTANCE)
    usual /= np.bincount(meeting) + _USUAL_WEIGHT
    apart = abs(bodies.levels[earlier] - bodies.levels[later])
    evidence = (
        np.clip(usual[meeting] - logs, *_EVIDENCE) + _SAME_LEVEL * (apart == 0) + _FAR_LEVEL * (apart > _FAR)
    )
    shifts = bodies.places[later] - bodies.places[earlier]
    trial = combine([meeting, shifts - shifts.min()], len(meeting))
    by_level = np.bincount(trial, apart == 0) > 0
    totals = np.bincount(trial, evidence) + _LEVELS_LEAD * by_level
    owners = np.empty(len(totals), np.int64)
    owners[trial] = meeting
    ranked = np.flatnonzero(by_level | (totals > _LEAST_EVIDENCE))
    ranked = ranked[np.argsort(-totals[ranked], kind="stable")]
    best = ranked[np.unique(owners[ranked], return_index=True)[1]]
    return evidence, np.flatnonzero(np.isin(trial, best))
