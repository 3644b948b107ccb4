"""Undo and redo, as the rows that each edit took out of the store and put in."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile

from spinegui.errors import CollectionError
from spinegui.store.store import IN_LIST, Store, listed, put

_DEPTH = 500
_KEYS = {
    "films": ("id",),
    "pictures": ("film",),
    "shapes": ("id",),
    "deleted": ("kind", "id", "imported"),
    "deleted_places": ("film", "x", "y", "side"),
    "grades": ("shape", "corner", "rater", "name"),
    "queries": ("name",),
}

Rows = frozenset[tuple[str, tuple[tuple[str, object], ...]]]
"""Each a table's name and the (column, value) pairs of one row."""

Scope = Mapping[tuple[str, str], Iterable[str]]
"""The rows that an edit may touch: (table, column) to the values of that column."""


@dataclass(frozen=True)
class Step:
    """One edit of one collection."""

    label: str
    film: str | None
    """Where the change can be seen, if on one film."""
    before: Rows
    after: Rows
    store: Store
    group: object
    """Steps that share this are undone as one."""


class Edit:
    """A step in the making."""

    def __init__(self, db: sqlite3.Connection, label: str) -> None:
        self.db, self.label = db, label
        self.film: str | None = None
        self.scope: Scope = {}
        self.before: Rows = frozenset()

    def watch(self, scope: Scope) -> None:
        """Say which rows the edit may touch. It is called once, before anything is changed."""
        self.scope, self.before = scope, _rows(self.db, scope)


class Timeline:
    """The steps that can be undone and redone, in order. Several collections may share one, as in the window."""

    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self._open = threading.local()

    def add(self, edit: Edit, before: Rows, after: Rows, store: Store) -> None:
        steps: list[Step] | None = getattr(self._open, "steps", None)
        step = Step(edit.label, edit.film, before, after, store, steps[0].group if steps else object())
        self.done, self.undone = [*self.done[1 - _DEPTH :], step], []
        if steps is not None:
            steps.append(step)

    @contextmanager
    def together(self) -> Iterator[list[Step]]:
        """Make the edits of this thread inside the block one to undo. The list is filled with their steps."""
        self._open.steps = []
        try:
            yield self._open.steps
        finally:
            self._open.steps = None

    def label(self, redo: bool) -> str | None:
        """Give the name of what undo, or redo, would act on."""
        steps = self._next(redo)
        return steps[0 if redo else -1].label if steps else None

    def take(self, redo: bool) -> list[Step]:
        """Undo or redo, and return the steps in the order in which they were taken."""
        source, target = (self.undone, self.done) if redo else (self.done, self.undone)
        for step in (steps := self._next(redo)):
            old, new = (step.before, step.after) if redo else (step.after, step.before)
            with step.store.writing() as db:
                if not _exchange(db, old, new):
                    source[:] = [each for each in source if each.group is not step.group]
                    raise CollectionError(
                        f"Cannot {'redo' if redo else 'undo'} “{step.label}”: what it changed has been changed since."
                    )
            target.append(source.pop())
        return steps

    def forget(self, store: Store) -> None:
        """Drop the steps of a collection that is closed or replaced."""
        self.done, self.undone = _without(store, self.done), _without(store, self.undone)

    def _next(self, redo: bool) -> list[Step]:
        steps = list(reversed(self.undone if redo else self.done))
        return list(takewhile(lambda step: step.group is steps[0].group, steps))


class History:
    """Records the edits that are made through one open collection, and undoes and redoes them."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.timeline = Timeline()
        self.has_edited = False

    @contextmanager
    def editing(self, label: str) -> Iterator[Edit]:
        """Open one transaction that is one step of undo."""
        with self._store.writing() as db:
            yield (edit := Edit(db, label))
            before, after = edit.before, _rows(db, edit.scope)
        if before != after:
            same = frozenset() if _reorients(before, after) else before & after
            self.has_edited = True
            self.timeline.add(edit, before - same, after - same, self._store)

    @contextmanager
    def recording(self, label: str, scope: Scope) -> Iterator[sqlite3.Connection]:
        """Open an edit whose scope is known beforehand."""
        with self.editing(label) as edit:
            edit.watch(scope)
            yield edit.db

    def undo(self) -> Step | None:
        """Take back the last edit, and return it; None if there is none."""
        return next(iter(self.timeline.take(redo=False)), None)

    def redo(self) -> Step | None:
        return next(iter(self.timeline.take(redo=True)), None)

    def forget(self) -> None:
        """Give up this collection's steps, so that none of them can be undone or redone."""
        self.timeline.forget(self._store)


def _without(store: Store, steps: list[Step]) -> list[Step]:
    """Drop a store's steps, and all those behind a group that spans it and another, which cannot be reached."""
    groups = {step.group for step in steps if step.store is store}
    kept: list[Step] = []
    for step in steps:
        if step.group not in groups:
            kept.append(step)
        elif step.store is not store:
            kept = []
    return kept


def _rows(db: sqlite3.Connection, scope: Scope) -> Rows:
    return frozenset(
        (table, tuple(dict(row).items()))
        for (table, column), values in scope.items()
        for row in db.execute(f"SELECT * FROM {table} WHERE {column} {IN_LIST}", listed(values))
    )


def _column(rows: Rows, table: str, column: str) -> set[str]:
    return {str(dict(pairs)[column]) for name, pairs in rows if name == table}


def _reorients(one: Rows, other: Rows) -> bool:
    """Tell whether a step turns a film or changes its facing.

    Such a step holds all the film's shapes: any that came later has landmarks for the wrong side.
    """
    return any(_column(one, "films", name) != _column(other, "films", name) for name in ("facing", "turns"))


def _exchange(db: sqlite3.Connection, old: Rows, new: Rows) -> bool:
    """Replace the `old` rows by the `new`.

    False if that would overwrite, or leave stranded, what an import or another window has written.
    """

    def exists(rows: str, ids: set[str]) -> bool:
        return db.execute(f"SELECT 1 FROM {rows} {IN_LIST}", listed(ids)).fetchone() is not None

    for table, row in old:
        same = " AND ".join(f"{column} IS ?" for column, _ in row)
        if not db.execute(f"DELETE FROM {table} WHERE {same}", [value for _, value in row]).rowcount:
            return False
    if _reorients(old, new) and exists("shapes WHERE film", _column(old, "films", "id")):
        return False
    for table, pairs in new:
        values = dict(pairs)
        same = " AND ".join(f"{column} = ?" for column in _KEYS[table])
        if db.execute(f"SELECT 1 FROM {table} WHERE {same}", [values[c] for c in _KEYS[table]]).fetchone():
            return False
        put(db, table, [values])
    shapes = _column(new, "grades", "shape") | _column(old, "shapes", "id")
    return not (
        exists("shapes WHERE film NOT IN (SELECT id FROM films) AND film", _column(new, "shapes", "film"))
        or exists("grades WHERE shape NOT IN (SELECT id FROM shapes) AND shape", shapes)
    )
