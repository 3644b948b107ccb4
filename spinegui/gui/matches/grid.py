"""The grid of the paper's Figure 7: the query, then the matches by rank."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from spinegui.collection import ShapeTable
from spinegui.gui.matches.captions import name_of
from spinegui.gui.matches.tile_painter import mark_buttons
from spinegui.gui.matches.tile_view import CropOf, TileView
from spinegui.gui.state.tiles import Tile
from spinegui.records import Array


class Grid(TileView):
    marked = Signal(str, bool)
    ran_out = Signal()
    """The user has come to the last tile, and wants more."""

    def __init__(self, crop_of: CropOf, tile_width: int = 112) -> None:
        super().__init__(lambda place: self.tiles[place], crop_of, "Matches", tile_width)
        self.tiles: list[Tile] = []
        self.table: ShapeTable | None = None
        self.verticalScrollBar().actionTriggered.connect(self._scrolled)

    @property
    def rows(self) -> Array:
        return np.array([-1 if tile.row is None else tile.row for tile in self.tiles], np.int64)

    @property
    def current(self) -> Tile | None:
        return self.tiles[place] if 0 <= (place := self.selection.place) < len(self.tiles) else None

    @property
    def selected(self) -> list[Tile]:
        return [self.tiles[place] for place in self.selection.places.tolist()]

    def show_tiles(self, table: ShapeTable | None, tiles: list[Tile], keep_place: bool) -> None:
        """With `keep_place`, the shapes that were selected stay so, and the grid does not scroll."""
        places = {tile.key: place for place, tile in enumerate(tiles)} if keep_place else {}
        chosen = np.array([places.get(tile.key, -1) for tile in self.selected], np.int64)
        current = places.get(self.current.key, -1) if self.current else -1
        with self.selection.held():
            self.table, self.tiles = table, tiles
            self.set_captions(films=tuple({name_of(tile)[0] for tile in tiles}))
            self.set_count(len(tiles), keep_place)
            self.selection.restore(chosen, current)

    def _scrolled(self) -> None:
        bar = self.verticalScrollBar()
        if bar.sliderPosition() >= bar.maximum():
            self.ran_out.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        super().wheelEvent(event)
        if event.angleDelta().y() < 0 and not self.verticalScrollBar().maximum():
            self.ran_out.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        place = self.selection.place
        super().keyPressEvent(event)
        onwards = event.key() in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_PageDown)
        if onwards and self.selection.place == place:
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
            if (tile := self.tiles[index.row()]).match and place.contains(event.position()):
                self.setCurrentIndex(index)
                self.marked.emit(tile.key, right)
                return True
        return False
