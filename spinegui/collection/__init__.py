"""The way in for the window, the command line and Python programs. It joins the layers below it."""

from spinegui.collection.collection import Collection
from spinegui.collection.result import Result
from spinegui.search.matches import Match
from spinegui.store.film_list import FilmEntry
from spinegui.table.modes import Modes
from spinegui.table.shape_table import ShapeTable

__all__ = ["Collection", "FilmEntry", "Match", "Modes", "Result", "ShapeTable"]
