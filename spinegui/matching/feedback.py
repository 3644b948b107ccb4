"""Relevance feedback: moving the query towards the matches marked right, and away from those marked wrong."""

import numpy as np

from spinegui.matching.procrustes import standardise
from spinegui.matching.sampling import SAMPLES, points_at, stops_of
from spinegui.records import Array, Span

REPULSION = 5.0
PRUDENCE = 10
"""The push is REPULSION times the share of marks that are wrong, counting PRUDENCE more that are not."""
GENTLE_REPULSION = 3.0
"""Serves instead wherever a `Lesson` can take over from many wrong marks."""


def moved(samples: Array, right: Array, wrong: Array, repulsion: float) -> Array:
    """Moves the (SAMPLES, 2) query by the marked shapes that have been `laid_on` it."""
    if not len(right) + len(wrong):
        return samples
    query = rocchio(samples @ [1, 1j], right, wrong, repulsion)
    return np.stack([query.real, query.imag], axis=1).astype(np.float32)


def rocchio(query: Array, relevant: Array, irrelevant: Array, repulsion: float = REPULSION) -> Array:
    """Rocchio's rule, for a (d,) vector and the (k, d) vectors of each mark."""
    moved = np.vstack([query, relevant]).mean(axis=0)
    if wrong := len(irrelevant):
        moved += repulsion * wrong / (wrong + len(relevant) + PRUDENCE) * (moved - irrelevant.mean(axis=0))
    return moved


def laid_on(samples: Array, span: Span, anywhere: bool, shapes: Array) -> Array:
    """Restarts, moves and turns shapes so that each fits the query best. Gives (k, SAMPLES) complex rings.

    They are not scaled, because a span's size on its body is part of the score.
    """
    if not len(shapes):
        return np.empty((0, SAMPLES), complex)
    stops = np.array(stops_of(span))
    target, placements = points_at(samples, stops), stops + 2 * np.arange(SAMPLES if anywhere else 1)[:, None]
    placed, each = points_at(shapes, placements), np.arange(len(shapes))[:, None]
    products = standardise(placed).conj() @ standardise(target)
    shifts = np.abs(products).argmax(axis=1)[:, None]
    rings = (shapes @ [1, 1j])[each, (np.arange(SAMPLES) + shifts) % SAMPLES]
    turns = np.exp(1j * np.angle(products[each, shifts]))
    return (rings - placed[each, shifts].mean(axis=-1)) * turns + target.mean()
