"""The query and a match as two radiographs side by side, at one scale and turned alike."""

import math
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from spinegui.gui.film.camera import Camera
from spinegui.gui.film.picture_layer import PictureLayer
from spinegui.gui.matches.tile_painter import paint_rings, paint_spans
from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.drawing import Align
from spinegui.gui.shell.task_queues import TaskQueue
from spinegui.gui.state.open_film import OpenFilm, OpenImage, load_film
from spinegui.gui.state.tiles import Tile
from spinegui.gui.state.workspace import Workspace
from spinegui.imaging.display import Window, percentile_window
from spinegui.records import Array, Facing
from spinegui.store.upright import to_pixels

_GAP = 4
_ZOOMS = (0.1, 20)


@dataclass(eq=False)
class Pane:
    """One of the two radiographs. Its thumbnail stands in for the film until that has been read."""

    tile: Tile
    title: str
    crop: QImage | None = None
    picture: OpenImage | None = None
    window: Window = field(default_factory=lambda: Window(0, 1))
    layer: PictureLayer = field(default_factory=PictureLayer)


@dataclass(frozen=True)
class Placing:
    """The mapping from a film's upright frame to the screen."""

    centre: complex
    factor: complex
    """Its size is the scale, and its angle the turn."""
    middle: complex
    mirrored: bool

    def __call__(self, upright: Array) -> Array:
        turned = (upright @ [1, 1j] - self.centre) * self.factor
        placed = (-turned.conj() if self.mirrored else turned) + self.middle
        return np.stack([placed.real, placed.imag], axis=-1)


def true_scale(query: Tile, match: Tile) -> bool:
    """Whether two tiles' lengths compare. Otherwise they are shown equally deep."""
    first, second = query.body.shape.film, match.body.shape.film
    same_film = query.body.collection is match.body.collection and first.id == second.id
    return same_film or first.unit == second.unit != "px"


def _endplates(tile: Tile) -> complex:
    """The direction of a body's endplates, from its back to its front."""
    z = tile.body.contour.landmarks @ [1, 1j]
    return complex(z[2] - z[0] + z[5] - z[3]) / 2


