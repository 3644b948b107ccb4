"""Which query is in force, and which marks with it, as the user moves about."""

from spinegui.records import Span
from tests.gui.jobs import export_results


def mark_first(app, count):
    app.click_tile(1)
    for _ in range(count):
        app.command("mark_right")
    return app.search.marks


def test_marks_and_their_refinement_belong_to_the_part_that_they_were_made_on(app, tmp_path):
    app.drag_along("F000_L2", 0.5, 1.5)
    marks = mark_first(app, 5)
    app.command("refine")
    app.drag_along("F000_L2", 1.5, 1.35)  # By its handle.
    assert (app.search.marks, set(app.search.query.relevant)) == (marks, set(marks))

    app.command("part_anterior-inferior")
    assert (app.search.marks, app.search.query.relevant) == ({}, ())
    assert not any(row.get("mark") for row in export_results(app, tmp_path / "other.csv"))
    app.command("part_anterior-superior")
    assert sum(bool(row["mark"]) for row in export_results(app, tmp_path / "same.csv")) >= 4
    assert not app.search.unsaved_marks


def test_back_restores_the_query_with_its_film(app):
    app.drag_along("F000_L2", 0.5, 1.5)
    app.command("other_subjects")
    query, matches = app.search.query, app.matches
    app.double_click(app.tile_area(3).center(), app.grid.viewport())
    app.drag_along(app.workspace.chosen.id, 2.1, 2.9)
    app.command("other_subjects")
    app.command("back")
    assert (app.workspace.open_film.film.id, app.search.query, app.matches) == ("F000", query, matches)

    app.command("part_whole")
    app.click(app.on_film(app.workspace.open_film.body("F000_L4").shape.outline.mean(0)))
    app.command("back")
    assert app.grid.tiles[0].body.id == "F000_L2"
    app.command("back")
    assert app.matches == matches
    assert not app.actions["back"].isEnabled()


def test_a_part_applies_to_the_shape_that_was_found_by_its_present_level(app, study):
    app.drag_along("F000_L2", 0.5, 1.5)
    study.edit.renumber("F003_L1", "L2")
    app.find("F003 L3")
    app.command("part_anterior-wall")
    assert (app.grid.tiles[0].body.id, app.search.query.spans) == ("F003_L2", (Span(1, 2),))


def test_back_from_a_new_query_returns_to_the_old_ones_film_and_not_to_a_match(app):
    app.drag_along("F000_L2", 0.5, 1.5)
    for place in [n for n, tile in enumerate(app.grid.tiles) if tile.body.shape.film.id != "F000"][:2]:
        app.double_click(app.tile_area(place).center(), app.grid.viewport())
    app.find("F003 L3")
    app.command("part_whole")
    app.command("back")
    assert (app.workspace.open_film.film.id, app.grid.tiles[0].body.id) == ("F000", "F000_L2")


def test_a_restart_opens_the_last_film_and_query(start, study):
    app = start(study.path)
    app.find("F005")
    app.drag_along("F005_L3", 1.6, 2.4)
    app.command("one_per_subject")
    app.find("F009")
    matches = app.matches
    app.close()
    again = start()
    again.window.files.start(None)
    again.settle()
    assert (again.workspace.open_film.film.id, again.matches) == ("F009", matches)

    again.close()
    study.edit.delete_film("F009")
    assert start(study.path).workspace.open_film.film.id == "F000"


def test_the_question_about_unsaved_marks_can_save_them(app, study):
    marked = {}
    for part in ("anterior-superior", "anterior-inferior"):
        app.drag_along("F000_L2", 3.2, 3.6)
        app.command(f"part_{part}")
        marked[f"Marks on the {part} corner of F000 L2"] = mark_first(app, 2)
    app.window.close()
    app.settle()
    app.press("Save")
    app.wait_until(lambda: app.queues.closed)
    assert {name: study.queries.get(name).marks for name in study.queries.names()} == marked


def test_a_saved_query_brings_back_the_marks_of_each_part(app, study):
    app.find("F000_L2")
    marks = {}
    for count, part in enumerate(("part_anterior-wall", "part_whole"), 1):
        app.command(part)
        marks[part] = mark_first(app, count)
    app.command("save_query")
    app.press("OK")
    app.open(study.path)
    app.command("saved_queries")
    app.press("Run")
    for part, expected in marks.items():
        app.command(part)
        assert (app.search.marks, app.search.unsaved_marks) == (expected, [])


def test_looking_in_vain_for_a_bare_film_leaves_nothing_to_go_back_to(app):
    app.command("next_bare")
    assert "has outlines" in app.window.statusBar().currentMessage()
    assert not app.actions["back"].isEnabled()
