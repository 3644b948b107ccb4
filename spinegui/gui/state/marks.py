"""The matches that the user has marked right or wrong, for each shape and part. Nothing here knows Qt."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from spinegui.geometry.span_names import same_part, spans_words
from spinegui.gui.state.open_film import OpenShape
from spinegui.gui.state.page import Origin
from spinegui.records import Query, Span


@dataclass(eq=False)
class MarkSet:
    """The marks on the matches of one part of one shape."""

    origin: Origin
    query: Query
    marks: dict[str, bool]
    kept: bool = False
    """They are in a saved query or an export."""

    @property
    def title(self) -> str:
        return f"the {spans_words(self.query.spans)} of {self.origin.body.shape.label}"


class Marks:
    """All the sets of marks that the user has made in this collection."""

    def __init__(self) -> None:
        self._sets: list[MarkSet] = []

    def __iter__(self) -> Iterator[MarkSet]:
        return iter(self._sets)

    def on(self, body: OpenShape, spans: Sequence[Span]) -> MarkSet | None:
        return next(
            (s for s in self if body.same_as(s.origin.body) and same_part(s.query.spans, spans)), None
        )

    def put(self, origin: Origin, query: Query, marks: Mapping[str, bool]) -> None:
        if (held := self.on(origin.body, query.spans)) is None:
            self._sets.append(MarkSet(origin, query, dict(marks)))
        else:
            held.origin, held.query, held.marks, held.kept = origin, query, dict(marks), False
        self._sets = [each for each in self if each.marks]
