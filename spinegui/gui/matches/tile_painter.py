"""Painting one thumbnail with its captions."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPalette, QPixmap, QPixmapCache

from spinegui.gui.matches.captions import Captions, caption_lines, flags_of, is_mirrored
from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.drawing import Align
from spinegui.gui.shell.short_ids import shortened
from spinegui.gui.state.tiles import Tile
from spinegui.records import Array, Facing

Placed = Callable[[Array], Array]
"""From upright points to the screen."""
MARGIN = 4
_MARK = 22
_POSTERIOR = {
    side: (edge | Align.AlignTop, edge | Align.AlignBottom)
    for side, edge in (("right", Align.AlignLeft), ("left", Align.AlignRight))
}
_FLAG_COLOURS = {"unchecked": theme.UNCHECKED, "doubtful": theme.WRONG}
_HALO = theme.faded(theme.FILM, 0.5)
"""The colour under every line on an X-ray, which would be lost on bright bone."""


def picture_area(cell: QRectF) -> QRectF:
    side = cell.width() - 2 * MARGIN
    return QRectF(cell.left() + MARGIN, cell.top() + MARGIN, side, side)


def mark_buttons(cell: QRectF, side: Facing) -> dict[bool, QRectF]:
    """Where a tile's buttons for right and wrong lie: on the posterior side, where they hide no spur."""
    area = picture_area(cell)
    left = area.left() + 3 if side == "right" else area.right() - _MARK - 3
    wrong = QRectF(left, area.center().y() + 2, _MARK, _MARK)
    return {True: wrong.translated(0, -_MARK - 2), False: wrong}


def paint_rings(painter: QPainter, tile: Tile, placed: Placed, on_picture: bool, weight: float = 1) -> None:
    """Draw the outlines of a tile's bodies. `weight` thickens the lines."""
    for body in tile.bodies:
        ring, shape = placed(body.contour.ring), body.shape
        colour = theme.STATE_COLOURS[body.state]
        landmarks, fill = placed(body.contour.landmarks), None if on_picture else theme.BONE
        if on_picture:
            drawing.body_ring(painter, ring, _HALO, 1.6 + 1.2 * weight, None, landmarks, shape.unclear)
        drawing.body_ring(painter, ring, colour, 1.2 * weight, fill, landmarks, shape.unclear)


def paint_spans(painter: QPainter, tile: Tile, placed: Placed, weight: float = 1) -> None:
    colour = theme.SPAN if tile.is_query else theme.MATCH
    for body, span in tile.stretches:
        path = placed(body.contour.path(span))
        if unclear := body.shape.unclear:
            drawing.body_line(painter, path, colour, 2.2 * weight, placed(body.contour.landmarks), unclear)
        else:
            drawing.line(painter, path, colour, 2.2 * weight)


def _paint_picture(
    painter: QPainter, area: QRectF, tile: Tile, crop: QImage | None, side: Facing, bare: bool
) -> None:
    """Paint a tile's picture. All but the spans is kept, since a drag brings the same shapes up again and again."""
    (corner, extent), size, ratio = tile.square, area.width(), painter.device().devicePixelRatioF()
    scale, origin = np.array([size if side == "right" else -size, size]), (size if side == "left" else 0, 0)

    def placed(points: Array) -> Array:
        return (points - corner) * (scale / extent) + origin

    states = [(body.appearance, body.state, body.shape.unclear) for body in tile.bodies]
    key, ground = f"{states} {crop and crop.cacheKey()} {side} {size} {ratio} {bare}", QPixmap()
    if not QPixmapCache.find(key, ground):
        ground = QPixmap(round(size * ratio), round(size * ratio))
        ground.setDevicePixelRatio(ratio)
        ground.fill(theme.FILM)
        with QPainter(ground) as own:
            drawing.smooth(own)
            if crop:
                drawing.image(own, crop, drawing.IMAGE_CORNERS * scale + origin)
            if not bare:
                paint_rings(own, tile, placed, crop is not None)
        QPixmapCache.insert(key, ground)
    painter.save()
    painter.translate(area.topLeft())
    painter.drawPixmap(0, 0, ground)
    if not bare:
        paint_spans(painter, tile, placed)
    painter.restore()


