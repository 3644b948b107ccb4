"""The guide, the icons' font, and what a progress bar says."""

import pytest
import qtawesome
from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextDocument

from spinegui.gui.shell import theme
from spinegui.gui.shell.progress import time_left


def test_help_opens_the_guide_with_its_pictures_and_follows_a_link_to_a_heading(start):
    app = start()
    app.command("guide")
    pages = app.dialog.pages
    assert not app.dialog.isModal()
    assert pages.toPlainText().startswith("Guide")
    picture = pages.loadResource(
        QTextDocument.ResourceType.ImageResource, "../resources/screenshots/demo.jpg"
    )
    assert 0 < picture.width() < pages.viewport().width()
    pages.anchorClicked.emit(QUrl("architecture.md#rules"))
    assert pages.textCursor().block().text() == "Rules"
    app.press("Back")
    assert pages.toPlainText().startswith("Guide")


def test_icons_are_drawn_without_installing_fonts(qapp, monkeypatch):
    installed = []
    monkeypatch.setattr(qtawesome.IconicFont, "_install_fonts", lambda _, folder: installed.append(folder))
    theme._icon_font.cache_clear()
    image = theme.icon("close").pixmap(16).toImage()
    assert (installed, image.pixelColor(8, 8).alpha() > 0) == ([], True)


@pytest.mark.parametrize(
    ("done", "left", "seconds", "text"),
    [
        (0, 800, 9, ""),
        (1, 799, 0.4, ""),
        (10, 790, 4, "about 5 minutes left"),
        (50, 50, 21, "about 20 seconds left"),
    ],
)
def test_time_left(done, left, seconds, text):
    assert time_left(done, left, seconds) == text
