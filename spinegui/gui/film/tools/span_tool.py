"""Choosing the query: drag along an outline, click its two ends, or move a handle."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from spinegui.geometry.contour import Contour
from spinegui.gui.film import overlay
from spinegui.gui.film.tools.disc_drag import SIDES, DiscDrag, above_gap, disc_crossed, disc_spans
from spinegui.gui.film.tools.new_outlines import add_missed_body
from spinegui.gui.film.tools.tool import Gesture, Pointer, QueryDrag, Tool
from spinegui.gui.film.view import FilmView
from spinegui.gui.shell import drawing, theme
from spinegui.gui.state.open_film import OpenShape
from spinegui.gui.state.page import Origin
from spinegui.records import MIN_SPAN, Span

_ACROSS = 0.4
"""How far along its first outline a drag across a disc may stray."""


def span_from(fixed: float, travel: float, weight: float = 1.0) -> Span:
    """Make the span that runs `travel` from a position, either way. Its ends are in hundredths, as shown."""
    length = max(round(abs(travel), 2), MIN_SPAN)
    if length >= 4:
        return Span(0.0, 4.0, weight)
    start = round(round(fixed, 2) - (length if travel < 0 else 0), 2) % 4
    return Span(round(start, 2), round(round(start + length, 2) % 4, 2) or 4.0, weight)


def shorter_span(contour: Contour, one: float, other: float) -> Span:
    ways = span_from(one, (other - one) % 4), span_from(one, -((one - other) % 4))
    return min(ways, key=lambda span: np.linalg.norm(np.diff(contour.path(span), axis=0), axis=1).sum())


def origin_for(view: FilmView, body: OpenShape) -> Origin:
    """The origin of a search from this body, with any sketch that has been made of it."""
    origin = view.search.origin
    if origin and origin.sketched and body is origin.as_drawn:
        return origin
    return Origin(body)


class SpanDrag(QueryDrag):
    """Moves one end of a span with the pointer round the outline, past position 0 too."""

    def __init__(
        self,
        view: FilmView,
        body: OpenShape,
        spans: tuple[Span, ...],
        slot: int,
        fixed: float,
        travel: float,
        start: Pointer | None = None,
    ) -> None:
        """Start on the span `slot`, whose other end is `fixed`. With a `start`, it may turn out to cross a disc."""
        super().__init__(view)
        self._start = None if start is None else view.camera.to_upright(start.at)
        self._body, self._spans, self._slot = body, spans, slot
        self._fixed, self._travel = fixed, travel
        self._origin = origin_for(view, body)
        self._asked: tuple[Span, ...] = ()
        view.workspace.choose(body.id)

    def move(self, pointer: Pointer) -> None:
        film, point = self._view.film, self._view.camera.to_upright(pointer.at)
        position, _ = self._body.contour.nearest(point)
        self._travel += (position - self._fixed - self._travel + 2) % 4 - 2
        slot, spans = self._slot, self._spans
        span = span_from(self._fixed, self._travel, spans[slot].weight if slot < len(spans) else 1.0)
        spans = (*spans[:slot], span, *spans[slot + 1 :])
        # Down the anterior wall and on past its end is a long span, not a disc.
        if film and self._start is not None and abs(self._travel) < _ACROSS:
            disc = disc_crossed(film, self._body, self._start, point)
            spans = disc_spans(disc) if disc else spans
        if spans != self._asked:
            self._asked = spans
            self._view.search.ask(self._origin, dragging=True, spans=spans)


class SpanTool(Tool):
    """Chooses the query by drags and clicks on outlines."""

    hint = "Drag along an outline or across a disc. A click inside a body searches from it, and outlines it if need be."
    shows_facts = True

    def __init__(self, view: FilmView) -> None:
        super().__init__(view)
        self._anchor: tuple[OpenShape, float] | None = None
        self._under: tuple[OpenShape, float] | None = None

    def bodies(self) -> Iterable[OpenShape]:
        query = self.view.query_body()
        return [query if query and body.id == query.id else body for body in super().bodies()]

    def drag(self, start: Pointer) -> Gesture | None:
        self.reset()
        spans = self.view.search.query.spans
        if (
            (handle := self._handle_at(start)) is not None
            and not start.shift
            and (query := self.view.query_body())
        ):
            span = spans[handle // 2]
            fixed, travel = (span.start, span.length) if handle % 2 else (span.end, -span.length)
            return SpanDrag(self.view, query, spans, handle // 2, fixed, travel)
        if hit := self.outline_at(start):
            kept = self._kept(hit[0], start)
            return SpanDrag(self.view, hit[0], kept, len(kept), hit[1], 0.0, None if kept else start)
        if (film := self.view.film) and self.bodies():
            if (body := self.body_at(start)) and any(film.across(body, disc) for disc in SIDES):
                return DiscDrag(self.view, film, origin_for(self.view, body), start, None)
            if body := above_gap(film, self.view.camera.to_upright(start.at)):
                return DiscDrag(self.view, film, Origin(body), start, "below")
        return None

    def click(self, pointer: Pointer) -> None:
        anchor, self._anchor = self._anchor, self.outline_at(pointer)
        if (body := self.body_at(pointer)) is None:
            add_missed_body(self.view, self.view.camera.to_pixels(pointer.at))
            return
        self.view.workspace.choose(body.id)
        if self._anchor is None:
            self.view.search.ask(origin_for(self.view, body))
        elif anchor and anchor[0].id == body.id:
            span, self._anchor = shorter_span(body.contour, anchor[1], self._anchor[1]), None
            self.view.search.ask(origin_for(self.view, body), spans=(*self._kept(body, pointer), span))

    def hover(self, pointer: Pointer) -> Qt.CursorShape:
        was, self._under = self._under, self.outline_at(pointer)
        if was or self._under:
            self.view.update()
        if self._handle_at(pointer) is not None:
            self._under = None
            return Qt.CursorShape.SizeAllCursor
        return Qt.CursorShape.PointingHandCursor if self._under else self.cursor

    def reset(self) -> None:
        self._anchor = self._under = None

    def paint(self, painter: QPainter) -> None:
        camera, anchor, under = self.view.camera, self._anchor, self._under
        if anchor and under and anchor[0].id == under[0].id:
            span = shorter_span(anchor[0].contour, anchor[1], under[1])
            overlay.paint_spans(painter, camera, anchor[0], [span], theme.ON_FILM, handles=False)
        for body, position in filter(None, (anchor, under)):
            drawing.dots(painter, camera.from_upright(body.contour.points_at([position])), theme.ON_FILM, 4)

    def _kept(self, body: OpenShape, pointer: Pointer) -> tuple[Span, ...]:
        """The spans that a new one on this body is added to."""
        query, asked = self.view.query_body(), self.view.search.query
        return asked.spans if pointer.shift and query and query.id == body.id and not asked.disc else ()

    def _handle_at(self, pointer: Pointer) -> int | None:
        if self.view.search.query.disc or not (self.bodies() and (query := self.view.query_body())):
            return None
        ends = [end for span in self.view.search.query.spans for end in (span.start, span.end)]
        return pointer.nearest(self.view.camera.from_upright(query.contour.points_at(ends)))
