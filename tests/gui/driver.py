"""Works the window as a user does: mouse and key events in, and waiting until its workers are done."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
)

from spinegui.gui.main_window import MainWindow
from spinegui.gui.shell.progress import ProgressDialog

LEFT, RIGHT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


def point(at):
    return at if isinstance(at, QPoint) else QPoint(round(at[0]), round(at[1]))


class Driver:
    def __init__(self, home, size=(1366, 740)):
        self.window = MainWindow(home)
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(*size)
        self.window.show()
        window = self.window
        self.preferences, self.queues, self.actions = window.preferences, window.queues, window.commands
        self.workspace, self.search, self.dialogs = window.workspace, window.search, window.dialogs
        self.films, self.film, self.results = window.films, window.film, window.results
        self.view, self.grid = window.film.view, window.results.grid
        self.tabs, self.gallery, self.map = window.tabs, window.tabs.gallery, window.tabs.map
        QTimer(self.window, interval=50).start()  # So that waiting for an event always ends.
        self.activate()

    def activate(self):
        """There is no window manager to hand the keyboard back when a dialog closes."""
        if (target := self.dialog or self.window).isVisible() and not target.isActiveWindow():
            target.activateWindow()
            assert QTest.qWaitForWindowActive(target)

    def wait_until(self, done, seconds=120):
        deadline = time.monotonic() + seconds
        while not done():
            assert time.monotonic() < deadline, "the window did not get there in time"
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def settle(self):
        """Until no worker is busy, and nothing that they set off is either."""
        quiet = 0
        while quiet < 3:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            quiet = quiet + 1 if self.queues.idle else 0
            self.wait_until(lambda: self.queues.idle)
        self.activate()

    def open(self, *paths):
        self.window.files.open_paths(list(paths))
        self.settle()

    def close(self):
        """Discards whatever the window asks about."""
        while not self.queues.closed:
            while self.dialog:
                self.dialog.reject()
                self.settle()
            self.window.close()
            self.settle()
            while isinstance(self.dialog, QMessageBox):
                self.press("Discard")
        self.settle()

    def command(self, name, wait=True):
        """By its shortcut, or by a click in its menu if it has none."""
        action = self.actions[name]
        assert action.isEnabled(), f"{name} is disabled"
        if action.shortcuts():
            keys = action.shortcut()[0]
            QTest.keyClick(self.window.focusWidget() or self.window, keys.key(), keys.keyboardModifiers())
        else:
            menu = next(each for each in action.associatedObjects() if isinstance(each, QMenu))
            menu.popup(self.window.geometry().center())
            QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        if wait:
            self.settle()

    def key(self, key, modifiers=PLAIN):
        QTest.keyClick((self.dialog or self.window).focusWidget(), key, modifiers)
        self.settle()

    def find(self, text):
        """Go to a film or shape by way of the find box."""
        self.command("find")
        QTest.keyClicks(self.films.find_box, text)
        self.key(Qt.Key.Key_Return)
        self.view.setFocus()

    @property
    def dialog(self):
        shown = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return next((each for each in reversed(shown) if not isinstance(each, ProgressDialog)), None)

    def press(self, text, within=None):
        """Click the button whose text starts so, in the open dialog or else in the window."""
        buttons = (within or self.dialog or self.window).findChildren(QAbstractButton)
        shown = [each for each in buttons if each.isVisible()]
        found = [each for each in shown if each.text().replace("&", "").startswith(text)]
        assert found, f"no button {text!r} among {[each.text() for each in shown]}"
        assert found[0].isEnabled(), f"{text!r} is disabled"
        QTest.mouseClick(found[0], LEFT, pos=QPoint(10, found[0].height() // 2))
        self.settle()

    def message(self):
        """Read the open message and dismiss it."""
        assert isinstance(self.dialog, QMessageBox), self.dialog
        text = self.dialog.text()
        self.dialog.reject()
        self.settle()
        return text

    def choose_file(self, path):
        dialog = self.dialog
        assert isinstance(dialog, QFileDialog), dialog
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.settle()

    def on_outline(self, shape_id, positions):
        """Where on screen these positions of a shape are."""
        return self.view.camera.from_upright(
            self.workspace.open_film.body(shape_id).contour.points_at(positions)
        )

    def on_film(self, pixels):
        return self.view.camera.from_pixels(np.asarray(pixels, float))

    def click(self, at, button=LEFT, modifiers=PLAIN, widget=None, wait=True):
        QTest.mouseClick(widget or self.view, button, modifiers, point(at))
        if wait:
            self.settle()

    def double_click(self, at, widget=None):
        QTest.mouseClick(widget or self.view, LEFT, PLAIN, point(at))
        QTest.mouseDClick(widget or self.view, LEFT, PLAIN, point(at))
        QTest.mouseRelease(widget or self.view, LEFT, PLAIN, point(at))
        self.settle()

    def drag(self, points, button=LEFT, modifiers=PLAIN, step=None, release=True, wait=True, widget=None):
        """`step` is called after each move."""
        QTest.mousePress(widget := widget or self.view, button, modifiers, point(points[0]))
        for at in points[1:]:
            QTest.mouseMove(widget, point(at))
            if step:
                step()
        if release:
            QTest.mouseRelease(widget, button, modifiers, point(points[-1]))
        if wait:
            self.settle()

    def release(self, at, widget=None):
        QTest.mouseRelease(widget or self.view, LEFT, PLAIN, point(at))
        self.settle()

    def drag_along(self, shape_id, start, end, **how):
        self.drag(self.on_outline(shape_id, np.linspace(start, end, 14)), **how)

    def wheel(self, at, notches, widget=None):
        widget, at = widget or self.view, QPointF(point(at))
        turn, none = QPoint(0, 120 * notches), Qt.MouseButton.NoButton
        event = QWheelEvent(
            at, widget.mapToGlobal(at), QPoint(), turn, none, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(widget, event)

    def tile_area(self, row):
        self.grid.scrollTo(index := self.grid.model().index(row, 0))
        return self.grid.visualRect(index)

    def click_tile(self, row, modifiers=PLAIN):
        self.click(self.tile_area(row).center(), modifiers=modifiers, widget=self.grid.viewport())

    def click_thumbnail(self, place, modifiers=PLAIN):
        """In the gallery."""
        view = self.gallery.thumbnails
        view.scrollTo(index := view.model().index(place, 0))
        self.click(view.visualRect(index).center(), modifiers=modifiers, widget=view.viewport())

    @property
    def matches(self):
        """The ids in the grid, without the query's."""
        return [tile.body.id for tile in self.grid.tiles[1:]]
