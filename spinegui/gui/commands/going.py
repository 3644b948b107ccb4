"""Going from film to film, and back."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt

from spinegui.collection import Collection
from spinegui.geometry.average import average_vertebra
from spinegui.gui.commands.actions import Actions
from spinegui.gui.film.camera import Camera
from spinegui.gui.film.panel import FilmPanel
from spinegui.gui.film_list import FilmList
from spinegui.gui.results.panel import ResultsPanel
from spinegui.gui.state.open_film import OpenFilm, unstored_body
from spinegui.gui.state.page import Origin, Tile
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Query

_DEPTH = 100


@dataclass(frozen=True)
class _Place:
    owner: Collection | None
    film_id: str
    camera: Camera
    chosen: str | None
    origin: Origin | None
    query: Query


class Going:
    def __init__(
        self,
        actions: Actions,
        workspace: Workspace,
        search: Search,
        films: FilmList,
        film: FilmPanel,
        results: ResultsPanel,
    ) -> None:
        self._workspace, self._search, self._films = workspace, search, films
        self._film, self._results = film, results
        self._places: list[_Place] = []
        self._unstored: OpenFilm | None = None
        bind = actions.bind
        bind("back", self._back, lambda: self._places)
        bind("open_match", lambda: self._open_tile(as_query=False), self._tile)
        bind("search_from_match", lambda: self._open_tile(as_query=True), self._tile)
        bind("to_query", self.to_query, lambda: search.origin)
        bind("to_matches", self._to_matches, lambda: search.page)
        bind("find", lambda: films.find_box.setFocus(Qt.FocusReason.ShortcutFocusReason))
        bind("next_film", lambda: films.step(1))
        bind("previous_film", lambda: films.step(-1))
        bind("next_bare", self._next_bare, workspace.has_collection)
        bind("average", self._average, workspace.has_collection)
        films.picked.connect(self._picked)
        workspace.opened.connect(self._places.clear)

    def to_film(
        self,
        owner: Collection | None,
        film_id: str,
        shape_id: str | None = None,
        then: Callable[[], object] | None = None,
    ) -> None:
        """Show a film, zoomed to a shape if one is named, and then call `then`."""
        workspace, view = self._workspace, self._film.view

        def arrived() -> None:
            if workspace.shown and (body := workspace.shown.body(shape_id)):
                workspace.choose(body.id)
                view.frame_body(body)
            if then:
                then()

        if owner is None:
            workspace.present(self._unstored)
            arrived()
        else:
            workspace.show(owner, film_id, arrived)

    def to_query(self) -> None:
        if origin := self._search.origin:
            if origin.owner is None:
                self._unstored = OpenFilm(None, origin.body.shape.film, (origin.body,))
            self.to_film(origin.owner, origin.body.shape.film.id, origin.body.id)

    def remember(self) -> None:
        if shown := self._workspace.shown:
            place = _Place(
                shown.owner,
                shown.film.id,
                self._film.view.camera,
                self._workspace.chosen_id,
                self._search.origin,
                self._search.query,
            )
            self._places[:] = [*self._places[-_DEPTH:], place]

    def _back(self) -> None:
        place = self._places.pop()

        def arrived() -> None:
            self._film.view.set_camera(place.camera)
            self._workspace.choose(place.chosen)

        self.to_film(place.owner, place.film_id, then=arrived)
        # Settings that were changed meanwhile stay. Only a search from another shape is taken back.
        origin = self._search.origin
        if place.origin and not (origin and origin.is_shape(place.origin.owner, place.origin.body.id)):
            self._search.restore(place.origin, place.query)

    def _tile(self) -> Tile | None:
        return self._results.active_grid.current if self._search.page else None

    def _open_tile(self, as_query: bool) -> None:
        tile = self._tile()
        assert tile is not None
        self.remember()
        if tile.match is None:
            self.to_query()
            return
        self.to_film(self._workspace.required, tile.body.shape.film.id, tile.body.id)
        if as_query:
            self._search.ask(Origin(self._workspace.required, tile.body), spans=tile.spans)

    def _to_matches(self) -> None:
        grid = self._results.active_grid
        grid.setFocus()
        if not grid.selected:
            grid.setCurrentIndex(grid.model().index(1, 0))

    def _picked(self, owner: Collection, film_id: str, text: str) -> None:
        workspace = self._workspace

        def arrived() -> None:
            bodies = workspace.shown.bodies if workspace.shown else ()
            found = [body for body in bodies if text.casefold() in body.id.casefold()]
            if text and len(found) == 1:
                workspace.choose(found[0].id)
                self._film.view.frame_body(found[0])

        workspace.show(owner, film_id, arrived)

    def _next_bare(self) -> None:
        if self._films.next_without_outlines():
            self._film.mouse.use("outline")
        else:
            self._workspace.say("Every other film in the list has outlines.")

    def _average(self) -> None:
        self.remember()
        self._search.ask(Origin(None, unstored_body("the average vertebra", average_vertebra())))
        self.to_query()
        self._film.mouse.use("sketch")
