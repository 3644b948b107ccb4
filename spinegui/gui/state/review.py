"""Which films wait to be outlined or checked, and how far the user has got in checking them."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.state.workspace import Workspace


class Review(QObject):
    """Holds the films that wait to be outlined or checked, and the place of a review among them."""

    changed = Signal()

    def __init__(self, workspace: Workspace, queues: TaskQueues) -> None:
        super().__init__(queues)
        self._workspace, self._queue = workspace, queues["review"]
        self.to_outline: list[str] = []
        self.to_check: list[str] = []
        """The films to review. During a review they keep the order that they had when it began."""
        self._order: dict[str, int] = {}
        self.active = False
        self._skipped: set[str] = set()
        workspace.opened.connect(self._start_afresh)
        workspace.changed.connect(self.reload)

    @property
    def upcoming(self) -> list[str]:
        """The films to check after the one on show."""
        open_film = self._workspace.open_film
        here = open_film.film.id if open_film and open_film.collection is self._workspace.collection else None
        return [film for film in self.to_check if film != here and film not in self._skipped]

    def start(self, then: Callable[[], object]) -> None:
        """Put the films in order, and begin with `then` if there are any."""
        collection = self._workspace.required

        def begin(films: list[str]) -> None:
            if films and collection is self._workspace.collection:
                self._order = {film: place for place, film in enumerate(films)}
                self.active, self._skipped = True, set()
                self._take((self.to_outline, films))
                then()

        self._queue.add(collection.films_to_review, begin)

    def stop(self) -> None:
        self.active = False
        self.changed.emit()

    def skip(self, film_id: str) -> None:
        self._skipped.add(film_id)

    def accepted(self, film_id: str) -> None:
        """Take a film off the list at once, since the next is chosen before the lists have been read again."""
        self.to_check = [film for film in self.to_check if film != film_id]

    def reload(self) -> None:
        if (collection := self._workspace.collection) is not None:
            self._queue.replace(
                lambda: (collection.films_to_outline(), collection.films_to_review(in_order=False)),
                self._take,
                lambda error: self._workspace.say(str(error)),
            )

    def when_read(self, then: Callable[[], object]) -> None:
        """Call `then` once the lists are up to date."""
        self._queue.after(then)

    def _take(self, lists: tuple[list[str], list[str]]) -> None:
        self.to_outline, films = lists
        self.to_check = sorted(films, key=lambda film: self._order.get(film, len(self._order)))
        self.changed.emit()

    def _start_afresh(self) -> None:
        self.active = False
        self._take(([], []))
        self.reload()
