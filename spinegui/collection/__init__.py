"""A collection: the store, importing, edits and undo, filters and the derived index."""

from spinegui.collection.collection import Collection
from spinegui.search.matches import Match
from spinegui.search.results import Result
from spinegui.store.film_list import FilmEntry
from spinegui.table.modes import Modes
from spinegui.table.shape_table import ShapeTable

__all__ = ["Collection", "FilmEntry", "Match", "Modes", "Result", "ShapeTable"]
