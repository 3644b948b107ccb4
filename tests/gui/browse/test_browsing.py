"""The gallery and the map, and the four questions that they and the discs answer."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from spinegui import Collection
from spinegui.gui.matches.captions import caption_lines, flags_of
from spinegui.records import DetectedBody, Detection
from tests.gui.driver import RIGHT, SHIFT, point
from tests.gui.jobs import add_filter, chips, pick, read_csv
from tests.making import body, column, make_collection, write_outlines, write_picture

SPURS = {"F03_L2": 38, "F07_L1": 33, "F05_L3": 28}
"""The upper spurs of the cohort, in pixels."""
NARROWED = {"F02": (True, True), "F06": (True, True), "F08": (True, False), "F09": (False, True)}
"""Whether the disc under L2 is narrowed, and whether it has a spur on each side."""


def cohort_rows():
    for number in range(12):
        film = f"F{number:02}"
        narrowed, spurred = NARROWED.get(film, (False, False))
        for n, level in enumerate(("L1", "L2", "L3")):
            name, facing_the_disc = f"{film}_{level}", spurred and n > 0
            outline = body((number, n), (0, 0), spur=16 if facing_the_disc else SPURS.get(name, 0))
            if facing_the_disc and n == 1:
                outline = outline[::-1] * (1, -1)  # Upside down, so that its spur is the lower one.
            height = 80 + 100 * n - (21 - number / 2) * (narrowed and n == 2)
            cells = {"shape_id": name, "film": film, "level": level, "facing": "right", "source": "simulated"}
            yield {
                **cells,
                "kind": "spur" if name in SPURS else "other",
                "outline": np.add(outline, (120, height)),
            }


@pytest.fixture
def cohort(tmp_path):
    with Collection.create(tmp_path / "cohort.spine") as collection:
        collection.import_sources(write_outlines(tmp_path / "cohort.csv", cohort_rows()))
        yield collection


def turn_to(app, name):
    bar = app.tabs.bar
    app.click(bar.tabRect(int(name != "Matches")).center(), widget=bar)
    if name == "Map":
        app.press("Map")


def listed(app):
    return app.gallery.table.keys(app.gallery.rows)


def on_map(app, key):
    plot = app.map.state.plot
    return app.map.scatter.viewport.to_screen(plot.scores[plot.point_of[plot.table.row(key)]])


def test_the_gallery_lists_x_rays_first_and_opening_it_leaves_the_film_on_show(start, study, tmp_path):
    bare = [{"film": "A", "level": "L1", "facing": "right", "outline": body(1)}]
    study.import_sources(write_outlines(tmp_path / "bare.csv", bare))
    app = start(study.path)
    app.find("F005")
    turn_to(app, "Gallery")
    assert (listed(app)[0], listed(app)[-1]) == ("F000_L1", "A_L1")
    assert app.workspace.open_film.film.id == "F005"
    app.key(Qt.Key.Key_Right)
    assert app.workspace.chosen.id == app.gallery.current.body.id


def test_which_spurs_are_largest(start, cohort):
    app = start(cohort.path)
    turn_to(app, "Gallery")
    assert app.gallery.title.text() == "36 shapes in cohort.spine (simulated)"
    pick(app, app.gallery.order, "superior_spur_ratio")
    assert listed(app)[:3] == list(SPURS)
    assert app.gallery.order.currentText() == "Upper spur ÷ depth"
    assert app.gallery.thumbnails.hasFocus()

    app.click_thumbnail(0)
    assert app.workspace.chosen.id == "F03_L2"
    ratio = cohort.values("superior_spur_ratio", ["F03_L2"])[0]
    assert caption_lines(app.gallery.current, app.gallery.thumbnails.captions) == [
        ("F03", "L2"),
        (str(ratio), ""),
    ]
    app.key(Qt.Key.Key_Return)
    assert app.grid.hasFocus()
    assert app.results.header.title.text() == "Anterior-superior corner of F03 L2"
    assert app.matches[0] == "F07_L1"


def test_what_kinds_of_corner_do_i_have(start, cohort):
    app = start(cohort.path)
    turn_to(app, "Map")
    pick(app, app.map.colour, "kind")
    plot, scatter = app.map.state.plot, app.map.scatter
    assert [(text, count) for text, _, count in plot.colouring.classes] == [("other", 33), ("spur", 3)]
    assert set(plot.table.keys(plot.colouring.rows[np.argsort(-abs(plot.scores[:, 0]))[:3]])) == set(SPURS)
    drawn = scatter.grab().toImage().pixelColor(point(on_map(app, "F03_L2")))
    assert drawn.red() > drawn.green() > drawn.blue() + 60  # The second class is orange.

    QTest.mouseMove(scatter, point(on_map(app, "F07_L1")))
    app.settle()
    assert (app.map.hovered.key, app.map.hovered.value) == ("F07_L1", "spur")
    app.click(on_map(app, "F07_L1"), widget=scatter)
    assert app.workspace.chosen.id == app.search.origin.body.id == "F07_L1"
    np.testing.assert_allclose(scatter.viewport.to_screen(app.map.query), on_map(app, "F07_L1"), atol=0.5)
    np.testing.assert_allclose(
        scatter.viewport.to_screen(app.map.matches), [on_map(app, key) for key in app.matches]
    )

    before = on_map(app, "F03_L2")
    app.drag([(200, 200), (190, 205), (180, 210)], RIGHT, widget=scatter)
    np.testing.assert_allclose(on_map(app, "F03_L2") - before, (-20, 10), atol=1e-3)
    app.wheel(at := on_map(app, "F03_L2").round(), -1, scatter)
    app.settle()
    np.testing.assert_allclose(on_map(app, "F03_L2"), at, atol=0.5)

    spurs = np.array([on_map(app, key) for key in SPURS])
    (left, top), (right, bottom) = spurs.min(0) - 6, spurs.max(0) + 6
    app.drag([(left, top), (right, top), (right, bottom), (left, bottom)], widget=scatter)
    assert app.gallery.isVisible()
    assert sorted(listed(app)) == sorted(SPURS)
    app.click((5, 5), widget=chips(app)["3 from the map"].cross)
    assert len(listed(app)) == 36


def test_which_discs_are_narrowed_with_spurs_on_both_sides(start, cohort):
    app = start(cohort.path)
    turn_to(app, "Gallery")
    pick(app, app.gallery.order, "disc_height_ratio")
    assert app.gallery.title.text().startswith("24 discs")
    assert set(listed(app)[:3]) == {"F02_L2", "F06_L2", "F08_L2"}
    add_filter(app, "disc_spur_ratio", "is over", "0.05")
    assert listed(app)[2:] == ["F09_L2"]

    app.click((5, 5), widget=chips(app)["Lesser disc spur ÷ depth > 0.05"].cross)
    app.click_thumbnail(listed(app).index("F02_L2"))
    app.key(Qt.Key.Key_Return)
    query, best = app.grid.tiles[:2]
    assert [each.id for each in (*query.bodies, *best.bodies)] == ["F02_L2", "F02_L3", "F06_L2", "F06_L3"]
    assert caption_lines(best, app.grid.captions)[0] == ("F06", "L2–L3")
    heights = cohort.values("disc_height_ratio", ["F02_L2", "F06_L2"])
    title, *cells = app.results.comparison.measurements.lines()[0]
    assert (title, list(map(float, cells))) == ("Disc height ÷ depth", pytest.approx(heights, abs=0.006))


def test_the_table_sorts_by_its_headings_and_shares_the_selection(start, cohort, tmp_path):
    app = start(cohort.path)
    app.command("show_gallery")
    app.click_thumbnail(1)
    app.click_thumbnail(3, SHIFT)
    chosen = listed(app)[1:4]
    app.press("Table")
    view = app.gallery.table_rows
    assert view.isVisible()
    assert view.selection.places.tolist() == [1, 2, 3]
    app.command("export_selected")
    app.press("OK")
    app.choose_file(tmp_path / "chosen.csv")
    assert [row["shape_id"] for row in read_csv(tmp_path / "chosen.csv")] == chosen

    header = view.horizontalHeader()
    for level in ("L1", "L3"):
        app.click(
            (header.sectionViewportPosition(view.names.index("level")) + 20, 8), widget=header.viewport()
        )
        cells = [view.model().index(row, view.names.index("level")).data() for row in range(12)]
        assert cells == [level] * 12


def test_unchecked_shapes_are_marked_left_out_accepted_and_excluded(start, study, tmp_path):
    bodies = column(40)
    study.import_sources(write_picture(tmp_path / "bare.png", bodies.values(), seed=40))
    doubts = zip(bodies.items(), (0.1, 0.3, 0.9, 0.2), (None, None, "Cut off.", None), strict=True)
    found = [DetectedBody(ring, level, doubt, reason) for (level, ring), doubt, reason in doubts]
    ids = study.edit.add_detected("bare", Detection(tuple(found), "right"))
    app = start(study.path)
    app.find("bare L1")
    app.command("part_anterior")
    app.search.ask(top=100)
    app.settle()
    flagged = {
        caption_lines(tile, app.grid.captions)[0]: flags_of(tile) for tile in app.grid.tiles if flags_of(tile)
    }
    assert flagged == {("bare", level): ["unchecked"] for level in ("L1", "L2", "L4")}
    app.press("Hide unchecked")
    assert not any(map(flags_of, app.grid.tiles[1:]))

    turn_to(app, "Gallery")
    assert len(listed(app)) == 64
    app.click((5, 5), widget=chips(app)["review=checked"].cross)
    pick(app, app.gallery.order, "doubt")
    assert app.gallery.counts.text() == "67 searchable · 1 doubtful"
    assert listed(app)[:4] == [ids[n] for n in (2, 1, 3, 0)]
    app.click_thumbnail(0)
    assert flags_of(app.gallery.current) == ["doubtful"]
    app.click_thumbnail(1, SHIFT)
    app.press("Accept", app.gallery)
    assert [shape.review for shape in study.shapes(ids)] == ["unchecked", "checked", "checked", "unchecked"]
    app.press("Exclude", app.gallery)  # They have moved down the list, and are still the selected ones.
    app.dialog.fields["Reason"].setText("screws")
    app.press("OK")
    assert [shape.excluded for shape in study.shapes(ids)] == [None, "screws", "screws", None]
    app.command("undo")
    assert not any(shape.excluded for shape in study.shapes(ids))


def test_the_gallery_reads_only_what_comes_into_view(start, tmp_path):
    with make_collection(tmp_path, films=100) as study:
        app = start(study.path)
    app.command("show_gallery")
    tiles = app.gallery.state.listing.tiles
    assert len(tiles) < 150
    app.key(Qt.Key.Key_End)
    assert app.gallery.current.key == app.workspace.chosen.id == "F099_L4"
    assert 200 not in tiles


def test_the_map_exports_its_figure_and_its_scores(start, cohort, tmp_path):
    app = start(cohort.path)
    app.command("show_map")
    add_filter(app, "level", "is one of", "L2")
    pick(app, app.map.across, "1")
    plot = app.map.state.plot
    assert plot.layout.axes == (1, 0)
    for command, name in (("export_scores", "scores.csv"), ("export_map", "map.svg")):
        app.command(command)
        app.press("OK")
        app.choose_file(tmp_path / name)
    scores = {row["shape_id"]: (row["mode_2"], row["mode_1"]) for row in read_csv(tmp_path / "scores.csv")}
    assert len(scores) == 12
    written = np.array([scores[key] for key in plot.table.keys(plot.colouring.rows)], float)
    np.testing.assert_allclose(written, plot.scores, atol=1e-3)
    assert "<svg" in (tmp_path / "map.svg").read_text(encoding="utf-8")


def test_what_in_another_collection_is_like_my_case(start, cohort, tmp_path):
    case = {"shape_id": "F03_L2", "level": "L2", "facing": "right", "outline": body((7, 0), spur=32)}
    with Collection.create(tmp_path / "case.spine") as own:
        own.import_sources(write_outlines(tmp_path / "case.csv", [case]))
    app = start(cohort.path, own.path)
    menu = app.actions.menu("Collections")
    for name in ("cohort.spine", "case.spine"):  # Tick the one, untick the other.
        menu.popup(app.window.geometry().center())
        entry = next(each for each in menu.actions() if each.text().startswith(name))
        app.click(menu.actionGeometry(entry).center(), widget=menu)
    app.drag_along("F03_L2", 0.5, 1.5)
    query, *matches = (caption_lines(tile, app.grid.captions) for tile in app.grid.tiles)
    assert (query[2][0], {lines[2][0] for lines in matches}) == ("case.spine", {"cohort.spine"})
    assert app.matches[0] == "F07_L1"
    assert "F03_L2" in app.matches  # The cohort's own shape of that name.

    turn_to(app, "Gallery")
    app.click_thumbnail(0)
    assert app.workspace.open_film.collection.path == cohort.path
    app.press("Accept", app.gallery)
    assert "cohort.spine is only searched" in app.message()
    app.click((5, 5), widget=chips(app)["In cohort.spine"].cross)
    assert listed(app) == ["F03_L2"]


def test_the_gallery_tab_keeps_the_view_that_was_chosen(app):
    turn_to(app, "Gallery")
    for name, view in (
        ("Table", app.gallery.table_rows),
        ("Map", app.map),
        ("Thumbnails", app.gallery.thumbnails),
    ):
        app.press(name)
        turn_to(app, "Matches")
        assert not view.isVisible()
        turn_to(app, "Gallery")
        assert view.isVisible()
