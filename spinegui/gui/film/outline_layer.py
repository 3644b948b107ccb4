"""Painting a film's outlines. Stroking them is most of a frame, so a drag reuses the last picture of them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPixmap

from spinegui.gui.film import labels, overlay
from spinegui.gui.film.camera import Camera
from spinegui.gui.shell import drawing
from spinegui.gui.state.open_film import OpenFilm, OpenShape


class OutlineLayer:
    def __init__(self) -> None:
        self._key: tuple[object, ...] = ()
        self._kept: QPixmap | None = None

    def paint(self, painter: QPainter, camera: Camera, film: OpenFilm, chosen: OpenShape | None) -> None:
        ratio = painter.device().devicePixelRatioF()
        if (key := (camera, film.bodies, film.picture is None, chosen, ratio)) != self._key:
            self._key, self._kept = key, None
            _paint_all(painter, camera, film, chosen)  # In a pan or a zoom, no frame comes twice.
            return
        if self._kept is None:
            width, height = (camera.size * ratio).round().astype(int).tolist()
            self._kept = QPixmap(width, height)
            self._kept.setDevicePixelRatio(ratio)
            self._kept.fill(Qt.GlobalColor.transparent)
            with QPainter(self._kept) as layer:
                drawing.smooth(layer)
                layer.setFont(painter.font())
                _paint_all(layer, camera, film, chosen)
        painter.drawPixmap(0, 0, self._kept)


def _paint_all(painter: QPainter, camera: Camera, film: OpenFilm, chosen: OpenShape | None) -> None:
    for body in film.bodies:
        overlay.paint_body(painter, camera, film, body, body is chosen)
    labels.paint_reasons(painter, camera, film.bodies)
