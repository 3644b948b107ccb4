"""A collection: the store, importing, edits and undo, filters and the derived index."""

from spinegui.collection.collection import Collection
from spinegui.collection.search.matches import Match
from spinegui.collection.search.results import Result
from spinegui.collection.storage.film_list import FilmEntry
from spinegui.collection.table.modes import Modes
from spinegui.collection.table.shape_table import ShapeTable

__all__ = ["Collection", "FilmEntry", "Match", "Modes", "Result", "ShapeTable"]
