"""Relevance feedback: moving the query towards the matches marked right, and away from those marked wrong."""

import numpy as np

from spinegui.matching.procrustes import standardise
from spinegui.matching.sampling import SAMPLES, points_at, stops_of
from spinegui.records import Array, Span

REPULSION = 5.0
PRUDENCE = 10
"""The push is REPULSION times the share of marks that are wrong, counting PRUDENCE more that are not."""


def moved(samples: Array, span: Span, anywhere: bool, relevant: Array, irrelevant: Array) -> Array:
    """The (SAMPLES, 2) query to search with, given (k, SAMPLES, 2) marked shapes (Rocchio's rule)."""
    marks = len(relevant) + len(irrelevant)
    if not marks:
        return samples
    stops = np.array(stops_of(span))
    target = points_at(samples, stops)
    placements = stops + 2 * np.arange(SAMPLES if anywhere else 1)[:, None]
    unit = standardise(target)

    def laid_on_query(shape: Array) -> Array:
        """Moved and turned but not scaled, because the span's size on its body is part of the score."""
        placed = points_at(shape, placements)
        products = standardise(placed).conj() @ unit
        shift = int(np.abs(products).argmax())
        centred = np.roll(shape @ [1, 1j], -shift) - placed[shift].mean()
        return centred * np.exp(1j * np.angle(products[shift])) + target.mean()

    query = np.mean([samples @ [1, 1j], *map(laid_on_query, relevant)], axis=0)
    if len(irrelevant):
        away = query - np.mean([laid_on_query(shape) for shape in irrelevant], axis=0)
        query += REPULSION * len(irrelevant) / (marks + PRUDENCE) * away
    return np.stack([query.real, query.imag], axis=1).astype(np.float32)
