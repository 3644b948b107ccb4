"""The measurements of the query and of a match, in two columns."""

import math

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from spinegui.geometry.measurements import MEASUREMENTS, measure, measure_discs
from spinegui.gui.shell import drawing
from spinegui.gui.shell.drawing import Align
from spinegui.gui.state.tiles import Tile

_OF_A_BODY = (
    "superior_spur_ratio",
    "inferior_spur_ratio",
    "wedge_ratio",
    "anterior_height",
    "posterior_height",
    "depth",
)
_OF_A_DISC = ("disc_height_ratio", "disc_middle_height", "disc_angle", "slip_ratio")
_FACING_SPURS = {"inferior_spur_ratio": "Spur above ÷ depth", "superior_spur_ratio": "Spur below ÷ depth"}


def _measurement_texts(tile: Tile) -> dict[str, str]:
    """Measure a tile's body or disc, and give each value as a text under its title."""
    landmarks = [body.contour.landmarks[None] for body in tile.bodies]
    values, titles = measure(landmarks[0]), {name: MEASUREMENTS[name].title for name in _OF_A_BODY}
    if tile.partner:
        values["superior_spur_ratio"] = measure(landmarks[1])["superior_spur_ratio"]
        values |= measure_discs(*landmarks)
        titles = {name: MEASUREMENTS[name].title for name in _OF_A_DISC} | _FACING_SPURS
    unit = tile.body.shape.film.unit
    length = {"px": "{:.0f} px", "mm": "{:.1f} mm", "mm at detector": "{:.1f} mm*"}[unit]
    forms = {"length": length, "ratio": "{:.2f}", "degrees": "{:.0f}°"}
    numbers = {name: float(values[name][0]) for name in titles}
    for name in titles:
        # Of a disc's two spurs, the superior one is its lower body's.
        corner = MEASUREMENTS[name].corner
        if corner in tile.bodies[-1 if corner == "superior" else 0].shape.unclear:
            numbers[name] = math.nan
        if MEASUREMENTS[name].of_middle and any(body.shape.source == "corners only" for body in tile.bodies):
            numbers[name] = math.nan
    return {
        titles[name]: forms[MEASUREMENTS[name].unit].format(number) if math.isfinite(number) else "–"
        for name, number in numbers.items()
    }


class Measurements(QWidget):
    """A small table of the query's and a match's measurements."""

    def __init__(self) -> None:
        super().__init__()
        self._tiles: list[Tile] = []
        self.note = ""
        self.setAccessibleName("Measurements")

    def show_tiles(self, tiles: list[Tile], note: str) -> None:
        self._tiles, self.note = tiles, note
        self.update()

    def lines(self) -> list[tuple[str, ...]]:
        columns = list(map(_measurement_texts, self._tiles))
        return [(title, *(each[title] for each in columns)) for title in columns[0]] if columns else []

    def sizeHint(self) -> QSize:
        metrics = QFontMetrics(drawing.scaled(self.font(), 0.9))
        return QSize(
            metrics.horizontalAdvance("Disc height ÷ depth 00.0 mm*  00.0 mm*"), 8 * metrics.height()
        )

    minimumSizeHint = sizeHint

    def paintEvent(self, event: QPaintEvent) -> None:
        text, dim = self.palette().text().color(), self.palette().placeholderText().color()
        with QPainter(self) as painter:
            painter.setFont(drawing.scaled(self.font(), 0.9))
            width = painter.fontMetrics().horizontalAdvance("  00.0 mm*")
            line = QRectF(0, 0, self.width(), painter.fontMetrics().height())
            for number, (title, *cells) in enumerate([("", "Query", "Match"), *self.lines()]):
                drawing.write(painter, line, title, dim)
                for place, cell in enumerate(cells):
                    area = line.adjusted(0, 0, (place - 1) * width, 0)
                    drawing.write(painter, area, cell, text if number else dim, Align.AlignRight)
                line.translate(0, line.height())
            drawing.write(painter, line, self.note, dim)
