"""The classes of an evaluation: which shape is in which, and which shapes act as queries."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from spinegui.errors import QueryError
from spinegui.records import Array, Value
from spinegui.store.grades import DISPUTED, SCALES
from spinegui.table.shape_table import ShapeTable

UNSETTLED = (DISPUTED, "unreadable")
"""Grades that say nothing of the shape, and so count as no label."""

MOST_CLASSES = 50


@dataclass(frozen=True)
class Classes:
    """The classes of one label, and the class of each of a table's rows."""

    names: list[str]
    numbers: Array
    """(rows,) each shape's place in `names`; -1 without a label."""
    unsettled: Array
    """(rows,) bool: graded as one of `UNSETTLED`."""

    @classmethod
    def of(cls, table: ShapeTable, label: str, pools: Mapping[str, Sequence[Value]]) -> "Classes":
        """Makes a class for each pool of values, and one for each other value. Case does not count."""
        column = table.categories(label)
        unsettled = column.among(UNSETTLED)
        labelled = table.present & ~column.missing & ~unsettled
        values = sorted(column.counts(labelled), key=place_in_order)
        numbers = np.full(len(labelled), -1)
        names: list[str] = []
        for name, members in pools.items():
            pooled = labelled & column.among([str(member) for member in members])
            if not pooled.any():
                raise QueryError(
                    f"No shape is in the pool {name}. The values of {label} are {_some(values)}."
                )
            if (numbers[pooled] >= 0).any():
                raise QueryError(f"The pool {name} shares a value with another pool.")
            numbers[pooled] = len(names)
            names.append(name)
        for value in values:
            if (free := labelled & (numbers < 0) & column.among([str(value)])).any():
                if len(names) == MOST_CLASSES:
                    raise QueryError(
                        f"{label} has over {MOST_CLASSES} values, too many for classes. Pool them."
                    )
                if str(value) not in names:
                    names.append(str(value))
                numbers[free] = names.index(str(value))
        return cls(names, numbers, unsettled)

    def chosen(self, typed: Sequence[Value]) -> list[int]:
        """Finds the places of the classes that are named, or of all."""
        places = {name.casefold(): place for place, name in enumerate(self.names)}
        for name in typed:
            if str(name).casefold() not in places:
                raise QueryError(f"There is no class {str(name)!r}. The classes are {_some(self.names)}.")
        return list(dict.fromkeys(places[str(name).casefold()] for name in typed) or places.values())


def parse_pools(texts: Iterable[str]) -> dict[str, list[str]]:
    """Reads the `pools` of an evaluation from texts such as `fractured=1,2,3`."""
    pools: dict[str, list[str]] = {}
    for text in texts:
        name, _, values = (piece.strip() for piece in text.partition("="))
        if not name or not values:
            raise QueryError(f"{text!r} is not a pool. Write one as fractured=1,2,3.")
        pools.setdefault(name, []).extend(value.strip() for value in values.split(","))
    return pools


def draw_queries(members: Sequence[Array], most: int) -> list[Array]:
    """Draws about `most` rows in all, from a fixed seed. Small classes stay whole; the rest share evenly."""
    random = np.random.default_rng(0)
    drawn = list(members)
    for done, place in enumerate(sorted(range(len(members)), key=lambda place: len(members[place]))):
        count = min(len(members[place]), max(1, most // (len(members) - done)))
        drawn[place] = np.sort(random.choice(members[place], count, replace=False))
        most -= count
    return drawn


def place_in_order(value: Value) -> tuple[int, Value]:
    """Gives a sort key: numbers, then the grades in the order of their scales, then other words."""
    grades = [grade for scale in SCALES.values() for grade in scale]
    return (1, grades.index(value)) if value in grades else (2 if isinstance(value, str) else 0, value)


def _some(values: Sequence[Value]) -> str:
    return ", ".join(map(str, values[:MOST_CLASSES])) + (", …" if len(values) > MOST_CLASSES else "")
