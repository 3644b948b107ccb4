"""What every tool has in common. A press that moves starts a gesture; one that does not is a click."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import shapely
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from spinegui.gui.film.view import FilmView
from spinegui.gui.state.open_film import OpenShape
from spinegui.records import Array

REACH = 10
"""How near the pointer must come to an outline or a handle, in screen pixels."""


@dataclass(frozen=True, eq=False)
class Pointer:
    """Where the mouse is in the view, and which modifier keys are held."""

    at: Array
    """(2,) on screen."""
    modifiers: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier

    @property
    def shift(self) -> bool:
        return bool(self.modifiers & Qt.KeyboardModifier.ShiftModifier)

    def nearest(self, points: Array) -> int | None:
        """Which of some screen points is within reach."""
        distances = np.linalg.norm(points - self.at, axis=1)
        return int(distances.argmin()) if len(points) and distances.min() <= REACH else None


class Gesture:
    """One drag, from the press of a button to its release."""

    def move(self, pointer: Pointer) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """End the drag, now that the button has been released."""

    def cancel(self) -> None:
        """Put back what was there before the press."""

    def paint(self, painter: QPainter) -> None:
        """Draw the drag over the film."""


class QueryDrag(Gesture):
    """A drag that changes the query as it goes. Its end runs the final search; cancelling puts the old query back."""

    def __init__(self, view: FilmView) -> None:
        self._view, self._before = view, (view.search.origin, view.search.query)

    def finish(self) -> None:
        self._view.search.run()

    def cancel(self) -> None:
        self._view.search.restore(*self._before)


class Tool:
    """The base of the mouse tools. By itself, the Window tool: every drag falls through to window and level."""

    hint = "Drag up and down for level, left and right for window width."
    cursor = Qt.CursorShape.ArrowCursor
    shows_facts = False
    """Whether the body under the pointer gets its card, which would be in the way of a tool that draws."""

    def __init__(self, view: FilmView) -> None:
        self.view = view

    def drag(self, start: Pointer) -> Gesture | None:
        """Start the gesture of a drag from here. None leaves the drag to window and level."""
        return None

    def click(self, pointer: Pointer) -> None:
        """Act on a click of the left button."""

    def double_click(self, pointer: Pointer) -> bool:
        """Act on a double click. If this returns False, it counts as another press."""
        return False

    def hover(self, pointer: Pointer) -> Qt.CursorShape:
        return self.cursor

    def takes(self, key: Qt.Key) -> bool:
        """Whether the tool uses this key, which is then no shortcut."""
        return False

    def key(self, key: Qt.Key) -> None:
        """Act on a key that the tool takes."""

    def reset(self) -> None:
        """Forget the clicks made so far."""

    def paint(self, painter: QPainter) -> None:
        """Draw the tool's own marks over the film."""

    def menu(self, pointer: Pointer) -> list[tuple[str, Callable[[], object]]]:
        """This tool's entries in the menu of a right click."""
        return []

    def bodies(self) -> Iterable[OpenShape]:
        film = self.view.film
        return film.bodies if film and (self.view.look.outlines or not film.picture) else ()

    def outline_at(self, pointer: Pointer) -> tuple[OpenShape, float] | None:
        """The nearest outline within reach, and the position on it."""
        point, reach = self.view.camera.to_upright(pointer.at), REACH / self.view.camera.scale
        near = [
            (body, *body.contour.nearest(point))
            for body in self.bodies()
            if (body.contour.ring.min(0) - reach <= point).all()
            and (point <= body.contour.ring.max(0) + reach).all()
        ]
        best = min(near, key=lambda hit: hit[2], default=None)
        return best[:2] if best and best[2] <= reach else None

    def body_at(self, pointer: Pointer) -> OpenShape | None:
        """The body whose outline is within reach, or else the one that the pointer is inside."""
        if hit := self.outline_at(pointer):
            return hit[0]
        point = self.view.camera.to_upright(pointer.at)
        return next((body for body in self.bodies() if shapely.contains_xy(body.polygon, *point)), None)
