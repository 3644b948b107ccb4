"""The Help menu's windows: the pages of `docs/`, which stay open beside the work, and the list of keys."""

import re
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QKeySequence, QTextBlock, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextBrowser, QTreeWidget, QTreeWidgetItem, QWidget

from spinegui.errors import InputError
from spinegui.gui.shell.command_table import MENUS, MOUSE, Menu
from spinegui.gui.shell.prompts import Dialog
from spinegui.gui.shell.widgets import button, column, row

_TEXT_WIDTH = 820


def guide_path() -> Path:
    """Find the guide: beside the package in a checkout, or under `share/spinegui` where a wheel installs it."""
    if (beside := Path(__file__).parents[3] / "docs" / "guide.md").is_file():
        return beside
    for file in metadata.files("spinegui") or ():
        if file.name == "guide.md":
            return Path(str(file.locate())).resolve()
    raise InputError("The guide was not installed with this copy of spinegui. Install it again.")


class _Pages(QTextBrowser):
    """Shows Markdown pages. Qt alone would neither fit their pictures to the page nor follow a link to a heading."""

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource:
            return super().loadResource(kind, name)
        image = QImage(self.source().resolved(QUrl(name)).toLocalFile())
        image.setDevicePixelRatio(ratio := self.devicePixelRatioF())
        width = min(round(_TEXT_WIDTH * ratio), image.width())
        return image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)

    def follow(self, link: QUrl) -> None:
        target = self.source().resolved(link)
        if not (target.isLocalFile() and target.path().endswith(".md")):
            QDesktopServices.openUrl(target)
            return
        self.setSource(target)
        block = self.document().firstBlock()
        while block.isValid() and _anchor(block) != target.fragment():
            block = block.next()
        if block.isValid():
            self.moveCursor(QTextCursor.MoveOperation.End)  # So that the heading comes in at the top.
            self.setTextCursor(QTextCursor(block))


def _anchor(block: QTextBlock) -> str | None:
    heading = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
    return heading if block.blockFormat().headingLevel() else None


class ManualDialog(Dialog):
    """The manual, in a window of its own."""

    def __init__(self, parent: QWidget, first_page: Path) -> None:
        super().__init__(parent, "Guide")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.pages = pages = _Pages(openLinks=False)
        pages.document().setDocumentMargin(18)
        pages.anchorClicked.connect(pages.follow)
        back = button("Back", pages.backward)
        back.setEnabled(False)
        pages.backwardAvailable.connect(back.setEnabled)
        self.setLayout(column(pages, row(back, None, button("Close", self.accept)), margin=12))
        self.resize(_TEXT_WIDTH + 90, parent.window().height() - 40)
        pages.setSource(QUrl.fromLocalFile(first_page))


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
    """The list of keys and of what the mouse does."""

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
