"""What stands round the map: the shapes along each axis, and the legend."""

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.drawing import Align
from spinegui.reports.colouring import RAMP, Colouring
from spinegui.table.modes import Modes

_BREADTH = 84
_DEVIATIONS = 3


class AxisShapes(QWidget):
    """The mean shape, between what three standard deviations either way make of it."""

    def __init__(self, upright: bool) -> None:
        super().__init__()
        self._upright = upright
        self._shown: tuple[Modes, int] | None = None
        self.setMinimumSize(QSize(_BREADTH, _BREADTH))

    def show_mode(self, modes: Modes, axis: int) -> None:
        self._shown = (modes, axis)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.FILM)
            if self._shown:
                drawing.smooth(painter)
                painter.setFont(drawing.scaled(self.font(), 0.8))
                self._paint(painter, *self._shown)

    def _paint(self, painter: QPainter, modes: Modes, axis: int) -> None:
        line = painter.fontMetrics().height()
        steps = (-_DEVIATIONS, 0, _DEVIATIONS)
        shapes = np.array([modes.along(axis, step) for step in steps])
        low, high = shapes.min(axis=(0, 1)), shapes.max(axis=(0, 1))
        room = np.array(
            [_BREADTH - 14, 1.3 * _BREADTH] if self._upright else [1.5 * _BREADTH, _BREADTH - line - 12]
        )
        scale = (room / np.maximum(high - low, 1e-9)).min()
        for number, (step, shape) in enumerate(zip(steps, shapes, strict=True)):
            along = (number + 0.5) / 3
            shares = (0.5, 1 - along) if self._upright else (along, 0.5)
            centre = np.multiply(shares, self.size().toTuple()) - (0, line / 2)
            layers = [(modes.mean, theme.faded(theme.DIM_ON_FILM, 0.55), 1.0)] if step else []
            for points, colour, width in [*layers, (shape, theme.OUTLINE if step else theme.ON_FILM, 1.8)]:
                for curve in np.split((points - (low + high) / 2) * scale + centre, modes.breaks):
                    drawing.line(painter, curve, colour, width)
            text = f"{step:+} SD".replace("-", "−") if step else "mean"
            under = QRectF(centre[0] - 40, centre[1] + (high - low)[1] * scale / 2 + 3, 80, line)
            drawing.write(painter, under, text, theme.DIM_ON_FILM, Align.AlignHCenter)


def paint_legend(painter: QPainter, area: QRectF, colouring: Colouring) -> None:
    """Draw the legend in the upper right corner of `area`."""
    metrics = painter.fontMetrics()
    height = metrics.height()
    texts = [f"{text}  {count:,}" for text, _, count in colouring.classes]
    lines = len(texts) + (2 if colouring.extent else 0)
    if not lines:
        return
    width = min(
        max([*map(metrics.horizontalAdvance, texts), 90 if colouring.extent else 0]) + 22, area.width() / 2
    )
    line = QRectF(area.right() - width, area.top(), width, height)
    painter.fillRect(line.adjusted(-5, -3, 5, (lines - 1) * height + 3), theme.faded(theme.FILM, 0.8))
    if colouring.extent:
        gradient = QLinearGradient(line.topLeft(), line.topRight())
        for place in range(0, len(RAMP), 15):
            gradient.setColorAt(place / (len(RAMP) - 1), QColor(int(RAMP[place])))
        painter.fillRect(line.adjusted(0, 3, 0, -2), gradient)
        line.translate(0, height)
        for number, align in zip(colouring.extent, (Align.AlignLeft, Align.AlignRight), strict=True):
            drawing.write(painter, line, f"{number:.3g}", theme.ON_FILM, align)
        line.translate(0, height)
    for text, colour, count in colouring.classes:
        drawing.dots(painter, np.array([(line.left() + 5, line.center().y())]), QColor(colour), 4.5)
        taken = metrics.horizontalAdvance(f" {count:,}")
        drawing.write(painter, line.adjusted(14, 0, -taken, 0), text, theme.ON_FILM)
        drawing.write(painter, line, f"{count:,}", theme.DIM_ON_FILM, Align.AlignRight)
        line.translate(0, height)
