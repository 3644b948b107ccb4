"""What is drawn over the X-ray: outlines, spans, and the captions round the edge."""

from collections.abc import Sequence

import numpy as np
import shapely
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap

from spinegui.geometry.outlines import as_complex, as_points, unit
from spinegui.gui.film import labels
from spinegui.gui.film.camera import Camera
from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.drawing import Align
from spinegui.gui.state.open_film import OpenFilm, OpenShape
from spinegui.records import Span


def paint_body(painter: QPainter, camera: Camera, film: OpenFilm, body: OpenShape, chosen: bool) -> None:
    shape, ring = body.shape, camera.from_upright(body.contour.ring)
    low, high = ring.min(0), ring.max(0)
    if (high < -60).any() or (low > camera.size + 60).any():
        return
    # Vertices that move the line by a small part of a pixel cost time and show nothing.
    ring = shapely.get_coordinates(shapely.simplify(shapely.linearrings(ring), 0.15, preserve_topology=False))
    state = body.state
    colour = theme.STATE_COLOURS[state]
    dashed = state in ("excluded", "doubtful") or shape.source == "corners only"
    fill = None if film.picture else theme.BONE.lighter(125) if chosen else theme.BONE
    width = 2.2 if chosen else 1.6
    landmarks = camera.from_upright(body.contour.landmarks)
    if film.picture:  # Keeps the line in sight on bright bone.
        drawing.body_ring(
            painter, ring, theme.faded(theme.FILM, 0.7), width + 2, None, landmarks, shape.unclear
        )
    if dashed:
        drawing.ring(painter, ring, colour, width, fill, dashed)
    else:
        drawing.body_ring(painter, ring, colour, width, fill, landmarks, shape.unclear)
    if (high - low).min() > 22:
        repeated = shape.level in film.repeated_levels
        level = f"{shape.level} ×2" if repeated else shape.level or ""
        text = (level or "No level") if state == "checked" else f"{level} · {state}".removeprefix(" · ")
        if state != "checked" and painter.fontMetrics().horizontalAdvance(text) > 0.65 * (high - low)[0]:
            text = level + ("×" if shape.excluded else "?")
        drawing.badge_at(painter, (low + high) / 2, text, theme.WRONG if repeated else colour)


def paint_pointer(painter: QPainter, camera: Camera, body: OpenShape) -> None:
    """Draw an arrowhead behind the posterior wall, which says which body is meant and covers none of it."""
    landmarks = as_complex(camera.from_upright(body.contour.landmarks))
    back, front = landmarks[[0, 3]].mean(), landmarks[[2, 5]].mean()
    head = back - 0.2 * (front - back) + unit(front - back) * np.array([0, -16 + 8j, -16 - 8j])
    drawing.ring(painter, as_points(head), theme.FILM, 1.2, theme.MATCH)


def paint_spans(
    painter: QPainter,
    camera: Camera,
    body: OpenShape,
    spans: Sequence[Span],
    colour: QColor,
    handles: bool,
) -> None:
    landmarks, unclear = camera.from_upright(body.contour.landmarks), body.shape.unclear
    for span in spans:
        path = camera.from_upright(body.contour.path(span))
        drawing.body_line(painter, path, theme.faded(theme.FILM, 0.55), 5, landmarks, unclear)
        drawing.body_line(painter, path, colour, 3, landmarks, unclear)
        if handles:
            drawing.dots(painter, path[[0, -1]], colour, 5.5)


def paint_captions(painter: QPainter, camera: Camera, film: OpenFilm, details: str, blind: bool) -> None:
    area = QRectF(0, 0, *camera.size.tolist()).adjusted(8, 8, -8, -8)
    rest = QRectF(area)
    plate = drawing.badge(painter, rest, Align.AlignLeft | Align.AlignTop, "Blind" if blind else film.film.id)
    frames = film.picture.radiograph.info.frames if film.picture else 1
    for text, shown in (
        ("Simulated", film.simulated),
        (f"First of {frames} frames", frames > 1),
        ("Shown mirrored", film.film.flipped),
    ):
        if shown:
            rest.setTop(plate.bottom() + 3)
            plate = drawing.badge(painter, rest, Align.AlignLeft | Align.AlignTop, text, theme.SPAN)
    drawing.badge(painter, area, Align.AlignRight | Align.AlignBottom, details, theme.DIM_ON_FILM)
    if side := film.film.shown_facing:
        align = Align.AlignRight if side == "right" else Align.AlignLeft
        drawing.badge(painter, area, align | Align.AlignVCenter, drawing.anterior_mark(side))
    if film.collection is not None:
        drawing.scale_bar(painter, area, camera.scale, camera.film.unit, 130)


class OutlineLayer:
    """Paints a film's outlines. Stroking them is most of a frame, so a drag reuses the last picture of them."""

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
        paint_body(painter, camera, film, body, body is chosen)
    labels.paint_reasons(painter, camera, film.bodies)
