"""A collection: the store, importing, edits and undo, filters and the derived index."""

from spinegui.collection.collection import Collection
from spinegui.collection.film_list import FilmEntry
from spinegui.collection.matches import Match
from spinegui.collection.modes import Modes
from spinegui.collection.results import Result
from spinegui.collection.table import ShapeTable

__all__ = ["Collection", "FilmEntry", "Match", "Modes", "Result", "ShapeTable"]
