"""Help > Guide: the pages of `docs/`, in a window that stays open beside the work."""

import re
from importlib import metadata
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextBlock, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextBrowser, QWidget

from spinegui.errors import InputError
from spinegui.gui.shell.prompts import Dialog
from spinegui.gui.shell.widgets import button, column, row

_TEXT_WIDTH = 820


def guide_path() -> Path:
    """In a checkout it lies beside the package; a wheel installs it under `share/spinegui`."""
    if (beside := Path(__file__).parents[3] / "docs" / "guide.md").is_file():
        return beside
    for file in metadata.files("spinegui") or ():
        if file.name == "guide.md":
            return Path(str(file.locate())).resolve()
    raise InputError("The guide was not installed with this copy of spinegui. Install it again.")


class _Pages(QTextBrowser):
    """Qt reads Markdown, but neither fits its pictures to the page nor follows a link to a heading."""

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
