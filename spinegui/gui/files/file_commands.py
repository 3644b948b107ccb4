"""Opening collections, X-rays and the demo, and leaving without losing anything."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from spinegui.collection import Collection
from spinegui.errors import CollectionError, DamageError, InputError, SpineError
from spinegui.gui.files.backups import Backups
from spinegui.gui.files.imports import Imports
from spinegui.gui.files.last_work import LastWork, read_work
from spinegui.gui.files.loose_films import LooseFilms
from spinegui.gui.files.preloader import warm_up
from spinegui.gui.film.film_list import FilmListPanel
from spinegui.gui.film.panel import FilmPanel
from spinegui.gui.matches.navigation import Navigation
from spinegui.gui.matches.unsaved_marks import when_marks_are_safe
from spinegui.gui.review.automatic_outlines import AutomaticOutlines
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.chooser import COLLECTIONS
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import ask, inform, tell
from spinegui.gui.shell.task_queues import Failure, TaskQueues, Then
from spinegui.gui.shell.widgets import caption
from spinegui.gui.state.page import Origin
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Progress
from spinegui.store.store import State

_Opened = tuple[Collection, bool, State, LastWork]


class FileCommands:
    """Binds the commands that open and create collections, and opens whatever is dropped or named at the start."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        preferences: Preferences,
        queues: TaskQueues,
        workspace: Workspace,
        search: Search,
        films: FilmListPanel,
        film: FilmPanel,
        navigation: Navigation,
        outlining: AutomaticOutlines,
    ) -> None:
        self._actions, self._dialogs, self._preferences = actions, dialogs, preferences
        self._queues, self._workspace, self._search = queues, workspace, search
        self._films, self._film = films, film
        self._navigation = navigation
        self.importing = Imports(actions, dialogs, queues, workspace, outlining, self.with_own_collection)
        self._backups = Backups(actions, dialogs, workspace, self._switch)
        self.loose = LooseFilms(
            actions,
            dialogs,
            preferences,
            queues,
            workspace,
            search,
            film,
            navigation,
            self.with_own_collection,
        )
        bind = actions.bind
        kinds = ("Collections, X-rays and outlines (*)", COLLECTIONS)
        bind("open", lambda: dialogs.chooser.files("Open", kinds, self.open_paths))
        bind("new", self.new_collection)
        bind("demo", self.open_demo)
        bind("reset_demo", self._ask_reset_demo, self._is_own_demo)
        bind("quit", dialogs.window.close)
        actions.menu("Open recent").aboutToShow.connect(self._list_recent)
        films.listed.connect(self._show_a_film)
        self._wants_a_film = False

    def start(self, path: Path | None) -> None:
        """Open `path` if there is one, and the last collection; on a first run, the demo."""
        preferences = self._preferences
        self.loose.recover()
        last, then = preferences.get("last", ""), partial(self.open_paths, [path]) if path else None
        first_run = not (last or path or preferences.demo.exists())
        self._queues["warm-up"].replace(partial(warm_up, first_run), lambda _: None)
        if path and (collection := _collection_at(path)):
            self.open_collection(collection)
        elif last and Path(last).is_file():
            self.open_collection(Path(last), then, otherwise=then)
        elif path and path.is_dir():
            self.open_paths([path])
        else:
            self.open_demo(then, otherwise=then)
            if last:
                tell(
                    self._dialogs.window, f"{last}, which was open last, is not there now. This is the demo."
                )

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open a collection, show one X-ray without adding it, or start an import of anything else."""
        from spinegui.imaging.image_file import probe_image

        def sort_out(progress: Progress) -> Callable[[], object]:
            path = paths[0]
            if len(paths) == 1 and (collection := _collection_at(path)):
                return partial(self.open_collection, collection)
            try:
                if len(paths) == 1 and path.is_file() and probe_image(path):
                    return partial(self.loose.open, path)
            except InputError as error:
                raise InputError(f"{path.name}: {error}") from None
            if not path.exists():
                raise InputError(f"There is no file {path}.")
            return partial(self.importing.start, paths)

        self._dialogs.run("Opening", sort_out, lambda act: act())

    def open_collection(self, path: Path, then: Then = None, otherwise: Then = None) -> None:
        def failed(error: SpineError) -> None:
            if isinstance(error, DamageError):
                self._backups.offer_restore(path, str(error))
            else:
                self._queues.fail(error)

        self._switch(
            f"Opening {path.name}",
            lambda progress: Collection.open(path, progress=progress),
            then,
            otherwise,
            failed,
        )

    def open_demo(self, then: Then = None, otherwise: Then = None, reset: bool = False) -> None:
        self._switch(
            "Making the demo's simulated films",
            partial(_demo, self._preferences.demo, reset),
            then,
            otherwise,
        )

    def _is_own_demo(self) -> bool:
        """Tell the window's own demo from one that `spinegui demo` has written elsewhere."""
        collection = self._workspace.collection
        return collection is not None and collection.path.parent == self._preferences.demo.resolve()

    def _ask_reset_demo(self) -> None:
        def reset() -> None:
            self._preferences.set("work", "")
            self._workspace.use(None)
            # Behind its closing, since Windows replaces no file that is open.
            self._queues["edit"].after(lambda: self.open_demo(reset=True))

        text = "Make the demo afresh? All that you have changed, graded, marked or saved in it goes."
        ask(self._dialogs.window, text, [("Reset", reset)], default=False)

    def new_collection(self, then: Then = None) -> None:
        def create(path: Path) -> None:
            path = path if path.suffix == ".spine" else path.with_name(f"{path.name}.spine")
            self._switch(f"Creating {path.name}", lambda progress: Collection.create(path), then)

        self._dialogs.chooser.new_file(
            "New collection", "study", {"spine": "Collection"}, create, overwrite=False
        )

    def with_own_collection(self, then: Callable[[], object]) -> None:
        """Call `then` once a collection other than the demo is open."""
        if self._workspace.has_own_collection():
            then()
            return
        existing = partial(
            self._dialogs.chooser.file,
            "Open a collection",
            [COLLECTIONS],
            partial(self.open_collection, then=then),
        )
        choices = [("New collection…", partial(self.new_collection, then)), ("Open one…", existing)]
        ask(
            self._dialogs.window,
            "Your films go into a collection of your own: one file that holds their outlines.",
            choices,
        )

    def when_safe_to_quit(self, then: Callable[[], object]) -> None:
        self._when_marks_are_safe(partial(self.loose.when_safe_to_drop, then))

    def _when_marks_are_safe(self, then: Callable[[], object]) -> None:
        when_marks_are_safe(self._dialogs.window, self._workspace, self._search, then)

    def _switch(
        self,
        title: str,
        make: Callable[[Progress], Collection],
        then: Then,
        otherwise: Then = None,
        failed: Failure | None = None,
    ) -> None:
        """Go over to the collection that `make` gives, once any unsaved marks have been asked about."""
        # Films that were recovered after a crash are shown first, or they would be overlooked.
        noted = "" if self.loose.recovering else self._preferences.get("work", "")

        def work(progress: Progress) -> _Opened:
            collection = make(progress)
            try:
                collection.table(progress=progress)
                return collection, collection.is_demo, collection.state, read_work(noted, collection)
            except BaseException:
                collection.close()
                raise

        self._when_marks_are_safe(
            lambda: self._dialogs.run(title, work, partial(self._opened, then=then), otherwise, failed)
        )

    def _opened(self, opened: _Opened, then: Then) -> None:
        collection, is_demo, state, work = opened
        self._workspace.use(collection, is_demo, state)
        self._film.mouse.use("select")
        self._preferences.set("last", "" if is_demo else str(collection.path))
        if not is_demo:
            self._preferences.remember(collection.path)
            if collection.upgrade_notice:
                inform(self._dialogs.window, collection.upgrade_notice)
        self._wants_a_film = not (then or work.film_id)
        if then:
            then()
            return
        if work.body and work.query:
            self._search.restore(Origin(work.body), work.query)
        if work.film_id:
            on_it = work.body and work.body.shape.film.id == work.film_id
            self._navigation.to_film(collection, work.film_id, work.body.id if work.body and on_it else None)

    def _show_a_film(self) -> None:
        if self._wants_a_film and self._workspace.open_film is None:
            self._films.pick(0)
        self._wants_a_film = False

    def _list_recent(self) -> None:
        menu = self._actions.menu("Open recent")
        menu.clear()
        for path in self._preferences.recent:
            menu.addAction(caption(f"{path.name}   ({path.parent.name})"), partial(self.open_paths, [path]))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)


def _collection_at(path: Path) -> Path | None:
    """Find the collection that a path names: the file itself, or the only one in a folder."""
    found = list(path.glob("*.spine")) if path.is_dir() else [path] if path.suffix.lower() == ".spine" else []
    return found[0] if len(found) == 1 else None


def _demo(folder: Path, reset: bool, progress: Progress) -> Collection:
    """Open the demo. One that cannot be read is made again: it holds nobody's work."""
    from spinegui.demo import write_demo

    if (path := folder / "demo.spine").exists():
        try:
            if not reset:
                return Collection.open(path, progress=progress)
            Collection.open(path).close()
        except CollectionError:
            with suppress(OSError):
                path.unlink()
    return Collection.open(write_demo(folder, progress, reset=reset))
