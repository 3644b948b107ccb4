"""What is drawn over the X-ray: outlines, landmarks, spans, and the captions round the edge."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from spinegui.geometry.contour import Contour
from spinegui.gui import drawing, theme
from spinegui.gui.drawing import Align
from spinegui.gui.film.camera import Camera
from spinegui.gui.state.open_film import Body, OpenFilm
from spinegui.records import Span


def paint_body(painter: QPainter, camera: Camera, film: OpenFilm, body: Body, chosen: bool) -> None:
    shape, ring = body.shape, camera.from_upright(body.contour.ring)
    low, high = ring.min(0), ring.max(0)
    if (high < -60).any() or (low > camera.size + 60).any():
        return
    colour = theme.DIM_ON_FILM if shape.excluded else theme.OUTLINE
    provisional = bool(shape.excluded) or shape.source == "corners only"
    fill = None if film.picture else theme.BONE.lighter(125) if chosen else theme.BONE
    if film.picture:  # Keeps the line in sight on bright bone.
        drawing.ring(painter, ring, theme.faded(theme.FILM, 0.35), 3)
    drawing.ring(
        painter,
        ring,
        colour if chosen else theme.faded(colour, 0.9),
        1.8 if chosen else 1.3,
        fill,
        provisional,
    )
    if (high - low).min() > 22:
        repeated = shape.level in film.repeated_levels
        name = (shape.level or "No level") + (" ×2" if repeated else "")
        text = f"{name} · excluded" if shape.excluded else name
        drawing.badge_at(painter, (low + high) / 2, text, theme.WRONG if repeated else colour)


def paint_landmarks(painter: QPainter, camera: Camera, body: Body) -> None:
    """Those that a user has placed are white."""
    points = camera.from_upright(body.contour.landmarks)
    outwards = points - points.mean(0)
    far = np.linalg.norm(outwards, axis=1, keepdims=True)
    # 3 and 6 lie close to 8 and 9, so their numbers go inside the body.
    places = points + outwards / np.maximum(far, 1e-9) * np.array([[14, 14, -16, 14, 14, -16, 14, 14, 14]]).T
    for number, (point, place) in enumerate(zip(points, places, strict=True), 1):
        colour = theme.ON_FILM if number in body.shape.corrected else theme.LANDMARK
        drawing.dots(painter, point[None], colour, 3.5)
        if far.max() > 45:
            drawing.badge_at(painter, place, str(number), colour)


def paint_spans(
    painter: QPainter, camera: Camera, contour: Contour, spans: Sequence[Span], colour: QColor, handles: bool
) -> None:
    for span in spans:
        path = camera.from_upright(contour.path(span))
        drawing.line(painter, path, theme.faded(theme.FILM, 0.55), 5)
        drawing.line(painter, path, colour, 3)
        if handles:
            drawing.dots(painter, path[[0, -1]], colour, 5.5)


def paint_captions(painter: QPainter, camera: Camera, film: OpenFilm, details: str) -> None:
    area = QRectF(0, 0, *camera.size.tolist()).adjusted(8, 8, -8, -8)
    half = QRectF(area.left(), area.top(), area.width() * 0.62, area.height())
    plate = drawing.badge(painter, half, Align.AlignLeft | Align.AlignTop, film.film.id)
    frames = film.picture.radiograph.info.frames if film.picture else 1
    for text, shown in (
        ("Simulated", film.simulated),
        (f"First of {frames} frames", frames > 1),
        ("Shown mirrored", film.film.flipped),
    ):
        if shown:
            half.setTop(plate.bottom() + 3)
            plate = drawing.badge(painter, half, Align.AlignLeft | Align.AlignTop, text, theme.SPAN)
    drawing.badge(painter, area, Align.AlignRight | Align.AlignBottom, details, theme.DIM_ON_FILM)
    if side := film.film.shown_facing:
        align = Align.AlignRight if side == "right" else Align.AlignLeft
        drawing.badge(painter, area, align | Align.AlignVCenter, drawing.anterior_mark(side))
    if film.collection is not None:
        _paint_scale_bar(painter, camera, area)


def _paint_scale_bar(painter: QPainter, camera: Camera, area: QRectF) -> None:
    most = 130 / camera.scale
    decade = 10 ** math.floor(math.log10(most))
    length = max(step * decade for step in (1, 2, 5) if step * decade <= most)
    left, right, y = area.left() + 1, area.left() + 1 + length * camera.scale, area.bottom()
    bar = np.array([(left, y - 5), (left, y), (right, y), (right, y - 5)])
    drawing.line(painter, bar, theme.FILM, 3.5)
    drawing.line(painter, bar, theme.ON_FILM, 1.5)
    drawing.badge(
        painter,
        area.adjusted(0, 0, 0, -8),
        Align.AlignLeft | Align.AlignBottom,
        f"{length:g} {camera.film.unit}",
    )
