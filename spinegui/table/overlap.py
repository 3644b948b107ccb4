"""What the collections of one table have in common: people, and the very same vertebrae."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spinegui.errors import QueryError
from spinegui.identity.fingerprints import BodyFingerprint
from spinegui.identity.people import has_codes, number_people, subjects_by_header
from spinegui.records import Array, Query
from spinegui.store.attribute_names import IMAGE_COLUMN
from spinegui.store.upright import contour_of, sketch_of
from spinegui.table.shape_columns import ShapeColumns


def same_subjects(table: ShapeColumns, by_name: bool = True) -> Array:
    """Give each row a number that is equal for one person's. With `by_name`, subjects of one name are one person.

    A subject that is only called after its image's file, such as IM0001, is not known by that name.
    """
    subjects = table.categories("subject")
    if len(table.members) == 1:
        return subjects.codes
    films, images = table.categories("film"), table.categories(IMAGE_COLUMN)
    pictured = np.flatnonzero(table.present & ~images.missing)
    named = table.present & by_name
    if by_name:
        named[pictured] = [a != b for a, b in zip(films.at(pictured), subjects.at(pictured), strict=True)]
        named = table.present & np.isin(subjects.codes, subjects.codes[named])
    stores, names = [member.store for member in table.members], list(map(str, subjects.values))
    image_numbers = np.where(table.present, images.codes, -1)
    return number_people(stores, table.member_numbers, subjects.codes, names, image_numbers, named)


class Person(NamedTuple):
    """The rows of one person, as masks."""

    known: Array
    namesakes: Array
    """Rows of other collections that only their subject's name gives to this person."""
    unsure: Array
    """Rows of collections that may have this person under another name."""


def person_at(table: ShapeColumns, row: int) -> Person:
    """Find the rows of the person whose shape this row is."""
    subjects, owners = table.categories("subject"), table.member_numbers
    people = _known_people(table)
    known, unsure = people == people[row], np.zeros(len(people), bool)
    [subject], own = subjects.at(np.array([row])), table.members[owners[row]].store
    for number, member in enumerate(table.members):
        if number != owners[row]:
            found, is_settled = subjects_by_header(own, str(subject), member.store)
            known |= (owners == number) & np.isin(
                subjects.codes, [subjects.values.index(s) for s in found if s in subjects.values]
            )
            if not (is_settled or known[owners == number].any()):
                unsure |= owners == number
    by_name = table.remember("people by name", lambda: same_subjects(table))
    return Person(known, (by_name == by_name[row]) & ~known, unsure)


def same_body(table: ShapeColumns, row: int) -> list[int]:
    """Find the rows of other collections that are this row's very vertebra: on the same image, or in a pack."""
    images = table.categories(IMAGE_COLUMN)
    near = (images.codes == images.codes[row]) & ~images.missing
    if any(has_codes(member.store) for member in table.members):
        near |= _known_people(table) == _known_people(table)[row]
    rows = np.flatnonzero(near & table.present & (table.member_numbers != table.member_numbers[row])).tolist()
    if not rows or (own := _fingerprint(table, row)) is None:
        return []
    return [each for each in rows if (other := _fingerprint(table, each)) and own.is_same_body(other)]


def _known_people(table: ShapeColumns) -> Array:
    return table.remember("known people", lambda: same_subjects(table, by_name=False))


def _fingerprint(table: ShapeColumns, row: int) -> BodyFingerprint | None:
    [shape_id] = table.ids([row])
    return table.collection_at(row).grades.fingerprints([shape_id]).get(shape_id)


def portable(table: ShapeColumns, query: Query) -> Query:
    """Give a query a sketch in place of its shape, if that is in no collection that the query names."""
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
