"""The parts of one window, as the commands see them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtWidgets import QMainWindow

from spinegui.collection import Collection
from spinegui.errors import CollectionError
from spinegui.gui.commands.actions import Actions
from spinegui.gui.dialogs.chooser import Chooser
from spinegui.gui.dialogs.progress import ProgressDialog
from spinegui.gui.film.panel import FilmPanel
from spinegui.gui.film_list import FilmList
from spinegui.gui.lanes import Lanes, Then
from spinegui.gui.results.panel import ResultsPanel
from spinegui.gui.state.home import Home
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Progress

T = TypeVar("T")


@dataclass(frozen=True)
class Desk:
    window: QMainWindow
    home: Home
    chooser: Chooser
    lanes: Lanes
    actions: Actions
    workspace: Workspace
    search: Search
    films: FilmList
    film: FilmPanel
    results: ResultsPanel

    @property
    def collection(self) -> Collection:
        if self.workspace.collection is None:
            raise CollectionError("Open or create a collection first.")
        return self.workspace.collection

    def has_collection(self) -> bool:
        return self.workspace.collection is not None

    def has_own_collection(self) -> bool:
        return self.has_collection() and not self.workspace.is_demo

    def say(self, text: str) -> None:
        self.workspace.said.emit(text)

    def run(
        self, title: str, work: Callable[[Progress], T], then: Callable[[T], object], otherwise: Then = None
    ) -> None:
        """Long work, behind a progress bar with Cancel. `otherwise` is called if it fails or is cancelled."""
        ProgressDialog(self.window, title).run(self.lanes, work, then, otherwise)

    def with_names(self, then: Callable[[list[str]], object]) -> None:
        """Call `then` with the names of the collection's attributes and measurements."""
        collection = self.collection
        self.run("Reading attributes", lambda progress: collection.catalogue(progress).names, then)
