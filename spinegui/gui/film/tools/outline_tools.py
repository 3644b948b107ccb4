"""Making an outline: by four clicks that snap to the bone, or as a polygon."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from spinegui.errors import InputError
from spinegui.geometry.clean_up import clean_outline
from spinegui.gui.film.tools.new_outlines import add_body_at, add_outline, film_to_draw_on
from spinegui.gui.film.tools.span_tool import SpanTool
from spinegui.gui.film.tools.tool import Gesture, Pointer, Tool
from spinegui.gui.film.view import FilmView
from spinegui.gui.shell import drawing, theme
from spinegui.gui.state.open_film import OpenFilm
from spinegui.records import Array

_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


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
    """The base of the tools whose clicks become an outline."""

    def click(self, pointer: Pointer) -> None:
        last = self.view.camera.from_pixels(np.array(self.points[-1:]).reshape(-1, 2))
        twice = (np.linalg.norm(last - pointer.at, axis=1) < 3).any()  # The second half of a double click.
        if (film := film_to_draw_on(self.view)) and not twice:
            super().click(pointer)
            self.clicked(film)

    def clicked(self, film: OpenFilm) -> None:
        """Act on the point that has just been added."""

    def drag(self, start: Pointer) -> Gesture | None:
        """Search by a drag along an outline, if none is being made, so that the tool need not be put down."""
        return None if self.points else SpanTool(self.view).drag(start)


class CornerTool(NewOutlineTool):
    """Outlines a body from four clicks on its corners."""

    hint = (
        "Click once in the middle of a body; or click its four corners, on a spur's tip where there is one."
    )

    def clicked(self, film: OpenFilm) -> None:
        if len(self.points) == 1:
            add_body_at(self.view, film, self.points[0], partial(self._claim, self.points[0]))
        elif len(self.points) == 4:
            add_outline(self.view, film, self.take(), "traced")

    def _claim(self, point: Array) -> bool:
        """Give up a first click, unless more have followed."""
        if alone := len(self.points) == 1 and self.points[0] is point:
            self.reset()
        return alone


class PolygonTool(NewOutlineTool):
    """Outlines a body with a click for each vertex."""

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
        add_outline(self.view, self.view.film, self.take(), "drawn")
        return True
