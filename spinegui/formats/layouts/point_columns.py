"""Tables with a pair of columns for each point, such as `x1`, `y1` or `top_left_x`, `top_left_y`."""

import re
from collections import defaultdict
from collections.abc import Collection

from spinegui.errors import InputError
from spinegui.formats.annotations.keypoints import is_on_outline
from spinegui.formats.levels import split_level
from spinegui.formats.tables.reader import Table

_AXIS = re.compile(r"(?<![a-z])x|x(?![a-z])")
_NUMBERED = re.compile(r"(\D*)(\d{1,6})(\D*)")


def point_columns(keys: Collection[str]) -> dict[str, tuple[str, str]]:
    """The keys of x and y by each point's name, in order. Empty unless there are at least four points."""
    known = set(keys)
    families: dict[str, list[tuple[int, str, tuple[str, str]]]] = defaultdict(list)
    for key in keys:
        for axis in _AXIS.finditer(key):
            before, after = key[: axis.start()], key[axis.end() :]
            name, pair = f"{before} {after}".strip("_ "), (key, f"{before}y{after}")
            if pair[1] not in known:
                continue
            if is_on_outline(split_level(name)[1]) or all(split_level(name)):
                families["named"].append((0, name, pair))
            elif numbered := _NUMBERED.fullmatch(name):
                families[f"{numbered[1]}#{numbered[3]}"].append((int(numbered[2]), numbered[2], pair))
    largest = max([[], *families.values()], key=len)
    points = sorted(largest, key=lambda point: point[0])
    return {name: pair for _, name, pair in points} if len(points) >= 4 else {}


def point_axes(table: Table) -> list[str]:
    """The keys of each point's x and y in turn. Raises InputError if a further point has only one of them."""
    axes = [key for pair in point_columns(table.names).values() for key in pair]
    forms = {re.sub(r"\d+", "#", key) for key in axes}
    for key, name in table.names.items():
        if key not in axes and re.sub(r"\d+", "#", key) in forms:
            raise InputError(f"The column {name} has no partner. Each point needs an x and a y.")
    return axes
