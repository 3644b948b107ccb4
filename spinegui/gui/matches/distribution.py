"""Where the matches lie among the distances of all the shapes that were searched."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPalette

from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.drawing import Align
from spinegui.gui.state.page import Page
from spinegui.gui.state.tiles import Tile

_BINS = 48


def paint_distribution(
    painter: QPainter, area: QRectF, page: Page, chosen: Tile | None, palette: QPalette
) -> None:
    """The axis starts at 0, so a gap before the first match shows that nothing is really like the query."""
    background, line = page.background, painter.fontMetrics().height()
    if background is None or not len(background) or not page.result or area.height() < 2.5 * line:
        return
    distances = np.array([match.distance for match in page.result])
    most = max(float(np.percentile(background, 99)), float(distances[-1]), 1e-9) * 1.05
    counts = np.histogram(background, _BINS, (0, most))[0]
    plot, dim = area.adjusted(0, 0, 0, -line - 1), palette.placeholderText().color()
    width = plot.width() / _BINS
    for number, height in enumerate((counts / max(counts.max(), 1) * plot.height()).tolist()):
        painter.fillRect(
            QRectF(plot.left() + number * width, plot.bottom() - height, width - 0.7, height),
            theme.faded(dim, 0.45),
        )
    painter.fillRect(QRectF(plot.left(), plot.bottom(), plot.width(), 1), dim)
    for x in np.unique((plot.left() + distances / most * plot.width()).round()).tolist():
        painter.fillRect(
            QRectF(x, plot.bottom() - 0.4 * plot.height(), 1, 0.4 * plot.height()), palette.accent()
        )
    if chosen and chosen.match:
        x = plot.left() + chosen.match.distance / most * plot.width()
        painter.fillRect(
            QRectF(x - 0.75, plot.top() + 0.2 * plot.height(), 1.5, 0.8 * plot.height()), palette.text()
        )
    labels = QRectF(area.left(), area.bottom() - line, area.width(), line)
    among = "all" if len(background) == page.result.searched else "a sample of"
    drawing.write(painter, labels, "0", dim)
    drawing.write(painter, labels, f"{most:.2f}", dim, Align.AlignRight)
    text = f"Matches among {among} {len(background):,}"
    drawing.write(painter, labels.adjusted(12, 0, -30, 0), text, dim, Align.AlignHCenter)
