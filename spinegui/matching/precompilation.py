"""Compiling, or loading from the cache, every kernel before a user waits for it."""

import numpy as np

from spinegui.matching.clustering import LEAF
from spinegui.matching.discs import FEATURES, DiscProbe
from spinegui.matching.index import ShapeIndex
from spinegui.matching.probe import Probe
from spinegui.matching.ranking import search
from spinegui.matching.sampling import SAMPLES
from spinegui.records import Span


def warm_up() -> None:
    """Build a tiny index, and search it in both modes."""
    samples = np.random.default_rng(0).normal(size=(2 * LEAF, SAMPLES, 2))
    probe = Probe.make(samples[0], [Span(0.5, 1.5)], irrelevant=samples[1:9])
    index, allowed = ShapeIndex.build(samples), np.ones(len(samples), bool)
    search(index, probe, 1, "exact", allowed)
    search(index, probe, 1, "indexed", allowed)
    forms = np.zeros((1, FEATURES), np.float32)
    DiscProbe(forms[0], Span.parse("disc-below")).distances([forms])
