"""From keypoints to vertebral bodies: which points belong together, and in what order."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from spinegui.formats.labels import names_something_else
from spinegui.formats.levels import is_level, normalise_level, split_level
from spinegui.formats.vertices import by_angle, unplaced, untangled, without_centre
from spinegui.records import Array, Facing

_FRONT = re.compile(r"\b(ant|anterior|front|ventral|[tb]f|[siul]a|a[siul])\b|antero")
_BACK = re.compile(r"\b(post|posterior|back|dorsal|[tb]b|[siul]p|p[siul])\b|postero")
_SIDE = re.compile(r"\b(left|right|top|upper|sup|bottom|lower|inf|[tbul][lr])\b|superior|inferior")
_CENTRE = re.compile(r"\b(cent(er|re|roid)|mid(dle|point)?)\b")


@dataclass(frozen=True, slots=True)
class KeypointOutline:
    """What one set of keypoints gives: an outline, or the reason why there is none."""

    level: str | None
    outline: Array | None = None
    facing: Facing | None = None
    """If the points are named as the front and the back."""
    trouble: str = ""
    is_fault: bool = False


@lru_cache(maxsize=1024)
def _words(place: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", place).lower()


def is_on_outline(place: str) -> bool:
    """Whether a point's name, such as `top left` or `BF`, gives a place on a body's outline."""
    return any(pattern.search(_words(place)) for pattern in (_FRONT, _BACK, _SIDE))


def find_keypoint_bodies(label: str, points: Array, names: Sequence[str]) -> Iterator[KeypointOutline]:
    """`points` is (n, 2), with NaN for one that was not placed. `names` has n names, which may be empty.

    They may be of one body, or of a whole spine: with levels in their names, or four a body in a row.
    """
    by_level: dict[str | None, list[tuple[int, str]]] = defaultdict(list)
    for index, name in enumerate(names):
        level, place = split_level(name)
        if not names_something_else(place):
            by_level[normalise_level(label) if is_level(label) else level].append((index, place))
    for level, members in by_level.items():
        # Beside named corners, a point with any other name is a centre or a landmark elsewhere.
        named = [member for member in members if is_on_outline(member[1])]
        members = (
            named if len(named) > 1 else [each for each in members if not _CENTRE.search(_words(each[1]))]
        )
        own, places = points[[index for index, _ in members]], [place for _, place in members]
        if np.isnan(own).all():
            continue
        own[unplaced(own)] = np.nan
        if level is None and (order := _in_fours(own, places)) is not None:
            own, places = own[order], [places[index] for index in order]
            for start in range(0, len(own), 4):
                if not np.isnan(own[start : start + 4]).all():
                    alone = normalise_level(label) if len(own) == 4 else None
                    yield _body(alone, own[start : start + 4], places[start : start + 4])
        elif level or (len(by_level) == 1 and len(own) != 4):
            yield _body(level or normalise_level(label), own, places, certain=bool(level))
        else:
            yield KeypointOutline(None, trouble=_UNKNOWN)


_UNKNOWN = "Some points are not the corners of a body, or nothing says of which. Name them as L3-1 to L3-4."


def _body(level: str | None, points: Array, places: Sequence[str], certain: bool = True) -> KeypointOutline:
    name, placed = level or "A body", int(np.isfinite(points).all(axis=1).sum())
    if 1 < len(set(places)) < len(places) and all(places):
        return KeypointOutline(level, trouble=f"A corner of {name} is marked twice.", is_fault=True)
    if placed < max(4, len(points)):
        wanted = "four corners" if len(points) <= 4 else f"{len(points)} points"
        return KeypointOutline(level, trouble=f"{name} has {placed} of its {wanted}.")
    facing = _facing(points, places)
    points = without_centre(points)
    if len(points) == 4:
        return KeypointOutline(level, by_angle(points), facing)
    ring = untangled(points)
    if not certain and not _is_compact(ring):
        return KeypointOutline(None, trouble=_UNKNOWN)
    return KeypointOutline(level, ring, facing)


def _in_fours(points: Array, places: Sequence[str]) -> list[int] | None:
    """An order in which each four are a body's corners: as listed, by their numbers, or from the top down."""
    indices = range(len(points))
    numbers = [[int(digits) for digits in re.findall(r"\d{1,6}", place)] for place in places]
    orders = [list(indices), sorted(indices, key=numbers.__getitem__)]
    orders += [np.argsort(points[:, 1]).tolist()] * bool(np.isfinite(points).all())
    return next((order for order in orders if _are_fours(points[order])), None)


def _are_fours(points: Array) -> bool:
    """Whether each four in a row could be a body's corners, which four along one outline cannot."""
    if len(points) % 4:
        return False
    fours = [four for four in points.reshape(-1, 4, 2) if np.isfinite(four).all()]
    for ring in map(by_angle, fours):
        edges = (np.roll(ring, -1, axis=0) - ring) @ (1, 1j)
        if not edges.all() or (abs(np.angle(np.roll(edges, -1) / edges, deg=True) - 90) > 50).any():
            return False
    # Two bodies' upper corners make a fine quadrilateral too, but it overlaps that of their lower corners.
    return not _overlap(fours) if fours else len(points) == 4


def _overlap(fours: Sequence[Array]) -> bool:
    if len(fours) == 1:
        return False
    import shapely

    bodies = shapely.convex_hull(shapely.multipoints(np.array(fours)))
    return bool(shapely.union_all(bodies).area < 0.9 * shapely.area(bodies).sum())


def _is_compact(ring: Array) -> bool:
    import shapely

    polygon = shapely.Polygon(ring)
    return polygon.is_valid and polygon.area > 0.5 * polygon.convex_hull.area


def _facing(points: Array, places: Sequence[str]) -> Facing | None:
    front, back = (points[[bool(side.search(_words(place))) for place in places]] for side in (_FRONT, _BACK))
    if min(len(front), len(back)) < 2:
        return None
    across, down = front.mean(axis=0) - back.mean(axis=0)
    return None if abs(across) <= abs(down) else "right" if across > 0 else "left"
