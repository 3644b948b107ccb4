"""The open collection, the film on show, and every change that is made to either."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from spinegui.collection import Collection
from spinegui.editing.history import Step, Timeline
from spinegui.errors import CollectionError, QueryError, SpineError
from spinegui.gui.shell.task_queues import Failure, TaskQueues
from spinegui.gui.state.members import Members
from spinegui.gui.state.open_film import OpenFilm, OpenShape, load_film
from spinegui.store.store import State

T = TypeVar("T")
_WATCH_MILLISECONDS = 700


class Workspace(QObject):
    """Holds the open collection and the film on show, and saves edits in order on a worker thread."""

    opened = Signal()
    """Another collection has been opened."""
    changed = Signal()
    """The collection or the loose films have been changed, by this window or another program."""
    film_changed = Signal()
    """The film on show, something on it, or the chosen shape has changed."""
    steps_changed = Signal()
    said = Signal(str)

    def __init__(self, queues: TaskQueues) -> None:
        super().__init__(queues)
        self._queues = queues
        self.collection: Collection | None = None
        self.is_demo = False
        self._loose: Collection | None = None
        self._within: tuple[str, ...] = ()
        self.open_film: OpenFilm | None = None
        self.chosen_id: str | None = None
        self.warning = ""
        """A warning about the outline that was last made. It goes with the next change, or the film."""
        self._being_outlined: OpenFilm | None = None
        self._ahead: OpenFilm | None = None
        self._wanted: tuple[Collection, str, Callable[[], object] | None] | None = None
        self._state: State | None = None
        self.timeline = Timeline()
        """Shared by the collection and the loose films, so that undo goes back through both in order."""
        self._was_saving = False
        self._watch = QTimer(self, interval=_WATCH_MILLISECONDS)
        self._watch.timeout.connect(self.look_for_changes)

    @property
    def loose(self) -> Collection | None:
        """The films that have been opened without being added to the collection."""
        return self._loose

    @loose.setter
    def loose(self, films: Collection) -> None:
        self._loose, films.history.timeline = films, self.timeline

    @property
    def members(self) -> Members | None:
        return None if self.collection is None else Members(self.collection, self._within, self.loose)

    def search_within(self, within: tuple[str, ...]) -> None:
        self._within = within

    @property
    def required(self) -> Collection:
        """The collection, for work that cannot do without one."""
        if self.collection is None:
            raise CollectionError("Open or create a collection first.")
        return self.collection

    def has_collection(self) -> bool:
        return self.collection is not None

    def has_own_collection(self) -> bool:
        return self.has_collection() and not self.is_demo

    def may_hold(self, body: OpenShape) -> bool:
        """Whether a query from this body may be saved in the collection. Nobody's own outline goes into the demo."""
        return not self.is_demo or body.collection in (None, self.collection)

    def say(self, text: str) -> None:
        self.said.emit(text)

    @property
    def chosen(self) -> OpenShape | None:
        return self.open_film.body(self.chosen_id) if self.open_film else None

    @property
    def editable(self) -> OpenFilm | None:
        """The film on show, if changes to it can be stored."""
        return self.open_film if self.open_film and self.open_film.collection in self.writable else None

    @property
    def on_loose_film(self) -> bool:
        return (
            self.open_film is not None and self.loose is not None and self.open_film.collection is self.loose
        )

    @property
    def on_demo_film(self) -> bool:
        return self.is_demo and self.open_film is not None and self.open_film.collection is self.collection

    @property
    def writable(self) -> list[Collection]:
        return [collection for collection in (self.collection, self.loose) if collection is not None]

    def shows(self, collection: Collection | None, film_id: str) -> bool:
        """Whether this is the film on show."""
        return (film := self.open_film) is not None and film.is_film(collection, film_id)

    def is_open(self, collection: Collection | None) -> bool:
        if collection is None or collection in self.writable:
            return True
        return self.collection is not None and self.collection.has_opened(collection)

    def use(self, collection: Collection | None, is_demo: bool = False, state: State | None = None) -> None:
        """Make this the open collection, and close the one before."""
        old, self.collection, self.is_demo, self._state = self.collection, collection, is_demo, state
        self._ahead, self._within = None, ()
        if collection is not None:
            collection.history.timeline = self.timeline
        if old is not None:
            self._queues["edit"].add(old.close, lambda _: self.steps_changed.emit())
        self.set_open_film(self.editable)
        self._watch.start()
        self.opened.emit()

    def show(self, collection: Collection, film_id: str, then: Callable[[], object] | None = None) -> None:
        """Load a film, show it, and call `then`."""
        if not self.is_open(collection):
            return
        self._wanted, open_film = (collection, film_id, then), self.open_film

        def load() -> OpenFilm | None:
            with suppress(QueryError):  # It has been deleted.
                return load_film(collection, film_id, open_film, self._ahead)
            return None

        def loaded(film: OpenFilm | None) -> None:
            self.set_open_film(film)
            if then and film:
                then()

        def failed(error: SpineError) -> None:
            self._wanted = None
            self.film_changed.emit()  # Takes the list's selection back to the film that stays.
            self._queues.fail(error)

        self._queues["film"].replace(load, loaded, failed)

    def read_ahead(self, collection: Collection, film_id: str) -> None:
        """Decode the film that will be wanted next."""
        self._queues["ahead"].replace(
            partial(load_film, collection, film_id, self._ahead),
            partial(setattr, self, "_ahead"),
            lambda error: None,
        )

    def set_open_film(self, film: OpenFilm | None) -> None:
        """Put a film on show at once, in place of any that is being loaded."""
        self._queues["film"].drop()
        self._wanted = None
        if not (film and self.shows(film.collection, film.film.id)):
            self.chosen_id, self.warning = None, ""
        if not (film and self.is_being_outlined(film)):
            self._being_outlined = None
        self.open_film = film
        self.film_changed.emit()

    def choose(self, shape_id: str | None) -> None:
        if shape_id != self.chosen_id:
            self.chosen_id = shape_id
            self.film_changed.emit()

    def warn(self, warnings: Sequence[str]) -> None:
        self.warning = " ".join(warnings)
        self.film_changed.emit()

    def is_being_outlined(self, film: OpenFilm) -> bool:
        bare = self._being_outlined
        return bare is not None and bare.is_film(film.collection, film.film.id) and not film.film.outlined

    def note_outlining(self, film: OpenFilm) -> None:
        """Note that the networks have been set to work on the film on show."""
        self._being_outlined = film
        self.film_changed.emit()

    def refresh(self) -> None:
        """Bring everything up to date with what is stored."""
        if self._wanted:
            self.show(*self._wanted)
        elif self.open_film and self.open_film.collection is not None:
            self.show(self.open_film.collection, self.open_film.film.id)
        self.changed.emit()

    def edit(
        self,
        change: Callable[[Collection], T],
        then: Callable[[T], object] | None = None,
        collection: Collection | None = None,
        failed: Failure | None = None,
    ) -> None:
        """Make a change to `collection`, by default that of the film on show. Changes are made in order."""
        target = (
            collection if collection is not None else self.open_film.collection if self.open_film else None
        )
        if target is None:
            self.say("This outline is stored nowhere. The Sketch tool (K) bends it.")
            return
        if target not in self.writable:
            self.say(f"{target.path.name} is only searched here. Open it to change it.")
            return

        def work() -> tuple[T, list[Step]]:
            with self.timeline.together() as steps:
                return change(target), steps

        def done(outcome: tuple[T, list[Step]]) -> None:
            if steps := outcome[1]:
                self.say(f"Saved: {steps[0].label.lower()}")
            if then and self.is_open(target):
                then(outcome[0])

        self._change(work, done, failed)

    def undo_or_redo(self, redo: bool) -> None:
        """Undo or redo, behind any edit that is still being saved."""

        def done(steps: list[Step]) -> None:
            if not steps:
                return
            self.say(f"Redone: {steps[0].label.lower()}" if redo else f"Undone: {steps[-1].label.lower()}")
            for collection in self.writable:
                if steps[0].film and collection.path == steps[0].store.path:
                    self.show(collection, steps[0].film)

        self._change(partial(self.timeline.take, redo), done)

    def _change(
        self, work: Callable[[], T], then: Callable[[T], object], failed: Failure | None = None
    ) -> None:
        collection = self.collection

        def run() -> tuple[T, State | None]:
            return work(), collection.state if collection is not None else None

        def done(outcome: tuple[T, State | None]) -> None:
            self._was_saving, self.warning = False, ""
            if collection is self.collection:
                self._state = outcome[1]
            then(outcome[0])
            self.refresh()

        def fail(error: SpineError) -> None:
            self._being_outlined = None
            self.refresh()
            (failed or self._queues.fail)(error)

        self._queues["edit"].add(run, done, fail)

    def look_for_changes(self) -> None:
        """Refresh everything if another program has changed the collection."""
        collection, queue = self.collection, self._queues["watch"]
        was_saving, self._was_saving = self._was_saving, bool(self._queues["edit"].pending)
        if was_saving and self._was_saving and self._being_outlined is None:
            self.say("Still saving. Another program may be writing to the collection.")
        if collection is None or queue.pending or self._was_saving:
            return

        def compare(state: State) -> None:
            if collection is self.collection and state != self._state:
                self._state = state
                self.refresh()

        queue.replace(lambda: collection.state, compare, lambda error: self.say(str(error)))

    def close(self) -> None:
        self._watch.stop()
        for collection in self.writable:
            collection.close()
