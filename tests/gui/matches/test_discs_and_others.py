"""Searching by a disc, and in other collections."""

import numpy as np
import pytest

from tests.gui.jobs import export_results
from tests.making import make_collection


def centre(app, shape_id):
    return app.on_film(app.workspace.open_film.body(shape_id).shape.landmarks.mean(0))


@pytest.mark.parametrize("way", ["body to body", "endplate to endplate", "upwards", "along the gap"])
def test_a_drag_across_a_disc_searches_by_it(app, study, way):
    app.find("F000_L2")
    roof, floor = app.on_outline("F000_L2", [2.5, 2.2]), app.on_outline("F000_L3", [0.5, 0.8])
    ends = {
        "body to body": (centre(app, "F000_L2"), centre(app, "F000_L3")),
        "endplate to endplate": (roof[0], floor[0] + (0, 3)),
        "upwards": (centre(app, "F000_L3"), centre(app, "F000_L2")),
        "along the gap": (roof + floor) / 2,
    }[way]
    app.drag(np.linspace(*ends, 8))
    shape, part = ("F000_L3", "disc-above") if way == "upwards" else ("F000_L2", "disc-below")
    assert app.matches == [match.shape_id for match in study.search(shape, part=part)]
    assert all(tile.partner.shape.film == tile.body.shape.film for tile in app.grid.tiles)


def test_a_drag_along_an_endplate_or_off_the_end_of_a_wall_is_no_disc(app):
    app.drag(
        [
            *app.on_outline("F000_L2", np.linspace(2.05, 2.9, 8)),
            app.on_outline("F000_L3", 0.1) + np.array((0, 3)),
        ]
    )
    assert app.search.query.disc is None
    app.drag(
        [
            *app.on_outline("F000_L2", np.linspace(1.1, 2, 8)),
            app.on_outline("F000_L3", 0.9) + np.array((0, 9)),
        ]
    )
    assert app.search.query.disc is None
    app.command("part_disc-above")
    assert app.grid.tiles[0].partner.id == "F000_L1"


@pytest.fixture
def other(tmp_path):
    """With the same ids as the study's."""
    with make_collection(tmp_path / "other", films=5, seed=8, images=True, name="other.spine") as collection:
        return collection.path


def tick(app, name):
    menu = app.actions.menu("Collections")
    menu.aboutToShow.emit()
    next(entry for entry in menu.actions() if entry.text().startswith(name)).trigger()
    app.settle()


def test_ticked_collections_are_searched_and_a_match_opens_on_its_own_film(app, study, other, tmp_path):
    before = other.read_bytes()
    app.drag_along("F000_L2", 0.5, 1.5)
    app.command("search_another")
    app.choose_file(other)
    expected = study.search("F000_L2", spans=app.search.query.spans, within=[study, other])
    assert [tile.key for tile in app.grid.tiles[1:]] == [match.key for match in expected]
    assert len({match.collection for match in expected}) == 2

    tick(app, "study.spine")
    app.click_tile(1)
    match = app.grid.tiles[1]
    app.command("open_match")
    assert (app.workspace.open_film.collection.path, app.workspace.chosen.id) == (other, match.body.id)
    assert "other.spine" in app.film.banner.text.text()
    assert not app.films.table.currentIndex().isValid()  # The list has another film of that name.
    assert not app.actions["delete_shape"].isEnabled()
    app.command("mark_right")
    assert app.search.marks == {f"other.spine:{match.body.id}": True}
    assert [row["shape_id"] for row in export_results(app, tmp_path / "out.csv")] == app.matches

    app.drag_along(match.body.id, 1.6, 2.4)
    tick(app, "study.spine")
    tick(app, "other.spine")
    assert app.search.page.result.collections == ("study.spine",)
    assert (app.grid.tiles[0].body.collection.path, len(app.matches)) == (other, 20)
    assert other.read_bytes() == before
