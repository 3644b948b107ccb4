"""Where the user was in a collection, kept among the preferences so that it opens there again."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace

from spinegui.collection import Collection
from spinegui.errors import SpineError
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.state.open_film import OpenShape
from spinegui.gui.state.search import PAGE, Search
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Query, query_from_settings, query_settings


@dataclass(frozen=True)
class LastWork:
    """The film and the query to open a collection at."""

    film_id: str | None = None
    body: OpenShape | None = None
    query: Query | None = None


def note_work(preferences: Preferences, workspace: Workspace, search: Search) -> None:
    """Note the film and the query. Marks are left out: the user is asked about those."""
    if (collection := workspace.collection) is None:
        return
    open_film, origin = workspace.open_film, search.origin
    shape_id = origin.body.id if origin and origin.body.collection is collection else ""
    query = replace(search.query, shape_id=shape_id, top=PAGE, relevant=(), irrelevant=(), skip=())
    work = {
        "collection": str(collection.path),
        "film": open_film.film.id if open_film and open_film.collection is collection else None,
        "query": query_settings(query),
    }
    preferences.set("work", json.dumps(work))


def read_work(noted: str, collection: Collection) -> LastWork:
    """Read what `note_work` noted, without whatever has been deleted since. It is for a worker thread."""
    work = LastWork()
    with suppress(SpineError, ValueError, TypeError, KeyError):  # Another version may have noted it.
        if (fields := json.loads(noted))["collection"] == str(collection.path):
            work = LastWork(fields["film"] and collection.film(fields["film"]).id)
            query = query_from_settings(fields["query"])
            work = LastWork(work.film_id, OpenShape.of(collection.shape(query.shape_id), collection), query)
    if work == LastWork() and collection.is_demo:
        from spinegui.demo import FIRST_QUERY

        for shape in collection.shapes([FIRST_QUERY.shape_id]):
            return LastWork(shape.film.id, OpenShape.of(shape, collection), FIRST_QUERY)
    return work
