"""Judging a match: pictures, the two radiographs, the grade in words, and narrowing in one click."""

import numpy as np
import pytest
from PIL import Image, ImageOps
from PySide6.QtCore import Qt

from spinegui.gui.matches.captions import caption_lines
from tests.gui.driver import point
from tests.gui.jobs import chips
from tests.making import body, shape_rows, write_outlines, write_picture


def grey_at(widget, at):
    return widget.grab().toImage().pixelColor(point(at)).red()


@pytest.fixture
def tilted(study, tmp_path):
    """A body of F000's own shape on another film: mirrored, tilted by 20 degrees and half as large again."""
    ring = (study.shape("F000_L2").outline - (120, 180)) @ [1, 1j] * 1.5 * np.exp(0.35j)
    outline = np.stack([150 - ring.real, 200 + ring.imag], axis=1)
    write_picture(tmp_path / "tilted.png", [outline], (300, 400), seed=99)
    row = {"shape_id": "tilted", "level": "L3", "facing": "left", "image": "tilted.png", "outline": outline}
    study.import_sources(write_outlines(tmp_path / "tilted.csv", [row]))
    return study


def test_the_two_radiographs_are_at_one_scale_and_turned_alike(start, tilted):
    app = start(tilted.path)
    app.drag_along("F000_L2", 0.5, 1.5)
    assert app.matches[0] == "tilted"
    app.click_tile(1)
    comparison = app.results.comparison
    view = comparison.radiographs

    def landmarks():
        pairs = zip(view.panes, view.placings(), strict=True)
        return [
            placed(pane.tile.body.contour.landmarks) - view.area(n).center().toTuple()
            for n, (pane, placed) in enumerate(pairs)
        ]

    query, match = landmarks()
    np.testing.assert_allclose(query - query.mean(0), match - match.mean(0), atol=2)
    assert comparison.measurements.note == "Scaled to the same depth"
    assert all(pane.picture for pane in view.panes)
    app.press("Outlines")
    for corners in (query + view.area(0).center().toTuple(), match + view.area(1).center().toTuple()):
        centre = corners.mean(0)  # The bone lies under the outline at each corner, and ends there.
        for corner in corners[[0, 3, 7, 8]] - centre:
            assert grey_at(view, centre + 0.88 * corner) > 150 > grey_at(view, centre + 1.12 * corner)

    middle = view.area(1).center().toTuple()
    bright, other = grey_at(view, middle), view.panes[0].window
    app.drag([middle, np.add(middle, (0, 150))], widget=view)
    assert grey_at(view, middle) < bright - 50
    assert view.panes[0].window == other
    app.wheel(middle, 2, view)
    np.testing.assert_allclose(landmarks(), 1.44 * np.array([query, match]), atol=1)

    for film, metres in (("F000", 0.4), ("tilted", 0.4)):
        tilted.edit.calibrate(film, np.array([0, 0]), np.array([0, 100]), 100 * metres)
    app.workspace.refresh()
    app.settle()
    query, match = landmarks()
    np.testing.assert_allclose(1.5 * (query - query.mean(0)), match - match.mean(0), atol=3)
    assert comparison.measurements.note == "Shown at one scale"
    depths = [float(cell.removesuffix(" mm")) for cell in comparison.measurements.lines()[-1][1:]]
    assert depths == pytest.approx(tilted.values("depth_mm", ["F000_L2", "tilted"]), abs=0.06)

    assert not comparison.terms.isVisible()
    app.press("Terms")
    assert sum(comparison.terms.terms().values()) == pytest.approx(comparison.tile.match.distance, abs=1e-5)


def test_the_enlarged_view_walks_and_marks_the_matches(app):
    app.drag_along("F000_L2", 0.5, 1.5)
    app.command("side_by_side")
    app.key(Qt.Key.Key_Right)
    app.key(Qt.Key.Key_Y)
    assert app.search.marks == {app.matches[1]: True}
    assert app.dialog.comparison.radiographs.panes[1].tile.key == app.matches[2]
    app.press("◂")
    assert app.dialog.verdict.text().startswith("Match 2 of 20")
    assert app.dialog.verdict.text().endswith("marked right · simulated")


def test_a_claw_that_nothing_is_like_is_told_so(start, study, tmp_path):
    row = {**shape_rows(1, prefix="claw")[0], "outline": body(5, spur=45)}
    study.import_sources(write_outlines(tmp_path / "claw.csv", [row]))
    app = start(study.path)
    app.drag_along("F000_L2", 0.5, 1.5)
    header = app.results.header
    assert [
        caption_lines(tile, app.grid.captions)[1][0] for tile in app.grid.tiles[1:]
    ] == app.search.page.result.closeness()
    assert not header.notice.isVisible()
    app.find("claw000")
    app.drag_along("claw000_L1", 0.5, 1.5)
    assert header.notice.isVisible()
    assert "distant" in header.notice.text()
    assert {caption_lines(tile, app.grid.captions)[1][0] for tile in app.grid.tiles[1:]} == {"distant"}


def test_same_level_is_one_click_and_follows_the_query(app):
    app.drag_along("F000_L2", 1.47, 2.42)
    assert app.results.header.title.text() == "Anterior-inferior corner of F000 L2"
    app.press("Same level")
    app.press("Same region")
    assert {key[-2:] for key in app.matches} == {"L2"}
    app.drag_along("F000_L3", 1.5, 2.5)
    assert {key[-2:] for key in app.matches} == {"L3"}
    assert sorted(chips(app)) == ["level=L3", "region=lumbar"]
    app.click((5, 5), widget=chips(app)["level=L3"].cross)
    app.drag_along("F000_L2", 1.5, 2.5)
    assert list(chips(app)) == ["region=lumbar"]


def test_the_ranking_follows_each_mark(app, study):
    app.drag_along("F000_L2", 0.5, 1.5)
    spans, (right, wrong, _) = app.search.query.spans, app.matches[:3]
    app.click_tile(1)
    app.command("mark_right")
    app.press("After each mark")
    app.click_tile(1 + app.matches.index(wrong))
    app.command("mark_wrong")
    assert app.matches == [
        m.key for m in study.search("F000_L2", spans=spans, relevant=[right], irrelevant=[wrong], top=21)
    ]
    assert app.grid.current.key == next(key for key in app.matches if key != right)


def test_a_thumbnail_shows_the_new_pixels_of_a_changed_image(app, study, tmp_path):
    app.drag_along("F000_L2", 0.5, 1.5)
    centre = app.tile_area(0).center().toTuple()
    inside = np.add(centre, (8, -14))
    assert grey_at(app.grid.viewport(), inside) > 150
    path = tmp_path / "images" / "F000.png"
    ImageOps.invert(Image.open(path)).save(path)
    study.images.choose("F000", path)
    app.workspace.refresh()
    app.settle()
    assert grey_at(app.grid.viewport(), inside) < 100


def test_a_query_that_cannot_be_answered_still_follows_edits_of_its_shape(app, study):
    app.drag_along("F000_L4", 0.5, 1.5)
    app.command("part_disc-below")
    study.edit.set_level("F000_L4", "L5")
    app.workspace.refresh()
    app.settle()
    assert app.search.trouble
    assert app.search.origin.body.shape.level == "L5"
