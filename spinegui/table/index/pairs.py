"""The discs of a set of shapes, as arrays beside their rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spinegui.geometry.discs import find_discs
from spinegui.geometry.measurements import DISC_MEASUREMENTS, measure_discs
from spinegui.matching.discs import FEATURES, describe_discs
from spinegui.records import Array, Progress

_FILMS_AT_ONCE = 1000


@dataclass(frozen=True, eq=False)
class BodyArrays:
    """What the pairing needs to know of n shapes, among which are all those of their films."""

    samples: Array
    landmarks: Array
    films: Array
    """(n,) numbers from 0; -1 for a shape that is excluded, doubtful or unusable, and so counts as missing."""
    levels: Array
    """(n,) numbers from the top down, or NaN."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Which rows face each other across a disc, with each disc's measurements and form.

    Discs are numbered through the pieces. One that no row points to is no longer there.
    """

    below: Array
    """(rows,) the row of the next body down, or -1."""
    numbers: Array
    """(rows,) the number of the disc below, or -1."""
    measurements: tuple[Array, ...]
    """Pieces of (len(DISC_MEASUREMENTS), k)."""
    forms: tuple[Array, ...]
    """Pieces of (k, FEATURES)."""

    @classmethod
    def find(cls, bodies: BodyArrays, progress: Progress) -> Pairs:
        """Find and measure the discs between some bodies."""
        samples, landmarks, films = bodies.samples, bodies.landmarks, bodies.films
        below, numbers = np.full((2, len(films)), -1, np.int32)
        measurements = np.empty((len(DISC_MEASUREMENTS), len(films)), np.float32)
        forms, count = np.empty((len(films), FEATURES), np.float32), 0
        for first in range(0, films.max(initial=-1) + 1, _FILMS_AT_ONCE):
            progress("Measuring discs", count, len(films))
            rows = np.flatnonzero((films >= first) & (films < first + _FILMS_AT_ONCE))
            upper, lower = (
                rows[each] for each in find_discs(landmarks[rows], films[rows], bodies.levels[rows])
            )
            new = slice(count, count := count + len(upper))
            below[upper], numbers[upper] = lower, np.arange(new.start, new.stop)
            measurements[:, new] = list(measure_discs(landmarks[upper], landmarks[lower]).values())
            forms[new] = describe_discs(samples[upper], landmarks[upper], samples[lower], landmarks[lower])
        return cls(below, numbers, (measurements[:, :count],), (forms[:count],))

    @classmethod
    def joined(cls, parts: Sequence[Pairs]) -> Pairs:
        """Join the discs of several sets of rows, each set after the one before."""
        below, numbers, rows, discs = [], [], 0, 0
        for part in parts:
            below.append(np.where(part.below < 0, -1, part.below + rows))
            numbers.append(np.where(part.below < 0, -1, part.numbers + discs))
            rows, discs = rows + len(part.below), discs + len(part)
        return cls(
            np.concatenate(below),
            np.concatenate(numbers),
            tuple(piece for part in parts for piece in part.measurements),
            tuple(piece for part in parts for piece in part.forms),
        )

    def __len__(self) -> int:
        return sum(map(len, self.forms))

    def moved(self, old: Array, new: Array, size: int) -> Pairs:
        """The same discs among `size` rows, where `new` take the places of `old`; -1 is a shape that has gone."""
        place = np.append(np.arange(size, dtype=np.int32), np.int32(-1))
        place[old] = new
        below, numbers = np.full((2, size + 1), -1, np.int32)
        rows = place[: len(self.below)]
        below[rows], numbers[rows] = place[self.below], self.numbers
        numbers[below < 0] = -1
        return Pairs(below[:-1], numbers[:-1], self.measurements, self.forms)

    def renewed(self, rows: Array, fresh: Pairs) -> Pairs:
        """These discs, with those of some rows replaced by `fresh`, whose rows are those; -1 is one to pass over."""
        below, numbers, held = self.below.copy(), self.numbers.copy(), rows >= 0
        below[rows[held]] = np.append(rows, -1)[fresh.below[held]]
        numbers[rows[held]] = np.where(fresh.below < 0, -1, fresh.numbers + len(self))[held]
        return Pairs(below, numbers, self.measurements + fresh.measurements, self.forms + fresh.forms)

    @cached_property
    def above(self) -> Array:
        above, upper = np.full(len(self.below), -1, np.int32), np.flatnonzero(self.below >= 0)
        above[self.below[upper]] = upper
        return above

    def measurement(self, name: str) -> Array:
        """A measurement of the disc below each row, or NaN."""
        line = list(DISC_MEASUREMENTS).index(name)
        return np.concatenate([*(piece[line] for piece in self.measurements), [np.nan]])[self.numbers]

    def forms_of(self, numbers: Array) -> Array:
        forms, start = np.empty((len(numbers), FEATURES), np.float32), 0
        for piece in self.forms:
            chosen = (numbers >= start) & (numbers < start + len(piece))
            forms[chosen] = piece[numbers[chosen] - start]
            start += len(piece)
        return forms

    def arrays(self) -> dict[str, Array]:
        """The arrays to save, for pairs that were found in one piece."""
        (measurements,), (forms,) = self.measurements, self.forms
        return {"below": self.below, "numbers": self.numbers, "measurements": measurements, "forms": forms}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Pairs:
        return cls(arrays["below"], arrays["numbers"], (arrays["measurements"],), (arrays["forms"],))
