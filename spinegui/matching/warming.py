"""Compiling, or loading from the cache, every kernel before a user waits for it."""

import numpy as np

from spinegui.matching.clustering import LEAF
from spinegui.matching.index import ShapeIndex
from spinegui.matching.probe import Probe
from spinegui.matching.ranking import search
from spinegui.matching.sampling import SAMPLES
from spinegui.records import Span


def warm_up() -> None:
    """Build and search a tiny index. One search in the `indexed` mode runs every searching kernel."""
    samples = np.random.default_rng(0).normal(size=(2 * LEAF, SAMPLES, 2))
    probe = Probe.make(samples[0], [Span(0.5, 1.5)])
    search(ShapeIndex.build(samples), probe, 1, "indexed", np.ones(len(samples), bool))
