"""Correcting a stored outline: soft drags, single vertices, pins and landmarks."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from spinegui.collection import Collection
from spinegui.geometry.contour import CORNER_ROWS
from spinegui.geometry.outline_edits import densify, soft_drag
from spinegui.geometry.sketches import SOFT_VERTICES
from spinegui.gui.film.tools.tool import Gesture, Pointer, Tool
from spinegui.gui.film.view import FilmView
from spinegui.gui.shell import drawing, theme
from spinegui.gui.state.networks import outlining_of
from spinegui.gui.state.open_film import OpenShape
from spinegui.records import Array
from spinegui.store.upright import to_pixels

_VERTEX_ROOM = 9
"""Vertices that are closer than this on screen would hide the outline and its landmarks."""


class Bend(Gesture):
    """Drags an upright ring with a soft falloff, or with radius 0 one vertex of it."""

    def __init__(
        self, view: FilmView, ring: Array, start: Pointer, radius: float, done: Callable[[Array], object]
    ):
        self._view, self._start = view, view.camera.to_upright(start.at)
        self._radius, self._done = radius, done
        self.before = self.ring = ring

    def move(self, pointer: Pointer) -> None:
        offset = self._view.camera.to_upright(pointer.at) - self._start
        self.ring = soft_drag(self.before, self._start, offset, self._radius)
        self._view.update()

    def finish(self) -> None:
        self._done(self.ring)

    def paint(self, painter: QPainter) -> None:
        drawing.ring(painter, self._view.camera.from_upright(self.ring), theme.MATCH, 1.6)


class LandmarkDrag(Gesture):
    """Drags one landmark along its outline."""

    def __init__(self, view: FilmView, body: OpenShape, number: int) -> None:
        self._view, self._body, self._number = view, body, number
        self._point = body.contour.landmarks[number - 1 : number]

    def move(self, pointer: Pointer) -> None:
        contour = self._body.contour
        self._point = contour.points_at([contour.nearest(self._view.camera.to_upright(pointer.at))[0]])
        self._view.update()

    def finish(self) -> None:
        body, point = self._body, to_pixels(self._point, self._body.shape.film)[0]
        self._view.workspace.edit(
            lambda collection: collection.edit.set_landmark(body.id, self._number, point)
        )

    def paint(self, painter: QPainter) -> None:
        drawing.dots(painter, self._view.camera.from_upright(self._point), theme.ON_FILM, 5)


class BendingTool(Tool):
    """The base of the tools that bend an outline. It shows how far a drag reaches; [ and ] change that."""

    def __init__(self, view: FilmView) -> None:
        super().__init__(view)
        self.bend_reach = 0.25
        """The reach of a drag, in body depths."""
        self._under: tuple[OpenShape, float] | None = None

    def scale_reach(self, factor: float) -> None:
        self.bend_reach = float(np.clip(self.bend_reach * factor, 0.06, 1.0))
        self.view.update()

    def hover(self, pointer: Pointer) -> Qt.CursorShape:
        was, self._under = self._under, self.outline_at(pointer)
        if was or self._under:
            self.view.update()
        return Qt.CursorShape.SizeAllCursor if self._under else self.cursor

    def reset(self) -> None:
        self._under = None

    def paint(self, painter: QPainter) -> None:
        if self._under:
            contour, camera = self._under[0].contour, self.view.camera
            radius = self.bend_reach * contour.depth * camera.scale
            centre = camera.from_upright(contour.points_at(self._under[1]))
            drawing.circles(painter, centre, radius, theme.faded(theme.ON_FILM, 0.5), 1, dashed=True)


class EditTool(BendingTool):
    """Corrects stored outlines and their landmarks."""

    hint = (
        "Drag the outline (Shift: one vertex). Double-click adds or removes a vertex. "
        "Shift-click the true edge to pin it and snap again. Landmarks can be dragged while shown (L)."
    )

    def __init__(self, view: FilmView) -> None:
        super().__init__(view)
        self._pins: dict[str, list[Array]] = {}

    def drag(self, start: Pointer) -> Gesture | None:
        self._under = None
        for body in self.bodies() if self.view.look.landmarks else ():
            if (number := start.nearest(self.view.camera.from_upright(body.contour.landmarks))) is not None:
                self.view.workspace.choose(body.id)
                return LandmarkDrag(self.view, body, number + 1)
        if not (hit := self.outline_at(start)):
            return None
        body, contour = hit[0], hit[0].contour
        self.view.workspace.choose(body.id)
        if start.shift or body.shape.source == "corners only":
            return Bend(self.view, contour.ring, start, 0, lambda ring: self._store(body, ring))
        sparse = len(contour.ring) < SOFT_VERTICES / 2
        ring = densify(contour.ring, SOFT_VERTICES) if sparse else contour.ring
        return Bend(
            self.view, ring, start, self.bend_reach * contour.depth, lambda ring: self._store(body, ring)
        )

    def click(self, pointer: Pointer) -> None:
        body = self.body_at(pointer)
        if pointer.shift and (pinned := self.view.workspace.chosen or body):
            self.snap(pinned, self.view.camera.to_pixels(pointer.at))
        else:
            self.view.workspace.choose(body.id if body else None)

    def double_click(self, pointer: Pointer) -> bool:
        if edit := self._vertex_edit(pointer, reach=4):
            edit[1]()
        return edit is not None

    def menu(self, pointer: Pointer) -> list[tuple[str, Callable[[], object]]]:
        entries = [edit] if (edit := self._vertex_edit(pointer, reach=6)) else []
        if (body := self.view.workspace.chosen) and self.view.film and self.view.film.picture:
            pin = self.view.camera.to_pixels(pointer.at)
            entries.append(("Pin the edge here and snap again", lambda: self.snap(body, pin)))
        return entries

    def snap(self, body: OpenShape, pin: Array | None = None) -> None:
        """Trace a body again from its corners, through the pins that it has been given."""
        film = self.view.film
        if not (film and film.picture):
            self.view.workspace.say("There is no image here to snap to.")
            return
        pins = [*self._pins.get(body.id, []), *([] if pin is None else [pin])]
        workspace, film_id = self.view.workspace, film.film.id

        def work(collection: Collection) -> list[str]:
            outlining, corners = outlining_of(workspace, collection), body.shape.landmarks[CORNER_ROWS]
            outline = outlining.trace(film_id, corners, np.reshape(pins, (-1, 2)), film.radiograph)
            collection.edit.set_outline(body.id, outline, "traced")
            return outlining.warnings(film_id, outline, body.id, film.radiograph)

        def snapped(warnings: list[str]) -> None:
            self._pins[body.id] = pins
            workspace.warn(warnings)

        workspace.edit(work, snapped)

    def reset(self) -> None:
        super().reset()
        self._pins = {}

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if body := self.view.workspace.chosen:
            camera = self.view.camera
            ring = camera.from_upright(body.contour.ring)
            if np.ptp(ring, axis=0).sum() * 2 / len(ring) > _VERTEX_ROOM:
                drawing.dots(painter, ring, theme.OUTLINE, 2.2)
            drawing.dots(
                painter, camera.from_pixels(np.reshape(self._pins.get(body.id, []), (-1, 2))), theme.MATCH, 4
            )

    def _vertex_edit(self, pointer: Pointer, reach: float) -> tuple[str, Callable[[], object]] | None:
        """The edit that removes the vertex within `reach` screen pixels, or else adds one."""
        if not (hit := self.outline_at(pointer)):
            return None
        body, ring = hit[0], hit[0].contour.ring
        point = self.view.camera.to_upright(pointer.at)
        away = np.linalg.norm(ring - point, axis=1)
        if away.min() * self.view.camera.scale <= reach:
            return "Remove this vertex", lambda: self._store(body, np.delete(ring, away.argmin(), axis=0))
        detours = away + np.roll(away, -1) - np.linalg.norm(np.roll(ring, -1, axis=0) - ring, axis=1)
        return "Add a vertex here", lambda: self._store(
            body, np.insert(ring, detours.argmin() + 1, point, axis=0)
        )

    def _store(self, body: OpenShape, ring: Array) -> None:
        outline = to_pixels(ring, body.shape.film)
        self.view.workspace.edit(lambda collection: collection.edit.set_outline(body.id, outline))
