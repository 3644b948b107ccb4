"""The query and one match overlaid, with their paired points and the terms of the distance."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QWidget

from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.drawing import Align
from spinegui.gui.shell.widgets import capitalised
from spinegui.gui.state.page import Page
from spinegui.gui.state.tiles import Tile
from spinegui.matching import superimpose
from spinegui.records import Array

_BINS = 48


class Terms(QWidget):
    """Paints the query and a match overlaid, with the terms of their distance."""

    def __init__(self) -> None:
        super().__init__()
        self.page: Page | None = None
        self.tile: Tile | None = None
        self.setFixedHeight(12 * self.fontMetrics().height())
        self.setAccessibleName("The terms of the distance")

    def compare(self, page: Page | None, tile: Tile | None) -> None:
        self.page, self.tile = page, tile
        self.update()

    def terms(self) -> dict[str, float]:
        """The terms that add up to the match's distance."""
        return self.tile.match.terms if self.tile and self.tile.match else {}

    def paintEvent(self, event: QPaintEvent) -> None:
        if (page := self.page) is None:
            return
        area = QRectF(self.rect()).adjusted(6, 0, -8, -6)
        square = QRectF(
            area.left(), area.top(), min(area.height() * 1.15, area.width() * 0.45), area.height()
        )
        beside = area.adjusted(square.width() + 12, 0, 0, 0)
        with QPainter(self) as painter:
            drawing.smooth(painter)
            painter.setFont(drawing.scaled(self.font(), 0.9))
            painter.fillRect(square, theme.FILM)
            self._paint_overlay(painter, square, page)
            self._paint_terms(painter, beside)
            beside.setTop(beside.top() + (len(self.terms()) + 1.4) * painter.fontMetrics().height())
            paint_distribution(painter, beside, page, self.tile, self.palette())

    def _paint_overlay(self, painter: QPainter, area: QRectF, page: Page) -> None:
        query, tile = page.tiles[0], self.tile
        own, other, partners, points = _paths(query), [], np.empty((0, 2)), np.empty((0, 2))
        rings = [(body.contour.ring, theme.SPAN) for body in query.bodies]
        if tile and tile.match:
            pairs = tile.match.correspondences
            points, partners = _points(query, pairs[:, 0]), _points(tile, pairs[:, 1])
            onto_query = superimpose(partners, points)
            other, partners = list(map(onto_query, _paths(tile))), onto_query(partners)
            rings += [(onto_query(body.contour.ring), theme.MATCH) for body in tile.bodies]
        spanned = np.concatenate([*own, *other])
        low, high = spanned.min(0), spanned.max(0)
        scale = 0.72 * (np.array([area.width(), area.height()]) / np.maximum(high - low, 1e-9)).min()
        mirror = (1 if page.origin.side == "right" else -1, 1)

        def placed(upright: Array) -> Array:
            return (upright - (low + high) / 2) * scale * mirror + (area.center().x(), area.center().y())

        painter.save()
        painter.setClipRect(area)
        for ring, colour in rings:
            drawing.ring(painter, placed(ring), theme.faded(colour, 0.3), 1, theme.faded(colour, 0.06))
        for pair in np.stack([placed(points), placed(partners)], axis=1):
            drawing.line(painter, pair, theme.faded(theme.ON_FILM, 0.7), 1)
        for paths, paired, colour in ((own, points, theme.SPAN), (other, partners, theme.MATCH)):
            for path in paths:
                drawing.line(painter, placed(path), colour, 1.6)
            drawing.dots(painter, placed(paired), colour, 2)
        painter.restore()
        inner = area.adjusted(3, 3, -3, -3)
        drawing.badge(painter, inner, Align.AlignLeft | Align.AlignTop, "Query", theme.SPAN)
        if tile and tile.match:
            drawing.badge(painter, inner, Align.AlignLeft | Align.AlignBottom, "Match", theme.MATCH)

    def _paint_terms(self, painter: QPainter, area: QRectF) -> None:
        if not (self.tile and (match := self.tile.match)):
            return
        palette, font, terms = self.palette(), painter.font(), self.terms()
        text, dim = palette.text().color(), palette.placeholderText().color()
        line = QRectF(area.left(), area.top(), area.width(), painter.fontMetrics().height())
        names = max(map(painter.fontMetrics().horizontalAdvance, terms)) + 12
        numbers = painter.fontMetrics().horizontalAdvance("00.0000")
        painter.setFont(drawing.scaled(self.font(), 0.9, bold=True))
        drawing.write(painter, line.adjusted(0, 0, -numbers, 0), f"Match {match.rank}: distance", text)
        drawing.write(painter, line, f"{match.distance:.4f}", text, Align.AlignRight)
        painter.setFont(font)
        for name, value in terms.items():
            line.translate(0, line.height())
            drawing.write(painter, line, capitalised(name), dim)
            drawing.write(painter, line, f"{value:.4f}", dim, Align.AlignRight)
            bar = QRectF(
                line.left() + names, line.center().y() - 2, max(line.width() - names - numbers, 0), 5
            )
            painter.fillRect(bar, palette.alternateBase())
            bar.setWidth(bar.width() * value / max(match.distance, 1e-12))
            painter.fillRect(bar, palette.accent())


def _paths(tile: Tile) -> list[Array]:
    return [body.contour.path(span) for body, span in tile.stretches]


def _points(tile: Tile, positions: Array) -> Array:
    """The paired points: on the body, and for a disc also on the other side of it."""
    sides = zip((tile.body, tile.partner), (positions, (3 - positions) % 4), strict=True)
    return np.vstack([body.contour.points_at(places) for body, places in sides if body])


def paint_distribution(
    painter: QPainter, area: QRectF, page: Page, chosen: Tile | None, palette: QPalette
) -> None:
    """Plot the matches among all distances. The axis starts at 0, so a gap shows that nothing is like the query."""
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
