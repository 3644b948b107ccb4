"""Making an outline: by four clicks that snap to the bone, or as a polygon."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from spinegui.collection import Collection
from spinegui.errors import InputError
from spinegui.geometry.cleaning import clean_outline
from spinegui.geometry.frames import upright_matrix
from spinegui.gui import drawing, theme
from spinegui.gui.film.view import FilmView
from spinegui.gui.state.open_film import Body, OpenFilm
from spinegui.gui.state.page import Origin
from spinegui.gui.tools.span_tool import SpanTool
from spinegui.gui.tools.tool import Gesture, Pointer, Tool
from spinegui.records import Array, Source

_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def snapped(film: OpenFilm, corners: Array, pins: Array | None = None) -> Array:
    """The bone's edge between four corners, all in image pixels. For a worker thread."""
    from spinegui.imaging.tracing import trace_outline

    assert film.picture is not None
    pins = np.empty((0, 2)) if pins is None else pins
    return trace_outline(film.picture.radiograph.pixels, corners, upright_matrix(film.film), pins)


class PointsTool(Tool):
    """Gathers clicks, in image pixels. Backspace takes back the last."""

    cursor = Qt.CursorShape.CrossCursor
    joined = False

    def __init__(self, view: FilmView) -> None:
        super().__init__(view)
        self.points: list[Array] = []
        self._pointer: Pointer | None = None

    def click(self, pointer: Pointer) -> None:
        self.points.append(self.view.camera.to_pixels(pointer.at))

    def take(self) -> Array:
        points, self.points = self.points, []
        return np.array(points)

    def hover(self, pointer: Pointer) -> Qt.CursorShape:
        self._pointer = pointer
        if self.joined and self.points:
            self.view.update()
        return self.cursor

    def takes(self, key: Qt.Key) -> bool:
        return key == Qt.Key.Key_Backspace or (bool(self.points) and key in _ENTER)

    def key(self, key: Qt.Key) -> None:
        if key == Qt.Key.Key_Backspace:
            del self.points[-1:]

    def reset(self) -> None:
        self.points, self._pointer = [], None

    def paint(self, painter: QPainter) -> None:
        if self.points:
            points = self.view.camera.from_pixels(np.array(self.points))
            if self.joined:
                drawing.line(
                    painter,
                    np.vstack([points, *([self._pointer.at] if self._pointer else [])]),
                    theme.MATCH,
                    1.5,
                )
            drawing.dots(painter, points, theme.MATCH, 3.5)


class NewOutlineTool(PointsTool):
    def click(self, pointer: Pointer) -> None:
        film = self.view.film
        if not (film and film.picture):
            self.view.workspace.say("There is no image here to outline on.")
        elif film.film.facing is None:
            self.view.workspace.say("First say on which side the patient's front lies, above the film.")
        elif self.points and np.linalg.norm(self.view.camera.from_pixels(self.points[-1]) - pointer.at) < 3:
            return  # The second half of a double click.
        else:
            super().click(pointer)

    def drag(self, start: Pointer) -> Gesture | None:
        """Between outlines, a drag along one searches, so the tool need not be put down."""
        return None if self.points else SpanTool(self.view).drag(start)

    def add(self, outline: Callable[[OpenFilm], Array], source: Source) -> None:
        film, workspace = self.view.film, self.view.workspace
        assert film is not None

        def work(collection: Collection) -> Body:
            return Body.of(
                collection.shape(collection.edit.add_shape(film.film.id, outline(film), source=source)),
                collection,
            )

        def added(body: Body) -> None:
            level = (
                f"as {body.shape.level}; F2 changes the level"
                if body.shape.level
                else "without a level; F2 sets one"
            )
            workspace.say(f"Outlined {level}. Drag along it to search by another part.")
            workspace.choose(body.id)
            self.view.search.ask(Origin(body))

        workspace.edit(work, added)


class CornerTool(NewOutlineTool):
    hint = "Click the body's four corners in any order, on a spur's tip where there is one. Backspace takes one back."

    def click(self, pointer: Pointer) -> None:
        super().click(pointer)
        if len(self.points) == 4:
            corners = self.take()
            self.add(lambda film: snapped(film, corners), "traced")


class PolygonTool(NewOutlineTool):
    hint = (
        "Click round the body. Enter, a double click or the first point finishes. Backspace takes one back."
    )
    joined = True

    def click(self, pointer: Pointer) -> None:
        first = self.view.camera.from_pixels(np.array(self.points[:1]).reshape(-1, 2))
        if pointer.nearest(first) is None or not self._close():
            super().click(pointer)

    def double_click(self, pointer: Pointer) -> bool:
        last = self.view.camera.from_pixels(np.array(self.points[-1:]).reshape(-1, 2))
        return pointer.nearest(last) is not None and self._close()

    def key(self, key: Qt.Key) -> None:
        if key in _ENTER:
            self._close()
        super().key(key)

    def _close(self) -> bool:
        if len(self.points) < 4 or self.view.film is None:
            return False
        # Checked here, so that a polygon that crosses itself can be corrected and need not be drawn again.
        try:
            clean_outline(np.array(self.points))
        except InputError as error:
            self.view.workspace.say(f"{error} Backspace takes back points.")
            return True
        outline = self.take()
        self.add(lambda film: outline, "drawn")
        return True
