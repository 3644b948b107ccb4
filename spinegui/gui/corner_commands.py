"""The Corners tab among the others, the lists that it can be given, and the keys that answer for a corner."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from spinegui.editing.review_order import OpenCorner
from spinegui.errors import InputError
from spinegui.gui.browse.tabs import Tabs
from spinegui.gui.film.corrections import Target
from spinegui.gui.film.panel import FilmPanel
from spinegui.gui.matches.navigation import Navigation
from spinegui.gui.review.cards import Entry
from spinegui.gui.review.panel import CornersPanel
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.members import collection_of
from spinegui.gui.state.workspace import Workspace

_ANSWERS = ("no_spur", "as_drawn", "cannot_be_read")
_ON_THE_FILM = ("accept_film", "accept_all", "delete_shape")
_MOST_SELECTED = 5000
_FILM_SHARE = 0.375
"""The film's share of the window's width while the close-ups need the room. The list of films is folded away."""


class CornerCommands:
    """Shows the Corners tab while it is in use, and binds its commands."""

    def __init__(
        self,
        actions: Actions,
        queues: TaskQueues,
        workspace: Workspace,
        grading: Grading,
        film: FilmPanel,
        tabs: Tabs,
        panel: CornersPanel,
        navigation: Navigation,
    ) -> None:
        self._actions, self._queue = actions, queues["review"]
        self._workspace, self._grading = workspace, grading
        self._film, self._tabs, self._panel, self._navigation = film, tabs, panel, navigation
        self._corrections = corrections = film.view.corrections
        self._before: tuple[QWidget, list[int]] | None = None
        """The tab and the panels' widths to return to."""
        tabs.add_tab(actions["show_corners"], panel)
        self._tab = tabs.bar.count() - 1
        self._show_tab(False)
        bind = actions.bind
        bind(
            "show_corners",
            partial(tabs.turn_to, panel),
            lambda: panel.in_use and not grading.blind,
            lambda: tabs.shown is panel,
        )
        bind(
            "review_corners",
            self._list_open_corners,
            lambda: workspace.has_collection() and not grading.active,
        )
        bind(
            "correct_selected",
            self._list_selected,
            lambda: tabs.shapes and tabs.shapes.selection and not grading.active,
        )
        answers: tuple[Callable[[Target], object], ...] = (
            corrections.remove_spur,
            partial(corrections.settle, readable=True),
            partial(corrections.settle, readable=False),
        )
        for name, answer in zip(_ANSWERS, answers, strict=True):
            bind(name, partial(self._answer, answer), self._target)
            actions[name].setAutoRepeat(False)  # A key that is held down would answer for corners unseen.
        for changed in (corrections.target_changed, panel.grid.scrolled):
            changed.connect(actions.refresh)
        actions["find"].triggered.connect(self._unfold_films)
        panel.changed.connect(self._place_panel)
        panel.grid.picked.connect(self._show_on_film)
        panel.grid.menu_wanted.connect(self._show_menu)

    def put_away(self) -> None:
        """Give the panels back the tab and the widths that they had."""
        if self._before:
            (tab, sizes), self._before = self._before, None
            if self._tabs.shown is self._panel:
                self._tabs.turn_to(tab)
                (self._tabs.shapes or self._film.view).setFocus()
            self._splitter.setSizes(sizes)
        self._show_tab(False)

    def _show_tab(self, visible: bool) -> None:
        self._tabs.bar.setTabVisible(self._tab, visible)
        self._tabs.bar.updateGeometry()

    def _unfold_films(self) -> None:
        if self._before:
            self._splitter.setSizes(self._before[1])

    @property
    def _splitter(self) -> QSplitter:
        splitter = self._tabs.parentWidget()
        assert isinstance(splitter, QSplitter)
        return splitter

    def _place_panel(self) -> None:
        tabs, panel = self._tabs, self._panel
        for name in _ON_THE_FILM:  # In a list, Enter would accept a film that is not what the panel shows.
            (panel.grid.removeAction if panel.has_list else panel.grid.addAction)(self._actions[name])
        if not panel.in_use or self._grading.blind:
            self.put_away()
            return
        if self._before is None:
            sizes = self._splitter.sizes()
            self._before = tabs.shown or tabs.matches, sizes
            film = round(_FILM_SHARE * sum(sizes))
            self._splitter.setSizes([0, film, sum(sizes) - film])
        self._show_tab(True)
        tabs.turn_to(panel)
        panel.setFocus()

    def _target(self) -> Target | None:
        """Give the corner that a key is about, if it is in sight. While grading, the same keys are grades."""
        target, film, grid = self._corrections.target, self._workspace.open_film, self._panel.grid
        if target is None or self._grading.active:
            return None
        place = grid.aimed_place
        in_panel = self._tabs.shown is self._panel and place is not None and place in grid.places
        on_film = film and film.collection is target.collection and film.body(target.shape_id)
        return target if in_panel or (on_film and self._film.mouse.tool_name == "correct") else None

    def _answer(self, answer: Callable[[Target], object]) -> None:
        if target := self._target():
            answer(target)
            if self._tabs.shown is self._panel and not self._panel.grid.advance():
                self._corrections.aim(None)

    def _list_open_corners(self) -> None:
        collection = self._workspace.required

        def show(corners: list[OpenCorner]) -> None:
            if not corners:
                self._workspace.say("No unclear corner or spur waits for an answer.")
            elif collection is self._workspace.collection:
                self._panel.show_list(
                    "Unclear corners and spurs", [Entry(collection, *each) for each in corners]
                )

        self._queue.add(collection.corners_to_review, show)

    def _list_selected(self) -> None:
        shapes = self._tabs.shapes
        assert shapes is not None and shapes.table is not None
        table, rows = shapes.table, shapes.rows[shapes.selection.places]
        if len(rows := rows[rows >= 0]) > _MOST_SELECTED:
            raise InputError(f"Select at most {_MOST_SELECTED:,} shapes to check their corners.")
        listed = zip(
            table.member_numbers[rows].tolist(), table.values("film", rows), table.ids(rows), strict=True
        )
        entries = [Entry(collection_of(table, number), str(film), shape) for number, film, shape in listed]
        if entries:
            self._panel.show_list("Selected shapes", entries)

    def _show_on_film(self, entry: Entry) -> None:
        if self._panel.has_list:
            self._navigation.to_film(entry.collection, entry.film_id, entry.shape_id)
        else:
            self._workspace.choose(entry.shape_id)

    def _show_menu(self, at: QPoint) -> None:
        menu = QMenu(self._panel)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([self._actions[name] for name in _ANSWERS])
        menu.popup(at)
