"""A user who does anything that the window allows, in a seeded order, and seldom waits for it."""

import random

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QListWidget,
    QMessageBox,
    QPushButton,
)

from spinegui.geometry.contour import CORNER_ROWS
from spinegui.gui.files.import_dialog import ImportDialog
from spinegui.gui.matches.chips import Chip
from spinegui.gui.shell.command_table import MENUS, Menu
from tests.gui.driver import LEFT, MIDDLE, PLAIN, RIGHT, SHIFT, Driver, point
from tests.imaging.dicom_files import write_dicom
from tests.making import column, make_collection, pixels_of, write_labelme, write_picture, write_rows

_LEFT_OUT = ("quit", "teach", "reset_demo")  # The last two take minutes.
_TEXTS = ("", "L2", "55", "anterior", "0.6:1.5@2 3.5:0.5", "<b>=1+1", "AB", "female")
_KEYS = (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Backspace, Qt.Key.Key_End)
_TOOLS = (
    "select",
    "select",
    "outline",
    "polygon",
    "edit",
    "edit",
    "correct",
    "sketch",
    "window",
    "calibrate",
)


def commands(menus=MENUS):
    for entry in filter(None, menus):
        yield from commands(entry.entries) if isinstance(entry, Menu) else [entry.name]


class Files:
    """Two collections with the same ids, loose X-rays (one with the id of a stored film), and things to import."""

    def __init__(self, folder):
        self.out, self.collections, self.xrays = folder / "out", [], []
        self.out.mkdir()
        for seed in (0, 1):
            with make_collection(folder / f"study{seed}", films=10, seed=seed, images=True) as collection:
                self.collections.append(collection.path)
        for seed, name in enumerate(("F001", "own", "bare"), 50):
            bodies = column(seed)
            self.xrays.append(write_picture(folder / "lab" / f"{name}.png", bodies.values(), seed=seed))
            if name != "bare":
                write_labelme(folder / "lab" / f"{name}.json", bodies)
        windows = {"WindowCenter": [*range(100, 190, 10)], "WindowWidth": [200] * 9}
        self.xrays.append(write_dicom(folder / "lab" / "IM01", pixels_of(column(9).values()), **windows))
        self.xrays.append(folder / "study0" / "images" / "F002.png")
        self.folders = [folder / "lab", folder / "study0" / "images", self.out]
        self.tables = [
            write_rows(folder / "sites.csv", [{"film": f"F00{n}", "site": "AB"[n % 2]} for n in range(6)]),
            write_rows(folder / "queries.csv", [{"shape_id": "F003_L2", "part": "anterior"}]),
        ]


