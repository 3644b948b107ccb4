"""Counting a person once, however many films show their vertebrae."""

from collections.abc import Sequence

import numpy as np

from spinegui.records import Array
from spinegui.study.groups import Grouping, combine
from spinegui.table.shape_table import ShapeTable


def without_repeats(
    table: ShapeTable, rows: Array, groupings: Sequence[Grouping], each_vertebra: bool, each_person: bool
) -> Array:
    """The rows that count. A person's first film is the first by name among the included ones that have levels.

    `each_vertebra` keeps a level only on the first film that shows it, and shapes without one only on the first
    film. `each_person` keeps a person in the bands, such as of age, of their first film. Films that the summary
    tells apart by a value, as by `visit`, are no repeats of each other.
    """
    if not len(rows) or _is_constant(table.films[rows], table.subjects[rows]):
        return rows
    rows, levels = table.sort(rows, "film"), table.categories("level")
    rows = rows[np.argsort(2 * ~table.included[rows] + levels.missing[rows].astype(np.int8), kind="stable")]
    films, kept = table.films[rows], np.ones(len(rows), bool)
    of_films = [each for each in groupings if _is_constant(each.numbers[rows], films)]
    apart = [each.numbers[rows] for each in of_films if not each.banded]
    people = combine([table.subjects[rows], *apart], len(rows))
    if each_vertebra:
        vertebrae = combine([people, levels.codes[rows] + 1], len(rows))
        kept &= films == np.where(levels.missing[rows], _first(films, people), _first(films, vertebrae))
    if each_person:
        for bands in (each.numbers[rows] for each in of_films if each.banded):
            kept &= bands == _first(bands, people)
    return np.sort(rows[kept])


def _first(values: Array, owners: Array) -> Array:
    """For each of (n,) values, the first value that has the same owner."""
    places = np.full(owners.max() + 1, len(owners))
    np.minimum.at(places, owners, np.arange(len(owners)))
    return values[places[owners]]


def _is_constant(values: Array, owners: Array) -> bool:
    return bool((values == _first(values, owners)).all())
