"""Films that are opened, outlined and searched from without being added to the collection.

They are kept in a small collection of their own, so that every tool, undo and saving work on them too.
"""

import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

from spinegui.collection import Collection
from spinegui.errors import InputError
from spinegui.gui.files.import_dialog import ImportDialog
from spinegui.gui.files.imports import OwnCollection
from spinegui.gui.film.panel import FilmPanel
from spinegui.gui.matches.navigation import Navigation
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import ask, present
from spinegui.gui.shell.task_queues import TaskQueues, Then
from spinegui.gui.state.open_film import OpenShape
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.importing.plan import ImportReport, Plan
from spinegui.records import Progress
from spinegui.table.index.index_file import index_folder


class LooseFilms:
    """Opens single X-rays, and later adds them to the collection or closes them."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        preferences: Preferences,
        queues: TaskQueues,
        workspace: Workspace,
        search: Search,
        film: FilmPanel,
        navigation: Navigation,
        with_own_collection: OwnCollection,
    ) -> None:
        self._dialogs, self._preferences, self._queues = dialogs, preferences, queues
        self._workspace, self._search, self._film = workspace, search, film
        self._navigation, self._with_own = navigation, with_own_collection
        self._path = preferences.loose_films
        actions.bind("adopt", lambda: self._adopt(self._shown()), lambda: workspace.on_loose_film)
        actions.bind("close_film", self._close, lambda: workspace.on_loose_film)

    @property
    def recovering(self) -> bool:
        return self._workspace.loose is None and self._path.exists()

    def recover(self) -> None:
        """Take back the films that were still open when the window last went down without asking."""
        if self.recovering:
            self._dialogs.run(
                "Recovering films",
                lambda progress: Collection.open(self._path),
                self._use_recovered,
                self._set_aside,
            )

    def _set_aside(self) -> None:
        """Rename a file that cannot be read, which would be in the way of every X-ray opened from now on."""
        with suppress(OSError):
            self._path.replace(self._path.with_suffix(".damaged"))

    def _use_recovered(self, loose: Collection) -> None:
        self._workspace.loose = loose
        self._workspace.refresh()

    def open(self, image: Path) -> None:
        """Show an X-ray: as a loose film, or with its outlines if the collection has it."""
        workspace = self._workspace
        writable = workspace.writable

        def look(progress: Progress) -> tuple[Collection, str | Plan]:
            for collection in writable:
                if film_id := collection.film_with_image(image):
                    return collection, film_id
            loose = workspace.loose = (
                Collection.create(self._path) if workspace.loose is None else workspace.loose
            )
            outlines = [path for path in [image.with_suffix(".json")] if path.is_file()]
            return loose, loose.plan_import([image, *outlines], progress=progress)

        def found(outcome: tuple[Collection, str | Plan]) -> None:
            collection, film = outcome
            self._preferences.remember(image)
            if isinstance(film, str):
                self._show(collection, film)
            elif not film.films:
                raise InputError("\n".join(f"{Path(note.subject).name}: {note.cause}" for note in film.notes))
            elif film.without_facing:
                present(
                    ImportDialog(
                        self._dialogs,
                        self._queues,
                        "Open",
                        film,
                        None,
                        lambda plan, choices: self._take_in(collection, plan, choices.trace),
                    )
                )
            else:
                self._take_in(collection, film, trace=False)

        self._dialogs.run(f"Opening {image.name}", look, found)

    def _take_in(self, loose: Collection, plan: Plan, trace: bool) -> None:
        # Replacing lets a film that was closed in again. One that is still open keeps its edits.
        held = [film.id for film in plan.films if film.stored is not None]

        def taken(report: ImportReport) -> None:
            self._workspace.refresh()
            if report.refused:
                self._queues.failed.emit("\n".join(map(str, report.refused)))
            if film_ids := report.film_ids or held:
                self._show(loose, film_ids[0])

        self._dialogs.run("Opening", partial(loose.run_import, plan, trace, not held), taken)

    def _show(self, collection: Collection, film_id: str) -> None:
        def take_tool() -> None:
            self._film.mouse.use("select")
            self._film.view.setFocus()

        self._navigation.remember()
        self._navigation.to_film(collection, film_id, then=take_tool)

    def _shown(self) -> list[str]:
        return [self._workspace.open_film.film.id] if self._workspace.open_film else []

    def _adopt(self, film_ids: list[str], then: Callable[[], object] | None = None) -> None:
        workspace, loose = self._workspace, self._workspace.loose
        assert loose is not None

        def move(collection: Collection) -> list[tuple[str, list[tuple[OpenShape, OpenShape]]]]:
            films = [_move(loose, film_id, collection) for film_id in _still_held(loose, film_ids)]
            _drop(loose, film_ids)
            return films

        def moved(films: list[tuple[str, list[tuple[OpenShape, OpenShape]]]]) -> None:
            if not films:
                return
            workspace.say(f"Added to {workspace.required.path.name}.")
            for _, pairs in films:
                for old, new in pairs:
                    self._search.move_to(old, new)
            self._navigation.to_film(workspace.required, films[0][0])
            if then:
                then()

        self._with_own(lambda: workspace.edit(move, moved, workspace.required))

    def _close(self) -> None:
        films = self._shown()
        drop = partial(self._workspace.edit, partial(_drop, film_ids=films), collection=self._workspace.loose)
        self._when_safe(films, drop, None)

    def when_safe_to_drop(self, then: Callable[[], object]) -> None:
        self._when_safe(None, then, then)

    def _when_safe(
        self, film_ids: list[str] | None, discard: Callable[[], object], after_adding: Then
    ) -> None:
        """Call `discard` once the user has been asked about any work on these films, or with None on all.

        What the networks made and nobody has touched is no loss.
        """
        loose = self._workspace.loose

        def worked_on() -> list[str]:
            if loose is None:
                return []
            films = [film.id for film in loose.films() if film_ids is None or film.id in film_ids]
            return [film for film in films if _has_work(loose, film)]

        def decide(films: list[str]) -> None:
            if films:
                self._ask(films, discard, after_adding)
            else:
                discard()

        # Behind any edit that is still being saved.
        self._queues["edit"].add(worked_on, decide, lambda error: discard())

    def _ask(
        self, films: list[str], discard: Callable[[], object], after_adding: Callable[[], object] | None
    ) -> None:
        text = f"The outlines on {', '.join(films[:5])} are not in any collection."
        target = (
            self._workspace.required.path.name if self._workspace.has_own_collection() else "a collection…"
        )
        add = partial(self._adopt, films, after_adding)
        ask(self._dialogs.window, text, [(f"Add to {target}", add), ("Discard", discard)])

    def tidy(self) -> None:
        """Delete the loose films' collection, now that the user has been asked; but not while it is being recovered."""
        if self._workspace.loose is None:
            return
        with suppress(OSError):
            self._path.unlink()
        shutil.rmtree(index_folder(self._path), ignore_errors=True)


def _move(
    loose: Collection, film_id: str, collection: Collection
) -> tuple[str, list[tuple[OpenShape, OpenShape]]]:
    """Add a loose film to the collection. Give its id there, and each of its bodies before and after."""
    new_id = collection.adopt(loose, film_id)
    return new_id, [
        (OpenShape.of(old, loose), OpenShape.of(new, collection))
        for old, new in product(loose.shapes_on(film_id), collection.shapes_on(new_id))
        if old.outline.tobytes() == new.outline.tobytes()
    ]


def _has_work(loose: Collection, film_id: str) -> bool:
    shapes = loose.shapes_on(film_id)
    graded = bool(list(loose.grades.of([shape.id for shape in shapes])))
    return graded or any(shape.review == "checked" or shape.excluded for shape in shapes)


def _still_held(loose: Collection, film_ids: list[str]) -> list[str]:
    """Keep the ids of films that are still loose. The second click of a double click finds its film gone."""
    held = {film.id for film in loose.films()}
    return [film_id for film_id in film_ids if film_id in held]


def _drop(loose: Collection, film_ids: list[str]) -> None:
    for film_id in _still_held(loose, film_ids):
        loose.edit.delete_film(film_id)