class RandomUser:
    def __init__(self, folder, seed):
        self.random, self.home, self.files = random.Random(seed), folder / "home", Files(folder)
        self.log, self.commands, self.triggered = [], [n for n in commands() if n not in _LEFT_OUT], set()
        self.app = None
        self._unused = []

    def start(self):
        self.app = Driver(self.home, size=(1100, 640))
        self.app.window.files.start(self.random.choice(self.files.collections))

    def stop(self):
        """Whatever is under way."""
        self.app.close()
        self.app.window.deleteLater()
        self.app = None
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def act(self):
        weights = {
            self.drag_along: 14,
            self.drag_anywhere: 4,
            self.click_film: 8,
            self.click_corners: 4,
            self.take_tool: 7,
            self.any_command: 30,
            self.undo_or_redo: 7,
            self.judge: 8,
            self.use_grid: 5,
            self.pick_film: 6,
            self.press_button: 4,
            self.open_something: 3,
        }
        if self.app.queues.occupied and self.random.random() < 0.8:
            self.app.wait_until(lambda: not self.app.queues.occupied)
        deed = self.answer if self.app.dialog else self.random.choices(list(weights), weights.values())[0]
        self.log.append(deed.__name__)
        deed()
        if menu := QApplication.activePopupWidget():
            entries = [action for action in menu.actions() if action.isEnabled()]
            menu.close()
            self.random.choice(entries).trigger()
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if self.random.random() < 0.15:
            self.app.settle()

    def trigger(self, name):
        self.log[-1] += f" {name}"
        if self.app.actions[name].isEnabled():
            self.triggered.add(name)
            self.app.actions[name].trigger()

    def any_command(self):
        """All in turn, so that none is missed by chance."""
        self._unused = self._unused or self.random.sample(self.commands, len(self.commands))
        enabled = [name for name in self._unused if self.app.actions[name].isEnabled()]
        name = (enabled or self._unused)[0]
        self._unused.remove(name)
        self.trigger(name)

    def take_tool(self):
        self.trigger(f"tool_{self.random.choice(_TOOLS)}")

    def undo_or_redo(self):
        for _ in range(self.random.randint(1, 3)):
            self.trigger(self.random.choice(("undo", "undo", "redo")))

    def judge(self):
        self.trigger("to_matches")
        self.trigger(
            self.random.choice(("mark_right", "mark_wrong", "type_claw", "severity_severe", "refine"))
        )

    def _body(self):
        shown = self.app.workspace.open_film
        return self.random.choice(shown.bodies) if shown and shown.bodies else None

    def _anywhere(self, count=1):
        size = self.app.view.camera.size
        return np.array([size * (self.random.random(), self.random.random()) for _ in range(count)])

    def _along(self, count):
        """Points on some outline, if there is one."""
        if (body := self._body()) is None:
            return self._anywhere(count)
        start = self.random.uniform(0, 4)
        return self.app.on_outline(
            body.id, np.linspace(start, start + self.random.uniform(-1.5, 1.5), count) % 4
        )

    def drag_along(self):
        """Now and then with a command in the middle of it."""
        points, modifiers = self._along(5), self.random.choice((PLAIN, PLAIN, SHIFT))
        if self.app.film.mouse.tool_name in ("edit", "sketch"):
            points = np.linspace(points[0], points[0] + [self.random.uniform(-14, 14) for _ in "xy"], 5)
        self.app.drag(points, modifiers=modifiers, step=QApplication.processEvents, release=False, wait=False)
        if self.random.random() < 0.15 and not self.app.dialog:
            self.random.choice((self.any_command, self.undo_or_redo))()
        QTest.mouseRelease(self.app.view, LEFT, modifiers, point(points[-1]))

    def drag_anywhere(self):
        self.app.wheel(self._anywhere()[0], self.random.choice((-2, 2)))
        self.app.drag(self._anywhere(3), self.random.choice((LEFT, RIGHT, MIDDLE)), wait=False)

    def click_film(self):
        at = self.random.choice((self._along, self._anywhere))(1)[0]
        button, modifiers = self.random.choice(((LEFT, PLAIN), (LEFT, PLAIN), (LEFT, SHIFT), (RIGHT, PLAIN)))
        self.app.click(at, button, modifiers, wait=False)
        if button == LEFT and self.random.random() < 0.3:
            QTest.mouseDClick(self.app.view, LEFT, PLAIN, point(at))

    def click_corners(self):
        self.trigger(self.random.choice(("tool_outline", "tool_polygon")))
        body = self._body()
        pixels = body.shape.landmarks[CORNER_ROWS] if body else column(self.random.randrange(9))["L2"][::12]
        for at in self.app.on_film(pixels):
            self.app.click(at, wait=False)
        QTest.keyClick(self.app.view, Qt.Key.Key_Return)

    def use_grid(self):
        grid = self.app.results.active_grid
        if self.app.tabs.shown is not self.app.results:
            self.browse()
        elif grid.tiles:
            index = grid.model().index(self.random.randrange(len(grid.tiles)), 0)
            grid.scrollTo(index)
            modifiers = self.random.choice((PLAIN, SHIFT))
            self.app.click(grid.visualRect(index).center(), LEFT, modifiers, grid.viewport(), wait=False)
            QTest.keyClick(grid, self.random.choice(_KEYS))

    def browse(self):
        app = self.app
        if app.tabs.shown is app.map:
            path = [
                (self.random.randrange(400), self.random.randrange(400))
                for _ in range(self.random.choice((1, 5)))
            ]
            app.drag(path, self.random.choice((LEFT, LEFT, RIGHT)), wait=False, widget=app.map.scatter)
            box = self.random.choice((app.map.colour, app.map.across))
        else:
            view = app.gallery.table_rows if app.gallery.as_table else app.gallery.thumbnails
            at = (self.random.randrange(400), self.random.randrange(300))
            app.click(at, LEFT, self.random.choice((PLAIN, SHIFT)), view.viewport(), wait=False)
            box = app.gallery.order
        if box.count() and self.random.random() < 0.3:
            box.activated.emit(self.random.randrange(box.count()))

    def pick_film(self):
        films = self.app.films
        films.find_box.setText(self.random.choice(("", "", "", "", "F00", "1_L2", "none such")))
        films.pick(self.random.randrange(len(films.entries) + 1))

    def press_button(self):
        """Of a banner, an empty panel or a chip."""
        window = self.app.window
        buttons = window.findChildren(QPushButton)
        buttons += [
            button for chip in window.findChildren(Chip) for button in (chip.name, chip.cross, chip.cross)
        ]
        self._press([button for button in buttons if button.window() is window])

    def _press(self, buttons):
        if shown := [button for button in buttons if button.isVisible() and button.isEnabled()]:
            button = self.random.choice(shown)
            self.log[-1] += f" {button.text()}"
            button.click()

    def open_something(self):
        files = self.files
        path = self.random.choice([*files.collections, *files.xrays, *files.xrays, files.folders[0]])
        self.log[-1] += f" {path}"
        if not self.app.queues.occupied:  # The window refuses a drop then.
            self.app.window.files.open_paths([path])

    def answer(self):
        dialog = self.app.dialog
        self.log[-1] += f" {dialog.text() if isinstance(dialog, QMessageBox) else dialog.windowTitle()}"
        if isinstance(dialog, QMessageBox):
            self._press(dialog.buttons())
        elif self.random.random() < 0.15:
            dialog.reject()
        elif isinstance(dialog, QFileDialog):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(self._path_for(dialog)))
            dialog.accept()
        else:
            self._fill(dialog)
            if self.random.random() < 0.5:
                self._press(dialog.findChildren(QAbstractButton))
            if dialog.isVisible() and self.app.dialog is dialog:
                (dialog.go.click if isinstance(dialog, ImportDialog) else dialog.accept)()

    def _path_for(self, dialog):
        files = self.files
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            return files.out / f"file{len(self.log)}"
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            return self.random.choice(files.folders)
        return self.random.choice([*files.collections, *files.xrays, *files.tables, *files.tables])

    def _fill(self, dialog):
        for field in getattr(dialog, "fields", {}).values():
            if isinstance(field, QListWidget) and field.count():
                field.setCurrentRow(self.random.randrange(field.count()))
            elif isinstance(field, QComboBox) and self.random.random() < 0.4:
                field.setCurrentIndex(self.random.randrange(field.count()))
            elif isinstance(field, QLineEdit) and self.random.random() < 0.7:
                field.setText(self.random.choice(_TEXTS))
