"""The films of an import, small, with their outlines and facing."""

from collections import OrderedDict
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate

from spinegui.gui.film.camera import Camera
from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.drawing import Align
from spinegui.gui.shell.task_queues import TaskQueue
from spinegui.imaging.reader import read_preview
from spinegui.importing.plan import PlannedFilm
from spinegui.records import counted

_CELL = QSize(176, 250)
_KEPT = 200
_WAITING = 30
_ORIGINS = {
    "outlines": "guessed",
    "data": "from the file",
    "collection": "as stored",
    "user": "yours",
    None: "",
}


class _Model(QAbstractListModel):
    def __init__(self, sheet: "ContactSheet") -> None:
        super().__init__(sheet)
        self.films: list[PlannedFilm] = []

    def rowCount(self, parent: Any = None) -> int:
        return len(self.films)

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        return f"{self.films[index.row()].id}, facing {self.films[index.row()].facing or 'unknown'}"


class _Delegate(QStyledItemDelegate):
    def __init__(self, sheet: "ContactSheet") -> None:
        super().__init__(sheet)
        self._sheet = sheet

    def sizeHint(self, option: Any, index: Any) -> QSize:
        return self._sheet.gridSize()

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        film, palette, cell = self._sheet.films[index.row()], option.palette, QRectF(option.rect)
        painter.save()
        drawing.smooth(painter)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, palette.highlight())
        painter.setFont(drawing.scaled(option.font, 0.9))
        line = painter.fontMetrics().height()
        area = cell.adjusted(5, 5, -5, -7 - 2 * line)
        below = QRectF(area.left(), area.bottom() + 2, area.width(), line)
        drawing.write(painter, below, film.id, palette.text().color())
        facts = [counted(len(film.shapes), "shape") if film.shapes else "", _ORIGINS[film.facing_from]]
        drawing.write(
            painter,
            below.translated(0, line),
            " · ".join(filter(None, facts)),
            palette.placeholderText().color(),
        )
        painter.setClipRect(area)
        painter.fillRect(area, theme.FILM)
        _paint_film(painter, area, film, self._sheet.preview(film))
        inner = area.adjusted(3, 3, -3, -3)
        if film.facing:
            align = Align.AlignRight if film.facing == "right" else Align.AlignLeft
            drawing.badge(painter, inner, align | Align.AlignTop, drawing.anterior_mark(film.facing))
        elif film.shapes:  # A bare film's facing is found with its outlines.
            drawing.badge(
                painter, inner, Align.AlignHCenter | Align.AlignTop, "Front unknown", theme.FILM, theme.SPAN
            )
        painter.restore()


def _paint_film(painter: QPainter, area: QRectF, film: PlannedFilm, preview: QImage | None) -> None:
    outlines = [
        shape.outline for shape in film.shapes[:60] if len(shape.outline) and np.isfinite(shape.outline).all()
    ]
    info = film.found.info
    if not (info or outlines):
        return
    extent = np.array([(0.0, 0.0), (info.width, info.height)]) if info else np.concatenate(outlines)
    size = np.array([area.width(), area.height()])
    camera = Camera(film.film, size, np.zeros(2)).framing(extent, 1 if info else 1.15)
    camera = camera.panned(np.array([area.left(), area.top()]))
    if preview and info:
        painter.save()
        painter.setTransform(drawing.transform(camera.matrix, camera.offset), combine=True)
        painter.drawImage(QRectF(0, 0, info.width, info.height), preview)
        painter.restore()
    for outline in outlines:
        drawing.ring(painter, camera.from_pixels(outline), theme.OUTLINE, 1, None if info else theme.BONE)


class ContactSheet(QListView):
    """Thumbnails of the films to import. Each picture is read when it comes into view."""

    def __init__(self, queue: TaskQueue) -> None:
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName("Films to import")
        self._queue, self._model = queue, _Model(self)
        self._previews: OrderedDict[PlannedFilm, QImage | None] = OrderedDict()
        self._wanted: dict[PlannedFilm, None] = {}
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._read_next)
        self._reading = False
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setBatchSize(2000)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setProperty("role", "plain")

    @property
    def films(self) -> list[PlannedFilm]:
        return self._model.films

    @property
    def selected(self) -> list[PlannedFilm]:
        ranges = self.selectionModel().selection()
        return [
            film
            for n in range(ranges.count())
            for film in self.films[ranges.at(n).top() : ranges.at(n).bottom() + 1]
        ]

    def show_films(self, films: list[PlannedFilm]) -> None:
        """List the films, with those that wait for a facing first."""
        self._model.beginResetModel()
        self._model.films = sorted(films, key=lambda film: not (film.shapes and film.facing is None))
        self._model.endResetModel()
        self.setGridSize(_CELL * (1.6 if len(films) <= 3 else 1))
        self.setCurrentIndex(self._model.index(0))

    def preview(self, film: PlannedFilm) -> QImage | None:
        if film.picture and film not in self._previews:
            self._wanted = dict.fromkeys([*list(self._wanted)[-_WAITING:], film])
            self._soon.start()
        return self._previews.get(film)

    def _read_next(self) -> None:
        if self._reading or not self._wanted or not self.isVisible():
            return
        film, self._reading = next(iter(self._wanted)), True
        picture = film.picture
        assert picture is not None

        def keep(image: QImage | None) -> None:
            self._previews[film], self._reading = image, False
            self._wanted.pop(film, None)
            if len(self._previews) > _KEPT:
                self._previews.popitem(last=False)
            self.viewport().update()
            self._read_next()

        self._queue.replace(
            lambda: drawing.grey_image(read_preview(picture, 480)[0]), keep, lambda error: keep(None)
        )
