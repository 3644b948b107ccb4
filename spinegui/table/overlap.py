"""What the collections of one table have in common: people, and the very same vertebrae."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from spinegui.errors import QueryError
from spinegui.identity.places import pair_places, place_of
from spinegui.records import Array, Query
from spinegui.store.attribute_names import IMAGE_COLUMN
from spinegui.store.upright import contour_of, sketch_of
from spinegui.table.shape_columns import ShapeColumns


def same_subjects(table: ShapeColumns) -> Array:
    """A number for each row's person. Subjects of two collections are one if they share an image or a name.

    A subject that is only called after its image's file, such as IM0001, is not known by that name.
    """
    subjects = table.coded("subject")
    if len(table.members) == 1:
        return subjects.codes
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    films, images = table.coded("film"), table.coded(IMAGE_COLUMN)
    pictured = np.flatnonzero(table.present & ~images.missing)
    named = table.present.copy()
    named[pictured] = [a != b for a, b in zip(films.at(pictured), subjects.at(pictured), strict=True)]
    named = np.flatnonzero(table.present & np.isin(subjects.codes, subjects.codes[named]))
    # A graph of each collection's subjects, then the names, then the images.
    count, members = len(subjects.values), len(table.members)
    people = table.member_numbers * count + subjects.codes
    starts = np.concatenate([people[named], people[pictured]])
    ends = members * count + np.concatenate([subjects.codes[named], count + images.codes[pictured]])
    size = (members + 1) * count + len(images.values)
    links = coo_array((np.ones(len(starts), bool), (starts, ends)), (size, size))
    return connected_components(links, directed=False)[1][people]


def same_body(table: ShapeColumns, row: int) -> list[int]:
    """The rows of other collections that lie at this row's place on the same image."""
    if (images := table.coded(IMAGE_COLUMN)).missing[row]:
        return []
    elsewhere = table.present & (table.member_numbers != table.member_numbers[row])
    rows = np.flatnonzero(elsewhere & (images.codes == images.codes[row])).tolist()
    shapes = table.shapes([row, *rows])
    own, *others = ([place_of(shape.outline)] if shape else [] for shape in shapes)
    return [row for row, other in zip(rows, others, strict=True) if pair_places(own, other)]


def portable(table: ShapeColumns, query: Query) -> Query:
    row, named = table.row(query.shape_id), {0, *table.searched(query.within)}
    if row is None or table.member_numbers[row] in named:
        return query
    across = table.neighbours(query.disc)[row] if query.disc else -1
    shapes = table.shapes([row] if across < 0 else [row, across])
    if None in shapes:
        raise QueryError(f"{table.ids([row])[0]} or its neighbour has been deleted. Search again.")
    own, *neighbours = (sketch_of(contour_of(shape)) for shape in shapes if shape)
    sketch = replace(query.sketch or own, neighbour=neighbours[0] if neighbours else None)
    # The same vertebra in a searched collection stays out of the matches by lending its key.
    same = table.keys([each for each in same_body(table, row) if table.member_numbers[each] in named])
    return replace(
        query, shape_id=[*same, f"{table.ids([row])[0]} (not in the collection)"][0], sketch=sketch
    )
