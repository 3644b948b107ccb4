"""One search as the window shows it, made on a worker thread. Nothing here knows Qt."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from spinegui.collection import Collection, Match, Result
from spinegui.collection.catalogue import Catalogue
from spinegui.collection.grading import Grade
from spinegui.collection.upright import sketch_of
from spinegui.geometry.contour import Contour
from spinegui.gui.state.open_film import Body
from spinegui.gui.state.twins import Twins
from spinegui.records import Array, Facing, Progress, Query, Span, Value

_KEPT_BODIES = 4000


@dataclass(frozen=True, eq=False)
class Origin:
    """The outline that is searched from."""

    body: Body
    bent: Contour | None = None
    """The user's sketch, which stands in for the body's own contour."""
    twin: str | None = None
    """For a shape on a loose film, the same vertebra in the searched collection."""

    @property
    def contour(self) -> Contour:
        return self.bent or self.body.contour

    @cached_property
    def as_drawn(self) -> Body:
        return replace(self.body, contour=self.bent) if self.bent else self.body

    @property
    def side(self) -> Facing:
        """Where anterior is on every thumbnail."""
        return self.body.shape.film.shown_facing or "right"

    def name_in(self, searched: Collection | None) -> str:
        """A loose film's shape may have the id of another in the collection, and must not be taken for it."""
        loose = self.body.collection is not None and self.body.collection is not searched
        return f"{self.body.id} (not in the collection)" if loose else self.body.id

    def complete(self, query: Query, searched: Collection) -> Query:
        """`query` for this outline. One that the searched collection does not hold travels as a sketch."""
        stored = self.body.collection is searched and self.bent is None
        return replace(
            query,
            shape_id=self.twin or self.name_in(searched),
            sketch=None if stored else sketch_of(self.contour),
        )


@dataclass(frozen=True)
class Extras:
    """What is wanted beside the matches."""

    attribute: str | None = None
    pre_indexing: bool = False
    grades: bool = False


@dataclass(frozen=True, eq=False)
class Tile:
    body: Body
    spans: tuple[Span, ...]
    match: Match | None = None
    """None for the query."""
    value: Value | None = None
    grades: Sequence[Grade] = ()

    @property
    def key(self) -> str | None:
        """The same from page to page. The query's id may be a match's too, if its film is loose."""
        return self.match.shape_id if self.match else None


@dataclass(frozen=True, eq=False)
class Page:
    origin: Origin
    result: Result
    tiles: list[Tile]
    """The query, then the matches by rank."""
    extras: Extras
    preview: bool
    """From the tree, because the exact search cannot keep up with the drag."""
    background: Array | None = None
    rankings: Mapping[str, tuple[Result, list[Tile]]] = field(default_factory=dict)
    """By mode, when both are wanted."""


class PageMaker:
    """Keeps the bodies that it has read, since a drag meets the same ones again and again."""

    def __init__(self) -> None:
        self._catalogue: Catalogue | None = None
        self._bodies: dict[str, Body] = {}
        self._twins = Twins()

    def make(
        self,
        collection: Collection,
        origin: Origin,
        query: Query,
        extras: Extras,
        dragging: bool,
        preview: bool,
        progress: Progress,
    ) -> Page | None:
        """None if the query's shape no longer exists."""
        if not dragging and origin.body.collection is not None:
            if not (shapes := list(origin.body.collection.shapes([origin.body.id]))):
                return None
            body = Body.of(shapes[0], origin.body.collection)
            origin = Origin(body, origin.bent if body.form == origin.body.form else None)
        catalogue = collection.catalogue(progress)
        if origin.body.collection is not collection:
            origin = replace(origin, twin=self._twins.find(origin.body.shape, collection, catalogue))
        query = origin.complete(without_deleted(query, catalogue), collection)
        result = collection.run(replace(query, mode="indexed") if preview else query, progress)
        tiles = self._tiles(collection, origin, result, extras)
        rankings: dict[str, tuple[Result, list[Tile]]] = {}
        if extras.pre_indexing and not preview:
            other = collection.run(
                replace(query, mode="exact" if query.mode == "indexed" else "indexed"), progress
            )
            rankings[query.mode] = (result, tiles)
            rankings[other.query.mode] = (other, self._tiles(collection, origin, other, extras))
        background = None if dragging else result.background()
        return Page(origin, result, tiles, extras, preview and result.mode == "indexed", background, rankings)

    def _tiles(self, collection: Collection, origin: Origin, result: Result, extras: Extras) -> list[Tile]:
        catalogue = result.scorer.catalogue
        if catalogue is not self._catalogue or len(self._bodies) > _KEPT_BODIES + len(result):
            self._catalogue, self._bodies = catalogue, {}
        ids = [match.shape_id for match in result]
        unread = [shape_id for shape_id in ids if shape_id not in self._bodies]
        self._bodies |= (
            {shape.id: Body.of(shape, collection) for shape in collection.shapes(unread)} if unread else {}
        )
        own = [origin.body.id] if origin.body.collection is collection else []
        values: dict[str, Value | None] = {}
        if extras.attribute in catalogue.names:
            values = dict(zip(ids, result.values(extras.attribute), strict=True))
            values |= dict(zip(own, collection.values(extras.attribute, own), strict=True))
        grades = _by_shape(collection.grades.of([*own, *ids]) if extras.grades else ())

        if extras.grades and origin.body.collection is not None and not own:
            grades[result.query.shape_id] = _by_shape(origin.body.collection.grades.of([origin.body.id])).get(
                origin.body.id, []
            )

        def tile(body: Body, spans: tuple[Span, ...], match: Match | None) -> Tile:
            name = match.shape_id if match else result.query.shape_id
            return Tile(body, spans, match, values.get(name), grades.get(name, ()))

        matches = [tile(self._bodies[m.shape_id], m.spans, m) for m in result if m.shape_id in self._bodies]
        return [tile(origin.as_drawn, result.query.spans, None), *matches]


def without_deleted(query: Query, catalogue: Catalogue) -> Query:
    right, wrong = (
        tuple(i for i in ids if catalogue.row(i) is not None) for ids in (query.relevant, query.irrelevant)
    )
    return replace(query, relevant=right, irrelevant=wrong)


def _by_shape(grades: Iterable[Grade]) -> dict[str, list[Grade]]:
    by_shape: dict[str, list[Grade]] = {}
    for grade in grades:
        if grade.value is not None:
            by_shape.setdefault(grade.shape, []).append(grade)
    return by_shape
