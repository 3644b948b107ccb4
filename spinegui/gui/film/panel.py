"""The middle panel: the tools, anything that the film needs the user to know, and the film."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QToolBar, QToolButton, QWidget

from spinegui.gui.commands.actions import Actions
from spinegui.gui.film.mouse import Mouse
from spinegui.gui.film.view import FilmView
from spinegui.gui.lanes import Lanes
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.gui.tools.calibration_tool import CalibrationTool
from spinegui.gui.tools.edit_tool import EditTool
from spinegui.gui.tools.outline_tools import CornerTool, PolygonTool
from spinegui.gui.tools.sketch_tool import SketchTool
from spinegui.gui.tools.span_tool import SpanTool
from spinegui.gui.tools.tool import Tool
from spinegui.gui.widgets import Banner, Choice, EmptyState, column
from spinegui.records import Facing, opposite

_TOOLS = {
    "select": SpanTool,
    "outline": CornerTool,
    "polygon": PolygonTool,
    "edit": EditTool,
    "sketch": SketchTool,
    "window": Tool,
    "calibrate": CalibrationTool,
}
_TOOLBAR = (
    "back",
    "",
    "tool_select",
    "tool_outline",
    "tool_edit",
    "tool_window",
    " ",
    "landmarks",
    "zoom_shape",
    "fit",
)


class FilmPanel(QWidget):
    def __init__(self, workspace: Workspace, search: Search, lanes: Lanes, actions: Actions) -> None:
        super().__init__()
        self._workspace, self._actions = workspace, actions
        self.view = FilmView(workspace, search, lanes)
        self.mouse = Mouse(self.view, {name: tool(self.view) for name, tool in _TOOLS.items()})
        self.banner = Banner()
        self.empty = EmptyState("radiology-box-outline")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self.view)
        self.setLayout(column(self._toolbar(), self.banner, self._stack, spacing=0))
        workspace.film_changed.connect(self._refresh)
        workspace.opened.connect(self._refresh)
        self._refresh()

    def _toolbar(self) -> QToolBar:
        bar = QToolBar(iconSize=QSize(18, 18))
        for name in _TOOLBAR:
            if not name:
                bar.addSeparator()
            elif name.isspace():
                bar.addWidget(gap := QWidget())
                gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
            else:
                bar.addAction(self._actions[name])
                if name.startswith("tool_") and isinstance(
                    tool := bar.widgetForAction(self._actions[name]), QToolButton
                ):
                    tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return bar

    def _refresh(self) -> None:
        choice = self._actions.choice
        self._stack.setCurrentWidget(self.view if self._workspace.shown else self.empty)
        if self._workspace.shown and self.window().focusWidget() is self:
            self.view.setFocus()
        if self._workspace.collection is None:
            text = "Open a collection or an X-ray, or drop one here."
            self.empty.say(
                text, [choice("open", "Open…"), choice("new", "New collection…"), choice("demo", "Demo")]
            )
        else:
            text = "Choose a film on the left, or bring your own: drop X-rays, outline files or whole folders here."
            self.empty.say(
                text, [choice("import_files", "Import files…"), choice("import_folder", "Import a folder…")]
            )
        self.banner.say(*self._notice())

    def _notice(self) -> tuple[str, list[Choice]]:
        shown, choice = self._workspace.shown, self._actions.choice
        if shown is None:
            return "", []
        if shown.trouble:
            return shown.trouble, [
                choice("locate", "Locate images…"),
                choice("choose_image", "Choose image…"),
            ]
        if shown.film.facing is None:
            sides = [("◂ Left", lambda: self._face("left")), ("Right ▸", lambda: self._face("right"))]
            return "On which side is the patient's front?", list(sides)
        if levels := shown.repeated_levels:
            return f"Two shapes on this film are {', '.join(levels)}.", [choice("level", "Change level…")]
        if self._workspace.on_loose_film:
            return "This film is not in the collection.", [
                choice("adopt", "Add it"),
                choice("close_film", "Close it"),
            ]
        if (chosen := self._workspace.chosen) and chosen.shape.excluded:
            return f"{chosen.id} is excluded: {chosen.shape.excluded}", [choice("exclude", "Include it")]
        return "", []

    def _face(self, side: Facing) -> None:
        if shown := self._workspace.shown:
            facing = opposite(side) if shown.film.flipped else side
            self._workspace.edit(lambda owner: owner.edit.set_facing(shown.film.id, facing))
            self.view.setFocus()
