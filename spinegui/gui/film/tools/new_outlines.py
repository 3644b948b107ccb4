"""Storing the outline that a person's clicks have made, with the checks that automatic outlines get."""

from collections.abc import Callable
from functools import partial

import shapely

from spinegui.collection import Collection
from spinegui.errors import SpineError
from spinegui.gui.film.view import FilmView
from spinegui.gui.shell.prompts import ask
from spinegui.gui.state.networks import outlining_of
from spinegui.gui.state.open_film import OpenFilm, OpenShape
from spinegui.gui.state.page import Origin
from spinegui.identity.places import pair_outlines
from spinegui.records import Array, DetectedBody, Source

_WELL_INSIDE = 0.2
"""How far from its outline, as a share of a body's width, a click is surely not meant as a corner."""


def film_to_draw_on(view: FilmView) -> OpenFilm | None:
    """Give the film on show if it can be outlined on. Otherwise tell the user why not, and give None."""
    film = view.workspace.editable
    if not (film and film.picture):
        view.workspace.say("There is no image here that can be outlined on.")
    elif film.film.facing is None:
        view.workspace.say("First say on which side the patient's front lies, above the film.")
    else:
        return film
    return None


def add_outline(view: FilmView, film: OpenFilm, points: Array, source: Source) -> None:
    """Store a new outline: traced from four corners if `source` is `traced`, and otherwise as the points are.

    On a body that is outlined already, it is offered in place of that outline.
    """
    film_id, radiograph = film.film.id, film.radiograph

    def store(replaced: str | None, collection: Collection) -> tuple[str, list[str]]:
        outlining = outlining_of(view.workspace, collection)
        outline = outlining.trace(film_id, points, radiograph=radiograph) if source == "traced" else points
        warnings = outlining.warnings(film_id, outline, replaced, radiograph)
        if replaced is None:
            return collection.edit.add_shape(film_id, outline, source=source), warnings
        collection.edit.set_outline(replaced, outline, source)
        return replaced, warnings

    add = partial(_add, view, film, partial(store, None))
    if pairs := pair_outlines([points], (body.shape.outline for body in film.bodies)):
        shape = film.bodies[pairs[0]].shape
        replace = partial(_add, view, film, partial(store, shape.id))
        question = f"{shape.level or 'This body'} is outlined already. Replace its outline? Its grades stay."
        ask(view, question, [("Replace it", replace), ("Add another", add)])
    else:
        add()


def add_missed_body(view: FilmView, point: Array) -> None:
    """Outline the body round a point of the film on show, in case one has been missed there."""
    open_film = view.workspace.editable
    if open_film and open_film.picture and view.look.outlines and (film := film_to_draw_on(view)):
        add_body_at(view, film, point)


def add_body_at(
    view: FilmView, film: OpenFilm, point: Array, claim: Callable[[], bool] | None = None
) -> None:
    """Outline the body round a point.

    With `claim`, the click may as well be a first corner: it counts only well inside, and if `claim` agrees.
    """
    workspace, collection = view.workspace, film.collection
    assert collection is not None

    def found(body: DetectedBody) -> None:
        polygon = shapely.Polygon(body.outline)
        inner = polygon.buffer(-_WELL_INSIDE * polygon.area**0.5)
        if claim is None or (shapely.contains_xy(inner, *point) and claim()):
            _add(view, film, lambda collection: store(collection, body))

    def store(collection: Collection, body: DetectedBody) -> tuple[str, list[str]]:
        for shape in collection.shapes_on(film.film.id):
            if shapely.contains_xy(shapely.Polygon(shape.outline), *point):
                return shape.id, []  # The second click of a double click.
        return collection.edit.add_body(film.film.id, body), []

    def none_there(error: SpineError) -> None:
        if claim is None:
            workspace.say(str(error))

    view.queues["outlining"].add(
        lambda: outlining_of(workspace, collection).body_at(film.film.id, point, film.radiograph),
        found,
        none_there,
    )


def _add(view: FilmView, film: OpenFilm, store: Callable[[Collection], tuple[str, list[str]]]) -> None:
    workspace = view.workspace

    def work(collection: Collection) -> tuple[OpenShape, list[str]]:
        shape_id, warnings = store(collection)
        return OpenShape.of(collection.shape(shape_id), collection), warnings

    def added(outcome: tuple[OpenShape, list[str]]) -> None:
        body, warnings = outcome
        if not workspace.shows(film.collection, film.film.id):
            return
        level = (
            f"as {body.shape.level}; F2 changes the level"
            if body.shape.level
            else "without a level; F2 sets one"
        )
        workspace.choose(body.id)
        workspace.warn(warnings)
        if view.look.reviewing:
            workspace.say(f"Outlined {level}.")
        else:
            workspace.say(f"Outlined {level}. Drag along it to search by another part.")
            view.search.ask(Origin(body))

    if workspace.is_open(film.collection):
        workspace.edit(work, added, film.collection)
