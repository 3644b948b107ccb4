"""Judging a match: it and the query as two radiographs, their measurements, and the terms of the distance."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QToolButton, QWidget

from spinegui.gui.matches.captions import label_of
from spinegui.gui.matches.measurements import Measurements
from spinegui.gui.matches.radiographs import Pane, PaneFilms, Radiographs, true_scale
from spinegui.gui.matches.terms import Terms
from spinegui.gui.matches.tile_view import CropOf
from spinegui.gui.shell.task_queues import TaskQueue
from spinegui.gui.shell.widgets import column, row, switch
from spinegui.gui.state.page import Page
from spinegui.gui.state.tiles import Tile
from spinegui.gui.state.workspace import Workspace


class Comparison(QWidget):
    """A match beside the query. It shows thumbnails, and reads the films once the user chooses or nears one."""

    folded = Signal(int)
    """The terms have been shown or hidden. With the height that leaves the radiographs as they were."""

    def __init__(
        self, workspace: Workspace, queue: TaskQueue, crop_of: CropOf, *buttons: QToolButton
    ) -> None:
        super().__init__()
        self._crop_of = crop_of
        self.tile: Tile | None = None
        self.radiographs, self.measurements, self.terms = Radiographs(), Measurements(), Terms()
        self._films = PaneFilms(workspace, queue, self.radiographs)
        self.outlines = switch("Outlines", True, self.radiographs.show_outlines)
        self.unfold = switch("Terms", False, self._unfold)
        self.unfold.setToolTip("The two outlines overlaid, and the terms that add up to their distance")
        self.terms.hide()
        beside = column(
            self.measurements, row(self.outlines, self.unfold, None, *buttons, spacing=2), None, spacing=2
        )
        upper = row(self.radiographs, beside, margin=6, spacing=10)
        upper.setStretch(0, 1)
        self._layout = column(upper, self.terms, spacing=0)
        self.setLayout(self._layout)
        self._layout.setStretch(0, 1)

    def compare(
        self, page: Page | None, tile: Tile | None, closeness: str = "", chosen: bool = False
    ) -> None:
        """Show a match beside the query. `chosen` says that the user picked it."""
        self.tile = tile
        self.terms.compare(page, tile)
        tiles = [page.tiles[0], tile] if page and tile and tile.match else []
        old = {_pane_key(pane.tile): pane for pane in self.radiographs.panes}
        panes = [old.get(_pane_key(each)) or Pane(each, "") for each in tiles]
        for pane, each in zip(panes, tiles, strict=True):
            verdict = f"{each.match.rank}. {label_of(each)} · {closeness}" if each.match else label_of(each)
            pane.tile, pane.title, pane.crop = each, verdict.removesuffix(" · "), self._crop_of(each)
        if panes and panes[0] not in self.radiographs.panes:
            self.radiographs.fit()
        self.radiographs.show_panes(panes, page.origin.side if page else "right")
        self.measurements.show_tiles(tiles, _scale_note(tiles))
        if chosen:
            self._films.read()

    def enterEvent(self, event: QEnterEvent) -> None:
        self._films.read()

    def _unfold(self, unfolded: bool) -> None:
        height = self.height() + self.terms.height() * (1 if unfolded else -1)
        self.terms.setVisible(unfolded)
        self._layout.activate()
        self.folded.emit(height)


def _pane_key(tile: Tile) -> tuple[object, ...]:
    return tile.is_query, *(body.appearance for body in tile.bodies)


def _scale_note(tiles: list[Tile]) -> str:
    if not tiles:
        return ""
    at_detector = any(tile.body.shape.film.unit == "mm at detector" for tile in tiles)
    note = "Shown at one scale" if true_scale(*tiles) else "Scaled to the same depth"
    return f"{note}. * At the detector" if at_detector else note
