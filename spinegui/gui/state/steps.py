"""One order of undo and redo across the collection and the loose films, which each keep their own history."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile

from spinegui.collection import Collection
from spinegui.editing.history import Step

_DEPTH = 500

Move = list[tuple[Collection, Step]]
"""All that one command changed, in order. Adding a loose film changes both collections."""


class Steps:
    """Changed by the worker that edits, and only read by the GUI thread. Nothing here knows Qt."""

    def __init__(self) -> None:
        self._done: list[Move] = []
        self._undone: list[Move] = []

    @contextmanager
    def recording(self, collections: Sequence[Collection], separately: bool = False) -> Iterator[Move]:
        """What is done to `collections` inside, in that order, is undone as one, or step by step.

        The move is filled on leaving.
        """
        move: Move = []
        before = [(collection, _last(collection, redo=False)) for collection in collections]
        try:
            yield move
        finally:
            for collection, last in before:
                move += [(collection, step) for step in _after(last, collection.history.done)]
            if move:
                moves = [[each] for each in move] if separately else [move]
                self._done, self._undone = [*self._done, *moves][-_DEPTH:], []

    def label(self, redo: bool) -> str | None:
        """Of what undo, or redo, would act on."""
        return next((move[0][1].label for move in (self._undone if redo else self._done)[-1:]), None)

    def take(self, redo: bool) -> Move:
        """Undo or redo, and return the steps in the order in which they were taken."""
        source, target = (self._undone, self._done) if redo else (self._done, self._undone)
        if not source:
            return []
        move = source[-1] if redo else source[-1][::-1]
        try:
            for collection, step in move:
                if _last(collection, redo) is step:
                    (collection.history.redo if redo else collection.history.undo)()
        except Exception:
            # A history gives up a step that another program has overtaken, and keeps one that a full disk held up.
            if _last(collection, redo) is not step:
                source.pop()
            raise
        target.append(source.pop())
        return move

    def forget(self, closed: Collection) -> None:
        self._done, self._undone = _without(closed, self._done), _without(closed, self._undone)


def _last(collection: Collection, redo: bool) -> Step | None:
    return next(iter((collection.history.undone if redo else collection.history.done)[-1:]), None)


def _after(last: Step | None, steps: list[Step]) -> list[Step]:
    return list(takewhile(lambda step: step is not last, reversed(steps)))[::-1]


def _without(closed: Collection, moves: list[Move]) -> list[Move]:
    kept: list[Move] = []
    for move in moves:
        collections = {collection for collection, _ in move}
        if closed not in collections:
            kept.append(move)
        elif len(collections) > 1:  # The other's history cannot be taken past this move.
            kept = []
    return kept
