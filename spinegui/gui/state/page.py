"""One search as the window shows it, made on a worker thread. Nothing here knows Qt."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from spinegui.collection import ShapeTable
from spinegui.geometry.contour import Contour
from spinegui.gui.state.members import Members
from spinegui.gui.state.open_film import OpenShape
from spinegui.gui.state.tiles import Extras, Tile, tiles_at
from spinegui.records import Array, Facing, Progress, Query, Sketch
from spinegui.search.engine import run_query
from spinegui.search.results import SearchResult
from spinegui.store.upright import sketch_of


@dataclass(frozen=True, eq=False)
class Origin:
    """The outline that is searched from."""

    body: OpenShape
    sketched: Contour | None = None
    """The user's sketch, which stands in for the body's own contour."""
    neighbour: Sketch | None = None
    """The other side of its disc, for an outline that is stored nowhere."""

    @property
    def contour(self) -> Contour:
        return self.sketched or self.body.contour

    @cached_property
    def as_drawn(self) -> OpenShape:
        """The body with the outline that is searched by. No corner of a sketch is a guess."""
        if self.sketched is None:
            return self.body
        return replace(self.body, shape=replace(self.body.shape, unclear=frozenset()), contour=self.sketched)

    @property
    def side(self) -> Facing:
        """Where anterior is on every thumbnail."""
        return self.body.shape.film.shown_facing or "right"

    def renewed(self) -> "Origin | None":
        """Read this origin again, or give None if it has been deleted. An edit of the outline ends its sketch."""
        if (collection := self.body.collection) is None:
            return self
        for shape in collection.shapes([self.body.id]):
            body = OpenShape.of(shape, collection)
            return Origin(body, self.sketched if body.appearance == self.body.appearance else None)
        return None

    def complete(self, query: Query, table: ShapeTable) -> Query:
        """Put this outline into a query, and drop the marks of shapes that the table no longer has."""
        collection, shape_id = self.body.collection, self.body.id
        right, wrong = (
            tuple(key for key in keys if table.row(key) is not None)
            for keys in (query.relevant, query.irrelevant)
        )
        sketched = self.sketched or collection is None
        return replace(
            query,
            shape_id=shape_id if collection is None else table.key(collection, shape_id),
            sketch=replace(sketch_of(self.contour), neighbour=self.neighbour) if sketched else None,
            relevant=right,
            irrelevant=wrong,
        )


@dataclass(frozen=True, eq=False)
class Page:
    """A search's result, with the tiles that show it."""

    origin: Origin
    portable: Query
    """The query as it is saved, and as any other program would put it."""
    result: SearchResult
    tiles: list[Tile]
    """The query, then the matches by rank."""
    extras: Extras
    preview: bool
    """Whether the matches come from the tree, because the exact search cannot keep up with the drag."""
    dragging: bool
    background: Array | None = None
    rankings: Mapping[str, tuple[SearchResult, list[Tile]]] = field(default_factory=dict)
    """The exact and the indexed result with their tiles, when the two are compared."""

    @property
    def table(self) -> ShapeTable:
        return self.result.table


def make_page(
    members: Members,
    origin: Origin,
    query: Query,
    extras: Extras,
    dragging: bool,
    preview: bool,
    progress: Progress,
) -> Page:
    """Run a query, and read the tiles of its result."""
    table = members.table(progress, origin.body.collection)
    query = origin.complete(query, table)
    result = run_query(table, replace(query, mode="indexed") if preview else query)
    tiles = _tiles(origin, result, extras)
    rankings: dict[str, tuple[SearchResult, list[Tile]]] = {}
    if extras.pre_indexing and not preview:
        other = run_query(table, replace(query, mode="exact" if query.mode == "indexed" else "indexed"))
        rankings = {query.mode: (result, tiles), other.query.mode: (other, _tiles(origin, other, extras))}
    background = None if dragging else result.background()
    preview = preview and result.mode == "indexed"
    return Page(origin, table.portable(query), result, tiles, extras, preview, dragging, background, rankings)


def _tiles(origin: Origin, result: SearchResult, extras: Extras) -> list[Tile]:
    spans, own = result.query.spans, [] if result.query_row is None else [result.query_row]
    tiles = tiles_at(result.table, [*result.rows, *own], spans, extras)
    query = (tiles.pop() if own else None) or Tile(origin.body, spans)
    matches = [
        replace(tile, spans=match.spans, match=match)
        for match, tile in zip(result, tiles, strict=True)
        if tile
    ]
    place = "" if result.query_is_outside else query.collection_name
    return [replace(query, body=origin.as_drawn, key="", collection_name=place), *matches]
