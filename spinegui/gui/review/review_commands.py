"""Checking what was outlined automatically, film by film."""

from functools import partial

from spinegui.collection import Collection
from spinegui.gui.film.film_list import FilmListPanel
from spinegui.gui.film.panel import FilmPanel
from spinegui.gui.matches.navigation import Navigation
from spinegui.gui.review.panel import CornersPanel
from spinegui.gui.shell.actions import Actions
from spinegui.gui.state.review import Review
from spinegui.gui.state.workspace import Workspace
from spinegui.records import counted


class ReviewCommands:
    """Binds the commands that start a review, and accept or skip a film."""

    def __init__(
        self,
        actions: Actions,
        workspace: Workspace,
        review: Review,
        films: FilmListPanel,
        film: FilmPanel,
        close_ups: CornersPanel,
        navigation: Navigation,
    ) -> None:
        self._workspace, self._review, self._film, self._navigation = workspace, review, film, navigation
        self._close_ups = close_ups
        bind = actions.bind
        bind(
            "review",
            lambda: review.stop() if review.active else review.start(self._start),
            lambda: review.active or review.to_check,
            lambda: review.active,
        )
        bind(
            "accept_film",
            self._accept,
            lambda: (open_film := workspace.editable) and (review.active or open_film.waits),
        )
        bind(
            "accept_all",
            partial(self._accept, doubtful_too=True),
            lambda: (open_film := workspace.editable) and open_film.waiting("doubtful"),
        )
        bind("skip_film", self._skip, lambda: review.active)
        bind(
            "accept_shape",
            self._accept_shape,
            lambda: workspace.editable and (body := workspace.chosen) and body.shape.review != "checked",
        )
        for name in ("accept_film", "accept_all"):
            actions[name].setAutoRepeat(False)  # A key that is held down would accept films unseen.
            for widget in (film.view, films.table):
                widget.addAction(actions[name])

    def _start(self) -> None:
        self._navigation.remember()
        self._workspace.say("Enter accepts the film and moves on. Its doubtful shapes stay out of searches.")
        self._show(self._review.to_check[0])

    def _show(self, film_id: str) -> None:
        collection = self._workspace.required

        def arrived() -> None:
            self._film.view.frame_column()
            (self._close_ups if self._close_ups.isVisible() else self._film.view).setFocus()
            for film in self._review.upcoming[:1]:
                self._workspace.read_ahead(collection, film)

        self._navigation.to_film(collection, film_id, then=arrived)

    def _move_on(self) -> None:
        if upcoming := self._review.upcoming:
            self._show(upcoming[0])
            return
        self._review.stop()
        left = len(self._review.to_check)
        said = f"Still to check: {counted(left, 'film')}." if left else "Every film is checked."
        self._workspace.say(f"{said} Shift+F11 lists any unclear corners and spurs that have no answer.")

    def _skip(self) -> None:
        if open_film := self._workspace.open_film:
            self._review.skip(open_film.film.id)
        self._move_on()

    def _accept(self, doubtful_too: bool = False) -> None:
        open_film = self._workspace.editable
        assert open_film is not None
        if self._close_ups.show_unseen():
            self._workspace.say("These are the film's other bodies. Enter goes on.")
            return

        def accept(collection: Collection) -> int:
            """Accept the film and exclude its doubtful shapes: one key must not let those into searches."""
            shapes = [shape for shape in collection.shapes_on(open_film.film.id) if not shape.excluded]
            doubtful = [shape for shape in shapes if shape.review == "doubtful" and not doubtful_too]
            collection.edit.accept([shape.id for shape in shapes if shape not in doubtful])
            for shape in doubtful:
                collection.edit.exclude(shape.id, shape.reason or "doubtful")
            collection.edit.accept_film(open_film.film.id)
            return len(doubtful)

        def accepted(left_out: int) -> None:
            if left_out:
                self._workspace.say(f"Accepted the film, and excluded {counted(left_out, 'doubtful shape')}.")
            if open_film.collection is self._workspace.collection:
                self._review.accepted(open_film.film.id)
            if self._review.active:
                self._move_on()

        self._workspace.edit(accept, accepted)

    def _accept_shape(self) -> None:
        if body := self._workspace.chosen:

            def accept(collection: Collection) -> None:
                collection.edit.accept(body.id)
                collection.edit.exclude(body.id, None)

            self._workspace.edit(accept)
