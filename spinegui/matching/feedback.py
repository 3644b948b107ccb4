"""Relevance feedback: moving the query towards the matches marked right, and away from those marked wrong."""

import numpy as np

from spinegui.matching.procrustes import standardise
from spinegui.matching.sampling import SAMPLES, points_at, stops_of
from spinegui.records import Array, Span

REPULSION = 5.0
PRUDENCE = 10
"""The push is REPULSION times the share of marks that are wrong, counting PRUDENCE more that are not."""


def moved(samples: Array, span: Span, anywhere: bool, relevant: Array, irrelevant: Array) -> Array:
    """The (SAMPLES, 2) query to search with, given (k, SAMPLES, 2) marked shapes."""
    if not len(relevant) + len(irrelevant):
        return samples
    stops = np.array(stops_of(span))
    placements = stops + 2 * np.arange(SAMPLES if anywhere else 1)[:, None]
    laid = _laid_on(points_at(samples, stops), np.concatenate([relevant, irrelevant]), placements)
    query = rocchio(samples @ [1, 1j], laid[: len(relevant)], laid[len(relevant) :])
    return np.stack([query.real, query.imag], axis=1).astype(np.float32)


def rocchio(query: Array, relevant: Array, irrelevant: Array) -> Array:
    """Rocchio's rule, for a (d,) vector and the (k, d) vectors of each mark."""
    moved = np.vstack([query, relevant]).mean(axis=0)
    if wrong := len(irrelevant):
        moved += REPULSION * wrong / (wrong + len(relevant) + PRUDENCE) * (moved - irrelevant.mean(axis=0))
    return moved


def _laid_on(target: Array, shapes: Array, placements: Array) -> Array:
    """(k, SAMPLES) complex rings, each restarted, moved and turned so that its best placement fits `target`.

    They are not scaled, because a span's size on its body is part of the score.
    """
    placed, each = points_at(shapes, placements), np.arange(len(shapes))[:, None]
    products = standardise(placed).conj() @ standardise(target)
    shifts = np.abs(products).argmax(axis=1)[:, None]
    rings = (shapes @ [1, 1j])[each, (np.arange(SAMPLES) + shifts) % SAMPLES]
    turns = np.exp(1j * np.angle(products[each, shifts]))
    return (rings - placed[each, shifts].mean(axis=-1)) * turns + target.mean()