class Radiographs(QWidget):
    """Two radiographs that zoom and pan together. Each has its own window, since no two are exposed alike."""

    def __init__(self) -> None:
        super().__init__()
        self.panes: list[Pane] = []
        self.side: Facing = "right"
        self.outlines = True
        self.zoom, self._pan = 1.0, np.zeros(2)
        self._press: tuple[Qt.MouseButton, Array, Pane] | None = None
        self._last = np.zeros(2)
        self.setAccessibleName("The query and the match, side by side")

    def show_panes(self, panes: list[Pane], side: Facing) -> None:
        self.panes, self.side, self._press = panes, side, None
        self.update()

    def show_outlines(self, visible: bool) -> None:
        self.outlines = visible
        self.update()

    def fit(self) -> None:
        self.zoom, self._pan = 1.0, np.zeros(2)
        self.update()

    def area(self, number: int) -> QRectF:
        width = (self.width() - _GAP) / 2
        return QRectF(number * (width + _GAP), 0, width, self.height())

    def placings(self) -> list[Placing]:
        """Place the query as on its film, and the match turned until their endplates are parallel."""
        tiles = [pane.tile for pane in self.panes]
        turns = [_endplates(tiles[0]) / _endplates(tile) for tile in tiles]
        factors = [
            t / abs(t) if true_scale(tiles[0], tile) else t for t, tile in zip(turns, tiles, strict=True)
        ]
        squares = [tile.square for tile in tiles]
        widest = max(side * abs(factor) for (_, side), factor in zip(squares, factors, strict=True))
        scale = self.zoom * min(self.area(0).width(), self.height()) / widest
        placings = []
        for number, ((corner, side), factor) in enumerate(zip(squares, factors, strict=True)):
            middle = complex(*self.area(number).center().toTuple()) + complex(*self._pan)
            placings.append(
                Placing(complex(*(corner + side / 2)), factor * scale, middle, self.side == "left")
            )
        return placings

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.panes:
            self._last = at = drawing.at(event)
            shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            pane = self.panes[-1 if at[0] > self.width() / 2 else 0]
            self._press = (Qt.MouseButton.MiddleButton if shifted else event.button(), at, pane)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press:
            (button, start, pane), at = self._press, drawing.at(event)
            step, self._last = at - self._last, at
            if button == Qt.MouseButton.LeftButton:
                pane.window = pane.window.dragged(*step.tolist())
            elif button == Qt.MouseButton.RightButton:
                self._zoom_by(1.008 ** float(-step[1]), start)
            else:
                self._pan = self._pan + step
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._press = None
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom_by(1.2 ** (event.angleDelta().y() / 120), drawing.at(event))
        self.update()

    def _zoom_by(self, factor: float, at: Array) -> None:
        about = at - self.area(int(at[0] > self.width() / 2)).center().toTuple()
        zoom = float(np.clip(self.zoom * factor, *_ZOOMS))
        self.zoom, self._pan = zoom, about + (self._pan - about) * zoom / self.zoom

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            drawing.smooth(painter)
            for number, (pane, placing) in enumerate(
                zip(self.panes, self.placings() if self.panes else (), strict=True)
            ):
                painter.setClipRect(area := self.area(number))
                painter.fillRect(area, theme.FILM)
                if pane.picture:
                    self._paint_film(painter, area, pane, pane.picture, placing)
                elif pane.crop:
                    corner, side = pane.tile.square
                    drawing.image(painter, pane.crop, placing(corner + side * drawing.IMAGE_CORNERS))
                if self.outlines or not (pane.picture or pane.crop):
                    weight = 1 + self.height() / 1600
                    paint_rings(painter, pane.tile, placing, bool(pane.picture or pane.crop), weight)
                    paint_spans(painter, pane.tile, placing, weight)
                self._paint_captions(painter, area.adjusted(3, 3, -3, -3), pane, placing)

    def _paint_film(
        self, painter: QPainter, area: QRectF, pane: Pane, picture: OpenImage, placing: Placing
    ) -> None:
        film, reach = pane.tile.body.shape.film, math.hypot(area.width(), area.height())
        aside = complex(*area.center().toTuple()) - placing.middle
        seen = placing.centre + (-aside.conjugate() if placing.mirrored else aside) / placing.factor
        centre = to_pixels(np.array([(seen.real, seen.imag)]), film)[0]
        camera = Camera(film, np.array([reach, reach]), centre, abs(placing.factor) * film.spacing[0])
        painter.save()
        drawing.map_square(painter, placing(camera.to_upright(drawing.IMAGE_CORNERS)))
        pane.layer.paint(painter, camera, picture.levels, pane.window, False, self._press is not None)
        painter.restore()

    def _paint_captions(self, painter: QPainter, area: QRectF, pane: Pane, placing: Placing) -> None:
        tile, film = pane.tile, pane.tile.body.shape.film
        back = Align.AlignLeft if self.side == "right" else Align.AlignRight
        painter.setFont(drawing.scaled(self.font(), 0.85))
        drawing.badge(
            painter, area, back | Align.AlignTop, pane.title, theme.MATCH if tile.match else theme.SPAN
        )
        if film.shown_facing != self.side:
            drawing.badge(painter, area, Align.AlignRight | Align.AlignBottom, "mirrored", theme.DIM_ON_FILM)
        if film.unit != "px":
            drawing.scale_bar(painter, area, abs(placing.factor), film.unit, area.width() / 3)


class PaneFilms:
    """Reads the films behind two radiographs, on a worker thread."""

    def __init__(self, workspace: Workspace, queue: TaskQueue, radiographs: Radiographs) -> None:
        self._workspace, self._queue, self._radiographs = workspace, queue, radiographs
        self._at_hand: list[OpenFilm | None] = []
        self._asked: list[Pane] = []
        workspace.opened.connect(self._at_hand.clear)

    def read(self) -> None:
        """Read the films of the panes that still show their thumbnails."""
        panes = [pane for pane in self._radiographs.panes if pane.crop and not pane.picture]
        if not panes or panes == self._asked or not self._radiographs.isVisible():
            return
        self._asked, at_hand = panes, [self._workspace.open_film, *self._at_hand]
        tiles = [pane.tile for pane in panes]

        def read() -> list[tuple[OpenFilm, Window | None]]:
            found = []
            for body, tile in ((tile.body, tile) for tile in tiles):
                assert body.collection is not None
                at_hand.append(film := load_film(body.collection, body.shape.film.id, *at_hand))
                found.append((film, _window_on(film.picture, tile) if film.picture else None))
            return found

        def show(found: list[tuple[OpenFilm, Window | None]]) -> None:
            self._at_hand[:] = [film for film, _ in found]
            for pane, (film, window) in zip(panes, found, strict=True):
                pane.picture, pane.window = film.picture, window or pane.window
            self._radiographs.update()

        self._queue.replace(read, show, lambda error: None)


def _window_on(picture: OpenImage, tile: Tile) -> Window:
    """A window that suits the part of the film that the thumbnail shows."""
    corner, side = tile.square
    ends = to_pixels(np.array([corner, corner + side]), tile.body.shape.film)
    (left, top), (right, bottom) = np.maximum(np.sort(ends, axis=0), 0).astype(int).tolist()
    if not (part := picture.radiograph.pixels[top:bottom, left:right]).size:
        return picture.radiograph.default_window
    window = percentile_window(part)
    return window.adjusted(window.centre, 1.15 * window.width)
