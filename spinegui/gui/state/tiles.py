"""Rows of a table of shapes, as the thumbnails show them. Made on worker threads; nothing here knows Qt."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from spinegui.collection import Match, ShapeTable
from spinegui.gui.state.members import collection_of
from spinegui.gui.state.open_film import OpenShape
from spinegui.records import Disc, Span, Value
from spinegui.store.grades import Grade
from spinegui.table.crop_square import Square, body_square, disc_square
from spinegui.table.keys import Rows, as_rows

_KEPT_BODIES = 4000


@dataclass(frozen=True)
class Extras:
    """What is wanted beside the matches."""

    attribute: str | None = None
    pre_indexing: bool = False
    grades: bool = False


@dataclass(frozen=True, eq=False)
class Tile:
    """One thumbnail: a body or a disc, with what is picked out on it and said of it."""

    body: OpenShape
    spans: tuple[Span, ...]
    key: str = ""
    """Its shape's key in the table. The query's is empty, so that it is never taken for a match."""
    row: int | None = None
    """None for a sketch of no stored shape."""
    match: Match | None = None
    partner: OpenShape | None = None
    """For a disc, the body on its other side."""
    value: Value | None = None
    grades: Sequence[Grade] = ()
    collection_name: str = ""

    @property
    def is_query(self) -> bool:
        return not self.key

    @property
    def disc(self) -> Disc | None:
        return self.spans[0].disc if self.partner else None

    @property
    def bodies(self) -> tuple[OpenShape, ...]:
        """Its body, or the two of a disc from the top down."""
        if self.partner is None:
            return (self.body,)
        return (self.body, self.partner) if self.disc == "below" else (self.partner, self.body)

    @property
    def stretches(self) -> list[tuple[OpenShape, Span]]:
        """The spans to pick out, each with the body that it is on."""
        across = [(self.partner, self.spans[0].opposite)] if self.partner else []
        return [*((self.body, span) for span in self.spans), *across]

    @cached_property
    def square(self) -> Square:
        """What its thumbnail shows."""
        contours = [body.contour for body in self.bodies]
        return disc_square(*contours) if self.partner else body_square(*contours)


def tiles_at(table: ShapeTable, rows: Rows, spans: tuple[Span, ...], extras: Extras) -> list[Tile | None]:
    """Make the tiles of some rows; None for a shape that has been deleted since the table was made."""
    own = as_rows(rows).tolist()
    across = table.neighbours(disc)[own].tolist() if spans and (disc := spans[0].disc) else [-1] * len(own)
    bodies = _bodies_at(table, [*own, *(row for row in across if row >= 0)])
    name = extras.attribute
    values = (
        table.values(name, own)
        if name and name in (*table.names, "unusual", "excluded")
        else [None] * len(own)
    )
    grades = _grades_of([body for row in own if (body := bodies[row])] if extras.grades else [])
    places = [table.collection_names[number] for number in table.member_numbers[own].tolist()]
    return [
        Tile(body, spans, key, row, None, bodies.get(other), value, grades.get(body, ()), place)
        if (body := bodies[row])
        else None
        for row, other, key, value, place in zip(own, across, table.keys(own), values, places, strict=True)
    ]


def _bodies_at(table: ShapeTable, rows: list[int]) -> dict[int, OpenShape | None]:
    """Read the rows' bodies. They are kept with the table, since a drag meets the same ones again and again."""
    kept: dict[int, OpenShape | None] = table.remember("bodies", dict)
    found = {row: body for row in rows if (body := kept.get(row))}
    unread = [row for row in rows if row not in found]
    fresh = {
        row: OpenShape.of(shape, collection_of(table, table.member_numbers[row])) if shape else None
        for row, shape in zip(unread, table.shapes(unread), strict=True)
    }
    if len(kept) > _KEPT_BODIES + len(rows):
        kept.clear()
    kept |= fresh
    return fresh | found


def _grades_of(bodies: Sequence[OpenShape]) -> dict[OpenShape, list[Grade]]:
    grades: dict[OpenShape, list[Grade]] = {}
    for collection in {body.collection for body in bodies}:
        own = {body.id: body for body in bodies if body.collection is collection}
        for grade in collection.grades.of(list(own)) if collection is not None else ():
            if grade.value is not None:
                grades.setdefault(own[grade.shape], []).append(grade)
    return grades
