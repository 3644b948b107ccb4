"""The widget that shows a film, and how it is shown: camera, window, and what is laid over it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from spinegui.gui.film import labels, overlay
from spinegui.gui.film.camera import Camera
from spinegui.gui.film.corrections import Corrections
from spinegui.gui.film.overlay import OutlineLayer
from spinegui.gui.film.picture_layer import PictureLayer
from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.state.open_film import OpenFilm, OpenShape
from spinegui.gui.state.search import Search
from spinegui.gui.state.tiles import Tile
from spinegui.gui.state.workspace import Workspace
from spinegui.imaging.display import Window, enhance, pyramid
from spinegui.records import Array, Film, Span


@dataclass(frozen=True)
class ViewOptions:
    """How films are shown. It stays as it is from film to film."""

    invert: bool = False
    enhance: bool = False
    outlines: bool = True
    landmarks: bool = False
    blind: bool = False
    """Nothing may tell a rater which film this is."""
    reviewing: bool = False
    """The other panel shows close-ups, so a new outline starts no search."""


class FilmView(QWidget):
    """Paints the film on show, with its outlines and the query's spans."""

    look_changed = Signal()
    film_replaced = Signal()
    """Another film is on show, or this one has been turned: points that a tool holds mean nothing now."""

    def __init__(self, workspace: Workspace, search: Search, queues: TaskQueues) -> None:
        super().__init__()
        self.workspace, self.search, self.queues = workspace, search, queues
        self.corrections = Corrections(workspace)
        self.film: OpenFilm | None = None
        self.camera = Camera(Film("", ""), np.array([100.0, 100.0]), np.zeros(2))
        self.grey_window, self._windowing = Window(0, 1), False
        self.look = ViewOptions()
        self.paint_tool: Callable[[QPainter], object] = lambda painter: None
        self._framed: tuple[Array, float] | None = None
        self._picked_out: list[Tile] = []
        self._layer, self._outlines = PictureLayer(), OutlineLayer()
        self._enhanced: list[Array] | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(240, 200)
        self.setAccessibleName("Film")
        workspace.film_changed.connect(self._take_film)
        search.asked.connect(self._redraw)
        self.corrections.target_changed.connect(self._redraw)
        search.answered.connect(self._redraw_unless_query)

    def set_camera(self, camera: Camera) -> None:
        self.camera, self._framed = replace(camera, film=self.camera.film, size=self.camera.size), None
        self.update()

    def frame(self, pixels: Array, room: float = 1.0) -> None:
        """Keep these points in view, also when the widget is resized, until the user pans or zooms."""
        self.camera, self._framed = self.camera.framing(pixels, room), (pixels, room)
        self.update()

    def fit(self) -> None:
        if self.film:
            self.frame(self.film.extent())

    def frame_body(self, body: OpenShape) -> None:
        self.frame(body.shape.outline, 2.6 if self.film and self.film.collection is not None else 1.8)

    def frame_column(self) -> None:
        """Zoom to the outlined bodies, with room for a missed one at each end."""
        self.fit()
        if self.film and self.film.bodies:
            points = np.concatenate([body.shape.outline for body in self.film.bodies])
            room = 1 + 2.6 / len(self.film.bodies)
            if self.camera.framing(points, room).zoom > self.camera.zoom:
                self.frame(points, room)

    def zoom_by(self, factor: float) -> None:
        self.set_camera(self.camera.zoomed(factor, self.camera.size / 2))

    def set_window(self, window: Window, dragging: bool = False) -> None:
        self.grey_window, self._windowing = window, dragging
        self.update()

    def set_look(self, **changes: Any) -> None:
        self.look = replace(self.look, **changes)
        self._enhance()
        self.update()
        self.look_changed.emit()

    def pick_out(self, tile: Tile | None) -> None:
        """Mark this tile's part on its body, in place of any match's."""
        self._picked_out = [tile] if tile else []
        self.update()

    def query_body(self) -> OpenShape | None:
        """The query's outline as it is drawn, if it is on this film."""
        origin, film = self.search.origin, self.film
        if not (
            origin
            and film
            and origin.body.collection is film.collection
            and (body := film.body(origin.body.id))
        ):
            return None
        return origin.as_drawn if origin.sketched and origin.body.appearance == body.appearance else body

    def _redraw(self) -> None:
        self.update()

    def _redraw_unless_query(self) -> None:
        # An answer changes nothing on the query's own film, and a drag should not paint it twice.
        if not self.query_body():
            self.update()

    def _take_film(self) -> None:
        old, self.film = self.film, (film := self.workspace.open_film)
        same = bool(old and film and old.is_film(film.collection, film.film.id))
        if film:
            self.camera = replace(self.camera, film=film.film)
            new_picture = film.picture is not (old.picture if old else None)
            if new_picture:
                self._enhanced = None
                self._enhance()
            if new_picture and film.picture:
                self.grey_window = film.picture.radiograph.default_window
            if not same or new_picture:
                self.fit()
            elif self._framed:
                self.frame(*self._framed)
        if not (
            same and old and film and replace(old.film, attributes={}) == replace(film.film, attributes={})
        ):
            self.film_replaced.emit()
        self.update()

    def _enhance(self) -> None:
        picture = self.film.picture if self.film else None
        if not (self.look.enhance and picture and self._enhanced is None):
            return

        def ready(levels: list[Array]) -> None:
            if self.film and self.film.picture is picture:
                self._enhanced = levels
                self.update()

        self.queues["enhance"].replace(lambda: pyramid(enhance(picture.radiograph.pixels)), ready)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.camera = replace(self.camera, size=np.array([self.width(), self.height()], float))
        if self._framed:
            self.frame(*self._framed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.FILM)
            if (film := self.film) is None:
                return
            drawing.smooth(painter)
            painter.setFont(drawing.scaled(self.font(), 0.95))
            details = f"{self.camera.zoom * self.devicePixelRatioF():.0%}"
            if film.picture:
                levels = (self.look.enhance and self._enhanced) or film.picture.levels
                self._layer.paint(
                    painter, self.camera, levels, self.grey_window, self.look.invert, self._windowing
                )
                details += f"   W {self.grey_window.width:.0f}  L {self.grey_window.centre:.0f}"
            if self.look.outlines or not film.picture:
                self._paint_outlines(painter, film)
            elif self._picked_out and (chosen := self.workspace.chosen):
                overlay.paint_pointer(painter, self.camera, chosen)
            overlay.paint_captions(
                painter, self.camera, film, details if film.picture else "No image", self.look.blind
            )
            self.paint_tool(painter)

    def _paint_outlines(self, painter: QPainter, film: OpenFilm) -> None:
        camera, chosen, page = self.camera, self.workspace.chosen, self.search.page
        self._outlines.paint(painter, camera, film, chosen)
        query = self.query_body()
        if query and query not in film.bodies:
            drawing.ring(painter, camera.from_upright(query.contour.ring), theme.SPAN, 1.2, dashed=True)
        if query:
            self._paint_spans(painter, film, query, self.search.query.spans, theme.SPAN)
        if chosen and (self._picked_out or not chosen.same_as(query)):
            for tile in self._picked_out or (page.tiles[1:] if page else ()):
                if chosen.same_as(tile.body) and tile.spans:
                    self._paint_spans(painter, film, chosen, tile.spans, theme.MATCH)
        if self.look.landmarks:
            labels.paint_landmarks(painter, camera, film.bodies)

    def _paint_spans(
        self, painter: QPainter, film: OpenFilm, body: OpenShape, spans: tuple[Span, ...], colour: QColor
    ) -> None:
        disc = spans[0].disc
        overlay.paint_spans(
            painter, self.camera, body, spans, colour, handles=colour is theme.SPAN and not disc
        )
        if disc and (other := film.across(body, disc)):
            overlay.paint_spans(painter, self.camera, other, [spans[0].opposite], colour, handles=False)
