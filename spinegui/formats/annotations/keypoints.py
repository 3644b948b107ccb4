"""From keypoints to vertebral bodies: which points belong together, and in what order."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from spinegui.formats.labels import names_something_else
from spinegui.formats.levels import is_level, normalise_level, split_level
from spinegui.formats.vertices import by_angle, untangled
from spinegui.records import Array, Facing

_FRONT = re.compile(r"\b(ant|anterior|front|ventral|[tb]f|[siul]a|a[siul])\b|antero")
_BACK = re.compile(r"\b(post|posterior|back|dorsal|[tb]b|[siul]p|p[siul])\b|postero")
_SIDE = re.compile(r"\b(left|right|top|upper|sup|bottom|lower|inf|[tbul][lr])\b|superior|inferior")
_CENTRE = re.compile(r"\b(cent(er|re|roid)|mid(dle|point)?|c)\b")


@dataclass(frozen=True, slots=True)
class Body:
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


def find_keypoint_bodies(label: str, points: Array, names: Sequence[str]) -> Iterator[Body]:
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
        if level is None and _are_fours(own):
            for start in range(0, len(own), 4):
                if not np.isnan(own[start : start + 4]).all():
                    alone = normalise_level(label) if len(own) == 4 else None
                    yield _body(alone, own[start : start + 4], places[start : start + 4])
        elif level or (len(by_level) == 1 and len(own) != 4):
            yield _body(level or normalise_level(label), own, places, certain=bool(level))
        else:
            yield Body(None, trouble=_UNKNOWN)


_UNKNOWN = "Some points are not the corners of a body, or nothing says of which. Name them as L3-1 to L3-4."


def _body(level: str | None, points: Array, places: Sequence[str], certain: bool = True) -> Body:
    name, placed = level or "A body", int(np.isfinite(points).all(axis=1).sum())
    if 1 < len(set(places)) < len(places) and all(places):
        return Body(level, trouble=f"A corner of {name} is marked twice.", is_fault=True)
    if placed < max(4, len(points)):
        wanted = "four corners" if len(points) <= 4 else f"{len(points)} points"
        return Body(level, trouble=f"{name} has {placed} of its {wanted}.")
    facing = _facing(points, places)
    if len(points) == 5:
        spread = np.linalg.norm(points - points.mean(axis=0), axis=1)
        points = points[spread > 0.3 * np.median(spread)]
    if len(points) == 4:
        return Body(level, by_angle(points), facing)
    ring = untangled(points)
    if not certain and not _is_compact(ring):
        return Body(None, trouble=_UNKNOWN)
    return Body(level, ring, facing)


def _are_fours(points: Array) -> bool:
    """Whether each four in a row could be a body's corners, which four along one outline cannot."""
    if len(points) % 4:
        return False
    fours = [four for four in points.reshape(-1, 4, 2) if np.isfinite(four).all()]
    for ring in map(by_angle, fours):
        edges = (np.roll(ring, -1, axis=0) - ring) @ (1, 1j)
        if not edges.all() or (abs(np.angle(np.roll(edges, -1) / edges, deg=True) - 90) > 50).any():
            return False
    return bool(fours) or len(points) == 4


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
