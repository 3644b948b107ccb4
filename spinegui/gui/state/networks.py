"""The networks, as the window's edits call on them."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from spinegui.collection import Collection
from spinegui.gui.state.open_film import OpenFilm
from spinegui.gui.state.workspace import Workspace
from spinegui.records import counted

if TYPE_CHECKING:
    from spinegui.detecting.outlining import Outlining


def outlining_of(workspace: Workspace, collection: Collection) -> "Outlining":
    """Give a collection's outlining with the open collection's model, so that loose films get that too."""
    teacher = workspace.collection
    return collection.outlining if teacher is None else collection.outlining.using(teacher)


def outline_film(workspace: Workspace, film: OpenFilm, collection: Collection) -> str:
    """Outline a film, on a worker thread. Returns what there is to say of it."""
    detection = outlining_of(workspace, collection).detect(film.film.id, film.radiograph)
    made = collection.edit.add_detected(film.film.id, detection)
    advice = ["Drag along one to search."] if made else []
    return " ".join([f"Made {counted(len(made), 'outline')}.", *detection.notes, *advice])


def reorient(workspace: Workspace, film: OpenFilm, change: Callable[[Collection], object]) -> None:
    """Turn a film or change its facing. What the networks made of it the wrong way round is made again."""

    def work(collection: Collection) -> None:
        change(collection)
        shapes = collection.shapes_on(film.film.id)
        if film.picture and film.film.outlined and all(shape.review != "checked" for shape in shapes):
            outline_film(workspace, film, collection)

    workspace.edit(work, collection=film.collection)
