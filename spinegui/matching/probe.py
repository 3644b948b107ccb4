"""A query, prepared for searching."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from spinegui.matching.feedback import GENTLE_REPULSION, REPULSION, laid_on, moved, rocchio
from spinegui.matching.lesson import Lesson, trust
from spinegui.matching.sampling import SAMPLES
from spinegui.matching.spurs import SpurFactor, spur_traits, trait_weights
from spinegui.matching.stretch import Stretch
from spinegui.records import Array, Method, Span


@dataclass(frozen=True, slots=True, eq=False)
class Probe:
    """A query's spans, ready to be scored. A distance is the sum of their costs, each placed on its own."""

    stretches: tuple[Stretch, ...]
    method: Method
    anywhere: bool

    @classmethod
    def make(
        cls,
        samples: Array,
        spans: Sequence[Span],
        method: Method = "combined",
        anywhere: bool = False,
        relevant: Array | None = None,
        irrelevant: Array | None = None,
    ) -> Probe:
        """Prepares the query's (SAMPLES, 2) samples, with the (k, SAMPLES, 2) samples of any marked shapes."""
        samples = np.asarray(samples, np.float32)
        right, wrong = (
            np.asarray([] if marked is None else marked, np.float32).reshape(-1, SAMPLES, 2)
            for marked in (relevant, irrelevant)
        )
        heaviest = max(span.weight for span in spans)
        total = sum(span.weight / heaviest for span in spans)
        stretches = tuple(
            _stretch(samples, span, span.weight / heaviest / total, method, anywhere, right, wrong)
            for span in spans
        )
        return cls(stretches, method, anywhere)

    @property
    def compares_spurs(self) -> bool:
        return any(each.spur_factor for each in self.stretches)

    def without_spurs(self) -> Probe:
        """Gives the probe that compares the curves alone."""
        return replace(self, stretches=tuple(replace(each, spur_factor=None) for each in self.stretches))

    @property
    def shifts(self) -> range:
        """The placements of a span, in samples from its own place. `dp` lets its path find the place."""
        return range(SAMPLES if self.anywhere and self.method != "dp" else 1)


def _stretch(
    samples: Array, span: Span, share: float, method: Method, anywhere: bool, right: Array, wrong: Array
) -> Stretch:
    # A lesson compares the points in step, and `dp` pairs them by its path alone.
    repulsion, taken = (REPULSION, 0) if method == "dp" else (GENTLE_REPULSION, trust(len(right), len(wrong)))
    laid = [laid_on(samples, span, anywhere, marked) for marked in (right, wrong)]
    stretch = Stretch.make(
        moved(samples, laid[0], laid[1], repulsion), span, share * (1 - taken), method, anywhere
    )
    if method == "combined" and not anywhere and (weights := trait_weights(span)).any():
        traits = spur_traits(np.concatenate([samples[None], right, wrong])).T.astype(np.float64)
        wanted = rocchio(traits[0], traits[1 : 1 + len(right)], traits[1 + len(right) :], repulsion)
        stretch = replace(stretch, spur_factor=SpurFactor(wanted, (1 - taken) * weights))
    if taken:
        query, right, wrong = (
            rings[..., stretch.pairs].mean(axis=-1) for rings in (samples @ [1, 1j], *laid)
        )
        stretch = replace(stretch, lesson=Lesson.learn(query, right, wrong, share * taken))
    return stretch
