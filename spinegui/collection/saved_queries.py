"""Queries kept in the collection under a name, with their marks."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

from spinegui.editing.history import History
from spinegui.errors import CollectionError, QueryError
from spinegui.geometry.span_names import same_part
from spinegui.records import Query, Shape, Span, query_from_settings, query_settings
from spinegui.store.grades import timestamp
from spinegui.store.rows import no_such_shape, outline_digest, read_shapes
from spinegui.store.store import Store, put, to_json
from spinegui.table.shape_table import ShapeTable

MarksByPart = Mapping[tuple[Span, ...], Mapping[str, bool]]


@dataclass(frozen=True)
class SavedQuery:
    """A query as it was kept, with its marks."""

    name: str
    query: Query
    marks: Mapping[str, bool]
    """Shape id to True (right) or False (wrong). The query holds those that it was refined with."""
    time: str
    remarks: tuple[str, ...]
    """What has changed since it was saved."""
    other_marks: MarksByPart = field(default_factory=dict)
    """Those that were made on other parts of the same shape, by their spans."""

    def marks_on(self, spans: Sequence[Span]) -> Mapping[str, bool]:
        """Give the marks that were made on this part."""
        parts = [(self.query.spans, self.marks), *self.other_marks.items()]
        return next((marks for judged, marks in parts if same_part(judged, spans)), {})


class SavedQueries:
    """A collection's saved queries, by name."""

    def __init__(
        self, store: Store, history: History, table_for: Callable[[Iterable[str]], ShapeTable]
    ) -> None:
        self._table_for = table_for
        self._store = store
        self._history = history

    def names(self) -> list[str]:
        return [row[0] for row in self._store.select("SELECT name FROM queries ORDER BY name COLLATE NOCASE")]

    def save(
        self,
        name: str,
        query: Query,
        marks: Mapping[str, bool] | None = None,
        other_marks: MarksByPart | None = None,
    ) -> None:
        """Keep a query with its marks. It replaces any of that name, which undo brings back."""
        if not (name := name.strip()):
            raise QueryError("A saved query needs a name.")
        used = dict.fromkeys(query.relevant, True) | dict.fromkeys(query.irrelevant, False)
        if (outline := self._outline_digest(query)) is None:
            raise no_such_shape(self._store, query.shape_id)
        with self._history.recording("Save query", {("queries", "name"): [name]}) as db:
            row = {
                "name": name,
                "query": to_json(query_settings(query)),
                "marks": to_json(used if marks is None else dict(marks)),
                "other_marks": to_json(
                    [
                        [[*map(asdict, spans)], dict(made)]
                        for spans, made in (other_marks or {}).items()
                        if made
                    ]
                ),
                "outline": outline,
                "time": timestamp(),
            }
            put(db, "queries", [row])

    def get(self, name: str) -> SavedQuery:
        rows = self._store.select("SELECT * FROM queries WHERE name = ?", (name,))
        if not rows:
            names = ", ".join(self.names()) or "none"
            raise QueryError(f"There is no saved query {name!r}. The saved ones are: {names}.")
        query, marks = query_from_settings(json.loads(rows[0]["query"])), json.loads(rows[0]["marks"])
        others = {
            tuple(Span(**span) for span in spans): made for spans, made in json.loads(rows[0]["other_marks"])
        }
        try:
            outline = self._outline_digest(query)
        except CollectionError as error:  # Another collection that it searches is out of reach.
            return SavedQuery(name, query, marks, rows[0]["time"], (str(error),), others)
        remarks = []
        if outline != rows[0]["outline"]:
            change = "been deleted" if outline is None else "changed"
            remarks.append(f"The outline of {query.shape_id} has {change} since this query was saved.")
        marked = {*marks, *query.relevant, *query.irrelevant}.union(*others.values())
        kept = set(self._shapes(query, marked))
        if gone := sorted(marked - kept):
            remarks.append(f"Marked shapes that have been deleted since: {', '.join(gone)}.")
        query = replace(
            query,
            relevant=tuple(i for i in query.relevant if i in kept),
            irrelevant=tuple(i for i in query.irrelevant if i in kept),
        )
        return SavedQuery(
            name,
            query,
            {i: marks[i] for i in marks if i in kept},
            rows[0]["time"],
            tuple(remarks),
            {spans: {i: made[i] for i in made if i in kept} for spans, made in others.items()},
        )

    def delete(self, name: str) -> None:
        self.get(name)
        with self._history.recording("Delete saved query", {("queries", "name"): [name]}) as db:
            db.execute("DELETE FROM queries WHERE name = ?", (name,))

    def _outline_digest(self, query: Query) -> str | None:
        """Digest all that decides the query's form; None if its shape is gone. A sketch carries its own."""
        shapes = self._shapes(query, [query.shape_id])
        if query.sketch:
            return ""
        for shape in shapes.values():
            return outline_digest(shape)
        return None

    def _shapes(self, query: Query, keys: Iterable[str]) -> dict[str, Shape]:
        """Read the shapes of those keys that exist, here or in another collection that the query searches."""
        if not query.within:
            return {shape.id: shape for shape in read_shapes(self._store, "id", keys)}
        table = self._table_for(query.within)
        rows = {key: row for key in keys if (row := table.row(key)) is not None}
        return {
            key: shape for key, shape in zip(rows, table.shapes(list(rows.values())), strict=True) if shape
        }
