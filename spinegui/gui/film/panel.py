"""The middle panel: the tools, anything that the film needs the user to know, and the film."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QToolBar, QToolButton, QWidget

from spinegui.gui.film.mouse import Mouse
from spinegui.gui.film.notices import notice
from spinegui.gui.film.tools.calibration_tool import CalibrationTool
from spinegui.gui.film.tools.correction_tool import CorrectionTool
from spinegui.gui.film.tools.edit_tool import EditTool
from spinegui.gui.film.tools.outline_tools import CornerTool, PolygonTool
from spinegui.gui.film.tools.sketch_tool import SketchTool
from spinegui.gui.film.tools.span_tool import SpanTool
from spinegui.gui.film.tools.tool import Tool
from spinegui.gui.film.view import FilmView
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import Banner, EmptyState, action_button, column
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.review import Review
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace

_TOOLS = {
    "select": SpanTool,
    "outline": CornerTool,
    "polygon": PolygonTool,
    "edit": EditTool,
    "correct": CorrectionTool,
    "sketch": SketchTool,
    "window": Tool,
    "calibrate": CalibrationTool,
}
_ALWAYS_OFFERED = ("select", "outline", "edit", "window")
"""The other tools have a button only while they are in hand."""
_WIDTH_FOR_NAMES = 520
"""From this width on, the bar has room for those tools' names beside Enhance and Hide."""


class FilmPanel(QWidget):
    """The film view, under its tools and its banner."""

    def __init__(
        self,
        workspace: Workspace,
        search: Search,
        grading: Grading,
        review: Review,
        queues: TaskQueues,
        actions: Actions,
        review_bar: QWidget,
    ) -> None:
        super().__init__()
        self._workspace, self._review, self._actions = workspace, review, actions
        self.view = FilmView(workspace, search, queues)
        self.mouse = Mouse(self.view, {name: tool(self.view) for name, tool in _TOOLS.items()})
        self.banner = Banner()
        self.empty = EmptyState("radiology-box-outline")
        self._tool_buttons: dict[str, tuple[QToolButton, QAction]] = {}
        self._on_a_scale = False
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self.view)
        self.setLayout(column(self._toolbar(), review_bar, self.banner, self._stack, spacing=0))
        workspace.film_changed.connect(self._refresh)
        workspace.opened.connect(self._refresh)
        review.changed.connect(self._follow_review)
        grading.changed.connect(lambda: self._hide_names(grading.blind))
        grading.changed.connect(lambda: self._hide_outlines_on_a_scale(grading))
        self.view.look_changed.connect(lambda: grading.change(outlines=self.view.look.outlines))
        self.mouse.released.connect(self._show_notice)
        self.mouse.tool_changed.connect(self._show_tools)
        self._show_tools()
        self._refresh()

    def _toolbar(self) -> QToolBar:
        bar = QToolBar(iconSize=QSize(18, 18))
        bar.addAction(self._actions["back"])
        bar.addSeparator()
        for name in dict.fromkeys(["select", "correct", *_ALWAYS_OFFERED, *_TOOLS]):
            button = action_button(self._actions[f"tool_{name}"])
            self._tool_buttons[name] = button, bar.addWidget(button)
        bar.addWidget(gap := QWidget())
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addActions(
            [self._actions[name] for name in ("enhance", "hide_outlines", "landmarks", "zoom_shape", "fit")]
        )
        return bar

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show_tools()

    def _show_tools(self) -> None:
        """Offer the usual tools and the one in hand. Where room is short, only that one is named."""
        in_hand, styles = self.mouse.tool_name, Qt.ToolButtonStyle
        has_room = in_hand in _ALWAYS_OFFERED and self.width() >= _WIDTH_FOR_NAMES
        for name, (button, place) in self._tool_buttons.items():
            place.setVisible(name in (*_ALWAYS_OFFERED, in_hand))
            is_named = has_room or name == in_hand
            button.setToolButtonStyle(
                styles.ToolButtonTextBesideIcon if is_named else styles.ToolButtonIconOnly
            )

    def _refresh(self) -> None:
        choice = self._actions.choice
        self._stack.setCurrentWidget(self.view if self._workspace.open_film else self.empty)
        if self._workspace.open_film and self.window().focusWidget() is self:
            self.view.setFocus()
        if self._workspace.collection is None:
            text = "Open a collection or an X-ray, or drop one here."
            self.empty.say(
                text, [choice("open", "Open…"), choice("new", "New collection…"), choice("demo", "Demo")]
            )
        else:
            text = "Drop a folder of X-rays here, and they are outlined.\nOutline files and masks can be dropped too."
            self.empty.say(
                text, [choice("import_files", "Import files…"), choice("import_folder", "Import a folder…")]
            )
        self._show_notice()

    def _show_notice(self) -> None:
        """Bring the banner up to date. It waits while a button is held, or the film would move under the pointer."""
        if not self.mouse.is_pressed:
            self.banner.say(
                *notice(self._workspace, self._actions, self._review.active, self.view.look.blind)
            )

    def _hide_outlines_on_a_scale(self, grading: Grading) -> None:
        """Hide the outlines when the grading of whole bodies starts, and show them again when it ends."""
        before, self._on_a_scale = self._on_a_scale, bool(grading.reading and grading.reading.attribute)
        if before != self._on_a_scale:
            self.view.set_look(outlines=not self._on_a_scale)

    def _follow_review(self) -> None:
        if (active := self._review.active) != self.view.look.reviewing:
            self.view.set_look(reviewing=active)
            self.mouse.use("correct" if active else "select")
        self._refresh()

    def _hide_names(self, blind: bool) -> None:
        self.view.set_look(blind=blind)
        self._refresh()
