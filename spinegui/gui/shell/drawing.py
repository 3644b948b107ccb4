"""Drawing outlines, marks and captions over pictures."""

import math
from collections.abc import Set
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen, QPolygonF, QSinglePointEvent, QTransform
from shiboken6 import VoidPtr

from spinegui.editing.corners import split_at_corners
from spinegui.gui.shell import theme
from spinegui.records import Array, Corner

Align = Qt.AlignmentFlag
# As plain numbers: combining Qt's flags is slow enough to show in a grid that is painted on every mouse move.
_ONE_LINE = Qt.TextFlag.TextSingleLine.value
_CENTRED, _ON_THE_LINE = Align.AlignCenter.value | _ONE_LINE, Align.AlignVCenter.value | _ONE_LINE
_DOT_SPACING = 6
"""Pixels from dot to dot, whatever the width, so that a dot and its halo fall together."""
_SHADE = QColor(0, 0, 0, 170)
IMAGE_CORNERS = np.array([(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)])
"""Upper left, upper right and lower left: where these three go fixes where all of a picture does."""


def at(event: QSinglePointEvent) -> Array:
    """Give a mouse event's position in its widget."""
    return np.array(event.position().toTuple())


def polygon(points: Array) -> QPolygonF:
    """Turn points on screen into Qt's polygon, without those within a pixel or so of the one before."""
    z = np.asarray(points, float) @ (1, 1j)
    if len(z) > 60:
        travelled = abs(z[1:] - z[:-1]).cumsum() // 1.5
        kept = np.ones(len(z), bool)
        kept[1:-1] = travelled[1:] != travelled[:-1]
        z = z[kept]
    made = QPolygonF()
    if len(z):  # Written straight into its memory: a QPointF for each point would cost more than the drawing.
        made.resize(len(z))
        memory: Any = VoidPtr(made.data(), z.nbytes, True)  # type: ignore[arg-type, call-arg]
        np.frombuffer(memory, complex)[:] = z
    return made


def grey_image(grey: Array) -> QImage:
    """Copy (h, w) uint8 into the format that Qt scales fastest."""
    grey = np.ascontiguousarray(grey)
    image = QImage(grey.data, grey.shape[1], grey.shape[0], grey.shape[1], QImage.Format.Format_Grayscale8)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def transform(matrix: Array, offset: Array) -> QTransform:
    """Make the transform that takes a point to `matrix @ point + offset`."""
    return QTransform(*matrix.T.ravel().tolist(), *offset.tolist())


def map_square(painter: QPainter, corners: Array) -> None:
    """Transform the painter so that `IMAGE_CORNERS` are painted at these three points."""
    painter.setTransform(transform((corners[1:] - corners[0]).T, corners[0]), combine=True)


def image(painter: QPainter, picture: QImage, corners: Array) -> None:
    painter.save()
    map_square(painter, corners)
    painter.drawImage(QRectF(0, 0, 1, 1), picture)
    painter.restore()


def smooth(painter: QPainter) -> None:
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)


def pen(colour: QColor, width: float, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(colour, width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.BevelJoin)


def ring(
    painter: QPainter,
    points: Array,
    colour: QColor,
    width: float,
    fill: QColor | None = None,
    dashed: bool = False,
) -> None:
    painter.setPen(pen(colour, width, dashed))
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)
    painter.drawPolygon(polygon(points))


def line(painter: QPainter, points: Array, colour: QColor, width: float, dashed: bool = False) -> None:
    painter.setPen(pen(colour, width, dashed))
    painter.drawPolyline(polygon(points))


def body_line(
    painter: QPainter, points: Array, colour: QColor, width: float, landmarks: Array, unclear: Set[Corner]
) -> None:
    """Draw a stretch of a body's outline, dotted at its unclear corners. The landmarks are on screen too."""
    clear, guessed = split_at_corners(points, landmarks, unclear)
    for piece in clear:
        line(painter, piece, colour, width)
    dotted = pen(colour, width)
    dotted.setDashPattern([0.01, _DOT_SPACING / width])
    painter.setPen(dotted)
    for piece in guessed:
        painter.drawPolyline(polygon(piece))


