"""Drags that change how the film is seen, whichever tool is in hand."""

from spinegui.gui.film.tools.tool import Gesture, Pointer
from spinegui.gui.film.view import FilmView


class Pan(Gesture):
    """Moves the film with the pointer."""

    def __init__(self, view: FilmView, start: Pointer) -> None:
        self.view, self.start, self.camera = view, start.at, view.camera

    def move(self, pointer: Pointer) -> None:
        self.view.set_camera(self.camera.panned(pointer.at - self.start))

    def cancel(self) -> None:
        self.view.set_camera(self.camera)


class Zoom(Pan):
    """Zooms about the point at which the drag began."""

    def move(self, pointer: Pointer) -> None:
        self.view.set_camera(self.camera.zoomed(1.008 ** float(self.start[1] - pointer.at[1]), self.start))


class Windowing(Gesture):
    """Changes window and level."""

    def __init__(self, view: FilmView, start: Pointer) -> None:
        self.view, self.start, self.window = view, start.at, view.grey_window

    def move(self, pointer: Pointer) -> None:
        self.view.set_window(self.window.dragged(*(pointer.at - self.start).tolist()), dragging=True)

    def finish(self) -> None:
        self.view.set_window(self.view.grey_window)

    def cancel(self) -> None:
        self.view.set_window(self.window)
