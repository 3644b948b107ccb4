"""Search > Collections: ticking those that are searched."""

from functools import partial
from pathlib import Path

from spinegui.gui.matches.unsaved_marks import when_marks_are_safe
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.chooser import COLLECTIONS
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.widgets import caption
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Progress


class CollectionsMenu:
    """Fills the menu in which the searched collections are ticked."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        preferences: Preferences,
        workspace: Workspace,
        search: Search,
    ) -> None:
        self._dialogs, self._preferences = dialogs, preferences
        self._workspace, self._search = workspace, search
        self._menu, self._another = actions.menu("Collections"), actions["search_another"]
        choose = partial(
            dialogs.chooser.file, "A collection to search", [COLLECTIONS], partial(self._tick, True)
        )
        actions.bind("search_another", choose, workspace.has_collection)
        self._menu.aboutToShow.connect(self._list)

    def _ticked(self) -> list[Path]:
        collection = self._workspace.required
        return [collection.path_of(path) for path in self._search.query.within] or [collection.path]

    def _list(self) -> None:
        self._menu.clear()
        if (collection := self._workspace.collection) is not None:
            ticked = self._ticked()
            recent = [path for path in self._preferences.recent if path.suffix == ".spine"]
            for path in dict.fromkeys([collection.path, *ticked, *recent]):
                place = "open" if path == collection.path else path.parent.name
                entry = self._menu.addAction(caption(f"{path.name}   ({place})"))
                entry.setCheckable(True)
                entry.setChecked(path in ticked)
                entry.setEnabled([path] != ticked)
                entry.triggered.connect(lambda checked, path=path: self._tick(checked, path))
        self._menu.addSeparator()
        self._menu.addAction(self._another)

    def _tick(self, wanted: bool, path: Path) -> None:
        collection = self._workspace.required
        paths = [*self._ticked(), path] if wanted else [each for each in self._ticked() if each != path]

        def work(progress: Progress) -> tuple[str, ...]:
            others = [collection.other(each, progress) for each in paths]
            return collection.table(others, progress).within(others)

        def use(within: tuple[str, ...]) -> None:
            if wanted and path != collection.path:
                self._preferences.remember(path)
            namesakes = [each for each in paths if each.name == path.name and each != collection.path]
            if namesakes and not wanted and path != collection.path:
                # Collections of one name are told apart by their order, so marks would pass to the next.
                afresh = partial(self._search.forget_marks, within=within)
                when_marks_are_safe(self._dialogs.window, self._workspace, self._search, afresh)
            else:
                self._search.ask(within=within)

        self._dialogs.run(f"Opening {path.name}", work, use)
