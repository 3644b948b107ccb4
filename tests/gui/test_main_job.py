"""Open, drag, browse, export."""

import csv
import json

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from spinegui import Collection
from spinegui.records import Span
from tests.gui.driver import SHIFT
from tests.gui.jobs import command_line, export_figure, export_results, read_csv


def ids(result):
    return [match.shape_id for match in result]


def test_open_drag_browse_and_export(start, study, tmp_path):
    app = start()
    app.command("open")
    app.choose_file(study.path)
    assert app.workspace.open_film.film.id == "F000"
    assert app.results.empty.isVisible()

    during = []

    def look():
        app.settle()
        during.append((app.search.query.spans, app.matches))

    app.drag_along("F000_L2", 0.55, 1.6, step=look)
    (span,) = app.search.query.spans
    assert (span.start, span.end) == pytest.approx((0.55, 1.6), abs=0.03)
    assert len({tuple(matches) for _, matches in during}) > 3, "the grid follows the drag"
    assert all(matches == ids(study.search("F000_L2", spans=spans)) for spans, matches in during if matches)
    assert app.grid.tiles[0].body.id == "F000_L2"
    assert app.results.header.facts.text().startswith(
        "20 of 63 in study.spine (simulated) · exact · combined"
    )

    app.click_tile(4)
    app.key(Qt.Key.Key_Right)
    fifth = app.grid.tiles[5]
    assert app.results.comparison.tile is fifth
    assert sum(app.results.comparison.terms.terms().values()) == pytest.approx(fifth.match.distance)

    camera = app.view.camera
    app.double_click(app.tile_area(5).center(), app.grid.viewport())
    assert app.workspace.chosen.id == fifth.body.id
    assert app.grid.tiles[0].body.id == "F000_L2"
    app.command("back")
    assert app.workspace.open_film.film.id == "F000"
    assert (app.view.camera.zoom, *app.view.camera.centre) == (camera.zoom, *camera.centre)

    exported = export_results(app, tmp_path / "window.csv")
    command_line("search", study.path, "F000_L2", "--span", span, "--output", tmp_path / "typed.csv")
    assert exported == read_csv(tmp_path / "typed.csv")
    assert [row["shape_id"] for row in exported] == app.matches
    assert json.loads((tmp_path / "window.query.json").read_text(encoding="utf-8"))

    export_figure(app, tmp_path / "figure.png", {"Width": 127, "Resolution": 100})
    with Image.open(tmp_path / "figure.png") as figure:
        assert figure.width == 500


def test_the_same_on_real_films(start, real_study, tmp_path):
    app = start(real_study)
    app.find("lumbar_spurs_L2")
    app.drag_along("lumbar_spurs_L2", 0.6, 1.5)
    (span,) = app.search.query.spans
    exported = export_results(app, tmp_path / "window.csv")
    command_line("search", real_study, "lumbar_spurs_L2", "--span", span, "--output", tmp_path / "typed.csv")
    assert exported == read_csv(tmp_path / "typed.csv")
    assert [row["shape_id"] for row in exported] == app.matches
    assert len(exported) == 20


@pytest.mark.parametrize(
    ("start_at", "end_at", "expected"),
    [
        (1.5, 0.5, (0.5, 1.5)),
        (3.5, 4.5, (3.5, 0.5)),
        (0.5, -0.5, (3.5, 0.5)),
        (0.5, 5.0, (0, 4)),
        (0.4, 0.48, (0.4, 0.6)),
    ],
)
@pytest.mark.parametrize("film", ["F000", "F001"])
def test_a_drag_goes_either_way_and_past_the_first_vertex(app, film, start_at, end_at, expected):
    app.find(f"{film}_L2")
    app.drag_along(f"{film}_L2", start_at, end_at)
    (span,) = app.search.query.spans
    assert (span.start, span.end) == pytest.approx(expected, abs=0.02)


