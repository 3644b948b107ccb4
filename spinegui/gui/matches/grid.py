"""The grid of the paper's Figure 7: the query, then the matches by rank."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from spinegui.collection import ShapeTable
from spinegui.gui.matches.captions import name_of
from spinegui.gui.matches.tile_painter import mark_buttons
from spinegui.gui.matches.tile_view import CropOf, TileView
from spinegui.gui.shell.widgets import OneLine, column
from spinegui.gui.state.page import Page
from spinegui.gui.state.tiles import Tile
from spinegui.records import Array

_TITLES = {"exact": "(a) Without pre-indexing", "indexed": "(b) With pre-indexing"}


class MatchGrid(TileView):
    """The thumbnails of a query and its matches, which can be marked."""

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
        """Show these tiles. With `keep_place`, the selected shapes stay so, and the grid does not scroll."""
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


class Rankings(QWidget):
    """The grids without and with pre-indexing, one above the other as in the paper's Figure 7."""

    def __init__(self, crop_of: CropOf) -> None:
        super().__init__()
        self.grids = {mode: MatchGrid(crop_of, tile_width=94) for mode in _TITLES}
        self.titles = {mode: OneLine() for mode in _TITLES}
        parts = [part for mode in _TITLES for part in (column(self.titles[mode], margin=6), self.grids[mode])]
        self.setLayout(column(*parts, spacing=0))
        upper, lower = (grid.verticalScrollBar() for grid in self.grids.values())
        upper.valueChanged.connect(lower.setValue)
        lower.valueChanged.connect(upper.setValue)

    def show_page(self, page: Page, keep_place: bool) -> None:
        exact, indexed = ({match.key for match in page.rankings[mode][0]} for mode in _TITLES)
        for mode, (result, tiles) in page.rankings.items():
            shared = f"{len(exact & indexed)} of {len(result)} in both (=)"
            note = shared if result.mode == mode else "the trees cannot serve this span, so it is exact too"
            self.titles[mode].setText(f"{_TITLES[mode]} · {result.seconds * 1000:.1f} ms · {note}")
            self.grids[mode].set_captions(shared=frozenset(exact & indexed))
            self.grids[mode].show_tiles(page.table, tiles, keep_place)
