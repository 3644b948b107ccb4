"""Bending the query into the shape that the user has in mind. Stored outlines do not change."""

from collections.abc import Iterable

import numpy as np

from spinegui.errors import InputError
from spinegui.geometry.cleaning import clean_outline
from spinegui.geometry.contour import CORNERS, Contour
from spinegui.geometry.editing import densify
from spinegui.geometry.landmarks import find_landmarks
from spinegui.geometry.outlines import Outlines
from spinegui.gui.film.view import FilmView
from spinegui.gui.state.open_film import Body
from spinegui.gui.state.page import Origin
from spinegui.gui.tools.edit_tool import SOFT_VERTICES, Bend, BendingTool
from spinegui.gui.tools.span_tool import SpanTool, origin_for
from spinegui.gui.tools.tool import Gesture, Pointer
from spinegui.records import Array


def bent_contour(before: Array, landmarks: Array, after: Array, keep: frozenset[int]) -> Contour:
    """The contour of a ring whose vertices have moved. Raises InputError if it now crosses itself.

    Landmarks are found again, so that 8 goes to the tip of a spur that has been pulled out. They are
    carried along instead where a user has placed them (`keep`), or if the corners would be renamed.
    """
    nearest = np.linalg.norm(before - landmarks[:, None], axis=2).argmin(axis=1)
    carried = Contour(clean_outline(after), landmarks + (after - before)[nearest])
    found = find_landmarks(Outlines.of([carried.ring]), np.zeros(1, np.int64), [None])[0]
    apart = np.linalg.norm(found[CORNERS, None] - carried.landmarks[CORNERS], axis=2)
    if (apart.argmin(axis=1) != np.arange(4)).any():
        return carried
    placed = [number - 1 for number in keep]
    found[placed] = carried.landmarks[placed]
    return Contour(carried.ring, found)


class SketchDrag(Bend):
    def __init__(self, view: FilmView, body: Body, start: Pointer, softness: float) -> None:
        contour, search = body.contour, view.search
        ring = densify(contour.ring, SOFT_VERTICES) if len(contour.ring) < 2 * SOFT_VERTICES else contour.ring
        super().__init__(view, ring, start, softness * contour.depth, lambda ring: search.run())
        self._origin, self._was = origin_for(view, body), (search.origin, search.query)
        view.workspace.choose(body.id)

    def move(self, pointer: Pointer) -> None:
        super().move(pointer)
        origin = self._origin
        try:
            bent = bent_contour(self.before, origin.contour.landmarks, self.ring, origin.body.shape.corrected)
        except InputError:
            return  # The sketch stays as it last was before the outline crossed itself.
        self._view.search.ask(Origin(origin.owner, origin.body, bent), dragging=True)

    def cancel(self) -> None:
        self._view.search.restore(*self._was)

    def paint(self, painter: object) -> None:
        """The view draws the query's sketch."""


class SketchTool(BendingTool):
    hint = (
        "Drag an outline into the shape you have in mind; [ and ] change the reach. Nothing stored changes."
    )

    def bodies(self) -> Iterable[Body]:
        return SpanTool(self.view).bodies()

    def drag(self, start: Pointer) -> Gesture | None:
        self.reset()
        hit = self.outline_at(start)
        return SketchDrag(self.view, hit[0], start, self.softness) if hit else None
