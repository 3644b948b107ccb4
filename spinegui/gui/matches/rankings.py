"""The rankings without and with pre-indexing, one above the other, as the paper's Figure 7 has them."""

from PySide6.QtWidgets import QWidget

from spinegui.gui.matches.grid import Grid
from spinegui.gui.matches.tile_view import CropOf
from spinegui.gui.shell.widgets import OneLine, column
from spinegui.gui.state.page import Page

_TITLES = {"exact": "(a) Without pre-indexing", "indexed": "(b) With pre-indexing"}


class Rankings(QWidget):
    def __init__(self, crop_of: CropOf) -> None:
        super().__init__()
        self.grids = {mode: Grid(crop_of, tile_width=94) for mode in _TITLES}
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
