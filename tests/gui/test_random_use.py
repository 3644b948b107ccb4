"""2,000 random actions. SPINEGUI_SEED chooses another run than the usual one.

The seed fixes what the user chooses, but not when the workers finish, so two runs of one seed may differ.
"""

import gc
import os
import sys
import threading

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from spinegui import Collection
from spinegui.demo import write_demo
from spinegui.errors import QueryError
from spinegui.records import no_progress
from tests.gui.random_user import RandomUser

ACTIONS, CHECK_EVERY = 2000, 25
RESTARTS = (150, 300, 450)
"""Early, so that one window lives long enough to show growth."""


def check_film(app):
    shown, workspace = app.workspace.open_film, app.workspace
    assert app.view.film is shown
    if shown and shown.collection is not None:
        assert workspace.is_open(shown.collection)
        assert shown.film == shown.collection.film(shown.film.id)
        for body, shape in zip(shown.bodies, shown.collection.shapes_on(shown.film.id), strict=True):
            assert_same_shape(body.shape, shape)
    text = app.films.find_box.text()
    listed = [film for collection in workspace.writable[::-1] for film in collection.films(text)]
    assert sorted(app.films.entries) == sorted(listed)


def assert_same_shape(shown, stored):
    for name in ("id", "film", "level", "source", "excluded", "corrected", "attributes"):
        assert getattr(shown, name) == getattr(stored, name)
    np.testing.assert_array_equal(shown.outline, stored.outline)
    np.testing.assert_array_equal(shown.landmarks, stored.landmarks)


def check_grid(app):
    """Against the same file opened afresh. Returns whether there were matches to check."""
    search, origin, results = app.search, app.search.origin, app.results
    if origin is None:
        assert not app.grid.tiles
        return False
    if origin.body.collection is not None:
        assert_same_shape(origin.body.shape, origin.body.collection.shape(origin.body.id))
    with Collection.open(app.workspace.collection.path) as fresh:
        table = app.workspace.members.table(no_progress, origin.body.collection)
        asked = origin.complete(search.query, table)
        query = table.portable(asked)
        if search.trouble:
            with pytest.raises(QueryError):
                fresh.run(query)
            return False
        only_loose = set(table.names) - set(fresh.table_for(query.within).names)
        if any(rule.startswith(tuple(only_loose)) for rule in query.where):
            return False  # It filters on a column of an opened film, of which the file knows nothing.
        expected = fresh.run(query)
        both = search.extras.pre_indexing and not results.blind
        first, *tiles = (results.rankings.grids[query.mode] if both else app.grid).tiles
        assert (first.body.id, first.spans, search.page.preview) == (origin.body.id, query.spans, False)
        tiles = sorted(tiles, key=lambda tile: tile.match.rank) if results.blind else tiles
        if expected.mode == "exact":  # The trees' answer depends on which edits they were built before.
            assert [tile.match.distance for tile in tiles] == pytest.approx(
                [m.distance for m in expected], abs=1e-6
            )
            assert [tile.body.id for tile in tiles] == [match.shape_id for match in expected]
        assert search.page.result.query == asked
        for tile in tiles:
            assert_same_shape(tile.body.shape, expected.table.shapes(expected.table.rows([tile.key]))[0])
    return bool(tiles)


def footprint(app):
    """Python's memory blocks, widgets and threads other than queues, with no dialog open."""
    while app.dialog:
        app.dialog.reject()
        app.settle()
    gc.collect()
    queues = [thread for thread in threading.enumerate() if thread.name.startswith("spinegui-queue")]
    assert len(queues) < 40  # Each starts when it is first needed, which may be late.
    threads = threading.active_count() - len(queues)
    return np.array([sys.getallocatedblocks(), len(QApplication.allWidgets()), threads])


def test_random_use_ends_without_a_crash_a_stale_grid_or_growth(start, tmp_path):
    widgets = len(QApplication.allWidgets())
    write_demo(tmp_path / "home" / "demo", films=4)
    user = RandomUser(tmp_path, int(os.environ.get("SPINEGUI_SEED", "0")))
    user.start()
    grids, footprints = 0, []
    try:
        for number in range(1, ACTIONS + 1):
            user.act()
            if number % CHECK_EVERY == 0:
                user.app.settle()
                check_film(user.app)
                grids += check_grid(user.app)
            if number in RESTARTS:
                user.app.search.run()
                user.stop()
                user.start()
            if number >= ACTIONS // 2 and number % 250 == 0:
                footprints.append(footprint(user.app))
    finally:
        print(*user.log[-40:], f"{grids} grids checked", *footprints, sep="\n")
        print("Never enabled:", *set(user.commands) - user.triggered)
        user.stop()
    assert grids >= ACTIONS / CHECK_EVERY / 4
    assert len(user.triggered) >= 0.85 * len(user.commands)
    blocks, more_widgets, threads = footprints[-1] - footprints[0]
    assert blocks < 0.1 * footprints[0][0]
    assert more_widgets < 40  # Chips and banners' buttons come and go.
    assert threads <= 2
    assert len(QApplication.allWidgets()) <= widgets + 2