def body_ring(
    painter: QPainter,
    points: Array,
    colour: QColor,
    width: float,
    fill: QColor | None,
    landmarks: Array,
    unclear: Set[Corner],
) -> None:
    """Draw a body's whole outline, dotted at its unclear corners."""
    if not unclear:
        ring(painter, points, colour, width, fill)
        return
    if fill:
        ring(painter, points, fill, 0, fill)
    body_line(painter, np.vstack([points, points[:1]]), colour, width, landmarks, unclear)


def dots(painter: QPainter, points: Array, colour: QColor, radius: float) -> None:
    painter.setPen(pen(theme.FILM, min(1.2, radius / 3)))
    painter.setBrush(colour)
    for x, y in points.tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)


def circles(
    painter: QPainter, centres: Array, radius: float, colour: QColor, width: float, dashed: bool = False
) -> None:
    """Draw an empty circle round one point, or round each of (n, 2)."""
    painter.setPen(pen(colour, width, dashed))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for x, y in np.reshape(centres, (-1, 2)).tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)


def scaled(font: QFont, factor: float, bold: bool = False) -> QFont:
    font = QFont(font)
    font.setPointSizeF(max(font.pointSizeF(), 9) * factor)
    font.setBold(bold)
    return font


def badge(
    painter: QPainter,
    area: QRectF,
    align: Qt.AlignmentFlag,
    text: str,
    colour: QColor = theme.ON_FILM,
    ground: QColor = _SHADE,
) -> QRectF:
    """Draw a line of text on a small plate, in a corner or the middle of `area`, and return the plate."""
    metrics, inner = painter.fontMetrics(), area.adjusted(4, 1, -4, -1)
    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, int(inner.width()))
    place = painter.boundingRect(inner, align.value | _ONE_LINE, text)
    plate = place.adjusted(-4, -1, 4, 1)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ground)
    painter.drawRoundedRect(plate, 3, 3)
    painter.setPen(colour)
    painter.drawText(place, _CENTRED, text)
    return plate


def badge_at(painter: QPainter, point: Array, text: str, colour: QColor = theme.ON_FILM) -> None:
    badge(painter, QRectF(point[0] - 150, point[1] - 20, 300, 40), Align.AlignCenter, text, colour)


def write(
    painter: QPainter, area: QRectF, text: str, colour: QColor, align: Qt.AlignmentFlag = Align.AlignLeft
) -> None:
    """Draw one line of text, shortened to fit."""
    if not text:
        return
    painter.setPen(colour)
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(area.width()))
    painter.drawText(area, align.value | _ON_THE_LINE, text)


def round_length(most: float) -> float:
    """Give the largest of 1, 2, 5, 10, 20 and so on that is at most `most`."""
    decade = 10 ** math.floor(math.log10(most))
    return max(step * decade for step in (1, 2, 5) if step * decade <= most)


def scale_bar(painter: QPainter, area: QRectF, scale: float, unit: str, longest: float) -> None:
    """Draw a scale bar at the lower left. `scale` is screen pixels to one `unit`, and `longest` is in pixels."""
    length = round_length(longest / scale)
    left, right, y = area.left() + 1, area.left() + 1 + length * scale, area.bottom()
    bar = np.array([(left, y - 5), (left, y), (right, y), (right, y - 5)])
    line(painter, bar, theme.FILM, 3.5)
    line(painter, bar, theme.ON_FILM, 1.5)
    badge(painter, area.adjusted(0, 0, 0, -8), Align.AlignLeft | Align.AlignBottom, f"{length:g} {unit}")


def anterior_mark(side: str) -> str:
    return "Anterior ▸" if side == "right" else "◂ Anterior"
