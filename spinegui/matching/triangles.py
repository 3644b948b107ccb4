"""Multiple Open Triangles, and the dynamic programme (DP) that matches them (paper, section 2).

A point's open triangles join it to the points REACHES before and after it. Each gives a signed turning
angle and a balance of its two lengths. The DP pairs the query's points with the candidate's in order,
and may merge a point of either curve into its neighbours, at a price that grows with its angle.
"""

import math

import numpy as np

from spinegui.kernels import kernel
from spinegui.matching.blocks import point_at
from spinegui.matching.simd import LANES, any_within, everywhere, load, store
from spinegui.records import Array

REACHES = (2, 3, 4)
ENDS = min(REACHES)
"""So many points at each end of a span have no triangle within it."""

MARGIN = max(REACHES)
FEATURES = 2 * len(REACHES)
"""A point's features are its angles, then its balances."""

BAND = 2
"""How many points an anchored path may stray from pairing like with like."""

PAD = 3
"""Rows of the DP's table before the first point's, and after the last point's."""

_TINY = 1e-30
_ARCTANGENT = tuple(
    np.polynomial.Chebyshev.interpolate(lambda s: np.arctan(np.sqrt(s)) / np.sqrt(s), 7, (0, 1))
    .convert(kind=np.polynomial.Polynomial)
    .coef
)
"""arctan(t) / t as a polynomial in t^2, good to float32 up to t = 1. The C library's takes one lane."""


@kernel()
def open_triangles(
    blocks: Array, block: int, pairs: Array, lengths: bool, room: Array, features: Array
) -> None:
    """Fill (points * FEATURES, LANES) `features` for one block: the angles, and if `lengths` the balances.

    `pairs` has MARGIN more points at each end, and `room` is (4, len(pairs), LANES). An angle is the turn
    clockwise, in radians; a balance is (b^2 - a^2) / (b^2 + a^2) for the lengths a before and b after.
    """
    xs, ys, alongs, acrosses = 0, 1, 2, 3
    c0, c1, c2, c3, c4, c5, c6, c7 = _ARCTANGENT
    for stop in range(len(pairs)):
        x, y = point_at(blocks, block, pairs, stop)
        store(room, (xs, stop), x)
        store(room, (ys, stop), y)
    points = len(features) // FEATURES
    for number in range(len(REACHES)):
        # Two short loops, because the processor cannot overlap the turns of one long one.
        for point in range(points):
            centre, reach = point + MARGIN, REACHES[number]
            x, y = load(room, (xs, centre)), load(room, (ys, centre))
            ux, uy = x - load(room, (xs, centre - reach)), y - load(room, (ys, centre - reach))
            vx, vy = load(room, (xs, centre + reach)) - x, load(room, (ys, centre + reach)) - y
            along, across = ux * vx + (uy * vy + _TINY), ux * vy - uy * vx
            store(room, (alongs, point), along)
            store(room, (acrosses, point), across)
            slot = point * FEATURES + number
            store(features, (slot,), (abs(along) - abs(across)) / (abs(along) + abs(across)))
            if lengths:
                before, after = ux * ux + (uy * uy + _TINY), vx * vx + (vy * vy + _TINY)
                store(features, (slot + len(REACHES),), (after - before) / (after + before))
        for point in range(points):
            slot = point * FEATURES + number
            t = load(features, (slot,))  # The tangent of the angle's distance from the nearest diagonal.
            t2 = t * t
            t4 = t2 * t2
            series = (c0 + c1 * t2) + t4 * ((c2 + c3 * t2) + t4 * ((c4 + c5 * t2) + t4 * (c6 + c7 * t2)))
            angle = math.pi / 2 - math.copysign(math.pi / 4 + t * series, load(room, (alongs, point)))
            store(features, (slot,), math.copysign(angle, load(room, (acrosses, point))))


@kernel()
def path_costs(
    blocks: Array,
    pairs: Array,
    query: Array,
    weights: Array,
    merging: Array,
    starts: int,
    lengths: bool,
    limit: float,
    kept: int,
    costs: Array,
) -> Array:
    """Fill (blocks, LANES) `costs` with the cost of each shape's cheapest path.

    pairs: the candidate's points (the columns), with MARGIN more at each end.
    query, weights: (points, FEATURES) the query's features and the price of a difference in each.
    merging: the price of merging any point, and the further price per radian of its first angle.
    starts: 1 anchors the path at both ends and holds it to the BAND. With more, that many columns go once
        round the ring, and the path starts in any of them and ends anywhere.
    lengths: whether the balances count. Without them, the cost is a lower bound and comes sooner.
    limit: a cost above this may come back as any number above it.
    kept: how many of the latest columns the table keeps: a power of two, at least 4.

    Returns the last block's table, (kept, PAD + points + PAD, LANES).
    """
    points, columns, wrap = len(query), len(pairs) - 2 * MARGIN, kept - 1
    band, distinct = (BAND, columns) if starts == 1 else (columns, starts)
    flat, per_radian, never = merging[0], merging[1], everywhere(np.float32(np.inf))
    room = np.empty((4, distinct + 2 * MARGIN, LANES), np.float32)
    features = np.empty((distinct * FEATURES, LANES), np.float32)
    table = np.empty((kept, points + 2 * PAD, LANES), np.float32)
    for column in range(kept):
        for row in range(points + 2 * PAD):
            store(table, (column, row), never)
    for block in range(len(blocks)):
        open_triangles(blocks, block, pairs[: distinct + 2 * MARGIN], lengths, room, features)
        cheapest = merge_column = never
        store(table, (wrap, PAD), never)
        store(table, (wrap, PAD + 1), never)
        alive_1 = alive_2 = 0  # From these points on, the last two columns hold no path within the limit.
        slot = 0
        for column in range(columns):
            if column >= starts and alive_1 == alive_2 == 0:
                break
            here, back_1, back_2 = column & wrap, (column - 1) & wrap, (column - 2) & wrap
            low = max(column - band, 0 if column < starts else 1)
            high = min(max(alive_1 + 2, alive_2 + 1) if column else 1, column + band + 1, points)
            a0, a1, a2 = load(features, (slot,)), load(features, (slot + 1,)), load(features, (slot + 2,))
            alive = 0
            for point in range(low, high):
                q, w, row = query[np.uint64(point)], weights[np.uint64(point)], PAD + point
                cost = everywhere(np.float32(0))
                if point:
                    merge_point = flat + per_radian * abs(query[np.uint64(point - 1), 0])
                    cost = min(load(table, (back_1, row - 1)), load(table, (back_1, row - 2)) + merge_point)
                    cost = min(cost, load(table, (back_2, row - 1)) + merge_column)
                cost = cost + w[0] * abs(a0 - q[0]) + w[1] * abs(a1 - q[1]) + w[2] * abs(a2 - q[2])
                if lengths:
                    for feature in range(len(REACHES), FEATURES):
                        cost = cost + w[feature] * abs(load(features, (slot + feature,)) - q[feature])
                store(table, (here, row), cost)
                alive = point + 1 if any_within(cost, limit) else alive
            # The next two columns read no further than this beyond the cells just computed.
            store(table, (here, PAD + low - 1), never)
            for row in range(PAD):
                store(table, (here, PAD + high + row), never)
            if alive == points and (starts > 1 or column == columns - 1):
                cheapest = min(cheapest, load(table, (here, PAD + points - 1)))
            merge_column = flat + per_radian * abs(a0)
            alive_1, alive_2 = alive, alive_1
            slot = slot + FEATURES if slot + FEATURES < len(features) else 0
        store(costs, (block,), cheapest)
    return table
