"""Going from film to film, and back."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Qt

from spinegui.collection import Collection
from spinegui.geometry.sketches import average_vertebra
from spinegui.gui.film.camera import Camera
from spinegui.gui.film.film_list import FilmListPanel
from spinegui.gui.film.panel import FilmPanel
from spinegui.gui.matches.panel import ResultsPanel
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.task_queues import Then
from spinegui.gui.state.open_film import OpenFilm, OpenShape, unstored_body
from spinegui.gui.state.page import Origin
from spinegui.gui.state.search import Search
from spinegui.gui.state.tiles import Tile
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Query, Span

_DEPTH = 100


@dataclass(frozen=True)
class _Place:
    film: OpenFilm
    """Without its picture, which a hundred places could not hold."""
    camera: Camera | None
    chosen: str | None
    origin: Origin | None
    query: Query


class Navigation:
    """Takes the window to films and shapes, and remembers the way back."""

    def __init__(
        self,
        actions: Actions,
        workspace: Workspace,
        search: Search,
        films: FilmListPanel,
        film: FilmPanel,
        results: ResultsPanel,
    ) -> None:
        self._workspace, self._search, self._films = workspace, search, films
        self._film, self._results = film, results
        self._places: list[_Place] = []
        self._followed: OpenShape | None = None
        bind = actions.bind
        bind("back", self._back, lambda: self._places)
        bind("open_match", lambda: self._open_tile(as_query=False), self._tile)
        bind("search_from_match", lambda: self._open_tile(as_query=True), self._tile)
        bind("to_query", self.to_query, lambda: search.origin)
        bind("to_matches", results.go_to_matches, lambda: search.page)
        bind("find", lambda: films.find_box.setFocus(Qt.FocusReason.ShortcutFocusReason))
        bind("next_film", lambda: films.step(1))
        bind("previous_film", lambda: films.step(-1))
        bind("next_bare", self._next_bare, workspace.has_collection)
        bind("average", self._average, workspace.has_collection)
        films.picked.connect(self._picked)
        search.moved_on.connect(self._moved_on)
        workspace.opened.connect(self._places.clear)

    def to_film(
        self, collection: Collection, film_id: str, shape_id: str | None = None, then: Then = None
    ) -> None:
        """Show a film, zoomed to a shape if one is named, and then call `then`."""
        self._workspace.show(collection, film_id, partial(self._arrived, shape_id, then))

    def to_query(self) -> None:
        if origin := self._search.origin:
            self._to(_film_of(origin.body), origin.body.id)

    def open(self, body: OpenShape) -> None:
        """Show a shape on its own film. Back returns."""
        self.remember()
        self._to(_film_of(body), body.id)

    def follow(self, tile: Tile | None) -> None:
        """Show the shapes of a list as the user walks it; None when that ends. Back returns to its start."""
        self._film.view.pick_out(tile)
        before, self._followed = self._followed, tile.body if tile else None
        if tile and not tile.body.same_as(before):
            if before is None:
                self.remember()
            self._to(_film_of(tile.body), tile.body.id)

    def search_from(self, body: OpenShape, spans: tuple[Span, ...] | None = None) -> None:
        """Show a shape on its own film and make it the query, by default with the same part."""
        self.open(body)
        self._search.ask(Origin(body), spans=spans or self._search.query.spans)

    def remember(self) -> None:
        """Note the film and the query as they are now, for Back to return to."""
        if open_film := self._workspace.open_film:
            self._push(
                open_film,
                self._film.view.camera,
                self._workspace.chosen_id,
                self._search.origin,
                self._search.query,
            )

    def _push(
        self, film: OpenFilm, camera: Camera | None, chosen: str | None, origin: Origin | None, query: Query
    ) -> None:
        place = _Place(replace(film, picture=None), camera, chosen, origin, query)
        self._places[:] = [*self._places[-_DEPTH:], place]

    def _moved_on(self, origin: Origin, query: Query) -> None:
        last, film = self._places[-1] if self._places else None, _film_of(origin.body)
        same = (
            last and last.origin and origin.body.same_as(last.origin.body) and last.query.spans == query.spans
        )
        if last and same and last.film.is_film(film.collection, film.film.id):
            return  # It was remembered when its film was left.
        on_show = self._workspace.shows(film.collection, film.film.id)
        self._push(film, self._film.view.camera if on_show else None, origin.body.id, origin, query)

    def _to(self, film: OpenFilm, shape_id: str | None, then: Then = None) -> None:
        if film.collection is None:
            self._workspace.set_open_film(film)
            self._arrived(shape_id, then)
        else:
            self.to_film(film.collection, film.film.id, shape_id, then)

    def _arrived(self, shape_id: str | None, then: Then) -> None:
        if (open_film := self._workspace.open_film) and (body := open_film.body(shape_id)):
            self._workspace.choose(body.id)
            self._film.view.frame_body(body)
        if then:
            then()

    def _back(self) -> None:
        place, search = self._places.pop(), self._search
        look = partial(self._film.view.set_camera, place.camera) if place.camera else None
        self._to(place.film, place.chosen, look)
        if place.origin:
            query, now = place.query, search.query
            if search.is_of(place.origin, query):  # Marks and further matches are work, which Back keeps.
                query = replace(
                    query, top=now.top, relevant=now.relevant, irrelevant=now.irrelevant, skip=now.skip
                )
            if query != now or not search.is_of(place.origin, query):
                search.restore(place.origin, query)

    def _tile(self) -> Tile | None:
        return self._results.current if self._search.page else None

    def _open_tile(self, as_query: bool) -> None:
        tile = self._tile()
        assert tile is not None
        if as_query and tile.match:
            self.search_from(tile.body, tile.spans)
        else:
            self.open(tile.body)

    def _picked(self, collection: Collection, film_id: str, text: str) -> None:
        def arrived() -> None:
            if (open_film := self._workspace.open_film) and (body := open_film.named(text)):
                self._arrived(body.id, None)

        self._workspace.show(collection, film_id, arrived)

    def _next_bare(self) -> None:
        if self._films.next_without_outlines():
            self.remember()  # The film that it has picked is still being read.
        else:
            self._workspace.say("Every other film in the list has outlines.")

    def _average(self) -> None:
        self.search_from(unstored_body("the average vertebra", average_vertebra()))
        self._film.mouse.use("sketch")


def _film_of(body: OpenShape) -> OpenFilm:
    return OpenFilm(body.collection, body.shape.film, (body,))
