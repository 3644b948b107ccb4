"""The open collection, the film on show, and every change that is made to either."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from spinegui.collection import Collection
from spinegui.collection.history import Step
from spinegui.collection.store import State
from spinegui.errors import QueryError, SpineError
from spinegui.gui.lanes import Lanes
from spinegui.gui.state.open_film import Body, OpenFilm, load_film

T = TypeVar("T")
_WATCH_MILLISECONDS = 700


class Workspace(QObject):
    opened = Signal()
    """Another collection."""
    changed = Signal()
    """The content of the collection or of the loose films, by this window or another program."""
    film_changed = Signal()
    """The film on show, anything on it, or the chosen shape."""
    said = Signal(str)

    def __init__(self, lanes: Lanes) -> None:
        super().__init__(lanes)
        self._lanes = lanes
        self.collection: Collection | None = None
        self.is_demo = False
        self.loose: Collection | None = None
        """Films that have been opened without being added to the collection."""
        self.shown: OpenFilm | None = None
        self.chosen_id: str | None = None
        self._wanted: tuple[Collection, str, Callable[[], object] | None] | None = None
        self._state: State | None = None
        # Which of the two each step of undo and redo belongs to.
        self._done: list[Collection] = []
        self._undone: list[Collection] = []
        self._watch = QTimer(self, interval=_WATCH_MILLISECONDS)
        self._watch.timeout.connect(self.look_for_changes)

    @property
    def chosen(self) -> Body | None:
        return self.shown.body(self.chosen_id) if self.shown else None

    @property
    def on_loose_film(self) -> bool:
        return self.shown is not None and self.loose is not None and self.shown.owner is self.loose

    def is_open(self, owner: Collection | None) -> bool:
        return owner is None or owner is self.collection or owner is self.loose

    def use(self, collection: Collection, is_demo: bool, state: State) -> None:
        old, self.collection, self.is_demo, self._state = self.collection, collection, is_demo, state
        if old is not None:
            self._lanes["edit"].queue(old.close, lambda _: None)
        self.forget_steps(old)
        if not self.on_loose_film:
            self.present(None)
        self._watch.start()
        self.opened.emit()

    def show(self, owner: Collection, film_id: str, then: Callable[[], object] | None = None) -> None:
        """Load a film, show it, and call `then`."""
        self._wanted, shown = (owner, film_id, then), self.shown

        def load() -> OpenFilm | None:
            with suppress(QueryError):  # It has been deleted.
                return load_film(owner, film_id, shown)
            return None

        def loaded(film: OpenFilm | None) -> None:
            self.present(film)
            if then and film:
                then()

        self._lanes["film"].replace(load, loaded)

    def present(self, film: OpenFilm | None) -> None:
        self._lanes["film"].drop()
        self._wanted = None
        if not (film and self.shown and self.shown.is_film(film.owner, film.film.id)):
            self.chosen_id = None
        self.shown = film
        self.film_changed.emit()

    def choose(self, shape_id: str | None) -> None:
        if shape_id != self.chosen_id:
            self.chosen_id = shape_id
            self.film_changed.emit()

    def refresh(self) -> None:
        """Bring everything up to date with what is stored."""
        if self._wanted:
            self.show(*self._wanted)
        elif self.shown and self.shown.owner is not None:
            self.show(self.shown.owner, self.shown.film.id)
        self.changed.emit()

    def edit(
        self,
        change: Callable[[Collection], T],
        then: Callable[[T], object] | None = None,
        owner: Collection | None = None,
    ) -> None:
        """Make a change to `owner`, by default that of the film on show. Changes are made in order."""
        target = owner if owner is not None else self.shown.owner if self.shown else None
        if target is None:
            return

        def work() -> tuple[T, bool]:
            last = list(map(id, target.history.done[-1:]))
            return change(target), last != list(map(id, target.history.done[-1:]))

        def done(outcome: tuple[T, bool]) -> None:
            self.note_step(target, made=outcome[1])
            if outcome[1] and (step := self.next_step(redo=False)):
                self.said.emit(f"Saved: {step.label.lower()}")
            if then and self.is_open(target):
                then(outcome[0])

        self._change(work, done)

    def note_step(self, owner: Collection, made: bool) -> None:
        if made and self.is_open(owner):
            self._done, self._undone = [*self._done, owner], []

    def forget_steps(self, owner: Collection | None) -> None:
        self._done, self._undone = (
            [o for o in owners if o is not owner] for owners in (self._done, self._undone)
        )

    def next_step(self, redo: bool) -> Step | None:
        """What undo, or redo, would act on."""
        owners = self._undone if redo else self._done
        steps = (owners[-1].history.undone if redo else owners[-1].history.done) if owners else []
        return steps[-1] if steps else None

    def step(self, redo: bool) -> None:
        if self._lanes["edit"].pending:  # Which step comes next is known only when those before are done.
            self._lanes["edit"].queue(lambda: None, lambda _: self._step(redo))
        else:
            self._step(redo)

    def _step(self, redo: bool) -> None:
        source, target = (self._undone, self._done) if redo else (self._done, self._undone)
        if not source:
            return
        target.append(owner := source.pop())

        def done(step: Step | None) -> None:
            if step and self.is_open(owner):
                self.said.emit(f"{'Redone' if redo else 'Undone'}: {step.label.lower()}")
                if step.film:
                    self.show(owner, step.film)

        def put_back() -> None:
            steps = owner.history.undone if redo else owner.history.done
            if target and target[-1] is owner:
                target.pop()
                if len(steps) > sum(each is owner for each in source):
                    source.append(owner)

        self._change(owner.history.redo if redo else owner.history.undo, done, put_back)

    def _change(
        self, work: Callable[[], T], then: Callable[[T], object], failed: Callable[[], object] | None = None
    ) -> None:
        collection = self.collection

        def run() -> tuple[T, State | None]:
            return work(), collection.state if collection is not None else None

        def done(outcome: tuple[T, State | None]) -> None:
            if collection is self.collection:
                self._state = outcome[1]
            then(outcome[0])
            self.refresh()

        def fail(error: SpineError) -> None:
            if failed:
                failed()
            self.refresh()
            self._lanes.failed.emit(str(error))

        self._lanes["edit"].queue(run, done, fail)

    def look_for_changes(self) -> None:
        collection, lane = self.collection, self._lanes["watch"]
        if collection is None or lane.pending or self._lanes["edit"].pending:
            return

        def compare(state: State) -> None:
            if collection is self.collection and state != self._state:
                self._state = state
                self.refresh()

        lane.replace(lambda: collection.state, compare, lambda error: self.said.emit(str(error)))

    def close(self) -> None:
        self._watch.stop()
        for owner in (self.collection, self.loose):
            if owner is not None:
                owner.close()
