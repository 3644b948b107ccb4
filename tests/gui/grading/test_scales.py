"""Grading whole bodies with one key each."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from spinegui.errors import InputError
from spinegui.gui.shell import theme
from spinegui.gui.state.scales import parse_scale


def outline_pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.array(image.constBits()).reshape(-1, 4)[:, :3].astype(int)
    return int((abs(pixels - theme.OUTLINE.getRgb()[:3]).sum(axis=1) < 60).sum())


def test_genant_takes_one_key_a_body_and_shows_no_outline_until_asked(app, study):
    app.command("grade_scale")
    app.press("OK")
    app.dialog.fields["Your name"].setText("AB")
    app.press("OK")
    panes = app.view, app.gallery.thumbnails.viewport()
    assert list(map(outline_pixels, panes)) == [0, 0]
    for key in (Qt.Key.Key_0, Qt.Key.Key_7, Qt.Key.Key_3):
        app.key(key)
    app.press("1 mild", app.window.grading_bar)
    assert study.values("genant", [f"F000_L{n}" for n in (1, 2, 3, 4)]) == [0, 3, 1, None]
    app.command("hide_outlines")
    assert min(map(outline_pixels, panes)) > 100

    app.command("hide_outlines")
    app.command("grade_scale")
    app.dialog.fields["Name"].setText("Schmorl")
    app.dialog.fields["Values"].setText("absent, present")
    app.press("OK")
    app.key(Qt.Key.Key_2)
    assert study.values("Schmorl", ["F000_L1"]) == ["present"]
    assert list(map(outline_pixels, panes)) == [0, 0]
    app.command("grading")
    assert min(map(outline_pixels, panes)) > 100


@pytest.mark.parametrize(
    ("text", "named"), [("0-3", "'0-3'"), ("1 a, 1 b", "1 twice"), ("no, No", "no twice")]
)
def test_a_bad_scale_is_named(text, named):
    with pytest.raises(InputError, match=named):
        parse_scale(text)
