"""Correcting on the film in one input: a click on a tip, a stroke along an edge, or a key over a corner."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from spinegui.gui.film.corrections import CORNER_REACH, Target, corner_near, tip_of
from spinegui.gui.film.tools.new_outlines import add_missed_body
from spinegui.gui.film.tools.tool import Gesture, Pointer, Tool
from spinegui.gui.film.view import FilmView
from spinegui.gui.shell import drawing, theme
from spinegui.gui.state.open_film import OpenShape
from spinegui.records import Corner


class Stroke(Gesture):
    """Draws a stretch of a body's outline anew."""

    def __init__(self, view: FilmView, body: OpenShape, start: Pointer) -> None:
        self._view, self._body = view, body
        self._pixels = [view.camera.to_pixels(start.at)]

    def move(self, pointer: Pointer) -> None:
        self._pixels.append(self._view.camera.to_pixels(pointer.at))
        self._view.update()

    def finish(self) -> None:
        self._view.corrections.redraw(self._body, np.array(self._pixels))

    def paint(self, painter: QPainter) -> None:
        drawing.line(painter, self._view.camera.from_pixels(np.array(self._pixels)), theme.MATCH, 1.6)


class CorrectionTool(Tool):
    """Corrects corners. Elsewhere a click chooses a body, or outlines one that was missed."""

    hint = (
        "Click a corner's true tip, or draw a stretch anew. Over a corner: N no spur, C correct as drawn, "
        "U cannot be read."
    )

    def drag(self, start: Pointer) -> Gesture | None:
        if not (hit := self.outline_at(start)):
            return None
        self.view.workspace.choose(hit[0].id)
        return Stroke(self.view, hit[0], start)

    def click(self, pointer: Pointer) -> None:
        pixel = self.view.camera.to_pixels(pointer.at)
        if near := self._corner_at(pointer):
            self.view.corrections.place_tip(*near, pixel)
        elif body := self.body_at(pointer):
            self.view.workspace.choose(body.id)
        else:
            add_missed_body(self.view, pixel)

    def hover(self, pointer: Pointer) -> Qt.CursorShape:
        if not (near := self._corner_at(pointer)):
            return self.cursor
        self.view.corrections.aim(Target(near[0].collection, near[0].id, near[1]))
        return Qt.CursorShape.CrossCursor

    def paint(self, painter: QPainter) -> None:
        target, film, camera = self.view.corrections.target, self.view.film, self.view.camera
        if target and film and film.collection is target.collection and (body := film.body(target.shape_id)):
            radius = 0.3 * body.contour.depth * camera.scale
            centre = camera.from_pixels(tip_of(body, target.corner))
            drawing.circles(painter, centre, radius, theme.MATCH, 1.2)

    def _corner_at(self, pointer: Pointer) -> tuple[OpenShape, Corner] | None:
        pixel = self.view.camera.to_pixels(pointer.at)
        near = [(*corner_near(body, pixel), body) for body in self.bodies()]
        best = min(near, key=lambda each: each[0], default=None)
        return (best[2], best[1]) if best and best[0] < CORNER_REACH else None
