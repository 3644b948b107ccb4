"""Relevance feedback: moving the query towards the matches marked right, and away from those marked wrong."""

import numpy as np

from spinegui.matching.procrustes import fit, standardise
from spinegui.matching.sampling import SAMPLES, points_at, stops_of
from spinegui.records import Array, Span

REPULSION = 0.5
PRUDENCE = 3
"""With this many wrong matches, the push is half of REPULSION."""


def moved(samples: Array, span: Span, anywhere: bool, relevant: Array, irrelevant: Array) -> Array:
    """The (SAMPLES, 2) query to search with, given (k, SAMPLES, 2) marked shapes (Rocchio's rule)."""
    if not len(relevant) and not len(irrelevant):
        return samples
    stops = np.array(stops_of(span))
    target = points_at(samples, stops)
    shifts = np.arange(SAMPLES if anywhere else 1)

    def laid_on_query(shape: Array) -> Array:
        placed = points_at(shape, (stops + 2 * shifts[:, None]).ravel()).reshape(len(shifts), -1)
        shift = int(np.abs(standardise(placed) @ standardise(target).conj()).argmax())
        return fit(placed[shift], target)(np.roll(shape @ [1, 1j], -shift))

    query = np.mean([samples @ [1, 1j], *map(laid_on_query, relevant)], axis=0)
    if len(irrelevant):
        away = query - np.mean([laid_on_query(shape) for shape in irrelevant], axis=0)
        query += REPULSION * len(irrelevant) / (len(irrelevant) + PRUDENCE) * away
    return np.stack([query.real, query.imag], axis=1).astype(np.float32)
