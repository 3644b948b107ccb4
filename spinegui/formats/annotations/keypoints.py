"""From keypoints to vertebral bodies: which points belong together, and in what order."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from spinegui.formats.labels import names_something_else
from spinegui.formats.levels import is_level, normalise_level, split_level
from spinegui.formats.vertices import by_angle, in_ring_order, six_point_ring, unplaced, without_centre
from spinegui.records import Array, Facing

_UP_OR_DOWN = "sup(?:erior|ero)?|inf(?:erior|ero)?|top|bot(?:tom)?|upper|lower|cranial|caudal"


def _place_names(words: str, codes: str) -> re.Pattern[str]:
    """Match a place alone, joined to a word such as `sup`, or as one of the two-letter `codes`."""
    joined = rf"(?:{_UP_OR_DOWN})?(?:{words})(?:{_UP_OR_DOWN})?"
    return re.compile(rf"\b(?:{joined}|{codes})\b")


_FRONT = _place_names("ant(?:erior|ero)?|front|ventral", "[tb]f|[siultb]a|a[siul]")
_BACK = _place_names("post(?:erior|ero)?|back|dorsal", "[tb]b|[siultb]p|p[siul]")
_SIDE = re.compile(rf"\b(left|right|(mid)?({_UP_OR_DOWN})(mid|left|right)?|[tbul][lr])\b|superior|inferior")
_ENDPLATE_MIDDLE = re.compile(r"^ *([siultb] ?[mc]|[mc] ?[siultb]) *$")
_CENTRE = re.compile(r"\b(cent(er|re|roid)|mid(dle|point)?)\b")


_BODY_SIZES = (4, 6, 5)
"""How many points a body may have among a spine's: its corners, with its endplates' middles, or with its centre."""
_UNKNOWN = "Some points are not the corners of a body, or nothing says of which. Name them as L3-1 to L3-4."


@dataclass(frozen=True, slots=True)
class KeypointOutline:
    """What one set of keypoints gives: an outline, or the reason why there is none."""

    level: str | None
    outline: Array | None = None
    facing: Facing | None = None
    """If the points are named as the front and the back."""
    members: Sequence[int] = ()
    """Which of the keypoints are this body's."""
    trouble: str = ""
    is_fault: bool = False


