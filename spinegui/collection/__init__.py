"""A collection: the store, importing, edits and undo, filters and the derived index."""

from spinegui.collection.collection import Collection, FilmEntry
from spinegui.collection.results import Match, Result

__all__ = ["Collection", "FilmEntry", "Match", "Result"]