def test_clicks_handles_parts_and_escape(app):
    for at in app.on_outline("F000_L3", [2.4, 1.6]):
        app.click(at)
    assert app.search.origin.body.id == "F000_L3"
    (span,) = app.search.query.spans
    assert (span.start, span.end) == pytest.approx((1.6, 2.4), abs=0.02)

    app.drag_along("F000_L3", span.start, 1.2)
    (wider,) = app.search.query.spans
    assert wider.start == pytest.approx(1.2, abs=0.02)
    assert wider.end == span.end

    before = app.matches
    app.drag_along("F000_L1", 3.1, 3.9, release=False)
    assert app.matches != before
    app.command("cancel")
    assert (app.search.query.spans, app.matches) == ((wider,), before)

    app.command("part_anterior-wall")
    app.click(app.on_outline("F000_L1", [0.5, 2.5]).mean(0))
    assert app.results.header.title.text() == "Anterior wall of F000 L1"


def test_shift_adds_a_weighted_span(app, study):
    app.drag_along("F000_L2", 0.6, 1.4)
    app.drag_along("F000_L2", 2.2, 2.8, modifiers=SHIFT)
    first, second = app.search.query.spans
    app.press("middle of the inferior endplate")
    app.dialog.fields["Weight"].setValue(3)
    app.press("OK")
    assert app.matches == ids(study.search("F000_L2", spans=[first, Span(second.start, second.end, 3)]))


def test_modes_methods_and_both_rankings(app, study):
    app.drag_along("F000_L2", 0.5, 1.5)
    spans = app.search.query.spans
    app.command("paper")
    assert app.matches == ids(study.search("F000_L2", spans=spans, mode="indexed", method="dp"))
    assert "indexed · dp" in app.results.header.facts.text()
    app.command("method_procrustes")
    assert not app.actions["paper"].isChecked()
    app.command("pre_indexing")
    for mode, grid in app.results.rankings.grids.items():
        expected = study.search("F000_L2", spans=spans, mode=mode, method="procrustes")
        assert grid.isVisible()
        assert [tile.body.id for tile in grid.tiles[1:]] == ids(expected)
        assert grid.captions.shared == set(ids(expected))


def test_a_slow_exact_search_is_previewed_from_the_tree(app, monkeypatch):
    monkeypatch.setattr("spinegui.gui.state.search._KEEPS_UP_SECONDS", 0)
    app.drag_along("F000_L1", 0.5, 1.5)
    app.drag_along("F000_L2", 0.5, 1.5, release=False)
    assert "preview from the tree" in app.results.header.facts.text()
    app.release(app.on_outline("F000_L2", 1.5))
    assert "· exact ·" in app.results.header.facts.text()


def test_scrolling_to_the_end_brings_more(app, study):
    app.drag_along("F000_L2", 0.5, 1.5)
    for _ in range(40):
        app.wheel((50, 50), -3, app.grid.viewport())
        app.settle()
    assert app.matches == ids(study.search("F000_L2", spans=app.search.query.spans, top=100))
    assert app.grid.verticalScrollBar().value() > 0


def test_thumbnails_show_the_bone_under_the_outline_whichever_way_the_film_faces(app):
    app.drag_along("F000_L2", 0.5, 1.5)
    app.grid.grab()
    app.settle()
    assert {tile.body.shape.film.facing for tile in app.grid.tiles[:10]} == {"left", "right"}
    for tile in app.grid.tiles[:10]:
        crop = app.grid.crop_of(tile)
        ring = tile.square.holding(tile.body.contour).points_at([0.9, 1.5, 2.5, 3.5])
        inside, outside = (0.5 + (ring - 0.5) * factor for factor in (0.85, 1.15))
        grey = [
            [crop.pixelColor(*(at * crop.width()).astype(int).tolist()).red() for at in side]
            for side in (inside, outside)
        ]
        assert np.min(grey[0]) > np.max(grey[1])


def test_copying(app):
    app.drag_along("F000_L2", 0.5, 1.5)
    app.command("copy")
    rows = list(csv.DictReader(QApplication.clipboard().text().splitlines(), delimiter="\t"))
    assert [row["shape_id"] for row in rows] == app.matches
    app.command("copy_methods")
    assert "F000 L2" in QApplication.clipboard().text()


def test_the_window_catches_up_with_another_program(app, study):
    app.drag_along("F000_L2", 0.5, 1.5)
    best = app.matches[0]
    with Collection.open(study.path) as other:
        other.edit.exclude(best, "implant")
    app.wait_until(lambda: best not in app.matches)
    assert app.matches == ids(study.search("F000_L2", spans=app.search.query.spans))
