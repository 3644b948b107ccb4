"""Help > Shortcuts: the table of commands, and what the mouse does."""

from collections.abc import Iterator

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from spinegui.gui.shell.command_table import MENUS, MOUSE, Menu
from spinegui.gui.shell.prompts import Dialog
from spinegui.gui.shell.widgets import button, column, row


def _keys(menu: Menu, prefix: str = "") -> Iterator[tuple[str, str]]:
    for entry in filter(None, menu.entries):
        if isinstance(entry, Menu):
            yield from _keys(entry, f"{entry.title}: ")
        elif entry.keys:
            keys = (
                QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)
                for key in entry.keys.split()
            )
            yield " or ".join(keys), prefix + entry.text.removesuffix("…")


class ShortcutsDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Shortcuts")
        self.tree = tree = QTreeWidget(columnCount=2)
        tree.setHeaderHidden(True)
        tree.setRootIsDecorated(False)
        for title, lines in (("Mouse", MOUSE), *((menu.name, _keys(menu)) for menu in MENUS)):
            heading = QTreeWidgetItem(tree, [title])
            font = heading.font(0)
            font.setBold(True)
            heading.setFont(0, font)
            heading.addChildren([QTreeWidgetItem(list(line)) for line in lines])
        tree.expandAll()
        tree.setColumnWidth(0, tree.sizeHintForColumn(0) + 24)
        self.setLayout(column(tree, row(None, button("Close", self.accept)), margin=12))
        self.resize(660, 600)
