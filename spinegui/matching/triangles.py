"""Multiple Open Triangles, and the dynamic programme (DP) that matches them (paper, section 2).

A point's open triangles join it to the points REACHES before and after it. Each gives a signed turning
angle and a balance of its two lengths. The DP pairs the query's points with the candidate's in order,
and may merge a point of either curve into its neighbours, at a price that grows with its angle.
"""

import numpy as np

from spinegui.kernels import kernel
from spinegui.matching.blocks import LANES
from spinegui.records import Array

REACHES = (2, 3, 4)
ENDS = min(REACHES)
"""So many points at each end of a span have no triangle within it."""

MARGIN = max(REACHES)
FEATURES = 2 * len(REACHES)
"""A point's features are its angles, then its balances."""

BAND = 2
"""How many points an anchored path may stray from pairing like with like."""

PAD = 2
"""Rows and columns of the table that come before the first point's."""

_ZERO, _TINY, _NEVER = np.float32(0), np.float32(1e-30), np.float32(np.inf)
_RIGHT, _STRAIGHT = np.float32(np.pi / 2), np.float32(np.pi)
_ARCTANGENT = tuple(
    np.polynomial.Chebyshev.interpolate(lambda s: np.arctan(np.sqrt(s)) / np.sqrt(s), 7, (0, 1))
    .convert(kind=np.polynomial.Polynomial)
    .coef.astype(np.float32)
)
"""arctan(t) / t as a polynomial in t^2, good to float32 on 0 to 1. The C library's does not vectorise."""


@kernel(fastmath={"contract"})
def open_triangles(block: Array, pairs: Array, centre: int, features: Array) -> None:
    """Fill (FEATURES, LANES) `features` for the point `pairs[centre]` of every shape in one block."""
    c0, c1, c2, c3, c4, c5, c6, c7 = _ARCTANGENT
    c, d = pairs[centre, 0], pairs[centre, 1]
    for triangle in range(len(REACHES)):
        reach = REACHES[triangle]
        a, b = pairs[centre - reach, 0], pairs[centre - reach, 1]
        e, f = pairs[centre + reach, 0], pairs[centre + reach, 1]
        for lane in range(LANES):
            x, y = block[c, 0, lane] + block[d, 0, lane], block[c, 1, lane] + block[d, 1, lane]
            ux, uy = x - (block[a, 0, lane] + block[b, 0, lane]), y - (block[a, 1, lane] + block[b, 1, lane])
            vx, vy = (block[e, 0, lane] + block[f, 0, lane]) - x, (block[e, 1, lane] + block[f, 1, lane]) - y
            along, across = ux * vx + uy * vy, ux * vy - uy * vx
            steep = abs(across) > abs(along)
            t = (abs(along) if steep else abs(across)) / ((abs(across) if steep else abs(along)) + _TINY)
            s = t * t
            angle = t * (c0 + s * (c1 + s * (c2 + s * (c3 + s * (c4 + s * (c5 + s * (c6 + s * c7)))))))
            angle = _RIGHT - angle if steep else angle
            angle = _STRAIGHT - angle if along < _ZERO else angle
            features[triangle, lane] = -angle if across < _ZERO else angle
            before, after = ux * ux + uy * uy, vx * vx + vy * vy
            features[len(REACHES) + triangle, lane] = (after - before) / (after + before + _TINY)


@kernel(fastmath={"contract"})
def path_costs(
    blocks: Array,
    pairs: Array,
    query: Array,
    weights: Array,
    merging: Array,
    starts: int,
    limit: float,
    table: Array,
    costs: Array,
) -> None:
    """Fill `costs` with the cost of each lane's cheapest path.

    pairs: the candidate's points (the columns), with MARGIN more at each end.
    query, weights: (points, FEATURES) the query's features and the price of a difference in each.
    merging: the price of merging any point, and the further price per radian of its angle.
    starts: 1 anchors the path at both ends and holds it to the BAND. With more, it starts in any of
        that many columns and ends anywhere.
    limit: a cost above this may come back as any number above it.
    table: (a power of two, PAD + points, LANES) room for the latest columns of the DP.
    """
    points, columns, wrap = len(query), len(pairs) - 2 * MARGIN, len(table) - 1
    band = BAND if starts == 1 else columns
    features = np.empty((FEATURES, LANES), np.float32)
    merge_column = np.zeros(LANES, np.float32)
    flat, per_radian, ceiling = merging[0], merging[1], np.float32(limit)
    for number in range(len(blocks)):
        cheapest = costs[number * LANES : (number + 1) * LANES]
        for lane in range(LANES):
            cheapest[lane] = _NEVER
        # Each of the last two columns holds paths within the limit only from its `low` up to its `high`.
        low_1 = high_1 = low_2 = high_2 = 0
        for column in range(columns):
            here, back_1, back_2 = column & wrap, (column - 1) & wrap, (column - 2) & wrap
            low = max(column - band, 0 if column < starts else 1)
            high = min(max(high_1 + 2, high_2 + 1) if column else 1, column + band + 1, points)
            if column >= starts and high_1 <= low_1 and high_2 <= low_2:
                break
            open_triangles(blocks[number], pairs, column + MARGIN, features)
            for point in range(low, high):
                row = PAD + point
                # A move from a cell that was not computed is priced out, and reads the padding.
                both = row - 1 if low_1 <= point - 1 < high_1 else 0 if point else 1
                over_point = row - 2 if low_1 <= point - 2 < high_1 else 0
                over_column = row - 1 if low_2 <= point - 1 < high_2 else 0
                merge_point = flat + per_radian * abs(query[point - 1, 0])
                q0, q1, q2 = query[point, 0], query[point, 1], query[point, 2]
                q3, q4, q5 = query[point, 3], query[point, 4], query[point, 5]
                w0, w1, w2 = weights[point, 0], weights[point, 1], weights[point, 2]
                w3, w4, w5 = weights[point, 3], weights[point, 4], weights[point, 5]
                for lane in range(LANES):
                    best = table[back_1, both, lane]
                    other = table[back_1, over_point, lane] + merge_point
                    best = other if other < best else best
                    other = table[back_2, over_column, lane] + merge_column[lane]
                    best = other if other < best else best
                    table[here, row, lane] = (
                        best
                        + w0 * abs(features[0, lane] - q0)
                        + w1 * abs(features[1, lane] - q1)
                        + w2 * abs(features[2, lane] - q2)
                        + w3 * abs(features[3, lane] - q3)
                        + w4 * abs(features[4, lane] - q4)
                        + w5 * abs(features[5, lane] - q5)
                    )
            for lane in range(LANES):
                merge_column[lane] = flat + per_radian * abs(features[0, lane])
            if high == points and low < high and (starts > 1 or column == columns - 1):
                for lane in range(LANES):
                    cost = table[here, PAD + points - 1, lane]
                    cheapest[lane] = cost if cost < cheapest[lane] else cheapest[lane]
            while high > low:
                alive = False
                for lane in range(LANES):
                    alive |= table[here, PAD + high - 1, lane] <= ceiling
                if alive:
                    break
                high -= 1
            low_2, high_2, low_1, high_1 = low_1, high_1, low, high


def new_table(points: int, columns: int = 3) -> Array:
    """Room for `path_costs` to keep at least its last `columns` columns."""
    table = np.full((1 << (columns - 1).bit_length(), PAD + points, LANES), np.inf, np.float32)
    table[:, 1] = 0  # Where paths start from.
    return table
