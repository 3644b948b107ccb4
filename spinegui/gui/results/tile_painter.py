"""Painting one thumbnail with its captions."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPalette

from spinegui.gui import drawing, theme
from spinegui.gui.drawing import Align
from spinegui.gui.state.grading import Reading
from spinegui.gui.state.page import Tile
from spinegui.records import Array, Facing
from spinegui.reports.thumbnails import is_mirrored

MARGIN = 4
_MARK = 22
_POSTERIOR = {
    side: (edge | Align.AlignTop, edge | Align.AlignBottom)
    for side, edge in (("right", Align.AlignLeft), ("left", Align.AlignRight))
}


@dataclass(frozen=True)
class Captions:
    """What the tiles of one grid say."""

    side: Facing = "right"
    attribute: str | None = None
    reading: Reading | None = None
    marks: Mapping[str, bool] = field(default_factory=dict)
    shared: frozenset[str] | None = None
    """The shapes that another ranking has too, when two are compared."""

    @property
    def blind(self) -> bool:
        return bool(self.reading and self.reading.blind)

    @property
    def line_count(self) -> int:
        return (1 if self.blind else 2 + bool(self.attribute)) + bool(self.reading)


def picture_area(cell: QRectF) -> QRectF:
    side = cell.width() - 2 * MARGIN
    return QRectF(cell.left() + MARGIN, cell.top() + MARGIN, side, side)


def mark_buttons(cell: QRectF, side: Facing) -> dict[bool, QRectF]:
    """Like every other badge they are on the posterior side, where they hide no spur."""
    area = picture_area(cell)
    left = area.left() + 3 if side == "right" else area.right() - _MARK - 3
    wrong = QRectF(left, area.center().y() + 2, _MARK, _MARK)
    return {True: wrong.translated(0, -_MARK - 2), False: wrong}


def paint_picture(painter: QPainter, area: QRectF, tile: Tile, crop: QImage | None, side: Facing) -> None:
    contour = tile.body.framed
    scale = np.array([area.width() if side == "right" else -area.width(), area.height()])
    origin = np.array([area.left() if side == "right" else area.right(), area.top()])

    def placed(points: Array) -> Array:
        return points * scale + origin

    if crop is None:
        painter.fillRect(area, theme.FILM)
    else:
        painter.save()
        painter.translate(*origin.tolist())
        painter.scale(*scale.tolist())
        painter.drawImage(QRectF(0, 0, 1, 1), crop)
        painter.restore()
    outline = theme.faded(theme.OUTLINE, 0.8)
    drawing.ring(painter, placed(contour.ring), outline, 1, theme.BONE if crop is None else None)
    for span in tile.spans:
        drawing.line(painter, placed(contour.path(span)), theme.MATCH if tile.match else theme.SPAN, 2.2)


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
    area, shape, match = picture_area(cell), tile.body.shape, tile.match
    paint_picture(painter, area, tile, crop, captions.side)
    inner = area.adjusted(3, 3, -3, -3)
    top, bottom = _POSTERIOR[captions.side]
    painter.setFont(drawing.scaled(font, 0.9, bold=True))
    if match is None:
        drawing.badge(painter, inner, top, "Query", theme.FILM, theme.SPAN)
    elif not captions.blind:
        shared = captions.shared is not None and shape.id in captions.shared
        colours = (theme.FILM, theme.MATCH) if shared else ()
        drawing.badge(painter, inner, top, f"{match.rank} =" if shared else str(match.rank), *colours)
    painter.setFont(drawing.scaled(font, 0.78))
    if match is None:
        drawing.badge(
            painter, inner, Align.AlignHCenter | Align.AlignBottom, drawing.anterior_mark(captions.side)
        )
    elif is_mirrored(shape, captions.side):
        drawing.badge(painter, inner, bottom, "mirrored", theme.DIM_ON_FILM)
    if match and not captions.blind:
        _paint_marks(painter, cell, captions.side, captions.marks.get(shape.id), hovered)
    painter.setFont(drawing.scaled(font, 0.9))
    line = QRectF(area.left() + 1, area.bottom() + 2, area.width() - 2, painter.fontMetrics().height())
    text, dim = palette.text().color(), palette.placeholderText().color()
    for number, (left, right) in enumerate(caption_lines(tile, captions)):
        place = line.translated(0, number * line.height())
        drawing.write(painter, place, right, dim, Align.AlignRight)
        taken = painter.fontMetrics().horizontalAdvance(right) + 4 if right else 0
        drawing.write(painter, place.adjusted(0, 0, -taken, 0), left, dim if number == 1 else text)


def caption_lines(tile: Tile, captions: Captions) -> list[tuple[str, str]]:
    """The left and right text of each line under a tile."""
    shape = tile.body.shape
    lines = [(shape.id, "")]
    if not captions.blind:
        kind = " corners" if shape.source == "corners only" else ""
        lines.append((f"{shape.level or '–'}{kind}", f"{tile.match.distance:.4f}" if tile.match else ""))
        if captions.attribute:
            lines.append(("missing" if tile.value is None else str(tile.value), ""))
    if reading := captions.reading:
        of_corner = sorted(
            (g for g in tile.grades if g.corner in (reading.corner, "")), key=lambda g: g.name != "type"
        )
        own = [
            str(g.value) if g.corner else f"{g.name} {g.value}"
            for g in of_corner
            if g.rater == reading.signature
        ]
        others = {g.rater for g in of_corner} - {reading.signature}
        lines.append((", ".join(own) or "–", f"+{len(others)}" if others and not reading.blind else ""))
    return lines


def describe(tile: Tile, captions: Captions) -> str:
    """For a tooltip and for screen readers."""
    shape = tile.body.shape
    lines = [shape.id, f"Film {shape.film.id}, {shape.source}"]
    if not captions.blind:
        lines[1:1] = [f"Rank {tile.match.rank}, distance {tile.match.distance:.4f}"] if tile.match else []
        lines += [f"{name}: {value}" for name, value in list(shape.attributes.items())[:16]]
        lines += [f"{g.attribute} by {g.rater}: {g.value}" for g in tile.grades]
    return "\n".join(lines)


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
