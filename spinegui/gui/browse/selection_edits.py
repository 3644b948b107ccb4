"""One change to any number of a table's shapes, whichever collections they are in."""

from collections.abc import Callable
from functools import partial

import numpy as np

from spinegui.collection import Collection, ShapeTable
from spinegui.errors import InputError
from spinegui.gui.state.members import collection_of
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Array


def changeable(workspace: Workspace, table: ShapeTable, rows: Array) -> Array:
    """Which of the rows are shapes of the user's own: not a sketch, nor of a collection that is only searched."""
    own = np.array([each in workspace.writable for each in table.collections])
    return (rows >= 0) & own[table.member_numbers[rows]]


def edit_shapes(
    workspace: Workspace, table: ShapeTable, rows: Array, change: Callable[[Collection, list[str]], object]
) -> None:
    """Change the shapes of these rows. `change` is given each collection with its ids, on a worker thread."""
    rows = rows[rows >= 0]
    if len(others := rows[~changeable(workspace, table, rows)]):
        name = table.collection_names[table.member_numbers[others[0]]]
        raise InputError(f"{name} is only searched here, and never changed. Open it to work on its shapes.")

    def apply(its_rows: Array, collection: Collection) -> None:
        change(collection, table.ids(its_rows))

    numbers = table.member_numbers[rows]
    for number in np.unique(numbers).tolist():
        workspace.edit(partial(apply, rows[numbers == number]), collection=collection_of(table, number))
