"""The score of docs/method.md, written plainly in float64. It shares only its weights with the engine,
and the estimate of a spur, which belongs to the geometry.

A ring is a shape's samples as complex numbers. Leading axes, where there are any, are candidates.
"""

import math

import numpy as np

from spinegui.geometry.spur_model import estimate_spurs
from spinegui.matching import feedback, lesson, spurs, stretch
from spinegui.matching.triangles import BAND, REACHES

TOLERANCE = 3e-5
"""The engine's triangles, and its points midway between samples, are float32."""


def distances(query, candidates, spans, method="combined", anywhere=False, relevant=(), irrelevant=()):
    """(n,) distances from (m, 2) samples to (n, m, 2) samples."""
    total = 0
    for span in spans:
        positions = positions_of(span)
        ring, rings = ring_of(query), ring_of(candidates)
        right, wrong = (
            [laid_on(ring, ring_of(shape), positions, anywhere) for shape in shapes]
            for shapes in (relevant, irrelevant)
        )
        if method == "dp":
            found = dp(
                after_feedback(ring, right, wrong, feedback.REPULSION), rings, positions, free=anywhere
            )
        else:
            placed = np.array(placements(rings, anywhere))
            moved = after_feedback(ring, right, wrong, feedback.GENTLE_REPULSION)
            share = len(wrong) / (len(right) + len(wrong) + lesson.CAUTION)
            odds = lesson.EAGERNESS * max(share - lesson.THRESHOLD, 0)
            learnt = lesson.SCALE * np.maximum(1 - predictions(ring, right, wrong, placed, positions), 0)
            found = ((span_distances(moved, placed, positions, method) + odds * learnt) / (1 + odds)).min(
                axis=0
            )
            if method == "combined" and not anywhere:
                found = found * (1 + unlike_spurs(query, candidates, span, relevant, irrelevant) / (1 + odds))
        total = total + span.weight * found
    return total / sum(span.weight for span in spans)


def unlike_spurs(query, candidates, span, relevant, irrelevant):
    total = 0
    for corner, position in enumerate((1, 2)):
        inside = (position - span.start) % 4
        say = np.clip(min(inside, span.length - inside) / 0.1, 0, 1) * np.clip((2 - span.length) / 0.5, 0, 1)
        right, wrong = (list(traits(shapes, corner)) for shapes in (relevant, irrelevant))
        wanted = after_feedback(traits([query], corner)[0], right, wrong, feedback.GENTLE_REPULSION)
        total = total + say * abs(traits(candidates, corner) - wanted) @ spurs.WEIGHTS
    return total


def traits(shapes, corner):
    """(n, 2) the length and the claw of each shape's upper (0) or lower (1) spur."""
    rings = ring_of(np.reshape(shapes, (-1, 64, 2)))
    size, heading = (each[:, corner] for each in estimate_spurs(rings, smooth=True))
    claw = np.tanh((heading - spurs.CLAW_FROM) / spurs.CLAW_SPREAD) * np.minimum(size / spurs.SLIGHT, 1)
    return np.column_stack([np.log(1 + size / spurs.SLIGHT), claw])


def assert_ranked_alike(rows, found, expected, allowed, top):
    """`rows`, at the distances `found`, are the `top` allowed rows by the `expected` distances of all."""
    rows, least = np.asarray(rows)[:top], np.sort(expected[allowed])[:top]
    assert len(set(rows.tolist())) == len(least) and allowed[rows].all()
    np.testing.assert_allclose(found[:top], expected[rows], rtol=0, atol=TOLERANCE)
    np.testing.assert_allclose(expected[rows], least, rtol=0, atol=TOLERANCE)


def ring_of(samples):
    return np.asarray(samples, float) @ [1, 1j]


def positions_of(span):
    per_side = 8 if span.length >= 1.75 else 16 if span.length >= 7 / 16 else 32
    first, last = (math.floor(end * per_side + 0.5) for end in (span.start, span.start + span.length))
    return np.arange(first, last + 1) / per_side


def points_at(ring, positions):
    count = ring.shape[-1]
    before, share = np.divmod(positions * count / 4, 1)
    before = before.astype(int)
    return ring[..., before % count] * (1 - share) + ring[..., (before + 1) % count] * share


def placements(ring, anywhere):
    """The ring as it is, or started from each of its samples in turn."""
    return [np.roll(ring, -shift, axis=-1) for shift in range(ring.shape[-1] if anywhere else 1)]


