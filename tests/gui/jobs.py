"""Steps that several of the window's tests take."""

import csv
import subprocess
import sys

import shapely
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from spinegui.gui.matches.chips import Chip
from tests.gui.driver import LEFT, PLAIN


def command_line(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "spinegui", *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def export_results(app, path, marked=False):
    app.command("export_results")
    app.dialog.fields["Rows"].setCurrentIndex(int(marked))
    app.press("OK")
    app.choose_file(path)
    return read_csv(path)


def export_figure(app, path, fields=None):
    """`fields` gives values to the dialog's boxes, by their labels."""
    app.command("export_figure")
    for name, value in (fields or {}).items():
        app.dialog.fields[name].setValue(value)
    app.press("OK")
    app.choose_file(path)


def chips(app):
    return {chip.text: chip for chip in app.window.findChildren(Chip) if chip.isVisible()}


def pick(app, box, name):
    """Open a `NameBox` and click one of its names."""
    QTest.mouseClick(box, LEFT)
    view = box.view()
    view.scrollTo(index := box.model().index(box.findData(name), 0))
    assert index.isValid(), f"{name} is not offered"
    at = view.visualRect(index).center()
    QTest.mouseMove(view.viewport(), at)
    QTest.keyClick(view, Qt.Key.Key_Return, PLAIN)
    app.settle()


def add_filter(app, name, rule, *values):
    app.command("filter")
    dialog = app.dialog
    dialog.name.setCurrentIndex(dialog.name.findData(name))
    app.settle()
    dialog.rule.setCurrentText(rule)
    app.settle()
    if dialog.ticks.isVisible():
        for item in map(dialog.ticks.item, range(dialog.ticks.count())):
            if item.text().split()[0] in values:
                app.click(dialog.ticks.visualItemRect(item).center(), widget=dialog.ticks.viewport())
    for field, value in zip((dialog.value, dialog.upper), values, strict=False):
        field.setText(value)
    app.press("OK")


def drop(app, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    copy = Qt.DropAction.CopyAction
    QApplication.sendEvent(app.window, QDragEnterEvent(QPointF(400, 400).toPoint(), copy, data, LEFT, PLAIN))
    QApplication.sendEvent(app.window, QDropEvent(QPointF(400, 400), copy, data, LEFT, PLAIN))
    app.settle()


def overlap(one, other):
    one, other = shapely.Polygon(one), shapely.Polygon(other)
    return one.intersection(other).area / one.union(other).area