@lru_cache(maxsize=1024)
def _words(place: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", place).lower()


def is_on_outline(place: str) -> bool:
    """Whether a point's name, such as `top left` or `BF`, gives a place on a body's outline."""
    return any(pattern.search(_words(place)) for pattern in (_FRONT, _BACK, _SIDE, _ENDPLATE_MIDDLE))


def may_be_bodies(count: int) -> bool:
    """Whether so many points could be those of whole bodies."""
    return count % 4 == 0 or count % 6 == 0


def find_keypoint_bodies(label: str, points: Array, names: Sequence[str]) -> Iterator[KeypointOutline]:
    """Sort keypoints into bodies.

    `points` is (n, 2), with NaN for one that was not placed. `names` count only if there are n. They may be
    of one body, or of a whole spine: with levels in their names, or with as many for each body in a row.
    """
    names = names if len(names) == len(points) else [""] * len(points)
    points, places = points.copy(), [split_level(name)[1] for name in names]
    by_level: dict[str | None, list[int]] = defaultdict(list)
    for index, name in enumerate(names):
        if not names_something_else(places[index]):
            by_level[normalise_level(label) if is_level(label) else split_level(name)[0]].append(index)
    for level, members in by_level.items():
        members = _on_outline(members, points, places)
        own = points[members]
        if np.isnan(own).all():
            continue
        own[unplaced(own)] = np.nan
        points[members] = own
        if level is None and (groups := _split_spine(own, [places[index] for index in members])):
            alone = normalise_level(label) if len(groups) == 1 else None
            for group in groups:
                if not np.isnan(own[group]).all():
                    yield _body(alone, [members[index] for index in group], points, places)
        elif level or (len(by_level) == 1 and len(own) != 4):
            yield _body(level or normalise_level(label), members, points, places, certain=bool(level))
        else:
            yield KeypointOutline(None, trouble=_UNKNOWN)


def _on_outline(members: list[int], points: Array, places: Sequence[str]) -> list[int]:
    """Leave out centres and landmarks that lie elsewhere, as the points' names show them."""
    named = [index for index in members if is_on_outline(places[index])]
    if len(named) < 2:
        return [index for index in members if not _CENTRE.search(_words(places[index]))]
    # Whatever they are called, two points midway along the endplates are those of morphometry.
    if len(named) == 4 and np.isfinite(points[members]).all() and six_point_ring(points[members]) is not None:
        return members
    return named


def _body(
    level: str | None,
    members: list[int],
    every_point: Array,
    every_place: Sequence[str],
    certain: bool = True,
) -> KeypointOutline:
    """Make one body's outline. Unless it is `certain` that the points are one body's, they must look like it."""
    points, places = every_point[members], [every_place[index] for index in members]
    name, placed = level or "A body", int(np.isfinite(points).all(axis=1).sum())
    if 1 < len(set(places)) < len(places) and all(places):
        return KeypointOutline(level, trouble=f"{name} has a corner that is marked twice.", is_fault=True)
    if placed < max(4, len(points)):
        wanted = "four corners" if len(points) <= 4 else f"{len(points)} points"
        return KeypointOutline(level, trouble=f"{name} has {placed} of its {wanted}.")
    facing = _facing(points, places)
    points = without_centre(points)
    ring = by_angle(points) if len(points) == 4 else in_ring_order(points)
    if not certain and len(ring) > 4 and not _is_compact(ring):
        return KeypointOutline(None, trouble=_UNKNOWN)
    return KeypointOutline(level, ring, facing, members)


def _split_spine(points: Array, places: Sequence[str]) -> list[list[int]]:
    """Find which points belong to each body: taken as listed, by their numbers, or from the top down."""
    indices = range(len(points))
    numbers = [[int(digits) for digits in re.findall(r"\d{1,6}", place)] for place in places]
    orders = [list(indices), sorted(indices, key=numbers.__getitem__)]
    if np.isfinite(points).all():
        orders.append(np.argsort(points[:, 1]).tolist())
    for order, size in product(orders, _BODY_SIZES):
        groups = [order[start : start + size] for start in range(0, len(order), size)]
        if len(points) % size == 0 and _are_bodies([points[group] for group in groups]):
            return groups
    return []


def _are_bodies(groups: Sequence[Array]) -> bool:
    """Whether each group could be a body's landmarks, which a stretch of one outline cannot."""
    whole = [group for group in groups if np.isfinite(group).all()]
    if not whole:
        return len(groups) == 1 and len(groups[0]) == 4
    if not all(map(_is_body, whole)):
        return False
    import shapely

    # Two bodies' upper corners make a fine quadrilateral too, but it overlaps that of their lower corners.
    hulls = shapely.convex_hull(shapely.multipoints(np.array(whole)))
    return len(whole) == 1 or bool(shapely.union_all(hulls).area >= 0.9 * shapely.area(hulls).sum())


def _is_body(points: Array) -> bool:
    if len(points) == 6:
        return six_point_ring(points) is not None
    if len(corners := without_centre(points)) != 4:
        return False
    ring = by_angle(corners)
    edges = (np.roll(ring, -1, axis=0) - ring) @ (1, 1j)
    return bool(edges.all() and (abs(np.angle(np.roll(edges, -1) / edges, deg=True) - 90) <= 50).all())


def _is_compact(ring: Array) -> bool:
    """Whether a ring could be one body's. One through several bodies runs to and fro between them."""
    import shapely

    polygon = shapely.Polygon(ring)
    hull = polygon.convex_hull
    return polygon.is_valid and polygon.area > 0.5 * hull.area and polygon.length < 1.35 * hull.length


def _facing(points: Array, places: Sequence[str]) -> Facing | None:
    front, back = (points[[bool(side.search(_words(place))) for place in places]] for side in (_FRONT, _BACK))
    if min(len(front), len(back)) < 2:
        return None
    across, down = front.mean(axis=0) - back.mean(axis=0)
    return None if abs(across) <= abs(down) else "right" if across > 0 else "left"
