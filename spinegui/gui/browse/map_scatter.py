"""The map's scatter plot, with its mouse: hover, click, lasso, pan and zoom."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from spinegui.gui.browse.map_dots import Dots, Viewport, draw_dots
from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.task_queues import TaskQueue
from spinegui.gui.shell.widgets import CLICK_SLACK
from spinegui.records import Array

_REACH = 9


class Scatter(QWidget):
    """The plot of points. They are drawn on a worker; until they come, their last picture moves with the mouse."""

    hovered = Signal()
    clicked = Signal(int)
    lassoed = Signal(object)
    """A loop has been drawn. With its (k, 2) scores."""

    def __init__(self, queue: TaskQueue, paint_over: Callable[[QPainter], object]) -> None:
        super().__init__()
        self._queue, self._paint_over = queue, paint_over
        self.viewport = Viewport(np.array([100.0, 100.0]), np.zeros(2), 1.0)
        self.under_pointer: int | None = None
        self.raised = np.empty(0, np.intp)
        """The points that `paint_over` draws larger, and that the pointer therefore finds first."""
        self._scores, self._colours = np.empty((0, 2)), np.empty(0, np.uint32)
        self._framed: Array | None = None
        self._bounds = np.array([(-3.0, -3.0), (3.0, 3.0)])
        self._dots: tuple[Dots, QImage] | None = None
        self._path: list[Array] = []
        self._panning = False
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(160, 160)
        self.setAccessibleName("Map")

    def show_points(self, scores: Array, colours: Array, bounds: Array, keep_place: bool) -> None:
        self._scores, self._colours, self._bounds, self._dots = scores, colours, bounds, None
        self.raised = np.empty(0, np.intp)
        self._hover(None)
        if keep_place:
            self._move_view(self.viewport, self._framed, same_points=False)
        else:
            self._move_view(self.viewport.framing(bounds), bounds, same_points=False)

    def fit(self) -> None:
        self._move_view(self.viewport.framing(self._bounds), self._bounds)

    def bring_into_view(self, scores: Array) -> None:
        """Widen the view to take in a point, unless the user has panned or zoomed."""
        if self._framed is not None:
            framed = np.array([np.minimum(self._bounds[0], scores), np.maximum(self._bounds[1], scores)])
            if (framed != self._framed).any():
                self._move_view(self.viewport.framing(framed), framed)

    def _move_view(self, viewport: Viewport, framed: Array | None = None, same_points: bool = True) -> None:
        """Move the view. `framed` stays in view when the widget is resized."""
        self.viewport, self._framed = viewport, framed
        scores, colours, ratio = self._scores, self._colours, self.devicePixelRatioF()

        def draw() -> tuple[Dots, QImage]:
            dots = draw_dots(scores, colours, viewport, ratio)
            height, width = dots.pixels.shape
            image = QImage(dots.pixels.data, width, height, QImage.Format.Format_ARGB32)
            return dots, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)

        def drawn(dots: tuple[Dots, QImage]) -> None:
            self._dots = dots
            self.update()

        self._queue.replace(draw, drawn, interim=same_points)
        self.update()

    def _point_at(self, at: Array) -> int | None:
        distances = np.linalg.norm(self.viewport.to_screen(self._scores[self.raised]) - at, axis=1)
        if len(distances) and distances.min() < _REACH / 2:
            return int(self.raised[distances.argmin()])
        return self._dots[0].nearest(self.viewport.to_scores(at), _REACH) if self._dots else None

    def _hover(self, point: int | None) -> None:
        if point != self.under_pointer:
            self.under_pointer = point
            self.hovered.emit()
            self.update()

    @property
    def _moved(self) -> bool:
        return bool(self._path) and np.ptp(self._path, axis=0).max() > CLICK_SLACK

    def resizeEvent(self, event: QResizeEvent) -> None:
        viewport = replace(self.viewport, size=np.array([self.width(), self.height()], float))
        self._move_view(viewport if self._framed is None else viewport.framing(self._framed), self._framed)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._path = [drawing.at(event)]
        shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self._panning = shifted or event.button() != Qt.MouseButton.LeftButton

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = drawing.at(event)
        if self._path:
            if self._panning:
                self._move_view(self.viewport.panned(at - self._path[-1]))
            self._path.append(at)
            self.update()
        self._hover(None if self._moved else self._point_at(at))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        path, moved, self._path = self._path, self._moved, []
        self.update()
        if self._panning or not path:
            return
        if moved and len(path) > 2:
            self.lassoed.emit(self.viewport.to_scores(np.array(path)))
        elif not moved and (point := self._point_at(path[0])) is not None:
            self.clicked.emit(point)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._hover(None)
        self._move_view(self.viewport.zoomed(1.2 ** (event.angleDelta().y() / 120), drawing.at(event)))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.FILM)
            self._paint_rules(painter)
            if self._dots:
                then, image = self._dots[0].viewport, self._dots[1]
                corners = self.viewport.to_screen(then.to_scores(np.array([(0, 0), then.size])))
                painter.drawImage(QRectF(*(QPointF(*corner) for corner in corners.tolist())), image)
            drawing.smooth(painter)
            self._paint_over(painter)
            if self._moved and not self._panning:
                fill = theme.faded(theme.ON_FILM, 0.12)
                drawing.ring(painter, np.array(self._path), theme.ON_FILM, 1.2, fill, dashed=True)

    def _paint_rules(self, painter: QPainter) -> None:
        """Draw a line at each round number of standard deviations."""
        viewport, (width, height) = self.viewport, self.size().toTuple()
        step = drawing.round_length(130 / viewport.zoom)
        ends = viewport.to_scores(np.array([(0, height), (width, 0)])) / step
        painter.setFont(drawing.scaled(self.font(), 0.8))
        for axis in (0, 1):
            for score in (np.arange(np.ceil(ends[0, axis]), ends[1, axis]) * step + 0.0).tolist():
                place = round(viewport.to_screen(np.array([score, score]))[axis])
                rule = QRectF(0, place, width, 1) if axis else QRectF(place, 0, 1, height)
                painter.fillRect(rule, theme.faded(theme.DIM_ON_FILM, 0.12 if score else 0.35))
                label = QRectF(3, place, 60, 16) if axis else QRectF(place + 3, height - 17, 60, 16)
                drawing.write(painter, label, f"{score:g}".replace("-", "−"), theme.DIM_ON_FILM)
