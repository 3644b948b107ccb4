"""Mouse and keys on the film: navigation here, the left button by way of the tool in hand."""

from typing import cast

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from spinegui.gui.film.hover_card import HoverCard
from spinegui.gui.film.tools.tool import Gesture, Pointer, Tool
from spinegui.gui.film.view import FilmView
from spinegui.gui.shell import drawing
from spinegui.gui.shell.widgets import CLICK_SLACK

Button = Qt.MouseButton


class Mouse(QObject):
    """Turns the film view's mouse and key events into clicks and gestures of the tool in hand."""

    tool_changed = Signal()
    released = Signal()
    menu_wanted = Signal(object, QPoint)
    """A right click. With the `Pointer`, and the same place on the screen."""

    def __init__(self, view: FilmView, tools: dict[str, Tool]) -> None:
        super().__init__(view)
        self._view, self.tools = view, tools
        self.tool_name = next(iter(tools))
        self._press: tuple[Button, Pointer] | None = None
        self._gesture: Gesture | None = None
        self._space = False
        self.card = HoverCard(view)
        view.paint_tool = self._paint
        view.installEventFilter(self)
        view.film_replaced.connect(self._reset)

    @property
    def tool(self) -> Tool:
        return self.tools[self.tool_name]

    @property
    def is_pressed(self) -> bool:
        return self._press is not None

    def use(self, name: str) -> None:
        self._reset()
        self.tool_name = name
        self._view.setCursor(self.tool.cursor)
        if name != "window" and not self._view.look.outlines:
            self._view.set_look(outlines=True)
        self.tool_changed.emit()

    def cancel(self) -> None:
        """Give up the drag under way, or else the clicks made so far."""
        gesture, self._gesture, self._press = self._gesture, None, None
        (gesture.cancel if gesture else self.tool.reset)()
        self.released.emit()
        self._view.update()

    def _reset(self) -> None:
        self.cancel()
        self.tool.reset()

    def _paint(self, painter: QPainter) -> None:
        self.tool.paint(painter)
        if self._gesture:
            self._gesture.paint(painter)
        self.card.paint(painter)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind in (QEvent.Type.Leave, QEvent.Type.MouseButtonPress, QEvent.Type.Wheel):
            self.card.point_at(None)
        if kind == QEvent.Type.FocusOut:
            self._space = False
            if self._press:  # Its release will go to the dialog or the program that has come in front.
                self.cancel()
        if not isinstance(event, QMouseEvent | QWheelEvent | QKeyEvent) or self._view.film is None:
            return False
        if isinstance(event, QKeyEvent):
            if kind != QEvent.Type.ShortcutOverride:
                return self._key(event, kind == QEvent.Type.KeyPress)
            event.setAccepted(self.tool.takes(cast(Qt.Key, event.key())))
            return False
        pointer = Pointer(drawing.at(event), event.modifiers())
        if isinstance(event, QWheelEvent):
            self._view.set_camera(self._view.camera.zoomed(1.0015 ** event.angleDelta().y(), pointer.at))
        elif kind == QEvent.Type.MouseMove:
            self._moved(pointer)
        elif kind == QEvent.Type.MouseButtonRelease:
            self._released(event, pointer)
        elif (
            kind == QEvent.Type.MouseButtonDblClick
            and event.button() == Button.LeftButton
            and self.tool.double_click(pointer)
        ):
            self._view.update()
        elif self._press is None or self._press[0] == event.button():
            if self._gesture:  # Its release never came.
                self.cancel()
            self._press = (event.button(), pointer)
        return False

    def _moved(self, pointer: Pointer) -> None:
        if self._press is None:
            self._view.setCursor(Qt.CursorShape.OpenHandCursor if self._space else self.tool.hover(pointer))
            self.card.point_at(self.tool.body_at(pointer) if self.tool.shows_facts else None)
            return
        button, start = self._press
        if self._gesture is None and np.linalg.norm(pointer.at - start.at) > CLICK_SLACK:
            self._gesture = self._begin(button, start)
        if self._gesture:
            self._gesture.move(pointer)

    def _begin(self, button: Button, start: Pointer) -> Gesture:
        if button == Button.RightButton:
            return Zoom(self._view, start)
        if button != Button.LeftButton or self._space:
            return Pan(self._view, start)
        film = self._view.film
        return self.tool.drag(start) or (Windowing if film and film.picture else Pan)(self._view, start)

    def _released(self, event: QMouseEvent, pointer: Pointer) -> None:
        if self._press is None or self._press[0] != event.button():
            return
        self._moved(pointer)
        gesture, self._gesture, self._press = self._gesture, None, None
        if gesture:
            gesture.finish()
        elif event.button() == Button.RightButton:
            self.menu_wanted.emit(pointer, event.globalPosition().toPoint())
        elif event.button() == Button.LeftButton and not self._space:
            self.tool.click(pointer)
        self._view.update()
        self.released.emit()

    def _key(self, event: QKeyEvent, pressed: bool) -> bool:
        if event.key() == Qt.Key.Key_Space:
            self._space = pressed or event.isAutoRepeat()
            self._view.setCursor(Qt.CursorShape.OpenHandCursor if self._space else self.tool.cursor)
            return True
        used = pressed and self.tool.takes(key := cast(Qt.Key, event.key()))
        if used:
            self.tool.key(key)
            self._view.update()
        return used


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
