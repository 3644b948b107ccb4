"""An unclear corner on the film and in the grid, and a person's answer to it."""

import numpy as np
import pytest

from spinegui.gui.matches.captions import flags_of
from spinegui.gui.shell import theme
from spinegui.search.engine import GUESS
from tests.editing.test_corners import DETECTION
from tests.gui.driver import point
from tests.making import column, write_picture


@pytest.fixture
def app(start, study, tmp_path):
    """On a film `a`, whose L2, `a_2`, has an unclear upper corner."""
    study.import_sources(write_picture(tmp_path / "a.png", column(9).values(), seed=99))
    study.edit.add_detected("a", DETECTION)
    app = start(study.path)
    app.find("a_2")
    return app


def share_drawn(app, start, end):
    """How much of this stretch of `a_2` has the colour of its outline."""
    image = app.view.grab().toImage()
    colours = [image.pixelColor(point(at)) for at in app.on_outline("a_2", np.linspace(start, end, 60))]
    assert theme.UNCHECKED.blue() > theme.UNCHECKED.green() + 40
    return np.mean([colour.blue() > colour.green() + 15 for colour in colours])


def test_it_is_dotted_until_a_person_says_that_it_is_right(app, study):
    assert 0.1 < share_drawn(app, 0.88, 1.15) < 0.8 < share_drawn(app, 1.88, 2.15)
    assert "upper corner is unclear" in app.film.banner.text.text()
    app.press("It is right")
    assert not study.shape("a_2").unclear and share_drawn(app, 0.88, 1.15) > 0.8
    app.command("undo")
    app.press("It cannot be read")
    assert study.shape("a_2").unreadable == {"superior"} and "unclear" not in app.film.banner.text.text()
    app.command("superior_readable")
    app.command("inferior_unreadable")
    assert study.shape("a_2").unclear == {"inferior"}


def test_the_grid_says_what_is_a_guess_and_what_is_left_out(app):
    app.drag_along("a_2", 0.5, 1.5)
    assert GUESS in app.results.header.remarks.text()
    assert "unclear corner" in flags_of(app.grid.tiles[0])
    spurs = {title: query for title, query, _ in app.results.comparison.measurements.lines()}
    assert spurs["Upper spur ÷ depth"] == "–" != spurs["Lower spur ÷ depth"]
    app.drag_along("a_3", 0.5, 1.5)
    assert app.results.header.remarks.text() == "Left out because a corner in the span is unclear: 1."


def test_the_question_waits_for_the_drag_to_end(app):
    app.command("accept_film")
    app.find("a_3")
    before = app.view.geometry()
    app.drag_along("a_2", 0.5, 1.5, release=False)
    assert app.workspace.chosen.id == "a_2" and app.view.geometry() == before
    app.release(app.on_outline("a_2", [1.5])[0])
    assert app.film.banner.isVisible()
