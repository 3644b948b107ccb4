"""Reading the films behind two radiographs that are shown side by side."""

import numpy as np

from spinegui.gui.matches.radiographs import Pane, Radiographs
from spinegui.gui.shell.task_queues import TaskQueue
from spinegui.gui.state.open_film import OpenFilm, OpenImage, load_film
from spinegui.gui.state.tiles import Tile
from spinegui.gui.state.workspace import Workspace
from spinegui.imaging.display import Window, percentile_window
from spinegui.store.upright import to_pixels


class PaneFilms:
    def __init__(self, workspace: Workspace, queue: TaskQueue, radiographs: Radiographs) -> None:
        self._workspace, self._queue, self._radiographs = workspace, queue, radiographs
        self._at_hand: list[OpenFilm | None] = []
        self._asked: list[Pane] = []
        workspace.opened.connect(self._at_hand.clear)

    def read(self) -> None:
        """Read the films of the panes that still show their thumbnails."""
        panes = [pane for pane in self._radiographs.panes if pane.crop and not pane.picture]
        if not panes or panes == self._asked or not self._radiographs.isVisible():
            return
        self._asked, at_hand = panes, [self._workspace.open_film, *self._at_hand]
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
            self._radiographs.update()

        self._queue.replace(read, show, lambda error: None)


def _window_on(picture: OpenImage, tile: Tile) -> Window:
    """A window that suits the part of the film that the thumbnail shows."""
    corner, side = tile.square
    ends = to_pixels(np.array([corner, corner + side]), tile.body.shape.film)
    (left, top), (right, bottom) = np.maximum(np.sort(ends, axis=0), 0).astype(int).tolist()
    if not (part := picture.radiograph.pixels[top:bottom, left:right]).size:
        return picture.radiograph.default_window
    window = percentile_window(part)
    return window.adjusted(window.centre, 1.15 * window.width)
