"""The grid of the paper's Figure 7: the query, then the matches by rank."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFontMetrics, QImage, QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate

from spinegui.gui import drawing
from spinegui.gui.results.tile_painter import MARGIN, Captions, describe, mark_buttons, paint_tile
from spinegui.gui.state.page import Tile
from spinegui.gui.widgets import tooltip


class _Model(QAbstractListModel):
    def __init__(self, grid: "Grid") -> None:
        super().__init__(grid)
        self.tiles: list[Tile] = []
        self.captions = Captions()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.tiles)

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role not in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        text = describe(self.tiles[index.row()], self.captions)
        return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text


class _Delegate(QStyledItemDelegate):
    def __init__(self, grid: "Grid") -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(self, option: Any, index: Any) -> QSize:
        return self._grid.gridSize()

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        grid, cell, state = self._grid, QRectF(option.rect), option.state
        tile, palette = grid.tiles[index.row()], grid.palette()
        painter.save()
        drawing.smooth(painter)
        if state & QStyle.StateFlag.State_Selected:
            painter.setPen(drawing.pen(palette.accent().color(), 1))
            painter.setBrush(palette.highlight())
            painter.drawRoundedRect(cell.adjusted(1.5, 1.5, -1.5, -1.5), 4, 4)
        hovered = bool(state & QStyle.StateFlag.State_MouseOver)
        paint_tile(painter, cell, tile, grid.crop_of(tile), grid.captions, palette, grid.font(), hovered)
        painter.restore()


class Grid(QListView):
    chosen = Signal()
    """The current tile or the selection has changed."""
    opened = Signal()
    marked = Signal(str, bool)
    ran_out = Signal()
    """The user has come to the last tile, and wants more."""

    def __init__(self, crop_of: Callable[[Tile], QImage | None], tile_width: int = 112) -> None:
        super().__init__()
        self.crop_of, self._tile_width = crop_of, tile_width
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setProperty("role", "plain")
        self.setAccessibleName("Matches")
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.selectionModel().selectionChanged.connect(self.chosen)
        self.selectionModel().currentChanged.connect(self.chosen)
        self.doubleClicked.connect(self.opened)
        self.verticalScrollBar().actionTriggered.connect(self._scrolled)

    @property
    def tiles(self) -> list[Tile]:
        return self._model.tiles

    @property
    def captions(self) -> Captions:
        return self._model.captions

    @property
    def current(self) -> Tile | None:
        index = self.currentIndex()
        return self.tiles[index.row()] if index.isValid() else None

    @property
    def selected(self) -> list[Tile]:
        return [self.tiles[row] for row in sorted(index.row() for index in self.selectedIndexes())]

    def show_tiles(self, tiles: list[Tile], keep_place: bool) -> None:
        """With `keep_place`, the shapes that were selected stay so, and the grid does not scroll."""
        chosen = {tile.key for tile in self.selected} if keep_place else set()
        current = self.current if keep_place else None
        scrolled = self.verticalScrollBar().value() if keep_place else 0
        self._model.beginResetModel()
        self._model.tiles = tiles
        self._model.endResetModel()
        selection, flag = QItemSelection(), QItemSelectionModel.SelectionFlag
        self.setAutoScroll(False)
        for row, tile in enumerate(tiles if chosen or current else ()):
            if tile.key in chosen:
                selection.select(self._index(row), self._index(row))
            if current and tile.key == current.key:
                self.selectionModel().setCurrentIndex(self._index(row), flag.NoUpdate)
        self.selectionModel().select(selection, flag.Select)
        self.setAutoScroll(True)
        self.executeDelayedItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def set_captions(self, **changes: Any) -> None:
        self._model.captions = replace(self.captions, **changes)
        self._fit()
        self.viewport().update()

    def advance(self) -> None:
        """After a key that judged one tile, on to the next."""
        if len(self.selectedIndexes()) == 1:
            self._step(1)

    def _step(self, by: int) -> None:
        row = self.currentIndex().row() + by
        if 0 <= row < len(self.tiles):
            self.selectionModel().setCurrentIndex(
                self._index(row), QItemSelectionModel.SelectionFlag.ClearAndSelect
            )

    def _index(self, row: int) -> QModelIndex:
        return self._model.index(row)

    def _fit(self) -> None:
        text = self.captions.line_count * QFontMetrics(drawing.scaled(self.font(), 0.9)).height() + MARGIN
        room = self.viewport().width() - 2
        width = room // max(room // self._tile_width, 1)
        if (size := QSize(width, width + text)) != self.gridSize():
            self.setGridSize(size)
            self.doItemsLayout()
            self.verticalScrollBar().setSingleStep(width // 5)

    def _scrolled(self) -> None:
        bar = self.verticalScrollBar()
        if bar.sliderPosition() >= bar.maximum():
            self.ran_out.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        super().wheelEvent(event)
        if event.angleDelta().y() < 0 and not self.verticalScrollBar().maximum():
            self.ran_out.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, key = self.currentIndex().row(), event.key()
        if (
            key in (Qt.Key.Key_Left, Qt.Key.Key_Right)
            and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        ):
            # From the end of one row to the start of the next.
            self._step(1 if key == Qt.Key.Key_Right else -1)
        else:
            super().keyPressEvent(event)
        if (
            key in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_PageDown)
            and self.currentIndex().row() == row
        ):
            self.ran_out.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._press_mark(event):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._press_mark(event):
            super().mouseDoubleClickEvent(event)

    def _press_mark(self, event: QMouseEvent) -> bool:
        index = self.indexAt(event.position().toPoint())
        if not index.isValid() or event.button() != Qt.MouseButton.LeftButton or self.captions.blind:
            return False
        for right, place in mark_buttons(QRectF(self.visualRect(index)), self.captions.side).items():
            if (match := self.tiles[index.row()].match) and place.contains(event.position()):
                self.setCurrentIndex(index)
                self.marked.emit(match.shape_id, right)
                return True
        return False
