"""What a collection holds and finds, in forms that compare with ==."""

import shutil
import sqlite3
from contextlib import closing

from spinegui import Collection

TABLES = ("films", "pictures", "shapes", "deleted", "deleted_places", "grades", "queries")


def contents(collection):
    """Every stored row, read past the collection's own code."""
    with closing(sqlite3.connect(getattr(collection, "path", collection))) as db:
        return {table: set(db.execute(f"SELECT * FROM {table}")) for table in TABLES}


def ids(result):
    return [match.shape_id for match in result]


def ranking(collection, shape_id, **settings):
    settings = {"part": "whole", "top": 10_000, **settings}
    return [(match.shape_id, round(match.distance, 9)) for match in collection.search(shape_id, **settings)]


def searchable(collection):
    """The ranking of all shapes from the first, and every column of every shape."""
    shape_ids = [shape.id for shape in collection.shapes()]
    columns = {name: collection.values(name, shape_ids) for name in collection.table().names}
    return ranking(collection, shape_ids[0]) if shape_ids else [], columns


def rebuilt(collection, folder):
    """`searchable` of a copy that has no index."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    with Collection.open(shutil.copy(collection.path, folder)) as copy:
        return searchable(copy)
