"""Bending the query into the shape that the user has in mind. Stored outlines do not change."""

from collections.abc import Iterable

from spinegui.errors import InputError
from spinegui.geometry.sketches import bend
from spinegui.gui.film.tools.edit_tool import BendingTool
from spinegui.gui.film.tools.span_tool import SpanTool, origin_for
from spinegui.gui.film.tools.tool import Gesture, Pointer, QueryDrag
from spinegui.gui.film.view import FilmView
from spinegui.gui.state.open_film import OpenShape
from spinegui.gui.state.page import Origin


class SketchDrag(QueryDrag):
    """Bends the query's sketch. The view draws that, so there is nothing to paint here."""

    def __init__(
        self, view: FilmView, body: OpenShape, position: float, start: Pointer, reach: float
    ) -> None:
        super().__init__(view)
        self._position, self._reach = position, reach
        self._start = view.camera.to_upright(start.at)
        self._origin = origin_for(view, body)
        view.workspace.choose(body.id)

    def move(self, pointer: Pointer) -> None:
        origin = self._origin
        offset = (self._view.camera.to_upright(pointer.at) - self._start) / origin.contour.depth
        try:
            sketched = bend(origin.contour, self._position, offset, self._reach, origin.body.shape.corrected)
        except InputError:
            return  # The sketch stays as it last was before the outline crossed itself.
        self._view.search.ask(Origin(origin.body, sketched), dragging=True)


class SketchTool(BendingTool):
    """Bends the query's outline, and searches as it changes."""

    hint = (
        "Drag an outline into the shape you have in mind; [ and ] change the reach. Nothing stored changes."
    )

    def bodies(self) -> Iterable[OpenShape]:
        return SpanTool(self.view).bodies()

    def drag(self, start: Pointer) -> Gesture | None:
        self.reset()
        hit = self.outline_at(start)
        return SketchDrag(self.view, *hit, start, self.bend_reach) if hit else None