def span_distances(query, placed, positions, method):
    z, w = points_at(query, positions), points_at(placed, positions)
    if method == "procrustes":
        return procrustes(z, w)
    terms = (
        procrustes(z, w),
        contrast(size(z) / spread(z), size(w) / spread(w)),
        contrast(size(z), size(w)),
        dp(query, placed, positions, free=False),
    )
    weights = stretch.METHOD_WEIGHTS["combined"]
    return sum(weight * term for weight, term in zip(weights, terms, strict=True))


def centred(z):
    return z - z.mean(axis=-1, keepdims=True)


def spread(z):
    return (abs(centred(z)) ** 2).sum(axis=-1)


def size(z):
    return (abs(np.diff(z)) ** 2).sum(axis=-1)


def contrast(a, b):
    return abs(a - b) / (a + b)


def procrustes(z, w):
    product = (centred(z).conj() * centred(w)).sum(axis=-1)
    return np.sqrt(np.maximum(1 - abs(product) ** 2 / (spread(z) * spread(w)), 0))


def triangle(ring, position, reach):
    """The turning angle and the balance of lengths at one position, reaching so far to each side."""
    a, b, c = np.moveaxis(points_at(ring, position + np.array([-reach, 0, reach])), -1, 0)
    before, after = abs(b - a) ** 2, abs(c - b) ** 2
    return np.angle((c - b) / (b - a)), (after - before) / (after + before)


def dp(query, rings, positions, free):
    """The cheapest path's cost for each point of the query that has a triangle."""
    step, ends = positions[1] - positions[0], min(REACHES)
    inner = positions[ends:-ends]
    count, turn = len(inner), round(4 / step)
    columns = inner[0] + step * np.arange(turn + 2 * count) if free else inner
    ours = [{reach: triangle(query, place, reach * step) for reach in REACHES} for place in inner]
    theirs = [{reach: triangle(rings, place, reach * step) for reach in REACHES} for place in columns]

    def pairing(i, j):
        fitting = [reach for reach in REACHES if reach <= ends + min(i, count - 1 - i)]
        return sum(
            stretch.ANGLE * abs(ours[i][reach][0] - theirs[j][reach][0])
            + stretch.LENGTH * abs(ours[i][reach][1] - theirs[j][reach][1])
            for reach in fitting
        ) / len(fitting)

    def merging(triangles):
        return stretch.MERGE_FLAT + stretch.MERGE_PER_RADIAN * abs(triangles[ends][0])

    cost = {(0, j): pairing(0, j) for j in range(turn if free else 1)}
    for i in range(1, count):
        for j in range(len(columns)):
            ways = []
            if (i - 1, j - 1) in cost:
                ways.append(cost[i - 1, j - 1])
            if (i - 2, j - 1) in cost:
                ways.append(cost[i - 2, j - 1] + merging(ours[i - 1]))
            if (i - 1, j - 2) in cost:
                ways.append(cost[i - 1, j - 2] + merging(theirs[j - 1]))
            if ways and (free or abs(i - j) <= BAND):
                cost[i, j] = np.min(ways, axis=0) + pairing(i, j)
    finished = [value for (i, j), value in cost.items() if i == count - 1 and (free or j == i)]
    return np.min(finished, axis=0) / count


def laid_on(query, ring, positions, anywhere):
    target = points_at(query, positions)
    ring = min(placements(ring, anywhere), key=lambda each: procrustes(target, points_at(each, positions)))
    own = points_at(ring, positions)
    turn = np.vdot(centred(own), centred(target))
    return (ring - own.mean()) * turn / abs(turn) + target.mean()


def after_feedback(query, relevant, irrelevant, repulsion):
    right = np.mean([query, *relevant], axis=0)
    if not irrelevant:
        return right
    share = len(irrelevant) / (len(relevant) + len(irrelevant) + feedback.PRUDENCE)
    return right + repulsion * share * (right - np.mean(irrelevant, axis=0))


def predictions(query, relevant, irrelevant, rings, positions):
    """Ridge regression in its dual form, with 1 for the query and for what is marked right."""
    z = centred(points_at(query, positions))

    def features(rings):
        w = centred(points_at(rings, positions))
        turned = w * ((w.conj() * z).sum(axis=-1) / np.sqrt(spread(w)) / spread(z))[..., None]
        return np.concatenate([turned.real, turned.imag], axis=-1)

    known = features(np.array([query, *relevant, *irrelevant]))
    labels = np.array([1] * (1 + len(relevant)) + [0] * len(irrelevant))
    mean = known.mean(axis=0)
    gram = (known - mean) @ (known - mean).T
    ridge = lesson.RIDGE * (gram.diagonal().mean() + lesson.LEAST_SPREAD)
    shares = np.linalg.solve(gram + ridge * np.eye(len(gram)), labels - labels.mean())
    return labels.mean() + (features(rings) - mean) @ (known - mean).T @ shares
