"""The right-hand panel: the matches, the gallery and the map, one at a time."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from spinegui.gui.browse.gallery import Gallery
from spinegui.gui.browse.gallery_panel import GalleryPanel
from spinegui.gui.browse.map_panel import MapPanel
from spinegui.gui.browse.shape_map import ShapeMap
from spinegui.gui.matches.crop_fetcher import CropFetcher
from spinegui.gui.matches.panel import ResultsPanel
from spinegui.gui.matches.selection import ShapeList
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import column
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace


class Tabs(QWidget):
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
        self.crops = crops = CropFetcher(workspace, queues)
        self.matches = ResultsPanel(workspace, search, grading, queues, actions, crops)
        self.gallery = GalleryPanel(
            Gallery(workspace, search, grading, queues), search, grading, actions, crops
        )
        self.map = MapPanel(ShapeMap(workspace, search, queues), search, queues, actions, crops)
        self.bar = QTabBar(expanding=False, drawBase=False)
        self.bar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._stack = QStackedWidget()
        for name, panel in (("Matches", self.matches), ("Gallery", self.gallery), ("Map", self.map)):
            self.bar.setTabToolTip(self.bar.addTab(name), actions[f"show_{name.lower()}"].toolTip())
            self._stack.addWidget(panel)
        self.setLayout(layout := column(self.bar, self._stack, grading_bar, spacing=0))
        layout.setStretch(1, 1)
        self.setMinimumWidth(400)  # Narrower than its buttons would like: they shorten before the film does.
        self.bar.currentChanged.connect(self._turn)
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
        """The list on show. The map has none."""
        if self.shown is self.map:
            return None
        return self.gallery if self.shown is self.gallery else self.matches.active_grid

    def turn_to(self, panel: QWidget) -> None:
        self.bar.setCurrentIndex(self._stack.indexOf(panel))

    def renew_icons(self) -> None:
        for chips in (self.matches.header.chips, self.gallery.chips, self.map.chips):
            chips.rebuild()

    def _turn(self, number: int) -> None:
        self._stack.setCurrentIndex(number)
        self.gallery.state.watch(self.shown is self.gallery)
        self.map.state.watch(self.shown is self.map)
        if self.shown is not self.matches:  # Or the next Enter would accept the film.
            (self.gallery if self.shown is self.gallery else self.map.scatter).setFocus()
        self.changed.emit()

    def _follow_query(self) -> None:
        """The gallery gives way to the matches of a new query. The map shows them itself."""
        before, self._asked = self._asked, (origin := self._search.origin)
        if self.shown is self.gallery and origin and not (before and origin.body.same_as(before.body)):
            self.turn_to(self.matches)

    def _follow_drag(self) -> None:
        if self.shown is self.gallery and (page := self._search.page) and page.dragging:
            self.turn_to(self.matches)

    def _hide_map_if_blind(self) -> None:
        if self._grading.blind and self.shown is self.map:
            self.turn_to(self.gallery)
        self.bar.setTabEnabled(self._stack.indexOf(self.map), not self._grading.blind)
