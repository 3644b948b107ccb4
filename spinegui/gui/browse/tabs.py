"""The right-hand panel: the matches, or the gallery as thumbnails, a table or a map."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from spinegui.gui.browse.gallery import Gallery
from spinegui.gui.browse.gallery_panel import GalleryPanel
from spinegui.gui.browse.map_panel import MapPanel
from spinegui.gui.browse.shape_map import ShapeMap
from spinegui.gui.matches.chips import Chips
from spinegui.gui.matches.crops import CropScheduler
from spinegui.gui.matches.panel import ResultsPanel
from spinegui.gui.matches.selection import ShapeList
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import action_button, column, row
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace

_VIEWS = ("as_thumbnails", "as_table", "show_map")


class Tabs(QWidget):
    """The Matches and Gallery tabs. The second shows `gallery`, which lists the shapes, or `map`, which plots them."""

    changed = Signal()
    """Another tab, another list of shapes, or another selection in it."""

    def __init__(
        self,
        workspace: Workspace,
        search: Search,
        grading: Grading,
        queues: TaskQueues,
        actions: Actions,
        grading_bar: QWidget,
    ) -> None:
        super().__init__()
        self._search, self._grading = search, grading
        self.crops = crops = CropScheduler(workspace, queues)
        self.matches = ResultsPanel(workspace, search, grading, queues, actions, crops)
        self.gallery = GalleryPanel(
            Gallery(workspace, search, grading, queues), search, grading, actions, crops
        )
        self.map = MapPanel(ShapeMap(workspace, search, queues), search, queues, actions, crops)
        self.bar = QTabBar(expanding=False, drawBase=False)
        self.bar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._stack = QStackedWidget()
        for name in ("Matches", "Gallery"):
            self.bar.setTabToolTip(self.bar.addTab(name), actions[f"show_{name.lower()}"].toolTip())
        for panel in (self.matches, self.gallery, self.map):
            self._stack.addWidget(panel)
        self._last_view: QWidget = self.gallery
        self._added: list[QWidget] = []
        self._views = QWidget(visible=False)
        self._views.setLayout(
            row(*(action_button(actions[name], role="small") for name in _VIEWS), spacing=0)
        )
        room = self._views.sizePolicy()
        room.setRetainSizeWhenHidden(True)  # Or the tabs would jump under the pointer.
        self._views.setSizePolicy(room)
        head = row(self.bar, None, self._views)
        head.setContentsMargins(0, 0, 8, 0)
        self.setLayout(layout := column(head, self._stack, grading_bar, spacing=0))
        layout.setStretch(1, 1)
        self.setMinimumWidth(400)  # Narrower than its buttons would like: they shorten before the film does.
        self.bar.currentChanged.connect(lambda tab: self.turn_to(self._panels[tab]))
        for panel in (self.matches, self.gallery):
            panel.changed.connect(self.changed)
        for chips in (self.gallery.chips, self.map.chips):
            chips.edit_wanted.connect(self.matches.header.chips.edit_wanted)
        self.matches.wanted.connect(lambda: self.turn_to(self.matches))
        self._asked = search.origin
        search.asked.connect(self._follow_query)
        search.answered.connect(self._follow_drag)
        grading.changed.connect(self._hide_map_if_blind)

    @property
    def shown(self) -> QWidget | None:
        return self._stack.currentWidget()

    @property
    def shapes(self) -> ShapeList | None:
        """The list on show. The map and the added tabs have none."""
        if self.shown is self.gallery:
            return self.gallery
        return self.matches.active_grid if self.shown is self.matches else None

    @property
    def _panels(self) -> list[QWidget]:
        """What each tab shows."""
        return [self.matches, self._last_view, *self._added]

    def add_tab(self, action: QAction, panel: QWidget) -> None:
        """Add the tab of another feature, named after its action. A blind reader cannot turn to it."""
        self._added.append(panel)
        self._stack.addWidget(panel)
        self.bar.setTabToolTip(self.bar.addTab(action.text()), action.toolTip())

    def turn_to(self, panel: QWidget) -> None:
        """Show the matches, the gallery, the map or an added tab."""
        if panel is self.shown:
            return
        self._stack.setCurrentWidget(panel)
        if is_view := panel in (self.gallery, self.map):
            self._last_view = panel
        self.bar.setCurrentIndex(self._panels.index(panel))
        self._views.setVisible(is_view)
        self.gallery.state.watch(panel is self.gallery)
        self.map.state.watch(panel is self.map)
        if panel is not self.matches:  # Or the next Enter would accept the film.
            (self.map.scatter if panel is self.map else panel).setFocus()
        self.changed.emit()

    def renew_icons(self) -> None:
        for chips in self.findChildren(Chips):
            chips.rebuild()

    def _follow_query(self) -> None:
        """Turn from the gallery to the matches of a new query. The map shows them itself."""
        before, self._asked = self._asked, (origin := self._search.origin)
        if (
            self.shown not in (self.matches, self.map)
            and origin
            and not (before and origin.body.same_as(before.body))
        ):
            self.turn_to(self.matches)

    def _follow_drag(self) -> None:
        if self.shown not in (self.matches, self.map) and (page := self._search.page) and page.dragging:
            self.turn_to(self.matches)

    def _hide_map_if_blind(self) -> None:
        if self._grading.blind and self.shown in (self.map, *self._added):
            self.turn_to(self.gallery)
        for tab in range(2, self.bar.count()):
            self.bar.setTabEnabled(tab, not self._grading.blind)
        if self._grading.blind:
            self._last_view = self.gallery
