"""Thumbnails in rows that fill the width. Only those in view cost anything."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QItemSelection, QRectF, QSize, QStringListModel, Qt
from PySide6.QtGui import QFontMetrics, QImage, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate

from spinegui.gui.matches.captions import Captions, describe
from spinegui.gui.matches.selection import Selection
from spinegui.gui.matches.tile_painter import MARGIN, paint_tile, picture_area
from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.widgets import tooltip
from spinegui.gui.state.tiles import Tile

CropOf = Callable[[Tile], QImage | None]
_FEW = 500
_WHILE_GRADING = 0.84
"""Tiles shrink while the film pane shows each enlarged, which leaves room for the keys."""


class _Model(QStringListModel):
    """A model of empty rows. The view asks for their number once a row, which Python could not answer in time."""

    def __init__(self, view: "TileView") -> None:
        super().__init__(view)
        self._view = view

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role not in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        tile = self._view.tile_at(index.row())
        text = describe(tile, self._view.captions) if tile else ""
        return tooltip(text) if text and role == Qt.ItemDataRole.ToolTipRole else text


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: "TileView") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: Any, index: Any) -> QSize:
        return self._view.gridSize()

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        view, cell, state = self._view, QRectF(option.rect), option.state
        tile, palette = view.tile_at(index.row()), view.palette()
        painter.save()
        drawing.smooth(painter)
        if state & QStyle.StateFlag.State_Selected:
            painter.setPen(drawing.pen(palette.accent().color(), 1))
            painter.setBrush(palette.highlight())
            painter.drawRoundedRect(cell.adjusted(1.5, 1.5, -1.5, -1.5), 4, 4)
        if tile is None:
            painter.fillRect(picture_area(cell), theme.FILM)
        else:
            hovered = bool(state & QStyle.StateFlag.State_MouseOver)
            paint_tile(painter, cell, tile, view.crop_of(tile), view.captions, palette, view.font(), hovered)
        painter.restore()


class TileView(QListView):
    """A scrolling list of thumbnails."""

    def __init__(
        self, tile_at: Callable[[int], Tile | None], crop_of: CropOf, name: str, tile_width: int = 112
    ) -> None:
        """Show the tiles that `tile_at` gives. It gives None for one that is still being read."""
        super().__init__()
        self.tile_at, self.crop_of, self._tile_width = tile_at, crop_of, tile_width
        self.captions = Captions()
        self.setModel(_Model(self))
        self.setItemDelegate(_Delegate(self))
        self.selection = Selection(self)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setProperty("role", "plain")
        self.setAccessibleName(name)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)

    def set_count(self, count: int, keep_place: bool) -> None:
        """Show so many tiles. The selection is the caller's to restore."""
        model, bar = self.model(), self.verticalScrollBar()
        scrolled = bar.value() if keep_place else 0
        if more := count - model.rowCount():
            self.selectionModel().clear()
            if more > 0:
                model.insertRows(model.rowCount(), more)
            else:
                model.removeRows(count, -more)
            self.executeDelayedItemsLayout()
        bar.setValue(scrolled)
        self.viewport().update()

    def set_captions(self, **changes: Any) -> None:
        self.captions = replace(self.captions, **changes)
        self._fit()
        self.viewport().update()

    def _fit(self) -> None:
        text = self.captions.line_count * QFontMetrics(drawing.scaled(self.font(), 0.9)).height() + MARGIN
        room = self.viewport().width() - 2
        least = self._tile_width * (_WHILE_GRADING if self.captions.reading else 1)
        width = room // max(int(room / least), 1)
        if (size := QSize(width, width + text)) != self.gridSize():
            first = self.indexAt(self.viewport().rect().topLeft())
            self.setGridSize(size)
            self.doItemsLayout()
            self.verticalScrollBar().setSingleStep(width // 5)
            self.scrollTo(first, QListView.ScrollHint.PositionAtTop)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        """Repaint what is in view. Qt would work out the place of every tile that has changed."""
        if sum(run.height() for each in (selected, deselected) for run in each.toList()) > _FEW:
            self.viewport().update()
        else:
            super().selectionChanged(selected, deselected)

    def keyboardSearch(self, search: str) -> None:
        """Do nothing: letters are commands here, and Qt would read every row for them."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and not shifted:
            # From the end of one row to the start of the next.
            self.selection.go_to(self.selection.place + (1 if event.key() == Qt.Key.Key_Right else -1))
        else:
            super().keyPressEvent(event)