def paint_tile(
    painter: QPainter,
    cell: QRectF,
    tile: Tile,
    crop: QImage | None,
    captions: Captions,
    palette: QPalette,
    font: QFont,
    hovered: bool,
) -> None:
    area = picture_area(cell)
    bare = bool(crop and captions.reading and captions.reading.hides_outlines)
    _paint_picture(painter, area, tile, crop, captions.side, bare)
    _paint_badges(painter, area.adjusted(3, 3, -3, -3), tile, captions, font)
    if tile.match and not captions.blind:
        _paint_marks(painter, cell, captions.side, captions.marks.get(tile.key), hovered)
    painter.setFont(drawing.scaled(font, 0.9))
    metrics = painter.fontMetrics()
    line = QRectF(area.left() + 1, area.bottom() + 2, area.width() - 2, metrics.height())
    text, dim = palette.text().color(), palette.placeholderText().color()
    for number, (left, right) in enumerate(caption_lines(tile, captions)):
        place = line.translated(0, number * line.height())
        drawing.write(painter, place, right, dim if number else text, Align.AlignRight)
        place.setRight(place.right() - (metrics.horizontalAdvance(right) + 4 if right else 0))
        if number == 0:
            left = shortened(metrics, left, captions.films, place.width())
        drawing.write(painter, place, left, theme.closeness_colour(left, palette) if number == 1 else text)


def _paint_badges(painter: QPainter, area: QRectF, tile: Tile, captions: Captions, font: QFont) -> None:
    (top, bottom), match = _POSTERIOR[captions.side], tile.match
    painter.setFont(drawing.scaled(font, 0.9, bold=True))
    beside = QRectF(area)
    if tile.is_query:
        drawing.badge(painter, area, top, "Query", theme.FILM, theme.SPAN)
    elif match and not captions.blind:
        shared = captions.shared is not None and tile.key in captions.shared
        colours = (theme.FILM, theme.MATCH) if shared else ()
        rank = drawing.badge(painter, area, top, f"{match.rank} =" if shared else str(match.rank), *colours)
        beside.adjust(rank.width() + 2, 0, -rank.width() - 2, 0)
    if is_mirrored(tile, captions):
        drawing.badge(painter, beside, top, "⇄")  # As in figures. A word would cover the endplate.
    painter.setFont(drawing.scaled(font, 0.78))
    badges = [(flag, _FLAG_COLOURS.get(flag, theme.ON_FILM)) for flag in flags_of(tile)]
    if tile.is_query:
        badges.insert(0, (drawing.anterior_mark(captions.side), theme.ON_FILM))
    for text, colour in badges:
        area.setBottom(drawing.badge(painter, area, bottom, text, colour).top() - 1)


def _paint_marks(painter: QPainter, cell: QRectF, side: Facing, mark: bool | None, hovered: bool) -> None:
    if mark is not None:
        painter.setPen(drawing.pen(theme.RIGHT if mark else theme.WRONG, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(picture_area(cell).adjusted(1, 1, -1, -1))
    for right, place in mark_buttons(cell, side).items():
        if hovered or mark is right:
            colour = theme.RIGHT if right else theme.WRONG
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour if mark is right else QColor(0, 0, 0, 190))
            painter.drawEllipse(place)
            centre = np.array([place.center().x(), place.center().y()])
            strokes = [[(-5, 0), (-1.5, 4), (5, -4)]] if right else [[(-4, -4), (4, 4)], [(-4, 4), (4, -4)]]
            for stroke in strokes:
                drawing.line(painter, centre + stroke, theme.FILM if mark is right else colour, 2)
