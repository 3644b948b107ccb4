"""Judging a match: it and the query as two radiographs, their measurements, and the terms of the distance."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QToolButton, QWidget

from spinegui.gui.matches.captions import label_of
from spinegui.gui.matches.measurements import Measurements
from spinegui.gui.matches.radiographs import Pane, Radiographs, true_scale
from spinegui.gui.matches.terms import Terms
from spinegui.gui.matches.tile_view import CropOf
from spinegui.gui.shell.task_queues import TaskQueue
from spinegui.gui.shell.widgets import column, row, switch
from spinegui.gui.state.open_film import OpenFilm, OpenImage, load_film
from spinegui.gui.state.page import Page
from spinegui.gui.state.tiles import Tile
from spinegui.gui.state.workspace import Workspace
from spinegui.imaging.display import Window, percentile_window
from spinegui.store.upright import to_pixels


class Comparison(QWidget):
    """The thumbnails show at once. The films are read when the user chooses a match or reaches for one."""

    folded = Signal(int)
    """Or unfolded. With the height that leaves the radiographs as they were."""

    def __init__(
        self, workspace: Workspace, queue: TaskQueue, crop_of: CropOf, *buttons: QToolButton
    ) -> None:
        super().__init__()
        self._workspace, self._queue, self._crop_of = workspace, queue, crop_of
        self._at_hand: list[OpenFilm | None] = []
        self._asked: list[Pane] = []
        self.tile: Tile | None = None
        self.radiographs, self.measurements, self.terms = Radiographs(), Measurements(), Terms()
        self.outlines = switch("Outlines", True, self._show_outlines)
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
        workspace.opened.connect(self._at_hand.clear)

    def compare(
        self, page: Page | None, tile: Tile | None, closeness: str = "", chosen: bool = False
    ) -> None:
        """Show a match beside the query. `chosen` says that the user picked it."""
        self.tile = tile
        self.terms.compare(page, tile)
        tiles = [page.tiles[0], tile] if page and tile and tile.match else []
        old = {_form(pane.tile): pane for pane in self.radiographs.panes}
        panes = [old.get(_form(each)) or Pane(each, "") for each in tiles]
        for pane, each in zip(panes, tiles, strict=True):
            verdict = f"{each.match.rank}. {label_of(each)} · {closeness}" if each.match else label_of(each)
            pane.tile, pane.title, pane.crop = each, verdict.removesuffix(" · "), self._crop_of(each)
        if panes and panes[0] not in self.radiographs.panes:
            self.radiographs.fit()
        self.radiographs.show_panes(panes, page.origin.side if page else "right")
        self.measurements.show_tiles(tiles, _scale_note(tiles))
        if chosen:
            self._read_films()

    def enterEvent(self, event: QEnterEvent) -> None:
        self._read_films()

    def _unfold(self, shown: bool) -> None:
        height = self.height() + self.terms.height() * (1 if shown else -1)
        self.terms.setVisible(shown)
        self._layout.activate()
        self.folded.emit(height)

    def _show_outlines(self, shown: bool) -> None:
        self.radiographs.outlines = shown
        self.radiographs.update()

    def _read_films(self) -> None:
        panes = [pane for pane in self.radiographs.panes if pane.crop and not pane.picture]
        if not panes or panes == self._asked or not self.isVisible():
            return
        self._asked, at_hand = panes, [self._workspace.shown, *self._at_hand]
        tiles = [pane.tile for pane in panes]

        def read() -> list[tuple[OpenFilm, Window | None]]:
            found = []
            for body, tile in ((tile.body, tile) for tile in tiles):
                assert body.collection is not None
                at_hand.append(film := load_film(body.collection, body.shape.film.id, *at_hand))
                found.append((film, _window_on(film.picture, tile) if film.picture else None))
            return found

        def show(found: list[tuple[OpenFilm, Window | None]]) -> None:
            self._at_hand[:] = [film for film, _ in found]
            for pane, (film, window) in zip(panes, found, strict=True):
                pane.picture, pane.window = film.picture, window or pane.window
            self.radiographs.update()

        self._queue.replace(read, show, lambda error: None)


def _form(tile: Tile) -> tuple[object, ...]:
    return tile.is_query, *(body.form for body in tile.bodies)


def _window_on(picture: OpenImage, tile: Tile) -> Window:
    """A window that suits the part of the film that the thumbnail shows."""
    corner, side = tile.square
    ends = to_pixels(np.array([corner, corner + side]), tile.body.shape.film)
    (left, top), (right, bottom) = np.maximum(np.sort(ends, axis=0), 0).astype(int).tolist()
    if not (part := picture.radiograph.pixels[top:bottom, left:right]).size:
        return picture.radiograph.default_window
    window = percentile_window(part)
    return window.adjusted(window.centre, 1.15 * window.width)


def _scale_note(tiles: list[Tile]) -> str:
    if not tiles:
        return ""
    at_detector = any(tile.body.shape.film.unit == "mm at detector" for tile in tiles)
    note = "Shown at one scale" if true_scale(*tiles) else "Scaled to the same depth"
    return f"{note}. * At the detector" if at_detector else note
